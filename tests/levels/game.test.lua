local LEVEL = [[Level(
    script: "listener.lua",
    actions: { "pause": [], "talk": [] },
    params: { "pause": "toggle_pause", "talk": "open_menu" },
    entities: [
        (name: "floor", shape: Box(size: (80, 1, 80)), position: (0, -0.5, 0), magnetic: true),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0), script: "listener.lua"),
        (name: "lift", shape: Box(size: (4, 1, 4)), position: (20, 0.5, 0), color: "#000", params: { "k": 1 }),
        (name: "ball", shape: Sphere(radius: 0.5), body: (), position: (-9, 500, 0), field: (source: Point, range: 1)),
    ],
)]]

local function refuses(text, run)
    local ok, message = pcall(run)
    assert(not ok and message:find(text, 1, true), tostring(message))
end

test("a player who is not controlled ignores input, and can still be steered", LEVEL, function(t)
    local hero = level.player
    hero.controlled = false
    t:move(1, 0)
    t:press("crouch")
    t:tap("jump")
    t:during(0.5, function() assert(hero.grounded and not hero.crouching) end)
    t:equal({ hero.position.x, level.stick, level:held("crouch"), level:held("jump") }, { 0, vec(1, 0, 0), true, false })
    hero:steer(vec(-1, 0, 0))
    t:wait(0.5)
    assert(hero.position.x < -1)
    refuses("level.stick", function() level:held("move_left") end)
    refuses("did you mean `jump`", function() level:held("jmup") end)
end)

test("a pause leaves no mark on the run", LEVEL, function(t)
    local function play(pauses)
        t:relaunch()
        level:after(0.4, "ring")
        level:find("lift"):tween("position.y", 3, 1)
        t:move(0, 1)
        t:press("jump")
        for _ = 1, 6 do
            t:ticks(5)
            level.paused = pauses
            t:look(pauses and 90 or 0)
            t:ticks(pauses and 20 or 0)
            level.paused = false
        end
        local ball, lift = level:find("ball"), level:find("lift")
        return { level.time, level.player.position, ball.position, ball.velocity, lift.position, level.state.heard }
    end
    t:equal(play(true), play(false))
end)

test("entities hear both ends of a press or neither, whenever a pause falls", LEVEL, function(t)
    t:press("crouch")
    t:tap("pause")
    t:release("crouch")
    t:press("magnet")
    t:tap("jump")
    t:tap("pause")
    t:release("magnet")
    t:during(0.2, function() assert(level.player.grounded) end)
    t:equal(level.state.heard, "+crouch +pause -pause -crouch +magnet +jump -jump +pause -pause -magnet")
    t:equal(level.player.state.heard, "+crouch +pause -pause -crouch")
end)

test("the stick steps through a menu, and repeats when it is held", LEVEL, function(t)
    t:tap("talk")
    t:move(0, -1)
    -- One step at once, then at 0.4 and 0.52 s, which is round to the first item again.
    t:wait(0.6)
    t:equal({ level.stick, level.player.position.z }, { vec(0, 0, 0), 0 })
    t:move(0, 0)
    t:ticks(1)
    t:move(0, 1)
    t:press("jump")
    t:ticks(1)
    t:move(0, 0)
    t:during(0.3, function() assert(level.player.grounded and not level:held("jump")) end)
    t:release("jump")
    t:ticks(1)
    t:equal({ level.state.heard, t:shown("it") }, { "+talk -talk it:c:3" })
end)

test("what was held before a menu opened does not work it", LEVEL, function(t)
    t:move(0, 1)
    t:press("jump")
    t:tap("talk")
    t:wait(1)
    t:release("jump")
    t:tap("crouch")
    t:tap("jump")
    t:equal(level.state.heard, "+jump +talk -talk -jump +crouch it:a:1 -crouch")
end)

test("a menu that is shown again keeps its selection, and hiding it chooses nothing", LEVEL, function(t)
    level:menu("it", { "a", "b", 3 }, { selected = 2 })
    level:menu("it", { "a", "b", 3 })
    t:tap("jump")
    level:menu("it", { "a" })
    t:select("a", true)
    level:hide("it")
    t:ticks(1)
    t:equal(level.state.heard, "it:b:2")
    refuses("no menu is open", function() t:choose("a") end)
    refuses("a list of 1 to", function() level:menu("it", {}) end)
    refuses("past the last", function() level:menu("it", { "a" }, { selected = 2 }) end)
    level:menu("it", { "Resume" })
    refuses("did you mean `Resume`", function() t:choose("Resum") end)
end)

test("nothing happens after a quit, even with a restart beside it", LEVEL, function(t)
    level:send("quit_and_restart")
    t:tap("jump")
    t:wait(1)
    t:equal({ t:has_quit(), level.tick, level.state.heard }, { true, 0 })
    t:relaunch()
    assert(not t:has_quit())
end)

test("a label goes with what it floats over", LEVEL, function(t)
    level:show("name", "Lift", { over = level:find("lift"), bar = 7, panel = "#123" })
    t:equal(t:shown("name"), "Lift")
    level:find("lift"):despawn()
    t:equal(t:shown("name"), nil)
    refuses("no such file", function() level:show("it", "", { image = "gone.png" }) end)
    refuses("not a font", function() level:show("it", "", { font = "cube.obj" }) end)
    refuses("takes a colour", function() level:show("it", "", { panel = 3 }) end)
end)

test("each ease has its curve, and ends exactly", LEVEL, function(t)
    local lift = level:find("lift")
    for ease, quarter in pairs({ linear = 1 / 4, ["in"] = 1 / 16, out = 7 / 16, in_out = 5 / 32 }) do
        lift.params.k, lift.color = 1, "#000"
        lift:tween("params.k", 5, 1, ease)
        lift:tween("color", vec(1, 0.5, 0), 1, ease)
        t:wait(0.25)
        t:near(lift.params.k, 1 + 4 * quarter, 1e-5)
        t:near(lift.color, vec(1, 0.5, 0) * quarter, 1e-5)
        t:wait(0.75)
        t:equal({ lift.params.k, lift.color }, { 5, vec(1, 0.5, 0) })
    end
end)

test("a tween replaces the one before it, and those of parts run side by side", LEVEL, function(t)
    local lift = level:find("lift")
    lift:tween("position.x", 30, 1)
    lift:tween("position.z", 8, 2)
    lift:tween("shape.size.y", 3, 1)
    level:tween("gravity.y", 0, 0.5)
    t:wait(0.5)
    t:near(lift.position, vec(25, 0.5, 2), 1e-4)
    t:equal({ lift.shape.size, level.gravity }, { vec(4, 2, 4), vec(0, 0, 0) })
    lift:tween("position", vec(20, 9, 0), 0)
    t:wait(1)
    t:equal(lift.position, vec(20, 9, 0))
end)

test("a tween turns through any angle, about any axis", LEVEL, function(t)
    local lift = level:find("lift")
    lift:tween("rotation.x", 360, 1)
    for step = 1, 12 do
        t:ticks(5)
        t:near(lift.up, vec(0, math.cos(step * math.pi / 6), math.sin(step * math.pi / 6)), 1e-4)
        t:near(lift:to_world(vec(1, 0, 0)) - lift.position, vec(1, 0, 0), 1e-4)
    end
end)

test("a tweened lift carries its rider", LEVEL, function(t)
    local hero, lift = level.player, level:find("lift")
    hero.position = vec(20, 1.95, 0)
    t:wait(0.3)
    local offset = hero.position - lift.position
    lift:tween("position", vec(26, 6, 0), 2, "in_out")
    t:during(2, function() t:near(hero.position - lift.position, offset, 0.02) end)
end)

test("a tweened wall moves like a mover: it has a speed, pushes, and comes to rest", LEVEL, function(t)
    local hero, lift = level.player, level:find("lift")
    lift.shape, lift.position = Box { size = vec(1, 4, 4) }, vec(-2, 2, 0)
    lift:tween("position.x", 4, 2)
    t:wait(1)
    t:near(lift.velocity, vec(3, 0, 0), 1e-3)
    t:wait(1.5)
    t:equal({ lift.position, lift.velocity }, { vec(4, 2, 0), vec(0, 0, 0) })
    assert(hero.position.x > 4.5 + hero.character.radius - 0.02)
end)

test("random pauses, menus and tweens repeat exactly, and leave no press unanswered", LEVEL, function(t)
    local lift, actions, seed = level:find("lift"), { "jump", "crouch", "pause", "talk" }, 1
    local function random(count)
        seed = seed * 16807 % 2147483647
        return seed % count + 1
    end
    for _ = 1, 300 do
        t[random(2) == 1 and "press" or "release"](t, actions[random(#actions)])
        t:move(random(3) - 2, random(3) - 2)
        lift:tween(({ "position.y", "rotation.z", "glow", "shape.size.x" })[random(4)], random(3), random(4) / 10 - 0.1)
        t:ticks(random(4) - 1)
    end
    for _, action in ipairs(actions) do
        t:release(action)
    end
    t:ticks(1)
    level.paused = false
    t:ticks(1)
    for _, listener in ipairs({ level, level.player }) do
        local is_down = {}
        for sign, action in listener.state.heard:gmatch("([+-])(%a+)") do
            t:equal(sign == "+", not is_down[action])
            is_down[action] = sign == "+" or nil
        end
        t:equal(is_down, {})
    end
end)

test("a tween ends with its entity or its property, and a bad one is refused", LEVEL, function(t)
    local ball, lift = level:find("ball"), level:find("lift")
    ball:tween("field.strength", 2, 1)
    lift:tween("opacity", 0, 1)
    t:wait(0.1)
    ball.field = nil
    lift:despawn()
    t:wait(1)
    t:equal(ball.field, nil)
    refuses("did you mean `opacity`", function() ball:tween("opactiy", 0, 1) end)
    refuses("too large", function() ball:tween("opacity", 2, 1) end)
    refuses("no value to tween from", function() ball:tween("color", "#fff", 1) end)
    refuses("not a number, a vector or a colour", function() ball:tween("shape", 1, 1) end)
    refuses("can only be read", function() ball:tween("up", vec(1, 0, 0), 1) end)
    refuses("did you mean `in_out`", function() ball:tween("glow", 1, 1, "inout") end)
end)

test("a table in both state and saved stays one, and outlasts a restart and a launch", LEVEL, function(t)
    level:send("save_list")
    level:send("grow_list")
    t:equal({ level.state.list, level.saved.list }, { { "one", 2, 3 }, { "one", 2, 3 } })
    level:restart()
    t:ticks(1)
    t:relaunch()
    t:equal({ level.state, level.saved }, { {}, { list = { "one", 2, 3 } } })
    level.saved = nil
    t:equal(level.saved, {})
    refuses("`saved.a.b` holds an entity", function() level.saved = { a = { b = level.player } } end)
    refuses("is a table", function() t:relaunch(3) end)
end)

local LID = [[Level(entities: [(name: "lid", shape: Box(size: (2, 0.2, 2)))])]]

for _, opening in ipairs({ "tweened", "set" }) do
    test("a lid that is " .. opening .. " to 120 degrees shuts about its hinge", LID, function(t)
        local lid = level:find("lid")
        if opening == "set" then lid.rotation = vec(120, 0, 0) else lid:tween("rotation.x", 120, 0.5) end
        t:wait(0.6)
        lid:tween("rotation.x", 0, 0.5)
        t:during(0.6, function() t:near(lid:to_world(vec(1, 0, 0)), vec(1, 0, 0), 1e-4) end)
        t:near(lid.up, vec(0, 1, 0), 1e-4)
    end)
end

test("a tweened rotation reads as it was given, until it is set", LID, function(t)
    local lid = level:find("lid")
    lid:tween("rotation.y", 270, 0.5)
    t:wait(0.6)
    t:equal(lid.rotation, vec(0, 270, 0))
    lid:tween("rotation.y", 360, 1)
    t:wait(0.5)
    t:near(lid.forward, vec(1, 0, -1) * math.sqrt(0.5), 1e-3)
    t:wait(0.6)
    lid.rotation = vec(0, 0, 0)
    t:equal(lid.rotation, vec(0, 0, 0))
end)

test("a tween moves and turns copies", [[Level(entities: [(name: "step", copies: Ring(count: 3, radius: 4))])]], function(t)
    level:find("step"):tween("position", vec(0, 5, 0), 0.5)
    level:find("step"):tween("rotation.y", 90, 0.5)
    t:wait(0.6)
    t:near(level:find("step/1").position, vec(4, 5, 0), 1e-4)
    t:near(level:find("step/1").forward, vec(-1, 0, 0), 1e-4)
end)

for _, keys in ipairs({ "character: ()", "body: (), shape: Sphere(radius: 1)" }) do
    test("a tween carries " .. keys .. " to rest", 'Level(gravity: (0, -10, 0), entities: [(name: "it", ' .. keys .. ")])", function(t)
        local it = level:find("it")
        it:tween("position", vec(0, 10, 0), 3)
        t:wait(3)
        -- It has had one tick in which to fall.
        t:near(it.position, vec(0, 10, 0), 10 / 60 / 60)
        t:near(it.velocity, vec(0, -10 / 60, 0), 0.01)
    end)
end
