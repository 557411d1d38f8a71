//! What acts on something in one tick: gravity, wind and water.

use crate::geometry::{Vec3, frame};
use crate::id::EntityId;
use crate::level::Water;

/// Extra drag on bobbing at the surface, in 1/s, so that it dies away.
pub const SURFACE_DRAG: f32 = 8.0;

#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub gravity: Vec3,
    pub wind: Vec3,
    pub water: Option<Immersion>,
    /// The field or the magnet's source that has most of `gravity`.
    pub source: Option<EntityId>,
}

impl Surroundings {
    /// The up that gravity asks for, unless it is too weak to stand against.
    pub fn vertical(&self) -> Option<Vec3> {
        (self.gravity.length_squared() > 1e-8).then(|| -self.gravity.normalize())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Immersion {
    pub water: Water,
    /// The entity whose water it is.
    pub pool: EntityId,
    /// 1 when submerged, falling to 0 at the surface.
    pub share: f32,
    /// Whether the top of the thing is above the surface.
    pub is_top_out: bool,
    /// Of the water itself.
    pub velocity: Vec3,
}

impl Immersion {
    /// A character's buoyancy fades over this much depth of its centre, in metres, so it floats with its head out.
    pub const CHARACTER_BAND: f32 = 0.35;

    /// What acts on a body. Drag leaves a steady push as it is, so a raft bears a rider as buoyancy says.
    pub fn acceleration(&self, velocity: Vec3, gravity: Vec3, dt: f32) -> Vec3 {
        let (own, down) = (velocity - self.velocity, gravity.normalize_or_zero());
        let drag = self.water.drag * self.share.max(0.5);
        let bobbing = drag + if self.share < 1.0 { SURFACE_DRAG * self.share } else { 0.0 };
        let along = gravity * (1.0 - self.water.buoyancy * self.share) - down * own.dot(down) * bobbing;
        // More drag than would stop it in a tick would overshoot.
        along / (bobbing * dt).max(1.0) - frame::flatten(own, down) * drag.min(1.0 / dt)
    }

    /// A swimmer's velocity after `dt` under `gravity`. Drag is implicit, so no amount of it overshoots.
    pub(super) fn drift(&self, velocity: Vec3, gravity: Vec3, dt: f32) -> Vec3 {
        let accelerated = velocity - self.velocity + gravity * (1.0 - self.water.buoyancy * self.share) * dt;
        let mut own = accelerated / (1.0 + self.water.drag * self.share.max(0.5) * dt);
        if self.share < 1.0 {
            let vertical = gravity.normalize_or_zero();
            let drag = SURFACE_DRAG * self.share * dt;
            own -= vertical * own.dot(vertical) * (drag / (1.0 + drag));
        }
        self.velocity + own
    }
}
