-- When its switch goes on, takes the camera from shot to shot, with a line of words for each.
param("shots", { kind = "entities", optional = true, about = "The entities to see from, in order." })
param("words", { kind = "texts", default = { "Look!" }, about = "A line for each shot." })
param("look_at", { kind = "entity", optional = true, about = "Left out, each shot looks along its own forward." })
param("seconds", { default = 2.5, min = 0.1, max = 30, about = "How long each shot lasts." })

local buttons = require("./buttons")

---@class (exact) Cutscene : Script
local cutscene = {}

---@param scene Entity
local function show_shots(scene)
    local shots, words = scene.params.shots or {}, scene.params.words
    level:override("camera.look_at", scene.params.look_at)
    for number = 1, math.max(#shots, #words) do
        if shots[number] then
            level:override("camera.from", shots[number])
        end
        level:show("words", words[number] or "", { at = "bottom", size = 1.5, panel = words[number] ~= nil })
        wait(scene.params.seconds)
    end
end

local function until_skipped()
    repeat
        local name, pressed = wait(level, "action")
    until name == "jump" and pressed
end

-- It is the player's own task, so it ends even if the scene is disabled meanwhile.
---@param self Entity
---@param scene Entity
local function watch(self, scene)
    self:override("controlled", false)
    level:play_sound("sounds/switch.ogg", { pitch = 0.5 })
    level:show("skip", buttons("{jump}: skip"), { at = "top_right", size = 0.8, opacity = 0.7 })
    ---@type Task, Task
    local shots, skip = show_shots(scene), until_skipped()
    wait_any(shots, skip)
    shots:cancel()
    skip:cancel()
    level:hide("words")
    level:hide("skip")
    if scene.alive then
        scene:emit("ended")
    end
end

---@param on boolean
function cutscene:on_switch(on)
    if on then
        watch(level.player or self, self)
    end
end

return cutscene
