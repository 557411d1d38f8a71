-- Levels that a person could finish, in ways that a restless player of the usual size would never find.

local STAR = [[(name: "star", shape: Sphere(radius: %g), solid: false, position: (%g, %g, %g)),]]
local HERO = [[(player: true, position: (0, 0.9, 0), character: (%s)),]]

local function solves(name, entities, options, settings)
    local text = ([[Level(actions: { "use": ["Q"] }, %s entities: [%s])]]):format(settings or "", entities)
    test("a search " .. name, text, function(t)
        options = options or {}
        options.ticks = 200000
        t:reach(level:find("star"), options)
    end)
end

local function locked(rule, count, action)
    return HERO:format("") .. STAR:format(0.5, 0, 1, -6) .. ([[
        (shape: Box(size: (10, 8, 16)), hollow: true, position: (0, 4, 0)),
        (name: "door", shape: Box(size: (10, 8, 1)), position: (0, 4, -4)),
        (shape: Sphere(radius: 0.8), solid: false, position: (3, 1, 4), script: "lock.lua",
            params: { "rule": "%s", "count": %g, %s }),
    ]]):format(rule, count, action and ([["action": "%s"]]):format(action) or "")
end

solves("stands on a plate for 4 s", locked("stay", 4))
solves("stands on a plate for 15 s", locked("stay", 15))
solves("holds an action on a plate for 3 s", locked("stay", 3, "use"))
solves("crouches on a plate for 3 s", locked("stay", 3, "crouch"))
solves("charges an action for 3 s", locked("charge", 3, "use"))
solves("waits two minutes for a clock", locked("clock", 120))
solves("comes back to what only works after a minute", locked("late", 60))
solves("touches a button twenty times", locked("touches", 20))

-- A running jump of 6 m/s covers 2 * 6 * speed / gravity, and each gap is four fifths of that.
for _, case in ipairs({ { 2, 9.81 }, { 15, 9.81 }, { 40, 9.81 }, { 6, 1 } }) do
    local speed, gravity = case[1], case[2]
    local gap, deck = 0.8 * 12 * speed / gravity, math.max(speed * speed / 20, 10)
    local entities = HERO:format(("ground_speed: %g, air_speed: %g"):format(speed, speed))
        .. STAR:format(1, 0, 1, -deck * 1.5 - gap)
        .. ([[(shape: Box(size: (6, 1, %g)), position: (0, -0.5, 0), copies: Line(count: 2, to: (0, -0.5, %g))),]])
            :format(deck * 2, -deck * 2 - gap)
    solves(("jumps at %g m/s under %g m/s²"):format(speed, gravity), entities, nil, ("gravity: (0, %g, 0),"):format(-gravity))
end

local FLOOR = [[(shape: Box(size: (30, 1, 30)), position: (0, -0.5, 0)),]] .. STAR:format(0.5, 3, 1, -12)
solves("creeps", HERO:format("ground_speed: 0.4") .. FLOOR, { without = { "jump" } })
solves("gathers speed slowly", HERO:format("acceleration: 0.6") .. FLOOR, { without = { "jump" } })

-- The same wall, gap and doorway, with the player and every speed scaled alike.
for _, scale in ipairs({ 0.1, 10 }) do
    local function scaled(text)
        return (text:gsub("#(%-?[%d.]+)", function(number) return tostring(tonumber(number) * scale) end))
    end
    solves("plays a character " .. scale .. " times the size", scaled([[
        (player: true, position: (0, #0.92, 0), character: (height: #1.8, radius: #0.4, crouch_height: #1,
            step_height: #0.4, ground_speed: #6, air_speed: #6, acceleration: #40, jump_speed: #6)),
        (shape: Box(size: (#20, #1, #20)), position: (0, #-0.5, 0)),
        (shape: Box(size: (#26, #9, #1)), position: (#-7, #4, #-4)),
        (shape: Box(size: (#12, #9, #1)), position: (#13.5, #4, #-4)),
        (shape: Box(size: (#6, #1, #6)), position: (0, #-0.5, #-18)),
        (name: "star", shape: Sphere(radius: #0.5), solid: false, position: (0, #1, #-19)),
    ]]), nil, scaled("gravity: (0, #-9.81, 0),"))
end

solves("drops through a hole that a runner crosses", HERO:format("") .. STAR:format(0.5, -6, -4, 6) .. [[
    (shape: Box(size: (20, 20, 20)), hollow: true, position: (0, 5, 0)),
    (shape: Box(size: (14.4, 1, 20)), position: (-2.8, -0.5, 0)), (shape: Box(size: (4.4, 1, 20)), position: (7.8, -0.5, 0)),
    (shape: Box(size: (1.2, 1, 14.4)), position: (5, -0.5, 2.8)), (shape: Box(size: (1.2, 1, 4.4)), position: (5, -0.5, -7.8)),
]])

-- A fall of 40 m takes 2.9 s, in which the player is steered 17 m.
solves("steers a long fall to a deck far aside", HERO:format("") .. STAR:format(0.5, 0, -39, -23) .. [[
    (shape: Box(size: (4, 1, 4)), position: (0, -0.5, 0)), (shape: Box(size: (6, 1, 6)), position: (0, -40.5, -22)),
]])

-- A jump rises 1.83 m. The ledge is 2.8 m high, and 14 m from the crate.
solves("pushes a crate to a ledge and climbs it", HERO:format("") .. STAR:format(0.5, 0, 4, -15) .. [[
    (shape: Box(size: (16, 12, 24)), hollow: true, position: (0, 6, -5)),
    (shape: Box(size: (16, 2.8, 4)), position: (0, 1.4, -15)),
    (shape: Box(size: (1.6, 1.2, 1.6)), position: (5, 0.6, 2), body: (mass: 20)),
]])

local WIDE = "Level(entities: [" .. HERO:format("") .. STAR:format(0.5, 0, 9, 0)
    .. "(shape: Box(size: (%g, 20, %g)), hollow: true, position: (0, 10, 0))])"

test("cannot_reach fails while new ground is turning up", WIDE:format(400, 400), function(t)
    local passed, message = pcall(t.cannot_reach, t, level:find("star"), { ticks = 10000 })
    assert(not passed and message:find("undecided") and message:find("still turning up"), message)
end)

test("cannot_reach passes once a small room is used up, and not with no budget", WIDE:format(6, 6), function(t)
    t:cannot_reach(level:find("star"), { ticks = 12000 })
    assert(not pcall(t.cannot_reach, t, level:find("star"), { ticks = 0 }))
end)

test("a goal may not read what only real play adds to", WIDE:format(6, 6), function(t)
    for _, goal in ipairs({ function() return #t:events("landed", level.player) > 0 end, function() return t:sounds()[1] end }) do
        local passed, message = pcall(t.cannot_reach, t, goal)
        assert(not passed and message:find("cannot be read in a search"), message)
    end
end)
