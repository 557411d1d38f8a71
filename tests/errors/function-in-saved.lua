local script = {}

function script:on_start()
    level.saved.next = self.on_start
end

return script
