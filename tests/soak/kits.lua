-- The soak on real art, which is not in this repository. See `.ci/run`.
local soak = require("./soak")

local function mesh(file, position, more)
    return string.format('(position: (%s), shape: Mesh(file: "../../../shared/meshes/%s", %s)),', position, file, more or "")
end

local yard = [[(position: (0, 9, 0), shape: Box(size: (16, 18, 16)), hollow: true),]]
local inside = soak.within(vec(0, 9, 0), vec(8, 9, 8))

soak("a platformer kit", yard .. mesh("kenney-platformer/platform-large.glb", "-4, 0, -4") .. mesh("kenney-platformer/platform.glb", "-1, 0.6, -2")
    .. mesh("kenney-platformer/platform-grass-large-round.glb", "4, 0, 4") .. mesh("kenney-arena/stairs.glb", "4, 0, -4", "scale: (3, 3, 3)")
    .. mesh("kenney-arena/stairs-corner.glb", "-4, 0, 4", "scale: (-3, 2, 3)") .. mesh("kenney-arena/wall-gate.glb", "0, 0, 6", "scale: (3, 3, 3)"),
    "0, 1, 1", inside)
soak("a spiral stair", yard .. mesh("made/spiral-stair.obj", "0, 0, 0"), "7, 1, 7", inside)
soak("a cow", '(shape: Mesh(file: "../../../shared/meshes/spot/spot.obj", scale: (10, 10, 10)), field: (source: Surface, strength: 20)),', "0, 6, 5",
    function(position) return position:length() < 30 end)
