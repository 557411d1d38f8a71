-- While its switch is on, keeps its child `eye` beside the player, and has the stick go by the screen.
param("offset", { default = vec(11, 2, 0), about = "From the player to the camera, in the zone's own axes." })

---@class (exact) SideView : Script
local side_view = {}

-- A stick that is being held keeps its meaning, so that the player does not swerve as the view changes.
local function until_stick_moves()
    local held = level.stick
    while held:length() > 0 and level.stick:length() > 0 and level.stick:angle_to(held) < 30 do
        wait()
    end
end

-- This is the player's own task, so it lets go whatever becomes of the zone.
---@param self Entity
---@param zone Entity
local function steer(self, zone)
    wait(until_stick_moves())
    if zone.alive and zone.switch.on then
        level:override("camera.controls", "screen")
        repeat
            wait()
        until not (zone.alive and zone.switch.on)
        local eye = zone.alive and zone:child("eye")
        local ahead = eye and eye.forward:flattened(self.up)
        if ahead and ahead:length() > 0.1 and level.stick:length() > 0 then
            self.heading = ahead
        end
    end
end

---@param on boolean
function side_view:on_switch(on)
    if on and level.player then
        steer(level.player, self)
    end
end

function side_view:on_start()
    local eye = assert(self:child("eye"))
    while true do
        -- It goes at once to where it starts, and trails behind from then on.
        local share = 1
        while self.switch.on and level.player do
            local player = self:to_local(level.player.position)
            eye.local_position = eye.local_position:lerp(player + self.params.offset, share)
            eye:look_at(self:to_world(eye.local_position - self.params.offset), self.up)
            share = 6 / level.tick_rate
            wait()
        end
        wait(self, "switch")
    end
end

return side_view
