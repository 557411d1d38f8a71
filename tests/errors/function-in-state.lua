local thing = {}

function thing:on_tick()
    self.state.later = function() end
end

return thing
