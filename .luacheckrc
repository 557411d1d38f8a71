-- What a level's scripts and tests can see. The types are in .luals/plumb.lua.
stds.plumb = {
    globals = { "level" },
    read_globals = {
        "vec", "wait", "wait_any", "param", "bit32", "utf8", "typeof", "rawlen",
        "Sphere", "Box", "Capsule", "Cylinder", "Cone", "Torus", "Tube", "Mesh", "Ramp", "Stairs",
        "Direction", "Segment", "Spline", "Script", "InverseSquare",
        "Line", "Ring", "Curve", "Scatter",
        "Hinge", "Slider", "Ball", "Fixed", "Rope", "Spring",
        "Pressed", "Gone", "All", "Any", "Not",
        math = { fields = { "clamp", "lerp", "round", "sign" } },
        string = { fields = { "split" } },
        table = { fields = { "clear", "clone", "find", "move", "pack" } },
    },
}

std = "lua51+plumb"
self = false
max_line_length = 130
include_files = { "**/*.lua" }
-- The files in tests/errors are wrong on purpose.
exclude_files = { ".ci/tools", ".luals", "target", "tests/errors" }

files["**/*.test.lua"] = { read_globals = { "test" } }
-- These hold levels as text, an entity to a line.
files["tests"] = { read_globals = { "test" }, max_line_length = false }
-- The sandbox is built from outside, with all of Luau.
files["src/script"] = { read_globals = { "vector", table = { fields = { "freeze", "isfrozen" } } } }
files["src/testing"] = files["src/script"]
