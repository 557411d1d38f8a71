-- Talks, page by page, when the player asks it to. At the end it is sent `answered`, with the choice and its number.
param("pages", { kind = "texts", default = { "Hello!" }, about = "What it says. `{jump}` names that action's button." })
param("choices", { kind = "texts", default = { "OK" }, about = "The answers to its last page." })
param("action", { default = "magnet", about = "The action that starts it talking." })

local buttons = require("./buttons")

---@class (exact) Sign : Script
local sign = {}

---@param self Entity
---@return boolean
local function is_waiting(self)
    local player = level.player
    return player ~= nil and player.controlled and table.find(self.touching, player) ~= nil
end

function sign:on_touching()
    if is_waiting(self) then
        level:show("sign", buttons("{" .. self.params.action .. "}: read"), { at = "bottom", size = 1.2, seconds = 0.1 })
    end
end

-- It is the player's own task, so it ends even if the sign is disabled meanwhile.
---@param self Entity
---@param speaker Entity
local function listen(self, speaker)
    self:override("controlled", false)
    local choice, number
    for page, text in ipairs(speaker.params.pages) do
        self:play_sound("sounds/coin.ogg", { pitch = 0.5, volume = 0.5 })
        local choices = speaker.params.choices
        local items = page < #speaker.params.pages and { "Next" } or #choices > 0 and choices or { "OK" }
        choice, number = wait(level:menu("talk", items, { title = buttons(text), at = "bottom", width = 640, size = 0.8 }))
    end
    if speaker.alive then
        if number == 1 and speaker.switch then
            speaker.switch.on = true
        end
        speaker:emit("answered", choice, number)
    end
end

---@param name string
---@param pressed boolean
function sign:on_action(name, pressed)
    if pressed and name == self.params.action and is_waiting(self) then
        listen(level.player, self)
    end
end

return sign
