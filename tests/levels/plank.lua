-- Sinks 15 cm under the player, and comes back.
local plank = {}

function plank:on_start()
    self.state.height = self.local_position.y
end

function plank:on_tick()
    local aim = self.state.height - (level.player.base == self and 0.15 or 0)
    self.velocity = self.parent.up * (aim - self.local_position.y) * 8
end

return plank
