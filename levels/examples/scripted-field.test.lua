test("the script picks the axis, and the field gives the strength", "scripted-field.ron", function(t)
    t:near(level:gravity_at(vec(6, 7, -2)), vec(0, -18, 0), 0.001)
    t:near(level:gravity_at(vec(7, 6, -2)), vec(-18, 0, 0), 0.001)
    t:near(level:gravity_at(vec(1, 6, -9)), vec(0, 0, 18), 0.001)
end)

test("running off the top lands on the side", "scripted-field.ron", function(t)
    local hero = level.player
    t:move(0, 1)
    t:wait_until(function() return hero.grounded and hero.up.z < -0.9999 end, 3)
    t:near(hero.position.z, -5.9, 0.03)
end)
