local thing = {}

function thing:on_tick()
    while true do level:spawn("rock") end
end

return thing
