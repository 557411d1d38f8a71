local thing = {}

function thing:on_tick()
    for index = 1, 1e6 do self.state[index] = string.rep("x", 1e6) .. index end
end

return thing
