//! A place to stand, held in the frame of its ground so that it moves with a platform.

use crate::digest::Digest;
use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::physics::{Physics, Role};

#[derive(Clone, Copy)]
pub struct Place {
    /// `None` on scenery, all of which shares the world's frame.
    pub frame: Option<EntityId>,
    /// Of the character, in that frame.
    pub centre: Vec3,
    pub up: Vec3,
}

impl Place {
    /// `centre` and `up` are in world axes.
    pub fn on(physics: &Physics, ground: Option<EntityId>, centre: Vec3, up: Vec3) -> Self {
        match ground.and_then(|ground| physics.get(ground)) {
            Some(ground) if ground.traits.role != Role::Scenery => Self {
                frame: Some(ground.id),
                centre: ground.pose.inverse_transform_point(centre),
                up: ground.pose.rotation.inverse() * up,
            },
            _ => Self { frame: None, centre, up },
        }
    }

    /// Where the frame is now. A despawned ground leaves a meaningless answer, which the next plan replaces.
    pub fn frame_pose(&self, physics: &Physics) -> Pose {
        self.frame.and_then(|ground| physics.get(ground)).map_or(Pose::IDENTITY, |ground| ground.pose)
    }

    pub fn centre_now(&self, physics: &Physics) -> Vec3 {
        if self.frame.is_none() { self.centre } else { self.frame_pose(physics).transform_point(self.centre) }
    }

    pub fn up_now(&self, physics: &Physics) -> Vec3 {
        if self.frame.is_none() { self.up } else { self.frame_pose(physics).rotation * self.up }
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { frame, centre, up } = *self;
        digest.id(frame).vector(centre).vector(up);
    }
}
