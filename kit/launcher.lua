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

-- The flight is the player's own task, so it goes on whatever becomes of the launcher.
---@param self Entity
---@param target Entity
---@param bow Vector
---@param seconds number
local function fly(self, target, bow, seconds)
    local start, began = self.position, level.time
    local goal = landing(target, start:lerp(target.position, 0.5) + bow * 2)
    self:override("controlled", false)
    self.mode = "still"
    repeat
        wait()
        local share = math.min((level.time - began) / seconds, 1)
        if target.alive then
            self.position = start:lerp(target:to_world(goal), share) + bow * 4 * share * (1 - share)
        end
    until share == 1
    self.mode = nil
    self.velocity = vec(0, 0, 0)
end

---@param other Entity
function launcher:on_touching(other)
    local target = self.params.to
    if not other.player or not other.controlled or not target.alive then
        return
    end
    other:play_sound("sounds/launch.ogg")
    if self.emitter then
        self:burst(60)
    end
    local length = other.position:distance(target.position)
    fly(other, target, self.up * length * self.params.arc, length / self.params.speed)
end

return launcher
