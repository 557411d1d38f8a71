//! What bodies, characters, projectiles and players share: they are pulled, steered and respawned.

mod pull;
mod steering;
mod stick;

pub use pull::{clinger, nearest_on, surroundings_now, walking_up_at};
pub use steering::{intent, keep_course};

use super::prelude::*;
use crate::digest::Digest;
use crate::geometry::{Quat, frame};
use crate::gravity::{EnclosingFields, Nearby, Scripted};
use crate::level::schema::TRIPLE;
use crate::movement::Pilot;
use crate::store::Scratch;
use pull::Sensed;

#[derive(Clone)]
pub struct Actor {
    /// The fields that hold it.
    pub enclosing: EnclosingFields,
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

impl Component for Actors {
    const KEYS: Keys = keys![player, gravity_scale, tags, body, character];
    const READINGS: &[Reading] = &[
        Reading::new(
            "heading",
            TRIPLE,
            "",
            "Where the stick's forward takes it. A character's or a body's can be set.",
        )
        .writable(),
        Reading::new("gravity", TRIPLE, "m/s²", "What pulls it here, with wind, `gravity_scale` and its magnet."),
    ];
    const LEVEL_READINGS: &[Reading] =
        &[Reading::new("player", Kind::Optional(&Kind::Entity), "", "The first entity with `player: true`.")];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, scripted, .. }: &Query) -> Option<Answer> {
        let (id, pilot) = (entity.id, || world.actor(entity.id).map(|actor| &actor.pilot));
        let triple = match path {
            ["up"] if entity.mode == Mode::Rolling => pilot()?.up,
            ["forward"] if entity.mode == Mode::Rolling => pilot()?.heading,
            ["right"] if entity.mode == Mode::Rolling => pilot()?.heading.cross(pilot()?.up),
            ["heading"] => pilot().map_or(world.pose(id).rotation * Vec3::NEG_Z, |pilot| pilot.heading),
            ["gravity"] => world.pull_on(id, scripted).total(),
            _ => return None,
        };
        Some(triple.into())
    }

    fn read_level(world: &World, key: &str) -> Option<Answer> {
        (key == "player").then(|| world.player().into())
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        matches!(path, ["heading"]).then(|| steering::set_heading(world, id, value.triple().unwrap_or_default()))
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        if let Settle::Rest(ids) = stage {
            for &id in ids {
                if world.actor(id).is_some() {
                    come_to_rest(world, id);
                }
            }
        }
    }

    fn sense(world: &std::cell::RefCell<World>, scripted: Scripted) {
        pull::sense_all(world, scripted);
    }

    fn mentions(&self, found: &mut Vec<EntityId>) {
        found.extend(self.states.iter().flat_map(|(_, actor)| &actor.enclosing));
    }

    fn sync(world: &mut World, change: &Transition) {
        let (id, entity, actors) = (change.id, &world.entities[change.id], &mut world.actors);
        let is_actor = change.new.is_some() && entity.is_actor();
        match (actors.states.contains(id), is_actor) {
            (false, false) => return,
            (false, true) => {
                let (enclosing, pilot) = (EnclosingFields::new(), Pilot::new(world.physics[id].pose.rotation));
                actors.states.insert(id, Actor { enclosing, felt: Vec3::ZERO, hint: 0, pilot, checkpoint: None });
            }
            (true, false) => drop(actors.states.remove(id)),
            (true, true) => {}
        }
        actors.players.set(id, is_actor && entity.def.player);
        actors.others.set(id, is_actor && entity.is_enabled && !entity.is_striding() && !entity.is_simulated());
        if is_actor && change.old.is_some() && change.changes(|def| (def.gravity_scale, &def.tags)) {
            world.physics.wake(id);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Pull => {
                let sensed = std::mem::take(&mut world.actors.sensed);
                for sensed in sensed.iter() {
                    pull::remember(world, sensed);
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

fn digest_actor(Actor { enclosing, felt, hint: _, pilot, checkpoint }: &Actor, digest: &mut Digest) {
    pilot.digest(digest.vector(*felt));
    for field in enclosing {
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
}

pub fn impulse(world: &mut World, id: EntityId, impulse: Vec3) -> Result<(), Problem> {
    if !world[id].is_free() {
        let message = format!("{} is not moved by impulses", world.describe(id));
        let hint = "only a body, a character or a projectile is; set `velocity` instead";
        return Err(world.explain_for_copies(id, Problem::new(message, hint)));
    }
    pose::set_velocity(world, id, world.velocity(id) + impulse / world.physics[id].traits.mass);
    Ok(())
}

pub fn steer(world: &mut World, id: EntityId, direction: Vec3) -> Result<(), Problem> {
    steerable(world, id, "be steered")?;
    journey::cancel(world, id);
    world.actors[id].pilot.steering = direction.clamp_length_max(1.0);
    Ok(())
}

pub fn jump(world: &mut World, id: EntityId) -> Result<(), Problem> {
    steerable(world, id, "jump")?.ask_jump(true);
    Ok(())
}

pub fn crouch(world: &mut World, id: EntityId, is_crouching: bool) -> Result<(), Problem> {
    steerable(world, id, "crouch")?.is_told_to_crouch = is_crouching;
    Ok(())
}

fn steerable<'a>(world: &'a mut World, id: EntityId, action: &str) -> Result<&'a mut Pilot, Problem> {
    if world[id].is_simulated() && world[id].mode == Mode::Falling {
        return Err(Problem::new(
            format!("{} cannot {action} while it only falls", world.describe(id)),
            "set its `mode` to \"rolling\"",
        ));
    }
    Ok(&mut actor_or_problem(world, id, action)?.pilot)
}

pub fn face_as(world: &mut World, id: EntityId, rotation: Quat) {
    if let Some(actor) = world.actors.states.get_mut(id) {
        let Pilot { up, heading, .. } = Pilot::new(rotation);
        (actor.pilot.up, actor.pilot.heading) = (up.normalize(), frame::level(heading, up.normalize()));
        actor.pilot.goal = None;
        world.characters.face_as(id, &actor.pilot);
    }
}

/// Stands a newly placed actor upright, and a character on the ground. Scripted fields have no say yet.
fn come_to_rest(world: &mut World, id: EntityId) {
    compound::build_compounds(world);
    joint::link_joints(world);
    let (untouched, is_body) = (world[id].untouched_since, world[id].is_simulated());
    world.cargo.fresh.set(id, is_body);
    if world[id].is_striding() {
        character::settle_character(world, id);
    } else if let Some(vertical) = pull::surroundings_now(world, id).vertical()
        && world[id].is_simulated()
    {
        let pilot = &mut world.actors[id].pilot;
        pilot.turn(frame::turn_toward(pilot.up, vertical, f32::MAX, pilot.heading));
    }
    world[id].untouched_since = untouched;
}

pub fn set_checkpoint(world: &mut World, id: EntityId, position: Option<Vec3>) -> Result<(), Problem> {
    let Pilot { up, heading, .. } = actor_or_problem(world, id, "have a checkpoint")?.pilot;
    let pose = Pose::from_parts(position.unwrap_or(world.pose(id).translation), frame::standing(up, heading));
    let base = world.base(id).filter(|_| position.is_none()).map(|base| (base, world.pose(base)));
    world.actors[id].checkpoint = Some(Checkpoint { pose, base });
    Ok(())
}

/// Puts it at rest at its checkpoint, or where it started.
pub fn respawn(world: &mut World, id: EntityId) -> Result<(), Problem> {
    let checkpoint = actor_or_problem(world, id, "respawn")?.checkpoint.map(|Checkpoint { pose, base }| {
        let moved =
            base.and_then(|(base, then)| Some((world.physics.get(base)?.pose, then))).filter(|(now, then)| now != then);
        moved.map_or(pose, |(now, then)| now * then.inv_mul(&pose))
    });
    let pose = checkpoint.unwrap_or_else(|| world.in_frame(world[id].parent, placing::start_pose(world, id)));
    magnet::release_magnet(world, id);
    pose::teleport(world, id, pose, Riders::CarriedIfNear);
    character::move_scripted_plane(world, id);
    face_as(world, id, pose.rotation);
    pose::set_velocity(world, id, Vec3::ZERO);
    world.physics.set_angular(id, Vec3::ZERO);
    let before = world[id].mode;
    if world[id].is_striding() && matches!(before, Mode::Falling | Mode::Swimming) {
        world[id].mode = Mode::Walking;
    }
    come_to_rest(world, id);
    if world[id].mode != before {
        world.emit(id, EventKind::ModeChanged, Detail::Modes(world[id].mode, before));
    }
    Ok(())
}

fn actor_or_problem<'a>(world: &'a mut World, id: EntityId, action: &str) -> Result<&'a mut Actor, Problem> {
    if world.actor(id).is_none() {
        let message = format!("{} cannot {action}", world.describe(id));
        return Err(world.explain_for_copies(id, Problem::new(message, "only a body or a character can")));
    }
    Ok(&mut world.actors[id])
}
