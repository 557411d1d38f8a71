-- Helpers that several scripts `require`.
local effects = {}

-- A random direction, evenly spread. The level's `seed` decides the sequence.
---@return Vector
function effects.any_direction()
    local y, angle = math.random() * 2 - 1, math.random() * 2 * math.pi
    local across = math.sqrt(1 - y * y)
    return vec(across * math.cos(angle), y, across * math.sin(angle))
end

-- Throws sparks in all directions.
---@param position Vector
---@param color Vector|string
---@param count integer
---@param speed number
function effects.burst(position, color, count, speed)
    for _ = 1, count do
        level:spawn("spark", { position = position, color = color, velocity = effects.any_direction() * speed })
    end
end

return effects
