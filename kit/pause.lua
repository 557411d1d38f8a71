-- A pause menu. List it among the level's own scripts, and give the level an action named `pause`.
-- "Start again" begins with `level.state.restart_with` as the level's `state`.
param("title_screen", { kind = "file", optional = true, about = "The level that the menu's \"Title screen\" goes to." })

---@class (exact) Pause : LevelScript
local pause = {}

---@param name string
---@param pressed boolean
function pause:on_action(name, pressed)
    if name ~= "pause" or not pressed then
        return
    elseif self.paused then
        self:hide("pause")
        return
    end
    local items = { "Resume", "Start again", "Quit" }
    if self.params.title_screen then
        table.insert(items, 3, "Title screen")
    end
    self:override("paused", true)
    local item = wait(self:menu("pause", items, { title = "Paused" }))
    if item == "Start again" then
        self:restart(self.state.restart_with)
    elseif item == "Title screen" then
        self:load(self.params.title_screen)
    elseif item == "Quit" then
        self:quit()
    end
end

return pause
