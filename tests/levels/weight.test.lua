local course = require("./course")
local tilted = require("./tilted")
local block, case = course.block, course.case
local floor, box, hero = tilted.floor, tilted.box, tilted.hero

local function find(name) return level:find(name) end

local function stays(t, v, seconds, within)
    local rest = v.place()
    t:during(seconds, function() t:near(v.place(), rest, within) end)
end

local scale = box("pan", "0, -0.1, 0", "4, 0.2, 4",
    'body: (mass: 10), joints: { "rail": Slider(), "coil": Spring(to: "frame", anchor: (0, -3, 0), stiffness: 4000, damping: 600) }')

tilted.rates("a scale shows what stands on it", scale .. hero(), function(t, v)
    for _, kilograms in ipairs({ 70, 150, 20 }) do
        v.hero.character.mass = kilograms
        t:wait(4)
        t:near(v.place(find("pan")).y, -0.1 - (kilograms + 10) / 400, 0.004)
        stays(t, v, 1, 1e-3)
    end
    v.hero.character.weight = 0
    t:wait(4)
    t:near(v.place(find("pan")).y, -0.125, 0.004)
end)

tilted.turned("a landing shares its momentum", box("slab", "0, -0.5, 0", "4, 1, 4", "body: (mass: 210), gravity_scale: 0")
    .. hero("0, 5.91, 0"), function(t, v)
    t:wait_until(function() return v.hero.grounded end, 2)
    t:wait(0.3)
    -- All that 700 N have given the hero since the start, between 280 kg.
    t:near(v.speed(find("slab")).y, -2.5 * level.time, 0.06)
end)

for _, kilograms in ipairs({ 0.2, 1, 30 }) do
    local crate = "body: (mass: " .. kilograms .. ")"
    case("landing and standing on a stack of crates of " .. kilograms .. " kg", course.floor .. block(vec(0, 0.5, 0), vec(1, 1, 1), crate)
        .. block(vec(0, 1.5, 0), vec(1, 1, 1), 'name: "top", ' .. crate) .. hero("0.3, 4, 0.2"), function(t, v)
        t:wait(3)
        t:near(v.place(), vec(0.3, 2.91, 0.2), 0.06)
        stays(t, v, 2, 1e-3)
        assert(find("top").asleep)
    end)
end

case("a plank over an edge tips once the hero is past that", block(vec(0, -0.5, 5), vec(9, 1, 10))
    .. block(vec(0, 0.05, 0.7), vec(1, 0.1, 6), 'name: "plank", body: (mass: 50)') .. hero("0, 1.1, 2"), function(t, v)
    -- 50 kg at 0.7 m balance 70 kg at 0.5 m.
    t:move(0, 0.2)
    t:wait_until(function() return v.place().z < -0.3 end, 3)
    t:near(v.place(find("plank")), vec(0, 0.05, 0.7), 0.01)
    t:wait_until(function() return v.place().z < -0.8 end, 3)
    t:move(0, 0)
    t:wait_until(function() return v.place().y < -2 end, 4)
end)

-- With buoyancy 2, 200 kg and 0.5 m of depth, water pushes back with 8000 N/m, and 8000 × 4² / 12 N·m a radian.
tilted.rates("a raft dips and leans under a hero, and comes to rest", box("pond", "0, -5, 0", "40, 10, 40", "water: (buoyancy: 2)")
    .. box("raft", "0, 0, 0", "4, 0.5, 4", "body: (mass: 200)") .. hero("1, 2, 0"), function(t, v)
    t:wait(8)
    t:equal(v.hero.base, find("raft"))
    t:near(v.place(find("raft")).y, -700 / 8000, 0.01)
    t:near(find("raft").local_rotation.z, -math.deg(700 / 10667), 0.4)
    stays(t, v, 2, 2e-3)
end)

for _, gap in ipairs({ 0.02, 0.3 }) do
    tilted.turned("a hero across two rafts " .. gap .. " m apart comes to rest", box("pond", "0, -5, 0", "40, 10, 40", "water: (buoyancy: 2)")
        .. box("left", -2 - gap / 2 .. ", 0, 0", "4, 0.5, 4", 'body: (mass: 200), joints: { "rail": Slider() }')
        .. box("right", 2 + gap / 2 .. ", 0, 0", "4, 0.5, 4", 'body: (mass: 200), joints: { "rail": Slider() }')
        .. hero("0.01, 1.2, 0"), function(t, v)
        t:wait(6)
        stays(t, v, 2, 2e-3)
    end)
end

for _, thrown in ipairs({ { 0.4, 3, 0.2 }, { 0.4, 12, 0.11 }, { 20, 8, 0.9 }, { 630, 8, 0.9 } }) do
    local kilograms, speed, radius = thrown[1], thrown[2], thrown[3]
    tilted.turned(kilograms .. " kg at " .. speed .. " m/s strike a standing hero", floor .. hero() .. string.format(
        '(name: "ball", @ position: (0, %s, -3), shape: Sphere(radius: %s), friction: 0, body: (mass: %s)),', radius, radius, kilograms), function(t, v)
        find("floor").friction = 0
        find("ball").velocity = v.frame:to_world(vec(0, 0, speed))
        t:wait(4)
        -- They go on together, and its feet brake both with 70 × 40 N. A tick's braking comes before its move.
        local shared = kilograms * speed / (kilograms + 70)
        local distance = math.max(shared / 2 - 40 / 60, 0) * shared / (2800 / (kilograms + 70))
        t:near(v.place(), vec(0, 0.91, distance), 0.03 + distance * 0.08)
    end)
end

for _, speed in ipairs({ 2, 12 }) do
    case("a mover at " .. speed .. " m/s gives the hero its speed", course.floor .. hero() .. block(vec(-2, 1, 0), vec(1, 2, 6),
        string.format("path: (repeat: Once, keys: [(time: 0), (time: 1, position: (%d, 0, 0))])", speed)), function(t, v)
        t:wait(1)
        t:near(v.speed(), vec(speed, 0, 0), 0.01)
        t:wait(1)
        t:near(v.place().x, speed - 1.09 + speed ^ 2 / 80, 0.01 + speed / level.tick_rate)
        t:equal(#t:events("hit_wall", v.hero), 0)
    end, tilted.rates)
end

local table_of = '(name: "table", @ position: (0, 1.2, 0), body: (mass: 10, compound: true), children: ['
    .. '(name: "top", shape: Box(size: (3, 0.2, 3))), (name: "cloth", position: (0, -1, 0), shape: Sphere(radius: 1), solid: false),'
for index, corner in ipairs({ "1, -0.6, 1", "-1, -0.6, 1", "1, -0.6, -1", "-1, -0.6, -1" }) do
    table_of = table_of .. string.format('(name: "leg%d", position: (%s), shape: %s),', index, corner,
        index % 2 == 0 and "Cylinder(radius: 0.1, height: 1)" or 'Mesh(file: "cube.obj", scale: (0.2, 1, 0.2))')
end
table_of = table_of .. "]),"

tilted.turned("a compound body is its solid children, as they change", floor .. table_of .. hero("0, 2.3, 0"), function(t, v)
    local whole = find("table")
    t:equal(v.hero.base, whole)
    t:wait(2)
    t:near(v.place(whole), vec(0, 1.1, 0), 0.02)
    t:equal(level:raycast(v.frame:to_world(vec(5, 0.5, 1)), v.frame:to_world(vec(-1, 0, 0)), 9).entity, whole)
    t:equal(level:raycast(v.frame:to_world(vec(5, 0.5, 0)), v.frame:to_world(vec(-1, 0, 0)), 9), nil)
    for index = 1, 4 do
        local leg = whole:child("leg" .. index)
        leg.local_position = leg.local_position + vec(0, 0.5, 0)
    end
    t:wait(2)
    t:near(v.place(whole), vec(0, 0.6, 0), 0.02)
    whole:child("leg1"):despawn()
    whole:child("leg2").solid = false
    whole:child("leg3").parent = nil
    whole:child("leg4").collide.actors = false
    find("table/leg3"):despawn()
    t:wait(2)
    t:near(v.place(whole).y, 0.1, 0.02)
    t:near(v.place().y, 1.11, 0.02)
end)

test("a compound body turns about the middle of the whole", [[Level(gravity: (0, 0, 0), entities: [
    (name: "bell", shape: Sphere(radius: 0.5), body: (mass: 8, compound: true), children: [(position: (4, 0, 0), shape: Sphere(radius: 0.5))]),
])]], function(t)
    local bell = find("bell")
    bell.angular_velocity = vec(0, 90, 0)
    t:wait(2)
    t:near(bell.position, vec(4, 0, 0), 0.01)
    bell:impulse(vec(0, 8, 0))
    t:near(bell.velocity, vec(0, 1, 0), 1e-3)
end)
