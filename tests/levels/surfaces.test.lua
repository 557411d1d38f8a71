-- Conveyors, ice, what bodies ride, `move_by`, and side-on play.
local course = require("./course")
local tilted = require("./tilted")
local block, floor, case, hero = course.block, course.floor, course.case, tilted.hero

local function find(name) return level:find(name) end

local function crate(name, position)
    return tilted.box(name, position, "1, 1, 1", "body: ()")
end

for _, speed in ipairs({ 0.02, 3 }) do
    case("a belt at " .. speed .. " m/s runs along its own axes", hero() .. crate("crate", "3, 0.5, 0")
        .. block(vec(0, -0.5, 0), vec(60, 1, 60), 'name: "belt", rotation: (0, 90, 0), surface_velocity: (' .. speed .. ", 0, 0)"), function(t, v)
        t:wait(5)
        t:near(v.place(), vec(0, 0.91, -5 * speed), 0.005)
        t:near(v.speed(find("crate")), vec(0, 0, -speed), 0.005)
        t:move(0, -1)
        t:wait(0.5)
        t:near(v.speed(), vec(0, 0, 6 - speed), 0.005)
        t:move(0, 0)
        find("belt").surface_velocity = vec(0, 0, 0)
        t:wait(3)
        assert(find("crate").asleep)
        find("belt").surface_velocity = vec(0, 0, 1)
        t:wait(1)
        t:near(v.speed(find("crate")), vec(1, 0, 0), 0.005)
    end)
end

tilted.rates("a belt takes its rider uphill, and throws them off its end", hero("0, 1.1, 0")
    .. tilted.box("belt", "0, 0, 0", "4, 0.01, 12", "rotation: (20, 0, 0), surface_velocity: (0, 0, -4)"), function(t, v)
    local along = vec(0, math.sin(math.rad(20)), -math.cos(math.rad(20))) * 4
    local start = v.place()
    t:wait(1)
    t:near(v.place() - start, along, 0.01)
    t:wait_until(function() return not v.hero.grounded end, 1)
    t:near(v.speed().z, along.z, 0.5)
    t:wait(1)
    assert(v.place().z < -9)
end)

case("a wall holds a rider back, and the belt runs on", hero() .. block(vec(2, 1, 0), vec(1, 2, 9))
    .. block(vec(0, -0.5, 0), vec(60, 1, 60), "surface_velocity: (3, 0, 0)"), function(t, v)
    t:wait(1)
    t:during(1, function() t:near(v.place(), vec(1.09, 0.91, 0), 0.002) end)
    t:near(v.speed(), vec(0, 0, 0), 0.01)
    t:equal(#t:events("hit_wall", v.hero), 1)
end)

case("on ice it takes v² / 2a to stop", block(vec(0, -0.5, 0), vec(9, 1, 10)) .. block(vec(0, -0.5, -25), vec(9, 1, 40), "grip: 0.1") .. hero(), function(t, v)
    t:move(0, 1)
    t:wait_until(function() return v.place().z < -6 end, 2)
    t:move(0, 0)
    local from = v.place().z
    t:wait(2)
    t:near(v.place().z - from, -4.5, 0.06)
end)

local cargo = crate("lower", "3, 0.5, 0") .. crate("upper", "3, 1.5, 0")
    .. '(name: "ball", @ position: (-3, 0.5, 0), shape: Sphere(radius: 0.5), body: (), player: true),'

for _, step in ipairs({ vec(0, 0.4, 0), vec(0, -0.2, 0), vec(0.1, 0, 0.1) }) do
    case("a floor that a script nudges by " .. step .. " now and then carries a stack and a ball", cargo
        .. block(vec(0, -0.05, 0), vec(10, 0.1, 10), 'name: "deck"'), function(t)
        local deck = find("deck")
        t:wait(3)
        for _ = 1, 60 do
            deck.local_position = deck.local_position + step
            deck.local_rotation = deck.local_rotation + vec(0, 0.5, 0)
            t:ticks(2)
        end
        t:near(deck:to_local(find("upper").position), vec(3, 1.55, 0), 0.05)
        t:near(deck:to_local(find("ball").position), vec(-3, 0.55, 0), 0.05)
    end)
end

case("a floor that jumps up round a ball leaves it on top, and one that jumps away leaves it behind", cargo
    .. block(vec(0, -1, 0), vec(10, 2, 10), 'name: "deck"'), function(t, v)
    t:wait(1)
    find("deck").local_position = vec(0, 0.9, 0)
    t:wait(1)
    t:near(v.place(find("ball")), vec(-3, 2.4, 0), 0.02)
    find("deck").local_position = vec(30, 0.9, 0)
    t:wait(0.5)
    t:near(v.place(find("ball")), vec(-3, 1.15, 0), 0.05)
end)

case("a wall scrapes a crate off a floor that a script moves", crate("crate", "0, 0.5, 0") .. block(vec(2, 1.1, 0), vec(0.02, 2, 9))
    .. block(vec(0, -0.5, 0), vec(90, 1, 9), 'name: "deck"'), function(t, v)
    t:wait(1)
    t:during(1, function() find("deck").local_position = find("deck").local_position + vec(0.4, 0, 0) end)
    t:near(v.place(find("crate")), vec(1.49, 0.5, 0), 0.05)
end)

for _, length in ipairs({ 0.13, 0.45, 2 }) do
    case("a loop of " .. length .. " m is a steady belt", hero() .. crate("crate", "0, 0.5, 2") .. block(vec(0, -0.5, 0), vec(40, 1, 9),
        string.format("path: (repeat: Loop, keys: [(time: 0), (time: %s, position: (%s, 0, 0))])", length / 3, length)), function(t, v)
        t:during(2, function() t:near(v.speed(), vec(3, 0, 0), 0.01) end)
        t:near(v.place(), vec(6, 0.91, 0), 0.01)
        t:near(v.place(find("crate")), vec(6, 0.5, 2), 0.05)
        t:equal(#t:events("landed", v.hero), 0)
    end)
end

for name, planet in pairs({
    ["on a turning arm"] = '(name: "sun", spin: (0, 10, 0)), (name: "planet", parent: "sun", position: (100, 0, 0), ',
    ["that flies free"] = '(name: "planet", velocity: (0, 0, -17), body: (mass: 1e9), position: (100, 0, 0), ',
}) do
    test("a stack and a ball start with a planet " .. name, "Level(gravity: (0, 0, 0), entities: [" .. planet .. [[
            shape: Box(size: (16, 16, 16)), friction: 1, field: (source: Surface, strength: 20)),
        (position: (100, 8.5, 0), shape: Box(size: (2, 1, 2)), body: ()),
        (name: "upper", position: (100, 9.5, 0), shape: Box(size: (1, 1, 1)), body: ()),
        (name: "ball", position: (91.5, 0, 0), shape: Sphere(radius: 0.5), body: (), player: true),
    ])]], function(t)
        t:wait(2)
        t:near(find("planet"):to_local(find("upper").position), vec(0, 9.5, 0), 0.05)
        t:near(find("planet"):to_local(find("ball").position), vec(-8.5, 0, 0), 0.1)
    end)
end

case("move_by takes stairs, slides along a wall, and keeps the velocity", floor .. course.stairs(4, 0.3, 0.4) .. hero()
    .. block(vec(1.5, 2, 0), vec(1, 4, 60)) .. '(name: "coin", @ position: (0.3, 1.5, -3), shape: Sphere(radius: 0.2), solid: false),', function(t, v)
    t:wait(0.1)
    local moved = v.frame:to_local(v.hero:move_by(v.frame:to_world(vec(1, 0, -8))))
    t:near(moved, vec(0.59, 1.2, -8), 0.3)
    t:near(v.place(), vec(0.59, 2.11, moved.z), 0.005)
    t:equal({ v.hero.grounded, v.hero.velocity }, { true, vec(0, 0, 0) })
    t:ticks(1)
    t:equal(#t:events("touch", find("coin")), 1)
    v.hero:move_by(v.hero.up * 2)
    assert(not v.hero.grounded)
    t:wait(1)
    t:equal(#t:events("landed", v.hero), 1)
end)

for name, thing in pairs({ body = crate("it", "0, 0.5, 0"), platform = tilted.box("it", "0, 0.5, 0", "1, 1, 1") }) do
    case("move_by slides a " .. name .. " over the floor to a thin wall", floor .. thing .. block(vec(5, 1, 0), vec(0.02, 2, 60)), function(t, v)
        t:wait(1)
        find("it"):move_by(v.frame:to_world(vec(20, -1, 3)))
        t:near(v.place(find("it")), vec(4.49, 0.5, 3), 0.02)
    end)
end

tilted.turned("a heading can be set", tilted.floor .. hero(), function(t, v)
    v.hero.heading = v.frame:to_world(vec(3, 5, 0))
    t:move(0, 1)
    t:wait(0.5)
    t:near(v.speed(), vec(6, 0, 0), 0.005)
    assert(not pcall(function() v.hero.heading = v.hero.up end))
    assert(not pcall(function() v.frame.heading = vec(1, 0, 0) end))
end)

local function side_on(entities, keys)
    return "Level(camera: (from: \"eye\", controls: Screen), " .. (keys or "") .. [[ entities: [
        (name: "hero", player: true, character: (plane: (0, 0, 2)), position: (0, 0.9, 1)),
        (name: "eye", follow: (owner: "hero", offset: (0, 0, 16))),]] .. entities .. "])"
end
local ground = "(position: (0, -0.5, 0), shape: Box(size: (80, 1, 8))),"

for name, obstacle in pairs({
    ["a slanted wall"] = "(position: (4, 1, 0), rotation: (0, 50, 0), shape: Box(size: (1, 9, 9)))",
    ["the side of a boulder"] = "(position: (4, 0, 2.5), shape: Sphere(radius: 2.5))",
    ["a turntable"] = "(position: (4, 0, 0), shape: Cylinder(radius: 3, height: 0.4), spin: (0, 90, 0))",
    ["a belt that runs across"] = "(position: (4, 0, 0), shape: Box(size: (4, 0.4, 8)), surface_velocity: (0, 0, 5))",
    ["a ram from behind"] = "(position: (0, 1, -3), shape: Box(size: (30, 2, 1)), path: (blocked: Reverse, keys: [(time: 0), (time: 1, position: (0, 0, 6))]))",
    ["a planet that is off the plane"] = "(position: (3, 5, 2), shape: Sphere(radius: 2), field: (source: Point, range: 3.5))",
}) do
    test("side on, it keeps its plane past " .. name, side_on(ground .. obstacle), function(t)
        local player = level.player
        for round = 1, 16 do
            t:move(round % 5 < 3 and 1 or -1, math.sin(round))
            player:impulse(vec(0, 0, 200))
            if round % 2 == 0 then t:press("jump") else t:release("jump") end
            t:during(0.5, function()
                t:near(player.position.z, 1, 1e-3)
                t:equal(#level:overlap(player.position, Capsule { radius = 0.38, height = 1.76 }, player.rotation), 1)
            end)
        end
        t:move(0, 0)
        t:wait_until(function() return player.grounded end, 4)
    end)
end

test("side on, the stick points the way on the screen, on walls too", side_on(
    "(position: (0, 5, 0), shape: Box(size: (30, 10, 8)), hollow: true)"), function(t)
    for _, way in ipairs({ { vec(20, 0, 0), 0, 1 }, { vec(0, 20, 0), -1, 0 }, { vec(-20, 0, 0), 0, -1 }, { vec(0, -20, 0), 1, 0 } }) do
        level.gravity = way[1]
        t:wait(3)
        t:move(way[2], way[3])
        t:wait(0.3)
        t:near(level.player.velocity, vec(way[2], way[3], 0) * 6, 0.01)
        t:move(0, 0)
    end
end)

test("a plane that a script sets goes through where the character is", side_on(ground), function(t)
    local player = level.player
    player.position = vec(5, 0.91, 3)
    t:ticks(1)
    t:near(player.position, vec(5, 0.91, 1), 1e-3)
    player.character.plane = nil
    t:move(0, 1)
    t:wait(0.5)
    local z = player.position.z
    assert(z < -1)
    player.character.plane = vec(0, 0, 1)
    t:wait(0.5)
    t:near(player.position.z, z, 1e-3)
end)

local SIDE_ON = [[Level(camera: (from: "eye", look_at: "hero", controls: Screen), entities: [
    (shape: Box(size: (80, 1, 80)), position: (0, -0.5, 0)),
    (name: "hero", player: true, character: (%s), position: (0, 0.9, 0)),
    (name: "eye", position: (0, 2, 8)),
])]]

test("a side-on player keeps its speed under a view that turns to follow it", SIDE_ON:format("plane: (0, 0, 1)"), function(t)
    t:move(1, 0)
    t:wait(4)
    t:near(level.player.velocity, vec(6, 0, 0), 0.01)
end)

for keys, z in pairs({ ["plane: (0, 0, 1)"] = 0, ["mass: 70"] = 20 }) do
    test("a respawn leaves only a plane that a script gave: " .. keys, SIDE_ON:format(keys), function(t)
        level.player:set_checkpoint(vec(0, 0.9, 20))
        level.player.character.plane = vec(0, 0, 1)
        t:ticks(2)
        level.player:respawn()
        t:ticks(2)
        t:near(level.player.position.z, z, 0.001)
    end)
end
