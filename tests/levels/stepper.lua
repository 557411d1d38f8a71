-- Takes five tweened steps of 1 m, each begun by a timer as long as the last.
local stepper = {}

function stepper:on_start()
    self.state.left = 5
    self:step()
end

function stepper:step()
    assert(self:child("lamp").position:distance(self:to_world(vec(0, 1, 0))) < 1e-4)
    if self.state.left > 0 then
        self.state.left = self.state.left - 1
        self:tween("position", self:to_world(vec(1, 0, 0)), self.params.seconds)
        self:after(self.params.seconds, "step")
    end
end

return stepper
