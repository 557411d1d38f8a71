-- Flies the player along an arc to an entity, which may be moving, and hands back control.
param("to", { kind = "entity", about = "Where it sends the player. On something solid, they land on the near side." })
param("speed", { default = 20, min = 1, max = 200, about = "In metres a second." })
param("arc", { default = 0.15, min = 0, max = 2, about = "How high the flight bows, as a share of its length." })

---@class (exact) Launcher : Script
local launcher = {}

-- Where a flight that comes down from `above` ends, in the frame of its target.
---@param target Entity
---@param above Vector
---@return Vector
local function landing(target, above)
    for _ = 1, 8 do
        local way = target.position - above
        local hit = way:length() > 0 and level:raycast(above, way, way:length())
        if not hit then
            break
        elseif hit.entity == target then
            return target:to_local(hit.point + hit.normal * 1.5)
        end
        above = hit.point + way:normalized() * 0.01
    end
    return vec(0, 0, 0)
end

---@param other Entity
function launcher:on_touch(other)
    local target, start = self.params.to, other.position
    if not other.player or not other.controlled or not target.alive then
        return
    end
    local length = start:distance(target.position)
    local bow = self.up * length * self.params.arc
    local goal = landing(target, start:lerp(target.position, 0.5) + bow * 2)
    other:play_sound("sounds/launch.ogg")
    if self.emitter then
        self:burst(60)
    end

    other:override("controlled", false)
    other.mode = "still"
    local began, seconds = level.time, length / self.params.speed
    repeat
        wait()
        local share = math.min((level.time - began) / seconds, 1)
        if target.alive then
            other.position = start:lerp(target:to_world(goal), share) + bow * 4 * share * (1 - share)
        end
    until share == 1
    other.mode = nil
    other.velocity = vec(0, 0, 0)
end

return launcher
