-- Keeps its entity's mode on the screen. The action `walk` goes back to walking.
---@class (exact) ModeLabel : Script
local mode_label = {}

function mode_label:show_mode()
    level:show("mode", self.mode, { at = "top_right", size = 1.4 })
end

function mode_label:on_start()
    self:show_mode()
end

function mode_label:on_mode_changed()
    self:show_mode()
end

---@param name string
---@param pressed boolean
function mode_label:on_action(name, pressed)
    if name == "walk" and pressed then
        self.mode = "walking"
    end
end

return mode_label
