local thing = {}

function thing:on_tick()
    self.despawn()
end

return thing
