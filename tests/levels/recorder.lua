local recorder = {}

local function write(text)
    level.state.log = level.state.log or {}
    table.insert(level.state.log, text)
end

function recorder:on_start()
    write(self.params.label)
end

function recorder:on_action(name, pressed)
    write(self.params.label .. (pressed and "+" or "-") .. name)
end

function recorder:note()
    write(self.params.label .. "@" .. level.tick)
end

function recorder.jump()
    return "own"
end

function recorder.echo(_, ...)
    return ...
end

function recorder.roll()
    return math.random()
end

function recorder.outside()
    -- luacheck: push ignore 113
    local reached = { os, io, debug, coroutine, load, loadstring, getfenv, setfenv, gcinfo, collectgarbage, newproxy, _G, buffer }
    -- luacheck: pop
    reached.string_metatable = getmetatable("")
    reached.entity_metatable = getmetatable(level)
    return reached
end

return recorder
