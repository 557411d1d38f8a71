//! What a character remembers from one stride to the next.

use super::footing::Footing;
use super::pilot::Pilot;
use super::surroundings::Surroundings;
use crate::digest::Digest;
use crate::geometry::{Aabb, Quat, Vec3, frame};
use crate::id::EntityId;
use crate::level::Character;
use crate::physics::Capsule;
use smallvec::SmallVec;

#[derive(Clone, Debug, Default)]
pub struct Walker {
    pub facing: Vec3,
    /// Against gravity, or the last such direction.
    pub vertical: Vec3,
    /// Velocity over the ground, relative to the base.
    pub walk: Vec3,
    /// The velocity of the base that it left. Steering in the air is relative to this.
    pub launch: Vec3,
    pub footing: Option<Footing>,
    pub is_crouching: bool,
    /// On the way up from a jump that can still be cut short, or from a leap out of water.
    pub is_rising: bool,
    /// While it rises from a slope that it was running up: the way up that, as long as its rise over its run.
    pub uphill: Vec3,
    /// The speed of its landing that it has yet to pass on to the ground.
    pub impact: f32,
    /// The walls that it is against, so that each is reported once.
    pub walls: SmallVec<[EntityId; 2]>,
    /// The normal of a slope that is too steep to stand on, if it is sliding down one.
    pub steep: Option<Vec3>,
    /// A point of the plane that it keeps to, if it has one.
    pub plane_point: Vec3,
    /// Squeezed in this tick by something that can neither stop nor pass.
    pub is_pinned: bool,
    /// How far movers have pushed it since its last stride.
    pub pushed: Vec3,
    /// How far its base has tipped it since its last stride, in radians.
    pub tipped: f32,
}

impl Walker {
    pub fn new(pilot: &Pilot) -> Self {
        Self { facing: pilot.heading, vertical: pilot.up, ..Self::default() }
    }

    pub fn height(&self, settings: &Character) -> f32 {
        let crouched = settings.crouch_height.min(settings.height);
        (if self.is_crouching { crouched } else { settings.height }).max(settings.radius * 2.0)
    }

    pub fn capsule(&self, settings: &Character, up: Vec3, centre: Vec3) -> Capsule {
        Capsule { centre, half: up * (self.height(settings) / 2.0 - settings.radius), radius: settings.radius }
    }

    pub fn turn(&mut self, pilot: &mut Pilot, turn: Quat) {
        pilot.turn(turn);
        if turn != Quat::IDENTITY {
            self.facing = frame::level(turn * self.facing, pilot.up);
        }
    }

    /// Turns everything that is relative to the base.
    pub fn turn_with_base(&mut self, pilot: &mut Pilot, turn: Quat) {
        if turn != Quat::IDENTITY {
            let up = pilot.up;
            self.turn(pilot, turn);
            (self.walk, self.vertical) = (turn * self.walk, (turn * self.vertical).normalize());
            self.tipped += frame::angle_between(up, pilot.up);
        }
    }

    pub fn rotation(&self, pilot: &Pilot) -> Quat {
        frame::standing(pilot.up, self.facing)
    }

    /// Covers all that one stride can touch.
    pub fn reach(
        &self,
        settings: &Character,
        capsule: &Capsule,
        velocity: Vec3,
        around: &Surroundings,
        dt: f32,
    ) -> Aabb {
        let own = if self.footing.is_some() { self.walk } else { velocity };
        let travel = self.pushed.length()
            + (own.length() + (settings.acceleration + (around.gravity + around.wind).length()) * dt) * dt;
        let standing_up = (settings.height - self.height(settings)) / 2.0;
        let climbing_out = if around.water.is_some() { settings.height } else { 0.0 };
        let steps = settings.step_height.max(settings.jump_speed * dt) + travel.min(1.0) * 1.5;
        let along = capsule.half.length() + standing_up * 2.0 + climbing_out + steps;
        let vertical = around.vertical().unwrap_or(self.vertical);
        let is_upright = capsule.half.normalize_or(vertical).dot(vertical) > 0.995;
        let axis = if is_upright { vertical.abs() } else { Vec3::ONE };
        Aabb::from_half_extents(capsule.centre, axis * along + settings.radius * 1.25 + travel + 0.05)
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self {
            facing,
            vertical,
            walk,
            launch,
            footing,
            is_crouching,
            is_rising,
            uphill,
            impact,
            walls,
            steep,
            plane_point,
            is_pinned,
            pushed,
            tipped,
        } = self;
        digest.vector(*facing).vector(*vertical).vector(*walk).vector(*launch).vector(*pushed).number(*tipped);
        digest.flag(*is_crouching).flag(*is_rising).flag(*is_pinned).vector(steep.unwrap_or_default());
        digest.vector(*uphill).number(*impact).vector(*plane_point);
        if let Some(Footing { base, anchor, base_pose }) = footing {
            digest.id(*base).vector(*anchor).pose(base_pose);
        }
        for wall in walls {
            digest.id(*wall);
        }
    }
}
