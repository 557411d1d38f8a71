local pilot = require("../../scripts/autopilot")

local function roll_onto_the_stair(t)
    local first = level:tagged("tread")[1]
    pilot.head_for(t, first, function() return level.player.base == first end)
end

test("the stair can be climbed in time with the magnet", "spire.ron", function(t)
    roll_onto_the_stair(t)
    t:tap("magnet")
    for _, tread in ipairs(level:tagged("tread")) do
        pilot.head_for(t, tread, function(distance) return distance < 3 end)
        assert(level.player.magnet.attached_to, "the magnet holds all the way")
    end
    pilot.finish(t, "The King's Rock")
end)

test("without the magnet the ball falls off", "spire.ron", function(t)
    local ball, treads = level.player, level:tagged("tread")
    roll_onto_the_stair(t)
    local next_tread = 2
    t:during(15, function()
        pilot.face(t, treads[next_tread].position)
        t:move(0, 1)
        if (treads[next_tread].position - ball.position):length() < 3 then
            next_tread = next_tread + 1
        end
    end)
    assert(next_tread < #treads / 2, "it never passes the steepest lean")
end)

test("when time runs out the ball is back at the start", "spire.ron", function(t)
    roll_onto_the_stair(t)
    t:tap("magnet")
    t:wait(34.9)
    assert(level.player.magnet.attached_to)
    t:wait(0.2)
    t:equal(level.player.magnet.attached_to, nil)
    t:near(level.player.position, vec(9, 0.6, 7), 0.05)
end)

test("a search finds a way to the star", "spire.ron", function(t)
    t:reach(level:find("star"))
    assert(level.state.has_star)
end)
