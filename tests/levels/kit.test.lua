local function yard(entities, hero, more)
    return ([[Level(include: ["../../kit/kit.ron"], %s entities: [
        (name: "floor", shape: Box(size: (60, 1, 60)), position: (0, -0.5, 0)),
        (name: "hero", position: (0, 0.9, 0), %s),
        %s
    ])]]):format(more or "", hero or "player: true, character: ()", entities)
end

local function walk_until(t, is_done)
    t:move(0, 1)
    t:wait_until(is_done, 4)
    t:move(0, 0)
end

test("coins and chips are counted, and the last chip works a switch", yard([[
    (prefab: "coin", on: "floor", position: (0, 0.5, -2), params: { "worth": 5 }),
    (prefab: "chip", on: "floor", position: (0, 0.5, -4), copies: Line(count: 2, to: (0, 0.5, -6))),
    (prefab: "all_found", switch: (sets: { "star.enabled": true })),
    (prefab: "exit", name: "star", on: "floor", position: (0, 0.5, -12), enabled: false, params: { "next": "next.ron" }),
]]), function(t)
    t:equal({ t:shown("coins"), t:shown("chips") }, { "Coins 0", "Chips 0 of 2" })
    walk_until(t, function() return level.state.chips == 2 end)
    t:equal({ level.state.coins, t:shown("coins"), level:find("star").enabled }, { 5, "Coins 5", true })
    assert(#t:sounds() >= 3)
    walk_until(t, function() return level.state.won end)
    t:wait_until(function() return not level:find("star") end, 2)
end)

test("an exit with no next level offers this one again", yard([[(prefab: "exit", position: (0, 1, -3))]]), function(t)
    walk_until(t, function() return level.state.won end)
    t:wait(2.5)
    t:choose("Play again")
    t:equal({ level.tick, level.player.controlled }, { 0, true })
end)

test("a hazard sends the player to the last checkpoint, and takes a life", yard([[
    (prefab: "checkpoint", on: "floor", position: (0, 0.5, -5)), (prefab: "hazard", on: "floor", position: (0, 0.5, -12)),
]], [[prefab: "player", params: { "lives": 2 }]]), function(t)
    walk_until(t, function() return t:shown("lives") == "Lives 1" end)
    t:near(level.player.position, vec(0, 1, -5), 0.15)
    walk_until(t, function() return t:shown("over") end)
    t:wait(2.1)
    t:equal(t:shown("lives"), "Lives 2")
end)

-- 12² / (2 × 9.81) = 7.34 m.
test("a spring throws at its speed", yard([[(prefab: "spring", on: "floor", position: (0, 0.5, -3), params: { "speed": 12 })]]), function(t)
    walk_until(t, function() return not level.player.grounded end)
    t:wait_until(function() return level.player.velocity.y <= 0 end, 2)
    t:near(level.player.position.y - 0.9, 7.34, 0.15)
end)

test("a launcher lands the player on something that moves", yard([[
    (prefab: "launcher", on: "floor", position: (0, 0.5, -3), params: { "to": "raft" }),
    (name: "raft", shape: Box(size: (8, 1, 8)), position: (0, 2, -25), velocity: (0.5, 0, 0)),
]]), function(t)
    walk_until(t, function() return not level.player.controlled end)
    t:wait_until(function() return level.player.base == level:find("raft") end, 3)
    assert(level.player.controlled)
end)

local GUARDED = yard([[
    (prefab: "enemy", name: "guard", position: (0, 0.5, -20), params: { "route": ["a", "b"] }),
    (name: "a", position: (-4, 0.5, -20)), (name: "b", position: (4, 0.5, -20)),
]], [[prefab: "player"]])

test("an enemy patrols, chases what it sees, and hurts", GUARDED, function(t)
    local guard, hero = level:find("guard"), level.player
    t:wait_until(function() return guard.position.x < -2.9 end, 4)
    t:wait_until(function() return guard.position.x > 2.9 end, 6)
    hero.position = vec(3, 0.9, -15)
    t:wait_until(function() return hero.state.health == 2 end, 3)
    t:wait(1)
    t:equal(hero.state.health, 2)
    t:wait_until(function() return hero.position:length() < 2 end, 8)
    t:equal(hero.state.health, 3)
end)

test("a jump on its head beats it", GUARDED, function(t)
    local guard, hero = level:find("guard"), level.player
    hero.position, hero.velocity = guard.position + vec(0, 2, 0), vec(0, -4, 0)
    t:wait_until(function() return not guard.alive end, 1)
    assert(hero.velocity.y > 0 and hero.state.health == 3)
end)

test("a sign talks, a pause does not end the talk, and a choice works its switch", yard([[
    (prefab: "sign", name: "sign", position: (0, 0, -1), switch: (sets: { "floor.glow": 1 }),
        params: { "pages": ["{jump} jumps", "Light?"], "choices": ["Yes", "No"] }),
    (prefab: "prompt"),
]], nil, [[script: "../../kit/pause.lua", actions: { "pause": ["Enter"] },]]), function(t)
    t:ticks(2)
    assert(t:shown("sign"):find("^E"))
    t:tap("magnet")
    t:equal({ t:shown("talk"), t:shown("prompt") }, { "Next", "Press Space / pad A to jump" })
    t:tap("pause")
    assert(level.paused)
    t:choose("Resume")
    t:choose("Next")
    t:choose("Yes")
    t:ticks(1)
    t:equal({ level:find("floor").glow, level.player.controlled }, { 1, true })
end)

test("the pause button also ends a pause", yard("", nil, [[script: "../../kit/pause.lua", actions: { "pause": ["Enter"] },]]), function(t)
    t:tap("pause")
    t:tap("pause")
    t:equal({ level.paused, t:shown("pause") }, { false })
end)

local SCENE = yard([[
    (prefab: "cutscene", position: (0, 0, -5), params: { "shots": ["a", "b"], "words": ["One", "Two"], "seconds": 1 }),
    (prefab: "shot", name: "a"), (prefab: "shot", name: "b"),
]])

test("a cut-scene shows each shot, and hands back", SCENE, function(t)
    walk_until(t, function() return not level.player.controlled end)
    t:equal({ level.camera.from, t:shown("words") }, { level:find("a"), "One" })
    t:wait(1.5)
    t:equal({ level.camera.from, t:shown("words") }, { level:find("b"), "Two" })
    t:wait(0.6)
    t:equal({ level.player.controlled, level.camera.from, t:shown("words") }, { true })
end)

test("a cut-scene can be skipped", SCENE, function(t)
    walk_until(t, function() return not level.player.controlled end)
    t:tap("jump")
    t:equal({ level.player.controlled, level.camera.from, t:shown("words") }, { true })
end)

test("a plate, a lever, a door and a camera zone", yard([[
    (prefab: "plate", on: "floor", position: (0, 0.5, -3), switch: (hold: 1, sets: { "door.lift": 3 })),
    (prefab: "door", name: "door", on: "floor", position: (0, 0.5, -8)),
    (prefab: "lever", name: "lever", on: "floor", position: (9, 0.5, 0)),
    (prefab: "camera_zone", name: "zone", position: (-9, 1, 0)),
]]), function(t)
    walk_until(t, function() return level.player.position.z < -9 end)
    local heard = {}
    for _, sound in ipairs(t:sounds()) do heard[sound.file:match("(%w+)%.ogg")] = true end
    t:equal(heard, { switch = true, rumble = true })

    level.player.position = vec(9, 0.9, 0.5)
    t:ticks(2)
    t:tap("magnet")
    t:wait(0.5)
    t:near(level:find("lever/arm").rotation.z, -35, 0.01)

    level.player.position = vec(-9, 0.9, 3)
    t:wait(1)
    t:equal(level.camera.from, level:find("zone/eye"))
    t:near(level.camera.from.position, level.player.position + vec(11, 2, 0), 0.05)
end)

test("a held stick keeps its way into a camera zone and out of it", yard([[(prefab: "camera_zone", position: (0, 1, -9))]]), function(t)
    walk_until(t, function() return level.player.position.z < -7 end)
    t:near(level.player.position.x, 0, 0.01)
    t:ticks(2)
    t:move(1, 0)
    t:wait_until(function() return level.player.position.z < -20 end, 4)
    t:near(level.player.position.x, 0, 0.01)
end)

local function has_control() return level.player.controlled and level.player.grounded end

test("a flight goes on without its launcher, and from the next one", yard([[
    (prefab: "launcher", name: "first", on: "floor", position: (0, 0.5, -3), params: { "to": "stop" }),
    (name: "stop", position: (0, 1, -15)), (name: "end", position: (15, 1, -15)),
    (prefab: "launcher", on: "floor", position: (0, 0.5, -15), params: { "to": "end" }),
]]), function(t)
    walk_until(t, function() return not level.player.controlled end)
    level:find("first"):despawn()
    t:wait_until(has_control, 3)
    t:near(level.player.position, vec(15, 0.9, -15), 0.05)
end)

test("a cut-scene that is disabled while it plays hands back", SCENE:gsub('prefab: "cutscene"', '%0, name: "scene"') .. "", function(t)
    walk_until(t, function() return not level.player.controlled end)
    level:find("scene").enabled = false
    t:wait_until(has_control, 3)
    t:equal(t:shown("words"), nil)
end)

test("a pickup with a switch is a key, and a plate that takes itself away stays on", yard([[
    (prefab: "coin", on: "floor", position: (0, 0.5, -3), switch: (hold: None, sets: { "floor.glow": 1 })),
    (prefab: "plate", name: "plate", on: "floor", position: (0, 0.5, -6), switch: (hold: None, sets: { "self.enabled": false, "floor.grip": 2 })),
]]), function(t)
    walk_until(t, function() return level.player.position.z < -9 end)
    t:during(0.5, function()
        t:equal({ level:find("floor").glow, level:find("floor").grip, level:find("plate").enabled }, { 1, 2, false })
    end)
    t:equal({ level.state.coins, #level:tagged("coin") }, { 1, 0 })
end)

test("a key that a switch has revealed is collected once", yard([[
    (prefab: "coin", name: "key", position: (0, 1, 0), enabled: false, switch: (hold: None, sets: { "floor.glow": 1 })),
    (name: "reveal", switch: (when: Manual, sets: { "key.enabled": true })),
]]), function(t)
    level:find("reveal").switch.on = true
    t:wait(1)
    t:equal({ level.state.coins, level:find("key").enabled, level:find("floor").glow }, { 1, false, 1 })
end)

test("a player who was carried out of bounds may stand there, and comes back from a fall", yard([[
    (prefab: "bounds", shape: Box(size: (20, 20, 20))),
]]), function(t)
    t:ticks(2)
    level.player.controlled, level.player.position = false, vec(20, 0.9, 0)
    t:ticks(3)
    level.player.controlled = true
    t:wait(6)
    t:near(level.player.position.x, 20, 0.01)
    level.player.position = vec(40, 0.9, 0)
    t:wait(5.5)
    t:near(level.player.position.x, 0, 0.01)
end)

test("a launcher may land the player on a spring", yard([[
    (prefab: "launcher", on: "floor", position: (0, 0.5, -3), params: { "to": "spring" }),
    (prefab: "spring", name: "spring", on: "floor", position: (0, 0.5, -20)),
]]), function(t)
    walk_until(t, function() return not level.player.controlled end)
    t:wait_until(function() return level.player.controlled and level.player.velocity.y > 14 end, 3)
end)

test("a camera zone that is disabled gives the stick back", yard([[(prefab: "camera_zone", name: "zone")]]), function(t)
    local before = level.camera.controls
    t:ticks(5)
    t:equal(level.camera.controls, "screen")
    level:find("zone").enabled = false
    t:ticks(3)
    t:equal(level.camera.controls, before)
end)
