-- Each of the puppet's clips raises it by two metres: `wave` in a second, and the others in half of one.
local function stage(keys, more)
    return [[Level(entities: [
        (shape: Box(size: (200, 1, 200)), position: (0, -0.5, 0)),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0),
            model: (file: "../fixtures/art/puppet.gltf", ]] .. keys .. ")), " .. (more or "") .. "])"
end

local ALL = stage([[clips: {
    "idle": "stand", "run": "walk", "jump": "leap", "fall": "drop", "crouch": "duck", "swim": "paddle" }]],
    "(shape: Box(size: (9, 9, 9)), position: (50, 20, 0), water: ())")

local function clips_during(t, seconds)
    local seen = {}
    t:during(seconds, function()
        if seen[#seen] ~= level.player.playing then
            table.insert(seen, level.player.playing)
        end
    end)
    return seen
end

local function refusal(work)
    local is_fine, problem = pcall(work)
    assert(not is_fine, "it was allowed")
    return tostring(problem)
end

test("each gait has its clip", ALL, function(t)
    t:equal(clips_during(t, 0.2), { "stand" })
    t:press("jump")
    t:equal(clips_during(t, 2), { "leap", "drop", "stand" })
    t:move(1, 0)
    t:wait(0.2)
    t:equal(clips_during(t, 0.5), { "walk" })
    t:press("crouch")
    t:equal(clips_during(t, 0.2), { "duck" })
    level.player.position = vec(50, 20, 0)
    t:wait(0.1)
    t:equal(level.player.playing, "paddle")
end)

test("a gait with no clip borrows the nearest", stage('clips: { "idle": "stand", "run": "walk" }'), function(t)
    t:press("jump")
    t:equal(clips_during(t, 2), { "walk", "stand" })
    t:press("crouch")
    t:equal(clips_during(t, 0.2), { "stand" })
end)

test("a script's clip takes over for its length, and hands back to what it is doing then", ALL, function(t)
    level.player:animate("wave", { speed = -2 })
    t:move(1, 0)
    t:equal(clips_during(t, 1), { "wave", "walk" })
    t:equal(t:events("animation_end", level.player), { { tick = 30, clip = "wave" } })
end)

test("a loop has no end, until it is stopped", stage('animation: "stand"'), function(t)
    level.player:animate("wave", { loop = true })
    t:equal(clips_during(t, 3), { "wave" })
    level.player:animate()
    t:equal(level.player.playing, "stand")
    t:equal(t:events("animation_end", level.player), {})
end)

test("with nothing to hand back to, it holds its last pose", stage(""), function(t)
    t:equal(level.player.playing, nil)
    level.player:animate("wave")
    t:equal(clips_during(t, 3), { "wave" })
    t:equal(#t:events("animation_end", level.player), 1)
end)

test("keys change the clip, and a slip changes nothing", stage('animation: "stand"'), function(t)
    local hero = level.player
    hero.model.animation = "walk"
    assert(refusal(function() hero.model.animation = "wlak" end):find("did you mean `walk`"))
    assert(refusal(function() hero:animate("wvae") end):find("did you mean `wave`"))
    assert(refusal(function() hero.model.node = "boddy" end):find("did you mean `body`"))
    assert(refusal(function() hero.texture = "../fixtures/art/tone.ogg" end):find("not a PNG"))
    assert(refusal(function() level.music = { file = "../fixtures/art/puppet.gltf" } end):find("not Ogg"))
    assert(refusal(function() hero:burst(3) end):find("no `emitter`"))
    t:equal(hero.playing, "walk")
    hero:animate("wave")
    hero.model = nil
    t:wait(2)
    t:equal(hero.playing, nil)
end)

test("a test hears each sound once, with its tick and source", stage(""), function(t)
    t:ticks(3)
    level.player:play_sound("../fixtures/art/tone.ogg", { volume = 0.5, pitch = 2 })
    t:ticks(2)
    level:play_sound("../fixtures/art/tone.mp3")
    t:ticks(2)
    assert(refusal(function() level:play_sound("../fixtures/art/tnoe.ogg") end):find("did you mean `tone.ogg`"))
    t:equal(t:sounds(), {
        { tick = 3, file = "../fixtures/art/tone.ogg", entity = level.player },
        { tick = 5, file = "../fixtures/art/tone.mp3" },
    })
end)

test("`scale` changes nothing but the picture", stage(""), function(t)
    level.player.scale = vec(3, 0.2, 3)
    t:wait(0.5)
    t:near(level.player.position.y, 0.9, 0.02)
end)

local NODE = 'Level(entities: [(shape: Mesh(file: "../fixtures/art/puppet.gltf", node: "body"))])'
test("a node collides", NODE, function(t)
    t:near(level:raycast(vec(0, 0.5, 3), vec(0, 0, -1), 9).distance, 3, 0.001)
end)
