local LEVEL = [[Level(script: "recorder.lua", params: { "label": "level" }, actions: { "dash": ["Q"] },
    prefabs: {
        "thing": (script: "recorder.lua", params: { "label": "thing", "power": 2 }, field: (source: Point, strength: 1, range: 1)),
        "lamp": (params: { "bulb": Entity("bulb") }, children: [(name: "bulb", position: (0, 2, 0), shape: Sphere(radius: 0.5))]),
    },
    entities: [
        (name: "b", prefab: "thing", params: { "label": "b", "friend": Entity("a"), "aim": (0, 1, 0), "list": [1, 2] }),
        (name: "a", prefab: "thing", params: { "label": "a" }, position: (5, 0, 0), rotation: (0, 90, 0), shape: Sphere(radius: 1)),
        (name: "post", prefab: "lamp", parent: "a", position: (0, 0, -3)),
    ],
)]]

local function log()
    return table.concat(level.state.log, " ")
end

local function refused(fragment, attempt)
    local ok, message = pcall(attempt)
    assert(not ok, "it was allowed")
    assert(message:find(fragment, 1, true), message)
end

test("the level starts first, then entities in file order", LEVEL, function(t)
    t:equal(log(), "level b a")
end)

test("params arrive as numbers, vectors, handles and lists", LEVEL, function(t)
    local b = level:find("b")
    t:equal({ b.params.power, b.params.aim, b.params.friend, b.params.list }, { 2, vec(0, 1, 0), level:find("a"), { 1, 2 } })
    t:equal(b.params.absent, nil)
    b.params.absent, b.params.power = "here", nil
    local keys = {}
    for key in pairs(b.params) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    t:equal(keys, { "absent", "aim", "friend", "label", "list" })
end)

test("a write shows in the very next read", LEVEL, function(t)
    local a = level:find("a")
    a.position, a.shape.radius, a.field.range, a.field.strength = vec(0, 20, 0), 2, 5, 0.1
    t:equal(a.field.strength, 0.1)
    t:near(level:gravity_at(vec(4, 20, 0)), vec(-0.1, 0, 0), 1e-6)
    t:near(level:raycast(vec(10, 20, 0), vec(-1, 0, 0), 20).point, vec(2, 20, 0), 1e-4)
    t:near(level:find("post/bulb").position, vec(-3, 22, 0), 1e-5)
    a.shape = Box { size = vec(2, 2, 2) }
    a.field.source, a.field.falloff = Direction(0, 0, -1), "linear"
    t:equal({ a.shape.variant, a.field.falloff, a.field.source.direction }, { "box", "linear", vec(0, 0, -1) })
    t:near(level:gravity_at(vec(0, 21, 0)), vec(-0.1, 0, 0), 1e-6)
    level:find("b").field = a.field
    t:equal(level:find("b").field, a.field)
end)

test("world and local frames", LEVEL, function(t)
    local post = level:find("post")
    t:near(post.position, vec(2, 0, 0), 1e-5)
    t:near(post.rotation, vec(0, 90, 0), 0.01)
    post.position = vec(5, 1, 2)
    t:near(post.local_position, vec(-2, 1, 0), 1e-5)
    post.local_rotation = vec(10, 20, 30)
    t:near(post.local_rotation, vec(10, 20, 30), 0.01)
    post.parent = nil
    t:near(post.local_position, vec(5, 1, 2), 1e-5)
end)

test("a bad argument is refused at the call, and changes nothing", LEVEL, function(t)
    local a = level:find("a")
    refused("finite", function() a.position = vec(0 / 0, 0, 0) end)
    refused("finite", function() a.field.strength = math.huge end)
    refused("negative", function() a.shape.radius = -1 end)
    refused("did you mean `strength`", function() a.field.strenght = 1 end)
    refused("did you mean `velocity`", function() return a.velocty end)
    refused("self.state.score", function() a.score = 1 end)
    refused("only be read", function() a.up = vec(1, 0, 0) end)
    refused("cannot be changed", function() a.position.y = 3 end)
    refused("read-only", function() local ok, why = pcall(table.insert, a.tags, "x") assert(ok, why:gsub("readonly", "read-only")) end)
    refused("has none", function() a.field = { source = "point", falloff = "linear" } end)
    refused("needs `source`", function() a.field = { strength = 1 } end)
    refused("colon", function() a.despawn() end)
    refused("its own parent", function() a.parent = level:find("post/bulb") end)
    refused("already exists", function() a.name = "b" end)
    refused("no such file", function() a.shape = Mesh { file = "absent.obj" } end)
    refused("did you mean `thing`", function() level:spawn("thnig") end)
    refused("needs a shape", function() level:spawn("thing", { body = {} }) end)
    refused("did you mean `note`", function() a:after(1, "nite") end)
    refused("no function `absent`", function() a:send("absent") end)
    refused("number", function() return vec(1, 2) end)
    t:equal({ a.position, a.shape.radius, a.field.strength, a.name, log() }, { vec(5, 0, 0), 1, 1, "a", "level b a" })
end)

test("timers fire on their tick, restart, repeat and cancel", LEVEL, function(t)
    local a, b = level:find("a"), level:find("b")
    a:after(0.5, "note")
    b:every(0.1, "note")
    t:wait(0.25)
    a:after(0.5, "note")
    t:wait(0.1)
    b:cancel("note")
    t:wait(1)
    t:equal(log(), "level b a b@6 b@12 b@18 a@45")
end)

test("actions reach every script, and a script's own function wins", LEVEL, function(t)
    t:tap("dash")
    t:ticks(1)
    t:equal(log(), "level b a level+dash b+dash a+dash level-dash b-dash a-dash")
    t:equal(level:find("a"):jump(), "own")
    t:equal({ level:find("a"):send("echo", 1, vec(1, 2, 3)) }, { 1, vec(1, 2, 3) })
end)

test("spawning merges overrides, starts the script, and makes children", LEVEL, function(t)
    local thing = level:spawn("thing", { position = vec(0, 9, 0), tags = { "new" }, params = { label = "c" }, field = { strength = 3 } })
    t:equal({ log(), thing.params.power, thing.field.range, level:tagged("new") }, { "level b a c", 2, 1, { thing } })
    local lamp = level:spawn("lamp", { parent = level:find("a"), position = vec(0, 0, 7) })
    local bulb = lamp:child("bulb")
    t:equal(lamp.params.bulb, bulb)
    t:near(bulb.position, vec(0, 2, 7), 1e-5)
    level:find("a"):despawn()
    t:equal({ bulb.alive, lamp.alive, thing.alive, level:find("post/bulb") }, { false, false, true })
    t:equal(level:find("b").params.friend.name, "a")
    refused("despawned", function() bulb.position = vec(0, 0, 0) end)
    assert(level:spawn("thing") ~= bulb)
end)

test("restart clears all state, and load carries only what it is given", LEVEL, function(t)
    local a = level:find("a")
    a:send("note")
    a:despawn()
    t:wait(1)
    level:restart()
    t:equal({ log(), level.tick, a.alive }, { "level b a", 0, true })
    level:load("next.ron", { log = { "carried" } })
    t:equal({ log(), level.name, a.alive }, { "carried next", "Next", false })
end)

test("random numbers follow the level's seed, and the test's own do not disturb them", LEVEL, function(t)
    local first = level:send("roll")
    assert(level:send("roll") ~= first)
    level:restart()
    math.random()
    t:equal(level:send("roll"), first)
    level.seed = 5
    assert(level:send("roll") ~= first)
end)

test("scripts reach nothing outside the level", LEVEL, function(t)
    t:equal(level:send("outside"), {})
    t:equal({ tostring({}), tostring(print), tostring(vec(1, 0.1, 0)), tostring(level:find("a")) }, { "table", "function", "(1, 0.1, 0)", "a" })
    t:equal(vec(0, 0, 0):normalized(), vec(0, 0, 0))
    assert(not pcall(function() level.state.log[1] = "x" end))
end)

test("a checkpoint", [[Level(entities: [(position: (0, -0.5, 0), shape: Box(size: (9, 1, 9))),
    (name: "hero", position: (1, 1, 0), character: (), player: true)])]], function(t)
    local hero = level.player
    t:move(0, 1)
    t:wait(2)
    t:move(0, 0)
    hero:respawn()
    t:near(hero.position, vec(1, 0.91, 0), 1e-3)
    hero:set_checkpoint(vec(-2, 1, 3))
    hero:respawn()
    t:wait(0.5)
    t:near(hero.position, vec(-2, 0.91, 3), 1e-3)
end)

test("what a timer spawns gets that tick's on_tick", [[Level(script: "sower.lua", prefabs: { "seed": (script: "sower.lua") })]], function(t)
    level:after(0.1, "sow")
    t:ticks(8)
    t:equal(level.state.seed.state.ticks, 3)
end)

test("a restart carries only the state that it is given", "Level()", function(t)
    level:restart({ coins = 7 })
    t:ticks(1)
    t:equal(level.state, { coins = 7 })
    level:restart()
    t:ticks(1)
    t:equal(level.state, {})
end)

test("a vector's parts can be read in any way", "Level(gravity: (1, 2, 3))", function(t)
    t:equal(level.gravity.y, 2)
    for number, axis in ipairs({ "x", "y", "z" }) do
        t:equal(level.gravity[axis], number)
    end
end)
