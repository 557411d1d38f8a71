-- Builds the only globals that scripts see, from an allow-list.
local native = ...

local environment = {}
for _, name in ipairs({
    "assert", "error", "ipairs", "next", "rawequal", "rawget", "rawlen", "rawset", "select", "tonumber", "type",
    "typeof", "unpack", "bit32", "string", "utf8",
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
environment.table = table.clone(table)
environment.table.freeze = nil

-- An address would differ from run to run.
function environment.tostring(value)
    local kind = type(value)
    if kind == "function" or (kind == "table" and not (getmetatable(value) or {}).__tostring) then
        return kind
    end
    return tostring(value)
end

function environment.print(...)
    local parts = {}
    for index = 1, select("#", ...) do
        parts[index] = environment.tostring((select(index, ...)))
    end
    native.print(table.concat(parts, "\t"))
end

function environment.pairs(value)
    return pairs(native.unwrap(value))
end

function environment.getmetatable(value)
    return type(value) == "table" and getmetatable(value) or nil
end

function environment.setmetatable(value, metatable)
    if type(metatable) == "table" and rawget(metatable, "__mode") then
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
    return ok, as_text((...))
end

function environment.pcall(...)
    return caught(pcall(...))
end

function environment.xpcall(run, handler, ...)
    return xpcall(run, function(problem)
        return handler(as_text(problem))
    end, ...)
end

for _, variant in ipairs(native.variants) do
    environment[variant.name] = function(first, ...)
        local made
        if variant.part then
            made = { [variant.part] = select("#", ...) > 0 and { first, ... } or first }
        elseif type(first) == "table" then
            made = table.clone(first)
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

setmetatable(vector_methods, {
    __index = function(_, key)
        native.no_vector_part(key)
    end,
})

local function read_only_copy(value, seen)
    if seen[value] or table.isfrozen(value) then
        return seen[value] or value
    end
    local result = table.clone(value)
    seen[value] = result
    for key, part in pairs(value) do
        if type(part) == "table" then
            result[key] = read_only_copy(part, seen)
        end
    end
    return table.freeze(result)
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

return table.freeze(environment), vector_methods, function(value)
    return read_only_copy(value, {})
end
