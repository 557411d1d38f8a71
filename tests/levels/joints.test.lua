local tilted = require("./tilted")
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local function ball(name, position, more)
    return string.format('(name: "%s", @ position: (%s), shape: Sphere(radius: 0.1), %s),', name, position, more)
end

local function find(name) return level:find(name) end

-- A rod of 2 m about its end has I = m L² / 3, so small swings take 2π √(2 L / 3 g).
for _, joint in ipairs({ "Hinge(at: (0, 1, 0), axis: (0, 0, 1))", "Ball(at: (0, 1, 0))", "Ball(at: (0, 1, 0), breaks_at: 500)" }) do
    tilted.rates("a rod swings on " .. joint, box("rod", "0.0872, -0.9962, 0", "0.02, 2, 0.02",
        'rotation: (0, 0, 5), body: (), joints: { "top": ' .. joint .. " }"), function(t, v)
        local rod, period = find("rod"), 2 * math.pi * math.sqrt(4 / 30)
        t:during(period * 1.5, function() t:near(rod:to_world(vec(0, 1, 0)), vec(0, 0, 0), 0.002) end)
        t:near(v.place(rod), vec(-0.0872, -0.9962, 0), 0.005)
    end)
end

tilted.rates("a slider falls along its axis to its limit, and a motor brings it back", box("cart", "0, 0, 0", "1, 1, 1",
    'body: (mass: 10), joints: { "rail": Slider(axis: (3, -4, 0), limits: (min: -1, max: 5)) }'), function(t, v)
    local cart = find("cart")
    t:wait(0.5)
    t:near(v.speed(cart), vec(0.6, -0.8, 0) * 4, 0.01)
    t:wait(2)
    t:near(v.place(cart), vec(3, -4, 0), 0.01)
    -- Its weight along the rail is 80 N.
    cart.joints.rail.motor = { speed = -2, force = 75 }
    t:wait(1)
    t:near(v.place(cart), vec(3, -4, 0), 0.01)
    cart.joints.rail.motor.force = 100
    t:wait(0.5)
    t:near(v.speed(cart), vec(-0.6, 0.8, 0), 0.02)
    t:wait(4)
    t:near(v.place(cart), vec(-0.6, 0.8, 0), 0.01)
end)

tilted.turned("a hinge's limits count from how it was placed", box("flap", "0, 0, 0", "2, 0.1, 1",
    'rotation: (0, 0, 20), body: (), joints: { "pin": Hinge(at: (-1, 0, 0), axis: (0, 0, 1), limits: (min: -50)) }'), function(t, v)
    local flap = find("flap")
    t:wait(3)
    t:near(flap.local_rotation.z, -30, 0.3)
    assert(flap.asleep)
    flap.joints.pin.limits.min = -80
    t:wait(3)
    t:near(flap.local_rotation.z, -60, 0.3)
    t:near(v.frame:to_local(flap:to_world(vec(-1, 0, 0))), vec(-0.9397, -0.342, 0), 0.002)
end)

tilted.turned("a motor's force is a torque, and a slow one never sleeps", box("door", "0, 0, 0", "2, 2, 2",
    'body: (mass: 15), joints: { "pin": Hinge(motor: (speed: 600, force: 10)) }'), function(t, v)
    local door = find("door")
    t:wait(1)
    -- I = 15 × (2² + 2²) / 12 = 10.
    t:near(v.frame:to_local(door.angular_velocity), vec(0, math.deg(1), 0), 0.1)
    door.joints.pin.motor = { speed = 0.1, force = 1000 }
    t:wait(6)
    t:near(v.frame:to_local(door.angular_velocity), vec(0, 0.1, 0), 0.002)
end)

tilted.rates("a spring swings at its own pace, and pushes as well as pulls", ball("bob", "0, -1, 0",
    'body: (mass: 2), joints: { "coil": Spring(to: "frame", stiffness: 200, damping: 0) }'), function(t, v)
    t:during(0.7, function() t:near(v.place(find("bob")).y, -1.1 + 0.1 * math.cos(10 * level.time), 0.008) end)
    find("bob").joints.coil.damping = 40
    v.frame.field.strength = -10
    t:wait(1)
    t:near(v.place(find("bob")).y, -0.9, 0.005)
end)

for _, kind in ipairs({ "Fixed(", "Ball(", "Hinge(axis: (1, 2, 3), ", "Slider(axis: (1, 0, 0), ", 'Rope(to: "frame", anchor: (0, 3, 0), ' }) do
    for strength, holds in pairs({ [108] = true, [96] = false }) do
        tilted.turned(kind .. "breaks_at: " .. strength .. ") under 100 N", box("load", "0, 0, 0", "1, 1, 1",
            string.format('body: (mass: 10), joints: { "j": %sat: (0, 0.5, 0), breaks_at: %d) }', kind, strength)), function(t, v)
            t:wait(1)
            t:equal(v.place(find("load")).y > -0.01, holds)
            t:equal(find("load").joints.j ~= nil, holds)
            t:equal(#t:events("joint_broke", find("load")), holds and 0 or 1)
        end)
    end
end

test("a blow breaks a joint, and goes on through", [[Level(gravity: (0, 0, 0), entities: [
    (name: "pane", shape: Box(size: (0.2, 2, 2)), body: (mass: 1), joints: { "putty": Fixed(breaks_at: 200) }),
    (name: "shot", position: (-3.07, 0, 0), velocity: (10, 0, 0), shape: Sphere(radius: 0.5), body: (mass: 19)),
])]], function(t)
    t:wait(1)
    t:equal(t:events("joint_broke", find("pane"))[1].name, "putty")
    -- 190 kg·m/s, less one tick of 200 N at most, between 20 kg.
    t:near(find("shot").velocity.x, 9.42, 0.1)
end)

for _, slack in ipairs({ 1, 1.013, 1.04 }) do
    tilted.turned("a rope that bears a weight snaps when that falls " .. slack .. " m on it", ball("bob", "0, -1, 0",
        'body: (mass: 10), joints: { "line": Rope(to: "frame", length: ' .. 1 + slack .. ", breaks_at: 500) }"), function(t, v)
        t:wait(1)
        t:near(v.speed(find("bob")).y, -10, 0.05)
        t:equal(#t:events("joint_broke", find("bob")), 1)
    end)
end

test("a rope hangs toward a planet, wherever that is", [[Level(entities: [
    (name: "planet", position: (20, 0, 0), field: (source: Point)),
    (name: "bob", position: (0, 0, 3), shape: Sphere(radius: 0.1), body: (damping: 2), joints: { "line": Rope() }),
])]], function(t)
    t:wait(10)
    t:near(find("bob").position, vec(3, 0, 0), 0.02)
    find("planet").position = vec(0, 20, 0)
    t:wait(10)
    t:near(find("bob").position, vec(0, 3, 0), 0.02)
end)

tilted.rates("a joint holds to a mover that travels and turns", [[
    (name: "crane", @ spin: (0, 90, 0), path: (keys: [(time: 0, wait: 3), (time: 5, position: (8, 3, 0), ease: InOut)])),]]
    .. box("sign", "2, 0, 0", "1, 1, 0.1", 'body: (), joints: { "bolt": Fixed(to: "crane") }'), function(t)
    t:during(6, function() t:near(find("crane"):to_local(find("sign").position), vec(2, 0, 0), 0.005) end)
end)

tilted.turned("what hangs from something goes along when that is teleported", '(name: "hook", @),'
    .. ball("upper", "0, -1, 0", 'body: (), joints: { "line": Rope(to: "hook") }')
    .. ball("lower", "0, -2, 0", 'body: (), joints: { "line": Rope(to: "upper") }'), function(t, v)
    t:wait(3)
    find("hook").local_position = vec(50, 0, 0)
    t:during(1, function() t:near(v.place(find("lower")), vec(50, -2, 0), 0.01) end)
    t:during(1, function() find("hook").local_position = find("hook").local_position + vec(0, 0.02, 0) end)
    t:near(v.place(find("lower")), vec(50, -0.8, 0), 0.04)
    find("upper").mode = "still"
    find("hook"):despawn()
    t:wait(1)
    t:near(v.place(find("lower")), v.place(find("upper")) - vec(0, 1, 0), 0.01)
    t:equal({ find("upper").joints.line, #t:events("joint_broke", find("upper")) }, { nil, 0 })
end)

for collides, height in pairs({ ["None"] = -3, ["true"] = 0.5 }) do
    tilted.turned("with collides: " .. collides .. ", a body and what it is joined to", floor .. box("bolt", "0, 2, 0", "1, 1, 1",
        'body: (), joints: { "rail": Slider(to: "floor", limits: (min: -5), collides: ' .. collides .. ") }"), function(t, v)
        t:wait(2)
        t:near(v.place(find("bolt")).y, height, 0.01)
    end)
end

test("a script makes and removes joints, and is told why one cannot work", [[Level(
    prefabs: { "lamp": (children: [
        (name: "hook"),
        (name: "bulb", position: (0, -2, 0), shape: Sphere(radius: 0.2), body: (), joints: { "flex": Rope(to: "hook") }),
    ]), "weight": (shape: Sphere(radius: 1), body: (), joints: { "line": Rope(to: "gone") }) },
    entities: [(name: "post"), (name: "crate", shape: Box(size: (1, 1, 1)), body: ())],
)]], function(t)
    local crate, lamp = find("crate"), level:spawn("lamp", { position = vec(9, 0, 0) })
    t:wait(1)
    local caught = crate.position
    crate.joints.grip = Fixed { to = find("post") }
    t:wait(1)
    t:near(crate.position, caught, 0.01)
    t:near(lamp:child("bulb").position, vec(9, -2, 0), 0.01)
    crate.joints.grip = nil
    t:wait(1)
    t:near(crate.velocity.y, -9.81, 0.01)
    for says, attempt in pairs({
        ["has none"] = function() find("post").joints.pin = Ball {} end,
        ["to itself"] = function() crate.joints.pin = Ball { to = crate } end,
        ["no entity named"] = function() crate.joints.pin = Ball { to = "nobody" } end,
        ["named `gone`"] = function() level:spawn("weight") end,
        ["nowhere to be"] = function() crate.joints.pin = Slider { limits = { min = 2, max = 1 } } end,
        ["no key `length`"] = function() crate.joints.pin = Hinge { length = 2 } end,
    }) do
        local ok, message = pcall(attempt)
        assert(not ok and tostring(message):find(says, 1, true), message)
    end
end)

-- Planks of 0.9 m, hinged in a line that dips, from z = -1 to z = -11.
local function bridge(more)
    local text = box("near", "0, -0.5, 4", "4, 1, 10") .. box("far", "0, -0.5, -16", "4, 1, 10")
    local function point(index) return vec(0, -0.05 - 0.6 * math.sin(math.pi * index / 10), -1 - index) end
    for index = 1, 10 do
        local from, to = point(index - 1), point(index)
        local half, middle = (to - from):length() / 2, (from + to) / 2
        local hinge = '"%s": Hinge(to: "%s", at: (0, 0, %f), axis: (1, 0, 0), ' .. more .. "),"
        local joints = hinge:format("back", index == 1 and "near" or "plank" .. index - 1, half)
            .. (index == 10 and hinge:format("end", "far", -half) or "")
        text = text .. box("plank" .. index, tostring(middle):sub(2, -2), "2, 0.1, 0.9",
            string.format("rotation: (%f, 0, 0), body: (mass: 5, damping: 1), joints: { %s }", math.deg(math.atan(to.y - from.y)), joints))
    end
    return text
end

local function breakages(t)
    local count = 0
    for index = 1, 10 do
        count = count + #t:events("joint_broke", find("plank" .. index))
    end
    return count
end

for _, more in ipairs({ "", "breaks_at: 30000" }) do
    tilted.rates("a bridge of light planks is crossed, and is still under a hero who stops (" .. more .. ")", bridge(more) .. hero("0, 1, 2"), function(t, v)
        for _, stop in ipairs({ -0.7, -3.2, -5.6 }) do
            t:move(0, 0.6)
            t:wait_until(function()
                assert(v.hero.grounded)
                return v.place().z < stop
            end, 2)
            t:move(0, 0)
            t:wait(5)
            local rest = v.place()
            assert(rest.y > -0.1, "the bridge has stretched")
            t:during(1, function() t:near(v.place(), rest, 0.002) end)
        end
        t:move(0, 1)
        t:wait(2)
        t:equal(v.hero.base, find("far"))
        t:equal(breakages(t), 0)
    end)
end

tilted.turned("a weak bridge holds itself up, and gives way under a hero", bridge("breaks_at: 2000") .. hero("0, 1, 2"), function(t, v)
    t:wait(2)
    t:equal(breakages(t), 0)
    t:move(0, 0.5)
    t:wait_until(function() return v.place().y < -5 end, 6)
end)

local function cart(more)
    return string.format([[Level(gravity: (0, 0, 0), prefabs: { "cart": (shape: Box(size: (2, 0.3, 3)), body: (), children: [
        (name: "left", position: (-1.6, 0, 0), shape: Sphere(radius: 0.5), body: (), joints: { "axle": Hinge(to: "..", axis: (1, 0, 0)%s) }),
        (name: "right", position: (1.6, 0, 0), shape: Sphere(radius: 0.5), body: (), joints: { "axle": Hinge(to: "..", axis: (1, 0, 0)) }),
        (name: "can", position: (0, 0, 4), shape: Sphere(radius: 0.2), body: (), joints: { "string": Rope(to: "left") }),
    ]) }, entities: [(prefab: "cart", name: "cart")])]], more)
end

local function is_whole_at(t, body, place)
    t:ticks(10)
    t:near(body.position, place, 0.01)
    t:near(body.velocity, vec(0, 0, 0), 0.01)
    t:near(body:child("left").position, body:to_world(vec(-1.6, 0, 0)), 0.01)
    t:near(body:child("right").position, body:to_world(vec(1.6, 0, 0)), 0.01)
    t:near(body:child("can").position, body:to_world(vec(0, 0, 4)), 0.01)
end

for _, more in ipairs({ "", ", breaks_at: 100" }) do
    test("a teleported body takes its wheels along" .. more, cart(more), function(t)
        local body = find("cart")
        t:ticks(1)
        body.position, body.rotation = vec(5, 6, 20), vec(0, 90, 30)
        is_whole_at(t, body, vec(5, 6, 20))
        body:respawn()
        is_whole_at(t, body, vec(0, 0, 0))
        local wheel = body:child("left")
        wheel.position = wheel.position + vec(0, 9, 0)
        is_whole_at(t, body, vec(0, 9, 0))
        for _, part in ipairs({ body, wheel, body:child("can") }) do
            part.position = part.position + vec(30, 0, 0)
        end
        is_whole_at(t, body, vec(30, 9, 0))
    end)
end

test("a body that is moved as soon as it is spawned keeps its wheels", cart(""), function(t)
    local body = level:spawn("cart", { position = vec(0, 50, 0) })
    body.position = vec(20, 0, 0)
    is_whole_at(t, body, vec(20, 0, 0))
end)

local function hung(joint)
    return "Level(gravity: (0, 0, 0), entities: [" .. '(name: "load", shape: Sphere(radius: 0.1), body: (), joints: { "tie": ' .. joint .. " })])"
end

for _, joint in ipairs({ "Hinge()", "Ball()", "Fixed()", "Slider(axis: (0, 1, 0))", "Rope(anchor: (0, 3, 0))" }) do
    test("a body cannot be teleported off " .. joint .. " unless that is let go", hung(joint), function(t)
        local load = find("load")
        t:ticks(1)
        load.position = vec(20, 0, 0)
        t:during(0.2, function() assert(load.velocity:length() < 0.01) end)
        t:near(load.position, vec(0, 0, 0), 0.01)
        load.position = vec(20, 0, 0)
        load.joints.tie = nil
        t:ticks(10)
        t:near(load.position, vec(20, 0, 0), 0.01)
    end)
end

for _, joint in ipairs({ "Slider(axis: (1, 0, 0))", "Rope(anchor: (0, 3, 0), length: 9)" }) do
    test("a body can be teleported as far as " .. joint .. " allows", hung(joint), function(t)
        t:ticks(1)
        find("load").position = vec(5, 0, 0)
        t:ticks(10)
        t:near(find("load").position, vec(5, 0, 0), 0.01)
    end)
end

for _, hook in ipairs({ "shape: Sphere(radius: 0.1)", "tags: []" }) do
    test("a rope on a body's child pulls on the body: " .. hook, [[Level(gravity: (0, -10, 0), entities: [
        (name: "box", shape: Box(size: (1, 1, 1)), body: (mass: 1, compound: true),
            joints: { "top": Spring(anchor: (0, 3, 0), damping: 30) }, children: [(name: "hook", position: (0, -0.5, 0), ]] .. hook .. [[)]),
        (name: "load", position: (0, -2, 0), shape: Sphere(radius: 0.3), body: (mass: 9), joints: { "line": Rope(to: "box/hook") }),
    ])]], function(t)
        t:wait(6)
        t:near(find("box").position.y, -10 * 10 / 100, 0.02)
        t:near(find("load").position.y, -3, 0.02)
        find("box/hook").parent = nil
        t:wait(6)
        t:near(find("box").position.y, -1 * 10 / 100, 0.02)
    end)
end

test("a body that is fixed to a trailer starts where it was placed", [[Level(gravity: (0, 0, 0), entities: [
    (name: "hero", character: (), position: (10, 1, 0)),
    (name: "hand", follow: (owner: "hero", offset: (0, 0.5, -1.5))),
    (name: "crate", shape: Box(size: (0.5, 0.5, 0.5)), position: (10, 1.5, -1.5), body: (), joints: { "grip": Fixed(to: "hand") }),
])]], function(t)
    t:ticks(10)
    t:near(find("crate").position, vec(10, 1.5, -1.5), 0.01)
end)

test("two characters, one on the other, both weigh on a spring", [[Level(gravity: (0, -10, 0), entities: [
    (name: "pad", shape: Box(size: (4, 0.3, 4)), body: (mass: 10),
        joints: { "coil": Spring(anchor: (0, -3, 0), damping: 500, stiffness: 2000), "guide": Slider() }),
    (character: (), position: (0, 1.05, 0)),
    (character: (), position: (0, 2.85, 0)),
])]], function(t)
    t:wait(6)
    t:near(find("pad").position.y, -(10 + 2 * 70) * 10 / 2000, 0.02)
end)

for _, joint in ipairs({ 'Rope(to: "hook")', 'Fixed(to: "hook")' }) do
    tilted.turned("a hook that is not enabled lets go of " .. joint .. ", and takes it up again", ball("hook", "0, 0, 0", "")
        .. ball("lamp", "0, -2, 0", 'body: (), joints: { "chain": ' .. joint .. " }"), function(t, v)
        local hook, lamp = find("hook"), find("lamp")
        t:wait(0.5)
        hook.enabled = false
        t:wait(1)
        t:near(v.place(lamp), vec(0, -2 - 5, 0), 0.1)
        hook.enabled = true
        t:wait(0.5)
        t:near(v.place(lamp), vec(0, -2, 0), 0.01)
        hook.enabled = false
        t:ticks(1)
        hook:despawn()
        t:ticks(1)
        t:equal(lamp.joints.chain, nil)
    end)
end
