-- Steers a character or a ball round in a circle, `params.turn` degrees a second.
---@class (exact) Circle : Script
local circle = {}

function circle:on_tick()
    local angle = math.rad(self.params.turn * level.time)
    self:steer(vec(math.cos(angle), 0, math.sin(angle)))
end

return circle
