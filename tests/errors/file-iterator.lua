local thing = {}
local words = ("one two three"):gmatch("%a+")

function thing:on_tick()
    self.state.word = words()
end

return thing
