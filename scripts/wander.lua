-- A creature that strolls about, moved by the same code as the player.
local effects = require("./effects")

---@class (exact) Wander : Script
local wander = {}

function wander:on_start()
    self:every(1.5 + math.random(), "change_mind")
end

function wander:change_mind()
    self:steer((self.forward + effects.any_direction()):normalized())
    if math.random() < 0.3 then
        self:jump()
    end
end

return wander
