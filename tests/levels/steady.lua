local steady = {}

function steady:on_tick()
    if self.base and level.tick > 1 then
        self.state.base_velocity = self.base.velocity
        self.velocity = self.velocity * 1
    end
end

return steady
