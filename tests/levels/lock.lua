-- Opens the door by the rule in `params.rule`.
local lock = {}

local function open()
    level:find("door").solid = false
end

function lock:on_touch()
    self.state.since = level.time
    if self.params.rule == "touches" then
        self.state.touches = (self.state.touches or 0) + 1
        if self.state.touches >= self.params.count then open() end
    elseif self.params.rule == "late" and level.time > self.params.count then
        open()
    end
end

function lock:on_touching()
    if self.params.action and not level:held(self.params.action) then
        self.state.since = level.time
    elseif self.params.rule == "stay" and level.time - self.state.since > self.params.count then
        open()
    end
end

function lock:on_tick()
    if self.params.rule == "clock" and level.time > self.params.count then
        open()
    elseif self.params.rule == "charge" then
        self.state.charge = level:held(self.params.action) and (self.state.charge or 0) + 1 / 60 or 0
        if self.state.charge > self.params.count then open() end
    end
end

return lock
