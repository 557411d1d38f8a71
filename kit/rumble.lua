-- Makes a noise each time that it starts to move in its parent's frame.
---@class (exact) Rumble : Script
local rumble = {}

function rumble:on_start()
    local was_moving = false
    while true do
        local position, rotation = self.local_position, self.local_rotation
        wait(0.1)
        local is_moving = self.local_position:distance(position) + self.local_rotation:distance(rotation) > 0.01
        if is_moving and not was_moving then
            self:play_sound("sounds/rumble.ogg")
        end
        was_moving = is_moving
    end
end

return rumble
