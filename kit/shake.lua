-- Shakes the camera by that many degrees, dying away over that many seconds.
---@param degrees number
---@param seconds number
local function shake(degrees, seconds)
    local began = level.time
    while level.time < began + seconds do
        level:override("camera.shake", degrees * (1 - (level.time - began) / seconds))
        wait()
    end
end

return shake
