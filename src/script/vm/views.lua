-- Teaches Lua's library about views, which stand for the tables that scripts keep.
local native = ...
local type, typeof, contents = type, typeof, native.contents

local views = {}

local function is_view(value)
    return type(value) == "userdata" and typeof(value) == "table"
end
views.is_view = is_view

local function next_item(view, index)
    local item = view[index + 1]
    if item ~= nil then
        return index + 1, item
    end
end

views.next_item = next_item

function native.view_metatable.__iter(view)
    return native.next, view
end

function native.view_metatable.__tostring()
    return "table"
end

-- What each function does when its first argument is a view.
local globals, library = { rawlen = function(view) return #view end }, {}

function globals.ipairs(view)
    return next_item, view, 0
end

globals.next = native.next

function globals.rawget(view, key)
    return view[key]
end

function globals.rawset(view, key, value)
    view[key] = value
    return view
end

function library.insert(view, ...)
    local length, count = #view, select("#", ...)
    if count == 1 then
        view[length + 1] = ...
        return
    end
    -- The library's own complaint about its arguments.
    table.insert({}, ...)
    local place, item = ...
    place = math.modf(place)
    if place >= 1 then
        native.shift(view, place, length, 1)
    end
    view[place] = item
end

function library.remove(view, place)
    local length = #view
    place = math.modf(place or length)
    if place >= 1 and place <= length then
        local item = view[place]
        native.shift(view, place + 1, length, -1)
        view[length] = nil
        return item
    end
end

function library.find(view, sought, first)
    for index, item in next_item, view, (first or 1) - 1 do
        if item == sought then
            return index
        end
    end
    return nil
end

function library.sort(view, is_before)
    local list = contents(view)
    table.sort(list, is_before)
    for index, item in ipairs(list) do
        view[index] = item
    end
end

function library.clear(view)
    for key in native.next, view do
        view[key] = nil
    end
end

for _, name in ipairs({ "clone", "concat", "foreach", "foreachi", "getn", "isfrozen", "maxn", "unpack" }) do
    local own = table[name]
    library[name] = function(view, ...)
        return own(contents(view), ...)
    end
end
globals.unpack = library.unpack

local function either(for_views, own)
    return function(value, ...)
        if type(value) == "userdata" and typeof(value) == "table" then
            return for_views(value, ...)
        end
        return own(value, ...)
    end
end

function views.install(environment)
    for name, for_views in pairs(globals) do
        environment[name] = either(for_views, _G[name])
    end
    for name, for_views in pairs(library) do
        environment.table[name] = either(for_views, table[name])
    end

    function environment.pairs(value)
        if is_view(value) then
            return native.next, value, nil
        end
        return pairs(type(value) == "userdata" and native.unwrap(value) or value)
    end

    function environment.table.move(from, first, last, to, target)
        target = target or from
        if not (is_view(from) or is_view(target)) then
            return table.move(from, first, last, to, target)
        end
        local moved = table.move(contents(from), first, last, 1, {})
        for offset = 0, last - first do
            target[to + offset] = moved[offset + 1]
        end
        return target
    end
end

-- A table that is held twice is copied once. A read-only copy shares what is read-only already.
function views.copy(root, is_read_only)
    local copies, waiting = {}, {}
    local function copy_of(value)
        if typeof(value) ~= "table" or (is_read_only and not is_view(value) and table.isfrozen(value)) then
            return value
        elseif not copies[value] then
            copies[value] = is_view(value) and contents(value) or table.clone(value)
            table.insert(waiting, copies[value])
        end
        return copies[value]
    end
    local result = copy_of(root)
    for _, copy in ipairs(waiting) do
        for key, part in pairs(copy) do
            copy[key] = copy_of(part)
        end
        if is_read_only then
            table.freeze(copy)
        end
    end
    return result
end

return views
