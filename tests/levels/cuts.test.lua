local DOWN, AHEAD = vec(0, -1, 0), vec(0, 0, -1)

local function yard(entities, prefabs)
    return ([[Level(prefabs: { "hole": (shape: Sphere(radius: 1)), %s }, entities: [
        (name: "floor", shape: Box(size: (40, 4, 40)), position: (0, -2, 0)),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0)), %s
    ])]]):format(prefabs or "", entities)
end

local function height_at(x, z)
    return level:raycast(vec(x, 9, z), DOWN, 20).point.y
end

for name, shape in pairs({ ramp = "Ramp(size: (3, 3, 6))", stairs = "Stairs(size: (3, 3, 6), steps: 12)" }) do
    test("up the " .. name .. " and down again", yard(([[
        (shape: %s, position: (0, 1.5, -5)), (name: "deck", shape: Box(size: (3, 3, 12)), position: (0, 1.5, -14)),
    ]]):format(shape)), function(t)
        t:near(height_at(1, -4.2), name == "ramp" and 1.1 or 1.25, 1e-4)
        t:move(0, 1)
        t:wait(2.5)
        t:equal(level.player.base, level:find("deck"))
        t:move(0, -1)
        t:during(3.5, function() assert(level.player.base, "it keeps its feet") end)
        t:equal(level.player.base, level:find("floor"))
    end)
end

local ROOMS = yard([[
    (name: "house", position: (0, 1.7, -5), shape: Box(size: (8, 3.4, 20.3)), children: [
        (name: "near", cuts: "..", position: (0, -0.2, 5), shape: Box(size: (7, 3, 9.7))),
        (name: "far", cuts: "..", position: (0, -0.2, -5), shape: Box(size: (7, 3, 9.7))),
        (name: "door", cuts: "..", position: (0, -0.6, 0), shape: Box(size: (1.4, 2.2, 0.3))),
    ]),
]])

test("cuts that are flush with each other and the floor leave nothing to trip on", ROOMS, function(t)
    t:near(level:raycast(vec(0, 0.01, -1), AHEAD, 20).distance, 13.85, 1e-3)
    t:move(0, 1)
    t:wait(0.3)
    t:during(1.5, function() t:near(level.player.velocity, vec(0, 0, -6), 0.01) end)
end)

test("a crate slides over the floors of three cuts", yard([[
    (cuts: "floor", position: (10, 1.3, 0), shape: Box(size: (3, 1.4, 6.2))),
    (cuts: "floor", position: (10, 1.7, -4.2), shape: Box(size: (2, 2.2, 2.2))),
    (cuts: "floor", position: (10, 1.45, -12.3), shape: Box(size: (3, 1.7, 14))),
    (name: "crate", shape: Box(size: (1, 1, 1)), body: (), friction: 0, position: (10, -0.9, 1), velocity: (0, 0, -5)),
]]):gsub('name: "floor",', "%0 friction: 0,"), function(t)
    t:wait(2.5)
    t:near(level:find("crate").position, vec(10, -0.9, -11.5), 0.1)
end)

test("a script moves, sizes, hands over and despawns a cut", yard([[
    (name: "pit", cuts: "floor", position: (5, 2, 0), shape: Box(size: (2, 2, 2))),
    (name: "block", position: (5, -0.5, 10), shape: Box(size: (4, 2, 4))),
    (name: "flag", on: "floor", position: (8, 1.2, 0)),
]]), function(t)
    local pit, floor = level:find("pit"), level:find("floor")
    t:near(height_at(5, 0), -1, 1e-4)
    pit.position = vec(8, 0, 0)
    t:near(vec(height_at(5, 0), height_at(8, 0), level:find("flag").position.y), vec(0, -1, -1), 1e-4)
    pit.shape.size = vec(2, 4, 2)
    t:near(height_at(8, 0), -2, 1e-4)
    floor.shape.size = vec(50, 4, 50)
    t:near(height_at(8, 0), -2, 1e-4)
    pit.position = vec(5, 0, 10)
    pit.cuts = level:find("block")
    t:equal(pit.cuts, level:find("block"))
    t:near(height_at(5, 10), 0, 1e-4)
    pit.cuts = nil
    t:near(height_at(5, 10), 2, 1e-4)

    local hole = level:spawn("hole", { cuts = floor, position = vec(-5, 2, 0) })
    t:near(hole.position, vec(-5, 0, 0), 1e-4)
    t:near(height_at(-5, 0), -1, 0.011)
    hole:despawn()
    t:near(height_at(-5, 0), 0, 1e-4)
end)

test("a write that would leave nothing is refused", yard([[
    (name: "pit", cuts: "floor", position: (5, 2, 0), shape: Box(size: (2, 2, 2))),
]]), function(t)
    local ok, why = pcall(function() level:find("pit").shape.size = vec(99, 99, 99) end)
    assert(not ok and tostring(why):find("leaves nothing of `floor`"), why)
    t:near(height_at(5, 0), -1, 1e-4)
end)

test("a cut on a path opens a trapdoor under the player", yard([[
    (cuts: "floor", position: (6, 0, 0), shape: Box(size: (3, 4, 3)), path: (keys: [(time: 0), (time: 1, position: (-6, 0, 0))], repeat: Once)),
]]), function(t)
    t:wait(0.6)
    t:equal(level.player.base, level:find("floor"))
    t:wait(2)
    assert(level.player.position.y < -5)
end)

for name, cup in pairs({
    ["a cut body"] = [[(name: "cup", shape: Box(size: (2, 2, 2)), body: (mass: 20), position: (6, 1, 0), children: [CUT]),]],
    ["a cut part of a compound body"] = [[
        (name: "cup", body: (mass: 20, compound: true), position: (6, 1, 0), children: [(shape: Box(size: (2, 2, 2)), children: [CUT])]),
    ]],
}) do
    local cut = [[(cuts: "..", position: (0, 0.5, 0), shape: Cylinder(radius: 0.7, height: 2))]]
    test(name .. " holds a ball", yard(cup:gsub("CUT", cut) .. [[
        (name: "ball", shape: Sphere(radius: 0.3), body: (), position: (6, 3, 0)),
    ]]), function(t)
        t:wait(2)
        t:near(level:find("cup").position, vec(6, 1, 0), 0.02)
        t:near(level:find("ball").position.y, 0.8, 0.03)
    end)
end

test("copies of a cut each make a hole, and a scatter keeps out of them", yard([[
    (name: "slab", position: (10, 0.5, 0), shape: Box(size: (4, 1, 12))),
    (cuts: "slab", position: (0, 0, -4), shape: Box(size: (2, 1, 2)), copies: Line(count: 3, to: (0, 0, 4))),
    (tags: ["weed"], on: "slab", copies: Scatter(count: 60)),
]]), function(t)
    t:near(vec(height_at(10, -4), height_at(10, 2), height_at(10, 4)), vec(0, 1, 0), 1e-4)
    for _, weed in ipairs(level:tagged("weed")) do
        local at = weed.local_position
        assert(math.abs(at.x) > 1.0001 or math.abs((at.z + 2) % 4 - 2) > 1.0001)
    end
end)

local PLANET = [[Level(gravity: (0, 0, 0), entities: [
    (name: "planet", shape: Sphere(radius: 8), field: (source: Surface, strength: 20)),
    (cuts: "planet", shape: Cylinder(radius: 2, height: 20), rotation: (90, 0, 0)),
    (name: "hero", player: true, character: (), on: "planet", position: (0, 8, 0)),
])]]

test("gravity leads the player round the rim of a tunnel, through it, and out on the far side", PLANET, function(t)
    t:near(level:gravity_at(vec(1, 0, 3)), vec(20, 0, 0), 1e-3)
    t:move(0, 1)
    t:wait_until(function() return level.player.position:length() < 1.5 end, 6)
    t:wait_until(function() return level.player.position.z > 8 end, 3)
    t:wait(0.5)
    t:near(level.player.position:length(), 8.91, 0.01)
end)

test("a closed mesh cuts and is cut, and an open one is refused", yard([[
    (cuts: "floor", position: (5, 2, 0), shape: Mesh(file: "cube.obj", scale: (-1, 1, 1))),
    (position: (10, 5, 0), shape: Mesh(file: "cube.obj"), children: [(cuts: "..", position: (0, 2, 0), shape: Box(size: (9, 4, 9)))]),
]]), function(t)
    assert(height_at(5, 0) < -0.4)
    t:near(height_at(10, 0), 5, 1e-4)
    local ok, why = pcall(level.spawn, level, "hole", { cuts = level:find("floor"), shape = Mesh { file = "strip.obj" } })
    assert(not ok and tostring(why):find("is not closed"), why)
end)

test("a ray misses a cut shape that it starts in", yard([[(prefab: "hole", cuts: "floor", position: (8, 2, 8))]]), function(t)
    t:equal(level:raycast(vec(4, -1, 4), DOWN, 20), nil)
    t:near(level:raycast(vec(8, -0.5, 8), DOWN, 20).point.y, -1, 0.011)
end)

for _, seconds in ipairs({ 0.01, 0.5, 1.5 }) do
    test("a ball rises with a hole that fills in " .. seconds .. " s", yard([[
        (name: "pit", cuts: "floor", position: (8, 2, 8), shape: Sphere(radius: 2)),
        (name: "ball", position: (8, -1.7, 8), shape: Sphere(radius: 0.3), body: ()),
    ]]), function(t)
        t:wait(1)
        level:find("pit"):tween("position.y", 3, seconds)
        t:wait(4)
        assert(level:find("ball").position.y > 0.29, tostring(level:find("ball").position))
    end)
end

test("a cut elsewhere leaves in the air what a script has lifted", yard([[
    (name: "door", on: "floor", position: (-5, 3, 0), shape: Box(size: (3, 3, 0.3))),
    (prefab: "hole", name: "hole", cuts: "floor", position: (8, 2, 8)),
]]), function(t)
    level:find("door").position = vec(-5, 5, 0)
    t:ticks(1)
    level:find("hole").position = vec(7, 0, 8)
    t:ticks(2)
    t:near(level:find("door").position.y, 5, 1e-4)
end)

test("go_to gets out of a pit's corner", yard([[
    (cuts: "floor", position: (0, 0, -7), shape: Box(size: (12, 10, 5))),
]]), function(t)
    level.player:go_to(vec(0, 0.9, -14))
    t:wait_until(function() return level.player.position.z < -13 end, 8)
end)
