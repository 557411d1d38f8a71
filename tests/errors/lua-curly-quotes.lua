local thing = {}

function thing:on_tick()
    print(“hello”)
end

return thing
