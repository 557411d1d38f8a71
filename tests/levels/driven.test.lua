-- Scenery that a script moves acts as a tweened mover does.
local tilted = require("./tilted")
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local function find(name) return level:find(name) end

local function crate(position) return box("crate", position, "1, 1, 1", "body: ()") end

-- A box named `name` that moves at `velocity`, by itself or as the child of something that does.
local function driven(how, name, position, size, velocity, seconds)
    local keys = string.format('script: "driven.lua", params: { "how": "%s", "velocity": (%s), "seconds": %s }',
        how == "parent" and "position" or how, velocity, seconds or 20)
    if how == "parent" then
        return string.format('(name: "rig", @ %s), (name: "%s", parent: "rig", position: (%s), shape: Box(size: (%s))),', keys, name, position, size)
    end
    return box(name, position, size, keys)
end

for _, how in ipairs({ "tween", "override", "position", "move_by", "velocity", "parent" }) do
    tilted.rates("a deck moved by " .. how .. " carries, and lends its speed to a jump",
        driven(how, "deck", "0, -0.5, 0", "20, 1, 4", "3, 0.5, 0") .. hero("0, 0.9, 0") .. crate("4, 0.5, 0"), function(t, v)
        local deck = find("deck")
        t:wait(1)
        t:near(v.speed(deck), vec(3, 0.5, 0), 0.01)
        t:near(v.speed(find("crate")), vec(3, 0.5, 0), 0.05)
        t:near(deck:to_local(v.hero.position).x, 0, 0.01)
        t:press("jump")
        t:wait(1.4)
        t:equal(v.hero.base, deck)
        t:near(deck:to_local(v.hero.position).x, 0, 0.11)
    end)

    tilted.rates("a wall moved by " .. how .. " pushes", floor .. driven(how, "wall", "-1.5, 1.6, 0", "0.3, 3, 10", "7, 0, 0")
        .. hero("0, 0.9, 3") .. crate("0, 0.5, 0"), function(t, v)
        t:wait(1)
        local face = v.place(find("wall")).x + 0.15
        t:near(v.place().x, face + 0.41, 0.02)
        t:near(v.speed().x, 7, 0.05)
        assert(v.place(find("crate")).x > face + 0.45, "the wall has passed the crate")
    end)

    tilted.rates("a door closed by " .. how .. " waits for a crate", floor .. crate("0, 0.5, 0")
        .. driven(how, "door", "0, 3.1, 0", "4, 1, 4", "0, -2.5, 0", 1), function(t, v)
        t:wait(1.5)
        t:near(v.place(find("crate")), vec(0, 0.5, 0), 0.04)
        t:near(v.place(find("door")).y, 1.5, 0.09)
        if how == "tween" or how == "override" then
            find("crate"):despawn()
            t:during(0.7, function() assert(v.speed(find("door")):length() < 2.6) end)
            t:near(v.place(find("door")).y, 0.6, 1e-3)
        end
    end)
end

tilted.rates("a table that a script turns carries, and lends its speed to a jump",
    driven("rotation", "table", "0, -0.5, 0", "12, 1, 12", "0, 45, 0") .. hero("4, 0.9, 0"), function(t, v)
    t:wait(2)
    t:near(v.place(), vec(0, 0.91, -4), 0.02)
    v.hero:jump()
    t:wait(0.2)
    t:near(v.speed().x, -math.pi, 0.05)
end)

tilted.turned("one write is a teleport, even among others", driven("position", "deck", "0, -0.5, 0", "4, 1, 4", "1, 0, 0")
    .. box("wall", "-9, 0, 0", "1, 1, 1") .. hero("0, 0.9, 0"), function(t, v)
    t:wait(0.5)
    find("deck").local_position = vec(30, -0.5, 0)
    find("wall").local_position = vec(-9.3, 0, 0)
    t:ticks(1)
    t:equal({ v.hero.grounded, find("wall").velocity }, { false, vec(0, 0, 0) })
    t:near(v.place().x, 0.5, 0.05)
end)

for _, seconds in ipairs({ 0.5, 0.1, 0.37, 1 / 3 }) do
    for kind, keys in pairs({ scenery = "", ["a body"] = "body: (), gravity_scale: 0," }) do
        tilted.rates(string.format("a timer of %.2f s finds the tween of %s at its end", seconds, kind), box("block", "0, 0, 0", "1, 1, 1",
            keys .. 'children: [(name: "lamp", position: (0, 1, 0))], script: "stepper.lua", params: { "seconds": ' .. seconds .. " }"), function(t, v)
            t:wait(3)
            t:near(v.place(find("block")), vec(5, 0, 0), 1e-3)
        end)
    end
end

local planks = ""
for index = 1, 10 do
    planks = planks .. box("plank" .. index, string.format("0, %g, %g", 0.1 * index - 0.075, -1 - (index - 0.5) * 0.85), "3, 0.15, 0.8",
        'rotation: (8, 0, 0), script: "plank.lua"')
end
tilted.rates("planks that sink underfoot are walked over", box("bank", "0, -0.5, 1", "4, 1, 4") .. planks .. hero("0, 0.91, 0"), function(t, v)
    t:move(0, 0.6)
    t:wait(2.4)
    assert(v.place().z < -7.5, "3.6 m/s have only taken the hero to " .. v.place().z)
end)

tilted.rates("a low platform that comes toward a character is stepped onto", floor .. hero()
    .. driven("velocity", "raft", "0, 0.15, -12", "4, 0.3, 20", "0, 0, 1"), function(t, v)
    t:move(0, 0.3)
    t:wait(2)
    t:equal(v.hero.base, find("raft"))
end)

for _, run in ipairs({ { "Sphere(radius: 2)", 2.9 * math.pi, "Surface" }, { "Box(size: (4, 4, 4))", 8 + 0.9 * math.pi, "Surface" },
    { "Sphere(radius: 2)", 2.9 * math.pi, 'Script("inward")' } }) do
    test("move_by goes half way round a " .. run[1] .. " under " .. run[3], string.format([[Level(gravity: (0, 0, 0), entities: [
        (shape: %s, script: "drum.lua", field: (source: %s)), (player: true, character: (), position: (0, 2.91, 0)),
    ])]], run[1], run[3]), function(t)
        t:wait(0.2)
        level.player:move_by(vec(0, 0, -run[2]))
        t:equal(level.player.grounded, true)
        t:near(level.player.position.y, -2.91, 0.05)
    end)
end

for _, turn in ipairs({ 0, 90 }) do
    for _, height in ipairs({ 15, -15 }) do
        tilted.turned(string.format("a camera %d m overhead and turned %d° has the eye's right", height, turn), floor .. hero("0, 0.91, 0")
            .. string.format('(name: "eye", @ position: (0, %d, 0), rotation: (0, %d, 0)), (name: "spot", @),', height, turn), function(t, v)
            level.camera = { from = "eye", look_at = "spot", controls = "screen" }
            t:move(1, 0)
            t:wait(0.5)
            t:near(v.speed(), turn == 0 and vec(6, 0, 0) or vec(0, 0, -6), 0.01)
        end)
    end
end
