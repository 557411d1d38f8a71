-- Shows a line of text while the player touches it, and for a moment after.
param("text", { default = "Press {jump} to jump", about = "`{jump}`, or any other action, names its button." })

local buttons = require("./buttons")

---@class (exact) Prompt : Script
local prompt = {}

---@param other Entity
function prompt:on_touching(other)
    if other.player and other.controlled then
        level:show("prompt", buttons(self.params.text), { at = "bottom", size = 1.2, seconds = 1 })
    end
end

return prompt
