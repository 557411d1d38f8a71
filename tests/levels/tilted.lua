-- Declares one case in several orientations of the whole world, or at several tick rates.
-- Everything in `entities` is placed in a frame whose own -Y is down, at 10 m/s².
local tilted = {}

local function declare(name, rotation, rate, entities, check)
    local text = string.format([[Level(gravity: (0, 0, 0), tick_rate: %d, entities: [
        (name: "frame", rotation: (%s), field: (source: Direction(0, -1, 0), strength: 10)), %s])]],
        rate, rotation, (entities:gsub("@", 'parent: "frame",')))
    test(name, text, function(t)
        local frame = level:find("frame")
        local view = { frame = frame, hero = level:find("hero") }
        function view.place(entity)
            return frame:to_local((entity or view.hero).position)
        end
        function view.speed(entity)
            return frame:to_local((entity or view.hero).velocity)
        end
        check(t, view)
    end)
end

tilted.at = declare

function tilted.turned(name, entities, check)
    for _, rotation in ipairs({ "0, 0, 0", "180, 0, 0", "-71, 23, 140" }) do
        declare(name .. " (turned " .. rotation .. ")", rotation, 60, entities, check)
    end
end

function tilted.rates(name, entities, check)
    for _, rate in ipairs({ 30, 60, 144, 240 }) do
        declare(name .. " (" .. rate .. " Hz)", "-71, 23, 140", rate, entities, check)
    end
end

tilted.floor = '(name: "floor", @ position: (0, -0.5, 0), shape: Box(size: (200, 1, 200))),'

function tilted.box(name, position, size, more)
    return string.format('(name: "%s", @ position: (%s), shape: Box(size: (%s)), %s),', name, position, size, more or "")
end

function tilted.hero(position, settings, more)
    return string.format('(name: "hero", @ position: (%s), character: (%s), player: true, %s),',
        position or "0, 1, 0", settings or "", more or "")
end

return tilted
