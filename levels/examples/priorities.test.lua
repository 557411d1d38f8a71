test("the highest priority wins outright", "priorities.ron", function(t)
    t:near(level:gravity_at(vec(0, 5, 8)), vec(0, -18, 0), 0.001)
    t:near(level:gravity_at(vec(0, 5, -2)), vec(0, 18, 0), 0.001)
    t:near(level:gravity_at(vec(4, 5, -2)), vec(18, 0, 0), 0.001)
    level:find("moon").field.priority = 0
    t:near(level:gravity_at(vec(4, 5, -2)), vec(0, 18, 0), 0.001)
end)

test("the crate comes to rest on the ceiling", "priorities.ron", function(t)
    t:wait(3)
    t:near(level:find("crate").position.y, 10 - 0.5, 0.02)
end)
