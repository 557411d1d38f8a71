local sower = {}

function sower:sow()
    self.state.seed = level:spawn("seed")
end

function sower:on_tick()
    self.state.ticks = (self.state.ticks or 0) + 1
end

return sower
