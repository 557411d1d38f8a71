local thing = {}

local function count(list)
    wait()
    return #list.items
end

function thing:on_start()
    for round = 1, 2 do
        print(wait(count({})) + round)
    end
end

return thing
