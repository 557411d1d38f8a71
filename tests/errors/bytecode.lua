local thing = {}

function thing:on_tick()
    loadstring("return 1")()
end

return thing
