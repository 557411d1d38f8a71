local thing = {}

function thing:on_tick()
    io.open("x")
end

return thing
