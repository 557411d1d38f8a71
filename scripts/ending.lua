-- The last level's script: the score, fireworks, and a way to play again.
---@class (exact) Ending : LevelScript
local ending = {}

local COLORS = { "#ffd34d", "#ff6f7d", "#5ff2e0", "#b79cff" }

function ending:on_start()
    local gems, seconds = self.state.gems or 0, math.floor(self.state.seconds or 0)
    local all = gems + (self.state.missed or 0)
    local score = string.format("%d of %d gems in %d:%02d", gems, all, math.floor(seconds / 60), seconds % 60)
    self:show("title", "You brought the stars home!", { at = "top", size = 2.2, color = "#ffd34d" })
    self:show("score", score, { at = "bottom", size = 1.6, color = "#5ff2e0" })
    self:show("again", "Enter plays again. To make a game of your own, run: plumb new my-game", { at = "bottom" })

    local best = self.saved.best
    if self.state.seconds and (not best or gems > best.gems or (gems == best.gems and seconds < best.seconds)) then
        self.saved.best = { gems = gems, seconds = seconds }
    end
    self.saved.next, self.saved.score = nil, nil
    while true do
        wait(0.4)
        self:firework()
    end
end

function ending:firework()
    local position = vec((math.random(2) * 2 - 3) * math.random(10, 20), math.random(0, 10), -6)
    local color = COLORS[math.random(#COLORS)]
    local firework = level:spawn("firework", { position = position, color = color })
    firework:burst(150)
    firework:play_sound("../kit/sounds/land.ogg", { pitch = 0.6, range = 80 })
    firework:despawn()
end

---@param name string
---@param pressed boolean
function ending:on_action(name, pressed)
    if name == "again" and pressed then
        self:load("../levels/tour/planets.ron")
    end
end

return ending
