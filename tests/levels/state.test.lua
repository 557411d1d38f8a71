local LEVEL = [[Level(script: "keeper.lua")]]

for seed = 1, 5 do
    test("a table that is kept acts as one of Lua's own, seed " .. seed, LEVEL, function(t)
        math.randomseed(seed)
        local steps = {}
        for index = 1, 60 do
            steps[index] = math.random(0, 1199)
            t:equal({ level:play(steps, true) }, { level:play(steps, false) })
        end
    end)
end

test("assigning state whole keeps bytes, aliases and constants", LEVEL, function(t)
    level:assign_whole()
    t:ticks(1)
    t:equal({ level:look() }, { 2, "\255", 5, true, true })
    t:equal({ level:keep_metatable() }, {
        false, "`state.a` holds a table with a metatable: only numbers, text, booleans, vectors, entities and plain tables of those survive a reload or a rewind",
    })
    t:equal(level.state.n, 2)
end)

test("pairs goes by numbers and then by names", LEVEL, function(t)
    level:fill({ b = 1, [10] = 1, a = 1, [-1.5] = 1, [2] = 1 })
    t:equal(level:order(), { -1.5, 2, 10, "a", "b" })
end)

test("what a test has read stays as it was, while old tables are swept up", LEVEL, function(t)
    level:churn()
    local first = level.state
    t:during(1, function() level:churn() end)
    t:equal({ first.list[1], level.state.list[1] }, { { 0 }, { 60 } })
end)

test("equal tells bytes apart, and not the order of keys", LEVEL, function(t)
    assert(not pcall(t.equal, t, "\254", "\255"))
    local up, down = {}, {}
    for x = 1, 8 do up[vec(x, 0, 0)], down[vec(9 - x, 0, 0)] = true, true end
    t:equal(up, down)
end)
