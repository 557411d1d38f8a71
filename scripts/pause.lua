-- The pause menu. A level's script hands it `on_action` and `on_menu`.
local pause = {}

---@param name string
---@param pressed boolean
function pause.on_action(name, pressed)
    if name ~= "pause" or not pressed then
        return
    end
    level.paused = not level.paused
    if level.paused then
        level:menu("pause", { "Resume", "Start this level again", "Title screen", "Quit" }, { title = "Paused" })
    else
        level:hide("pause")
    end
end

---@param item string
---@param score table The state with which the level began.
function pause.on_menu(item, score)
    level.paused = false
    if item == "Start this level again" then
        level:restart(score)
    elseif item == "Title screen" then
        level:load("../levels/tour/title.ron")
    elseif item == "Quit" then
        level:quit()
    end
end

return pause
