-- The level's own script. What it must remember goes in `state`, which lasts through a save.
---@class (exact) Game : LevelScript
local game = {}

function game:on_start()
    self.state.coins = 0
    self:show_score()
    self:show("hint", "Jump when the moon is overhead", { at = "bottom", seconds = 8 })
end

function game:collect()
    self.state.coins = self.state.coins + 1
    self:show_score()
    if #self:tagged("coin") == 0 then
        self.state.won = true
        self:show("won", "You found them all!", { at = "center", size = 2, color = "#ffc933", seconds = 4 })
    end
end

function game:show_score()
    self:show("score", "Coins: " .. self.state.coins .. " of " .. self.state.coins + #self:tagged("coin"))
end

return game
