test("the title screen leads to the game, and remembers it", "../levels/title.ron", function(t)
    t:choose("Play")
    t:wait_until(function() return level.player end, 1)
    t:move(0, 1)
    t:wait_until(function() return level.state.coins == 1 end, 2)

    t:relaunch()
    t:equal(t:shown("best"), "Most coins: 1")
end)

test("the pause menu stops the game", "../levels/main.ron", function(t)
    t:tap("pause")
    local time = level.time
    t:wait(1)
    t:equal(level.time, time)
    t:choose("Quit")
    assert(t:has_quit())
end)
