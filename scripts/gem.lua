-- A pickup.
local effects = require("./effects")

---@class (exact) Gem : Script
local gem = {}

---@param other Entity
function gem:on_touch(other)
    if other.player then
        level:send("add_gems", 1)
        effects.burst(self.position, "#5ff2e0", 8, 4)
        self:despawn()
    end
end

return gem
