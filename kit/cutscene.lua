-- When its switch goes on, takes the camera from shot to shot, with a line of words for each.
param("shots", { kind = "entities", optional = true, about = "The entities to see from, in order." })
param("words", { kind = "texts", default = { "Look!" }, about = "A line for each shot." })
param("look_at", { kind = "entity", optional = true, about = "Left out, each shot looks along its own forward." })
param("seconds", { default = 2.5, min = 0.1, max = 30, about = "How long each shot lasts." })

local buttons = require("./buttons")

---@class (exact) Cutscene : Script
local cutscene = {}

function cutscene:show_shots()
    local shots, words = self.params.shots or {}, self.params.words
    level:override("camera.look_at", self.params.look_at)
    for number = 1, math.max(#shots, #words) do
        if shots[number] then
            level:override("camera.from", shots[number])
        end
        level:show("words", words[number] or "", { at = "bottom", size = 1.5, panel = words[number] ~= nil })
        wait(self.params.seconds)
    end
end

function cutscene:until_skipped()
    repeat
        local name, pressed = wait(level, "action")
    until name == "jump" and pressed
end

---@param on boolean
function cutscene:on_switch(on)
    if not on then
        return
    end
    if level.player then
        level.player:override("controlled", false)
    end
    level:play_sound("sounds/switch.ogg", { pitch = 0.5 })
    level:show("skip", buttons("{jump}: skip"), { at = "bottom_right", size = 0.8, opacity = 0.7 })
    wait_any(self:show_shots(), self:until_skipped())
    self:cancel("show_shots")
    self:cancel("until_skipped")
    level:hide("words")
    level:hide("skip")
    self:emit("ended")
end

return cutscene
