local pilot = require("../../scripts/autopilot")

test("the flip rooms can be played to the end", "flip.ron", function(t)
    local hero = level.player
    pilot.collect(t, "ceiling")
    t:near(hero.up, vec(0, -1, 0), 0.01)
    pilot.go(t, vec(0, 0.9, -44))
    pilot.collect(t, "wall")
    t:near(hero.up, vec(-1, 0, 0), 0.01)
    pilot.go(t, vec(2, 0, -76))
    pilot.head_for(t, "switch", function() return level:find("moon").field.priority == 3 end)
    t:wait_until(function() return hero.base == level:find("moon") end, 4)
    pilot.go(t, vec(0, 10, -86))
    pilot.finish(t, "Pearl Diving")
end)

test("a fall goes back to the start", "flip.ron", function(t)
    t:move(-1, 0)
    t:wait_until(function() return level.player.position.y < -5 end)
    t:move(0, 0)
    t:wait(2)
    t:near(level.player.position, vec(0, 0.9, 2), 0.05)
end)

test("a search finds a way to the star", "flip.ron", function(t)
    t:reach(level:find("star"))
    assert(level.state.has_star)
end)

test("holding forward does not win", "flip.ron", function(t)
    t:move(0, 1)
    t:during(40, function()
        assert(not level.state.has_star)
    end)
end)

test("a player who is put back into the air after a long fall is free to land", "flip.ron", function(t)
    local hero = level.player
    hero:set_checkpoint(vec(1, 5, -75))
    hero.position, hero.gravity_scale = vec(1, 12, -70), 0
    t:wait(5.1)
    hero.gravity_scale = 1
    t:wait_until(function() return hero.grounded end, 2)
end)
