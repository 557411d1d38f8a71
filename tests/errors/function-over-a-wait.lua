local thing = {}

function thing:on_start()
    local twice = function(number) return number * 2 end
    wait()
    print(twice(2))
end

return thing
