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
