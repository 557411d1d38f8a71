-- While its switch is on, keeps its child `eye` beside the player.
param("offset", { default = vec(11, 2, 0), about = "From the player to the camera, in the zone's own axes." })

---@class (exact) SideView : Script
local side_view = {}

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
