-- A parked ball. The player who walks into it becomes it.
---@class (exact) TakeOver : Script
local take_over = {}

---@param other Entity
function take_over:on_bump(other)
    if other.player then
        -- Face the way that the player was looking, so that the stick and the camera carry on.
        local heading = other.heading
        other:despawn()
        self.player, self.mode = true, "rolling"
        self:look_at(self.position + heading)
        self:set_checkpoint()
        self:play_sound("../kit/sounds/switch.ogg")
        self:burst(60)
    end
end

return take_over
