local thing = {}

function thing:on_start()
    pcall(function()
        wait(1)
    end)
end

return thing
