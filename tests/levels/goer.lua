local goer = {}

-- Keeps the answer in `state.arrived`, which is nil until there is one.
function goer:go(target, options)
    self.state.arrived = nil
    self.state.arrived = wait(self:go_to(target, options))
end

return goer
