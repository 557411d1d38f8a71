-- Sends a player who touches it back to the last checkpoint. It may be solid or not.
local harm = require("./harm")

---@class (exact) Hazard : Script
local hazard = {}

---@param other Entity
local function meet(other)
    if other.player then
        harm.send_back(other)
    end
end

---@param other Entity
function hazard:on_touch(other)
    meet(other)
end

---@param other Entity
function hazard:on_bump(other)
    meet(other)
end

return hazard
