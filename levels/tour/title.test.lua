test("the title screen goes on from the last level that was reached", "title.ron", function(t)
    t:choose("Play")
    t:wait_until(function() return level.name == "Little Planets" end, 1)
    level:tagged("gem")[1].params.worth = 3
    level.player.position = level:tagged("gem")[1].position
    t:ticks(2)
    level:go_on()
    local reached = level.name

    t:relaunch()
    t:choose("Continue")
    t:wait_until(function() return level.name == reached end, 1)
    t:equal(level.state.gems, 3)

    level.player.position = level:tagged("gem")[1].position
    t:wait_until(function() return level.state.gems == 4 end, 1)
    t:tap("pause")
    t:choose("Start again")
    t:equal({ level.name, level.state.gems, level.paused }, { reached, 3, false })

    t:tap("pause")
    t:choose("Title screen")
    t:choose("Start again")
    t:wait_until(function() return level.name == "Little Planets" end, 1)
    t:equal({ level.state.gems, level.saved }, { 0, {} })
end)

test("the ending keeps the best score", "title.ron", function(t)
    t:relaunch({ next = "home.ron", score = { gems = 30, seconds = 125 }, best = { gems = 20, seconds = 60 } })
    t:choose("Continue")
    t:wait(1)
    t:relaunch()
    t:equal({ t:shown("best"), t:shown("title") }, { "Best: 30 gems in 2:05", "Play\nQuit" })
end)
