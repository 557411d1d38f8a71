local thing = {}
local seen = {}

function thing:on_tick()
    seen[self] = true
end

return thing
