-- A player's health and lives, which are kept in its `state`.
param("health", { kind = "integer", default = 3, min = 1, max = 20, about = "How many hits it takes to send them back." })
param("lives", { kind = "integer", optional = true, min = 1, max = 99, about = "Left out, they never run out." })

local harm, shake = require("./harm"), require("./shake")

---@class (exact) Health : Script
local health = {}

---@param self Entity
local function show(self)
    local share = self.state.health / self.params.health
    if share < 1 then
        level:show("health", "Health", { at = "top_right", bar = share, color = "#ff6f7d" })
    else
        level:hide("health")
    end
    if self.state.lives then
        level:show("lives", "Lives " .. self.state.lives, { at = "top_right", size = 1.4, color = "#ff6f7d" })
    end
end

function health:on_start()
    self.state.health, self.state.lives = self.params.health, self.params.lives
    show(self)
end

-- Nothing hurts while this runs.
---@param self Entity
local function blink(self)
    for step = 1, 12 do
        self:override("opacity", step % 2 == 0 and 1 or 0.35)
        wait(0.1)
    end
end

---@param by Entity
---@param damage number
function health:on_hurt(by, damage)
    if self.state.blinking and self.state.blinking.running then
        return
    end
    self.state.blinking, self.state.health = blink(self), self.state.health - damage
    shake(2, 0.35)
    if self.state.health <= 0 then
        harm.send_back(self)
        return
    end
    self.velocity = (self.position - by.position):flattened(self.up):normalized() * 6 + self.up * 5
    self:play_sound("sounds/hurt.ogg", { pitch = 1.3 })
    show(self)
end

function health:on_sent_back()
    self.state.health, self.state.lives = self.params.health, self.state.lives and math.max(self.state.lives - 1, 0)
    show(self)
    if self.state.lives == 0 then
        self:override("controlled", false)
        level:show("over", "Game over", { at = "center", size = 2.5, color = "#ff6f7d" })
        wait(level:fade(1, 2))
        level:restart()
    end
end

return health
