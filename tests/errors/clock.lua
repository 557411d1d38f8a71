local thing = {}

function thing:on_tick()
    print(os.clock())
end

return thing
