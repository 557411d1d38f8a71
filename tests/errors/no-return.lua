local thing = {}

function thing:on_tick()
end
