//! Turning vectors and entities.

use super::call::{Call, Method};
use crate::diagnostic::Problem;
use crate::geometry::{Quat, Vec3, frame};
use crate::level::Value;
use crate::script::calls::field_direction;
use crate::script::vm::handle::{to_vec3, to_vector};
use glamx::DVec3;
use mlua::{Lua, MultiValue, Table, Vector};

pub const METHODS: &[Method] = &[
    Method {
        name: "look_at",
        parameters: "target: Entity|Vector, up?: Vector",
        returns: "",
        doc: "Points its `forward` at an entity or a point. `up` is against its gravity if left out.",
        changes: true,
        run: |call| {
            let (world, given) = (call.world()?, call.optional(1, Call::vector)?);
            let gravity = || world.pull_on(call.id, &|field, point| field_direction(call.host, field, point)).gravity;
            let (ahead, own) = (toward(call)?, world.pose(call.id).rotation);
            let Some(ahead) = ahead.try_normalize() else { return call.give(()) };
            // Straight up or down, any roll will do, so it keeps as much of its own as it can.
            let ups = [given.unwrap_or_else(|| -gravity()).normalize_or_zero(), own * Vec3::Y, own * Vec3::Z];
            let up =
                ups.map(|up| frame::flatten(up, ahead)).into_iter().find(|up| up.length() > 1e-3).unwrap_or(Vec3::Y);
            drop(world);
            set_rotation(call, frame::standing(up.normalize(), ahead))
        },
    },
    Method {
        name: "face",
        parameters: "target: Entity|Vector",
        returns: "",
        doc: "As `look_at`, but turns only about its own up.",
        changes: true,
        run: |call| {
            let (ahead, up) = (toward(call)?, call.world()?.pose(call.id).rotation * Vec3::Y);
            let level = frame::flatten(ahead, up);
            if level.length() <= ahead.length() * 1e-4 {
                return call.give(());
            }
            set_rotation(call, frame::standing(up, level.normalize()))
        },
    },
    Method {
        name: "turn",
        parameters: "axis: Vector, degrees: number",
        returns: "",
        doc: "Turns it about a world axis through itself, right-handed.",
        changes: true,
        run: |call| {
            let axis = call.vector(0)?.try_normalize().ok_or_else(|| call.refuse(0, "an axis that is not zero"))?;
            let degrees = call.checked(1, crate::level::schema::NUMBER)?.number().unwrap_or_default();
            let rotation =
                Quat::from_axis_angle(axis, degrees.to_radians() as f32) * call.world()?.pose(call.id).rotation;
            set_rotation(call, rotation)
        },
    },
];

/// From the receiver to the first argument.
fn toward(call: &Call) -> Result<Vec3, Problem> {
    let world = call.world()?;
    let target = match call.entity(0) {
        Ok(id) => world.read(id, &["position"], &|_, _| Vec3::ZERO)?.triple().unwrap_or_default(),
        Err(_) => call.vector(0).map_err(|_| call.refuse(0, "an entity or a point"))?,
    };
    Ok(target - world.read(call.id, &["position"], &|_, _| Vec3::ZERO)?.triple().unwrap_or_default())
}

fn set_rotation(call: &Call, rotation: Quat) -> mlua::Result<MultiValue> {
    call.give(call.world_mut()?.write(
        call.id,
        &["rotation"],
        &Value::Triple(frame::to_degrees(rotation.normalize())),
    )?)
}

fn angle(from: DVec3, to: DVec3) -> f64 {
    libm::atan2(from.cross(to).length(), from.dot(to))
}

/// `axis` is 1 long.
fn rotated(vector: DVec3, axis: DVec3, radians: f64) -> DVec3 {
    let ((sin, cos), along) = (libm::sincos(radians), axis * axis.dot(vector));
    along + (vector - along) * cos + axis.cross(vector) * sin
}

/// The methods of vectors that need trigonometry.
pub fn vector_turning(lua: &Lua) -> mlua::Result<Table> {
    let (methods, wide) = (lua.create_table()?, |vector| to_vec3(vector).as_dvec3());
    let turn = move |_: &Lua, (vector, axis, degrees): (Vector, Vector, f64)| {
        let zero =
            || Problem::new("`rotated` takes an axis that is not zero", "call it as `v:rotated(vec(0, 1, 0), 90)`");
        Ok(to_vector(
            rotated(wide(vector), wide(axis).try_normalize().ok_or_else(zero)?, degrees.to_radians()).as_vec3(),
        ))
    };
    methods.set("rotated", lua.create_function(turn)?)?;
    methods.set("angle_to", lua.create_function(move |_, (from, to)| Ok(angle(wide(from), wide(to)).to_degrees()))?)?;
    let turn_toward = move |_: &Lua, (from, to, degrees): (Vector, Vector, f64)| {
        let (from, to) = (wide(from), wide(to));
        // Between opposites, any axis across them will do.
        let axis =
            from.cross(to).try_normalize().unwrap_or_else(|| from.normalize_or(DVec3::X).any_orthonormal_vector());
        Ok(to_vector(rotated(from, axis, degrees.to_radians().min(angle(from, to))).as_vec3()))
    };
    methods.set("turn_toward", lua.create_function(turn_toward)?)?;
    Ok(methods)
}
