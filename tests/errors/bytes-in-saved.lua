local game = {}

function game:on_start()
    level.saved.map = string.char(200, 1)
end

return game
