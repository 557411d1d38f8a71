local thing = {}

function thing:on_tick()
    self.state.seen = { [{}] = true }
end

return thing
