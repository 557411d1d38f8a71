-- Throws what touches it along its own up, and bounces its child `pad`.
param("speed", { default = 16, min = 0, max = 100, about = "How fast it throws, in metres a second." })

---@class (exact) Springboard : Script
local spring = {}

---@param other Entity
function spring:on_touch(other)
    -- A launcher lets go of the player only on arrival.
    while other.alive and other.character and other.mode == "still" and table.find(self.touching, other) do
        wait()
    end
    if not other.alive or not (other.character or other.body) or other.mode == "still" then
        return
    end
    other.velocity = other.velocity:flattened(self.up) + self.up * self.params.speed
    self:play_sound("sounds/spring.ogg")
    if self.emitter then
        self:burst(20)
    end
    local pad = self:child("pad")
    if pad then
        pad:override("local_position.y", 0.7, 0.12)
        wait(0.15)
    end
end

return spring
