-- The script of the examples: it shows `params.text`, and brings back a player who strays too far.
local example = {}

local FARTHEST = 70

---@param self Level
function example:on_start()
    self:show("title", self.name, { at = "top", size = 1.6 })
    self:show("text", self.params.text, { at = "bottom" })
end

example.on_reload = example.on_start

---@param self Level
function example:on_tick()
    local player = self.player
    if player and player.position:length() > FARTHEST then
        player:respawn()
    end
end

return example
