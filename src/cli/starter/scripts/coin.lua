---@class (exact) Coin : Script
local coin = {}

function coin:on_touch(other)
    if other.player then
        self:play_sound("../sounds/coin.ogg")
        self:burst(30)
        self:despawn()
        level:send("collect")
    end
end

return coin
