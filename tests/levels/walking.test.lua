local tilted = require("./tilted")
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local function peak(t, v, seconds)
    local top = -math.huge
    t:during(seconds, function() top = math.max(top, v.place().y) end)
    return top
end

tilted.rates("a held jump rises v²/2g and lasts 2v/g", floor .. hero(), function(t, v)
    local start = v.place().y
    t:press("jump")
    t:near(peak(t, v, 1.1) - start, 1.8, 0.005)
    t:wait_until(function() return v.hero.grounded end, 1)
    t:near(level.time, 1.2, 1.01 / level.tick_rate)
    t:equal(#t:events("landed", v.hero), 1)
    t:equal(#t:events("mode_changed", v.hero), 2)
end)

tilted.turned("letting go at 4 m/s halves the rest of the rise", floor .. hero(), function(t, v)
    local start = v.place().y
    t:press("jump")
    t:wait(0.2)
    t:release("jump")
    -- 1 m in the first 0.2 s, then 2²/2g.
    t:near(peak(t, v, 1) - start, 1.2, 0.01)
end)

tilted.rates("it reaches its speed at its acceleration, and stops dead", floor .. hero(nil, "acceleration: 12"), function(t, v)
    t:move(0, 1)
    t:wait(1 / 3)
    t:near(v.speed(), vec(0, 0, -4), 1e-3)
    t:wait(1)
    t:near(v.speed(), vec(0, 0, -6), 1e-3)
    t:move(0, 0)
    t:wait(0.6)
    local rest = v.hero.position
    t:during(1, function() t:equal(v.hero.position, rest) end)
end)

tilted.turned("a diagonal stick is no faster", floor .. hero(), function(t, v)
    t:move(1, 1)
    t:wait(1)
    t:near(v.hero.velocity:length(), 6, 1e-3)
end)

local ledge = box("ledge", "0, -0.5, 0", "4, 1, 4")
for _, case in ipairs({ { 0.05, true }, { 0.2, false } }) do
    tilted.turned("a jump " .. case[1] .. " s after leaving a ledge", ledge .. hero(), function(t, v)
        t:move(0, 1)
        t:wait_until(function() return not v.hero.grounded end, 2)
        assert(v.place().y > 0.8, "was dragged down round the edge")
        t:wait(case[1])
        t:press("jump")
        t:ticks(2)
        t:equal(v.speed().y > 5, case[2])
    end)
    tilted.turned("a jump " .. case[1] .. " s before landing", floor .. hero("0, 5.91, 0"), function(t, v)
        t:wait(1 - case[1])
        t:press("jump")
        t:wait(case[1] + 0.1)
        t:equal(v.speed().y > 4, case[2])
    end)
end

tilted.turned("air control is its share of the acceleration", hero("0, 0, 0", "air_control: 0.25"), function(t, v)
    t:move(1, 0)
    t:wait(0.3)
    t:near(v.speed(), vec(3, -3, 0), 0.01)
    t:move(0, 0)
    t:wait(0.5)
    t:near(v.speed().x, 3, 0.01)
end)

tilted.turned("it turns at its turning speed", floor .. hero(nil, "turn_speed: 90"), function(t, v)
    t:move(1, 0)
    t:wait(0.5)
    t:near(v.frame:to_local(v.hero.forward), vec(1, 0, -1):normalized(), 0.005)
end)

local wall = box("wall", "0, 2, -1", "100, 4, 0.2")
tilted.rates("pressing into a wall does not jitter, and is one hit", floor .. wall .. hero(), function(t, v)
    t:move(0, 0.3)
    t:wait(1)
    local rest = v.place()
    t:near(rest.z, -0.49, 0.002)
    t:during(1, function() t:near(v.place(), rest, 1e-4) end)
    t:equal(#t:events("hit_wall", v.hero), 1)
    t:equal(#t:events("bump", level:find("wall")), 1)
end)

tilted.rates("sliding along a wall keeps only the speed along it", floor .. wall .. hero(), function(t, v)
    t:move(1, 1)
    t:wait(1.5)
    local from = v.place()
    t:during(1, function() assert(v.hero.velocity:length() <= 6.001) end)
    t:near(v.place() - from, vec(6 / math.sqrt(2), 0, 0), 0.03)
end)

tilted.turned("a jump along a wall loses no height", floor .. wall .. hero(), function(t, v)
    t:move(1, 1)
    t:wait(0.5)
    t:press("jump")
    t:near(peak(t, v, 1.1), 0.91 + 1.8, 0.01)
end)

for _, degrees in ipairs({ 15, 45, 70 }) do
    local corner = box("left", "0, 2, -6", "0.2, 4, 30", "rotation: (0, " .. -degrees .. ", 0)")
        .. box("right", "0, 2, -6", "0.2, 4, 30", "rotation: (0, " .. degrees .. ", 0)")
    tilted.rates("a corner of " .. degrees * 2 .. "° holds still", floor .. corner .. hero("0.1, 1, 0"), function(t, v)
        t:move(0, 1)
        t:wait(2.5)
        local rest = v.place()
        t:near(rest, vec(0, 0.91, -6 + 0.51 / math.sin(math.rad(degrees))), 0.03)
        t:during(1, function() t:near(v.place(), rest, 0.001) end)
    end)
end

for _, stick in ipairs({ 0.05, 1 }) do
    for height, climbs in pairs({ [0.1] = true, [0.39] = true, [0.4] = true, [0.42] = false }) do
        local step = box("step", "0, " .. height / 2 .. ", -50.6", "100, " .. height .. ", 100")
        tilted.rates("a step of " .. height .. " m at " .. stick .. " of the stick", floor .. step .. hero(), function(t, v)
            t:move(0, stick)
            t:during(3, function() assert(v.hero.grounded) end)
            t:near(v.place().y, 0.91 + (climbs and height or 0), 0.005)
        end)
    end
end

local stairs = ""
for step = 1, 8 do
    stairs = stairs .. box("step" .. step, string.format("0, %.2f, %.2f", step * 0.25 - 0.125, -21 - step * 0.3), "60, 0.25, 40")
end
tilted.rates("stairs, slantwise up and back down", floor .. stairs .. hero(), function(t, v)
    for _, way in ipairs({ 1, -1 }) do
        t:move(0.6 * way, 0.8 * way)
        t:during(1.6, function() assert(v.hero.grounded) end)
        t:near(v.place().y, way > 0 and 2.91 or 0.91, 0.005)
    end
    t:equal(#t:events("landed", v.hero), 0)
end)

for degrees, climbs in pairs({ [49] = true, [52] = false, [80] = false }) do
    local ramp = box("ramp", "0, 0, -2", "20, 0.2, 60", "rotation: (" .. degrees .. ", 0, 0)")
    tilted.rates("running and hopping at a slope of " .. degrees .. "°", floor .. ramp .. hero(), function(t, v)
        t:move(0, 1)
        t:wait(2)
        t:equal(v.place().y > 5, climbs)
        if not climbs then
            t:near(v.place().y, 0.91, 0.02)
            for _ = 1, 8 do
                t:press("jump")
                assert(peak(t, v, 0.5) < 0.91 + 1.81, "gained height from the slope")
                t:release("jump")
            end
        end
    end)
end

local ridge = box("up", "0, -2.5, 4.33", "9, 0.01, 10", "rotation: (30, 0, 0)") .. box("down", "0, -2.5, -4.33", "9, 0.01, 10", "rotation: (-30, 0, 0)")
tilted.rates("it stays down over a crest", ridge .. hero("0, -1.8, 5"), function(t, v)
    t:move(0, 1)
    t:during(2, function() assert(v.hero.grounded) end)
    assert(v.place().z < -4)
end)

local gully = box("a", "0, 0, 0", "20, 0.1, 20", "rotation: (0, 0, 70)") .. box("b", "0, 0, 0", "20, 0.1, 20", "rotation: (0, 0, -70)")
tilted.turned("between two steep slopes it can stand, walk and jump", gully .. hero("0.2, 4, 0"), function(t, v)
    t:wait(1.5)
    assert(v.hero.grounded)
    local start = v.place()
    t:move(0, 1)
    t:wait(1)
    assert(v.place().z < -5)
    t:press("jump")
    t:near(peak(t, v, 1) - start.y, 1.8, 0.05)
end)

for name, inside in pairs({ floor = "0, 0.2, 0", boulder = "10, 2, 0", sheet = "20, 1, 0" }) do
    local solids = '(@ position: (10, 2, 0), shape: Sphere(radius: 4)),' .. box("sheet", "20, 1, 0", "6, 0.02, 6")
    tilted.turned("started inside a " .. name, floor .. solids .. hero(inside), function(t, v)
        t:wait(1.5)
        assert(v.hero.grounded and v.place().y > 0.9)
        t:equal(#level:overlap(v.hero.position, Capsule { radius = 0.39, height = 1.78 }, v.hero.rotation), 1)
    end)
end

tilted.rates("it pushes a light crate and not a heavy one", floor .. hero()
    .. box("light", "0, 0.5, -2", "1, 1, 1", "body: (mass: 5)") .. box("heavy", "3, 0.5, 4", "20, 1, 1", "body: (mass: 500)"), function(t, v)
    t:move(0, 0.5)
    t:wait(2)
    t:near(v.speed(level:find("light")), vec(0, 0, -3), 0.3)
    t:move(0, -1)
    t:wait(3)
    t:near(v.place(level:find("heavy")).z, 4, 0.05)
    t:near(v.place().z, 3.09, 0.05)
end)

tilted.turned("characters block each other, and a script steers by the same rules", floor .. hero()
    .. '(name: "guard", @ position: (0, 1, -6), character: ()),', function(t, v)
    local guard = level:find("guard")
    guard:steer(v.frame:to_world(vec(0, 0, 1)))
    t:move(0, 1)
    t:wait(0.3)
    t:near(v.speed(guard), v.speed() * -1, 1e-3)
    t:during(0.5, function() assert((guard.position - v.hero.position):length() > 0.8) end)
    t:equal(#t:events("bump", guard), 2) -- the floor, and the hero
    guard:steer(vec(0, 0, 0))
    t:move(0, 0)
    guard:jump()
    t:wait(0.6)
    t:near(v.place(guard).y, 2.71, 0.01)
end)

tilted.turned("crouching keeps the feet down and halves the speed", floor .. hero(), function(t, v)
    t:press("crouch")
    t:move(0, 1)
    t:during(0.5, function() assert(v.hero.grounded and v.hero.crouching) end)
    t:near(v.place().y, 0.51, 0.002)
    t:near(v.hero.velocity:length(), 3, 1e-3)
    t:release("crouch")
    t:ticks(1)
    t:near(v.place().y, 0.91, 0.002)
end)

tilted.turned("up turns at its limited rate, about the centre", hero("0, 0, 0", "align_speed: 90"), function(t, v)
    v.frame.field.strength = -10
    t:wait(1)
    t:near(v.frame:to_local(v.hero.up).y, 0, 1e-3)
    t:near(v.place(), vec(0, 5, 0), 0.002)
end)

tilted.turned("wind blows it along without tipping it", hero("0, 0, 0")
    .. "(@ field: (source: Direction(1, 0, 0), strength: 4, additive: true)),", function(t, v)
    t:wait(1)
    t:near(v.speed(), vec(4, -10, 0), 0.005)
    t:near(v.frame:to_local(v.hero.up), vec(0, 1, 0), 1e-3)
end)

local function circuit(name, planet, start, seconds, holds)
    test("walking round " .. name, "Level(gravity: (0, 0, 0), entities: [" .. planet .. [[,
        (name: "hero", position: (]] .. start .. "), character: (), player: true)])", function(t)
        local walker, walked = level:find("hero"), 0
        t:wait_until(function() return walker.grounded end, 3)
        for _, stick in ipairs({ { 0, 1 }, { 0.6, 0.8 }, { 1, 0 } }) do
            t:move(stick[1], stick[2])
            t:during(seconds, function()
                assert(walker.grounded, "left the ground")
                walked = walked + walker.velocity:length() / 60
                holds(t, walker.position)
            end)
        end
        t:near(walked, 18 * seconds, seconds)
    end)
end

circuit("a cube", "(shape: Box(size: (6, 6, 6)), field: (source: Surface))", "0, 4, 0", 8, function(t, at)
    local function beyond(part) return math.max(math.abs(part) - 3, 0) end
    t:near(vec(beyond(at.x), beyond(at.y), beyond(at.z)):length(), 0.91, 0.02)
end)
circuit("a torus", "(shape: Torus(radius: 6, tube_radius: 2), field: (source: Surface))", "6, 3, 0", 8, function(t, at)
    t:near((at - vec(at.x, 0, at.z):normalized() * 6):length(), 2.91, 0.02)
end)
circuit("the inside of a ball", "(shape: Sphere(radius: 8), hollow: true, field: (source: Surface))", "0, -7, 0", 8, function(t, at)
    t:near(at:length(), 7.09, 0.03)
end)
circuit("the inside of a pipe", "(shape: Tube(points: [(0, 0, -80), (0, 0, 80)], radius: 4), field: (source: Surface))",
    "0, -3, 0", 5, function(t, at)
        t:near(vec(at.x, at.y, 0):length(), 3.09, 0.03)
    end)
