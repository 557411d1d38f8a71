-- A speck that flies on at its velocity, fades and goes.
---@class (exact) Spark : Script
local spark = {}

local LIFETIME = 0.6

---@param dt number
function spark:on_tick(dt)
    local left = self.opacity - dt / (self.params.lifetime or LIFETIME)
    if left > 0 then
        self.opacity = left
    else
        self:despawn()
    end
end

return spark
