-- Sends a player who leaves its shape back to the last checkpoint.
local bounds = {}

---@param other Entity
function bounds.on_untouch(_, other)
    if other.alive and other.player then
        other:respawn()
    end
end

return bounds
