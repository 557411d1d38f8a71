local thing = {}

function thing:on_start()
    self:override("glow", 1)
end

return thing
