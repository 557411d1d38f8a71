local thing = {}

function thing:on_tick()
    self.position.y = 3
end

return thing
