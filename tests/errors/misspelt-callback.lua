local thing = {}

function thing:on_tuoch()
end

return thing
