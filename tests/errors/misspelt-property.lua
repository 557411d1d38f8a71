local thing = {}

function thing:on_tick()
    self.velocty = vec(0, 1, 0)
end

return thing
