-- Builds the only globals that scripts see, from an allow-list.
local native = ...

local environment = { type = native.type }
for _, name in ipairs({
    "assert", "error", "rawequal", "select", "tonumber", "typeof", "bit32", "utf8",
}) do
    environment[name] = _G[name]
end
for name, value in pairs(native.globals) do
    environment[name] = value
end

environment.math = table.clone(math)
environment.math.noise = nil
for name, value in pairs(native.math) do
    environment.math[name] = value
end
environment.string = string

-- A search for plain text can take the product of two lengths, in one step that nothing could interrupt.
local LONG_SOUGHT, BYTES_TO_A_STEP = 1000, 2000
for _, name in ipairs({ "find", "split" }) do
    local search = string[name]
    environment.string[name] = function(text, sought, ...)
        if type(sought) == "string" and #sought > LONG_SOUGHT and type(text) == "string" then
            native.spend(math.max(#text - #sought, 0) * #sought / BYTES_TO_A_STEP)
        end
        return search(text, sought, ...)
    end
end
environment.table = table.clone(table)
environment.table.freeze = nil

local views = native.views
views.install(environment)
native.install_tasks(native, environment)

-- An address would differ from run to run.
function environment.tostring(value)
    local kind = environment.type(value)
    if kind == "function" or (kind == "table" and not (environment.getmetatable(value) or {}).__tostring) then
        return kind
    end
    return tostring(value)
end

local DEEPEST_SHOWN, MOST_SHOWN = 6, 100

-- A value as it would be written, with a table's list first and then its other keys in order.
local function show(value, open, depth)
    if type(value) == "string" and depth > 0 then
        return (string.format("%q", value):gsub("\\\n", "\\n"))
    elseif environment.type(value) ~= "table" or (environment.getmetatable(value) or {}).__tostring then
        return environment.tostring(value)
    elseif open[value] or depth == DEEPEST_SHOWN then
        return "{ ... }"
    end
    open[value] = true
    local items, named, length = {}, {}, 0
    for index, item in environment.ipairs(value) do
        length = index
        items[index] = index <= MOST_SHOWN + 1 and show(item, open, depth + 1) or nil
    end
    for key, item in environment.pairs(value) do
        if #named <= MOST_SHOWN and not (type(key) == "number" and key % 1 == 0 and key >= 1 and key <= length) then
            local name = type(key) == "string" and key:match("^[%a_][%w_]*$") or "[" .. show(key, open, depth + 1) .. "]"
            named[#named + 1] = name .. " = " .. show(item, open, depth + 1)
        end
    end
    open[value] = nil
    table.sort(named)
    table.move(named, 1, #named, #items + 1, items)
    items[MOST_SHOWN + 1] = items[MOST_SHOWN + 1] and "..."
    return #items == 0 and "{}" or "{ " .. table.concat(items, ", ", 1, math.min(#items, MOST_SHOWN + 1)) .. " }"
end

function environment.print(...)
    local parts = {}
    for index = 1, select("#", ...) do
        parts[index] = show((select(index, ...)), {}, 0)
    end
    native.print(table.concat(parts, "\t"))
end

function environment.getmetatable(value)
    return type(value) == "table" and getmetatable(value) or nil
end

function environment.setmetatable(value, metatable)
    if views.is_view(value) then
        native.refuse("a table that is kept cannot have a metatable", "only plain tables survive a reload or a rewind")
    elseif type(metatable) == "table" and rawget(metatable, "__mode") then
        native.refuse("weak tables are not available", "they empty at times that a replay could not repeat")
    end
    return setmetatable(value, metatable)
end

-- Our own errors are objects on the way up, and text to whoever catches them.
local function as_text(problem)
    return type(problem) == "userdata" and native.error_text(problem) or problem
end

local function caught(ok, ...)
    if ok then
        return ok, ...
    end
    native.unwind_tasks()
    return ok, as_text((...))
end

function environment.pcall(...)
    return caught(pcall(...))
end

function environment.xpcall(run, handler, ...)
    return caught(xpcall(run, function(problem)
        return handler(as_text(problem))
    end, ...))
end

for _, variant in ipairs(native.variants) do
    environment[variant.name] = function(first, ...)
        local made
        if variant.part then
            made = { [variant.part] = select("#", ...) > 0 and { first, ... } or first }
        elseif environment.type(first) == "table" then
            made = environment.table.clone(first)
        else
            native.refuse("the values of `" .. variant.name .. "` need their keys", "write it like `" .. variant.example .. "`")
        end
        made.variant = variant.name
        return made
    end
end

local vector_methods = { length = vector.magnitude, dot = vector.dot, cross = vector.cross }

function vector_methods.normalized(self)
    local length = vector.magnitude(self)
    return length > 0 and self / length or self
end

function vector_methods.distance(self, other)
    return vector.magnitude(self - other)
end

function vector_methods.lerp(self, other, share)
    return self + (other - self) * share
end

function vector_methods.flattened(self, normal)
    local unit = vector_methods.normalized(normal)
    return self - unit * vector.dot(self, unit)
end

function vector_methods.move_toward(self, other, metres)
    local distance = vector.magnitude(other - self)
    return metres >= distance and other or self + vector_methods.normalized(other - self) * metres
end

for name, method in pairs(native.turning) do
    vector_methods[name] = method
end

-- Luau reads `v.x` by itself, but not `v[key]` or a global's `level.gravity.x`.
local function index_vector(self, key)
    return vector_methods[key]
        or (key == "x" and self.x)
        or (key == "y" and self.y)
        or (key == "z" and self.z)
        or native.no_vector_part(key)
end

for _, library in ipairs({ "math", "table", "string", "bit32", "utf8" }) do
    table.freeze(environment[library])
end
table.freeze(getmetatable(""))
setmetatable(environment, table.freeze({
    __newindex = function(_, name)
        native.refuse_global(name)
    end,
}))

return table.freeze(environment), index_vector, views.copy
