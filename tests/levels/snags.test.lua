local course = require("./course")
local tilted = require("./tilted")
local block, floor, ramp, stairs, case, hero = course.block, course.floor, course.ramp, course.stairs, course.case, tilted.hero
local sin, cos, rad = math.sin, math.cos, math.rad

for _, degrees in ipairs({ 5, 45, 70 }) do
    for name, lean in pairs({ upright = 0, leaning = 4, overhanging = -4 }) do
        local wall = block(vec(1, 0, 0), vec(1, 12, 60), "rotation: (0, 0, " .. -lean .. ")")
        case("stairs, steering " .. degrees .. "° into a wall that is " .. name, floor .. stairs(8, 0.25, 0.3) .. wall .. hero("-0.1, 1, 0"), function(t, v)
            t:move(sin(rad(degrees)), cos(rad(degrees)))
            t:during(4, function() assert(v.hero.grounded) end)
            t:near(v.place().y, 2.91, 0.005)
        end, tilted.rates)
    end
end

case("stairs in a passage barely wider than it is", floor .. stairs(8, 0.3, 0.25)
    .. block(vec(0.92, 0, 0), vec(1, 12, 60)) .. block(vec(-0.92, 0, 0), vec(1, 12, 60)) .. hero(), function(t, v)
    t:move(0.3, 1)
    t:wait(2)
    t:near(v.place().y, 3.31, 0.005)
end)

-- The duct's mouth is a gap between two edges, one above the other, so whatever fits the duct fits that.
for _, rise in ipairs({ 0.1, 0.4 }) do
    for room, fits in pairs({ [1.03] = true, [0.98] = false }) do
        local roof = block(vec(0, rise + room + 0.5, -21), vec(20, 1, 40))
        case("crouching up " .. rise .. " m into a duct of " .. room .. " m", floor .. stairs(1, rise, 1) .. roof .. hero(), function(t, v)
            t:press("crouch")
            t:move(0.3, 1)
            t:wait(2)
            t:equal(v.place().z < -3, fits)
        end, tilted.rates)
    end
end

for _, step in ipairs({ { 0.3, 0.05 }, { 0.4, 0.1 }, { 0.1, 0.02 }, { 0.05, 0.025 } }) do
    local rise, tread = step[1], step[2]
    case("risers of " .. rise .. " m on treads of " .. tread .. " m are a wall", floor .. stairs(3 / rise, rise, tread) .. hero(), function(t, v)
        t:move(0.2, 1)
        t:wait(1.5)
        assert(v.place().y < 1.32, "ran up it")
        for _ = 1, 6 do
            t:press("jump")
            t:during(0.4, function() assert(v.place().y < 0.91 + 1.81, "hopped up it") end)
            t:release("jump")
        end
    end, tilted.rates)
end

for _, step in ipairs({ { 0.4, 0.2 }, { 0.3, 0.15 }, { 0.05, 0.05 } }) do
    case("risers of " .. step[1] .. " m on treads of " .. step[2] .. " m are stairs", floor .. stairs(10, step[1], step[2]) .. hero(), function(t, v)
        t:move(0, 1)
        t:wait(2)
        t:near(v.place().y, 0.91 + 10 * step[1], 0.005)
    end, tilted.rates)
end

local function flight(t, v)
    local start, top, began = v.place().y, 0, level.time
    t:ticks(1)
    t:wait_until(function()
        top = math.max(top, v.place().y - start)
        return v.hero.grounded
    end, 3)
    return level.time - began, top
end

-- It climbs at `ground_speed` × sin(slope), and a jump beats that by a quarter of `jump_speed` at least: 1.5 m/s.
for _, degrees in ipairs({ 20, 45, 49 }) do
    for _, speed in ipairs({ 6, 14 }) do
        local runner = hero("0, 1.2, 0", string.format("ground_speed: %d, air_speed: %d", speed, speed))
        case("a jump at " .. speed .. " m/s up " .. degrees .. "°", floor .. ramp(vec(0, 0, -1), degrees, 90) .. runner, function(t, v)
            t:move(0, 1)
            t:wait(1)
            t:press("jump")
            local climb = speed * sin(rad(degrees))
            t:near(flight(t, v), 2 * math.max(6 - climb, 1.5) / 10, 0.05)
            t:release("jump")
            t:wait(0.5)
            t:tap("jump")
            assert(flight(t, v) > 0.1, "a tap was swallowed")
        end)
    end
end

case("a jump while running up stairs of 45°", floor .. stairs(40, 0.3, 0.3) .. hero(), function(t, v)
    t:move(0, 1)
    for _ = 1, 3 do
        t:wait(0.31)
        t:press("jump")
        assert(flight(t, v) > 0.15)
        t:release("jump")
    end
end)

-- Without friction, gravity takes it down the slope at g sin(slope), and nothing changes its speed across.
for _, degrees in ipairs({ 53, 75 }) do
    local uphill, normal = vec(0, sin(rad(degrees)), -cos(rad(degrees))), vec(0, cos(rad(degrees)), sin(rad(degrees)))
    local tiles = ""
    for index = 0, 59 do
        tiles = tiles .. ramp(uphill * (1 - 2 * (index % 4 + 1)) + vec(2 * math.floor(index / 4), 0, 0), degrees, 2, 2)
    end
    for _, speed in ipairs({ 0, 3, 25 }) do
        local start = course.triple(normal * 0.41 + vec(0, 0.5, 0)):sub(2, -2)
        case("sliding at " .. speed .. " m/s over tiles that lean " .. degrees .. "°", tiles .. hero(start, nil, "mode: Falling"), function(t, v)
            v.hero.velocity = v.frame:to_world(vec(speed, 0, 0))
            t:during(1, function() t:near((v.place() - vec(0, 0.5, 0)):dot(normal), 0.41, 0.006) end)
            t:near(v.speed(), vec(speed, 0, 0) - uphill * 10 * uphill.y, 0.1)
        end)
    end
end

local function can_stand_and_jump(t, v)
    t:wait_until(function() return v.hero.grounded end, 4)
    t:wait(0.5)
    local rest = v.place()
    t:during(0.5, function() t:near(v.place(), rest, 0.001) end)
    t:press("jump")
    t:wait(0.6)
    t:near(v.place().y - rest.y, 1.8, 0.02)
end

for _, leans in ipairs({ { 1, 1 }, { 5, 5 }, { 0, 3 }, { 25, 2 } }) do
    local walls = ""
    for index, side in ipairs({ 1, -1 }) do
        local lean = leans[index]
        local outward = vec(side * cos(rad(lean)), -sin(rad(lean)), 0)
        walls = walls .. block(vec(side * 0.39, 0, 0) + outward * 0.5, vec(1, 20, 20), "rotation: (0, 0, " .. -side * lean .. ")")
    end
    case("wedged between walls that lean " .. leans[1] .. "° and " .. leans[2] .. "°", walls .. hero("0, 6, 0"), can_stand_and_jump)
end

for sides = 3, 6 do
    local funnel = ""
    for side = 1, sides do
        funnel = funnel .. string.format('(name: "side %d", @ rotation: (0, %s, 0)),', side, side * 360 / sides + side * side)
            .. block(vec(0.6, 0, 0), vec(1, 20, 20), "rotation: (0, 0, " .. -2 - side .. ")"):gsub("@", 'parent: "side ' .. side .. '",')
    end
    case("wedged in a funnel of " .. sides .. " sides", funnel .. hero("0.05, 9, 0"), can_stand_and_jump)
end

for _, degrees in ipairs({ 180, 172 }) do
    local shaft = floor .. block(vec(0, 3.5, 0), vec(9, 1, 9))
    for _, way in ipairs({ vec(1, 0, 0), vec(-1, 0, 0), vec(0, 0, 1), vec(0, 0, -1) }) do
        shaft = shaft .. block(way * 1.05, vec(1, 9, 1) + vec(math.abs(way.z), 0, math.abs(way.x)) * 4)
    end
    case("gravity turns " .. degrees .. "° in a narrow shaft", shaft .. hero(), function(t, v)
        local down = vec(sin(rad(degrees)), -cos(rad(degrees)), 0)
        v.frame.field.source = Direction(down)
        t:wait(2)
        assert(v.hero.grounded)
        t:near(v.frame:to_local(v.hero.up), down * -1, 0.01)
    end)
end

-- Gravity turns about Z, so the stick's forward lies along the axis of the turn, and its right across it.
for name, player in pairs({
    character = hero("0, 0, 0"),
    ball = '(name: "hero", @ shape: Sphere(radius: 0.5), body: (air_control: 1), player: true),',
}) do
    for _, degrees in ipairs({ 180, 175, -150, 120 }) do
        for _, stick in ipairs({ vec(1, 0, 0), vec(-0.6, 0.8, 0), vec(0, -1, 0) }) do
            local title = string.format("a %s keeps the stick %s through a turn of %d°", name, tostring(stick), degrees)
            tilted.turned(title, player, function(t, v)
                local down = vec(sin(rad(degrees)), -cos(rad(degrees)), 0)
                local held = vec(stick.x, 0, -stick.y)
                local kept = (held - down * held:dot(down)):normalized()
                t:move(stick.x, stick.y)
                v.frame.field.source = Direction(down)
                t:wait(0.1)
                t:near((v.speed() - down * v.speed():dot(down)):normalized(), kept, 0.01)
                t:wait(1)
                t:near(v.speed() - down * v.speed():dot(down), kept * 6, 0.05)
                local heading = v.hero.heading
                t:near(v.frame:to_local(heading * stick.y + heading:cross(v.hero.up) * stick.x), kept, 0.01)
            end)
        end
    end
end

test("an acute corner of a room is still walked round", [[Level(gravity: (0, 0, 0), entities: [
    (shape: Cone(radius: 8, height: 10), hollow: true, field: (source: Surface, strength: 20)),
    (player: true, character: (), position: (0, -4.1, 0)),
])]], function(t)
    t:move(1, 0)
    t:wait_until(function() return level.player.position.y > 0 end, 4)
end)
