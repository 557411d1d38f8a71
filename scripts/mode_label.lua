-- Keeps its entity's mode on the screen. The action `walk` goes back to walking.
local mode_label = {}

---@param self Entity
function mode_label:on_mode_changed()
    level:show("mode", self.mode, { at = "top_right", size = 1.4 })
end

mode_label.on_start = mode_label.on_mode_changed

---@param self Entity
---@param name string
---@param pressed boolean
function mode_label:on_action(name, pressed)
    if name == "walk" and pressed then
        self.mode = "walking"
    end
end

return mode_label
