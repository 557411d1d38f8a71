local thing = {}

function thing:on_tick()
    local speed <const> = 3
end

return thing
