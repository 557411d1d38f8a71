//! Finding a way, and seeing.

use super::call::{Call, Method};
use crate::diagnostic::Problem;
use crate::level::schema::{AMOUNT, Property, Schema, between};
use crate::level::{Kind, Value};
use crate::world::components::journey::{self, Destination, Order};
use crate::world::components::sight;
use mlua::MultiValue;

pub static METHODS: &[Method] = &[
    Method {
        name: "go_to",
        parameters: "target: Entity|Vector, options?: WalkOptions",
        returns: "Task",
        doc: "Walks a character to an entity or a point, by a way that it finds itself. The task gives true on arrival, and false if there is no way.",
        changes: true,
        run: go_to,
    },
    Method {
        name: "can_see",
        parameters: "target: Entity|Vector, options?: LookOptions",
        returns: "boolean",
        doc: "Whether it has a clear line to an entity or a point. Characters and triggers hide nothing.",
        changes: false,
        run: can_see,
    },
];

pub static WALK_OPTIONS: Schema = Schema {
    noun: "a walk's options",
    properties: &[
        Property {
            name: "within",
            kind: AMOUNT,
            unit: "m",
            doc: "How near to the target's centre is there. 1 by default.",
        },
        Property {
            name: "speed",
            kind: Kind::Number(between(0.001, 1.0)),
            unit: "",
            doc: "The share of its own speed at which it goes. 1 by default.",
        },
    ],
    required: &[],
    defaults: Value::default,
};

pub static SIGHT_OPTIONS: Schema = Schema {
    noun: "a look's options",
    properties: &[
        Property { name: "range", kind: AMOUNT, unit: "m", doc: "How far it sees. Left out, any distance." },
        Property {
            name: "angle",
            kind: Kind::Number(between(0.0, 360.0)),
            unit: "°",
            doc: "The width of the cone that it sees, about its `forward`. Left out, all round.",
        },
    ],
    required: &[],
    defaults: Value::default,
};

fn destination(call: &Call) -> Result<Destination, Problem> {
    if call.argument(0).as_vector().is_some() {
        return Ok(Destination::Point(call.vector(0)?));
    }
    let id = call.entity(0).map_err(|_| call.refuse(0, "an entity or a vector"))?;
    let world = call.world()?;
    match world.get(id) {
        Some(_) => Ok(Destination::Entity(id)),
        None if id == crate::id::EntityId::LEVEL => {
            Err(Problem::new("the level is not a place", "give an entity or a point"))
        }
        None => Err(world.despawned(id)),
    }
}

fn number(options: &Value, name: &str, default: f32) -> f32 {
    options.part(name).and_then(Value::number).map_or(default, |number| number as f32)
}

fn go_to(call: &Call) -> mlua::Result<MultiValue> {
    let (destination, options) =
        (destination(call)?, call.checked(1, Kind::Optional(&Kind::Record(|| &WALK_OPTIONS)))?);
    let order = Order { destination, within: number(&options, "within", 1.0), speed: number(&options, "speed", 1.0) };
    journey::begin(&mut *call.world_mut()?, call.id, order)?;
    call.give_task(Some(journey::ACTIVITY))
}

fn can_see(call: &Call) -> mlua::Result<MultiValue> {
    let (target, options) = (destination(call)?, call.checked(1, Kind::Optional(&Kind::Record(|| &SIGHT_OPTIONS)))?);
    let (range, angle) = (number(&options, "range", f32::INFINITY), number(&options, "angle", 360.0));
    call.give(sight::can_see(&*call.world()?, call.id, target, range, angle))
}
