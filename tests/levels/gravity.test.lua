local function crates(planet)
    local entities = ""
    for index = 1, 24 do
        local y = 1 - (2 * index - 1) / 24
        local ring = math.sqrt(1 - y * y)
        entities = entities .. string.format('(tags: ["crate"], position: (%f, %f, %f), shape: Box(size: (0.8, 0.8, 0.8)), body: ()),',
            ring * math.cos(index * 2.4) * 9, y * 9, ring * math.sin(index * 2.4) * 9)
    end
    return 'Level(prefabs: { "any": () }, entities: [(name: "planet", field: (source: Surface), shape: ' .. planet .. "), " .. entities .. "])"
end

local function asleep()
    local count = 0
    for _, crate in ipairs(level:tagged("crate")) do
        count = count + (crate.asleep and 1 or 0)
    end
    return count
end

for _, planet in ipairs({ "Sphere(radius: 7)", "Torus(radius: 5, tube_radius: 2)", "Capsule(radius: 5, height: 15)", "Box(size: (9, 9, 9))" }) do
    test("crates come to rest on " .. planet, crates(planet), function(t)
        t:wait_until(function() return asleep() == 24 end, 20)
    end)
end

for name, change in pairs({
    ["the strength changes"] = function(planet) planet.field.strength = 5 end,
    ["the field is removed"] = function(planet) planet.field = nil end,
    ["the planet shrinks"] = function(planet) planet.shape.radius = 6 end,
    ["the planet stops being solid"] = function(planet) planet.solid = false end,
    ["the planet is despawned"] = function(planet) planet:despawn() end,
    ["the planet begins to turn"] = function(planet) planet.spin = vec(0.1, 0, 0) end,
    ["the planet is moved"] = function(planet) planet.position = vec(0, -0.5, 0) end,
    ["a wind is spawned"] = function() level:spawn("any", { field = { source = Direction(1, 0, 0), additive = true } }) end,
}) do
    test("sleepers wake when " .. name, crates("Sphere(radius: 7)"), function(t)
        t:wait_until(function() return asleep() == 24 end, 20)
        change(level:find("planet"))
        t:ticks(2)
        t:equal(asleep(), 0)
    end)
end

test("sleepers sleep through what does not concern them", crates("Sphere(radius: 7)"), function(t)
    t:wait_until(function() return asleep() == 24 end, 20)
    level.gravity = vec(5, 5, 5)
    level:find("planet").color = "#ff0000"
    level:spawn("any", { spin = vec(0, 90, 0), field = { source = Direction(1, 0, 0), priority = -1 } })
    level:spawn("any", { field = { source = "point", priority = 5, affects = { "hero" } } })
    level:spawn("any", { position = vec(50, 0, 0), velocity = vec(1, 0, 0), field = { source = "point", priority = 5, range = 9 } })
    level:spawn("any", { shape = Sphere { radius = 20 }, solid = false, spin = vec(0, 90, 0) })
    t:during(1, function() t:equal(asleep(), 24) end)
end)

test("a slow drifter and a feather do not fall asleep in mid-air", [[Level(gravity: (0, 0, 0), entities: [
    (name: "drifter", velocity: (0.02, 0, 0), shape: Sphere(radius: 1), body: ()),
    (name: "feather", tags: ["light"], position: (0, 0, 9), shape: Sphere(radius: 1), body: ()),
    (field: (source: Direction(0, -1, 0), strength: 0.01, affects: ["light"])),
])]], function(t)
    t:wait(10)
    t:near(level:find("drifter").position, vec(0.2, 0, 0), 1e-3)
    t:near(level:find("feather").position, vec(0, -0.5, 9), 1e-3)
end)

for name, actor in pairs({ body = "shape: Sphere(radius: 0.5), body: ()", character = "character: ()" }) do
    test("a " .. name .. "'s ellipse keeps its energy", [[Level(entities: [
        (field: (source: Point, strength: 100, falloff: InverseSquare(radius: 2))),
        (name: "moon", position: (12, 0, 0), velocity: (0, 0, 4.5), ]] .. actor .. "),])", function(t)
        local moon = level:find("moon")
        local nearest, farthest = math.huge, 0
        t:wait(110)
        t:during(10, function()
            nearest, farthest = math.min(nearest, moon.position:length()), math.max(farthest, moon.position:length())
        end)
        -- Vis-viva with GM = 400: the major axis is GM / (GM / 12 - 4.5² / 2).
        t:near(farthest, 12, 0.02)
        t:near(nearest, 400 / (400 / 12 - 4.5 * 4.5 / 2) - 12, 0.02)
    end)

    test("a " .. name .. " enters and leaves fields, winning or not", [[Level(gravity: (0, 0, 0), entities: [
        (name: "calm", field: (source: Point, strength: 0, priority: 1, range: 50)),
        (name: "under", field: (source: Point, within: Box(size: (2, 2, 2)))),
        (name: "actor", position: (-3, 0, 0), velocity: (2, 0, 0), ]] .. actor .. "),])", function(t)
        local it = level:find("actor")
        t:wait(3)
        local entered, left = t:events("field_enter", it), t:events("field_exit", it)
        t:equal({ entered[1].other.name, entered[2].other.name, left[1].other.name, #entered, #left }, { "calm", "under", "under", 2, 1 })
        t:near(entered[2].tick, 60, 1)
        t:near(left[1].tick, 120, 1)
        level:find("calm"):despawn()
        t:ticks(1)
        t:equal(t:events("field_exit", it)[2].other.name, "calm")
    end)

    test("`gravity_scale` on a " .. name, 'Level(entities: [(name: "actor", gravity_scale: -0.5, ' .. actor .. ")])", function(t)
        t:wait(1)
        t:near(level:find("actor").velocity, vec(0, 4.905, 0), 1e-3)
    end)
end

test("bounds of every primitive shape", 'Level(gravity: (0, 0, 0), entities: [(name: "zone", position: (0, 10, 0), field: (source: Direction(1, 0, 0)))])', function(t)
    for _, case in ipairs({
        { Sphere { radius = 2 }, vec(1, 1, 1), vec(1.2, 1.2, 1.2) },
        { Capsule { radius = 1, height = 6 }, vec(0, 2.9, 0), vec(0.8, 2.8, 0) },
        { Cylinder { radius = 1, height = 6 }, vec(0.8, 2.8, 0), vec(0.8, 0, 0.8) },
        { Cone { radius = 2, height = 4 }, vec(0.9, 0, 0), vec(1.1, 0, 0) },
        { Torus { radius = 5, tube_radius = 1 }, vec(3, 0.9, 4), vec(0, 0, 0) },
        { Tube { points = { vec(0, 0, 0), vec(9, 0, 0) }, radius = 1 }, vec(5, 0.9, 0), vec(5, 1.1, 0) },
    }) do
        level:find("zone").field.within = case[1]
        t:near(level:gravity_at(case[2] + vec(0, 10, 0)), vec(9.81, 0, 0), 1e-4)
        t:equal(level:gravity_at(case[3] + vec(0, 10, 0)), vec(0, 0, 0))
    end
end)

local hook = "[(0, 0, 0), (0, 6, 0), (5, 9, 1), (3, 15, 0), (-3, 13, -2)]"
test("a tube and a spline on the same points are the same curve", [[Level(entities: [
    (name: "tube", shape: Tube(points: ]] .. hook .. [[, radius: 1), field: (source: Surface)),
    (name: "line", field: (source: Spline(points: ]] .. hook .. [[), priority: 1)),
])]], function(t)
    for _ = 1, 200 do
        local point = vec(math.random() - 0.5, math.random(), math.random() - 0.5) * 20
        level:find("line").field.enabled = true
        local pull = level:gravity_at(point)
        local hit = level:raycast(point, pull, 50)
        level:find("line").field.enabled = false
        if hit.normal:dot(pull) < 0 and #level:overlap(point, 0.1) == 0 then
            t:near(level:gravity_at(point), pull, 1e-3)
            t:near(hit.normal, pull / -9.81, 0.25)
        end
    end
end)

test("a cycle waits for its delay, and starts again when it is set", [[Level(gravity: (0, 0, 0), entities: [
    (name: "fan", field: (source: Direction(1, 0, 0), cycle: (on: 1, off: 0.5, delay: 2))),
])]], function(t)
    local function is_on_after(seconds)
        t:wait(seconds)
        return level:gravity_at(vec(0, 0, 0)).x > 0
    end
    t:equal({ is_on_after(1.95), is_on_after(0.05), is_on_after(1), is_on_after(0.5) }, { false, true, false, true })
    level:find("fan").field.cycle = { on = 1, off = 0.5, delay = 2 }
    t:equal({ is_on_after(0), is_on_after(2) }, { false, true })
end)

test("a scripted field", 'Level(entities: [(name: "swirl", script: "swirl.lua", field: (source: Script("pull"), strength: 2)),'
    .. '(name: "leaf", position: (5, 0, 0), shape: Sphere(radius: 0.1), body: ())])', function(t)
    t:near(level:gravity_at(vec(0, 0, 3)), vec(2, 0, 0), 1e-5)
    t:wait(0.2)
    t:near(level:find("leaf").velocity, vec(0, 0, -0.4), 0.005)
end)

local function tiles(shape, y)
    local text = ""
    for x = 0, 19 do
        for z = -1, 1 do
            text = text .. string.format('(parent: "frame", position: (%d, %s, %d), friction: 0, shape: %s),', x, y, z, shape)
        end
    end
    return text
end

for tile_name, floor in pairs({
    boxes = tiles("Box(size: (1, 1, 1))", -0.5), ["mesh cubes"] = tiles('Mesh(file: "cube.obj")', -0.5),
    ["one mesh"] = '(parent: "frame", friction: 0, shape: Mesh(file: "strip.obj")),',
}) do
    for name, shape in pairs({ ball = "Sphere(radius: 0.25)", box = "Box(size: (0.5, 0.5, 0.5))" }) do
        for _, speed in ipairs({ 2, 8, 30 }) do
            test(string.format("a %s at %d m/s does not trip on the seams of %s", name, speed, tile_name), [[Level(gravity: (0, 0, 0), entities: [
                (name: "frame", rotation: (20, 50, -30), field: (source: Direction(0, -1, 0))), ]] .. floor .. [[
                (name: "slider", parent: "frame", position: (0, 0.25, -0.8), friction: 0, body: (), shape: ]] .. shape .. "),])", function(t)
                local slider, velocity = level:find("slider"), level:find("frame"):to_world(vec(speed, 0, speed / 12))
                slider.velocity = velocity
                t:during(17 / speed, function() t:near(slider.velocity, velocity, 0.2) end)
                t:equal(#t:events("landed", slider), 1)
            end)
        end
    end
end

test("a mesh body is its hull", [[Level(entities: [
    (position: (0, -0.5, 0), shape: Box(size: (50, 1, 50))),
    (name: "cube", position: (0, 3, 0), shape: Mesh(file: "cube.obj", scale: (2, -1, 2)), body: ()),
    (name: "sheet", position: (0, 3, 9), shape: Mesh(file: "strip.obj", scale: (0.1, 1, 1)), body: ()),
])]], function(t)
    t:wait(3)
    t:near(level:find("cube").position, vec(0, 0.5, 0), 0.02)
    t:near(level:find("sheet").position.y, 0, 0.02)
end)

for name, shape in pairs({ ball = "Sphere(radius: 0.02)", box = "Box(size: (0.5, 0.5, 0.5))" }) do
    test("the foot of a wall in the same mesh is no seam, to a " .. name, [[Level(entities: [
        (position: (0, 2, 0), friction: 0, shape: Mesh(file: "cube.obj", scale: (4, 4, 4))),
        (name: "slider", position: (0, 0.25, 0), rotation: (0, 30, 0), velocity: (1, 0, 0), friction: 0, body: (), shape: ]] .. shape .. "),])", function(t)
        t:during(4, function() assert(level:find("slider").position.x < 1.99) end)
    end)
end
