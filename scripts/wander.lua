-- A creature that strolls about, moved by the same code as the player.
---@class (exact) Wander : Script
local wander = {}

-- A random direction, evenly spread. The level's `seed` decides the sequence.
---@return Vector
local function any_direction()
    local y, angle = math.random() * 2 - 1, math.random() * 2 * math.pi
    local across = math.sqrt(1 - y * y)
    return vec(across * math.cos(angle), y, across * math.sin(angle))
end

function wander:on_start()
    local seconds = 1.5 + math.random()
    while true do
        wait(seconds)
        self:steer((self.forward + any_direction()):normalized())
        if math.random() < 0.3 then
            self:jump()
        end
    end
end

return wander
