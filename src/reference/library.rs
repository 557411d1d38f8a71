//! Descriptions of the calls that are written in Lua or come with Luau. Tests hold them to what the sandbox has.

use super::Function;

const fn call(name: &'static str, parameters: &'static str, returns: &'static str, doc: &'static str) -> Function {
    Function { name, parameters, returns, doc }
}

/// A wait takes `any`, since a type checker cannot know that a function which waits gives a task.
pub const GLOBALS: &[Function] = &[
    call("vec", "x: number, y: number, z: number", "Vector", "Makes a vector."),
    call(
        "wait",
        "what?: any, event?: string",
        "any ...",
        "Goes on in the next tick, after that many seconds, when a task has ended, or when an entity is sent an event.",
    ),
    call(
        "wait_any",
        "...: any",
        "integer, any ...",
        "Goes on with the first of several to end, and gives its place and then what it gives.",
    ),
    call(
        "param",
        "name: string, options: Param",
        "",
        "Declares one of the script's `params`, at the top of its file. The editor shows it, and levels are checked against it.",
    ),
    call(
        "test",
        "name: string, level: string, body: fun(t: Tester)",
        "",
        "Declares a test, in a `*.test.lua` file. `level` is a path that ends in `.ron`, or a level's text.",
    ),
];

pub const VECTOR: &[Function] = &[
    call("length", "", "number", "How long it is."),
    call("normalized", "", "Vector", "The same direction, 1 long. Zero stays zero."),
    call("dot", "other: Vector", "number", "The dot product."),
    call("cross", "other: Vector", "Vector", "The cross product, right-handed."),
    call("distance", "other: Vector", "number", "How far apart two points are."),
    call("lerp", "other: Vector, share: number", "Vector", "That share of the way to `other`."),
    call("rotated", "axis: Vector, degrees: number", "Vector", "Turned right-handed about an axis of any length."),
    call("angle_to", "other: Vector", "number", "In degrees, from 0 to 180."),
    call("flattened", "normal: Vector", "Vector", "Its part in the plane with that normal, of any length."),
    call(
        "turn_toward",
        "other: Vector, degrees: number",
        "Vector",
        "Turned toward `other` by at most that much. It keeps its length.",
    ),
    call(
        "move_toward",
        "other: Vector, metres: number",
        "Vector",
        "Nearer to `other` by at most that much, and never past it.",
    ),
];

pub const TESTER: &[Function] = &[
    call("wait", "seconds: number", "", "Runs the level for that long, to the nearest tick."),
    call("ticks", "count: integer", "", "Runs that many ticks."),
    call(
        "during",
        "seconds: number, each: fun()",
        "",
        "Runs the level for that long, calling `each` after every tick.",
    ),
    call(
        "wait_until",
        "is_done: fun(): any, seconds?: number",
        "",
        "Runs the level until `is_done` gives something true. Fails after `seconds`, which is 10 if left out.",
    ),
    call(
        "move",
        "right: number, forward: number",
        "",
        "Holds the stick there, from -1 to 1 each way, until it is moved.",
    ),
    call(
        "look",
        "right: number, up?: number",
        "",
        "Turns the player's heading and view by that many degrees, at once.",
    ),
    call("press", "action: string", "", "Holds down `jump`, `crouch`, `magnet` or one of the level's own actions."),
    call("release", "action: string", "", "Lets go of an action."),
    call("tap", "action: string", "", "Presses an action, runs one tick, and lets go."),
    call(
        "near",
        "actual: number|Vector, expected: number|Vector, tolerance: number",
        "",
        "Fails if two numbers or two vectors are farther apart than `tolerance`.",
    ),
    call("equal", "actual: any, expected: any", "", "Fails if they differ. Tables are compared by what they hold."),
    call(
        "events",
        "kind: string, entity: Entity",
        "Event[]",
        "Every event of that kind, such as `\"landed\"`, that the entity has been sent so far.",
    ),
    call(
        "reach",
        "goal: Entity|fun(): any, options?: Search",
        "number",
        "Searches for a way to the goal from here, plays it, and gives its seconds. Fails if none is found.",
    ),
    call(
        "cannot_reach",
        "goal: Entity|fun(): any, options?: Search",
        "",
        "Searches in the same way, and fails if it finds one. The level stays where it was.",
    ),
    call(
        "margins",
        "action?: string",
        "Margin[]",
        "Each jump so far, or each press of that action, with the span of ticks at which it would also have worked.",
    ),
    call("sounds", "", "PlayedSound[]", "Every sound that `play_sound` has played so far. A test makes no noise."),
    call(
        "shown",
        "key: string",
        "string?",
        "The text on the screen under that key. A menu's is its items, a line each.",
    ),
    call("choose", "item: string|integer", "", "Chooses from the open menu, by text or by place, and runs one tick."),
    call("select", "item: string|integer, chooses?: boolean", "", "Points at an item, or clicks it, with no tick."),
    call("has_quit", "", "boolean", "Whether `level:quit()` has been called."),
    call("relaunch", "saved?: table", "", "Starts again as a new launch, with only `level.saved` kept, or that table."),
    call(
        "screenshot",
        "file: string",
        "",
        "Writes a PNG of this moment, or says that it skipped where it cannot draw.",
    ),
];

/// What Luau adds to Lua 5.1's libraries, as far as a level is likely to want it.
pub const LUAU: &[Function] = &[
    call("math.clamp", "x: number, least: number, most: number", "number", "`x`, kept within the bounds."),
    call(
        "math.lerp",
        "from: number, to: number, share: number",
        "number",
        "That share of the way between two numbers.",
    ),
    call("math.round", "x: number", "integer", "The nearest whole number."),
    call("math.sign", "x: number", "integer", "-1, 0 or 1."),
    call("string.split", "text: string, separator?: string", "string[]", "The pieces between separators, or commas."),
    call("table.clear", "list: table", "", "Empties a table."),
    call("table.clone", "list: table", "table", "A shallow copy."),
    call("table.find", "list: table, value: any", "integer?", "The place of the first item that equals `value`."),
];

/// Tables that calls return: the class, and each field as `name: Type`.
pub const RESULTS: &[(&str, &str)] = &[
    ("Hit", "entity: Entity, point: Vector, normal: Vector, distance: number"),
    (
        "Event",
        "tick: integer, other: Entity, point: Vector, normal: Vector, index: integer, new: string, old: string, clip: string",
    ),
    (
        "Search",
        "ticks: integer|nil, without: string[]|nil, avoid: Entity|function|nil, progress: function|nil, seed: integer|nil",
    ),
    ("Margin", "tick: integer, earliest: integer, latest: integer, seconds: number, lands_on: string"),
    ("PlayedSound", "tick: integer, file: string, entity: Entity|nil"),
];

pub const STATE: &str = "Plain data that lasts through reloads and rewinds. A test only reads it.";
