local thing = {}
local count = 0

function thing:on_tick()
    count = count + 1
end

return thing
