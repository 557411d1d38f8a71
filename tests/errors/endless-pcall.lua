local thing = {}

function thing:on_tick()
    while true do pcall(function() while true do end end) end
end

return thing
