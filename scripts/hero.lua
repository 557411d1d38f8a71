-- The noises that the player makes.
---@class (exact) Hero : Script
local hero = {}

---@param new string
---@param old string
function hero:on_mode_changed(new, old)
    -- Walking off an edge is a fall too, but not an upward one.
    if old == "walking" and new == "falling" and self.velocity:dot(self.up) > 2 then
        self:play_sound("../levels/sounds/jump.ogg")
    elseif new == "swimming" then
        self:play_sound("../levels/sounds/splash.ogg")
        self:burst(50)
    end
end

function hero:on_landed()
    self:play_sound("../levels/sounds/land.ogg")
end

return hero
