local thing = {}

function thing:on_tick()
    wait(1)
end

return thing
