local swirl = {}

function swirl:pull(position)
    return vec(0, 1, 0):cross(position - self.position)
end

return swirl
