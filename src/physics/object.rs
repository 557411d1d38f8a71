//! What physics knows of an entity, and how any two meet.

use crate::geometry::{Aabb, BoundingVolume, Geometry, Pose, Quat, Vec3, frame};
use crate::id::EntityId;
use crate::level::{Body, Collide};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Moves only by teleport.
    #[default]
    Scenery,
    /// Goes where it is put, whatever is in the way.
    Mover,
    /// A character or a projectile: it finds its own way with sweeps.
    Swept,
    /// Simulated by rapier.
    Body,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Ignore,
    Touch,
    Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits {
    pub role: Role,
    /// A body, a character, a projectile or a player, in whatever mode.
    pub is_actor: bool,
    pub is_player: bool,
    /// It is finding its own way as a character.
    pub is_character: bool,
    pub is_solid: bool,
    /// Passes through everything, though it still reports touches.
    pub is_ghost: bool,
    pub collide: Collide,
    pub friction: f32,
    pub bounce: f32,
    pub grip: f32,
    /// In its own axes.
    pub surface_velocity: Vec3,
    pub mass: f32,
    pub body: Option<Body>,
    /// The body, character or owner that it moves with or was shot by, and so never collides with.
    pub carrier: Option<EntityId>,
}

impl Traits {
    fn blocks(&self, other: &Traits) -> bool {
        self.is_solid && if other.is_player { self.collide.blocks_players } else { self.collide.blocks_actors }
    }

    /// Whether anything might only touch it.
    pub fn is_sensor(&self) -> bool {
        self.collide.actors && !(self.is_solid && self.collide.blocks_actors && self.collide.blocks_players)
    }

    /// Whether it might stop anything, or be stopped.
    pub fn is_obstacle(&self) -> bool {
        self.role == Role::Body || (self.is_solid && self.collide.actors && !self.is_ghost)
    }

    /// Whether it is an obstacle that neither moves itself nor goes about with something that does.
    pub fn is_fixed_obstacle(&self) -> bool {
        !self.is_actor && self.carrier.is_none() && self.is_obstacle()
    }

    /// Whether some contact that rapier finds for it may have to be dropped.
    pub fn needs_filter(&self) -> bool {
        !self.is_solid || self.collide != Collide::default() || self.carrier.is_some() || self.role == Role::Swept
    }
}

#[derive(Clone)]
pub struct Object {
    pub id: EntityId,
    pub pose: Pose,
    /// Its pose when the tick began.
    pub previous: Pose,
    pub velocity: Vec3,
    /// In radians a second, about world axes.
    pub angular: Vec3,
    pub geometry: Option<Arc<Geometry>>,
    pub traits: Traits,
    /// What a character stands on.
    pub base: Option<EntityId>,
    pub(super) body: Option<RigidBodyHandle>,
    pub(super) collider: Option<ColliderHandle>,
    /// On the list of those that have moved or changed since touches were last found.
    pub(super) needs_touch_check: bool,
    pub(super) is_awake: bool,
    pub(super) is_moving: bool,
    /// A script has swept it since the last step, so its tick has already begun.
    pub(super) is_shifted: bool,
    /// Scenery that rapier has not been told of.
    pub(super) is_dormant: bool,
    /// Where a body last looked for such scenery.
    pub(super) searched_at: Vec3,
    /// How many things it is in contact with, and how many of those are curved.
    pub(super) contacts: u32,
    pub(super) curved_contacts: u32,
    /// How many joints it is an end of.
    pub(super) joints: u16,
    /// What it passes through for now.
    pub(super) excused: Vec<EntityId>,
}

impl Object {
    pub fn new(id: EntityId, pose: Pose) -> Self {
        Self {
            id,
            pose,
            previous: pose,
            velocity: Vec3::ZERO,
            angular: Vec3::ZERO,
            geometry: None,
            traits: Traits::default(),
            base: None,
            body: None,
            collider: None,
            needs_touch_check: false,
            is_awake: false,
            is_moving: false,
            is_dormant: false,
            searched_at: Vec3::INFINITY,
            contacts: 0,
            curved_contacts: 0,
            joints: 0,
            excused: Vec::new(),
            is_shifted: false,
        }
    }

    pub fn position(&self) -> Vec3 {
        self.pose.translation
    }

    pub fn is_asleep(&self) -> bool {
        self.traits.role == Role::Body && !self.is_awake
    }

    pub fn has_moved(&self) -> bool {
        self.pose != self.previous
    }

    /// The point whose velocity `velocity` is.
    pub fn pivot(&self) -> Vec3 {
        let geometry = if self.traits.role == Role::Body { self.geometry.as_ref() } else { None };
        geometry.map_or(self.position(), |geometry| self.pose.transform_point(geometry.centre))
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular.cross(point - self.pivot())
    }

    /// How its surface runs over it, where that faces along `normal`.
    pub fn belt_velocity(&self, normal: Vec3) -> Vec3 {
        frame::flatten(self.pose.rotation * self.traits.surface_velocity, normal)
    }

    pub fn has_joints(&self) -> bool {
        self.joints > 0
    }

    /// Where `point` would now be, had it moved with this object since the tick began.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        if self.has_moved() { self.pose.transform_point(self.previous.inverse_transform_point(point)) } else { point }
    }

    pub fn bounds(&self) -> Aabb {
        self.bounds_at(&self.pose)
    }

    #[inline]
    pub(super) fn bounds_at(&self, pose: &Pose) -> Aabb {
        match &self.geometry {
            None => Aabb::new(pose.translation, pose.translation),
            Some(geometry) if pose.rotation == Quat::IDENTITY => geometry.bounds.translated(pose.translation),
            Some(geometry) => geometry.bounds.transform_by(pose),
        }
    }

    /// Covers both where it was and where it is.
    pub fn swept_bounds(&self) -> Aabb {
        if self.has_moved() { self.bounds().merged(&self.bounds_at(&self.previous)) } else { self.bounds() }
    }

    pub fn relation(&self, other: &Object) -> Relation {
        let (a, b) = (&self.traits, &other.traits);
        let (meets, blocks, is_stopped) = match (a.is_actor, b.is_actor) {
            (false, false) => return Relation::Ignore,
            (true, true) => (a.collide.actors && b.collide.actors, a.blocks(b) && b.blocks(a), true),
            (true, false) => (b.collide.actors, b.blocks(a), a.collide.world),
            (false, true) => (a.collide.actors, a.blocks(b), b.collide.world),
        };
        let passes =
            |own: &Object, other: &Object| own.traits.carrier == Some(other.id) || own.excused.contains(&other.id);
        let are_joined = passes(self, other) || passes(other, self);
        match (meets && self.id != other.id, blocks) {
            (true, false) => Relation::Touch,
            (true, true) if is_stopped && !are_joined && !a.is_ghost && !b.is_ghost => Relation::Block,
            _ => Relation::Ignore,
        }
    }

    /// Whether this character gives way to `body`. To rapier a character is immovable, and would stop a planet.
    pub fn yields_to(&self, body: &Object) -> bool {
        let is_outweighed = self.base.is_none() && body.traits.mass > self.traits.mass;
        self.traits.role == Role::Swept
            && body.traits.role == Role::Body
            && (self.base == Some(body.id) || is_outweighed)
    }
}
