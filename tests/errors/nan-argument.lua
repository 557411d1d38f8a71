local thing = {}

function thing:on_tick()
    self:impulse(vec(0 / 0, 0, 0))
end

return thing
