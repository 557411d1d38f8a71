local it = {}

function it:on_start()
    print(table.concat({ "Level" }, ",", 1, 2))
end

return it
