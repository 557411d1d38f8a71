local thing = {}

function thing:on_tick()
    thing.count = 1
end

return thing
