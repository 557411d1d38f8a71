-- Sends a player who leaves its shape back to the last checkpoint.
---@class (exact) Bounds : Script
local bounds = {}

---@param other Entity
function bounds:on_untouch(other)
    if other.alive and other.player then
        other:respawn()
    end
end

return bounds
