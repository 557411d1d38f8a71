-- The action `next` steps through the rules for ties. Lines show which way gravity then points.
---@class (exact) NextTie : Script
local next_tie = {}

local AFTER = { sum = "nearest", nearest = "blend", blend = "sum" }

---@param name string
---@param pressed boolean
function next_tie:on_action(name, pressed)
    if name == "next" and pressed then
        level.ties = AFTER[level.ties]
    end
end

function next_tie:on_tick()
    level:show("ties", "ties: " .. level.ties, { at = "top_right", size = 1.4 })
    for x = -8, 8, 2 do
        for y = -6, 6, 2 do
            local point = vec(x, y, 0)
            level:line(point, point + level:gravity_at(point) / 15, "#5ff2e0")
        end
    end
end

return next_tie
