-- What a test file sees: a script's globals, `test`, and the `t` that each test is given.
local native, script_environment = ...

local t = {}

local function is_vector(value)
    return type(value) == "vector"
end

local function check_function(value, method)
    if type(value) ~= "function" then
        native.fail("`" .. method .. "` takes a function, not " .. type(value), "write `function() ... end`")
    end
end

function t.ticks(_, count)
    count = native.whole_ticks(count)
    if count > 0 then
        coroutine.yield(count)
    end
end

function t.wait(self, seconds)
    self:ticks(native.ticks_in(seconds))
end

function t.during(self, seconds, each)
    local count = native.ticks_in(seconds)
    check_function(each, "during")
    for _ = 1, count do
        self:ticks(1)
        each()
    end
end

function t.wait_until(self, is_done, seconds)
    check_function(is_done, "wait_until")
    local left = native.ticks_in(seconds or 10)
    while not is_done() do
        if left == 0 then
            native.fail("waited " .. (seconds or 10) .. " s, and it did not happen", "this never became true")
        end
        self:ticks(1)
        left = left - 1
    end
end

function t.move(_, right, forward)
    native.move(right, forward)
end

function t.look(_, right, up)
    native.look(right, up or 0)
end

function t.press(_, action)
    native.action(action, true)
end

function t.release(_, action)
    native.action(action, false)
end

function t.tap(self, action)
    self:press(action)
    self:ticks(1)
    self:release(action)
end

function t.near(_, actual, expected, tolerance)
    if type(tolerance) ~= "number" or tolerance ~= tolerance or tolerance < 0 then
        native.fail("`near` needs a tolerance", "call it as `t:near(actual, expected, 0.01)`")
    end
    local off
    if is_vector(actual) and is_vector(expected) then
        off = vector.magnitude(actual - expected)
    elseif type(actual) == "number" and type(expected) == "number" then
        off = math.abs(actual - expected)
    end
    if not (off and off <= tolerance) then
        local message = "expected " .. native.show(expected) .. " within " .. tolerance .. ", got " .. native.show(actual)
        native.fail(message, off and string.format("off by %.4g", off) or "these cannot be compared")
    end
end

function t.equal(_, actual, expected)
    if actual ~= expected and not native.same(actual, expected) then
        native.fail("expected " .. native.show(expected) .. ", got " .. native.show(actual), "these are not equal")
    end
end

function t.events(_, kind, entity)
    return native.events(kind, entity)
end

function t.sounds()
    return native.sounds()
end

function t.shown(_, key)
    return native.shown(key)
end

function t.select(_, item, chooses)
    native.select(item, chooses == true)
end

function t.choose(self, item)
    self:select(item, true)
    self:ticks(1)
end

function t.has_quit()
    return native.has_quit()
end

local function wait_for_command()
    coroutine.yield()
    native.check_command()
end

function t.relaunch(_, saved)
    native.relaunch(saved)
    wait_for_command()
end

function t.screenshot(_, file)
    native.screenshot(file)
    wait_for_command()
end

function t.margins(_, action)
    native.measure(action or "jump")
    wait_for_command()
    return native.margins()
end

local function search(should_reach, goal, options)
    native.search(should_reach, goal, options)
    coroutine.yield()
    return native.search_seconds()
end

function t.reach(_, goal, options)
    return search(true, goal, options)
end

function t.cannot_reach(_, goal, options)
    search(false, goal, options)
end

local names = {}
for name, method in pairs(t) do
    table.insert(names, name)
    t[name] = function(self, ...)
        if self ~= t then
            native.fail("`" .. name .. "` is called with a colon", "write `t:" .. name .. "(...)`")
        end
        return method(self, ...)
    end
end
table.sort(names)
setmetatable(t, {
    __index = function(_, name)
        native.no_method(name, names)
    end,
})

local environment = setmetatable(table.clone(script_environment), nil)
environment.test = native.test
return environment, t
