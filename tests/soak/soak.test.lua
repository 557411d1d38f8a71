-- Random input for 100,000 ticks on each level. The character is never inside or beyond a solid, stuck, or NaN.
local soak = require("./soak")

local yard = [[(name: "yard", position: (0, 9, 0), shape: Box(size: (24, 18, 24)), hollow: true),]]

local stairs = ""
for step = 1, 12 do
    stairs = stairs .. string.format([[(position: (-6, %f, %f), shape: Box(size: (5, 0.3, 4))),
        (position: (5, %f, 5), rotation: (0, %d, 0), shape: Box(size: (9, 0.05, 1))),]], step * 0.3 - 0.15, 4 - step * 0.35, step * 0.38, step * 25)
end
soak("stairs, ramps and low roofs", yard .. stairs .. [[
    (position: (5, 0, -6), rotation: (0, 20, 35), shape: Box(size: (9, 0.1, 4))),
    (position: (9, 0, -6), rotation: (0, -10, -65), shape: Box(size: (9, 0.1, 4))),
    (position: (-4, 1.6, -8), rotation: (12, 0, 0), shape: Box(size: (6, 0.1, 6))),
    (position: (-9, 1, 9), shape: Cone(radius: 2.5, height: 2)),
    (position: (0, 0.2, 9), rotation: (20, 0, 0), shape: Torus(radius: 1.6, tube_radius: 0.4)),
    (position: (0, 0, -3), shape: Sphere(radius: 1.2)),]], "0, 1, 0", soak.within(vec(0, 9, 0), vec(12, 9, 12)))

local function lift(position, size, blocked, to)
    return string.format([[(position: (%s), shape: Box(size: (%s)), path: (blocked: %s, keys: [(time: 0, wait: 0.5), (time: 2, %s)])),]], position, size, blocked, to)
end
soak("lifts, presses and doors that give way", [[(name: "yard", position: (0, 2.5, 0), shape: Box(size: (14, 5, 14)), hollow: true),]]
    .. lift("-4, 0.1, -4", "4, 0.2, 4", "Stop", "position: (0, 4.5, 0)") .. lift("4, 4, -4", "4, 0.5, 4", "Reverse", "position: (0, -3.7, 0)")
    .. lift("-4, 2, 2", "4, 4, 0.1", "Stop", "position: (0, 0, 4.9)") .. lift("0, 0.15, 0", "3, 0.3, 3", "Reverse", "position: (5.4, 0, 0)")
    .. [[(position: (4.5, 1, 4.5), shape: Box(size: (4.8, 2, 0.1)), spin: (0, 70, 0)),]], "0, 1.3, 0", soak.within(vec(0, 2.5, 0), vec(7, 2.5, 7)))

local scenery = ""
for index = 1, 14 do
    local y = 1 - (2 * index - 1) / 14
    local out = vec(math.sqrt(1 - y * y) * math.cos(index * 2.4), y, math.sqrt(1 - y * y) * math.sin(index * 2.4)) * 8
    scenery = scenery .. string.format('(parent: "planet", position: %s, rotation: (%d, %d, 0), shape: %s),', tostring(out), index * 40, index * 70,
        index % 2 == 0 and "Box(size: (2, 1, 3))" or 'Mesh(file: "../levels/cube.obj", scale: (3, 2, 1))')
end
soak("a tumbling, travelling planet", [[(name: "planet", shape: Sphere(radius: 8), field: (source: Point, strength: 14), spin: (10, 18, 25),
    path: (keys: [(time: 0), (time: 10, position: (30, 0, 10), ease: InOut)])),]] .. scenery, "1, 10, 0", function(position)
    local height = (position - level:find("planet").position):length()
    return height > 8.39 and height < 25
end)

soak("a knot with its own gravity", [[(shape: Tube(points: [(0, 0, 0), (6, 2, 0), (6, 7, 3), (0, 5, 1), (2, -2, 5), (-5, 0, 3)], radius: 1.7, closed: true),
    field: (source: Surface, strength: 18)),]], "0, -3, -1", function(position)
    return position:length() < 30
end)

local room = [[(name: "yard", position: (0, 5, 0), shape: Box(size: (14, 10, 14)), hollow: true),]]
local in_room = soak.within(vec(0, 5, 0), vec(7, 5, 7))

local wedges = ""
for index = 1, 9 do
    local x, z = (index % 3 - 1) * 3.6, (math.floor((index - 1) / 3) - 1) * 3.6
    for side = 1, 2 + index % 3 do
        local turn = side * 360 / (2 + index % 3) + index * 17
        wedges = wedges .. string.format("(position: (%s, 0, %s), rotation: (0, %s, 0), children: [(position: (0.55, 0.4, 0), rotation: (0, 0, %s), shape: %s)]),",
            x, z, turn, -3 * index, index % 2 == 0 and "Box(size: (0.4, 1.4, 1.2))" or 'Mesh(file: "../levels/cube.obj", scale: (0.4, 1.4, 1.2))')
    end
end
soak("wedges and funnels", room .. wedges, "1.8, 1, 1.8", in_room)

soak("presses and rams, with crates and another character", room .. lift("-4, 4, -4", "5, 1, 5", "Reverse", "position: (0, -3.5, 0)")
    .. lift("0, 1.05, 4", "1, 2, 5", "Reverse", "position: (6.5, 0, 0)") .. lift("4, 3, -4", "4, 1, 4", "Stop", "position: (0, -1.7, 0)") .. [[
    (tags: ["loose"], position: (-4, 0.5, -4), shape: Box(size: (1, 1, 1)), body: ()),
    (tags: ["loose"], position: (3, 0.4, 4), shape: Box(size: (0.8, 0.8, 0.8)), body: (mass: 30)),
    (tags: ["loose"], position: (4, 0.3, -4), shape: Sphere(radius: 0.3), body: (damping: 0.5)),
    (tags: ["loose"], position: (5, 0.9, 5), character: ()),]], "0, 1, 0", in_room)

soak("joints, a conveyor and ice", room .. [[
    (tags: ["loose"], position: (-4, 0.7, 0), shape: Box(size: (2, 0.2, 8)), body: (mass: 10),
        joints: { "pivot": Hinge(axis: (1, 0, 0), limits: (min: -8, max: 8)) }),
    (tags: ["loose"], position: (4, 0.6, 4), shape: Box(size: (2.5, 0.2, 2.5)), body: (mass: 5),
        joints: { "rail": Slider(), "coil": Spring(anchor: (4, 5, 4), stiffness: 3000, damping: 80) }),
    (tags: ["loose"], position: (4, 0.4, -4), shape: Box(size: (2, 0.2, 2)), body: (mass: 20, damping: 0.3), joints: {
        "a": Rope(at: (0, 0, 1), anchor: (4, 6, -4)), "b": Rope(at: (1, 0, -1), anchor: (4, 6, -4)), "c": Rope(at: (-1, 0, -1), anchor: (4, 6, -4)) }),
    (tags: ["loose"], position: (0, 1.1, -4), shape: Box(size: (2.6, 2, 0.1)), body: (mass: 20, compound: true),
        joints: { "axle": Hinge(motor: (speed: 40, force: 200)) }, children: [(shape: Box(size: (0.1, 2, 2.6)))]),
    (tags: ["loose"], position: (0, 1, 2), shape: Sphere(radius: 0.5), body: (mass: 100), joints: { "arm": Ball(at: (0, 4, 0)) }),
    (position: (0, 0, 5.5), shape: Box(size: (5, 0.2, 2)), surface_velocity: (0, 0, 3)),
    (position: (4, 0, 0), shape: Box(size: (5, 0.1, 4)), grip: 0.1),]], "0, 1, 0", in_room)
