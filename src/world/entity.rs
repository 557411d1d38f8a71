//! What an entity holds beyond its pose, and the lists that spare a tick from visiting idle ones.

use super::magnets::Cling;
use crate::geometry::{Pose, Vec3};
use crate::gravity::Holders;
use crate::id::EntityId;
use crate::level::value::Key;
use crate::level::{EntityDef, Mode, Text};
use crate::movement::path::Travel;
use crate::movement::{Pilot, Walker};
use std::cell::Cell;
use std::sync::Arc;

#[derive(Clone)]
pub struct Entity {
    pub id: EntityId,
    /// Its keys as they now stand. `position`, `rotation`, `velocity` and `mode` there are only how it started.
    pub def: Arc<EntityDef>,
    pub mode: Mode,
    pub parent: Option<EntityId>,
    /// Whether it moves with its parent, rather than having only started there.
    pub is_attached: bool,
    pub actor: Option<Box<Actor>>,
    pub travel: Travel,
    /// Whether its script's `on_start` has run to its end.
    pub has_started: bool,
    pub(super) origin: Origin,
    pub(super) attached: Vec<EntityId>,
    /// The entity among whose `children` it was written.
    pub(super) owner: Option<EntityId>,
    pub(super) members: Vec<(Text, EntityId)>,
    /// Where it is before its path and spin, in its parent's frame if it is attached.
    pub(super) home: Pose,
    /// The velocity of a `Still` entity.
    pub(super) drift: Vec3,
    /// When its field's cycle and its magnetic cycle were set.
    pub(super) cycles_began: [f64; 2],
    /// The tick in which it was placed, until a script moves it.
    pub(super) untouched_since: Option<u64>,
    pub(super) def_hash: Cell<Option<u64>>,
}

#[derive(Clone)]
pub enum Origin {
    Placed(usize),
    /// `overridden` are the properties that the spawn gave, which an edit of the prefab leaves alone.
    Spawned {
        prefab: Text,
        member: usize,
        overridden: Arc<[Vec<Key>]>,
    },
}

/// What bodies, characters, projectiles and players have.
#[derive(Clone)]
pub struct Actor {
    /// The fields that hold it.
    pub holders: Holders,
    /// What last pulled it, less buoyancy. A sleeping body wakes when this changes.
    pub felt: Vec3,
    pub hint: u32,
    pub cling: Cling,
    pub pilot: Pilot,
    pub walker: Walker,
    pub checkpoint: Option<Checkpoint>,
}

#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub pose: Pose,
    /// What it stood on when this was set, and where that then was.
    pub base: Option<(EntityId, Pose)>,
}

impl Entity {
    pub fn member(&self, name: &str) -> Option<EntityId> {
        self.members.iter().find(|(own, _)| &**own == name).map(|(_, id)| *id)
    }

    /// Whether it finds its own way, rather than being placed by its parent, path or owner.
    pub fn is_free(&self) -> bool {
        matches!(
            self.mode,
            Mode::Walking
                | Mode::Falling
                | Mode::Swimming
                | Mode::Flying
                | Mode::Spider
                | Mode::Rolling
                | Mode::Projectile
        )
    }

    pub fn is_striding(&self) -> bool {
        self.is_free() && self.mode != Mode::Projectile && self.def.character.is_some()
    }

    pub fn is_simulated(&self) -> bool {
        self.is_free() && self.mode != Mode::Projectile && self.def.character.is_none()
    }

    pub fn follows_path(&self) -> bool {
        matches!(self.mode, Mode::Interpolating | Mode::MovingBrush)
    }

    /// Whether it moves by its own path, spin or velocity.
    pub fn is_driver(&self) -> bool {
        self.follows_path() || self.mode == Mode::Rotating || (self.mode == Mode::Still && self.drift != Vec3::ZERO)
    }

    pub(super) fn actor(&self) -> &Actor {
        self.actor.as_deref().expect("an actor")
    }

    pub(super) fn actor_mut(&mut self) -> &mut Actor {
        self.actor.as_deref_mut().expect("an actor")
    }

    pub(super) fn def_mut(&mut self) -> &mut EntityDef {
        self.def_hash.set(None);
        Arc::make_mut(&mut self.def)
    }
}

/// Ids in order of creation.
#[derive(Clone, Default)]
pub struct Group(Vec<EntityId>);

impl Group {
    pub fn set(&mut self, id: EntityId, is_member: bool) {
        match (self.0.binary_search(&id), is_member) {
            (Err(at), true) => self.0.insert(at, id),
            (Ok(at), false) => drop(self.0.remove(at)),
            _ => {}
        }
    }
}

impl std::ops::Deref for Group {
    type Target = [EntityId];

    fn deref(&self) -> &[EntityId] {
        &self.0
    }
}

#[derive(Clone, Default)]
pub struct Groups {
    pub drivers: Group,
    pub characters: Group,
    pub projectiles: Group,
    pub trailers: Group,
    /// Bodies that input or a script steers, or that the camera follows.
    pub balls: Group,
    /// Actors that are neither striding nor simulated.
    pub passengers: Group,
    /// Free entities with a field, water or something attached.
    pub carriers: Group,
    pub players: Group,
    pub magnets: Group,
    pub cycling_fields: Group,
    pub waters: Group,
}

impl Groups {
    /// Puts an id in the groups that its entity belongs to, or with `None` in none.
    pub fn enrol(&mut self, id: EntityId, entity: Option<&Entity>) {
        let is = |test: fn(&Entity) -> bool| entity.is_some_and(test);
        self.drivers.set(id, is(Entity::is_driver));
        self.characters.set(id, is(Entity::is_striding));
        self.projectiles.set(id, is(|it| it.mode == Mode::Projectile));
        self.trailers.set(id, is(|it| it.mode == Mode::Trailer));
        self.balls.set(id, is(|it| it.is_simulated() && (it.mode != Mode::Falling || it.def.player)));
        self.passengers.set(id, is(|it| it.actor.is_some() && !it.is_striding() && !it.is_simulated()));
        self.carriers.set(
            id,
            is(|it| it.is_free() && (!it.attached.is_empty() || it.def.field.is_some() || it.def.water.is_some())),
        );
        self.players.set(id, is(|it| it.def.player));
        self.magnets.set(id, is(|it| it.def.magnet.is_some() && it.actor.is_some()));
        self.cycling_fields.set(id, is(|it| it.def.field.as_ref().is_some_and(|field| field.cycle.is_some())));
        self.waters.set(id, is(|it| it.def.water.is_some()));
    }
}
