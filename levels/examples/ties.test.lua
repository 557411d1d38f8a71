test("each rule gives its own answer", "ties.ron", function(t)
    local point = vec(-1, 4, 0)
    local west, east = vec(-6, 0, 0) - point, vec(6, 0, 0) - point
    local function weighted(way)
        return way:normalized() / way:dot(way)
    end
    t:near(level:gravity_at(point), (weighted(west) + weighted(east)):normalized() * 18, 0.001)
    t:tap("next")
    t:near(level:gravity_at(point), (west:normalized() + east:normalized()) * 18, 0.001)
    t:tap("next")
    t:near(level:gravity_at(point), west:normalized() * 18, 0.001)
end)
