-- A pad that puts the player into the mode `params.mode`.
local mode_pad = {}

---@param self Entity
---@param other Entity
function mode_pad:on_touch(other)
    if other.player then
        other.mode = self.params.mode
    end
end

return mode_pad
