test("every mode is on show", "playground.ron", function(t)
    t:wait(0.5)
    for _, mode in ipairs({
        "still", "walking", "falling", "swimming", "flying", "rotating",
        "projectile", "rolling", "interpolating", "moving_brush", "spider", "trailer",
    }) do
        t:equal(level:find(mode).mode, mode)
    end
    t:near(level:find("falling").velocity.y, -18 * 0.5, 0.01)
    t:near(level:find("walking").velocity:length(), 1.8, 0.01)
    t:near(level:find("flying").position.y, 6, 0.001)
    t:near(level:find("rotating").rotation.y, 45 * 0.5, 0.01)
    t:near(level:find("spider").up, vec(0, 0, 1), 0.001)
    t:near(level:find("trailer").position, level.player:to_world(vec(0.7, 1, 0.3)), 0.001)
    t:near(level:find("projectile").position, vec(-8 + 6 * 0.5, 2, -10), 0.001)
    t:wait(1)
    t:near(level:find("projectile").velocity, vec(-6, 0, 0), 0.001)
    t:wait(0.5)
    t:near(level:find("interpolating").position, vec(9, 4, -10), 0.001)
    t:wait(2.5)
    t:near(level:find("moving_brush").position.y, 0.15 + 5.7, 0.001)
end)

local pilot = require("../../scripts/autopilot")

test("the blue pad gives flight, and the action ends it", "playground.ron", function(t)
    local hero = level.player
    pilot.head_for(t, vec(-3, 0.9, 6), function() return hero.mode == "flying" end)
    t:press("jump")
    t:wait(1)
    t:near(hero.velocity, vec(0, 7, 0), 0.01)
    t:release("jump")
    pilot.head_for(t, vec(0, 7, 10), function() return hero.position.z > 9 end)
    t:wait(0.5)
    t:tap("walk")
    t:wait(3)
    t:equal(hero.mode, "walking")
end)

test("the purple pad makes a wall ground", "playground.ron", function(t)
    local hero = level.player
    pilot.head_for(t, vec(3, 0.9, 6), function() return hero.mode == "spider" end)
    pilot.go(t, vec(4, 0.9, -4), vec(11, 0.9, -4))
    pilot.face(t, vec(hero.position.x, 0.9, -10))
    t:move(0, 1)
    t:wait_until(function() return hero.position.y > 4 end, 3)
    t:near(hero.up, vec(0, 0, 1), 0.01)
end)

test("a swimmer floats with its head out, and climbs onto the bank", "playground.ron", function(t)
    local hero = level.player
    pilot.go(t, vec(-3, 0.9, 11), vec(-13, 0.9, 11), vec(-13.3, 0.9, 3))
    pilot.head_for(t, vec(-20, 0, 3), function() return hero.mode == "swimming" end)
    t:wait(5)
    assert(hero.position.y < -0.4 and hero.position.y + 0.9 > -0.4)
    pilot.head_for(t, vec(-10, 0.9, 2), function() return hero.base == level:find("still") end)
end)
