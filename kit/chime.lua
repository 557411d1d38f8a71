-- Makes a noise when its switch goes on or off.
---@class (exact) Chime : Script
local chime = {}

---@param on boolean
function chime:on_switch(on)
    level:play_sound("sounds/switch.ogg", { pitch = on and 1 or 0.6, volume = on and 1 or 0.5 })
    if on and self.emitter then
        self:burst(30)
    end
end

return chime
