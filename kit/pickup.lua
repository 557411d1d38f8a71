-- Is collected by the player, counted in `level.state`, and shown.
param("worth", { default = 1, min = 0, about = "How many it counts for." })
param("counter", { default = "coins", about = "The key of `level.state` that counts it." })
param("label", { default = "Coins", about = "What the screen calls the count." })
param("shows_total", { default = false, about = "Also shows how many there are in all." })
param("pitch", { default = 1, min = 0.1, max = 4, about = "How high it sounds." })

---@class (exact) Pickup : Script
local pickup = {}

---@param self Entity
---@param more number
local function count(self, more)
    local counter = self.params.counter
    level.state[counter] = (level.state[counter] or 0) + more
    local text = self.params.label .. " " .. level.state[counter]
    if self.params.shows_total then
        text = text .. " of " .. level.state[counter .. "_in_all"]
    end
    level:show(counter, text, { at = "top_left", size = 1.4, color = self.color })
end

function pickup:on_start()
    local total = self.params.counter .. "_in_all"
    level.state[total] = (level.state[total] or level.state[self.params.counter] or 0) + self.params.worth
    count(self, 0)
end

---@param other Entity
function pickup:on_touch(other)
    if other.player then
        count(self, self.params.worth)
        self:play_sound("sounds/coin.ogg", { pitch = self.params.pitch })
        if self.emitter then
            self:burst(24)
        end
        level:emit("collected", self)
        if self.switch then
            -- A switch needs its entity, and sees the touch when this tick ends.
            wait()
            -- A write would lie under a switch that has revealed it. Disabled, it waits here for good.
            self:override("enabled", false)
            wait()
        else
            self:despawn()
        end
    end
end

return pickup
