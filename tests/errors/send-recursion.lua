local thing = {}

function thing:on_tick()
    self:send("on_tick")
end

return thing
