-- How much room a press has, against arithmetic.

local tilted = require("tilted")

local function decks(more)
    return tilted.hero("0, 0.9, 0")
        .. tilted.box("near", "0, -0.5, 0", "30, 1, 12", more)
        .. tilted.box("far", "0, -0.5, -31", "30, 1, 40", more)
end

-- A jump covers 2 * 6 * 6 / 10 = 7.2 m, and the gap is 5 m. The span is the time to run the rest, the grace of 0.1 s, and
-- up to 0.2 s for the capsule's width.
local function crosses(t)
    t:move(0, 1)
    t:wait(0.9)
    t:press("jump")
    t:wait(1.5)
    local margins = t:margins()
    t:equal(#margins, 1)
    t:equal(margins[1].lands_on, "far")
    t:near(margins[1].seconds, 2.2 / 6 + 0.2, 0.1)
    assert(margins[1].earliest < margins[1].tick and margins[1].tick < margins[1].latest)
end

tilted.turned("a gap's margin", decks(), crosses)
tilted.rates("a gap's margin", decks(), crosses)
tilted.turned("a gap's margin on moving ground", decks("path: (keys: [(time: 0), (time: 20, position: (0, 20, 0))])"), crosses)

test("a stronger pull on a planet leaves less room", [[Level(gravity: (0, 0, 0), entities: [
    (name: "hero", player: true, character: (), position: (0, 40.9, 0)),
    (name: "planet", shape: Sphere(radius: 36), field: (source: Point, strength: 10)),
    (name: "near", shape: Box(size: (9, 8, 12)), position: (0, 36, 0)),
    (name: "far", parent: "turned", shape: Box(size: (9, 8, 24)), position: (0, 36, -6)),
    (name: "turned", rotation: (-24, 0, 0)),
])]], function(t)
    local seconds = {}
    for _, strength in ipairs({ 8, 10 }) do
        t:relaunch()
        level:find("planet").field.strength = strength
        t:move(0, 1)
        t:wait(1)
        t:press("jump")
        t:wait(3)
        t:release("jump")
        t:move(0, 0)
        local margin = t:margins()[#seconds + 1]
        t:equal(margin.lands_on, "far")
        table.insert(seconds, margin.seconds)
    end
    -- The jump is 72 / 8 - 72 / 10 = 1.8 m shorter, which takes 0.3 s to run.
    t:near(seconds[1] - seconds[2], 0.3, 0.1)
end)

test("a magnet's margin is its window, and the moment for which the player touches the roof", [[Level(entities: [
    (name: "hero", player: true, character: (), position: (0, 0.9, 0), magnet: ()),
    (shape: Box(size: (9, 1, 9)), position: (0, -0.5, 0), magnetic: false),
    (name: "roof", shape: Box(size: (9, 1, 9)), position: (0, 3.8, 0)),
])]], function(t)
    local touches = {}
    for _, window in ipairs({ 0.2, 0.35 }) do
        t:relaunch()
        level.player.magnet.window = window
        t:wait(0.2)
        t:press("jump")
        t:wait(0.45)
        t:tap("magnet")
        t:release("jump")
        t:wait(2)
        local margin = t:margins("magnet")[#touches + 1]
        t:equal(margin.lands_on, "roof")
        table.insert(touches, margin.seconds - window)
    end
    t:near(touches[1], touches[2], 0.001)
    -- In 0.1 s the player would have dropped 5 cm.
    assert(touches[1] > 0 and touches[1] < 0.1, touches[1])
end)

test("measuring leaves no trace, and names a slip", "Level(entities: [" .. decks():gsub("@", "") .. "])", function(t)
    t:equal(t:margins(), {})
    t:tap("jump")
    local tick, position, landings = level.tick, level.player.position, #t:events("landed", level.player)
    t:equal(#t:margins(), 1)
    t:equal({ level.tick, level.player.position, #t:events("landed", level.player) }, { tick, position, landings })
    local passed, message = pcall(t.margins, t, "jmup")
    assert(not passed and message:find("did you mean `jump`"), message)
end)
