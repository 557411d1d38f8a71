---@meta plumb
-- Written by `plumb definitions --write`. Run that again after updating Plumb.

---Three numbers. It cannot be changed: make a new one.
---@class (exact) Vector
---@field x number
---@field y number
---@field z number
---@operator add(Vector): Vector
---@operator sub(Vector): Vector
---@operator mul(number|Vector): Vector
---@operator div(number|Vector): Vector
---@operator unm: Vector
local vector_methods = {}

---How long it is.
---@return number
function vector_methods:length() end

---The same direction, 1 long. Zero stays zero.
---@return Vector
function vector_methods:normalized() end

---The dot product.
---@param other Vector
---@return number
function vector_methods:dot(other) end

---The cross product, right-handed.
---@param other Vector
---@return Vector
function vector_methods:cross(other) end

---How far apart two points are.
---@param other Vector
---@return number
function vector_methods:distance(other) end

---That share of the way to `other`.
---@param other Vector
---@param share number
---@return Vector
function vector_methods:lerp(other, share) end

---@class (exact) Entity
---@field name string|nil A name that no other entity has.
---@field tags string[] Labels for `level:tagged` and a field's `affects`.
---@field prefab string|nil The prefab to start from. Keys given here win, one by one.
---@field parent Entity|nil The entity in whose frame this one is placed. Bodies and characters only start there; all else moves with it.
---@field position Vector Where its centre is. (m)
---@field rotation Vector Turns about Z first, then X, then Y. (°)
---@field velocity Vector How fast it is moving, in world axes. (m/s)
---@field shape Shape|nil What collides, and what is drawn when there is no `model`.
---@field hollow boolean Makes the shape a thin shell that things can be inside. Tubes and meshes always are.
---@field model Model|nil A mesh drawn in place of the shape.
---@field color Vector|string|nil Red, green and blue from 0 to 1, or `"#rrggbb"`. Tints a model.
---@field opacity number Below 1, it can be seen through.
---@field glow number How brightly it shines by itself.
---@field pattern number The strength of the surface pattern that makes motion readable.
---@field visible boolean Whether it is drawn.
---@field solid boolean `false` makes a trigger: it blocks nothing and reports touches.
---@field collide Collide Finer control of what it meets.
---@field friction number Grip against bodies. Two surfaces use their mean.
---@field bounce number The share of speed kept in a bounce. Two surfaces use the greater.
---@field gravity_scale number Multiplies the gravity and wind that it feels.
---@field body Body|nil Makes it a rigid body.
---@field character Character|nil Makes it a capsule that walks.
---@field player boolean Input steers it and the camera follows it.
---@field field Field|nil Gravity that it exerts on others.
---@field magnet Magnet|nil Lets a body or a character cling to what it has touched.
---@field magnetic boolean Whether magnets can cling to it, if it is solid.
---@field magnetic_cycle Cycle|nil Turns `magnetic` on and off on a schedule.
---@field path Path|nil Keyframes to move along.
---@field spin Vector|nil Steady turning about its own axes. (°/s)
---@field follow Follow|nil Keeps it at another entity.
---@field water Water|nil Fills its shape with water, which is never solid.
---@field mode "still"|"walking"|"falling"|"swimming"|"flying"|"rotating"|"projectile"|"rolling"|"interpolating"|"moving_brush"|"spider"|"trailer"|nil How it moves. Left out, it follows from the other keys.
---@field script string|nil Its Lua file.
---@field params table<string, any> Values for its script.
---@field local_position Vector Its position in its parent's frame. (m)
---@field local_rotation Vector Its rotation in its parent's frame. (°)
---@field angular_velocity Vector How fast it is turning about the world's axes. Only a body's can be set. (°/s)
---@field up Vector Its own +Y. For a steered ball, the way that is up for it. Read only.
---@field forward Vector Its own -Z. For a steered ball, its heading. Read only.
---@field heading Vector Where the stick's forward takes it. Read only.
---@field gravity Vector What pulls it here, with wind, `gravity_scale` and its magnet. (m/s²) Read only.
---@field grounded boolean Whether it stands or rests on something. Read only.
---@field crouching boolean Whether a character is crouching. Read only.
---@field base Entity|nil What it stands or rests on. Read only.
---@field asleep boolean Whether a body has come to rest and stopped being simulated. Read only.
---@field touching Entity[] What it overlaps without blocking. Read only.
---@field alive boolean False once it has been despawned. Read only.
---@field state table<any, any> Plain data that lasts through reloads and rewinds. A test only reads it.
local entity_methods = {}

---A point of the world, in this entity's frame.
---@param point Vector
---@return Vector
function entity_methods:to_local(point) end

---A point of this entity's frame, in the world.
---@param point Vector
---@return Vector
function entity_methods:to_world(point) end

---Whether it has the tag. A despawned entity still answers.
---@param tag string
---@return boolean
function entity_methods:has_tag(tag) end

---The entity of that name among its `children`.
---@param name string
---@return Entity?
function entity_methods:child(name) end

---Changes its velocity by this many kg·m/s, divided by its mass.
---@param impulse Vector
function entity_methods:impulse(impulse) end

---Removes it, and what is attached to it. Doing so twice is harmless.
function entity_methods:despawn() end

---Steers a character or a ball along a world direction up to 1 long, until it is changed. Zero stops it.
---@param direction Vector
function entity_methods:steer(direction) end

---Jumps to full height, if it stands on something or is about to.
function entity_methods:jump() end

---Keeps a character crouching, or lets it stand as soon as there is room.
---@param crouching boolean
function entity_methods:crouch(crouching) end

---Plays its path to that key, forward or back, and stops there.
---@param index integer
function entity_methods:move_to_key(index) end

---Engages its magnet, if it is within the window after a touch. Returns whether it is engaged.
---@return boolean
function entity_methods:engage_magnet() end

---Lets go.
function entity_methods:release_magnet() end

---Sets where `respawn` puts it: that position, or else where it is now, which moves with what it stands on.
---@param position? Vector
function entity_methods:set_checkpoint(position) end

---Puts a body or a character at rest at its checkpoint, or where it started.
function entity_methods:respawn() end

---Calls that method of its script once, later. It restarts a pending timer of the same name.
---@param seconds number
---@param method string
function entity_methods:after(seconds, method) end

---Calls that method of its script again and again, at most once in a tick.
---@param seconds number
---@param method string
function entity_methods:every(seconds, method) end

---Stops the timer of that name, if there is one.
---@param method string
function entity_methods:cancel(method) end

---Calls that method of its script at once, and returns what it returns. A missing method is an error.
---@param method string
---@param ... any
---@return any
function entity_methods:send(method, ...) end

---@class (exact) Level
---@field version integer The version of the format.
---@field name string Its title.
---@field gravity Vector The gravity wherever no field applies. (m/s²)
---@field ties "sum"|"nearest"|"blend" How fields of one priority share a point.
---@field tick_rate integer Steps of the simulation in a second. (Hz)
---@field seed integer Starts `math.random`.
---@field script string|nil The level's own Lua file.
---@field params table<string, any> Values for its script.
---@field actions table<string, string[]> The level's own actions, and new bindings for the built-in ones: `{ "dash": ["Q", "PadWest"] }`.
---@field camera Camera How the player is watched.
---@field sky Sky The backdrop and the light.
---@field time number Time since the level began. (s) Read only.
---@field tick integer Ticks since the level began. Read only.
---@field player Entity|nil The first entity with `player: true`. Read only.
---@field state table<any, any> Plain data that lasts through reloads and rewinds. A test only reads it.
local level_methods = {}

---The entity of that name, or nil.
---@param name string
---@return Entity?
function level_methods:find(name) end

---Every entity with that tag, in the order in which they were made.
---@param tag string
---@return Entity[]
function level_methods:tagged(tag) end

---Makes an entity from a prefab, with any of its keys overridden, and runs its `on_start`.
---@param prefab string
---@param overrides? table
---@return Entity
function level_methods:spawn(prefab, overrides) end

---The gravity and wind at a point, for something that has no tags.
---@param point Vector
---@return Vector
function level_methods:gravity_at(point) end

---The first solid along a ray, as `{ entity, point, normal, distance }`, or nil. It misses a shape that it starts in.
---@param from Vector
---@param direction Vector
---@param distance number
---@param ignore? Entity
---@return Hit?
function level_methods:raycast(from, direction, distance, ignore) end

---Every entity, solid or not, that overlaps a shape, or a sphere of that radius.
---@param position Vector
---@param shape number|Shape
---@param rotation? Vector
---@return Entity[]
function level_methods:overlap(position, shape, rotation) end

---Starts the level again when this tick ends. All state is cleared, and `level.state` starts as a copy of `state`.
---@param state? table
function level_methods:restart(state) end

---Goes to another level when this tick ends. Its `level.state` starts as a copy of `state`.
---@param file string
---@param state? table
function level_methods:load(file, state) end

---Puts text or a counter on the screen, in place of any shown under the same key.
---@param key string
---@param text string|number
---@param options? TextOptions
function level_methods:show(key, text, options) end

---Takes the text shown under that key off the screen.
---@param key string
function level_methods:hide(key) end

---Draws a line in the world, for one tick or for that long.
---@param from Vector
---@param to Vector
---@param color? Vector|string
---@param seconds? number
function level_methods:line(from, to, color, seconds) end

---Calls that method of its script once, later. It restarts a pending timer of the same name.
---@param seconds number
---@param method string
function level_methods:after(seconds, method) end

---Calls that method of its script again and again, at most once in a tick.
---@param seconds number
---@param method string
function level_methods:every(seconds, method) end

---Stops the timer of that name, if there is one.
---@param method string
function level_methods:cancel(method) end

---Calls that method of its script at once, and returns what it returns. A missing method is an error.
---@param method string
---@param ... any
---@return any
function level_methods:send(method, ...) end

---The level that is running.
---@type Level
level = nil

---An entity's script. Start one with `---@class (exact) Coin : Script` above `local coin = {}`.
---@class (exact) Script : Entity
local script_methods = {}

---Its path has reached a key, counted from 1.
---@param index integer
function script_methods:on_path_key(index) end

---A mover has left this character no room, and goes on.
---@param other Entity
function script_methods:on_crushed(other) end

---It has left a field, or the field has gone off.
---@param field Entity
function script_methods:on_field_exit(field) end

---A field has begun to hold it, whether or not that field wins.
---@param field Entity
function script_methods:on_field_enter(field) end

---Two solids have met. Sent once, to both.
---@param other Entity
---@param point Vector
---@param normal Vector
function script_methods:on_bump(other, point, normal) end

---It has run into something that it cannot stand on.
---@param other Entity
---@param point Vector
---@param normal Vector
function script_methods:on_hit_wall(other, point, normal) end

---It has come down on the ground.
---@param other Entity
---@param point Vector
---@param normal Vector
function script_methods:on_landed(other, point, normal) end

---Its mode has changed.
---@param new string
---@param old string
function script_methods:on_mode_changed(new, old) end

---Its magnet has let go.
---@param source Entity
function script_methods:on_magnet_off(source) end

---Its magnet has engaged.
---@param source Entity
function script_methods:on_magnet_on(source) end

---An overlap has ended. Sent once, to both.
---@param other Entity
function script_methods:on_untouch(other) end

---An overlap with a trigger has begun. Sent once, to both.
---@param other Entity
function script_methods:on_touch(other) end

---Sent to both in every tick of an overlap, the first included.
---@param other Entity
function script_methods:on_touching(other) end

---The level has begun, or the entity has been spawned. Every entity exists by then.
function script_methods:on_start() end

---Sent in every tick, before anything moves.
---@param dt number
function script_methods:on_tick(dt) end

---Its code or its `params` have been changed by a save.
function script_methods:on_reload() end

---The player has pressed or released an action.
---@param name string
---@param pressed boolean
function script_methods:on_action(name, pressed) end

---The level's script.
---@class (exact) LevelScript : Level
local level_script_methods = {}

---The level has begun, or the entity has been spawned. Every entity exists by then.
function level_script_methods:on_start() end

---Sent in every tick, before anything moves.
---@param dt number
function level_script_methods:on_tick(dt) end

---Its code or its `params` have been changed by a save.
function level_script_methods:on_reload() end

---The player has pressed or released an action.
---@param name string
---@param pressed boolean
function level_script_methods:on_action(name, pressed) end

---@class (exact) Camera
---@field distance number How far behind the player it stays. (m)
---@field height number How far above the player's centre it aims. (m)
---@field pitch number How far it looks down, before the player tilts it. (°)
---@field fov number The angle of view, from top to bottom. (°)
---@field ease number About how long it takes to follow a change of gravity. (s)
---@field from Entity|nil An entity to see from, in place of following the player.
---@field look_at Entity|nil An entity to keep in view while seeing from another. Left out, it looks along that one's forward.

---@class (exact) Sky
---@field color Vector|string The colour of empty space.
---@field haze Vector|string The colour of its clouds.
---@field stars number How starry it is.
---@field sun Vector The direction in which the sun stands.
---@field sun_color Vector|string The colour of sunlight.

---@class (exact) Shape
---@field variant string Which it is, in snake case.
---@field closed boolean
---@field file string
---@field height number (m)
---@field points Vector[] (m)
---@field radius number (m)
---@field scale Vector
---@field size Vector (m)
---@field tube_radius number (m)

---A ball.
---@param parts { radius: number }
---@return Shape
function Sphere(parts) end

---A box of that whole size.
---@param parts { size: Vector }
---@return Shape
function Box(parts) end

---A cylinder with round caps, which `height` includes.
---@param parts { radius: number, height: number }
---@return Shape
function Capsule(parts) end

---A cylinder or a disk, about Y.
---@param parts { radius: number, height: number }
---@return Shape
function Cylinder(parts) end

---A cone with its tip at +Y.
---@param parts { radius: number, height: number }
---@return Shape
function Cone(parts) end

---A ring about Y. `radius` reaches the middle of the tube.
---@param parts { radius: number, tube_radius: number }
---@return Shape
function Torus(parts) end

---Everything within `radius` of a smooth curve through the points. `closed: true` joins its ends.
---@param parts { points: Vector[], radius: number, closed?: boolean }
---@return Shape
function Tube(parts) end

---The triangles of a glTF, GLB or OBJ file, at an optional `scale`. On a body, their convex hull.
---@param parts { file: string, scale?: Vector }
---@return Shape
function Mesh(parts) end

---@class (exact) Model
---@field file string A glTF, GLB or OBJ file.
---@field scale Vector Stretches it along each axis.
---@field position Vector Where the file's origin sits, in the entity's frame. (m)
---@field rotation Vector Turns it in the entity's frame. (°)

---@class (exact) Collide
---@field world boolean It is stopped by scenery and movers.
---@field actors boolean It meets bodies and characters at all.
---@field blocks_actors boolean It stops bodies and characters other than the player, or else only touches them.
---@field blocks_players boolean It stops the player, or else only touches them.

---@class (exact) Body
---@field mass number Matters in collisions and impulses, not in falling. (kg)
---@field damping number Slows it, like air. (1/s)
---@field can_sleep boolean Whether it stops being simulated once at rest.
---@field roll_speed number The top speed of a steered ball. (m/s)
---@field acceleration number How hard a steered ball is spun up. Its grip limits what reaches the ground. (m/s²)
---@field jump_speed number The speed at which a steered ball leaves the ground. (m/s)
---@field air_control number The share of `acceleration` that steers a ball in the air.

---@class (exact) Character
---@field height number From feet to head. (m)
---@field radius number Half its width. (m)
---@field crouch_height number Its height while crouching. (m)
---@field ground_speed number Its top speed along the ground. (m/s)
---@field crouch_speed number The share of `ground_speed` kept while crouching.
---@field acceleration number How quickly it starts, stops and changes direction. (m/s²)
---@field air_speed number The top speed that steering gives in the air, falling or flying. (m/s)
---@field air_control number The share of `acceleration` that steers it while falling.
---@field swim_speed number The top speed that steering gives in water. (m/s)
---@field jump_speed number The speed at which it leaves the ground. A full jump rises speed² / (2 × gravity). (m/s)
---@field jump_release number The share of its rising speed kept when the button is let go early. 1 makes every jump full height.
---@field jump_grace number How long after walking off a ledge it can still jump. (s)
---@field jump_buffer number How long before landing a press of jump still counts. (s)
---@field max_slope number The steepest ground that it can stand on. (°)
---@field step_height number The tallest step that it walks up or down. (m)
---@field turn_speed number How quickly it turns to face the way it is steered. 0 keeps its facing. (°/s)
---@field align_speed number How quickly its up turns to stand against gravity. (°/s)
---@field push_force number The most force with which it pushes bodies. (N)
---@field mass number Divides an impulse. In the air, a heavier body knocks it aside. (kg)

---@class (exact) Field
---@field source "point"|"surface"|Source What it pulls toward.
---@field strength number The acceleration, whatever the mass. Negative pushes away, and 0 makes a weightless zone. (m/s²)
---@field priority integer Of the fields that hold a point, only those of the highest priority count.
---@field range number|nil The greatest distance from the source: its centre, line, plane or surface. (m)
---@field within Shape|nil A bounding shape, centred on the entity.
---@field falloff "constant"|"linear"|Falloff How it weakens with distance.
---@field fade number The width of the outer band in which it gives way to what lies beneath it. (m)
---@field additive boolean Makes it wind: added on top whatever the priorities, and never turning anyone's up.
---@field affects string[] The tags of what it pulls. Empty means everything.
---@field enabled boolean Whether it pulls at all.
---@field cycle Cycle|nil Turns it on and off on a schedule, which starts when it is set.

---@class (exact) Source
---@field variant string Which it is, in snake case.
---@field closed boolean
---@field direction Vector
---@field from Vector (m)
---@field method string
---@field points Vector[] (m)
---@field to Vector (m)

---That way everywhere. Distance is from the plane through the entity.
---@param direction Vector
---@return Source
---@overload fun(x: number, y: number, z: number): Source
function Direction(direction) end

---To the nearest point of a straight segment.
---@param parts { from: Vector, to: Vector }
---@return Source
function Segment(parts) end

---To the nearest point of a smooth curve through the points. `closed: true` joins its ends.
---@param parts { points: Vector[], closed?: boolean }
---@return Source
function Spline(parts) end

---The way that this function of the entity's script says, given a position. It may change nothing.
---@param method string
---@return Source
function Script(method) end

---@class (exact) Falloff
---@field variant string Which it is, in snake case.
---@field radius number (m)

---Full strength inside the radius, and a quarter at twice the radius.
---@param parts { radius: number }
---@return Falloff
function InverseSquare(parts) end

---@class (exact) Cycle
---@field on number How long it stays on. (s)
---@field off number How long it stays off. (s)
---@field delay number How long it is off before the first time on. (s)

---@class (exact) Magnet
---@field pull "point"|"surface" Which point of the source it pulls to.
---@field strength number The acceleration that replaces all other gravity while it is engaged. (m/s²)
---@field window number|nil How long after touching something magnetic it can still engage. `None` is for ever. (s)
---@field range number It lets go when the source's surface is farther than this from its centre. (m)
---@field refresh number The time between searches for the nearest point. 0 is every tick. (s)
---@field release_on_jump boolean Whether a jump lets go, rather than arcing back to the source.
---@field attached_to Entity|nil The source of its engaged magnet. Read only.

---@class (exact) Path
---@field keys PathKey[] Where it is at each time, as offsets from where it is placed, in its own frame.
---@field repeat "once"|"loop"|"ping_pong" What happens after the last key.
---@field curve "straight"|"smooth" The line between keys.
---@field playing boolean Whether it is moving along the path. `Once` ends with this false.
---@field speed number Multiplies its pace. Negative runs it backwards.
---@field time number How far along it is. In a file, where it starts. (s)
---@field blocked "stop"|"reverse"|"crush" What it does when it would squeeze a character.

---@class (exact) PathKey
---@field time number When it arrives. (s)
---@field position Vector|nil Its offset. Left out, the previous key's. (m)
---@field rotation Vector|nil Its turn, which may pass 360. Left out, the previous key's. (°)
---@field ease "linear"|"in"|"out"|"in_out"|nil The pace of the travel into this key. Left out, the previous key's, and at first `Linear`.
---@field wait number How long it rests here, out of the time until the next key. (s)

---@class (exact) Follow
---@field owner Entity The entity to stay at.
---@field offset Vector Added in world axes. (m)
---@field local_offset Vector Added in the owner's axes. (m)
---@field same_rotation boolean Whether it takes the owner's rotation too.

---@class (exact) Water
---@field buoyancy number The share of gravity that it cancels. Above 1, things float.
---@field drag number How strongly it slows what moves through it. (1/s)

---@class (exact) TextOptions
---@field at string `top_left`, which is the default, `top`, `top_right`, `center`, `bottom_left`, `bottom` or `bottom_right`.
---@field size number 1 is ordinary text.
---@field color Vector|string White by default.
---@field seconds number How long it stays. Left out, until it is hidden. (s)

---@class (exact) Hit
---@field entity Entity
---@field point Vector
---@field normal Vector
---@field distance number

---@class (exact) Event
---@field tick integer
---@field other Entity
---@field point Vector
---@field normal Vector
---@field index integer
---@field new string
---@field old string

---What a test is given.
---@class (exact) Tester
local tester_methods = {}

---Runs the level for that long, to the nearest tick.
---@param seconds number
function tester_methods:wait(seconds) end

---Runs that many ticks.
---@param count integer
function tester_methods:ticks(count) end

---Runs the level for that long, calling `each` after every tick.
---@param seconds number
---@param each fun()
function tester_methods:during(seconds, each) end

---Runs the level until `is_done` gives something true. Fails after `seconds`, which is 10 if left out.
---@param is_done fun(): any
---@param seconds? number
function tester_methods:wait_until(is_done, seconds) end

---Holds the stick there, from -1 to 1 each way, until it is moved.
---@param right number
---@param forward number
function tester_methods:move(right, forward) end

---Turns the player's heading and view by that many degrees, at once.
---@param right number
---@param up? number
function tester_methods:look(right, up) end

---Holds down `jump`, `crouch`, `magnet` or one of the level's own actions.
---@param action string
function tester_methods:press(action) end

---Lets go of an action.
---@param action string
function tester_methods:release(action) end

---Presses an action, runs one tick, and lets go.
---@param action string
function tester_methods:tap(action) end

---Fails if two numbers or two vectors are farther apart than `tolerance`.
---@param actual number|Vector
---@param expected number|Vector
---@param tolerance number
function tester_methods:near(actual, expected, tolerance) end

---Fails if they differ. Tables are compared by what they hold.
---@param actual any
---@param expected any
function tester_methods:equal(actual, expected) end

---Every event of that kind, such as `"landed"`, that the entity has been sent so far.
---@param kind string
---@param entity Entity
---@return Event[]
function tester_methods:events(kind, entity) end

---Makes a vector.
---@param x number
---@param y number
---@param z number
---@return Vector
function vec(x, y, z) end

---Declares a test, in a `*.test.lua` file. `level` is a path that ends in `.ron`, or a level's text.
---@param name string
---@param level string
---@param body fun(t: Tester)
function test(name, level, body) end

---`x`, kept within the bounds.
---@param x number
---@param least number
---@param most number
---@return number
function math.clamp(x, least, most) end

---That share of the way between two numbers.
---@param from number
---@param to number
---@param share number
---@return number
function math.lerp(from, to, share) end

---The nearest whole number.
---@param x number
---@return integer
function math.round(x) end

----1, 0 or 1.
---@param x number
---@return integer
function math.sign(x) end

---The pieces between separators, or commas.
---@param text string
---@param separator? string
---@return string[]
function string.split(text, separator) end

---Empties a table.
---@param list table
function table.clear(list) end

---A shallow copy.
---@param list table
---@return table
function table.clone(list) end

---The place of the first item that equals `value`.
---@param list table
---@param value any
---@return integer?
function table.find(list, value) end
