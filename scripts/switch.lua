-- A floor switch that gives the field of `params.planet` the priority `params.priority`.
---@class (exact) Switch : Script
local switch = {}

---@param other Entity
function switch:on_touch(other)
    if other.player then
        self.params.planet.field.priority = self.params.priority
        self.color = "#7fd67a"
        self:play_sound("../levels/sounds/switch.ogg", { pitch = 0.75 })
        self:burst(50)
    end
end

return switch
