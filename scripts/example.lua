-- The script of the examples: it shows `params.text`, and brings back a player who strays too far.
---@class (exact) Example : LevelScript
local example = {}

local FARTHEST = 70

function example:on_start()
    self:show("title", self.name, { at = "top", size = 1.6 })
    self:show("text", self.params.text, { at = "bottom" })
end

function example:on_reload()
    self:on_start()
end

function example:on_tick()
    local player = self.player
    if player and player.position:length() > FARTHEST then
        player:respawn()
    end
end

return example
