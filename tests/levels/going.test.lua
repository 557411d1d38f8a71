local course = require("./course")
local going = require("./going")
local tilted = require("./tilted")
local block, case, floor = course.block, course.case, course.floor
local walk, at_most = going.walk, going.at_most

local function find(name) return level:find(name) end
local function walker(position, settings, more) return going.walker("walker", position or "0, 0.9, 0", settings, more) end
local function hits(t, name) return #t:events("hit_wall", find(name or "walker")) end
local function once(name, entities, check) tilted.at(name, "-71, 23, 140", 60, entities, check) end

local function pen(scale)
    return block(vec(0, 1.5, -3) * scale, vec(8, 3, 0.4) * scale) .. block(vec(4, 1.5, 1) * scale, vec(0.4, 3, 8) * scale)
        .. block(vec(-4, 1.5, 1) * scale, vec(0.4, 3, 8) * scale)
end

-- To the mouth, round the end of a wall, down its side and in to the goal: 6.4 + 1.6 + 8.2 + 8.2 m, less the last 1 m.
local ROUND_THE_PEN = 23.4

case("out of a pen by a natural line", floor .. pen(1) .. walker(), function(t, v)
    local arrived, length, turned = walk(t, v.frame:to_world(vec(0, 0.9, -10)), 5.5)
    t:equal({ arrived, hits(t) }, { true, 0 })
    at_most(length, ROUND_THE_PEN * 1.15, "its way")
    -- The shortest way turns through 180°.
    at_most(turned, 300, "its turning")
    t:wait(0.5)
    t:near(v.speed(find("walker")), vec(0, 0, 0), 0.01)
end, tilted.rates)

for _, scale in ipairs({ 0.2, 5 }) do
    local build = string.format("height: %g, radius: %g, step_height: %g, ground_speed: %g, acceleration: %g",
        1.8 * scale, 0.4 * scale, 0.4 * scale, 6 * scale, 40 * scale)
    once("a walker and a pen " .. scale .. " times the size", (floor .. pen(scale)):gsub("|(.-)|", "Box(size: %1)")
        .. walker("0, " .. 0.9 * scale .. ", 0", build), function(t, v)
        local arrived, length = walk(t, v.frame:to_world(vec(0, 0.9, -10) * scale), 5.5, { within = scale })
        t:equal({ arrived, hits(t) }, { true, 0 })
        at_most(length, ROUND_THE_PEN * 1.15 * scale, "its way")
    end)
end

local function islands(width, more)
    return block(vec(0, -0.5, 0), vec(20, 1, 4), more) .. block(vec(0, -0.5, -12), vec(20, 1, 4), more)
        .. block(vec(7.3, -0.5, -6), vec(width, 1, 8), more)
end

for name, run in pairs({
    ["a beam"] = { islands(0.3), "", 7 },
    ["a bridge at 30 m/s"] = { islands(1.2), "ground_speed: 30", 5 },
    ["a bridge of ice"] = { islands(1.2, "grip: 0.1"), "", 12 },
}) do
    case("over " .. name, run[1] .. walker(nil, run[2]), function(t, v)
        local arrived, length = walk(t, v.frame:to_world(vec(0, 0.9, -12)), run[3])
        t:equal(arrived, true)
        at_most(length, (7.6 + 8 + 7.6) * 1.15, "its way")
        t:during(2, function() assert(find("walker").grounded) end)
    end, name == "a bridge at 30 m/s" and tilted.rates or once)
end

local function stairs(count, rise, tread)
    local text = ""
    for step = 1, count do
        text = text .. block(vec(8, rise * step / 2, 6 - tread * (step - 0.5)), vec(2, rise * step, tread))
    end
    return text .. block(vec(2, rise * count - 0.1, 6 - tread * count - 4), vec(14, 0.2, 8))
end

for _, steps in ipairs({ { 15, 0.2, 0.25 }, { 8, 0.38, 0.5 } }) do
    local count, rise = steps[1], steps[2]
    case("up " .. count .. " stairs to the deck overhead, and down again", floor .. stairs(count, rise, steps[3]) .. walker(), function(t, v)
        t:equal(walk(t, v.frame:to_world(vec(0, count * rise + 0.9, 0)), 7), true)
        t:near(v.place(find("walker")).y, count * rise + 0.91, 0.02)
        t:equal(walk(t, v.frame:to_world(vec(0, 0.9, 0)), 7), true)
        t:near(v.place(find("walker")).y, 0.91, 0.02)
    end, once)
end

for degrees, is_walkable in pairs({ [45] = true, [55] = false }) do
    local rise = 4 * math.sin(math.rad(degrees))
    local top = vec(0, rise, -2 - 4 * math.cos(math.rad(degrees)))
    case("up a ramp of " .. degrees .. "°", floor .. course.ramp(vec(0, 0, -2), degrees, 4, 2)
        .. block(top - vec(0, 0.1, 2), vec(4, 0.2, 4)) .. walker("4, 0.9, 0"), function(t, v)
        t:equal(walk(t, v.frame:to_world(top + vec(0, 0.9, -2)), 4), is_walkable)
    end, once)
end

for width, fits in pairs({ [0.9] = true, [0.75] = false }) do
    case("through a door " .. width .. " m wide", block(vec(0, -0.5, 0), vec(12, 1, 12)) .. walker("-3, 0.9, 3")
        .. block(vec(2.3 - width / 2 - 5, 1.5, 0), vec(10, 3, 0.3)) .. block(vec(2.3 + width / 2 + 5, 1.5, 0), vec(10, 3, 0.3)), function(t, v)
        t:equal(walk(t, v.frame:to_world(vec(-3, 0.9, -3)), 4), fits)
    end)
end

local function boxes(text) return (text:gsub("|(.-)|", "Box(size: %1)")) end

once("a goal that is shut in, or in mid-air, is soon given up on a vast floor", boxes(floor .. block(vec(0, 1, -9), vec(3, 2, 3))) .. walker(), function(t, v)
    t:equal(walk(t, v.frame:to_world(vec(0, 2.9, -9)), 1), false)
    t:equal(walk(t, v.frame:to_world(vec(5, 6, 0)), 1), false)
    t:near(v.place(find("walker")), vec(0, 0.91, 0), 0.01)
end)

once("so is a solid on a tower, and a point far beyond all ground", tilted.floor .. tilted.box("tower", "0, 2, -9", "3, 4, 3")
    .. tilted.box("chest", "0, 4.5, -9", "1, 1, 1") .. walker(), function(t, v)
    t:equal(walk(t, find("chest"), 1), false)
    t:equal(walk(t, v.frame:to_world(vec(1e5, 0, 0)), 1), false)
end)

once("a solid behind a long wall is reached", tilted.floor .. tilted.box("wall", "0, 1, -3", "30, 2, 1")
    .. tilted.box("chest", "0, 0.5, -6", "3, 1, 1") .. walker(), function(t)
    t:equal(walk(t, find("chest"), 7), true)
end)

once("a pool is gone round", boxes(floor .. block(vec(0, 1, -5), vec(8, 4, 4), "water: ()")) .. walker(), function(t, v)
    t:equal(walk(t, v.frame:to_world(vec(0, 0.9, -10)), 4), true)
end)

tilted.rates("`within` and `speed` are kept to", tilted.floor .. walker(), function(t, v)
    t:equal(walk(t, v.frame:to_world(vec(3, 0.9, 0)), 1.3, { within = 0.05, speed = 0.5 }, function(it)
        at_most(it.velocity:length(), 3.01, "its speed")
    end), true)
    t:wait(0.3)
    t:near(v.place(find("walker")), vec(3, 0.91, 0), 0.05)
    t:equal(walk(t, v.frame:to_world(vec(-20, 0.9, 0)), 4, { within = 8 }), true)
    -- It goes 0.2 m in the longest tick.
    t:near(v.place(find("walker")).x, -12.1, 0.101)
end)

once("what its centre cannot come near is reached by touching it or standing on it", tilted.floor
    .. tilted.box("chest", "9, 1.5, 0", "3, 3, 3") .. walker("0, 2, 0", "height: 4, radius: 1"), function(t, v)
    t:equal(walk(t, find("chest"), 3), true)
    t:near(v.place(find("walker")).x, 6.5, 0.1)
    t:equal(walk(t, v.frame:to_world(vec(0, 0, 5)), 3), true)
    t:near(v.place(find("walker")), vec(0, 2, 5), 0.5)
end)

once("a way that opens is taken at once, and one that is taken away is not", boxes(islands(1.2)
    .. block(vec(-1, -9, -6), vec(2, 1, 8), 'name: "plank"')) .. walker(), function(t, v)
    local is_laid = false
    local arrived, length = walk(t, v.frame:to_world(vec(0, 0.9, -12)), 4, nil, function(it)
        if not is_laid and v.place(it).x > 1 then
            is_laid, find("plank").local_position = true, vec(-1, -0.5, -6)
        end
    end)
    t:equal(arrived, true)
    at_most(length, 16, "its way over the plank")
    t:equal(walk(t, v.frame:to_world(vec(-1, 0.9, 0)), 7, nil, function(it)
        if find("plank") and v.place(it).z > -10.6 then find("plank"):despawn() end
    end), true)
end)

tilted.rates("across a turntable, and to something that rides on it", tilted.box("near", "0, -0.5, 7.9", "4, 1, 6")
    .. tilted.box("far", "0, -0.5, -7.9", "4, 1, 6") .. walker("0, 0.9, 8") .. [[
    (name: "table", @ position: (0, -0.48, 0), shape: Cylinder(radius: 5.5, height: 1), spin: (0, 30, 0), children: [
        (shape: Box(size: (4, 2, 0.5)), position: (0, 1.5, 0)), (name: "seat", position: (0, 1.4, 3.5))]),]], function(t, v)
    t:equal(walk(t, v.frame:to_world(vec(0, 0.9, -8)), 5), true)
    t:equal(walk(t, find("table/seat"), 5), true)
end)

once("across a conveyor", tilted.box("belt", "0, -0.5, 0", "30, 1, 30", "surface_velocity: (3, 0, 0)") .. walker(), function(t, v)
    t:equal(walk(t, v.frame:to_world(vec(0, 0.9, -10)), 3), true)
end)

-- The walker's centre goes half way round at 0.9 m from the ground.
for shape, shortest in pairs({ ["Sphere(radius: 3)"] = math.pi * 3.9, ["Box(size: (8, 8, 8))"] = 16 + math.pi * 0.9 }) do
    for _, rate in ipairs({ 30, 240 }) do
        test("half way round a " .. shape .. " that spins, at " .. rate .. " Hz", string.format([[Level(gravity: (0, 0, 0), tick_rate: %d, entities: [
            (name: "planet", shape: %s, spin: (5, 9, 2), field: (source: Surface, strength: 20), children: [
                (name: "flag", on: "planet", position: (0, -20, 0), lift: 0.9)]), %s
        ])]], rate, shape, (walker("0, 20, 0", "", 'on: "planet"'):gsub("@", ""))), function(t)
            t:equal(walk(t, find("planet/flag"), shortest * 1.25 / 6 + 0.3), true)
        end)
    end
end

test("round the inside of a drum, under a scripted field", ([[Level(gravity: (0, 0, 0), entities: [
    (shape: Cylinder(radius: 6, height: 10), rotation: (0, 0, 90), hollow: true),
    (script: "drum.lua", field: (source: Script("pull"), strength: 20)), %s
])]]):format((walker("0, -5.05, 0"):gsub("@", ""))), function(t)
    local arrived, length = walk(t, vec(0, 5.1, 0.5), 4)
    t:equal(arrived, true)
    at_most(length, math.pi * 5.1 * 1.1, "its way")
end)

once("a spider goes up a wall and over it", boxes(floor .. block(vec(0, 2, -5), vec(60, 4, 3))) .. walker(nil, nil, "mode: Spider"), function(t, v)
    going.send(find("walker"), v.frame:to_world(vec(0, 4.9, -5)))
    t:wait_until(function() return going.answer(find("walker")) ~= nil end, 4)
    t:equal(going.answer(find("walker")), true)
end)

test("a side-on walker keeps to its plane", ([[Level(entities: [(shape: Box(size: (40, 1, 9)), position: (0, -0.5, 0)),
    (shape: Box(size: (1, 0.3, 9)), position: (3, 0.15, 0)), (shape: Box(size: (1, 3, 1)), position: (-3, 1.5, 0)), %s
])]]):format((walker(nil, "plane: (0, 0, 1)"):gsub("@", ""))), function(t)
    t:equal(walk(t, vec(8, 0.9, 0), 2), true)
    t:equal(walk(t, vec(-8, 0.9, 0), 2), false)
end)

-- Each of `goals` is where the walker of that name is sent.
local function all_arrive(t, v, goals, seconds)
    t:ticks(1)
    for name, goal in pairs(goals) do going.send(find(name), v.frame:to_world(goal)) end
    t:wait_until(function()
        local is_done = true
        for name in pairs(goals) do
            assert(find(name).grounded and going.answer(find(name)) ~= false, name .. " has fallen or given up")
            is_done = is_done and going.answer(find(name))
        end
        return is_done
    end, seconds)
end

local pair = going.walker("a", "0, 0.9, 8") .. going.walker("b", "0, 0.9, -8")
local swap = { a = vec(0, 0.9, -8), b = vec(0, 0.9, 8) }

tilted.rates("two that meet head on pass without a bump", tilted.floor .. pair, function(t, v)
    all_arrive(t, v, swap, 3.2)
    t:equal(hits(t, "a") + hits(t, "b"), 0)
end)

for name, ground in pairs({
    ["a corridor for two"] = floor .. block(vec(11, 1.5, 0), vec(20, 3, 8)) .. block(vec(-11, 1.5, 0), vec(20, 3, 8)),
    ["a corridor for one"] = floor .. block(vec(40.6, 1.5, 0), vec(80, 3, 6)) .. block(vec(-40.6, 1.5, 0), vec(80, 3, 6)),
    ["a beam"] = block(vec(0, -0.5, 7), vec(8, 1, 8)) .. block(vec(0, -0.5, -7), vec(8, 1, 8)) .. block(vec(0, -0.5, 0), vec(0.3, 1, 6)),
}) do
    tilted.turned("two that meet in " .. name .. " get past each other", boxes(ground) .. pair, function(t, v)
        all_arrive(t, v, swap, 10)
    end)
end

local ring, across = "", {}
for index = 1, 12 do
    local place = vec(math.cos(index * math.pi / 6), 0, math.sin(index * math.pi / 6)) * 7
    ring, across["w" .. index] = ring .. going.walker("w" .. index, course.triple(place + vec(0, 0.9, 0)):sub(2, -2)), vec(0, 0.9, 0) - place
end
once("twelve cross a ring through its middle", tilted.floor .. ring, function(t, v)
    all_arrive(t, v, across, 8)
end)

local crowd = ""
for index = 0, 59 do
    crowd = crowd .. going.walker("w" .. index, string.format("%d, 0.9, %d", index % 10 * 2 - 9, 10 + math.floor(index / 10) * 2))
end
once("a crowd soon learns that its goal is shut in, but not one who is in there or is small enough", tilted.floor .. crowd
    .. tilted.box("left", "-2.4, 1, 0", "4, 2, 0.2") .. tilted.box("right", "2.3, 1, 0", "4, 2, 0.2")
    .. tilted.box("back", "0, 1, -6", "9, 2, 0.2") .. tilted.box("west", "-4.4, 1, -3", "0.2, 2, 6") .. tilted.box("east", "4.3, 1, -3", "0.2, 2, 6")
    .. tilted.box("screen", "1, 1, -3", "0.2, 2, 3") .. going.walker("inside", "3, 0.9, -3")
    .. going.walker("small", "3, 0.9, 3", "radius: 0.25"), function(t, v)
    local names, goal = { "inside", "small" }, v.frame:to_world(vec(-2, 0.9, -3))
    for index = 0, 59 do table.insert(names, "w" .. index) end
    for _, name in ipairs(names) do find(name):go(goal, { within = 1.5 }) end
    t:wait(4)
    for index, name in ipairs(names) do t:equal({ name, going.answer(find(name)) }, { name, index <= 2 }) end
end)

once("a target that leaves an island during the search is reached", tilted.box("shore", "0, -0.5, 0", "40, 1, 40")
    .. tilted.box("island", "0, -0.5, -35", "20, 1, 20") .. walker() .. '(name: "flag", @ position: (0, 0.9, -35)),', function(t)
    find("walker"):go(find("flag"))
    t:ticks(3)
    find("flag").local_position = vec(5, 0.9, 0)
    t:wait_until(function() return going.answer(find("walker")) ~= nil end, 4)
    t:equal(going.answer(find("walker")), true)
end)

once("a player who runs and jumps is caught", boxes(floor .. pen(1)) .. walker() .. tilted.hero("0, 0.9, -8", "ground_speed: 3, air_speed: 3"), function(t, v)
    t:move(1, 0)
    t:equal(walk(t, v.hero, 9, nil, function() v.hero:jump() end), true)
    at_most(find("walker").position:distance(v.hero.position), 1.2, "the distance")
end)

once("`steer`, another `go_to` and `cancel` each end a walk, with no answer", tilted.floor .. walker(), function(t, v)
    local it, far = find("walker"), v.frame:to_world(vec(0, 0.9, -30))
    for _, interrupt in ipairs({
        function() it:steer(vec(0, 0, 0)) end,
        function() it:go_to(it.position) end,
        function() it:cancel("go") end,
    }) do
        it:go(far)
        t:wait(0.5)
        t:near(v.speed(it), vec(0, 0, -6), 0.01)
        interrupt()
        t:wait(0.5)
        t:near(v.speed(it), vec(0, 0, 0), 0.01)
        t:equal(going.answer(it), nil)
    end
end)

once("a walker that is told again in every tick still finds its way", boxes(floor .. pen(1)) .. walker(), function(t, v)
    local goal = v.frame:to_world(vec(0, 0.9, -10))
    t:wait_until(function()
        find("walker"):go_to(goal)
        return find("walker").position:distance(goal) <= 1
    end, 5.5)
end)

once("a target that despawns cannot be reached", tilted.floor .. walker() .. '(name: "flag", @ position: (0, 0.9, -9)),', function(t)
    t:equal(walk(t, find("flag"), 0.1, nil, function() if find("flag") then find("flag"):despawn() end end), false)
end)

once("a walker that is disabled goes on afterwards", boxes(floor .. pen(1)) .. walker(), function(t, v)
    local it = find("walker")
    it:go(v.frame:to_world(vec(0, 0.9, -10)))
    t:wait(1)
    it.enabled = false
    t:wait(1)
    it.enabled = true
    t:wait_until(function() return going.answer(it) ~= nil end, 5)
    t:equal(going.answer(it), true)
end)

once("a walker that falls for ever gives up", walker(), function(t)
    find("walker"):go(vec(9, 0, 0))
    t:wait_until(function() return going.answer(find("walker")) == false end, 10.1)
end)

once("through a tunnel that is cut in a wall, and up a flight of `Stairs`", tilted.box("ground", "0, -0.5, 0", "20, 1, 30")
    .. tilted.box("wall", "0, 2, -3", "20, 4, 2") .. '(cuts: "wall", position: (5, -1, 0), shape: Box(size: (1.4, 2.4, 3))),'
    .. "(@ position: (-4, 1, -9), shape: Stairs(size: (2, 2, 4), steps: 8))," .. tilted.box("deck", "-4, 1, -13", "4, 2, 4")
    .. walker(), function(t, v)
    t:equal(walk(t, v.frame:to_world(vec(-4, 2.9, -13)), 6), true)
end)

once("what is seen", tilted.floor .. tilted.box("wall", "0, 1.5, -3", "2, 3, 0.2") .. tilted.box("fence", "3, 0.5, 0", "0.2, 1, 2")
    .. walker() .. tilted.hero("0, 0.9, -6") .. going.walker("other", "-3, 0.9, 0"), function(t, v)
    local eye = find("walker")
    t:equal({ eye:can_see(v.hero), eye:can_see(find("wall")), eye:can_see(v.frame:to_world(vec(0, 0, -2))) }, { false, true, true })
    v.hero.local_position = vec(6, 0.9, 0)
    t:equal({ eye:can_see(v.hero), eye:can_see(v.hero, { range = 5.9 }), eye:can_see(v.hero, { range = 6.1 }) }, { true, false, true })
    t:equal({ eye:can_see(v.hero, { angle = 175 }), eye:can_see(v.hero, { angle = 185 }) }, { false, true })
    v.hero.local_position = vec(-6, 0.9, 0)
    t:equal(eye:can_see(v.hero), true)
end)
