local pilot = require("../../scripts/autopilot")

test("the cube, the doughnut and the question mark can be played to the end", "shapes.ron", function(t)
    for _, hop in ipairs({ { "cube", "doughnut" }, { "doughnut", "dot" }, { "dot", "question" } }) do
        pilot.collect(t, hop[1])
        pilot.go(t, hop[1] .. " mark")
        pilot.hop(t, hop[2])
    end
    pilot.collect(t, "question")
    pilot.finish(t, "The Night Ferry")
    t:equal(level.state.gems, 3 + 5 + 7)
end)

test("a search finds a way to the star", "shapes.ron", function(t)
    t:reach(level:find("star"))
    assert(level.state.has_star)
end)

test("the gem in the cave can be had", "shapes.ron", function(t)
    t:reach(level:find("cave gem"))
end)
