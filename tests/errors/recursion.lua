local thing = {}

function thing:on_tick()
    self:on_tick()
end

return thing
