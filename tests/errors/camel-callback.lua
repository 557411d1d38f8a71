local thing = {}

function thing:onTick()
end

return thing
