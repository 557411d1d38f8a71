-- Takes the camera along its path, watching `params.look_at`. It hands back at the end, or when the player moves.
---@class (exact) Flyby : Script
local flyby = {}

function flyby:on_start()
    level.camera.from, level.camera.look_at = self, self.params.look_at
end

function flyby:on_tick()
    local player = level.player
    if not self.path.playing or (player and player.velocity:length() > 1.5) then
        level.camera.from, level.camera.look_at = nil, nil
        self:despawn()
    end
end

return flyby
