-- The loops and the `...` of a function that waits, in forms that are plain data.
local native, environment = ...
local next_in_list, is_view = ipairs({}), native.views.is_view
local next_in_view_list, next_in_pairs = native.views.next_item, pairs({})

environment.__pack = table.pack

function environment.__unpack(values)
    return environment.unpack(values, 1, values.n)
end

function environment.__range(first, last, step)
    -- Lua's own complaint about a bound that is no number.
    for _ = first, last, step do break end -- luacheck: ignore 512
    return tonumber(first), tonumber(last), tonumber(step)
end

-- In place of an iterator, it gives the word "list", or a table's keys, or "rows" for all that the iterator would give.
function environment.__each(iterator, subject, place)
    local metatable = environment.getmetatable(iterator)
    if metatable and metatable.__iter then
        iterator, subject, place = metatable.__iter(iterator)
    elseif is_view(iterator) or (type(iterator) == "table" and not (metatable and metatable.__call)) then
        iterator, subject, place = next, iterator, nil
    end
    if iterator == next_in_list or iterator == next_in_view_list then
        return "list", subject, place
    elseif iterator == next or iterator == next_in_pairs or iterator == native.next or iterator == environment.next then
        local keys = {}
        for key in environment.next, subject, place do
            keys[#keys + 1] = key
        end
        return keys, subject, 0
    elseif type(iterator) ~= "function" and not metatable then
        error("attempt to iterate over a " .. typeof(iterator) .. " value", 2)
    elseif type(iterator) == "function" and native.is_native(iterator) then
        -- `string.gmatch` and its like depend on nothing but their arguments.
        local rows, row = {}, table.pack(iterator(subject, place))
        while row[1] ~= nil do
            rows[#rows + 1], row = row, table.pack(iterator(subject, row[1]))
        end
        return "rows", rows, 0
    end
    return iterator, subject, place
end

local function placed(first, ...)
    return first, first, ...
end

-- Gives the new place, and then the loop's values.
function environment.__next(iterator, subject, place)
    if iterator == "list" then
        local item = environment.rawget(subject, place + 1)
        return place + 1, item ~= nil and place + 1 or nil, item
    elseif iterator == "rows" then
        return place + 1, environment.__unpack(subject[place + 1] or { n = 0 })
    elseif typeof(iterator) ~= "table" or environment.getmetatable(iterator) then
        return placed(iterator(subject, place))
    end
    for index = place + 1, #iterator do
        local value = environment.rawget(subject, iterator[index])
        if value ~= nil then
            return index, iterator[index], value
        end
    end
    return #iterator
end
