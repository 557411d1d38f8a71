local thing = {}

function thing:on_tick()
    if self.name != "a" then end
end

return thing
