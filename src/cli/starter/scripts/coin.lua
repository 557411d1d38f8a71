---@class (exact) Coin : Script
local coin = {}

function coin:on_touch(other)
    if other.player then
        self:despawn()
        level:send("collect")
    end
end

return coin
