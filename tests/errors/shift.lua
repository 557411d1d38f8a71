local thing = {}

function thing:on_tick()
    local flag = 1 << 2
end

return thing
