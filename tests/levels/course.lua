-- Builds obstacle courses of boxes or of meshes, and declares each case with both, under several ups.
local tilted = require("./tilted")

local course = {}

function course.triple(v)
    return string.format("(%.5f, %.5f, %.5f)", v.x, v.y, v.z)
end

-- `size` is written between bars, for `course.case` to turn into a shape.
function course.block(centre, size, more)
    return string.format("(@ position: %s, shape: |%s|, %s),", course.triple(centre), course.triple(size), more or "")
end

course.floor = course.block(vec(0, -0.5, 0), vec(200, 1, 200), 'name: "floor"')

-- A slab whose top face starts at `foot` and rises toward -Z.
function course.ramp(foot, degrees, length, width)
    local sin, cos = math.sin(math.rad(degrees)), math.cos(math.rad(degrees))
    local centre = foot + vec(0, sin, -cos) * (length / 2) - vec(0, cos, sin) * 0.1
    return course.block(centre, vec(width or 60, 0.2, length), "rotation: (" .. degrees .. ", 0, 0)")
end

-- Steps that rise toward -Z from z = -1, and end in a long landing.
function course.stairs(count, rise, tread)
    local text = ""
    for step = 1, count do
        text = text .. course.block(vec(0, rise * (step - 0.5), -21 - tread * (step - 1)), vec(60, rise, 40))
    end
    return text
end

-- `declare` is `tilted.turned`, or `tilted.rates`.
function course.case(name, entities, check, declare)
    declare = declare or tilted.turned
    declare(name .. ", of boxes", (entities:gsub("|(.-)|", "Box(size: %1)")), check)
    declare(name .. ", of meshes", (entities:gsub("|(.-)|", 'Mesh(file: "cube.obj", scale: %1)')), check)
end

return course
