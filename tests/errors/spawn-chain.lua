local thing = {}

function thing:on_start()
    level:spawn("thing")
end

return thing
