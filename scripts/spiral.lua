-- Builds a stair from `count` of the prefab `tread`, each `turn` degrees round and `rise` metres up from the last.
-- The treads lean outward, by `lean` degrees half way up. With `gem_every`, every so many hold a gem.
---@class (exact) Spiral : Script
local spiral = {}

-- The share of each rise that is a slope. The rest is a step.
local SLOPED = 0.75

function spiral:on_start()
    local stair = self.params
    local slope = math.deg(math.atan2(stair.rise * SLOPED, stair.radius * math.rad(stair.turn)))
    self.state.treads = {}
    for index = 0, stair.count - 1 do
        local angle = math.rad(index * stair.turn)
        local outward = vec(math.cos(angle), 0, -math.sin(angle))
        local lean = stair.lean * math.sin(math.pi * index / (stair.count - 1)) ^ 2
        local tread = level:spawn(stair.tread, {
            tags = { "tread" },
            position = self.position + outward * stair.radius + vec(0, index * stair.rise - 0.1, 0),
            rotation = vec(slope, index * stair.turn, -lean),
            color = index % 2 == 0 and "#9fb8e8" or "#e3ecff",
        })
        if stair.gem_every and index % stair.gem_every == stair.gem_every - 1 then
            level:spawn("gem", { parent = tread, local_position = vec(math.sin(index), 1, 0) })
        end
        table.insert(self.state.treads, tread)
    end
end

-- A save that changes the numbers builds it afresh.
function spiral:on_reload()
    for _, tread in ipairs(self.state.treads) do
        tread:despawn()
    end
    self:on_start()
end

return spiral
