local keeper = {}
local COLORS = { red = { 1, 0, 0 } }

-- Each does to a table what Lua's library can, and says what came of it.
local STEPS = {
    function(list, n) table.insert(list, n) end,
    function(list, n) table.insert(list, n % (#list + 1) + 1, n) end,
    function(list) return table.remove(list) end,
    function(list, n) return #list > 0 and table.remove(list, n % #list + 1) end,
    function(list) table.sort(list, function(a, b) return a > b end) end,
    function(list, n) return table.find(list, n) end,
    function(list) return table.concat(list, ",") end,
    function(list) return select("#", unpack(list)) + rawlen(list) + #table.clone(list) end,
    function(list) table.move(list, 1, math.min(#list, 2), #list + 1) end,
    function(list, n) rawset(list, "n" .. n % 3, rawget(list, 1)) end,
    function(list, n)
        if n % 7 == 0 then table.clear(list) end
        return next(list) == nil
    end,
    function(list)
        local sum = 0
        for index, item in ipairs(list) do sum = sum + index * item end
        for key, item in pairs(list) do sum = sum + #tostring(key) * item end
        return type(list) .. tostring(getmetatable(list)) .. sum
    end,
}

-- Plays the steps on a table of Lua's own, or only the last on the one that is kept.
function keeper:play(steps, is_kept)
    self.state.list = self.state.list or {}
    local list, result = is_kept and self.state.list or {}, nil
    for index = is_kept and #steps or 1, #steps do
        result = STEPS[steps[index] % #STEPS + 1](list, math.floor(steps[index] / #STEPS))
    end
    return result, list
end

function keeper:assign_whole()
    local mine, bag = { n = 1, ["\254"] = "\255" }, { n = 1 }
    self.state = mine
    mine.n, mine.a, mine.b, mine.color, mine.own = 2, bag, bag, COLORS.red, mine
end

function keeper:look()
    local state = self.state
    state.a.n = 5
    return state.n, state["\254"], state.b.n, state.color == COLORS.red, state.own == state
end

function keeper:keep_metatable()
    return pcall(function() self.state = { a = setmetatable({}, {}) } end)
end

function keeper:order()
    local keys = {}
    for key in pairs(self.state.list) do table.insert(keys, key) end
    return keys
end

function keeper:fill(list)
    self.state.list = list
end

function keeper:churn()
    self.state.list = { { level.tick }, ("x"):rep(1000) }
end

return keeper
