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

---Turned right-handed about an axis of any length.
---@param axis Vector
---@param degrees number
---@return Vector
function vector_methods:rotated(axis, degrees) end

---In degrees, from 0 to 180.
---@param other Vector
---@return number
function vector_methods:angle_to(other) end

---Its part in the plane with that normal, of any length.
---@param normal Vector
---@return Vector
function vector_methods:flattened(normal) end

---Turned toward `other` by at most that much. It keeps its length.
---@param other Vector
---@param degrees number
---@return Vector
function vector_methods:turn_toward(other, degrees) end

---Nearer to `other` by at most that much, and never past it.
---@param other Vector
---@param metres number
---@return Vector
function vector_methods:move_toward(other, metres) end

---@class (exact) Entity
---@field name string|nil A name that no other entity has.
---@field tags string[] Labels for `level:tagged` and a field's `affects`.
---@field enabled boolean While `false`, it and all that is attached to it are out of the game, and stand still.
---@field prefab string|nil The prefab to start from. Keys given here win, one by one.
---@field parent Entity|nil The entity in whose frame this one is placed. Bodies and characters only start there; all else moves with it.
---@field on Entity|nil Stands it on that entity's shape, at the point nearest to `position`, and attaches it as `parent` does.
---@field cuts Entity|nil Takes its shape out of that entity's, and attaches it as `parent` does. It is itself neither drawn nor solid.
---@field lift number With `on`, the gap between the ground and its lowest point. (m)
---@field upright boolean With `on`, stands it against gravity, and not square to the ground.
---@field copies WayToLayCopies|nil Makes several of it. Copies of `gem` are known as `gem/1`, `gem/2` and so on.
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
---@field texture string|nil A PNG, JPEG or WebP file to show on its shape, or in place of its model's own.
---@field texture_size number|nil Repeats `texture` in tiles of this size. Left out, it is laid once round the shape. (m)
---@field scale Vector Stretches how it and its children are drawn, and nothing else: they collide as before.
---@field light Light|nil Makes it a lamp.
---@field emitter Emitter|nil Throws particles, which are only drawn.
---@field sound Sound|nil A sound to loop from its place.
---@field visible boolean Whether it is drawn.
---@field solid boolean `false` makes a trigger: it blocks nothing and reports touches.
---@field collide Collide Finer control of what it meets.
---@field friction number Grip against bodies. Two surfaces use their mean.
---@field bounce number The share of speed kept in a bounce. Two surfaces use the greater.
---@field surface_velocity Vector Makes it a conveyor: its surface moves at this velocity, in its own axes, and it does not. (m/s)
---@field grip number Multiplies the `acceleration` of a character on it. Ice is 0.1.
---@field gravity_scale number Multiplies the gravity and wind that it feels.
---@field body Body|nil Makes it a rigid body.
---@field joints table<string, Joint|nil> What holds its body, by name: `{ "pivot": Hinge(axis: (0, 0, 1)) }`.
---@field character Character|nil Makes it a capsule that walks.
---@field player boolean Input steers it and the camera follows it.
---@field controlled boolean With `false`, input does not move this player. Scripts still hear it.
---@field field Field|nil Gravity that it exerts on others.
---@field magnet Magnet|nil Lets a body or a character cling to what it has touched.
---@field magnetic boolean Whether magnets can cling to it, if it is solid.
---@field magnetic_cycle Cycle|nil Turns `magnetic` on and off on a schedule.
---@field path Path|nil Keyframes to move along.
---@field spin Vector|nil Steady turning about its own axes. (°/s)
---@field follow Follow|nil Keeps it at another entity.
---@field water Water|nil Fills its shape with water, which is never solid.
---@field mode "still"|"walking"|"falling"|"swimming"|"flying"|"rotating"|"projectile"|"rolling"|"interpolating"|"moving_brush"|"spider"|"trailer"|nil How it moves. Left out, it follows from the other keys.
---@field switch Switch|nil Sets other properties while its condition holds.
---@field script string|string[]|nil Its Lua file, or a list of them.
---@field params table<string, any> Values for its scripts.
---@field alive boolean False once it has been despawned. Read only.
---@field local_position Vector Its position in its parent's frame. (m)
---@field local_rotation Vector Its rotation in its parent's frame. (°)
---@field angular_velocity Vector How fast it is turning about the world's axes. Only a body's can be set. (°/s)
---@field up Vector Its own +Y. For a steered ball, the way that is up for it. Read only.
---@field forward Vector Its own -Z. For a steered ball, its heading. Read only.
---@field right Vector Its own +X. Read only.
---@field heading Vector Where the stick's forward takes it. A character's or a body's can be set.
---@field gravity Vector What pulls it here, with wind, `gravity_scale` and its magnet. (m/s²) Read only.
---@field touching Entity[] What it overlaps without blocking. Read only.
---@field crouching boolean Whether a character is crouching. Read only.
---@field grounded boolean Whether it stands or rests on something. Read only.
---@field base Entity|nil What it stands or rests on. Read only.
---@field asleep boolean Whether a body has come to rest and stopped being simulated. Read only.
---@field playing string|nil The clip that its model shows now. Read only.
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

---Moves it at once by a sweep, and returns how far it got. It keeps its ground and its velocity, and stops at walls.
---@param offset Vector
---@return Vector
function entity_methods:move_by(offset) end

---Removes it, and what is attached to it. Doing so twice is harmless.
function entity_methods:despawn() end

---Steers a character or a ball along a world direction up to 1 long, until it is changed. Zero stops it, or hands a player back to the stick.
---@param direction Vector
function entity_methods:steer(direction) end

---Jumps to full height, if it stands on something or is about to.
function entity_methods:jump() end

---Keeps a character crouching, or lets it stand as soon as there is room.
---@param crouching boolean
function entity_methods:crouch(crouching) end

---Plays its path to that key, forward or back, and stops there.
---@param index integer
---@return Task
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

---Walks a character to an entity or a point, by a way that it finds itself. The task gives true on arrival, and false if there is no way.
---@param target Entity|Vector
---@param options? WalkOptions
---@return Task
function entity_methods:go_to(target, options) end

---Whether it has a clear line to an entity or a point. Characters and triggers hide nothing.
---@param target Entity|Vector
---@param options? LookOptions
---@return boolean
function entity_methods:can_see(target, options) end

---Plays one of its model's clips once, and then sends `animation_end`. With no clip, it stops the last.
---@param clip? string
---@param options? PlayOptions
---@return Task
function entity_methods:animate(clip, options) end

---Plays an Ogg Vorbis, WAV or MP3 file once, from its place.
---@param file string
---@param options? SoundOptions
function entity_methods:play_sound(file, options) end

---Throws that many particles at once from its `emitter`. They outlast it.
---@param count integer
function entity_methods:burst(count) end

---Moves a number, vector or colour property to a new value, in place of any tween of it.
---@param path string
---@param to number|Vector|string
---@param seconds number
---@param ease? "linear"|"in"|"out"|"in_out"
---@return Task
function entity_methods:tween(path, to, seconds, ease) end

---Calls that method of its script once, later. It restarts a pending timer of the same name.
---@param seconds number
---@param method string
function entity_methods:after(seconds, method) end

---Calls that method of its script again and again, at most once in a tick.
---@param seconds number
---@param method string
function entity_methods:every(seconds, method) end

---Stops the timer of that name, and every task of that method but the one that calls this.
---@param method string
function entity_methods:cancel(method) end

---Calls that method of its script at once, and returns what it returns. A missing method is an error.
---@param method string
---@param ... any
---@return any
function entity_methods:send(method, ...) end

---Points its `forward` at an entity or a point. `up` is against its gravity if left out.
---@param target Entity|Vector
---@param up? Vector
function entity_methods:look_at(target, up) end

---As `look_at`, but turns only about its own up.
---@param target Entity|Vector
function entity_methods:face(target) end

---Turns it about a world axis through itself, right-handed.
---@param axis Vector
---@param degrees number
function entity_methods:turn(axis, degrees) end

---Sends it an event of the game's own, at once: calls its `on_` function of that name, if any, and ends the waits for it.
---@param event string
---@param ... any
function entity_methods:emit(event, ...) end

---Lays a value over a property until the calling task ends. With `seconds`, it eases there and back.
---@param path string
---@param value any
---@param seconds? number
function entity_methods:override(path, value, seconds) end

---Empties its `state`, ends its timers and tasks, and runs its `on_start` again.
function entity_methods:start_afresh() end

---@class (exact) Level
---@field version integer The version of the format.
---@field name string Its title.
---@field gravity Vector The gravity wherever no field applies. (m/s²)
---@field ties "sum"|"nearest"|"blend" How fields of one priority share a point.
---@field tick_rate integer Steps of the simulation in a second. (Hz)
---@field seed integer Starts `math.random`.
---@field script string|string[]|nil The level's own Lua file, or a list of them.
---@field params table<string, any> Values for its scripts.
---@field actions table<string, string[]> The level's own actions, and new bindings for the built-in ones: `{ "dash": ["Q", "PadWest"] }`.
---@field camera Camera How the player is watched.
---@field sky Sky The backdrop and the light.
---@field music Music|nil A sound to loop, from everywhere.
---@field font string|nil A TrueType or OpenType file, for all that scripts show.
---@field time number Time since the level began. (s) Read only.
---@field tick integer Ticks since the level began. Read only.
---@field game string The `name` in its project's file. Read only.
---@field paused boolean While it is true, the world and its time stand still.
---@field stick Vector The player's stick, as `vec(right, forward, 0)`. Read only.
---@field player Entity|nil The first entity with `player: true`. Read only.
---@field state table<any, any> Plain data that lasts through reloads and rewinds. A test only reads it.
---@field saved table<any, any> Plain data that outlasts the level and the program.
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

---The first solid along a ray, as `{ entity, point, normal, distance }`, or nil. It misses a shape that it starts in, and an entity given in place of `only`.
---@param from Vector
---@param direction Vector
---@param distance number
---@param only? Entity|QueryOptions
---@return Hit?
function level_methods:raycast(from, direction, distance, only) end

---Every entity, solid or not, that overlaps a shape, or a sphere of that radius.
---@param position Vector
---@param shape number|Shape
---@param rotation? Vector|QueryOptions
---@param only? QueryOptions
---@return Entity[]
function level_methods:overlap(position, shape, rotation, only) end

---Starts the level again when this tick ends. All state is cleared, and `level.state` starts as a copy of `state`.
---@param state? table
function level_methods:restart(state) end

---Goes to another level when this tick ends. Its `level.state` starts as a copy of `state`.
---@param file string
---@param state? table
function level_methods:load(file, state) end

---Puts text, an image or a bar on the screen, in place of any shown under the same key.
---@param key string
---@param text string|number
---@param options? TextOptions
function level_methods:show(key, text, options) end

---Takes what is shown under that key off the screen, or closes the menu of that key.
---@param key string
function level_methods:hide(key) end

---Shows a list to choose from, in place of any other. A choice closes it, and calls the level's `on_menu`. Its task gives the item and its place.
---@param key string
---@param items string[]
---@param options? MenuOptions
---@return Task
function level_methods:menu(key, items, options) end

---Covers the world in black or that colour, or with 0 uncovers it. The next level clears it as it begins.
---@param opacity number
---@param seconds number
---@param color? Vector|string
---@return Task
function level_methods:fade(opacity, seconds, color) end

---Draws a line in the world, for one tick or for that long.
---@param from Vector
---@param to Vector
---@param color? Vector|string
---@param seconds? number
function level_methods:line(from, to, color, seconds) end

---Plays an Ogg Vorbis, WAV or MP3 file once, from everywhere.
---@param file string
---@param options? SoundOptions
function level_methods:play_sound(file, options) end

---Whether `jump`, `crouch`, `magnet` or one of the level's own actions is held down.
---@param action string
---@return boolean
function level_methods:held(action) end

---The name of the first key or mouse button that an action is on, and that of its first pad button.
---@param action string
---@return string?, string?
function level_methods:button(action) end

---Ends the game when this tick ends.
function level_methods:quit() end

---Moves a number, vector or colour property to a new value, in place of any tween of it.
---@param path string
---@param to number|Vector|string
---@param seconds number
---@param ease? "linear"|"in"|"out"|"in_out"
---@return Task
function level_methods:tween(path, to, seconds, ease) end

---Calls that method of its script once, later. It restarts a pending timer of the same name.
---@param seconds number
---@param method string
function level_methods:after(seconds, method) end

---Calls that method of its script again and again, at most once in a tick.
---@param seconds number
---@param method string
function level_methods:every(seconds, method) end

---Stops the timer of that name, and every task of that method but the one that calls this.
---@param method string
function level_methods:cancel(method) end

---Calls that method of its script at once, and returns what it returns. A missing method is an error.
---@param method string
---@param ... any
---@return any
function level_methods:send(method, ...) end

---Sends it an event of the game's own, at once: calls its `on_` function of that name, if any, and ends the waits for it.
---@param event string
---@param ... any
function level_methods:emit(event, ...) end

---Lays a value over a property until the calling task ends. With `seconds`, it eases there and back.
---@param path string
---@param value any
---@param seconds? number
function level_methods:override(path, value, seconds) end

---Something that ends later. Calling a function that waits gives one.
---@class (exact) Task
---@field running boolean True until it ends.
local task_methods = {}

---Ends it, and the task that it is sitting out. A tween stops where it is, and a menu closes.
function task_methods:cancel() end

---The level that is running.
---@type Level
level = nil

---An entity's script. Start one with `---@class (exact) Coin : Script` above `local coin = {}`.
---@class (exact) Script : Entity
local script_methods = {}

---Its path has reached a key, counted from 1.
---@param index integer
function script_methods:on_path_key(index) end

---A mover has left this character or player no room, and goes on.
---@param other Entity
function script_methods:on_crushed(other) end

---One of its joints has broken, and is gone.
---@param name string
function script_methods:on_joint_broke(name) end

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

---A clip that `animate` played once has ended.
---@param clip string
function script_methods:on_animation_end(clip) end

---An overlap has ended. Sent once, to both.
---@param other Entity
function script_methods:on_untouch(other) end

---An overlap with a trigger has begun. Sent once, to both.
---@param other Entity
function script_methods:on_touch(other) end

---Sent to both in every tick of an overlap, the first included.
---@param other Entity
function script_methods:on_touching(other) end

---Its switch has gone on or off.
---@param on boolean
function script_methods:on_switch(on) end

---The level has begun, or the entity has been spawned. Every entity exists by then.
function script_methods:on_start() end

---Sent in every tick, before anything moves.
---@param dt number
function script_methods:on_tick(dt) end

---Its code or its `params` have been changed by a save.
function script_methods:on_reload() end

---The player has pressed or released `jump`, `crouch`, `magnet` or one of the level's own actions.
---@param name string
---@param pressed boolean
function script_methods:on_action(name, pressed) end

---The player has chosen from a menu, which has closed. Only the level's script gets it.
---@param key string
---@param item string
---@param index integer
function script_methods:on_menu(key, item, index) end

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

---The player has pressed or released `jump`, `crouch`, `magnet` or one of the level's own actions.
---@param name string
---@param pressed boolean
function level_script_methods:on_action(name, pressed) end

---The player has chosen from a menu, which has closed. Only the level's script gets it.
---@param key string
---@param item string
---@param index integer
function level_script_methods:on_menu(key, item, index) end

---@class (exact) Camera
---@field distance number How far behind the player it stays. (m)
---@field height number How far above the player's centre it aims. (m)
---@field pitch number How far it looks down, before the player tilts it. (°)
---@field fov number The angle of view, from top to bottom. (°)
---@field ease number About how long it takes to follow a change of gravity. (s)
---@field shake number How much it trembles. (°)
---@field from Entity|nil An entity to see from, in place of following the player.
---@field look_at Entity|nil An entity to keep in view while seeing from another. Left out, it looks along that one's forward.
---@field controls "heading"|"screen" What the stick is relative to.

---@class (exact) Sky
---@field color Vector|string The colour of empty space.
---@field haze Vector|string The colour of its clouds.
---@field stars number How starry it is.
---@field sun Vector The direction in which the sun stands.
---@field sun_color Vector|string The colour of sunlight.
---@field image string|nil A panorama, twice as wide as it is high, to show in place of the colours, the stars and the sun's disc.

---@class (exact) Music
---@field file string An Ogg Vorbis, WAV or MP3 file. It plays on, unbroken, into any level that names the same one.
---@field volume number Multiplies its loudness.

---@class (exact) WayToLayCopies
---@field variant string Which it is, in snake case.
---@field aligned boolean
---@field arc number (°)
---@field axis Vector
---@field clear number (m)
---@field closed boolean
---@field count integer
---@field lean number[] (°)
---@field points Vector[] (m)
---@field radius number (m)
---@field rise number (m)
---@field seed integer
---@field spacing number (m)
---@field to Vector (m)
---@field turn number (°)

---Evenly from `position` to `to`, which is in the same frame. Both ends get one.
---@param parts { count: integer, to: Vector }
---@return WayToLayCopies
function Line(parts) end

---Round `position`, from +X, turning about +Y or about `axis`. They share `arc`, which is 360 unless given, and climb `rise` over it. `aligned` and `lean` are as for a curve.
---@param parts { count: integer, radius: number, axis?: Vector, arc?: number, rise?: number, aligned?: boolean, lean?: number[] }
---@return WayToLayCopies
function Ring(parts) end

---Evenly by length along a smooth curve through the points, which are offsets from `position`. `closed: true` joins its ends, `aligned: true` faces each copy along it, and `lean` banks them to the right through a list of angles.
---@param parts { count: integer, points: Vector[], closed?: boolean, aligned?: boolean, lean?: number[] }
---@return WayToLayCopies
function Curve(parts) end

---At random over all of the ground named in `on`. They keep `spacing` from each other and `clear` from whatever else is on that ground, and each is turned by up to `turn`. Another `seed` gives other places.
---@param parts { count: integer, spacing?: number, seed?: integer, clear?: number, turn?: number }
---@return WayToLayCopies
function Scatter(parts) end

---@class (exact) Shape
---@field variant string Which it is, in snake case.
---@field closed boolean
---@field file string
---@field height number (m)
---@field node string|nil
---@field points Vector[] (m)
---@field radius number (m)
---@field scale Vector
---@field size Vector (m)
---@field steps integer
---@field tube_radius number (m)

---A ball.
---@param parts { radius: number }
---@return Shape
function Sphere(parts) end

---A box of that whole size.
---@param parts { size: Vector }
---@return Shape
function Box(parts) end

---A wedge that fills half of that box, and rises toward -Z.
---@param parts { size: Vector }
---@return Shape
function Ramp(parts) end

---Equal steps in that box, solid beneath, that rise toward -Z. The last is level with its top.
---@param parts { size: Vector, steps: integer }
---@return Shape
function Stairs(parts) end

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

---The triangles of a glTF, GLB or OBJ file, or of one named `node` of it, at an optional `scale`. On a body, their convex hull.
---@param parts { file: string, scale?: Vector, node?: string|nil }
---@return Shape
function Mesh(parts) end

---@class (exact) Model
---@field file string A glTF, GLB or OBJ file.
---@field scale Vector Stretches it along each axis.
---@field position Vector Where the file's origin sits, in the entity's frame. (m)
---@field rotation Vector Turns it in the entity's frame. Left at zero, a character with `clips` is turned about to face forward. (°)
---@field node string|nil Draws only this named node of the file, with its children. The node's origin becomes the file's.
---@field hide string[] Named nodes to leave out, with their children.
---@field animation string|nil A clip to loop.
---@field clips table<string, string> For a character: the clips for `idle`, `run`, `jump`, `fall`, `crouch` and `swim`. One left out borrows the nearest.

---@class (exact) Light
---@field color Vector|string The colour of its light.
---@field strength number How bright it is close by. The sun is 1.
---@field range number Where it has faded to nothing. (m)

---@class (exact) Emitter
---@field rate number How many particles it makes in a second. With 0, only `burst` makes any. (1/s)
---@field life number How long each one lasts. (s)
---@field speed number How fast each one starts. (m/s)
---@field size number How wide each one starts. (m)
---@field end_size number|nil How wide each one ends. Left out, it keeps its size. (m)
---@field color Vector|string|nil The colour that each one starts with. Left out, it is the entity's `color`, or white.
---@field end_color Vector|string|nil The colour that each one ends with. Left out, it keeps its colour.
---@field opacity number How solid each one starts. All fade out as they end.
---@field glow number At 1 they add light, like sparks. At 0 they cover what is behind, like smoke.
---@field image string|nil A PNG, JPEG or WebP file to show in place of a soft dot.
---@field direction Vector The way that they are thrown, in the entity's frame.
---@field spread number How far from `direction` they may stray. At 180 they go every way. (°)
---@field radius number They start anywhere within this distance of the entity's position. (m)
---@field gravity_scale number Multiplies the gravity and wind that they feel. Below 0 they rise.
---@field drag number How quickly they slow down. (1/s)
---@field spin number The fastest that an `image` turns, either way. (°/s)
---@field variety number How much `life`, `speed` and `size` differ between them. At 1, from none to twice as much.

---@class (exact) Sound
---@field file string An Ogg Vorbis, WAV or MP3 file.
---@field volume number Multiplies its loudness.
---@field range number Where it has faded to nothing. (m)
---@field pitch number Multiplies its speed. At 2 it is an octave higher.

---@class (exact) Collide
---@field world boolean It is stopped by scenery and movers.
---@field actors boolean It meets bodies and characters at all.
---@field blocks_actors boolean It stops bodies and characters other than the player, or else only touches them.
---@field blocks_players boolean It stops the player, or else only touches them.

---@class (exact) Body
---@field mass number Matters in collisions and impulses, not in falling. (kg)
---@field damping number Slows it, like air. (1/s)
---@field can_sleep boolean Whether it stops being simulated once at rest.
---@field compound boolean Whether its solid children are part of it. `mass` is then that of the whole.
---@field roll_speed number The top speed of a steered ball. (m/s)
---@field acceleration number How hard a steered ball is spun up. Its grip limits what reaches the ground. (m/s²)
---@field jump_speed number The speed at which a steered ball leaves the ground. (m/s)
---@field air_control number The share of `acceleration` that steers a ball in the air.

---@class (exact) Joint
---@field variant string Which it is, in snake case.
---@field anchor Vector Where its far end is, in the frame of `to`. (m)
---@field at Vector Where it grips the body, in the body's own frame. (m)
---@field axis Vector What it turns about or slides along, in the body's own frame.
---@field breaks_at number|nil The force that breaks it. Left out, none does. (N)
---@field collides boolean|nil Whether the body and `to` still block each other. Left out, only with a rope or a spring.
---@field color Vector|string|nil Red, green and blue from 0 to 1, or `"#rrggbb"`.
---@field damping number The force against each metre a second of its motion. (N·s/m)
---@field length number|nil How long it is with no load. Left out, as long as it was placed. (m)
---@field limits Limits|nil How far it goes from how it was placed.
---@field motor Motor|nil Drives it, or with no speed brakes it.
---@field stiffness number The force for each metre that it is stretched or squashed. (N/m)
---@field to Entity|nil The entity that it holds to. Left out, the world.
---@field visible boolean Whether it is drawn.

---Turns about `axis`.
---@param parts { to?: Entity|nil, at?: Vector, axis?: Vector, limits?: Limits|nil, motor?: Motor|nil, breaks_at?: number|nil, collides?: boolean|nil }
---@return Joint
function Hinge(parts) end

---Slides along `axis`.
---@param parts { to?: Entity|nil, at?: Vector, axis?: Vector, limits?: Limits|nil, motor?: Motor|nil, breaks_at?: number|nil, collides?: boolean|nil }
---@return Joint
function Slider(parts) end

---Turns every way about `at`.
---@param parts { to?: Entity|nil, at?: Vector, breaks_at?: number|nil, collides?: boolean|nil }
---@return Joint
function Ball(parts) end

---Neither turns nor slides.
---@param parts { to?: Entity|nil, at?: Vector, breaks_at?: number|nil, collides?: boolean|nil }
---@return Joint
function Fixed(parts) end

---Keeps `at` within `length` of `anchor`. It pulls, and never pushes.
---@param parts { to?: Entity|nil, at?: Vector, anchor?: Vector, length?: number|nil, breaks_at?: number|nil, collides?: boolean|nil, color?: Vector|string|nil, visible?: boolean }
---@return Joint
function Rope(parts) end

---Pulls or pushes `at` toward `length` from `anchor`.
---@param parts { to?: Entity|nil, at?: Vector, anchor?: Vector, length?: number|nil, stiffness?: number, damping?: number, breaks_at?: number|nil, collides?: boolean|nil, color?: Vector|string|nil, visible?: boolean }
---@return Joint
function Spring(parts) end

---@class (exact) Limits
---@field min number The least: in degrees for a hinge, and in metres for a slider.
---@field max number The most.

---@class (exact) Motor
---@field speed number What it aims for: in °/s for a hinge, and in m/s for a slider.
---@field force number The most that it exerts: in N·m for a hinge, and in N for a slider.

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
---@field mass number Divides an impulse or a blow, and weighs on a body that it stands on. (kg)
---@field weight number The share of its `mass` that a body bears when it stands on one.
---@field plane Vector|nil The normal, in world axes, of a plane that it never leaves. The plane goes through where it then is.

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
---@field blocked "stop"|"reverse"|"crush" What it does when it would squeeze a character or the player.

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

---@class (exact) Switch
---@field when "touched"|"manual"|Condition Its condition.
---@field by string[] The tags of what can touch it. Empty means the player.
---@field delay number How long the condition must last before it goes on. (s)
---@field hold number|nil How long it stays on after the condition ends. `None` is for ever. (s)
---@field toggle boolean Flips it each time that the condition begins.
---@field sets table<string, any> Properties, and the values that override them while it is on: `{ "door.position.y": 4, "level.sky.stars": 0 }`.
---@field seconds number How long numbers, triples and colours take to get there and back. Other values change at once. (s)
---@field ease "linear"|"in"|"out"|"in_out" How they get there.
---@field priority integer Of several overrides of one property, the highest shows. A script's has 100.
---@field on boolean Whether its switch is on. A script can set one that is `Manual`, that toggles or that holds for ever.

---@class (exact) Condition
---@field variant string Which it is, in snake case.
---@field action string
---@field switch Entity
---@field switches Entity[]
---@field tag string

---The player touches it and holds that action.
---@param action string
---@return Condition
function Pressed(action) end

---No enabled entity has that tag.
---@param tag string
---@return Condition
function Gone(tag) end

---Each of those switches is on.
---@param switches Entity[]
---@return Condition
function All(switches) end

---One or more of those switches is on.
---@param switches Entity[]
---@return Condition
function Any(switches) end

---That switch is off.
---@param switch Entity
---@return Condition
function Not(switch) end

---@class (exact) TextOptions
---@field at string `top_left`, which is the default, `top`, `top_right`, `left`, `center`, `right`, `bottom_left`, `bottom` or `bottom_right`.
---@field over Entity An entity to float above, in place of `at`.
---@field offset Vector Moves it to the right and down, in the pixels of a window 720 high.
---@field size number 1 is ordinary text.
---@field width number That of its bar, or else of its text, or else of its image, in the same pixels.
---@field color Vector|string That of its text and its bar. White by default.
---@field opacity number Below 1, it can be seen through.
---@field font string A TrueType or OpenType file, in place of the level's `font`.
---@field image string A PNG, JPEG or WebP file, before the text.
---@field bar number Adds a bar, which is empty at 0 and full at 1.
---@field panel any `true`, or a colour, puts it on a panel.
---@field seconds number How long it stays. Left out, until it is hidden. (s)

---@class (exact) MenuOptions
---@field title string Stands above the items.
---@field selected integer The item that is selected first.
---@field at string As for `show`, but `center` by default.
---@field offset Vector Moves it to the right and down, in the pixels of a window 720 high.
---@field size number 1 is ordinary text.
---@field width number The least that it has, in the same pixels.
---@field color Vector|string That of the title and the selection. Gold by default.
---@field opacity number Below 1, it can be seen through.
---@field font string A TrueType or OpenType file, in place of the level's `font`.
---@field panel any The colour behind it, or `false` for none.

---@class (exact) QueryOptions
---@field tag string Only what has this tag.
---@field solid boolean With `true` only solids, and with `false` only triggers.
---@field ignore Entity An entity to leave out.

---@class (exact) Param
---@field kind "number"|"integer"|"text"|"texts"|"boolean"|"vector"|"color"|"file"|"entity"|"entities"|"data"|nil What it takes. Left out, it follows from the default.
---@field default any Its value where a level gives none.
---@field min number|nil The least that a number may be.
---@field max number|nil The most that a number may be.
---@field optional boolean Lets a level leave it out though it has no default.
---@field about string What it is for, as the editor shows it.

---@class (exact) WalkOptions
---@field within number How near to the target's centre is there. 1 by default. (m)
---@field speed number The share of its own speed at which it goes. 1 by default.

---@class (exact) LookOptions
---@field range number How far it sees. Left out, any distance. (m)
---@field angle number The width of the cone that it sees, about its `forward`. Left out, all round. (°)

---@class (exact) PlayOptions
---@field speed number 1 by default. Below 0 it plays backwards.
---@field blend number How long it takes to cover the last clip. 0.15 by default. (s)
---@field loop boolean With `true` it repeats until the next `animate`.

---@class (exact) SoundOptions
---@field volume number Multiplies its loudness.
---@field pitch number Multiplies its speed. At 2 it is an octave higher.
---@field range number Where an entity's sound has faded to nothing. (m)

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
---@field clip string

---@class (exact) Search
---@field ticks integer|nil
---@field without string[]|nil
---@field avoid Entity|function|nil
---@field progress function|nil
---@field seed integer|nil

---@class (exact) Margin
---@field tick integer
---@field earliest integer
---@field latest integer
---@field seconds number
---@field lands_on string

---@class (exact) PlayedSound
---@field tick integer
---@field file string
---@field entity Entity|nil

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

---Searches for a way to the goal from here, plays it, and gives its seconds. Fails if none is found.
---@param goal Entity|fun(): any
---@param options? Search
---@return number
function tester_methods:reach(goal, options) end

---Searches in the same way, and fails if it finds one. The level stays where it was.
---@param goal Entity|fun(): any
---@param options? Search
function tester_methods:cannot_reach(goal, options) end

---Each jump so far, or each press of that action, with the span of ticks at which it would also have worked.
---@param action? string
---@return Margin[]
function tester_methods:margins(action) end

---Every sound that `play_sound` has played so far. A test makes no noise.
---@return PlayedSound[]
function tester_methods:sounds() end

---The text on the screen under that key. A menu's is its items, a line each.
---@param key string
---@return string?
function tester_methods:shown(key) end

---Chooses from the open menu, by text or by place, and runs one tick.
---@param item string|integer
function tester_methods:choose(item) end

---Points at an item, or clicks it, with no tick.
---@param item string|integer
---@param chooses? boolean
function tester_methods:select(item, chooses) end

---Whether `level:quit()` has been called.
---@return boolean
function tester_methods:has_quit() end

---Starts again as a new launch, with only `level.saved` kept, or that table.
---@param saved? table
function tester_methods:relaunch(saved) end

---Writes a PNG of this moment, or says that it skipped where it cannot draw.
---@param file string
function tester_methods:screenshot(file) end

---Makes a vector.
---@param x number
---@param y number
---@param z number
---@return Vector
function vec(x, y, z) end

---Goes on in the next tick, after that many seconds, when a task has ended, or when an entity is sent an event.
---@param what? any
---@param event? string
---@return any ...
function wait(what, event) end

---Goes on with the first of several to end, and gives its place and then what it gives.
---@param ... any
---@return integer, any ...
function wait_any(...) end

---Declares one of the script's `params`, at the top of its file. The editor shows it, and levels are checked against it.
---@param name string
---@param options Param
function param(name, options) end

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
