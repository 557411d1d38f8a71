-- The noises of jumping and landing.
---@class (exact) Footsteps : Script
local footsteps = {}

---@param new string
---@param old string
function footsteps:on_mode_changed(new, old)
    -- Walking off an edge is a fall too, but not an upward one.
    if old == "walking" and new == "falling" and self.velocity:dot(self.up) > 2 then
        self:play_sound("sounds/jump.ogg")
    end
end

function footsteps:on_landed()
    self:play_sound("sounds/land.ogg")
end

return footsteps
