-- Sends a player who leaves its shape back to the last checkpoint.
local harm = require("./harm")

---@class (exact) Bounds : Script
local bounds = {}

---@param other Entity
function bounds:on_untouch(other)
    -- Something else, such as a launcher, has taken charge of a player who is not `controlled`.
    if other.alive and other.player and other.controlled then
        harm.send_back(other)
    end
end

return bounds
