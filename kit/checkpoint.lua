-- Sets where the player comes back to, and lights its child `flag`.
---@class (exact) Checkpoint : Script
local checkpoint = {}

---@param other Entity
function checkpoint:on_touching(other)
    -- A checkpoint keeps the way that the player faces, so wait until they are on their feet.
    if other.player and other.grounded and level.state.checkpoint ~= self then
        level.state.checkpoint = self
        other:set_checkpoint(self:to_world(vec(0, 1, 0)))
        self:play_sound("sounds/switch.ogg")
        local flag = self:child("flag")
        if flag then
            flag.color, flag.glow = "#ff6f7d", 0.4
            flag:burst(30)
        end
    end
end

return checkpoint
