-- A creature that strolls about, moved by the same code as the player.
local effects = require("./effects")

local wander = {}

---@param self Entity
function wander:on_start()
    self:every(1.5 + math.random(), "change_mind")
end

---@param self Entity
function wander:change_mind()
    self:steer((self.forward + effects.any_direction()):normalized())
    if math.random() < 0.3 then
        self:jump()
    end
end

return wander
