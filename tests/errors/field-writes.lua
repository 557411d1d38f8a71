local thing = {}

function thing:on_start()
    self.field.source = Script("pull")
    level:gravity_at(vec(1, 0, 0))
end

function thing:pull()
    self.position = vec(0, 1, 0)
    return vec(0, 1, 0)
end

return thing
