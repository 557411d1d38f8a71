-- `saved` outlasts the program, so the title screen can show how earlier tries went.
---@class (exact) Title : LevelScript
local title = {}

function title:on_start()
    self:show("name", self.game, { at = "top", size = 3.5, color = "#ffc933", offset = vec(0, 70, 0) })
    if self.saved.tries then
        local time = self.saved.seconds and string.format(", in %.1f s", self.saved.seconds) or ""
        self:show("best", "Most coins: " .. (self.saved.coins or 0) .. time, { at = "bottom" })
    end
    self:menu("title", { self.saved.tries and "Play again" or "Play", "Quit" })
end

---@param item string
function title:on_menu(_, item)
    if item == "Quit" then
        self:quit()
    else
        self:fade(1, 0.3)
        self:after(0.3, "play")
    end
end

function title:play()
    self:load("../levels/main.ron")
end

return title
