test("running sideways goes right round the inner wall", "pipe.ron", function(t)
    local hero = level.player
    t:wait(0.2)
    t:move(1, 0)
    local function step_until(is_done)
        t:wait_until(function()
            t:equal(hero.base, level:find("pipe"))
            return is_done()
        end, 3)
    end
    step_until(function() return hero.up.y < -0.99 end)
    t:near(hero.position.y, 4 - 0.9, 0.15)
    step_until(function() return hero.up.y > 0.99 end)
end)
