-- Each test gets a fresh copy of the level, and plays it with no window.

-- This one finds its own way, so it passes after any edit that leaves the level winnable.
test("there is a way to win", "../levels/main.ron", function(t)
    t:reach(function() return level.state.won end)
end)

test("walking into a coin collects it", "../levels/main.ron", function(t)
    t:move(0, 1)
    t:wait_until(function() return level.state.coins == 1 end, 2)
end)

test("the level can be won", "../levels/main.ron", function(t)
    local hero, moon = level:find("hero"), level:find("moon")
    t:move(0, 1)
    t:wait_until(function() return level.state.coins == 3 end, 5)

    t:move(0, 0)
    t:wait(0.5)
    t:press("jump")
    t:wait_until(function() return hero.base == moon end, 3)
    t:release("jump")

    t:move(0, 1)
    t:wait_until(function() return level.state.won end, 10)
end)
