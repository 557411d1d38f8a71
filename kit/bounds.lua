-- Sends a player who leaves its shape back to the last checkpoint.
local harm = require("./harm")

---@class (exact) Bounds : Script
local bounds = {}

local LONGEST_FALL = 5

---@param other Entity
function bounds:on_untouch(other)
    -- A launcher or a cut-scene may take the player outside, to land there or to fall.
    local fallen = other.alive and other.controlled and LONGEST_FALL or 0
    while other.alive and other.player and not table.find(self.touching, other) do
        if fallen >= LONGEST_FALL then
            return harm.send_back(other)
        end
        wait()
        fallen = other.alive and other.controlled and not other.grounded and fallen + 1 / level.tick_rate or 0
    end
end

return bounds
