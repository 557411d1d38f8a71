-- Sends a player who touches it back to the last checkpoint. It may be solid or not.
local harm = require("./harm")

---@class (exact) Hazard : Script
local hazard = {}

---@param other Entity
local function meet(_, other)
    if other.player then
        harm.send_back(other)
    end
end

hazard.on_touch, hazard.on_bump = meet, meet

return hazard
