-- Notes all the input that it hears, and runs the function that `params` names for an action.
local listener = {}

local function note(self, text)
    self.state.heard = (self.state.heard and self.state.heard .. " " or "") .. text
end

function listener:on_action(name, pressed)
    note(self, (pressed and "+" or "-") .. name)
    if pressed and self.params[name] then
        self:send(self.params[name])
    end
end

function listener:on_menu(key, item, index)
    note(self, key .. ":" .. item .. ":" .. index)
end

function listener:ring()
    note(self, "ring")
end

function listener.toggle_pause()
    level.paused = not level.paused
end

function listener.open_menu()
    level:menu("it", { "a", "b", "c" })
end

function listener.quit_and_restart()
    level:quit()
    level:restart()
end

function listener:save_list()
    self.state.list = { 1, 2 }
    level.saved.list = self.state.list
end

function listener:grow_list()
    table.insert(self.state.list, 3)
    level.saved.list[1] = "one"
end

return listener
