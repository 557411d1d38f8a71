-- Nothing gains energy, loses it for no reason, or goes through a wall, by way of a joint or of what it stands on.
local tilted = require("./tilted")
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local function find(name) return level:find(name) end

local function at_most(value, most, what)
    assert(value <= most, string.format("%s is %.3f, and should be at most %.3f", what, value, most))
end

tilted.rates("a wheel spins as fast as its motor says", [[(name: "wheel", @ shape: Cylinder(radius: 0.4, height: 0.2), body: (mass: 10),
    joints: { "axle": Hinge(motor: (speed: 9000, force: 1000)) }),]], function(t, v)
    t:wait(0.5)
    t:near(v.speed({ velocity = find("wheel").angular_velocity }), vec(0, 9000, 0), 10)
end)

tilted.rates("a sliding marble ends up rolling at 5/7 of its speed", floor
    .. '(name: "marble", @ position: (-30, 0.1, 0), shape: Sphere(radius: 0.1), body: ()),', function(t, v)
    find("marble").velocity = v.frame:to_world(vec(15, 0, 0))
    t:wait(2)
    t:near(v.speed(find("marble")), vec(15 * 5 / 7, 0, 0), 0.5)
    t:near(v.place(find("marble")).y, 0.1, 0.003)
end)

for _, stiffness in ipairs({ 100, 2500 }) do
    tilted.rates("an undamped spring of " .. stiffness .. " N/m keeps its energy", string.format([[(name: "bob", @ position: (0, -3, 0),
        shape: Sphere(radius: 0.2), gravity_scale: 0, body: (), joints: { "s": Spring(to: "frame", length: 2, stiffness: %d, damping: 0) }),]], stiffness), function(t, v)
        t:wait(5)
        local energy = find("bob").velocity:length() ^ 2 / stiffness + (v.place(find("bob")).y + 2) ^ 2
        t:near(math.sqrt(energy), 1, 0.04)
    end)
end

tilted.rates("the stiffest spring is steady", [[(name: "bob", @ position: (0, -2, 0), shape: Sphere(radius: 0.2), body: (mass: 0.01),
    joints: { "s": Spring(to: "frame", stiffness: 1e9, damping: 0) }),]], function(t, v)
    t:during(1, function() t:near(v.place(find("bob")), vec(0, -2, 0), 0.001) end)
end)

for _, kind in ipairs({ "Ball(at: (0, 0.25, 0)", "Rope(at: (0, 0.2, 0), anchor: (0, -0.2, 0)" }) do
    for margin, holds in pairs({ [1.15] = true, [0.9] = false }) do
        local links = ""
        for index = 1, 24 do
            links = links .. box("l" .. index, "0, " .. -0.5 * index .. ", 0", "0.2, 0.4, 0.2", string.format(
                'body: (), joints: { "j": %s, to: "%s", breaks_at: %g) }', kind, index == 1 and "frame" or "l" .. index - 1, 240 * margin))
        end
        tilted.rates(string.format("a chain of %s) rated at %g times its weight", kind, margin), links, function(t, v)
            t:wait(1.5)
            t:equal(v.place(find("l24")).y > -12.1, holds)
        end)
    end
end

for rating, holds in pairs({ [440] = true, [360] = false }) do
    tilted.rates("a push of 400 N on a pin rated at " .. rating, floor .. hero() .. box("door", "0, 1.1, -0.6", "2, 2, 0.3",
        'gravity_scale: 0, body: (mass: 20), joints: { "pin": Fixed(breaks_at: ' .. rating .. ") }"), function(t)
        t:move(0, 1)
        t:wait(1.5)
        t:equal(find("door").joints.pin ~= nil, holds)
    end)
end

for name, under in pairs({ ["the crate"] = "", ["a lid on the crate"] = box("lid", "0, 1.1, 0", "1, 0.2, 1", "body: ()") }) do
    for _, joint in ipairs({ 'Rope(to: "hero")', 'Spring(to: "hero", length: 0, stiffness: 5000)', 'Fixed(to: "hero", collides: true)' }) do
        tilted.rates("a hero who stands and jumps on " .. name .. " is not lifted by its " .. joint, floor .. under
            .. box("crate", "0, 0.5, 0", "1, 1, 1", 'body: (mass: 5), joints: { "grip": ' .. joint .. " }")
            .. hero(under == "" and "0, 1.9, 0" or "0, 2.1, 0"), function(t, v)
            t:wait(0.5)
            t:during(2, function()
                v.hero:jump()
                -- A jump rises 1.8 m.
                at_most(v.place().y, 4.05, "the hero's height")
            end)
        end)
    end
end

tilted.turned("a body is not towed by its own child", [[(name: "cart", @ shape: Box(size: (1, 1, 1)), gravity_scale: 0, body: (),
    joints: { "tow": Spring(to: "pole", length: 0) }, children: [(name: "pole", position: (3, 0, 0))]),]], function(t, v)
    t:wait(1)
    t:near(v.place(find("cart")), vec(0, 0, 0), 0.001)
end)

for _, size in ipairs({ 1, 0.2 }) do
    local sizes = string.format("%g, %g, %g", size, size, size)
    for _, seconds in ipairs({ 2, 0 }) do
        tilted.rates(string.format("a rope reeled in over %d s leaves a crate of %g m behind a thin wall, until that goes", seconds, size),
            floor .. box("wall", "0, 10, 0", "0.1, 20, 40") .. box("crate", "4, " .. size / 2 .. ", 0", sizes,
            'body: (mass: 10), joints: { "line": Rope(to: "frame", anchor: (-6, 0.5, 0), length: 10) }'), function(t, v)
            find("crate"):tween("joints.line.length", 1, seconds)
            t:during(2.5, function() at_most(-v.place(find("crate")).x, 0, "the crate's distance past the wall") end)
            t:near(v.place(find("crate")).x, 0.05 + size / 2, 0.03)
            find("wall"):despawn()
            t:during(1.5, function() at_most(find("crate").velocity:length(), 11, "its speed") end)
            at_most(v.place(find("crate")):distance(vec(-6, 0.5, 0)), 1.02, "the rope's span")
        end)
    end

    for _, kind in ipairs({ "Fixed", "Hinge", "Ball" }) do
        tilted.rates(string.format("a crate of %g m on a hero's %s stops at a wall, and comes back", size, kind), floor .. hero("0, 0.91, 0")
            .. box("wall", "0, 2, -5", "20, 4, 0.1") .. box("crate", "0, 1.2, -1.6", sizes, 'body: (mass: 5), joints: { "grip": ' .. kind .. '(to: "hero") }'), function(t, v)
            v.hero.character.turn_speed = 0
            t:move(0, 1)
            t:during(1.5, function()
                at_most(-v.place(find("crate")).z, 5, "the crate's distance")
                at_most(find("crate").velocity:length(), 12, "its speed")
            end)
            t:move(0, -0.5)
            t:wait(1.5)
            t:near(v.place(find("crate")) - v.place(), vec(0, 0.29, -1.6), 0.02)
        end)
    end
end

for name, thing in pairs({
    cup = "position: (0, 0.1, -3), shape: Cylinder(radius: 0.05, height: 0.2), body: (mass: 0.05)",
    ball = "position: (0.05, 0.1, -3), shape: Sphere(radius: 0.1), body: (mass: 0.2)",
    book = "position: (0, 0.1, -3), shape: Box(size: (0.4, 0.2, 0.6)), body: (mass: 1)",
}) do
    tilted.rates("running over a " .. name .. " does not speed the hero up", floor .. hero("0, 0.91, 0") .. "(@ " .. thing .. "),", function(t, v)
        t:move(0, 1)
        t:during(1.5, function() at_most(-v.speed().z, 6.6, "the hero's speed") end)
        at_most(-v.place().z, 9, "the distance")
    end)
end

tilted.rates("a swing on two hooks goes back once with its loop", [[(name: "beam", @ position: (0, 5, 0),
    path: (repeat: Loop, keys: [(time: 0), (time: 2, position: (2, 0, 0))]), children: [(name: "l", position: (0, 0, -1)), (name: "r", position: (0, 0, 1))]),]]
    .. box("seat", "0, 2, 0", "1, 0.2, 2", [[body: (), joints: { "l": Rope(to: "beam/l", at: (0, 0, -1)), "r": Rope(to: "beam/r", at: (0, 0, 1)) }]]), function(t, v)
    t:during(3, function() t:near(v.place(find("seat")).x, v.place(find("beam")).x, 0.6) end)
end)
