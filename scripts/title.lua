-- The tour's title screen. `saved.next` is the level that the player has come to, and `saved.score` what they brought.
---@class (exact) TourTitle : LevelScript
local title = {}

function title:on_start()
    self:show("name", self.game, { at = "top", size = 3.5, color = "#ffd34d", offset = vec(0, 50, 0) })
    local best = self.saved.best
    if best then
        local text = string.format("Best: %d gems in %d:%02d", best.gems, math.floor(best.seconds / 60), best.seconds % 60)
        self:show("best", text, { at = "bottom", color = "#5ff2e0" })
    end
    self:show("keys", "WASD runs, the mouse looks, Space jumps, and Enter pauses", { at = "bottom" })

    local item = wait(self:menu("title", self.saved.next and { "Continue", "Start again", "Quit" } or { "Play", "Quit" }))
    if item == "Quit" then
        self:quit()
        return
    elseif item ~= "Continue" then
        self.saved.next, self.saved.score = nil, nil
    end
    wait(self:fade(1, 0.3))
    self:load("../levels/tour/" .. (self.saved.next or "planets.ron"), self.saved.score)
end

return title
