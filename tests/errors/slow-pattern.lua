local thing = {}

function thing:on_tick()
    string.find(string.rep("a", 40), string.rep("a*", 40) .. "b")
end

return thing
