-- Moves itself in every tick by `params.how`, at `params.velocity` in its parent's frame, for `params.seconds`.
local driven = {}

function driven:on_tick(dt)
    local how, velocity = self.params.how, self.params.velocity
    if level.time > (self.params.seconds or math.huge) + dt / 2 then
        velocity = vec(0, 0, 0)
    end
    local step = self.parent:to_world(velocity * dt) - self.parent.position
    if how == "position" then
        self.position = self.position + step
    elseif how == "move_by" then
        self:move_by(step)
    elseif how == "velocity" then
        self.velocity = step / dt
    elseif how == "rotation" then
        self.local_rotation = velocity * level.time
    elseif level.tick == 1 then
        local seconds = self.params.seconds or 20
        self[how == "tween" and "tween" or "hold"](self, "local_position", self.local_position + velocity * seconds, seconds)
    end
end

function driven:hold(path, value, seconds)
    self:override(path, value, seconds)
    wait(60)
end

return driven
