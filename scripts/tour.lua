-- The script of every level of the tour: the title, the score, and the way back for a player who is lost.
-- `level.state` arrives holding the `gems`, `missed` and `seconds` of the levels before.
param("next", { kind = "text", about = "The file name of the next level." })

local harm = require("../kit/harm")

---@class (exact) Tour : LevelScript
local tour = {}

-- No jump in the tour lasts this long, in seconds.
local LONGEST_FALL = 5

function tour:on_start()
    self.state.gems = self.state.gems or 0
    self.state.restart_with = { gems = self.state.gems, missed = self.state.missed, seconds = self.state.seconds }
    self.state.falling = 0
    self:show("title", self.name, { at = "top", size = 2.2, seconds = 5 })
end

function tour:on_won()
    self.state.has_star = true
    wait(1.5)
    self:go_on()
end

---@param dt number
function tour:on_tick(dt)
    local player = self.player
    if not player then
        return
    end
    local is_held = not player.controlled or (player.magnet and player.magnet.attached_to)
    local is_safe = player.grounded or player.mode == "swimming" or is_held
    self.state.falling = is_safe and 0 or self.state.falling + dt
    if self.state.falling > LONGEST_FALL then
        self.state.falling = 0
        harm.send_back(player)
    end
end

---@param name string
---@param pressed boolean
function tour:on_action(name, pressed)
    if name == "respawn" and pressed and self.player and not self.paused then
        self.player:respawn()
    end
end

-- Goes on to the level named in `params`, taking the score along. The title screen can go on from there too.
function tour:go_on()
    self.saved.next = self.params.next
    self.saved.score = {
        gems = self.state.gems,
        missed = (self.state.missed or 0) + #self:tagged("gem"),
        seconds = (self.state.seconds or 0) + self.time,
    }
    self:load("../levels/tour/" .. self.params.next, self.saved.score)
end

return tour
