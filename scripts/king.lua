-- The tour's boss. He roars, charges, and can only be jumped on while he is dizzy. `foe.lua` does the hurting.
param("wakes_after", { kind = "entity", about = "The cut-scene whose end starts the fight." })

local shake = require("../kit/shake")

---@class (exact) King : Script
local king = {}

function king:on_start()
    self.state.is_armored = true
    wait(self.params.wakes_after, "ended")
    for phase = 1, self.params.hits do
        level:show("king", "The King", { at = "top", bar = 1 - (phase - 1) / self.params.hits, width = 320 })
        wait(self:roar())
        repeat
            wait(self:charge(0.5 + 0.25 * phase))
        until wait(self:reel())
    end
end

---@param hits integer
function king:on_stomped(hits)
    if hits >= self.params.hits then
        level:hide("king")
    end
end

function king:roar()
    self:face(level.player)
    self:play_sound("../kit/sounds/rumble.ogg", { pitch = 0.7 })
    self:override("glow", 1, 0.3)
    wait(shake(1.5, 0.9))
end

-- He runs at where the player stood, and does not turn.
---@param speed number
function king:charge(speed)
    local run = self:go_to(level.player.position, { speed = math.min(speed, 1) })
    wait_any(run, 3)
    run:cancel()
end

-- Gives true if he was jumped on.
function king:reel()
    self:override("color", "#8fd3ff", 0.2)
    self:play_sound("../kit/sounds/spring.ogg", { pitch = 0.5 })
    self.state.is_armored = false
    local was_hit = wait_any({ self, "stomped" }, 3) == 1
    self.state.is_armored = true
    return was_hit
end

return king
