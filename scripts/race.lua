-- A countdown of `params.seconds`, which starts when the player's magnet engages. At zero the player starts again.
---@class (exact) Race : Script
local race = {}

---@param dt number
function race:on_tick(dt)
    local player = level.player
    if not player or level.state.has_star then
        return
    end
    local is_clinging = player.magnet.attached_to ~= nil
    if not is_clinging and player.base == level:find("lawn") then
        self.state.left = nil
    elseif is_clinging or self.state.left then
        self.state.left = (self.state.left or self.params.seconds) - dt
    end

    local left = self.state.left or self.params.seconds
    local color = left < 8 and "#ff6f7d" or "#ffffff"
    level:show("clock", string.format("%.1f", math.max(left, 0)), { at = "top_right", size = 2, color = color })
    if left <= 0 then
        self.state.left = nil
        level:show("late", "Out of time!", { at = "center", size = 2, seconds = 2 })
        player:respawn()
    end
end

return race
