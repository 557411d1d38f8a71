-- One of the pearls that unlock the star.
---@class (exact) Pearl : Script
local pearl = {}

local function show_count()
    local left = #level:tagged("pearl")
    local text = left > 0 and "Pearls to find: " .. left or "The star is waiting on the first island"
    level:show("pearls", text, { at = "top_right", size = 1.4 })
end

function pearl:on_start()
    show_count()
end

---@param other Entity
function pearl:on_touch(other)
    if other.player then
        self:play_sound("../levels/sounds/coin.ogg", { pitch = 0.75 })
        self:burst(60)
        assert(self.parent:child("beam")):despawn()
        self:despawn()
        show_count()
        assert(level:find("star")):send("refresh")
    end
end

return pearl
