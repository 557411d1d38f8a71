-- The level's own script. What it must remember goes in `state`, which lasts through a save.
-- What goes in `saved` is still there when the game is next started.
---@class (exact) Game : LevelScript
local game = {}

function game:on_start()
    self.state.coins = 0
    self.saved.tries = (self.saved.tries or 0) + 1
    self:show_score()
    self:show("hint", "Jump when the moon is overhead. Enter pauses", { at = "bottom", seconds = 8 })
end

function game:collect()
    self.state.coins = self.state.coins + 1
    self.saved.coins = math.max(self.saved.coins or 0, self.state.coins)
    self:show_score()
    if #self:tagged("coin") == 0 then
        self.state.won = true
        self:play_sound("../sounds/star.ogg")
        self.saved.seconds = math.min(self.saved.seconds or self.time, self.time)
        self:show("won", "You found them all!", { at = "center", size = 2, color = "#ffc933", seconds = 4 })
    end
end

function game:show_score()
    self:show("score", "Coins: " .. self.state.coins .. " of " .. self.state.coins + #self:tagged("coin"))
end

---@param name string
---@param pressed boolean
function game:on_action(name, pressed)
    if name == "pause" and pressed then
        self.paused = not self.paused
        if self.paused then
            self:menu("pause", { "Resume", "Start again", "Title screen", "Quit" }, { title = "Paused" })
        else
            self:hide("pause")
        end
    end
end

---@param item string
function game:on_menu(_, item)
    self.paused = false
    if item == "Start again" then
        self:restart()
    elseif item == "Title screen" then
        self:load("../levels/title.ron")
    elseif item == "Quit" then
        self:quit()
    end
end

return game
