//! An entity's `scale`, which stretches how it and everything attached to it are drawn.

use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::render::Scene;
use crate::world::World;
use glamx::Affine3;
use std::collections::HashMap;
use std::ops::Range;

/// Gathered while a scene is built, and applied at its end, when every parent's is known.
#[derive(Default)]
pub struct Stretches {
    /// In the world's frame.
    own: HashMap<EntityId, Affine3>,
    /// The instances of each entity that is stretched, or whose parent may be.
    drawn: Vec<(EntityId, Range<usize>)>,
}

impl Stretches {
    pub fn clear(&mut self) {
        self.own.clear();
        self.drawn.clear();
    }

    /// `anchor` is the point that stays where it is, in the entity's frame.
    pub fn add(&mut self, id: EntityId, pose: Pose, scale: Vec3, anchor: Vec3) {
        let frame = Affine3::from_rotation_translation(pose.rotation, pose * anchor);
        self.own.insert(id, frame * Affine3::from_scale(scale) * frame.inverse());
    }

    pub fn note_instances(&mut self, id: EntityId, instances: Range<usize>) {
        self.drawn.push((id, instances));
    }

    pub fn apply(&self, world: &World, scene: &mut Scene) {
        if self.own.is_empty() {
            return;
        }
        for (id, instances) in &self.drawn {
            let line = std::iter::successors(Some(*id), |id| world[*id].attached_parent());
            let Some(stretch) = line.filter_map(|id| self.own.get(&id).copied()).reduce(|inner, outer| outer * inner)
            else {
                continue;
            };
            for instance in &mut scene.instances[instances.clone()] {
                instance.pose.translation = stretch.transform_point3(instance.pose.translation);
                instance.deform = instance.deform.or_else(|| scene.deforms.add(None));
                if let Some(deform) = instance.deform {
                    scene.deforms.stretch(deform, stretch.matrix3);
                }
            }
        }
    }
}
