//! Finds what is under the pointer, and marks what is selected.

use crate::app::scene::is_drawn;
use crate::geometry::{Aabb, BoundingVolume, Vec3};
use crate::id::EntityId;
use crate::render::{Line, Scene, srgb};
use crate::world::{Entity, World};
use parry3d::query::Ray;
use parry3d::shape::{Ball, Shape};

/// Stands in for a model that has no shape.
const HANDLE: Ball = Ball { radius: 0.5 };

pub fn pick(world: &World, from: Vec3, direction: Vec3) -> Option<EntityId> {
    let distance = |entity: &Entity| {
        let object = &world.physics[entity.id];
        let shape: &dyn Shape = object.geometry.as_ref().map_or(&HANDLE, |geometry| &*geometry.collider);
        shape.cast_ray(&object.pose, &Ray::new(from, direction), f32::MAX, false).map(|along| (along, entity.id))
    };
    let hits = world.entities().filter(|entity| is_drawn(&entity.def)).filter_map(distance);
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}

/// Brackets at the corners of its box.
pub fn outline(world: &World, id: EntityId, scene: &mut Scene) {
    let Some(object) = world.get(id).map(|_| &world.physics[id]) else { return };
    let speck = Aabb::new(Vec3::splat(-0.25), Vec3::splat(0.25));
    let bounds = object.geometry.as_ref().map_or(speck, |geometry| geometry.bounds).loosened(0.04);
    for corner in bounds.vertices() {
        for axis in Vec3::AXES {
            let inward = ((bounds.center() - corner) * axis * 0.4).clamp_length_max(1.0);
            let [from, to] = [corner, corner + inward].map(|point| object.pose * point);
            scene.lines.push(Line { from, to, color: srgb(0.47, 0.75, 1.0), opacity: 0.9, width: 2.0, on_top: true });
        }
    }
}
