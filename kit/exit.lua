-- Ends the level: sets `level.state.won`, sends the level `won`, and goes on.
-- The next level's `state` starts as a copy of `level.state.carried`.
param("next", { kind = "file", optional = true, about = "The level to go to. With none, it offers to play again." })
param("text", { default = "You got the star!", about = "What the screen says." })

---@class (exact) Exit : Script
local exit = {}

-- It is the player's own task, so it ends even if a switch takes the exit away again.
---@param self Entity
---@param next_level string?
local function leave(self, next_level)
    self:override("controlled", false)
    level:emit("won")
    wait(1.2)

    if next_level then
        wait(level:fade(1, 0.3))
        level:load(next_level, level.state.carried)
        return
    end
    wait(1)
    if wait(level:menu("again", { "Play again", "Quit" })) == "Quit" then
        level:quit()
    else
        level:restart()
    end
end

---@param other Entity
function exit:on_touch(other)
    if not other.player or level.state.won then
        return
    end
    level.state.won = true
    level:play_sound("sounds/star.ogg")
    level:show("won", self.params.text, { at = "top", size = 2.5, color = "#ffd34d", offset = vec(0, 120, 0) })
    if self.emitter then
        self:burst(200)
    end
    self.visible, self.sound = false, nil
    leave(other, self.params.next)
end

return exit
