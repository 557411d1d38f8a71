local thing = {}

function thing:on_start()
    wait(self, "tuch")
end

return thing
