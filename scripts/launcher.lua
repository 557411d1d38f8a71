-- Shoots the player in a straight line to the entity `params.to`, at `params.speed`.
---@class (exact) Launcher : Script
local launcher = {}

---@param other Entity
function launcher:on_touch(other)
    if other.player then
        local way = self.params.to.position - other.position
        other.mode = "projectile"
        other.velocity = way:normalized() * self.params.speed
        self.state.passenger = other
        self:after(way:length() / self.params.speed, "arrive")
        other:play_sound("../levels/sounds/launch.ogg")
        self:burst(60)
    end
end

function launcher:arrive()
    local passenger = self.state.passenger
    passenger.mode = "falling"
    passenger.velocity = passenger.velocity * 0.1
end

return launcher
