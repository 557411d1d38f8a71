local thing = {}

function thing:on_tick()
    print(self.field.strenght)
end

return thing
