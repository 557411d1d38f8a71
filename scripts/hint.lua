-- Shows `params.text` while the player is inside, and for a moment after.
---@class (exact) Hint : Script
local hint = {}

---@param other Entity
function hint:on_touching(other)
    if other.player then
        level:show("hint", self.params.text, { at = "bottom", size = 1.2, seconds = 1.5 })
    end
end

return hint
