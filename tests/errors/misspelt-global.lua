local thing = {}

function thing:on_tick()
    levle:find("a")
end

return thing
