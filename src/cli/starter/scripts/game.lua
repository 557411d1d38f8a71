-- The level's own script. What it must remember goes in `state`, which lasts through a save.
-- What goes in `saved` is still there when the game is next started.
---@class (exact) Game : LevelScript
local game = {}

function game:on_start()
    self.saved.tries = (self.saved.tries or 0) + 1
    self:show("hint", "Find every coin, and then the star. Enter pauses", { at = "top", seconds = 8 })

    -- The kit's exit sends `won`.
    wait(self, "won")
    self.saved.seconds = math.min(self.saved.seconds or self.time, self.time)
end

-- The kit's coins send `collected`.
function game:on_collected()
    self.saved.coins = math.max(self.saved.coins or 0, self.state.coins)
end

return game
