local thing = {}

function thing:on_tick()
    local flags = 1 | 2
end

return thing
