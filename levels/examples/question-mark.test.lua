local pilot = require("../../scripts/autopilot")

test("above each of the curve's points, down is toward that point", "question-mark.ron", function(t)
    for _, point in ipairs(level:find("hook").shape.points) do
        t:near(level:gravity_at(point + vec(0, 0, 4)), vec(0, 0, -18), 0.01)
    end
end)

test("a walk from end to end never leaves the ground", "question-mark.ron", function(t)
    local hero, hook = level.player, level:find("hook")
    for _, point in ipairs(hook.shape.points) do
        pilot.head_for(t, point + vec(0, 0, 2.5 + 0.9), function(distance)
            t:equal(hero.base, hook)
            return distance < 0.5
        end)
    end
end)
