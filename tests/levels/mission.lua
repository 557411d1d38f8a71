-- The scripted parts of `missions.test.lua`.
param("part", { default = "chip" })

local mission = {}

local function ritual()
    for _ = 1, 40 do
        wait(0.3)
    end
    wait(level:find("door"):tween("position.y", 10, 3))
end

local function fly(player)
    player:override("controlled", false)
    local from = player.position
    for step = 1, 180 do
        wait()
        player.position, player.velocity = from:lerp(vec(-6, 3, -16), step / 180), vec(0, 0, 0)
    end
end

function mission:on_touch(other)
    local part = self.params.part
    if part == "chip" then
        self.enabled = false
    elseif part == "ritual" and not self.state.ritual then
        self.state.ritual = ritual()
    elseif part == "launcher" then
        fly(other)
    end
end

function mission:on_action(name, pressed)
    if self.params.part == "sign" and name == "magnet" and pressed and #self.touching > 0 and level.player.controlled then
        level.player:override("controlled", false)
        wait(level:menu("talk", { "Next" }))
        self.switch.on = wait(level:menu("talk", { "No", "Yes" })) == "Yes"
    end
end

return mission
