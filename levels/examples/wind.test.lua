test("the crate rises at wind minus gravity", "wind.ron", function(t)
    t:wait(1)
    t:near(level:find("crate").velocity, vec(0, 26 - 18, 0), 0.01)
end)

test("the player is lifted upright, as high as the wind's work pays for", "wind.ron", function(t)
    local hero, highest = level.player, 0
    hero.position = vec(-1, 0.9, 1)
    t:during(3, function()
        t:near(hero.up, vec(0, 1, 0), 0.001)
        highest = math.max(highest, hero.position.y)
    end)
    -- The wind may act for one tick past its edge, at about 11 m/s.
    t:near(highest, 0.9 + (8 - 0.9) * 26 / 18, 11 / 60 * 26 / 18)
end)
