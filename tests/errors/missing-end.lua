local thing = {}

function thing:on_tick()
    if self.grounded then
end

return thing
