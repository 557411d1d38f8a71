//! Parents, and the frames that they give.

use super::World;
use crate::diagnostic::Problem;
use crate::geometry::Pose;
use crate::id::EntityId;
use crate::level::{DEEPEST, keys};

impl World {
    pub fn pose(&self, id: EntityId) -> Pose {
        self.physics[id].pose
    }

    pub(super) fn in_frame(&self, parent: Option<EntityId>, local: Pose) -> Pose {
        match parent.and_then(|parent| self.physics.get(parent)) {
            Some(parent) => {
                let pose = parent.pose * local;
                Pose::from_parts(pose.translation, pose.rotation.normalize())
            }
            None => local,
        }
    }

    pub(super) fn frame_of(&self, id: EntityId) -> Pose {
        self.in_frame(self[id].parent, Pose::IDENTITY)
    }

    pub(super) fn attach(&mut self, id: EntityId, parent: EntityId) {
        self.entities.attach(id, parent);
        self.resync(parent, keys![children]);
    }

    pub(super) fn detach(&mut self, id: EntityId) {
        if let Some(parent) = self.entities.detach(id) {
            self.resync(parent, keys![children]);
        }
    }

    /// Refuses to put `child` under `parent` if that makes a cycle or too long a chain.
    pub(super) fn check_depth(&self, parent: EntityId, child: Option<EntityId>) -> Result<(), Problem> {
        let mut above = self.entities.ancestors(parent).enumerate();
        match above.find(|(depth, id)| *depth + 1 >= DEEPEST || Some(*id) == child) {
            None => Ok(()),
            Some((_, id)) if Some(id) == child => {
                Err(Problem::new("this would make an entity its own parent", "detach the other one first"))
            }
            Some(_) => Err(Problem::new(format!("parents nest at most {DEEPEST} deep"), "attach it higher up")),
        }
    }
}
