local tilted = require("./tilted")
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local MODES = { "still", "walking", "falling", "swimming", "flying", "rotating", "projectile", "interpolating", "moving_brush", "spider", "trailer" }

tilted.turned("a character goes from any mode to any other without a jump", floor .. '(name: "post", @ position: (0, 0.91, 0)),'
    .. hero(nil, nil, 'spin: (0, 30, 0), follow: (owner: "post"), path: (keys: [(time: 0), (time: 9, position: (0, 0.1, 0))])'), function(t, v)
    for _, from in ipairs(MODES) do
        for _, to in ipairs(MODES) do
            v.hero.mode = from
            t:ticks(2)
            v.hero.mode = to
            t:ticks(2)
            t:near(v.place(), vec(0, 0.91, 0), 0.1)
        end
    end
    v.hero.mode = "walking"
    t:move(1, 0)
    t:wait(1)
    t:near(v.hero.velocity:length(), 6, 1e-3)
end)

test("a mode that cannot be taken says what is lacking", 'Level(entities: [(name: "rock", shape: Sphere(radius: 1))])', function(t)
    local rock = level:find("rock")
    for mode, lacks in pairs({ walking = "character", spider = "character", swimming = "character", falling = "body", flying = "body",
        rolling = "body", rotating = "spin", moving_brush = "path", interpolating = "path", trailer = "follow" }) do
        local ok, message = pcall(function() rock.mode = mode end)
        assert(not ok and message:find("`" .. lacks .. "`"), message)
        t:equal(rock.mode, "still")
    end
end)

tilted.turned("a body can be frozen, carried, and dropped", floor .. hero() .. box("crate", "0, 5, -2", "1, 1, 1", "body: ()"), function(t, v)
    local crate = level:find("crate")
    crate.mode = "still"
    crate.parent = v.hero
    t:move(0, 1)
    t:during(1, function() t:near(v.place(crate) - v.place(), vec(0, 4.09, -2), 1e-3) end)
    crate.mode = "falling"
    t:near(v.speed(crate), vec(0, 0, -6), 0.01)
    t:move(0, 0)
    t:wait(4)
    t:near(v.place(crate).y, 0.5, 0.01)
    t:equal(#t:events("mode_changed", crate), 2)
end)

local function pool(buoyancy)
    return box("pool", "0, -5, 0", "20, 10, 20", "water: (buoyancy: " .. buoyancy .. ")")
end

for _, buoyancy in ipairs({ 1, 1.5, 3 }) do
    tilted.rates("a swimmer floats at buoyancy " .. buoyancy, pool(buoyancy) .. hero("0, 1, 0"), function(t, v)
        t:wait(1)
        t:press("jump")
        t:wait(6)
        local changes = #t:events("mode_changed", v.hero)
        t:during(2, function() t:near(v.place().y, -0.2, 0.2) end)
        t:equal(v.hero.mode, "swimming")
        t:equal(#t:events("mode_changed", v.hero), changes)
    end)
end

tilted.turned("a ball floats half out at buoyancy 2, and sleeps", pool(2) .. '(name: "ball", @ position: (0, -4, 0), shape: Sphere(radius: 0.5), body: ()),', function(t, v)
    t:wait(12)
    t:near(v.place(level:find("ball")), vec(0, 0, 0), 0.02)
    assert(level:find("ball").asleep)
    level:find("pool").local_position = vec(0, -4, 0)
    t:wait(8)
    t:near(v.place(level:find("ball")).y, 1, 0.02)
end)

tilted.turned("diving, swimming, and climbing out", pool(1) .. box("bank", "0, -4.7, -15", "20, 10, 10") .. hero("0, -0.3, 0"), function(t, v)
    t:press("crouch")
    t:wait(0.5)
    t:near(v.speed(), vec(0, -4, 0), 0.05)
    t:release("crouch")
    t:press("jump")
    t:wait(2)
    t:release("jump")
    t:move(0, 1)
    t:wait_until(function() return v.hero.mode == "walking" end, 5)
    t:equal(v.hero.base, level:find("bank"))
end)

test("swimming round a ball of water", [[Level(entities: [
    (shape: Sphere(radius: 3), field: (source: Point)),
    (shape: Sphere(radius: 8), water: (buoyancy: 1.5)),
    (name: "hero", position: (0, 7.7, 0), character: (), player: true),
])]], function(t)
    local swimmer, lowest = level:find("hero"), 0
    t:move(0, 1)
    t:during(14, function()
        t:equal(swimmer.mode, "swimming")
        t:near(swimmer.position:length(), 7.75, 0.2)
        lowest = math.min(lowest, swimmer.position.y)
    end)
    assert(lowest < -7.5)
end)

tilted.turned("flying goes where it looks, and still collides", floor .. hero("0, 5, 0", nil, "mode: Flying"), function(t, v)
    t:look(90, -30)
    t:move(0, 1)
    t:wait(0.5)
    t:near(v.speed(), vec(6 * math.cos(math.rad(30)), -3, 0), 0.01)
    t:wait(2)
    t:near(v.place().y, 0.91, 0.005)
    t:equal(v.hero.mode, "flying")
end)

tilted.turned("a projectile stops at a wall, or bounces", box("wall", "0, 0, -10", "9, 9, 0.02")
    .. '(name: "dart", @ shape: Box(size: (0.1, 0.1, 1)), mode: Projectile), (name: "puck", @ position: (2, 0, 0), shape: Sphere(radius: 0.2), mode: Projectile, bounce: 0.5),', function(t, v)
    local dart, puck = level:find("dart"), level:find("puck")
    dart.velocity, puck.velocity = dart.forward * 900, dart.forward * 40
    t:wait(1)
    t:near(v.place(dart), vec(0, 0, -9.48), 0.005)
    t:near(v.speed(puck), vec(0, 0, 20), 0.01)
    for _, shot in ipairs({ dart, puck }) do
        t:equal(#t:events("hit_wall", shot), 1)
        t:equal(#t:events("bump", shot), 1)
    end
end)

tilted.rates("a ball jumps v²/2g, once", floor .. '(name: "hero", @ position: (0, 0.5, 0), shape: Sphere(radius: 0.5), body: (), player: true),', function(t, v)
    t:wait(2)
    local top = 0
    t:tap("jump")
    t:wait(0.2)
    t:tap("jump")
    t:during(1.5, function() top = math.max(top, v.place().y) end)
    t:near(top, 2.3, 0.04)
    t:equal(#t:events("landed", v.hero), 2)
end)

local room = floor .. box("far", "0, 3, -3.5", "9, 6, 1") .. box("roof", "0, 6.5, 0", "9, 1, 9") .. box("near", "0, 3, 3.5", "9, 6, 1")
local function laps(t, v, up_of, seconds)
    t:move(0, 1)
    for _ = 1, 2 do
        for _, up in ipairs({ vec(0, 0, 1), vec(0, -1, 0), vec(0, 0, -1), vec(0, 1, 0) }) do
            local reversals, last = 0, up_of():dot(up)
            t:wait_until(function()
                local now = up_of():dot(up)
                reversals, last = reversals + (now < last - 0.05 and 1 or 0), now
                return now > 0.99
            end, seconds)
            t:equal(reversals, 0)
        end
    end
    t:near(v.place().x, 0, 0.2)
end

tilted.rates("a spider laps the inside of a room", room .. hero(nil, nil, "mode: Spider"), function(t, v)
    laps(t, v, function() return v.frame:to_local(v.hero.up) end, 1.5)
end)

for name, clinger in pairs({
    ball = '(name: "hero", @ position: (0, 0.5, 0), shape: Sphere(radius: 0.5), body: (), player: true, magnet: ()),',
    character = hero(nil, nil, "magnet: ()"),
}) do
    local shell = '(@ position: (0, 3, 0), shape: Box(size: (9, 6, 6)), hollow: true),'
    local slab = box("slab", "0, -1, 0", "9, 2, 6")
    for place, solids in pairs({ ["a room of boxes"] = room, ["a hollow box"] = shell }) do
        tilted.rates("a magnet " .. name .. " laps " .. place .. " without shuddering", solids .. clinger, function(t, v)
            t:wait(0.2)
            t:tap("magnet")
            laps(t, v, function() return v.frame:to_local(v.hero.gravity) / -20 end, 2)
        end)
    end
    tilted.rates("a magnet " .. name .. " rounds outer edges, jumps, and lets go", slab .. clinger, function(t, v)
        t:wait(0.2)
        t:tap("magnet")
        t:move(0, 0.5)
        t:wait_until(function() return v.place().y < -2.2 and v.place().z > -1 end, 6)
        t:move(0, 0.01)
        t:wait(0.3)
        local start, lowest = v.place().y, 0
        t:press("jump")
        t:during(0.5, function() lowest = math.min(lowest, v.place().y) end)
        t:near(start - lowest, 36 / 40, 0.06)
        t:tap("magnet")
        t:wait(2)
        assert(v.place().y < -6)
        t:equal(#t:events("magnet_on", v.hero), 1)
        t:equal(#t:events("magnet_off", v.hero), 1)
    end)
    tilted.turned("a magnet " .. name .. " stays on a source that moves and turns over", box("slab", "0, -1, 0", "9, 2, 9",
        "friction: 2, path: (keys: [(time: 0), (time: 4, position: (3, 0, 0), rotation: (180, 0, 0), ease: InOut)], repeat: Once)") .. clinger, function(t, v)
        t:wait(0.2)
        assert(v.hero:engage_magnet())
        t:wait(4.5)
        t:equal(level:raycast(v.hero.position, v.hero.gravity, 0.95).entity, level:find("slab"))
        level:find("slab"):despawn()
        t:equal(v.hero.magnet.attached_to, nil)
        t:ticks(1)
        t:equal(t:events("magnet_off", v.hero)[1].other.name, "slab")
    end)
end

test("a magnet searches only at its refresh interval", [[Level(entities: [
    (position: (0, -0.5, 0), shape: Box(size: (40, 1, 40))),
    (name: "ball", position: (0, 0.5, 0), shape: Sphere(radius: 0.5), body: (), magnet: (refresh: 0.5, window: None)),
])]], function(t)
    local ball = level:find("ball")
    t:wait(0.2)
    ball:engage_magnet()
    t:ticks(1)
    ball.position = vec(3, 4, 0)
    t:near(ball.gravity, vec(-12, -16, 0), 0.01)
    t:wait(0.55)
    t:near(ball.gravity:normalized(), vec(0, -1, 0), 0.3)
end)

test("a chain of trailers has no lag, whatever its order", [[Level(entities: [
    (name: "third", follow: (owner: "second", local_offset: (0, 0, 1), same_rotation: true)),
    (name: "second", follow: (owner: "first", local_offset: (0, 0, 1), same_rotation: true)),
    (name: "first", shape: Box(size: (1, 1, 1)), body: ()),
])]], function(t)
    local first = level:find("first")
    first.angular_velocity = vec(0, 200, 0)
    t:during(1, function() t:near(level:find("third").position, first:to_world(vec(0, 0, 2)), 1e-4) end)
end)

tilted.turned("an interpolating player passes through walls and still touches triggers", box("wall", "0, 0, -3", "9, 9, 1")
    .. box("gate", "0, 0, -6", "9, 9, 1", "solid: false")
    .. hero("0, 0, 0", nil, "mode: Interpolating, path: (keys: [(time: 0), (time: 1, position: (0, 0, -9))], repeat: Once)"), function(t, v)
    t:wait(1.5)
    t:near(v.place(), vec(0, 0, -9), 1e-3)
    t:equal(#t:events("bump", v.hero), 0)
    t:equal(#t:events("touch", v.hero), 1)
end)

for flags, outcome in pairs({
    [""] = "block block", ["blocks_players: false"] = "touch block", ["blocks_actors: false"] = "block touch", ["actors: false"] = "pass pass",
}) do
    for name, actor in pairs({ character = "character: ()", body = "shape: Sphere(radius: 0.4), body: ()" }) do
        test("a wall with collide: (" .. flags .. ") and a " .. name, [[Level(gravity: (0, 0, 0), entities: [
            (position: (3, 0, 0), shape: Box(size: (1, 20, 20)), collide: (]] .. flags .. [[)),
            (name: "player", velocity: (5, 0, 0), player: true, ]] .. actor .. [[),
            (name: "other", position: (0, 0, 4), velocity: (5, 0, 0), ]] .. actor .. [[),
            (name: "ghost", position: (0, 0, -4), velocity: (5, 0, 0), collide: (world: false), ]] .. actor .. [[),
        ])]], function(t)
            t:wait(2)
            local function result(who)
                local it = level:find(who)
                local bumps, touches = #t:events("bump", it), #t:events("touch", it)
                t:equal(it.position.x < 3, bumps == 1)
                return bumps == 1 and "block" or touches == 1 and "touch" or "pass"
            end
            t:equal(result("player") .. " " .. result("other"), outcome)
            t:near(level:find("ghost").position.x, 10, 0.01)
        end)
    end
end

test("every touch gets its untouch", [[Level(gravity: (0, 0, 0), entities: [
    (name: "zone", shape: Box(size: (4, 4, 4)), solid: false),
    (name: "between", position: (10, 0, 0), shape: Box(size: (4, 4, 4)), solid: false),
    (name: "crate", shape: Box(size: (1, 1, 1)), body: ()),
])]], function(t)
    local zone, crate = level:find("zone"), level:find("crate")
    local function counts(touches, untouches)
        t:wait(1)
        for _, entity in ipairs({ zone, crate }) do
            t:equal({ #t:events("touch", entity), #t:events("untouch", entity) }, { touches, untouches })
        end
    end
    counts(1, 0)
    assert(crate.asleep)
    zone.shape.size = vec(3, 3, 3)
    counts(1, 0)
    crate.position = vec(20, 0, 0)
    counts(1, 1)
    zone.position = vec(20, 0, 0)
    counts(2, 1)
    zone.collide.actors = false
    counts(2, 2)
    zone.collide.actors = true
    counts(3, 2)
    zone:despawn()
    counts(3, 3)
end)

test("a projectile passes through its shooter and strikes the next character", [[Level(
    prefabs: { "shot": (shape: Sphere(radius: 0.1), mode: Projectile) },
    entities: [
        (position: (0, -0.5, 0), shape: Box(size: (40, 1, 40))),
        (name: "hero", character: (), position: (0, 0.9, 0)),
        (name: "foe", character: (), position: (0, 0.9, -6)),
    ],
)]], function(t)
    local shooter = level:find("hero")
    local start = shooter.position
    local shot = level:spawn("shot", { parent = shooter, position = start, velocity = vec(0, 0, -20) })
    t:wait(1)
    t:near(shooter.position, start, 1e-4)
    t:equal(t:events("hit_wall", shot)[1].other, level:find("foe"))
end)

for _, speed in ipairs({ 5, 60, 900 }) do
    test("a ball that is knocked aside at " .. speed .. " m/s stops at a thin wall that no body has been near", ([[Level(
        gravity: (0, 0, 0),
        entities: [
            (name: "wall", position: (0, 5, 0), shape: Box(size: (400, 0.05, 400))),
            (name: "ball", shape: Sphere(radius: 0.25), body: (mass: 0.1)),
            (position: (-0.36, -0.36, 0), shape: Sphere(radius: 0.25), body: (mass: 0.1), velocity: (%s, 0, 0)),
        ],
    )]]):format(speed), function(t)
        local ball = level:find("ball")
        t:wait_until(function()
            assert(ball.position.y < 5, "it went through")
            return #t:events("bump", level:find("wall")) > 0
        end, 6)
    end)
end

test("far scenery that is moved under a body, or removed, is felt at once", [[Level(entities: [
    (name: "floor", position: (100, 0, 0), shape: Box(size: (4, 1, 4))),
    (name: "gone", position: (0, -30, 0), shape: Box(size: (4, 1, 4))),
    (name: "ball", position: (0, 2, 0), shape: Sphere(radius: 0.5), body: ()),
])]], function(t)
    local ball = level:find("ball")
    t:ticks(1)
    level:find("floor").position = vec(0, 0, 0)
    level:find("gone"):despawn()
    t:wait(2)
    t:near(ball.position.y, 1, 0.01)
    level:find("floor"):despawn()
    t:wait(3)
    t:near(ball.position.y, 1 - 9.81 * 9 / 2, 0.5)
end)

for _, can_sleep in ipairs({ "true", "false" }) do
    local function resting(name, tilt, body)
        test(name .. ", with can_sleep " .. can_sleep, ([[Level(
            prefabs: { "pond": (shape: Box(size: (9, 9, 9)), water: (buoyancy: 2)) },
            entities: [
                (name: "world", rotation: (0, 0, %s)),
                (name: "floor", parent: "world", position: (8, -0.5, 0), shape: Box(size: (30, 1, 30)), friction: 1),
                (name: "crate", parent: "world", position: (0, 0.5, 0), shape: Box(size: (1, 1, 1)), friction: 0,
                    body: (can_sleep: %s)),
            ],
        )]]):format(tilt, can_sleep), function(t)
            t:wait(3)
            body(t, level:find("crate"), level:find("floor"))
        end)
    end
    resting("a resting crate falls when its floor shrinks away, and lands when it returns", 0, function(t, crate, ground)
        ground.shape.size = vec(2, 1, 2)
        t:wait(0.5)
        t:near(crate.velocity.y, -9.81 / 2, 0.01)
        ground.position, ground.shape.size = vec(0, -5, 0), vec(30, 1, 30)
        t:wait(2)
        t:equal(#t:events("landed", crate), 2)
    end)
    resting("it rises with a floor that grows, which is no new bump", 0, function(t, crate, ground)
        ground.shape.size = vec(30, 1.2, 30)
        t:wait(2)
        t:near(crate.position.y, 0.6, 0.01)
        t:equal(#t:events("bump", crate), 1)
    end)
    resting("it slides when its slope turns to ice", 15, function(t, crate, ground)
        ground.friction = 0
        t:wait(1)
        t:near(crate.velocity:length(), 9.81 * math.sin(math.rad(15)), 0.05)
    end)
    resting("it floats in water that is spawned round it", 0, function(t, crate)
        level:spawn("pond")
        t:wait(6)
        t:near(crate.position.y, 4.5, 0.1)
    end)
end

for heading = 0, 80, 20 do
    test("a spider rounds a thin plate at 30 Hz, heading " .. heading, ([[Level(tick_rate: 30, entities: [
        (shape: Box(size: (8, 0.05, 8))),
        (player: true, character: (), mode: Spider, position: (0, 0.95, 0), rotation: (0, %s, 0)),
    ])]]):format(heading), function(t)
        t:move(0, 1)
        t:during(10, function() assert(level.player.position:length() < 8, "it fell off") end)
    end)
end
