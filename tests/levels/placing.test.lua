-- Standing things on each other, and laying out copies.
local PREFABS = [[prefabs: {
    "post": (shape: Box(size: (1, 2, 1))),
    "pair": (script: "steady.lua", children: [(name: "top", position: (0, 2, 0))]),
    "row": (shape: Sphere(radius: 0.5), copies: Line(count: 3, to: (4, 0, 0))),
    "hill": (shape: Sphere(radius: 2), children: [(name: "flag", on: "..", position: (3, 0, 0))]),
},]]
local HOME = '(name: "home", shape: Sphere(radius: 10), field: (source: Surface)),'
local function level_of(entities) return ("Level(%s entities: [%s])"):format(PREFABS, entities) end

local function refused(text, run)
    local ok, problem = pcall(run)
    assert(not ok and tostring(problem):find(text, 1, true), tostring(problem))
end

-- Each is 2 m high and 1 m wide unturned. Turned by 90° about Z, it is its width that counts.
for shape, heights in pairs({
    ["Box(size: (1, 2, 1))"] = { 1, 0.5 },
    ["Capsule(radius: 0.5, height: 2)"] = { 1, 0.5 },
    ["Cylinder(radius: 0.5, height: 2)"] = { 1, 0.5 },
    ["Cone(radius: 0.5, height: 2)"] = { 1, 0.5 },
    ["Torus(radius: 2, tube_radius: 0.25)"] = { 0.25, 2.25 },
    ["Tube(points: [(0, -3, 0), (0, 3, 0)], radius: 0.5)"] = { 3.5, 0.5 },
}) do
    test("a " .. shape .. " stands on its lowest point", level_of(HOME .. ([[
        (name: "up", on: "home", position: (0, 0, 3), shape: %s),
        (name: "flat", on: "home", position: (-3, 0, 0), rotation: (0, 0, 90), shape: %s)]]):format(shape, shape)), function(t)
        t:near(level:find("up").position, vec(0, 0, 10 + heights[1]), 0.001)
        t:near(level:find("flat").position, vec(-10 - heights[2], 0, 0), 0.001)
    end)
end

test("a hollow shape is stood on from the side that the position is on", level_of([[
    (name: "shell", shape: Sphere(radius: 10), hollow: true),
    (name: "inner", prefab: "post", on: "shell", position: (0, -3, 0)),
    (name: "outer", prefab: "post", on: "shell", position: (0, -30, 0)),
    (tags: ["tuft"], on: "shell", copies: Scatter(count: 5))]]), function(t)
    t:near(level:find("inner").position, vec(0, -9, 0), 0.001)
    t:near(level:find("outer").position, vec(0, -11, 0), 0.001)
    for _, tuft in ipairs(level:tagged("tuft")) do
        t:near(tuft.up, tuft.position / -10, 0.001)
    end
end)

test("a mesh is stood on from outside, wherever the position is", level_of([[
    (name: "cube", shape: Mesh(file: "cube.obj", scale: (4, 4, 4))),
    (name: "far", on: "cube", position: (0.5, 50, 0)),
    (name: "buried", on: "cube", position: (0.5, 1.5, 0))]]), function(t)
    t:near(level:find("buried").position, level:find("far").position, 0.001)
    t:near(level:find("buried").up, vec(0, 1, 0), 0.001)
end)

test("a child stands on its owner, in a spawn too", level_of('(name: "a", prefab: "hill", position: (0, 5, 0))'), function(t)
    t:near(level:find("a/flag").position, vec(2, 5, 0), 0.001)
    level:spawn("hill", { name = "b", shape = Sphere { radius = 7 } })
    t:near(level:find("b/flag").position, vec(7, 0, 0), 0.001)
end)

test("Lua reaches every key", level_of(HOME .. [[
    (name: "floor", position: (0, -30, 0), shape: Box(size: (40, 2, 40))), (name: "bare"),
    (name: "post", prefab: "post", on: "home", position: (3, 0, 0))]]), function(t)
    local post, floor = level:find("post"), level:find("floor")
    t:equal(post.on, level:find("home"))
    post.lift = 2
    t:near(post.position, vec(13, 0, 0), 0.001)
    post.shape.size = vec(1, 4, 1)
    t:near(post.position, vec(14, 0, 0), 0.001)
    post.on = floor
    t:near(post.position, vec(14, -25, 0), 0.001)
    t:equal(post.parent, floor)
    post.upright = true
    t:near(post.up, vec(14, -29, 0):normalized(), 0.001)
    refused("no shape to stand on", function() post.on = level:find("bare") end)
    refused("its own parent", function() floor.on = post end)
    local place = post.position
    post.on = nil
    floor.shape.size = vec(40, 6, 40)
    t:near(post.position, place, 0.001)
    t:equal(post.parent, nil)
end)

test("a body only starts on its ground, and a character comes back to it", level_of(HOME .. [[
    (name: "ball", shape: Sphere(radius: 1), body: (), on: "home", position: (1, 0, 0)),
    (name: "hero", character: (), player: true, on: "home", position: (0, 1, 0))]]), function(t)
    t:move(0, 1)
    t:wait(1)
    t:move(0, 0)
    level:find("home").shape.radius = 8
    t:near(level:find("ball").position, vec(11, 0, 0), 0.02)
    level.player:respawn()
    t:near(level.player.position, vec(0, 8.9, 0), 0.02)
end)

test("upright asks a scripted field too", level_of([[
    (name: "tree", on: "floor", position: (3, 1, 0), upright: true),
    (name: "floor", shape: Box(size: (20, 1, 20))),
    (name: "swirl", script: "swirl.lua", field: (source: Script("pull")))]]), function(t)
    local tree = level:find("tree")
    t:near(tree.up, level:gravity_at(tree.position):normalized() * -1, 0.01)
    assert(tree.up.y < 0.99)
end)

test("a curve lays them evenly, and can face and bank them", level_of([[
    (name: "bead", position: (0, 1, 0), copies: Curve(count: 5, points: [(0, 0, 0), (1, 0, 0), (8, 0, 0)], aligned: true, lean: [0, 90])),
    (name: "step", copies: Ring(count: 4, radius: 2, arc: 180, rise: 4)),
    (name: "spoke", copies: Ring(count: 4, radius: 2, axis: (0, 0, 1)))]]), function(t)
    for i = 1, 5 do
        t:near(level:find("bead/" .. i).position, vec(2 * i - 2, 1, 0), 0.001)
        t:near(level:find("bead/" .. i).forward, vec(1, 0, 0), 0.001)
    end
    t:near(level:find("bead/5").up, vec(0, 0, 1), 0.001)
    t:near(level:find("step/3").position, vec(0, 2, -2), 0.001)
    t:near(level:find("spoke/2").position, vec(0, 2, 0), 0.001)
end)

test("a scatter is even by area, and keeps clear of the rest", level_of([[
    (name: "slab", shape: Box(size: (30, 10, 10))),
    (name: "hut", on: "slab", position: (0, 5, 0)),
    (tags: ["tuft"], on: "slab", copies: Scatter(count: 1400, clear: 3))]]), function(t)
    local ends = 0
    for _, tuft in ipairs(level:tagged("tuft")) do
        ends = ends + (math.abs(tuft.up.x) > 0.9 and 1 or 0)
        assert(tuft.position:distance(level:find("hut").position) >= 3)
    end
    -- The ends are 200 of the 1,372 m² that are free, and the count's deviation is 13.
    t:near(ends, 204, 45)
end)

test("another count keeps those that stay", level_of(HOME .. [[
    (name: "gem", prefab: "pair", on: "home", glow: 1, copies: Scatter(count: 3, spacing: 2))]]), function(t)
    local gem, second, third = level:find("gem"), level:find("gem/2"), level:find("gem/3")
    local place = second.position
    second.glow = 5
    level:find("gem/1"):despawn()
    gem.copies.count = 5
    assert(level:find("gem/2") == second and second.glow == 5 and level:find("gem/1") == nil)
    t:near(second.position, place, 0)
    t:near(level:find("gem/5/top").position:length(), 12, 0.001)
    gem.copies.count = 2
    assert(not third.alive and level:find("gem/5") == nil)
    refused("fit on their ground", function() gem.copies.count = 5000 end)
    t:equal(gem.copies.count, 2)
    gem:despawn()
    assert(not second.alive)
end)

test("the holder's keys are all its copies'", level_of('(name: "row", prefab: "row")'), function(t)
    local row = level:find("row")
    t:equal(row.shape.radius, 0.5)
    row.shape.radius = 1
    row.position = vec(0, 3, 0)
    t:equal(level:find("row/3").shape.radius, 1)
    t:near(level:find("row/3").position, vec(4, 3, 0), 0.001)
    t:equal(#level:overlap(vec(0, 3, 0), 0.1), 1)
end)

test("copies can be spawned, or made of what is there", level_of(HOME .. '(name: "one", prefab: "pair")'), function(t)
    level:spawn("post", { name = "ring", on = level:find("home"), position = vec(0, 4, 0), copies = Ring { count = 4, radius = 3 } })
    t:near(level:find("ring/1").position, vec(6.6, 8.8, 0), 0.001)
    level:spawn("row", { name = "row", tags = { "bead" } })
    t:equal(#level:tagged("bead"), 3)
    level:find("one").copies = Line { count = 2, to = vec(5, 0, 0) }
    t:near(level:find("one/2/top").position, vec(5, 2, 0), 0.001)
    t:equal(level:find("one/top"), nil)
end)
