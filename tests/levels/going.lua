-- Sends walkers off with `go_to`, and measures how they went.
local going = {}

-- `settings` are keys of `character`, and `more` keys of the entity.
function going.walker(name, position, settings, more)
    return string.format('(name: "%s", @ position: (%s), character: (%s), script: "goer.lua", %s),',
        name, position, settings or "", more or "")
end

function going.send(walker, target, options) walker:go(target, options) end
function going.answer(walker) return walker.state.arrived end

-- Waits at most `seconds` for the answer, with the walker on its feet throughout. Gives the answer, the metres that it
-- walked, and the degrees through which its course turned.
function going.walk(t, target, seconds, options, each)
    local walker = level:find("walker")
    t:wait_until(function() return walker.grounded end, 1)
    going.send(walker, target, options)
    local length, turned, last, course = 0, 0, walker.position, nil
    t:wait_until(function()
        assert(walker.grounded, "the walker has left the ground at " .. tostring(walker.position))
        local step = walker.position - last
        if step:length() > 0.05 then
            local level_step = (step - walker.up * step:dot(walker.up)):normalized()
            turned = turned + (course and math.deg(math.asin(math.min(1, math.abs(course:cross(level_step):dot(walker.up))))) or 0)
            length, last, course = length + step:length(), walker.position, level_step
        end
        if each then each(walker) end
        return going.answer(walker) ~= nil
    end, seconds)
    return going.answer(walker), length, turned
end

function going.at_most(value, most, what)
    assert(value <= most, string.format("%s is %.3f, and should be at most %.3f", what, value, most))
end

return going
