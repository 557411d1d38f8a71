-- `saved` outlasts the program, so the title screen can show how earlier tries went.
---@class (exact) Title : LevelScript
local title = {}

function title:on_start()
    self:show("name", self.game, { at = "top", size = 3.5, color = "#ffc933", offset = vec(0, 70, 0) })
    if self.saved.tries then
        local time = self.saved.seconds and string.format(", in %.1f s", self.saved.seconds) or ""
        self:show("best", "Most coins: " .. (self.saved.coins or 0) .. time, { at = "bottom" })
    end
    if wait(self:menu("title", { self.saved.tries and "Play again" or "Play", "Quit" })) == "Quit" then
        self:quit()
    else
        wait(self:fade(1, 0.3))
        self:load("../levels/main.ron")
    end
end

return title
