-- A scripted field that pulls along whichever axis a point is farthest out on, so each face of a cube is flat ground.
---@class (exact) SixWays : Script
local six_ways = {}

---@param position Vector
---@return Vector
function six_ways:pull(position)
    local at = self:to_local(position)
    local x, y, z = math.abs(at.x), math.abs(at.y), math.abs(at.z)
    local outward = (y >= x and y >= z and vec(0, at.y, 0)) or (x >= z and vec(at.x, 0, 0)) or vec(0, 0, at.z)
    return self.position - self:to_world(outward)
end

return six_ways
