local course = require("./course")
local tilted = require("./tilted")
local block, floor, case, hero = course.block, course.floor, course.case, tilted.hero

local function find(name) return level:find(name) end

local function mover(centre, size, blocked, seconds, travel)
    return block(centre, size, string.format('name: "mover", path: (blocked: %s, repeat: %s, keys: [(time: 0), (time: %s, position: %s)])',
        blocked, blocked == "Reverse" and "PingPong" or "Once", seconds, course.triple(travel)))
end

-- Each is 1 m wide and 1 m tall.
local things = {
    crate = "shape: Box(size: (1, 1, 1)), body: (mass: 5)",
    dwarf = "character: (height: 1, radius: 0.49, step_height: 0)",
    ball = "shape: Sphere(radius: 0.5), body: (), player: true",
}

local function row(kinds, from, step)
    local text = ""
    for index, kind in ipairs(kinds) do
        text = text .. string.format('(name: "%d", @ position: %s, %s),', index, course.triple(from + step * (index - 1)), things[kind])
    end
    return text
end

local function channel(along_y)
    local text = block(vec(0, 0, 1.01), vec(30, 30, 1)) .. block(vec(0, 0, -1.01), vec(30, 30, 1))
    return text .. (along_y and block(vec(1.01, 0, 0), vec(1, 30, 9)) .. block(vec(-1.01, 0, 0), vec(1, 30, 9)) or "")
end

for _, kinds in ipairs({ { "ball" }, { "dwarf", "dwarf" }, { "crate", "dwarf" }, { "dwarf", "crate" }, { "crate", "ball", "crate" }, { "dwarf", "crate", "dwarf" } }) do
    for _, seconds in ipairs({ 3, 0.6 }) do
        local name, count = table.concat(kinds, ", ") .. ", closing in " .. seconds .. " s", #kinds
        local slack = 0.06 * count + 6 / seconds / 60
        case("a ram stops for " .. name, floor .. channel() .. block(vec(0.5, 1, 0), vec(1, 4, 9))
            .. row(kinds, vec(-count * 1.1, 0.5, 0), vec(1.1, 0, 0)) .. mover(vec(-6.5, 1.05, 0), vec(1, 2, 0.9), "Stop", seconds, vec(6, 0, 0)), function(t, v)
            t:wait(4)
            t:near(v.place(find("mover")).x, -0.5 - count, slack)
            for index = 1, count do
                t:near(v.place(find(tostring(index))), vec(index - count - 0.5, 0.5, 0), slack)
            end
        end)
        case("a press turns back from " .. name, floor .. channel(true) .. row(kinds, vec(0, 0.5, 0), vec(0, 1, 0))
            .. mover(vec(0, 6.5, 0), vec(0.9, 1, 0.9), "Reverse", seconds, vec(0, -6, 0)), function(t, v)
            local lowest = math.huge
            t:during(4, function()
                lowest = math.min(lowest, v.place(find("mover")).y)
                assert(v.place(find("1")).y > 0.5 - slack)
            end)
            t:near(lowest, count + 0.5, slack)
        end)
    end
end

for kind in pairs(things) do
    for _, seconds in ipairs({ 4, 0.2 }) do
        local sheet = block(vec(0, -0.01, 0), vec(20, 0.02, 20))
        for _, lean in ipairs({ 0, 12 }) do
            case(string.format("a %s is not crushed through a thin floor in %s s, by a press that leans %d°", kind, seconds, lean), sheet
                .. row({ kind }, vec(0.2, 0.5, 0.1), vec(0, 0, 0)) .. '(name: "arm", @ path: (blocked: Crush, keys: [(time: 0), (time: '
                .. seconds .. ", position: (0, -4, 0))]))," .. block(vec(0, 3, 0), vec(6, 2, 6), "rotation: (0, 0, " .. lean .. ")"):gsub("@", 'parent: "arm",'),
                function(t, v)
                    t:during(seconds * 2, function()
                        local at = v.place(find("1"))
                        assert(at.y > 0.3 or math.abs(at.x) > 10, "it is at " .. at)
                    end)
                    t:near(v.place(find("arm")).y, 0, 1e-3)
                    if lean == 0 then
                        t:equal(#t:events("crushed", find("1")), kind == "crate" and 0 or 1)
                    end
                end)
        end
    end
end

case("a lift turns back from taking a crate into the roof", block(vec(0, 3.5, 0), vec(9, 1, 9))
    .. row({ "crate" }, vec(0, 0.5, 0), vec(0, 0, 0)) .. mover(vec(0, -0.1, 0), vec(4, 0.2, 4), "Reverse", 2, vec(0, 2.8, 0)), function(t, v)
    local highest = 0
    t:during(4, function()
        assert(v.place(find("1")).y - v.place(find("mover")).y > 0.5)
        highest = math.max(highest, v.place(find("1")).y)
    end)
    t:near(highest, 2.5, 0.06)
end)

tilted.turned("a mover tips a see-saw, and does not pass through it", tilted.floor .. tilted.box("pivot", "0, 0.5, 0", "0.2, 1, 2")
    .. tilted.box("plank", "0, 1.1, 0", "8, 0.2, 2", "body: (mass: 10)")
    .. '(@ position: (3, 2, 0), shape: Sphere(radius: 0.5), path: (repeat: Once, keys: [(time: 0), (time: 2, position: (0, -0.8, 0))])),', function(t)
    t:wait(2)
    assert(find("plank").local_rotation.z < -8)
end)

case("a stopped ram goes on when the way is clear", floor .. block(vec(0.5, 1, 0), vec(1, 4, 2)) .. hero("-0.5, 1, 0")
    .. row({ "crate" }, vec(-2, 0.5, 0), vec(0, 0, 0)) .. mover(vec(-4, 1.05, 0), vec(1, 2, 2), "Stop", 1, vec(2.4, 0, 0)), function(t, v)
    t:wait(2)
    t:near(v.place(find("mover")).x, -2.32, 0.08)
    t:move(0, 1)
    t:wait(2)
    t:near(v.place(find("mover")).x, -1.6, 1e-3)
end)

for _, x in ipairs({ -6.2, -6.24, -6.28, -6.32 }) do
    test("a press turns back from someone who stands on a ball in a corner, at " .. x, ([[Level(entities: [
        (position: (0, 5, 0), shape: Box(size: (14, 10, 14)), hollow: true),
        (name: "ball", position: (%f, 0.3, -6.688), shape: Sphere(radius: 0.3), body: (damping: 0.5)),
        (position: (-6.59, 1.55, -6.59), character: (), player: true),
        (position: (-4, 4, -4), shape: Box(size: (5, 1, 5)),
            path: (blocked: Reverse, keys: [(time: 0), (time: 1.5, position: (0, -3.5, 0))])),
    ])]]):format(x), function(t)
        -- The two radii make 0.7 m. It may sink by the 3 cm that show it is trapped, and by two ticks of the press.
        t:during(2, function()
            local gap = (level.player.position - vec(0, 0.5, 0)):distance(level:find("ball").position) - 0.7
            assert(gap > -0.11, "sunk by " .. -gap)
        end)
    end)
end
