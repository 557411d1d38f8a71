test("gravity points at the nearest face, edge, corner, rim or tip", "surfaces.ron", function(t)
    local function pulls(from, toward)
        t:near(level:gravity_at(from), (toward - from):normalized() * 18, 0.01)
    end
    pulls(vec(1, 6, 2), vec(1, 4, 2))
    pulls(vec(0, 5, 6), vec(0, 4, 4))
    pulls(vec(5, 5, 5), vec(4, 4, 4))
    -- In the hole of the torus, it pulls outward.
    pulls(vec(-16, 1, 2), vec(-16, 0, 5))
    pulls(vec(0, -12, 8), vec(0, -10.75, 6))
    pulls(vec(20, 0.5, 0), vec(17.5, 0, 0))
    pulls(vec(0, 13, -12), vec(0, 11, -12))
end)

test("a lap of the cube is four faces and one circle long", "surfaces.ron", function(t)
    local hero = level.player
    t:move(0, 1)
    t:during(1, function() assert(hero.grounded) end)
    local start, began = hero.position, level.time
    t:during(4, function() assert(hero.grounded) end)
    t:wait_until(function() return (hero.position - start):length() < 0.1 end, 3)
    t:near(level.time - began, (4 * 8 + 2 * math.pi * 0.9) / 7, 0.1)
end)
