-- Plants prefabs at random all over a planet of any shape, clear of everything else.
-- params: { "plants": ["pine", "flower"], "count": 20, "reach": 14 }, where `reach` is a radius that holds the planet.
local effects = require("./effects")

---@class (exact) Scatter : Script
local scatter = {}

-- The room that a plant needs, in metres.
local ROOM = 1.3

-- Drops a ray from a random point, and gives where it lands if nothing else is near.
---@param planet Entity
---@return Hit?
local function free_spot(planet)
    local from = planet.position + effects.any_direction() * (planet.params.reach * math.random() ^ 0.2)
    local down = level:gravity_at(from)
    local hit = down:length() > 0 and level:raycast(from, down, planet.params.reach) or nil
    if not hit or hit.entity ~= planet or hit.distance < 2.5 then
        return nil
    end
    for _, other in ipairs(level:overlap(hit.point + hit.normal * 0.5, ROOM)) do
        if other ~= planet and not other.water then
            return nil
        end
    end
    return hit
end

function scatter:on_start()
    local plants, planted = self.params.plants, 0
    for _ = 1, self.params.count * 8 do
        local spot = planted < self.params.count and free_spot(self)
        if spot then
            planted = planted + 1
            local plant = plants[planted % #plants + 1]
            level:spawn(plant, { parent = self, position = spot.point, rotation = effects.standing(spot.normal) })
        end
    end
end

return scatter
