local script = {}

function script:on_start()
    level.saved.checkpoint = self
end

return script
