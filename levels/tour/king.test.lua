test("a search finds a way to the star", "king.ron", function(t)
    t:reach(function() return level.state.has_star end)
end)

test("the King can only be hurt while he is dizzy", "king.ron", function(t)
    local hero, king = level.player, level:find("king")
    local function drop_on_him()
        hero.position, hero.velocity = king.position + vec(0, 2.2, 0), vec(0, -5, 0)
        t:ticks(8)
    end
    drop_on_him()
    t:equal(king.state.hits, nil)

    hero.position = vec(0, 1, -60)
    t:wait_until(function() return t:shown("words") end, 1)
    t:tap("jump")
    for hits = 1, 2 do
        t:wait_until(function() return not king.state.is_armored end, 6)
        drop_on_him()
        t:equal(king.alive and king.state.hits or 2, hits)
    end
    t:wait(1.1)
    t:equal(level:find("cage").lift, 6)
end)
