//! Finding, spawning, asking about space, and changing level.

use super::call::{Call, Method};
use crate::diagnostic::Problem;
use crate::geometry::{Build, Pose, Shape, frame};
use crate::id::EntityId;
use crate::level::Text;
use crate::level::schema::{Property, Schema};
use crate::level::{EntityDef, Kind, Level, Record, Typed, Value, paths, rules};
use crate::physics::Object;
use crate::script::calls::{check_depth, field_direction, start_waiting};
use crate::script::finish::request;
use crate::script::properties::convert;
use crate::script::state::data::Data;
use crate::script::turn::Request;
use crate::script::vm::errors::Located;
use crate::script::vm::handle::{handle, to_vector};
use crate::script::vm::loading::{load_scripts, prepare};
use crate::world::World;
use mlua::MultiValue;

/// What these count for in the budget: about their cost in empty loop rounds.
const SPAWN_WORK: u64 = 250;
const QUERY_WORK: u64 = 100;
const LOAD_WORK: u64 = 100_000;

pub const METHODS: &[Method] = &[
    Method {
        name: "find",
        parameters: "name: string",
        returns: "Entity?",
        doc: "The entity of that name, or nil.",
        changes: false,
        run: |call| {
            let (world, name) = (call.world()?, call.text(0)?);
            call.give(world.resolve(EntityId::LEVEL, &name).filter(|id| world.get(*id).is_some()).map(handle))
        },
    },
    Method {
        name: "tagged",
        parameters: "tag: string",
        returns: "Entity[]",
        doc: "Every entity with that tag, in the order in which they were made.",
        changes: false,
        run: |call| {
            let found = call.world()?.tagged(&call.text(0)?).to_vec();
            call.host.budget.spend(found.len() as u64 / 2)?;
            handles(call, found)
        },
    },
    Method {
        name: "spawn",
        parameters: "prefab: string, overrides?: table",
        returns: "Entity",
        doc: "Makes an entity from a prefab, with any of its keys overridden, and runs its `on_start`.",
        changes: true,
        run: spawn,
    },
    Method {
        name: "gravity_at",
        parameters: "point: Vector",
        returns: "Vector",
        doc: "The gravity and wind at a point, for something that has no tags.",
        changes: false,
        run: |call| {
            let pull =
                call.world()?.gravity_at(call.vector(0)?, &|field, point| field_direction(call.host, field, point));
            call.give(to_vector(pull.total()))
        },
    },
    Method {
        name: "raycast",
        parameters: "from: Vector, direction: Vector, distance: number, only?: Entity|QueryOptions",
        returns: "Hit?",
        doc: "The first solid along a ray, as `{ entity, point, normal, distance }`, or nil. It misses a shape that it starts in, and an entity given in place of `only`.",
        changes: false,
        run: raycast,
    },
    Method {
        name: "overlap",
        parameters: "position: Vector, shape: number|Shape, rotation?: Vector|QueryOptions, only?: QueryOptions",
        returns: "Entity[]",
        doc: "Every entity, solid or not, that overlaps a shape, or a sphere of that radius.",
        changes: false,
        run: overlap,
    },
    Method {
        name: "restart",
        parameters: "state?: table",
        returns: "",
        doc: "Starts the level again when this tick ends. All state is cleared, and `level.state` starts as a copy of `state`.",
        changes: true,
        run: |call| {
            drop(call.world_mut()?);
            request(call.host, Request::Restart(carried_state(call, 0)?))?;
            call.give(())
        },
    },
    Method {
        name: "load",
        parameters: "file: string, state?: table",
        returns: "",
        doc: "Goes to another level when this tick ends. Its `level.state` starts as a copy of `state`.",
        changes: true,
        run: load,
    },
];

pub static QUERY_OPTIONS: Schema = Schema {
    noun: "a query's options",
    properties: &[
        Property { name: "tag", kind: Kind::Text, unit: "", doc: "Only what has this tag." },
        Property {
            name: "solid",
            kind: Kind::Bool,
            unit: "",
            doc: "With `true` only solids, and with `false` only triggers.",
        },
        Property { name: "ignore", kind: Kind::Entity, unit: "", doc: "An entity to leave out." },
    ],
    required: &[],
    defaults: Value::default,
};

#[derive(Default)]
struct Filter {
    tag: Option<Text>,
    is_solid: Option<bool>,
    ignored: Option<EntityId>,
}

impl Filter {
    fn read(call: &Call, argument: usize) -> mlua::Result<Self> {
        if call.argument(argument).is_nil() || call.argument(argument).is_light_userdata() {
            return Ok(Self { ignored: call.optional(argument, Call::entity)?, ..Self::default() });
        }
        let options = call.checked(argument, Kind::Record(|| &QUERY_OPTIONS))?;
        let option = |key| options.part(key).unwrap_or(&Value::None);
        let ignored =
            if let Value::Entity(name) = option("ignore") { call.world()?.resolve(call.id, name) } else { None };
        Ok(Self { tag: Typed::from_value(option("tag"))?, is_solid: Typed::from_value(option("solid"))?, ignored })
    }

    fn takes(&self, world: &World, id: EntityId) -> bool {
        Some(id) != self.ignored
            && self.tag.as_ref().is_none_or(|tag| world[id].def.has_tag(tag))
            && self.is_solid.is_none_or(|is_solid| world[id].def.is_solid() == is_solid)
    }
}

fn handles(call: &Call, ids: Vec<EntityId>) -> mlua::Result<MultiValue> {
    call.give(call.lua.create_sequence_from(ids.into_iter().map(handle))?)
}

fn spawn(call: &Call) -> mlua::Result<MultiValue> {
    let (prefab, host) = (call.text(0)?, call.host);
    drop(call.world_mut()?);
    host.budget.spend(SPAWN_WORK)?;
    check_depth(host)?;
    let mut given = match call.data(1)? {
        Data::Nil => Vec::new(),
        Data::Table(entries) => entries,
        _ => return Err(call.refuse(1, "a table, such as `{ position = vec(0, 1, 0) }`,").into()),
    };
    // Lua's `position` and `rotation` are the world's, and a level's are the parent's.
    let mut is_in_world = [true; 2];
    for (index, name) in ["position", "rotation"].into_iter().enumerate() {
        if let Some((key, _)) = given.iter_mut().find(|(key, _)| *key == Data::Text(format!("local_{name}"))) {
            (*key, is_in_world[index]) = (Data::Text(name.into()), false);
        }
    }
    let mut overrides =
        convert::to_value(&Data::Table(given), Kind::Record(EntityDef::schema), "overrides", &host.folder(call.lua))?;
    let in_prefab = host.world()?.level.prefabs.get(prefab.as_str()).and_then(|members| members[0].def.get("on"));
    let ground = overrides.part("on").cloned().or(in_prefab).filter(|ground| *ground != Value::None);
    // On a ground, `rotation` turns it on the spot.
    is_in_world[1] &= ground.is_none();
    let parent = match ground.as_ref().or(overrides.part("parent")) {
        Some(Value::Entity(name)) => {
            host.world()?.resolve(EntityId::LEVEL, name).and_then(|id| Some(host.world.borrow().physics.get(id)?.pose))
        }
        _ => None,
    };
    if let Some(parent) = parent {
        if let Some(position) = overrides.at(&["position"]).and_then(|it| it.triple())
            && is_in_world[0]
        {
            overrides.put(&["position"], Value::Triple(parent.inverse_transform_point(position)));
        }
        if let Some(rotation) = overrides.at(&["rotation"]).and_then(|it| it.triple())
            && is_in_world[1]
        {
            overrides.put(
                &["rotation"],
                Value::Triple(frame::to_degrees(parent.rotation.inverse() * frame::from_degrees(rotation))),
            );
        }
    }
    if let Some(script) = overrides.part("script") {
        load_scripts(host, call.lua, script)?;
    }
    let ids = call.world_mut()?.spawn(&prefab, &overrides, EntityId::LEVEL)?;
    host.budget.spend(SPAWN_WORK * (ids.len() as u64 - 1)).ok();
    start_waiting(host);
    call.give(handle(ids[0]))
}

fn raycast(call: &Call) -> mlua::Result<MultiValue> {
    let (from, distance, filter) = (call.vector(0)?, call.amount(2)?, Filter::read(call, 3)?);
    let direction = call.vector(1)?.try_normalize().ok_or_else(|| call.refuse(1, "a direction that is not zero"))?;
    call.host.budget.spend(QUERY_WORK)?;
    let world = call.world()?;
    let hit = world.physics.raycast(from, direction, distance as f32, |it| {
        let local = it.pose.inverse_transform_point(from);
        filter.takes(&world, it.id) && !it.geometry.as_ref().is_some_and(|shape| shape.is_cut_solid_at(local))
    });
    let Some((contact, distance)) = hit else { return call.give(mlua::Nil) };
    let (point, normal, distance) =
        (to_vector(contact.point), to_vector(contact.normal), mlua::Value::Number(distance.into()));
    call.give(call.lua.create_table_from([
        ("entity", handle(contact.other)),
        ("point", point),
        ("normal", normal),
        ("distance", distance),
    ])?)
}

fn overlap(call: &Call) -> mlua::Result<MultiValue> {
    let shape = match call.argument(1) {
        mlua::Value::Table(_) | mlua::Value::UserData(_) => {
            Shape::from_value(&call.checked(1, Kind::Choice(Shape::choice))?)?
        }
        _ => Shape::Sphere { radius: call.amount(1)?.clamp(0.001, 1e6) as f32 },
    };
    rules::shape_problem(&shape, "shape").map_or(Ok(()), Err)?;
    let has_rotation = call.argument(2).is_vector() || call.argument(2).is_nil();
    let rotation = if has_rotation { call.optional(2, Call::vector)? } else { None };
    let filter = Filter::read(call, 2 + usize::from(has_rotation))?;
    let pose = Pose::from_parts(call.vector(0)?, frame::from_degrees(rotation.unwrap_or_default()));
    let world = call.world()?;
    let mut probe = Object::new(EntityId::LEVEL, pose);
    probe.geometry = Some(world.level.assets.geometry(&shape, Build::Scenery)?);
    let mut found = world.physics.overlapping(&probe);
    found.retain(|id| filter.takes(&world, *id));
    call.host.budget.spend(QUERY_WORK + found.len() as u64 * 20)?;
    handles(call, found)
}

fn carried_state(call: &Call, argument: usize) -> mlua::Result<Data> {
    match call.data(argument)? {
        state @ (Data::Nil | Data::Table(_)) => Ok(state),
        _ => Err(call.refuse(argument, "a table").into()),
    }
}

fn load(call: &Call) -> mlua::Result<MultiValue> {
    let (host, path) = (call.host, paths::join(&call.host.folder(call.lua), &call.text(0)?));
    let state = carried_state(call, 1)?;
    let assets = call.world_mut()?.level.assets.clone();
    host.budget.spend(LOAD_WORK)?;
    let first = |errors: Vec<crate::diagnostic::Diagnostic>| match errors.into_iter().find(|it| it.is_error) {
        Some(error) if error.span.is_some() => mlua::Error::from(Located(error)),
        error => error.map(|error| Problem::new(error.message, error.hint)).unwrap_or_default().into(),
    };
    let level = host.budget.off_the_clock(|| Level::load(&assets, &path)).map_err(first)?;
    let (modules, _) = prepare(host, call.lua, &level).map_err(first)?;
    request(host, Request::Load(level, modules, state))?;
    call.give(())
}
