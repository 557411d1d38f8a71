local thing = {}

function thing:on_tick()
    self:after(1, function() end)
end

return thing
