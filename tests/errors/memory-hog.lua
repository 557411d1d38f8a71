local thing = {}

function thing:on_tick()
    local text = "x"
    while true do text = text .. text end
end

return thing
