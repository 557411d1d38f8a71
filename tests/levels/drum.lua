local drum = {}

-- Away from the X axis, as inside a spinning drum.
function drum:pull(position)
    return vec(0, position.y, position.z)
end

function drum:inward(position)
    return -position
end

return drum
