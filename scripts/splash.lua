-- The splash of going into water.
---@class (exact) Splash : Script
local splash = {}

---@param new string
function splash:on_mode_changed(new)
    if new == "swimming" then
        self:play_sound("../levels/sounds/splash.ogg")
        self:burst(50)
    end
end

return splash
