//! What bodies, characters, projectiles and players share: they are pulled, steered and respawned.

mod pull;
mod steering;
mod stick;

pub use pull::nearest_on;

use super::prelude::*;
use crate::digest::Digest;
use crate::geometry::{Quat, frame};
use crate::gravity::{EnclosingFields, Nearby};
use crate::movement::Pilot;
use crate::store::Scratch;
use pull::Sensed;

#[derive(Clone)]
pub struct Actor {
    /// The fields that hold it.
    pub holders: EnclosingFields,
    /// What last pulled it, less buoyancy. A sleeping body wakes when this changes.
    pub felt: Vec3,
    /// Where the next search of a mesh starts.
    pub hint: u32,
    pub pilot: Pilot,
    checkpoint: Option<Checkpoint>,
}

#[derive(Clone, Copy)]
struct Checkpoint {
    pose: Pose,
    /// What it stood on when this was set, and where that then was.
    base: Option<(EntityId, Pose)>,
}

#[derive(Clone, Default)]
pub struct Actors {
    states: ById<Actor>,
    pub(super) players: Group,
    /// Those that neither stride nor are simulated, which no other component senses for.
    others: Group,
    /// What was sensed in this tick: first for each striding character, in order.
    pub(super) sensed: Scratch<Vec<Sensed>>,
    /// By slot.
    nearby: Scratch<Vec<Nearby>>,
}

impl std::ops::Index<EntityId> for Actors {
    type Output = Actor;

    #[inline]
    fn index(&self, id: EntityId) -> &Actor {
        &self.states[id]
    }
}

impl std::ops::IndexMut<EntityId> for Actors {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut Actor {
        &mut self.states[id]
    }
}

impl Actors {
    pub fn all_holders(&self) -> impl Iterator<Item = EntityId> {
        self.states.iter().flat_map(|(_, actor)| actor.holders.iter().copied())
    }
}

impl Component for Actors {
    fn sync(world: &mut World, change: &Transition) {
        let (id, entity, actors) = (change.id, &world.entities[change.id], &mut world.actors);
        let is_actor = change.new.is_some() && entity.is_actor();
        match (actors.states.contains(id), is_actor) {
            (false, false) => return,
            (false, true) => {
                let (holders, pilot) = (EnclosingFields::new(), Pilot::new(world.physics[id].pose.rotation));
                actors.states.insert(id, Actor { holders, felt: Vec3::ZERO, hint: 0, pilot, checkpoint: None });
            }
            (true, false) => drop(actors.states.remove(id)),
            (true, true) => {}
        }
        actors.players.set(id, is_actor && entity.def.player);
        actors.others.set(id, is_actor && !entity.is_striding() && !entity.is_simulated());
        if is_actor && change.old.is_some() && change.changes(|def| (def.gravity_scale, &def.tags)) {
            world.physics.wake(id);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Pull => {
                let sensed = std::mem::take(&mut world.actors.sensed);
                for sensed in sensed.iter() {
                    world.remember(sensed);
                }
                world.actors.sensed = sensed;
            }
            Phase::Report => {
                for id in world.actors.others.iter() {
                    world.physics.check_touches_of(*id);
                }
            }
            _ => {}
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { states, players: _, others: _, sensed: _, nearby: _ } = self;
        hashes.table(states, digest_actor);
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.states.unshared_bytes(&other.states) + self.others.unshared_bytes(&other.others)
    }
}

fn digest_actor(Actor { holders, felt, hint: _, pilot, checkpoint }: &Actor, digest: &mut Digest) {
    pilot.digest(digest.vector(*felt));
    for field in holders {
        digest.id(*field);
    }
    if let Some(Checkpoint { pose, base }) = checkpoint {
        digest.pose(pose).id(base.map(|(id, _)| id)).pose(&base.map_or(Pose::IDENTITY, |(_, pose)| pose));
    }
}

impl World {
    pub fn actor(&self, id: EntityId) -> Option<&Actor> {
        self.actors.states.get(id)
    }

    pub fn player(&self) -> Option<EntityId> {
        self.actors.players.iter().copied().min_by_key(|id| self.place_in_file(*id))
    }

    pub fn impulse(&mut self, id: EntityId, impulse: Vec3) -> Result<(), Problem> {
        if !self[id].is_free() {
            let message = format!("{} is not moved by impulses", self.describe(id));
            let hint = "only a body, a character or a projectile is; set `velocity` instead";
            return Err(self.explain_for_copies(id, Problem::new(message, hint)));
        }
        self.set_velocity(id, self.velocity(id) + impulse / self.physics[id].traits.mass);
        Ok(())
    }

    pub fn steer(&mut self, id: EntityId, direction: Vec3) -> Result<(), Problem> {
        self.steerable(id, "be steered")?.steering = direction.clamp_length_max(1.0);
        Ok(())
    }

    pub fn jump(&mut self, id: EntityId) -> Result<(), Problem> {
        self.steerable(id, "jump")?.ask_jump(true);
        Ok(())
    }

    pub fn crouch(&mut self, id: EntityId, is_crouching: bool) -> Result<(), Problem> {
        self.steerable(id, "crouch")?.is_told_to_crouch = is_crouching;
        Ok(())
    }

    fn steerable(&mut self, id: EntityId, action: &str) -> Result<&mut Pilot, Problem> {
        if self[id].is_simulated() && self[id].mode == Mode::Falling {
            return Err(Problem::new(
                format!("{} cannot {action} while it only falls", self.describe(id)),
                "set its `mode` to \"rolling\"",
            ));
        }
        Ok(&mut self.actor_or_problem(id, action)?.pilot)
    }

    pub(in crate::world) fn face_as(&mut self, id: EntityId, rotation: Quat) {
        if let Some(actor) = self.actors.states.get_mut(id) {
            let Pilot { up, heading, .. } = Pilot::new(rotation);
            (actor.pilot.up, actor.pilot.heading) = (up.normalize(), frame::level(heading, up.normalize()));
            actor.pilot.goal = None;
            self.characters.face_as(id, &actor.pilot);
        }
    }

    /// Stands a newly placed actor upright, and a character on the ground. Scripted fields have no say yet.
    pub(in crate::world) fn settle(&mut self, id: EntityId) {
        self.build_compounds();
        self.link_joints();
        let (untouched, is_body) = (self[id].untouched_since, self[id].is_simulated());
        self.cargo.fresh.set(id, is_body);
        if self[id].is_striding() {
            self.settle_character(id);
        } else if let Some(vertical) = self.surroundings_now(id).vertical().filter(|_| self[id].is_simulated()) {
            let pilot = &mut self.actors[id].pilot;
            pilot.turn(frame::turn_toward(pilot.up, vertical, f32::MAX, pilot.heading));
        }
        self[id].untouched_since = untouched;
    }

    pub fn set_checkpoint(&mut self, id: EntityId, position: Option<Vec3>) -> Result<(), Problem> {
        let Pilot { up, heading, .. } = self.actor_or_problem(id, "have a checkpoint")?.pilot;
        let pose = Pose::from_parts(position.unwrap_or(self.pose(id).translation), frame::standing(up, heading));
        let base = self.base(id).filter(|_| position.is_none()).map(|base| (base, self.pose(base)));
        self.actors[id].checkpoint = Some(Checkpoint { pose, base });
        Ok(())
    }

    /// Puts it at rest at its checkpoint, or where it started.
    pub fn respawn(&mut self, id: EntityId) -> Result<(), Problem> {
        let checkpoint = self.actor_or_problem(id, "respawn")?.checkpoint.map(|Checkpoint { pose, base }| {
            let moved = base
                .and_then(|(base, then)| Some((self.physics.get(base)?.pose, then)))
                .filter(|(now, then)| now != then);
            moved.map_or(pose, |(now, then)| now * then.inv_mul(&pose))
        });
        let pose = checkpoint.unwrap_or_else(|| self.in_frame(self[id].parent, self.start_pose(id)));
        self.release_magnet(id);
        self.teleport(id, pose, Riders::CarriedIfNear);
        self.move_scripted_plane(id);
        self.face_as(id, pose.rotation);
        self.set_velocity(id, Vec3::ZERO);
        self.physics.set_angular(id, Vec3::ZERO);
        let before = self[id].mode;
        if self[id].is_striding() && matches!(before, Mode::Falling | Mode::Swimming) {
            self[id].mode = Mode::Walking;
        }
        self.settle(id);
        if self[id].mode != before {
            self.emit(id, EventKind::ModeChanged, Detail::Modes(self[id].mode, before));
        }
        Ok(())
    }

    fn actor_or_problem(&mut self, id: EntityId, action: &str) -> Result<&mut Actor, Problem> {
        if self.actor(id).is_none() {
            let message = format!("{} cannot {action}", self.describe(id));
            return Err(self.explain_for_copies(id, Problem::new(message, "only a body or a character can")));
        }
        Ok(&mut self.actors[id])
    }
}
