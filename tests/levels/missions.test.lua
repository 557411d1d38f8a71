-- Missions of switches and tasks, which a search finishes with no hint.

-- The hall runs from z = 20 to z = -20, and a wall at z = -12 hides the star.
local function hall(things, door)
    return ([[Level(actions: { "use": ["Q"] }, entities: [
        (shape: Box(size: (24, 12, 40)), hollow: true, position: (0, 6, 0)),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0)),
        (shape: Box(size: (10, 12, 1)), position: (-7, 6, -12)), (shape: Box(size: (10, 12, 1)), position: (7, 6, -12)),
        (name: "door", shape: Box(size: (4, 12, 1)), position: (0, 6, -12), %s),
        (name: "star", shape: Sphere(radius: 0.5), solid: false, position: (6, 1, -17)),
        %s
    ])]]):format(door or "", things)
end

local function plate(name, x, z, keys)
    return ([[(name: "%s", shape: Cylinder(radius: 0.8, height: 0.2), position: (%g, 0.1, %g), switch: (%s)),]])
        :format(name, x, z, keys)
end

local function solves(name, things, door)
    test("a search " .. name, hall(things, door), function(t)
        t:reach(level:find("star"), { ticks = 60000 })
    end)
end

local OPENS = [[sets: { "door.enabled": false }]]
local LIFTS = [[sets: { "door.position.y": 10 }]]

solves("stands on a plate for its delay", plate("a", 9, 16, "delay: 20, hold: None, " .. OPENS))
solves("waits for a slow door", plate("a", 3, -9, "hold: None, seconds: 25, " .. LIFTS))
-- The door is 27.5 m from the plate, which takes 4.6 s.
solves("beats a timed door", plate("a", 9, 14, "hold: 5.2, " .. OPENS))
solves("holds an action at a post", ([[
    (shape: Box(size: (0.5, 3, 0.5)), position: (-9, 1.5, 15), switch: (when: Pressed("use"), delay: 3, hold: None, %s)),
]]):format(OPENS))
solves("sets three levers of four", ([[
    (name: "a", shape: Sphere(radius: 1), solid: false, position: (-9, 1, 15), switch: (when: Pressed("magnet"), toggle: true)),
    (name: "b", shape: Sphere(radius: 1), solid: false, position: (9, 1, 15), switch: (when: Pressed("magnet"), toggle: true)),
    (name: "c", shape: Sphere(radius: 1), solid: false, position: (9, 1, -5), switch: (when: Pressed("magnet"), toggle: true)),
    (name: "d", shape: Sphere(radius: 1), solid: false, position: (-9, 1, -5), switch: (when: Pressed("magnet"), toggle: true)),
    (name: "not d", switch: (when: Not("d"))), (switch: (when: All(["a", "b", "c", "not d"]), %s)),
]]):format(OPENS))
solves("has three timed plates on at once", plate("a", -8, 15, "hold: 7") .. plate("b", 8, 15, "hold: 7")
    .. plate("c", 8, 2, "hold: 7") .. ([[(switch: (when: All(["a", "b", "c"]), hold: None, %s)),]]):format(OPENS))
solves("pushes a crate onto a plate", ([[
    (tags: ["crate"], shape: Box(size: (1.2, 1.2, 1.2)), position: (-4, 0.6, 6), body: (mass: 20)),
    (shape: Box(size: (1, 1, 1)), solid: false, position: (5, 0.5, 12), switch: (by: ["crate"], %s)),
]]):format(OPENS))
solves("sits through a task's many waits", [[
    (shape: Sphere(radius: 1), solid: false, position: (9, 1, 16), script: "mission.lua", params: { "part": "ritual" }),
]])
solves("reads a sign and answers it", ([[
    (shape: Sphere(radius: 1), solid: false, position: (9, 1, 16), script: "mission.lua", params: { "part": "sign" },
        switch: (when: Manual, %s)),
]]):format(OPENS))
solves("collects five chips, and takes the launcher that appears", [[
    (tags: ["chip"], shape: Sphere(radius: 0.4), solid: false, position: (-10, 1, 17), script: "mission.lua",
        params: { "part": "chip" }, copies: Line(count: 5, to: (10, 1, -7))),
    (switch: (when: Gone("chip"), sets: { "launcher.enabled": true })),
    (name: "launcher", enabled: false, shape: Sphere(radius: 1), solid: false, position: (9, 1, 16), script: "mission.lua",
        params: { "part": "launcher" }),
    (shape: Box(size: (24, 12, 9)), solid: false, position: (0, 6, 5), switch: (seconds: 1, sets: { "level.camera.distance": 30 })),
]])

test("a search cannot beat a door that shuts too soon", hall(plate("a", 9, 14, "hold: 3.5, " .. OPENS)), function(t)
    t:cannot_reach(level:find("star"), { ticks = 150000 })
end)
