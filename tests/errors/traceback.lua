local thing = {}

function thing:grow()
    self.state.size = self.state.size + 1
end

function thing:on_tick()
    if level.tick == 3 then
        self:grow()
    end
end

return thing
