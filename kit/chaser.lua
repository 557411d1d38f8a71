-- Walks its route, or stands guard, and chases the player for as long as it sees them.
param("route", { kind = "entities", optional = true, about = "The places that it walks between, in order." })
param("sight", { default = 7, min = 0, max = 100, about = "How far it sees, in metres." })

---@class (exact) Chaser : Script
local chaser = {}

---@param self Entity
---@param range number
---@return boolean
local function sees_player(self, range)
    local player = level.player
    return player ~= nil and player.controlled and self:can_see(player, { range = range })
end

function chaser:on_start()
    local post, stop = self.parent and self.local_position or self.position, 0
    while true do
        local route = self.params.route or {}
        stop = stop % math.max(#route, 1) + 1
        local place = route[stop] or (self.parent and self.parent:to_world(post) or post)
        local walk = self:go_to(place, { speed = 0.45 })
        repeat
            wait(0.25)
            if sees_player(self, self.params.sight) then
                wait(self:chase())
            end
        until not walk.running
    end
end

function chaser:chase()
    self:play_sound("sounds/jump.ogg", { pitch = 0.6 })
    self:override("glow", 0.6, 0.2)
    repeat
        wait_any(self:go_to(level.player, { within = 0.3 }), 1)
        wait(0.1)
    until not sees_player(self, self.params.sight * 1.5)
end

return chaser
