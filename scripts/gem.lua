-- A pickup.
---@class (exact) Gem : Script
local gem = {}

---@param other Entity
function gem:on_touch(other)
    if other.player then
        level:send("add_gems", 1)
        self:play_sound("../levels/sounds/coin.ogg")
        self:burst(24)
        self:despawn()
    end
end

return gem
