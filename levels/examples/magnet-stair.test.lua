local pilot = require("../../scripts/autopilot")

test("the magnet passes from step to step, all the way up", "magnet-stair.ron", function(t)
    local ball, steps = level.player, level:tagged("step")
    t:move(0, 1)
    t:wait_until(function() return #t:events("bump", steps[1]) > 0 end, 3)
    t:tap("magnet")
    for _, step in ipairs(steps) do
        -- Aim above the tread, so that the way there is up the riser too.
        pilot.head_for(t, step:to_world(vec(0, 1.3, 1.2)), function(distance) return distance < 0.6 end)
    end
    t:wait(0.3)
    t:equal(ball.magnet.attached_to, steps[16])
    t:near(ball.position.y, 16 * 0.8 + 0.6, 0.03)
end)

test("with no magnet the first step is a wall", "magnet-stair.ron", function(t)
    t:move(0, 1)
    t:wait(4)
    assert(level.player.position.z > 2.1)
end)
