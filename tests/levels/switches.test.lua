local function yard(entities, more)
    return ([[Level(%s entities: [
        (name: "floor", shape: Box(size: (60, 1, 60)), position: (0, -0.5, 0)),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0)),
        %s
    ])]]):format(more or "", entities)
end

local function turn(t, name, on)
    level:find(name).switch.on = on
    t:ticks(1)
end

test("values are written as a level writes them", yard([[
    (name: "eye"),
    (name: "post", position: (10, 0, 0), children: [(name: "lamp", position: (0, 1, 0), field: (source: Point, range: 1))]),
    (name: "it", switch: (when: Manual, sets: {
        "level.sky.color": "#ff0000", "level.camera.from": "eye", "level.camera.controls": Screen, "self.glow": 1,
        "post/lamp.position": (0, 3, 0), "post/lamp.field": None, "post/lamp.shape": Sphere(radius: 2),
    })),
]]), function(t)
    local lamp = level:find("post/lamp")
    turn(t, "it", true)
    t:equal({ level.sky.color, level.camera.from, level.camera.controls }, { vec(1, 0, 0), level:find("eye"), "screen" })
    t:equal({ lamp.position, lamp.shape.radius, level:find("it").glow }, { vec(10, 3, 0), 2, 1 })
    t:equal(lamp.field, nil)
    turn(t, "it", false)
    t:equal({ lamp.position, lamp.field.range }, { vec(10, 1, 0), 1 })
    t:equal(level.camera.from or lamp.shape, nil)
end)

test("what stands on a ground is moved along it, and lifted from it", yard([[
    (name: "door", on: "floor", shape: Box(size: (1, 2, 1)), position: (5, 0.5, 0)),
    (name: "slide", switch: (when: Manual, seconds: 1, sets: { "door.position": (9, 0.5, 0) })),
    (name: "raise", switch: (when: Manual, seconds: 1, sets: { "door.lift": 3 })),
]]), function(t)
    local door = level:find("door")
    t:ticks(1)
    turn(t, "slide", true)
    t:wait(1.1)
    t:near(door.position, vec(9, 1, 0), 1e-4)
    turn(t, "slide", false)
    t:wait(1.1)
    turn(t, "raise", true)
    t:wait(1.1)
    t:near(door.position, vec(5, 4, 0), 1e-4)
end)

test("a switch carries whoever stands on what it lifts", yard([[
    (name: "lift", on: "floor", shape: Box(size: (3, 0.2, 3)), position: (9, 0.5, 0), switch: (seconds: 1, sets: { "self.lift": 4 })),
]]), function(t)
    level.player.position = vec(9, 1.15, 0)
    t:wait_until(function() return level.player.grounded end, 1)
    t:during(1.5, function() assert(level.player.grounded) end)
    t:near(level.player.position.y, 5.1, 0.03)
end)

test("a solid switch is pressed from beside it", yard([[
    (name: "it", shape: Box(size: (1, 2, 1)), position: (0, 1, -1), switch: (when: Pressed("magnet"))),
]]), function(t)
    t:press("magnet")
    t:ticks(2)
    assert(level:find("it").switch.on)
    level.player.position = vec(0, 0.9, 2)
    t:ticks(2)
    assert(not level:find("it").switch.on)
end)

test("a script puts back a switch that holds for ever, but not one that follows its condition", yard([[
    (name: "once", shape: Sphere(radius: 1), solid: false, switch: (hold: None)), (name: "plain", shape: Sphere(radius: 1), solid: false, switch: ()),
]]), function(t)
    level.player.position = vec(9, 0.9, 0)
    t:ticks(2)
    assert(level:find("once").switch.on)
    turn(t, "once", false)
    assert(not level:find("once").switch.on)
    assert(not pcall(turn, t, "plain", true))
end)

test("a script cannot close a loop of switches", yard([[
    (name: "a", switch: (when: Manual)), (name: "b", switch: (when: Not("a"))),
]]), function()
    assert(not pcall(function() level:find("a").switch.when = Not(level:find("b")) end))
end)

test("a switch that undoes its own condition flips once a tick", yard([[
    (name: "x", tags: ["x"], enabled: false), (name: "it", switch: (when: Gone("x"), sets: { "x.enabled": true })),
]]), function(t)
    local before = level:find("it").switch.on
    t:ticks(1)
    t:equal(level:find("it").switch.on, not before)
end)

test("timers, tasks and tweens stand still while it is disabled", yard([[(name: "it", script: "clock.lua")]]), function(t)
    local it = level:find("it")
    t:wait(0.5)
    it.enabled = false
    t:wait(3)
    t:equal({ it.state.ticks, it.glow }, { 30, 0.5 })
    it.enabled = true
    t:wait(1.1)
    t:near(it.state.rang, 4, 1e-6)
    t:near(it.state.woke, 4.5, 1e-6)
    t:near(it.glow, 1.6, 1e-4)
end)

test("it starts when it is first enabled", yard([[(name: "it", enabled: false, script: "clock.lua")]]), function(t)
    local it = level:find("it")
    t:wait(1)
    t:equal(it.state.began, nil)
    it.enabled = true
    t:wait(1)
    it.enabled = false
    it.enabled = true
    t:equal(it.state.began, 1)
end)

test("a body and a character go on as they were", yard([[
    (name: "ball", shape: Sphere(radius: 0.5), body: (), position: (5, 20, 0), velocity: (3, 0, 0)),
    (name: "twin", shape: Sphere(radius: 0.5), body: (), position: (5, 20, 5), velocity: (3, 0, 0)),
    (name: "wave", enabled: false, position: (-9, 5, 0), children: [(name: "walker", character: ())]),
]]), function(t)
    local ball, walker = level:find("ball"), level:find("wave/walker")
    t:wait(1)
    local place = ball.position
    ball.enabled = false
    t:wait(0.5)
    local wanted = level:find("twin").position - vec(0, 0, 5)
    t:equal({ ball.position, ball.mode, walker.position }, { place, "falling", vec(-9, 5, 0) })
    ball.enabled, level:find("wave").enabled = true, true
    t:wait(0.5)
    t:near(ball.position, wanted, 1e-3)
    t:wait(1)
    t:near(walker.position.y, 0.9, 0.02)
    t:equal(#t:events("mode_changed", ball), 0)
end)

test("what rests on it falls, a touch ends, and water drains", yard([[
    (name: "shelf", shape: Box(size: (2, 1, 2)), position: (9, 3, 0)),
    (name: "crate", shape: Box(size: (1, 1, 1)), body: (), position: (9, 4, 0)),
    (name: "pool", shape: Box(size: (4, 8, 4)), water: ()),
]]), function(t)
    t:wait_until(function() return level:find("crate").asleep end)
    t:equal(level.player.mode, "swimming")
    level:find("shelf").enabled, level:find("pool").enabled = false, false
    t:wait(2)
    t:near(level:find("crate").position.y, 0.5, 0.02)
    t:equal({ level.player.mode, #t:events("untouch", level.player) }, { "walking", 1 })
end)

test("a cut that is disabled leaves no hole", yard([[
    (name: "hole", cuts: "floor", enabled: false, shape: Box(size: (4, 4, 4)), position: (9, 0, 0)),
]]), function(t)
    assert(level:raycast(vec(9, 1, 0), vec(0, -1, 0), 5))
    level:find("hole").enabled = true
    t:equal(level:raycast(vec(9, 1, 0), vec(0, -1, 0), 5), nil)
end)
