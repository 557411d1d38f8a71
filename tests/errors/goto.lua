local thing = {}

function thing:on_tick()
    goto done
    ::done::
end

return thing
