-- Plays for a test, with nothing but the stick, the look and the buttons.
local autopilot = {}

---@alias Place Vector|Entity|string A point, an entity or an entity's name.

-- Gives nil for an entity that is gone, such as a gem that has been taken.
---@param place Place
---@return Vector?
local function locate(place)
    if type(place) == "string" then
        local entity = level:find(place)
        return entity and entity.position
    elseif type(place) == "vector" then
        return place --[[@as Vector]]
    end
    return place.alive and place.position or nil
end

-- Turns the heading toward a point, and gives the distance to it across the ground.
---@param point Vector
---@return number
function autopilot.face(t, point)
    local player = assert(level.player)
    local way = point - player.position
    local ahead, right = way:dot(player.heading), way:dot(player.heading:cross(player.up))
    t:look(math.deg(math.atan2(right, ahead)))
    return math.sqrt(ahead * ahead + right * right)
end

-- Heads for a place until `is_done` says so, or the place is gone.
---@param place Place
---@param is_done fun(distance: number): any
function autopilot.head_for(t, place, is_done)
    for _ = 1, 20 * level.tick_rate do
        local point = locate(place)
        if not point or is_done((point - level.player.position):length()) then
            t:move(0, 0)
            return
        end
        t:move(0, math.min(1, autopilot.face(t, point)))
        t:ticks(1)
    end
    error("stuck at " .. tostring(level.player.position) .. " on the way to " .. tostring(place), 2)
end

-- Goes to each place in turn.
---@param ... Place
function autopilot.go(t, ...)
    for _, place in ipairs({ ... }) do
        autopilot.head_for(t, place, function(distance)
            return distance < 1.6
        end)
    end
end

-- Heads for a pickup until it is gone.
---@param pickup Entity|string
function autopilot.take(t, pickup)
    autopilot.head_for(t, pickup, function()
        return false
    end)
end

-- Collects every gem that has the tag, in the order of the file.
---@param tag string
function autopilot.collect(t, tag)
    for _, gem in ipairs(level:tagged(tag)) do
        autopilot.take(t, gem)
    end
end

-- Stops, jumps straight up, and waits to land on the entity of that name.
---@param name string
function autopilot.hop(t, name)
    t:wait(0.3)
    t:press("jump")
    t:wait_until(function()
        return level.player.base == level:find(name)
    end, 4)
    t:release("jump")
end

-- Jumps and steers until it lands on the entity of that name.
---@param name string
function autopilot.leap(t, name)
    t:press("jump")
    autopilot.head_for(t, name, function()
        return level.player.base == level:find(name)
    end)
    t:release("jump")
end

-- Takes the star, and waits for the level of that name.
---@param name string
function autopilot.finish(t, name)
    autopilot.head_for(t, "star", function()
        return level.state.won
    end)
    t:wait_until(function()
        return level.name == name
    end, 3)
end

return autopilot
