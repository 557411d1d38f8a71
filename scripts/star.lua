-- The goal of a level. While anything has the tag in `params.needs`, it is a ghost that cannot be taken.
---@class (exact) Star : Script
local star = {}

---@param self Entity
---@return boolean
local function is_locked(self)
    return self.params.needs ~= nil and #level:tagged(self.params.needs) > 0
end

function star:on_start()
    self:refresh()
end

function star:refresh()
    self.opacity = is_locked(self) and 0.25 or 1
end

---@param other Entity
function star:on_touch(other)
    if other.player and not is_locked(self) then
        level:play_sound("../levels/sounds/star.ogg")
        self:burst(200)
        level:show("star", "You got the star!", { at = "center", size = 2.5, color = "#ffd34d" })
        level:after(1.5, "go_on")
        level.state.has_star = true
        self:despawn()
    end
end

return star
