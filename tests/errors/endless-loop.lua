local thing = {}

function thing:on_tick()
    while true do end
end

return thing
