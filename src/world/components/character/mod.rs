//! Runs characters through `movement`, and turns what happened into events.

mod momentum;
mod riding;

pub use riding::{Blockage, commit_rides, crush, find_rides, leave_riders_in_place};

use super::prelude::*;
use crate::geometry::{Aabb, BoundingVolume, Build, Shape, frame};
use crate::gravity::Scripted;
use crate::level::Character;
use crate::movement::{Footing, Outcome, Pilot, Plane, Stride, Surroundings, Walker, projectile, recover, ride};
use crate::physics::Capsule;
use crate::store::Scratch;
use std::cell::RefCell;

/// A script's move is taken in at most this many strides, each of a third of its radius if that is enough.
const MOST_STRIDES: f32 = 750.0;

#[derive(Clone, Default)]
pub struct Characters {
    /// For each character, in whatever mode, and each projectile.
    walkers: ById<Walker>,
    pub(in crate::world) striding: Group,
    rides: Scratch<riding::Rides>,
    /// The `enclosures` from before an edit.
    enclosed: Scratch<Vec<(EntityId, EntityId)>>,
}

impl std::ops::Index<EntityId> for Characters {
    type Output = Walker;

    fn index(&self, id: EntityId) -> &Walker {
        &self.walkers[id]
    }
}

impl std::ops::IndexMut<EntityId> for Characters {
    fn index_mut(&mut self, id: EntityId) -> &mut Walker {
        &mut self.walkers[id]
    }
}

impl Characters {
    pub(super) fn face_as(&mut self, id: EntityId, pilot: &Pilot) {
        let Some(walker) = self.walkers.get_mut(id) else { return };
        walker.facing = pilot.heading;
        if walker.footing.is_none() {
            walker.vertical = pilot.up;
        }
    }

    pub fn stop_walking(&mut self, id: EntityId) {
        if let Some(walker) = self.walkers.get_mut(id) {
            walker.walk = Vec3::ZERO;
        }
    }
}

impl Component for Characters {
    const KEYS: Keys = keys![character, gravity_scale];
    const READINGS: &[Reading] = &[Reading::new("crouching", Kind::Bool, "", "Whether a character is crouching.")];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        matches!(path, ["crouching"]).then(|| world.walker(entity.id).is_some_and(|it| it.is_crouching).into())
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        match stage {
            Settle::BeforeEdit => *world.characters.enclosed = enclosures(world),
            Settle::AfterEdit => free_the_buried(world),
            _ => {}
        }
    }

    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        if change.new.is_none() {
            for rider in world.physics.riders(id) {
                leave_base(world, rider);
            }
        }
        let is_swept = change.new.is_some_and(|def| def.character.is_some() || world[id].mode == Mode::Projectile);
        match (world.characters.walkers.contains(id), is_swept) {
            (false, false) => return,
            (false, true) => world.characters.walkers.insert(id, Walker::new(&world.actors[id].pilot)),
            (true, false) => {
                momentum::wake_base(world, world.physics[id].base);
                world.characters.walkers.remove(id);
                world.physics.set_base(id, None);
            }
            (true, true) if change.is_reshaped() && world.characters[id].is_crouching => fit_capsule(world, id),
            (true, true) => {}
        }
        if is_swept && change.changes(|def| def.character.map(|it| it.plane)) {
            world.characters[id].plane_point = world.pose(id).translation;
        }
        if change.changes(|def| (def.gravity_scale, def.character.map(|it| (it.mass, it.weight)))) {
            momentum::wake_base(world, world.physics[id].base);
        }
        world.characters.striding.set(id, is_swept && world.entities[id].is_striding());
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Sweeps => {
                for index in 0..world.characters.striding.len() {
                    let sensed = &world.actors.sensed[index];
                    step_character(world, sensed.id, sensed.surroundings);
                }
            }
            Phase::Follow => {
                if world.physics.awake_count() > 0 {
                    for id in world.characters.striding.members() {
                        momentum::take_knocks(world, id);
                    }
                }
                if riding::find_rides(world, ride::Phase::Bodies).is_none() && riding::commit_rides(world) {
                    carrier::bring_along_what_is_carried(world);
                }
            }
            _ => {}
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { walkers, striding: _, rides: _, enclosed: _ } = self;
        hashes.table(walkers, Walker::digest);
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.walkers.unshared_bytes(&other.walkers) + self.striding.unshared_bytes(&other.striding)
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        let Move::Teleported(riders) = how else { return };
        if world.physics[id].traits.is_obstacle() {
            for rider in world.physics.riders(id) {
                riding::bring_rider(world, rider, &world.pose(id), riders);
            }
        }
        // An edit moves its start, and so its plane.
        if world.physics[id].traits.is_character
            && (riders == Riders::Carried || world[id].untouched_since == Some(world.tick))
        {
            world.characters[id].plane_point = world.pose(id).translation;
        }
    }
}

impl World {
    pub fn walker(&self, id: EntityId) -> Option<&Walker> {
        self.characters.walkers.get(id)
    }

    pub fn capsule(&self, id: EntityId) -> Capsule {
        match (&self[id].def.character, self.walker(id)) {
            (Some(settings), Some(walker)) => {
                walker.capsule(settings, self.pose(id).rotation * Vec3::Y, self.physics[id].position())
            }
            _ => projectile::capsule(&self.physics[id], Vec3::ZERO),
        }
    }
}

/// Gives a character the capsule of its present stance.
fn fit_capsule(world: &mut World, id: EntityId) {
    let Some(settings) = world[id].def.character else { return };
    let shape = Shape::Capsule { radius: settings.radius, height: world.characters[id].height(&settings) };
    if let Ok(geometry) = world.level.assets.geometry(&shape, Build::Scenery) {
        world.physics.configure(id, world.physics[id].traits, Some(geometry));
    }
}

/// Takes a newly placed character out of whatever it is in, and stands it on the ground.
pub fn settle_character(world: &mut World, id: EntityId) {
    unbury(world, id, &[]);
    let (_, pose, velocity) = stride(world, id, actor::surroundings_now(world, id), 0.0, |stride| stride.settle());
    pose::jump_to(world, id, pose, Riders::CarriedIfNear);
    world.physics.set_velocity(id, velocity);
}

fn settings_of(world: &World, id: EntityId) -> Character {
    world[id].def.character.unwrap_or_default()
}

pub fn plane_of(world: &World, id: EntityId) -> Option<Plane> {
    let normal = world[id].def.character.as_ref()?.plane?.normalize();
    Some(Plane { point: world.characters[id].plane_point, normal })
}

/// Puts a plane that a script has given through where its character now is. It is a section's, and not the level's.
pub fn move_scripted_plane(world: &mut World, id: EntityId) {
    let plane = |def: &EntityDef| def.character?.plane;
    if plane(&world[id].def).is_some() && world.placement(id).is_some_and(|it| plane(&it.def).is_none()) {
        world.characters[id].plane_point = world.pose(id).translation;
    }
}

/// Lets `act` move a character, and keeps the result. It may go `farther` than one tick would take it.
fn stride(
    world: &mut World,
    id: EntityId,
    surroundings: Surroundings,
    farther: f32,
    act: impl FnOnce(&mut Stride),
) -> (Outcome, Pose, Vec3) {
    let (settings, dt, capsule, plane) = (settings_of(world, id), world.dt(), world.capsule(id), plane_of(world, id));
    let (object, mode) = (&world.physics[id], world.entities[id].mode);
    let (mut position, mut velocity, mut surroundings) = (object.position(), object.velocity, surroundings);
    if let Some(plane) = plane {
        (position, velocity) = (plane.nearest(position), plane.flatten(velocity));
        (surroundings.gravity, surroundings.wind) =
            (plane.flatten(surroundings.gravity), plane.flatten(surroundings.wind));
    }
    let intent = actor::intent(world, id, surroundings.vertical().unwrap_or(world.characters[id].vertical));
    let (walker, pilot, base) = (&mut world.characters[id], &mut world.actors[id].pilot, object.base);
    let belt = base.map_or(0.0, |base| world.physics[base].traits.surface_velocity.length());
    let region = walker.reach(&settings, &capsule.at(position), velocity, &surroundings, dt);
    world.vicinity.gather(&world.physics, object, &region.loosened(belt * dt + farther * 2.5));
    let mut stride = Stride {
        walker,
        pilot,
        settings: &settings,
        around: &world.vicinity,
        surroundings,
        intent,
        mode,
        plane,
        position,
        velocity,
        dt,
        outcome: Outcome::default(),
        flat_enough: Stride::flat_enough(&settings),
    };
    act(&mut stride);
    let Stride { outcome, mode, position, velocity, .. } = stride;
    let velocity = plane.map_or(velocity, |plane| plane.flatten(velocity));
    walker.walk = plane.map_or(walker.walk, |plane| plane.flatten(walker.walk));
    if !outcome.is_idle {
        walker.footing = outcome.ground.map(|ground| {
            let base_pose = world.physics[ground.other].pose;
            Footing { base: ground.other, anchor: base_pose.inverse_transform_point(position), base_pose }
        });
    }
    let pose = Pose::from_parts(position, walker.rotation(pilot));
    if world[id].mode != mode {
        world[id].mode = mode;
    }
    world.physics.set_base(id, outcome.ground.map(|ground| ground.other));
    if base != world.physics[id].base {
        momentum::wake_base(world, base);
    }
    (outcome, pose, velocity)
}

fn step_character(world: &mut World, id: EntityId, surroundings: Surroundings) {
    let (mode, was_crouching) = (world[id].mode, world.characters[id].is_crouching);
    if world.characters[id].is_pinned {
        world.characters[id].is_pinned = false;
        leave_base(world, id);
    }
    actor::keep_course(world, id, world.characters[id].vertical, &surroundings);
    let (old_base, old_walk) = (world.physics[id].base, world.characters[id].walk);
    let (outcome, pose, mut velocity) = stride(world, id, surroundings, 0.0, |stride| stride.run());
    velocity -= momentum::tread_on_base(world, id, &outcome, old_base, old_walk);
    velocity += momentum::push_bodies(world, id, &outcome);
    momentum::weigh_on_base(world, id, &outcome, &surroundings);
    world.physics.place(id, pose, velocity);
    world.physics.check_touches_of(id);
    world.physics.report_contacts(id, &outcome.contacts);
    if was_crouching != world.characters[id].is_crouching {
        fit_capsule(world, id);
    }
    if outcome.is_buried {
        unbury(world, id, &[]);
    }
    magnet::note_magnetic_touches(world, id, &outcome.contacts);
    if outcome.has_jumped {
        magnet::jumped(world, id);
    }
    for wall in &outcome.new_walls {
        world.emit(id, EventKind::HitWall, Detail::Contact(*wall));
    }
    if let Some(ground) = outcome.ground
        && outcome.has_landed
    {
        world.emit(id, EventKind::Landed, Detail::Contact(ground));
    }
    if world[id].mode != mode {
        world.emit(id, EventKind::ModeChanged, Detail::Modes(world[id].mode, mode));
    }
}

/// Sweeps a character by `offset`, in strides short enough to take stairs. Along the ground, they bend as up does.
pub fn shift_character(cell: &RefCell<World>, id: EntityId, offset: Vec3, scripted: Scripted) {
    let strides = (offset.length() / (settings_of(&cell.borrow(), id).radius / 3.0)).ceil().min(MOST_STRIDES);
    let mut part = offset / strides;
    for _ in 0..strides as u32 {
        let gravity = cell.borrow().pull_on(id, scripted).gravity;
        let (world, surroundings) = (&mut *cell.borrow_mut(), Surroundings { gravity, ..Surroundings::default() });
        let (outcome, pose, _) = stride(world, id, surroundings, part.length(), |stride| part = stride.shift(part));
        world.physics.shift(id, pose);
        for wall in &outcome.new_walls {
            world.emit(id, EventKind::HitWall, Detail::Contact(*wall));
        }
    }
    let world = &mut *cell.borrow_mut();
    world[id].untouched_since = None;
    pose::follow_up(world, id);
}

/// Puts a character that is told to walk on the ground if there is any, or else lets it fall.
pub fn stand(world: &mut World, id: EntityId) {
    if world.physics[id].base.is_none() {
        let (_, pose, velocity) = stride(world, id, actor::surroundings_now(world, id), 0.0, |stride| stride.stand());
        world.physics.teleport(id, pose);
        world.physics.set_velocity(id, velocity);
    }
}

fn unbury(world: &mut World, id: EntityId, volumes: &[EntityId]) {
    let (capsule, pose) = (world.capsule(id), world.pose(id));
    let up = world.actors[id].pilot.up;
    let place = recover::free_place(&world.physics, &world.physics[id], capsule, up, volumes, &mut world.vicinity);
    if let Some(position) = place.filter(|place| *place != pose.translation) {
        pose::teleport(world, id, Pose::from_parts(position, pose.rotation), Riders::CarriedIfNear);
    }
}

/// Each steered actor with each solid mesh that it is inside. Being inside one is allowed; being engulfed is not.
fn enclosures(world: &World) -> Vec<(EntityId, EntityId)> {
    let mut found = Vec::new();
    for &id in world.characters.striding.iter().chain(world.bodies.steered.iter()) {
        let centre = world.physics[id].position();
        let region = Aabb::new(centre, centre);
        let meshes = world.physics.fixtures_within(&region).filter(|other| {
            let shell = other.geometry.as_ref().filter(|it| it.is_shell() && it.build != Build::Hollow);
            shell.is_some_and(|shell| shell.contains(other.pose.inverse_transform_point(centre)))
        });
        found.extend(meshes.map(|other| (id, other.id)));
    }
    found
}

/// Takes whoever an edit has buried to the nearest room.
fn free_the_buried(world: &mut World) {
    let (before, now) = (std::mem::take(&mut *world.characters.enclosed), enclosures(world));
    for id in world.characters.striding.members().chain(world.bodies.steered.members()) {
        let newly = now.iter().filter(|pair| pair.0 == id && !before.contains(pair));
        if world[id].untouched_since != Some(world.tick) {
            unbury(world, id, &newly.map(|(_, mesh)| *mesh).collect::<Vec<_>>());
        }
    }
}

pub fn leave_base(world: &mut World, id: EntityId) {
    if world.characters.walkers.get_mut(id).and_then(|walker| walker.footing.take()).is_some() {
        world.actors[id].pilot.airborne_for = f32::MAX;
        momentum::wake_base(world, world.physics[id].base);
        world.physics.set_base(id, None);
    }
}

/// Sets a character's velocity. It stays on the ground unless that lifts it.
pub fn launch(world: &mut World, id: EntityId, velocity: Vec3) {
    let (object, vertical) = (&world.physics[id], world.characters[id].vertical);
    let base = object.base.and_then(|base| world.physics.get(base));
    let relative =
        velocity - base.map_or(Vec3::ZERO, |base| base.velocity_at(object.position()) + base.belt_velocity(vertical));
    // Walking up a slope has some upward speed of its own, and scaling that is no jump.
    let is_lifted = relative.dot(vertical) > 1e-3 && (velocity - object.velocity).dot(vertical) > 1e-3;
    let walker = &mut world.characters[id];
    (walker.walk, walker.is_rising) = (frame::flatten(relative, vertical), false);
    if is_lifted {
        leave_base(world, id);
    }
    world.physics.set_velocity(id, velocity);
}
