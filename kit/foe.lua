-- Hurts the player on touch, unless they come down on top of it. Each such jump sends it `stomped`.
-- While its `state.is_armored` is true, the player only bounces off.
param("damage", { kind = "integer", default = 1, min = 0, max = 20, about = "How much health a touch takes." })
param("hits", { kind = "integer", default = 1, min = 1, max = 20, about = "How many jumps on its head beat it." })

local harm = require("./harm")

---@class (exact) Foe : Script
local foe = {}

---@param other Entity
function foe:on_touching(other)
    if not other.player or not other.controlled then
        return
    end
    local is_above = not other.grounded and (other.position - self.position):dot(self.up) > self.character.height / 2
    if not is_above then
        harm.hurt(other, self, self.params.damage)
    elseif (other.velocity - self.velocity):dot(self.up) < 0 then
        other.velocity = other.velocity:flattened(self.up) + self.up * 8
        self:play_sound("sounds/spring.ogg", { pitch = self.state.is_armored and 1.8 or 0.7 })
        if not self.state.is_armored then
            self.state.hits = (self.state.hits or 0) + 1
            if self.emitter then
                self:burst(40)
            end
            self:emit("stomped", self.state.hits)
            if self.state.hits >= self.params.hits then
                self:despawn()
            end
        end
    end
end

return foe
