test("a jump, its landing and a gem are each heard once", "../../levels/tour/planets.ron", function(t)
    t:wait(0.5)
    local before = #t:sounds()
    t:press("jump")
    t:wait(2)
    t:release("jump")
    t:move(0, 1)
    t:wait_until(function() return level.state.gems == 1 end, 3)
    local heard = {}
    for index = before + 1, #t:sounds() do
        table.insert(heard, t:sounds()[index].file:match("(%w+)%.ogg"))
    end
    t:equal(heard, { "jump", "land", "coin" })
end)
