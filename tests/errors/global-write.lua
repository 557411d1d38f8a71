local thing = {}

function thing:on_tick()
    score = 1
end

return thing
