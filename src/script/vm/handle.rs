//! Entities, vectors and problems as Lua holds them.

use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::id::EntityId;
use mlua::{LightUserData, Vector};
use std::ffi::c_void;

const _: () = assert!(usize::BITS == 64, "an entity's id travels through Lua as a 64-bit pointer");

pub fn pointer(id: EntityId) -> *mut c_void {
    std::ptr::without_provenance_mut(id.to_bits() as usize)
}

pub fn handle(id: EntityId) -> mlua::Value {
    mlua::Value::LightUserData(LightUserData(pointer(id)))
}

pub fn id_of(handle: LightUserData) -> EntityId {
    EntityId::from_bits(handle.0.addr() as u64)
}

pub fn to_vec3(vector: Vector) -> Vec3 {
    Vec3::new(vector.x(), vector.y(), vector.z())
}

pub fn to_vector(triple: Vec3) -> mlua::Value {
    mlua::Value::Vector(Vector::new(triple.x, triple.y, triple.z))
}

impl From<Problem> for mlua::Error {
    fn from(problem: Problem) -> Self {
        mlua::Error::external(problem)
    }
}
