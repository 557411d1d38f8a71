local clock = {}

function clock:on_start()
    self.state.ticks, self.state.began = 0, level.time
    self:after(1, "ring")
    self:tween("glow", 2, 2)
    wait(1.5)
    self.state.woke = level.time
end

function clock:on_tick()
    self.state.ticks = self.state.ticks + 1
end

function clock:ring()
    self.state.rang = level.time
end

return clock
