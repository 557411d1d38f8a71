-- Takes the camera along its path. It hands back at the end, or when the player moves.
param("look_at", { kind = "entity", about = "What it keeps in view." })

---@class (exact) Flyby : Script
local flyby = {}

function flyby:on_start()
    level:override("camera.from", self)
    level:override("camera.look_at", self.params.look_at)
    repeat
        wait()
    until not self.path.playing or (level.player and level.player.velocity:length() > 1.5)
    self:despawn()
end

return flyby
