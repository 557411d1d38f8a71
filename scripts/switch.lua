-- A floor switch that gives the field of `params.planet` the priority `params.priority`.
local effects = require("./effects")

---@class (exact) Switch : Script
local switch = {}

---@param other Entity
function switch:on_touch(other)
    if other.player then
        self.params.planet.field.priority = self.params.priority
        self.color = "#7fd67a"
        effects.burst(self.position, "#7fd67a", 16, 5)
    end
end

return switch
