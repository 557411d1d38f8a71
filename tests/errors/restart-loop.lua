local thing = {}

function thing:on_start()
    level:restart()
end

return thing
