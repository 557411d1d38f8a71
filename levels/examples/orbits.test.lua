test("orbits neither grow nor decay", "orbits.ron", function(t)
    local inner, outer, comet = level:find("inner"), level:find("outer"), level:find("comet")
    local mu, farthest = 25 * 6 ^ 2, 0
    t:during(60, function()
        t:near(inner.position:length(), 9, 0.05)
        t:near(outer.position:length(), 25, 0.05)
        farthest = math.max(farthest, comet.position:length())
    end)
    -- The vis-viva equation gives the ellipse's long axis.
    t:near(farthest, 2 / (2 / 12 - 9.5 ^ 2 / mu) - 12, 0.05)
end)
