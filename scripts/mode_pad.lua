-- A pad that puts the player into the mode `params.mode`.
---@class (exact) ModePad : Script
local mode_pad = {}

---@param other Entity
function mode_pad:on_touch(other)
    if other.player then
        other.mode = self.params.mode
    end
end

return mode_pad
