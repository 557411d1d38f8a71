local soak = {}

local TICKS = 100000

function soak.within(centre, half)
    return function(position)
        local at = position - centre
        return math.abs(at.x) < half.x and math.abs(at.y) < half.y and math.abs(at.z) < half.z
    end
end

local function fumble(t)
    t:move(math.random() < 0.15 and 0 or math.random() * 3 - 1.5, math.random() < 0.15 and 0 or math.random() * 3 - 1.5)
    t:look(math.random(-40, 40))
    for _, choice in ipairs({ { "jump", 0.35 }, { "crouch", 0.15 } }) do
        if math.random() < choice[2] then
            t:press(choice[1])
        else
            t:release(choice[1])
        end
    end
end

local function declare(_, name, entities, start, is_in_bounds)
    test("soak: " .. name, "Level(entities: [" .. entities .. '(name: "hero", position: (' .. start .. "), character: (), player: true)])", function(t)
        local hero, loose = level:find("hero"), level:tagged("loose")
        local anchor, moved_at, grounded_at = hero.position, 0, 0
        while level.tick < TICKS do
            fumble(t)
            t:during(math.random(2, 50) / 60, function()
                local position = hero.position
                assert(is_in_bounds(position), "beyond a solid, or NaN: " .. position)
                local core = Capsule { radius = 0.37, height = hero.crouching and 0.94 or 1.74 }
                for _, other in ipairs(level:overlap(position, core, hero.rotation)) do
                    assert(other == hero or other:has_tag("loose"), "inside " .. tostring(other) .. " at " .. position)
                end
                -- Bodies move after characters, and so may dent one. They never reach its axis.
                core = Capsule { radius = 0.1, height = hero.crouching and 0.4 or 1.2 }
                assert(#loose == 0 or #level:overlap(position, core, hero.rotation) == 1, "deep in something loose at " .. position)
                grounded_at = hero.grounded and level.tick or grounded_at
            end)
            for _, thing in ipairs(loose) do
                assert(is_in_bounds(thing.position), tostring(thing) .. " is beyond a solid, or NaN")
            end
            if (hero.position - anchor):length() > 1 then
                anchor, moved_at = hero.position, level.tick
            end
            assert(level.tick - moved_at < 1200, "stuck at " .. hero.position)
            assert(level.tick - grounded_at < 1200, "cannot land at " .. hero.position)
        end
    end)
end

return setmetatable(soak, { __call = declare })
