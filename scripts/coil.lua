-- Glows in step with its `magnetic_cycle`, so that the player can see when it holds.
---@class (exact) Coil : Script
local coil = {}

function coil:on_tick()
    local cycle = assert(self.magnetic_cycle)
    local running = level.time - cycle.delay
    local is_on = running >= 0 and running % (cycle.on + cycle.off) < cycle.on
    self.glow = is_on and 0.6 or 0
end

return coil
