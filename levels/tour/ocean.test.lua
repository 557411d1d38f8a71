local pilot = require("../../scripts/autopilot")

test("the water planet can be played to its end", "ocean.ron", function(t)
    local hero = level.player
    for _, pearl in ipairs(level:tagged("pearl")) do
        -- Along the surface to the beam, then down it.
        pilot.go(t, pearl.position:normalized() * 13)
        t:equal(hero.mode, "swimming")
        t:press("crouch")
        pilot.take(t, pearl)
        t:release("crouch")
        t:press("jump")
        t:wait_until(function() return hero.position:length() > 12.3 end)
        t:release("jump")
    end
    pilot.finish(t, "The Toy Box")
end)

test("the star waits for the pearls", "ocean.ron", function(t)
    local star = level:find("star")
    -- Its radius is 1.4 and the hero's is 0.4, so nearer than their sum they overlap.
    pilot.head_for(t, star, function(distance) return distance < 1.7 end)
    t:wait(2)
    assert(not level.state.won)
end)

test("a search finds a way to the star", "ocean.ron", function(t)
    t:reach(function() return level.state.has_star end)
end)
