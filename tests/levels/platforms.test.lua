local tilted = require("./tilted")
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local function mover(path)
    return 'Level(entities: [(name: "lift", position: (1, 0, 0), shape: Box(size: (1, 1, 1)), path: (' .. path .. "))])"
end

local function heights(name, path, samples, keys)
    test(name, mover(path), function(t)
        local lift = level:find("lift")
        for _, sample in ipairs(samples) do
            t:wait(sample[1] - level.time)
            t:near(lift.position, vec(1, sample[2], 0), 1e-3)
        end
        local reached = {}
        for _, event in ipairs(t:events("path_key", lift)) do
            reached[#reached + 1] = event.index .. "@" .. event.tick
        end
        t:equal(table.concat(reached, " "), keys)
    end)
end

local rise = "keys: [(time: 0), (time: 1, position: (0, 4, 0)), (time: 2, position: (0, 6, 0))]"
heights("ping-pong", rise, { { 1.5, 5 }, { 2.5, 5 }, { 3.5, 2 }, { 4.5, 2 } }, "2@60 3@120 2@180 1@240")
heights("once", rise .. ", repeat: Once", { { 2, 6 }, { 3, 6 } }, "2@60 3@120")
heights("loop", rise .. ", repeat: Loop", { { 2.5, 2 }, { 3.5, 5 } }, "2@60 3@120 1@121 2@180")
heights("backwards", rise .. ", repeat: Once, time: 2, speed: -2", { { 0.25, 5 }, { 2, 0 } }, "2@30 1@60")
heights("a repeated key is a wait", "keys: [(time: 0), (time: 1, position: (0, 4, 0)), (time: 2), (time: 3, position: (0, 0, 0))]",
    { { 1.5, 4 }, { 2.5, 2 } }, "2@60 3@120")
heights("waits at both ends are served once", "keys: [(time: 0, wait: 1), (time: 2, position: (0, 4, 0), wait: 1)]",
    { { 1, 0 }, { 1.5, 2 }, { 3, 4 }, { 3.5, 2 }, { 5, 0 }, { 5.5, 2 } }, "2@120 1@240")
for ease, quarter in pairs({ In = 1 / 16, Out = 7 / 16, InOut = 5 / 32 }) do
    heights("ease " .. ease, "keys: [(time: 0), (time: 1, position: (0, 1, 0), ease: " .. ease .. ")]", { { 0.25, quarter } }, "")
end

test("a smooth path has no corner at a key", mover([[curve: Smooth, repeat: Loop, keys: [(time: 0), (time: 1, position: (4, 4, 0)),
    (time: 3, position: (8, 0, 0)), (time: 4, position: (0, 0, 0))] ]]), function(t)
    local lift = level:find("lift")
    t:ticks(1)
    local last = lift.velocity
    t:during(9, function()
        t:near(lift.velocity, last, 1)
        last = lift.velocity
    end)
end)

test("a script plays, stops, hurries and sends a path", mover(rise .. ", playing: false"), function(t)
    local lift = level:find("lift")
    t:wait(1)
    t:equal(lift.path.time, 0)
    lift.path.speed, lift.path.playing = 2, true
    t:wait(0.25)
    t:near(lift.position.y, 2, 1e-3)
    for key, height in ipairs({ 0, 4, 6 }) do
        lift:move_to_key(key)
        t:wait(1.5)
        t:near(lift.position.y, height, 1e-4)
        t:equal(lift.path.playing, false)
    end
    lift.path.time = 0.5
    t:near(lift.position.y, 2, 1e-4)
end)

test("keys are in the entity's own frame", [[Level(entities: [
    (name: "door", position: (5, 0, 0), rotation: (0, 90, 0), path: (keys: [(time: 0), (time: 1, position: (0, 0, -2), rotation: (0, 90, 0))])),
])]], function(t)
    t:wait(1)
    t:near(level:find("door").position, vec(3, 0, 0), 1e-4)
    t:near(level:find("door").forward, vec(0, 0, 1), 1e-4)
end)

local function conveyor(name, position, velocity)
    return box(name, position, "10, 1, 10", "path: (keys: [(time: 0), (time: 10, position: (" .. velocity .. "))])")
end

for _, travel in ipairs({ "50, 0, 20", "30, 40, 0", "0, 80, 0" }) do
    tilted.rates("a standing jump on a deck that goes " .. travel .. " lands where it left", conveyor("deck", "0, -0.5, 0", travel) .. hero(), function(t, v)
        local deck = level:find("deck")
        t:wait(0.5)
        local start, top = deck:to_local(v.hero.position), 0
        t:press("jump")
        t:during(1.5, function()
            local at = deck:to_local(v.hero.position)
            top = math.max(top, at.y - start.y)
            t:near(vec(at.x, 0, at.z), vec(start.x, 0, start.z), 0.005)
        end)
        t:near(top, 1.8, 0.01)
        t:near(deck:to_local(v.hero.position), start, 0.005)
        t:equal(#t:events("landed", v.hero), 1)
    end)
end

tilted.turned("a jump from a sinking lift drops its downward speed", conveyor("deck", "0, -0.5, 0", "0, -30, 0") .. hero(), function(t, v)
    t:wait(0.5)
    t:near(v.speed(), vec(0, -3, 0), 0.005)
    t:press("jump")
    t:wait(0.1)
    t:near(v.speed(), vec(0, 5, 0), 0.01)
end)

local function smoothly(t, v, seconds)
    t:ticks(1)
    local last, before = v.hero.position, v.hero.velocity
    t:during(seconds, function()
        local moved = (v.hero.position - last) * 60
        local change = v.frame:to_local(moved - before)
        assert(vec(change.x, 0, change.z):length() < 40 / 60 + 0.05, "jerked by " .. change)
        last, before = v.hero.position, moved
    end)
end

tilted.turned("landing on a moving deck gives no jerk", conveyor("deck", "0, -0.5, 0", "40, 0, 0") .. hero("3, 2, 0"), function(t, v)
    smoothly(t, v, 1.5)
    t:near(v.speed(), vec(4, 0, 0), 0.005)
end)

tilted.turned("stepping from one base to another gives no jerk", box("quay", "0, -0.5, 0", "40, 1, 4")
    .. conveyor("deck", "0, -0.5, -7", "40, 0, 0") .. hero(), function(t, v)
    t:move(0, 0.5)
    smoothly(t, v, 1.5)
    t:equal(v.hero.base, level:find("deck"))
    t:near(v.speed(), vec(4, 0, -3), 0.005)
end)

tilted.turned("a platform on a platform carries its rider exactly", [[
    (name: "wheel", @ spin: (0, 50, 0), path: (keys: [(time: 0), (time: 2, position: (6, 3, 0))])),
    (name: "deck", parent: "wheel", position: (5, -0.5, 0), shape: Cylinder(radius: 2, height: 1), spin: (0, -130, 0)),]]
    .. hero("6, 1, 0"), function(t, v)
    local deck = level:find("deck")
    local place, nose = deck:to_local(v.hero.position), deck:to_local(v.hero.position + v.hero.forward)
    t:during(20, function()
        t:near(deck:to_local(v.hero.position), place, 1e-4)
        t:near(deck:to_local(v.hero.position + v.hero.forward), nose, 0.005)
    end)
end)

tilted.turned("a rocking deck does not walk its rider off", box("deck", "0, -0.5, 0", "10, 1, 10",
    "path: (keys: [(time: 0), (time: 1, rotation: (20, 0, 15))])") .. hero("2, 1, 1"), function(t, v)
    local deck = level:find("deck")
    local place = deck:to_local(v.hero.position)
    t:during(20, function() t:near(v.frame:to_local(v.hero.up), vec(0, 1, 0), 1e-3) end)
    t:near(deck:to_local(v.hero.position), place, 0.005)
end)

tilted.turned("a rider is scraped off by a wall", conveyor("deck", "0, -0.5, 0", "0, 0, -40") .. box("beam", "0, 1, -2", "20, 1, 0.05") .. hero(), function(t, v)
    t:during(1.5, function() assert(v.place().z > -1.58) end)
    t:near(v.place(level:find("deck")).z, -6, 1e-3)
end)

test("riding a free body", [[Level(gravity: (0, 0, 0), entities: [
    (name: "moon", velocity: (4, 1, 0), shape: Sphere(radius: 5), body: (mass: 1000), field: (source: Point)),
    (name: "hero", position: (0, 5.95, 0), character: (), player: true),
])]], function(t)
    local moon, rider = level:find("moon"), level:find("hero")
    moon.angular_velocity = vec(10, 30, 20)
    t:wait(0.5)
    local place = moon:to_local(rider.position)
    t:during(10, function() t:near(moon:to_local(rider.position), place, 0.001) end)
    t:press("jump")
    t:wait(3)
    t:equal(rider.base, moon)
    t:near(moon.velocity, vec(4, 1, 0), 1e-3)
end)

local function squeezer(blocked)
    return floor .. box("roof", "0, 4.5, 0", "6, 1, 6") .. hero("0, 1.1, 0")
        .. box("lift", "0, 0.05, 0", "3, 0.1, 3", "path: (blocked: " .. blocked .. ", keys: [(time: 0), (time: 2, position: (0, 4, 0))])")
end

tilted.rates("a lift stops under a roof, and goes on when its rider crouches", squeezer("Stop"), function(t, v)
    local lift = level:find("lift")
    t:wait(3)
    t:near(v.place(lift).y, 4 - 1.82 - 0.05, 2 / level.tick_rate + 0.015)
    t:equal(v.hero.base, lift)
    t:press("crouch")
    t:wait(1)
    t:near(v.place(lift).y, 4 - 1.02 - 0.05, 2 / level.tick_rate + 0.015)
    t:equal(#t:events("crushed", v.hero), 0)
end)

tilted.turned("a lift turns back at a roof", squeezer("Reverse"), function(t, v)
    local top = 0
    t:during(2.05, function() top = math.max(top, v.place().y) end)
    t:near(top, 3.09, 0.05)
    t:near(v.place().y, 1.01, 0.15)
end)

tilted.turned("a crushing lift pushes nobody through the roof", squeezer("Crush"), function(t, v)
    t:during(2, function() assert(v.place().y < 3.11) end)
    t:equal(#t:events("crushed", v.hero), 1)
    t:equal(t:events("crushed", v.hero)[1].other, level:find("lift"))
end)

for name, actor in pairs({
    character = "character: ()", ball = "shape: Sphere(radius: 0.1), body: ()", crate = "shape: Box(size: (0.3, 0.3, 0.3)), body: ()",
    shot = "shape: Sphere(radius: 0.1), mode: Projectile",
}) do
    for _, speeds in ipairs({ { 0, 100 }, { -150, 1 }, { -150, 60 }, { -150, 0 }, { 20, 60 } }) do
        test(string.format("a %s at %d m/s does not cross a thin wall at %d m/s", name, speeds[1], speeds[2]), string.format([[
        Level(gravity: (0, 0, 0), entities: [
            (name: "wall", position: (-7.3, 0, 0), shape: Box(size: (0.02, 80, 80)), path: (keys: [(time: 0), (time: 2, position: (%d, 0, 0))])),
            (name: "actor", velocity: (%d, 0, 0), %s),
        ])]], speeds[2] * 2, speeds[1], actor), function(t)
            local wall, it = level:find("wall"), level:find("actor")
            t:during(0.5, function() assert(it.position.x > wall.position.x, "crossed it") end)
            assert(#t:events("bump", it) > 0)
        end)
    end
    for _, speeds in ipairs({ { 0, 200 }, { -200, 0 }, { -100, 100 } }) do
        test(string.format("a %s at %d m/s touches a thin trigger at %d m/s", name, speeds[1], speeds[2]), string.format([[
        Level(gravity: (0, 0, 0), entities: [
            (name: "gate", position: (-128.3, 0, 0), velocity: (%d, 0, 0), shape: Box(size: (0.02, 8, 8)), solid: false),
            (name: "actor", velocity: (%d, 0, 0), %s),
        ])]], speeds[2], speeds[1], actor), function(t)
            t:wait(1)
            t:equal(#t:events("touch", level:find("gate")), 1)
            t:equal(#t:events("untouch", level:find("actor")), 1)
        end)
    end
end

test("a fast ball keeps its bounce off a moving wall", [[Level(gravity: (0, 0, 0), entities: [
    (position: (-7.3, 0, 0), velocity: (10, 0, 0), shape: Box(size: (0.02, 8, 8))),
    (name: "ball", velocity: (-50, 0, 0), shape: Sphere(radius: 0.1), body: (), bounce: 1),
])]], function(t)
    t:wait(0.5)
    t:near(level:find("ball").velocity, vec(70, 0, 0), 0.5)
end)

for _, spin in ipairs({ 4, 45, 180 }) do
    test("a rider keeps its place on a turntable that leans in a planet's gravity, at " .. spin, ([[Level(entities: [
        (field: (source: Point)),
        (name: "disc", position: (0, 13, -8), shape: Cylinder(radius: 2.5, height: 0.3), spin: (0, %s, 0)),
        (name: "hero", player: true, character: (), position: (-1, 14.2, -8)),
    ])]]):format(spin), function(t)
        local rider, disc = level.player, level:find("disc")
        -- The centre of the capsule's lower cap, which leaning does not move.
        local function foot() return disc:to_local(rider.position - rider.up * 0.5) end
        t:wait(2)
        local place = foot()
        t:during(100, function() t:near(foot(), place, 0.005) end)
    end)
end

test("a checkpoint moves with the deck that it was set on", [[Level(entities: [
    (name: "deck", position: (0, -0.5, 0), shape: Box(size: (4, 1, 4)), velocity: (4, 0, 0)),
    (name: "hero", player: true, character: (), position: (1, 0.9, 0)),
])]], function(t)
    local rider, deck = level.player, level:find("deck")
    t:wait(0.5)
    rider:set_checkpoint()
    t:move(0, 1)
    t:wait(3)
    t:move(0, 0)
    rider:respawn()
    t:wait(1)
    t:near(deck:to_local(rider.position), vec(1, 1.4, 0), 0.02)
end)

local deck = '(name: "deck", position: (0, -0.5, 0), shape: Box(size: (8, 1, 8)), %s),'
local crate = '(name: "crate", position: (%s, 0.5, 0), shape: Box(size: (2, 1, 2)), body: (mass: 50)),'

for _, rate in ipairs({ 30, 60, 240 }) do
    local text = "Level(tick_rate: " .. rate .. ", entities: [" .. deck .. crate:format(2.5) .. "])"
    test("a crate keeps its place on a turntable at " .. rate .. " Hz", text:format("spin: (0, 45, 0)"), function(t)
        local function place() return level:find("deck"):to_local(level:find("crate").position) end
        t:wait(2)
        local before = place()
        t:wait(20)
        t:near(place(), before, 0.01)
    end)
    -- Friction gives 4.9 m/s², and 100°/s at 2.5 m needs 7.6.
    test("and is flung off one that is too fast at " .. rate .. " Hz", text:format("spin: (0, 100, 0)"), function(t)
        t:wait_until(function() return level:find("crate").position.y < -1 end, 6)
    end)
end

local function crate_on_lift(blocked)
    return "Level(entities: [" .. crate:format(0)
        .. deck:format("path: (blocked: " .. blocked .. ", repeat: Once, keys: [(time: 0), (time: 2, position: (0, 2.9, 0))])")
        .. '(position: (0, 5.1, 0), shape: Box(size: (9, 0.2, 9))), (name: "hero", character: (), position: (0, 1.9, 0))])'
end

test("a lift stops for a rider who stands on a crate", crate_on_lift("Stop"), function(t)
    local rider, under = level:find("hero"), level:find("crate")
    t:during(4, function() t:near(rider.position.y - under.position.y, 1.4, 0.04) end)
    t:near(rider.position.y, 5 - 0.9, 0.05)
end)

test("or crushes them, once", crate_on_lift("Crush"), function(t)
    t:wait(4)
    t:equal(#t:events("crushed", level:find("hero")), 1)
end)

test("on_tick sees how fast a deck goes, and keeping a rider's velocity changes nothing",
    "Level(entities: [" .. deck:format("path: (keys: [(time: 0), (time: 10, position: (100, 0, 0))])")
        .. '(name: "hero", character: (), position: (0, 0.9, 0), script: "steady.lua")])', function(t)
    local rider = level:find("hero")
    t:wait(2)
    t:near(rider.state.base_velocity, vec(10, 0, 0), 0.01)
    t:near(level:find("deck"):to_local(rider.position).x, 0, 0.01)
    rider.mode = "flying"
    t:ticks(1)
    rider.mode = "walking"
    t:wait(1)
    t:near(level:find("deck"):to_local(rider.position).x, 0, 0.05)
end)
