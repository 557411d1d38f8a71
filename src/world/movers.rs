//! Movers follow their paths and carry their riders, and give way when they would squeeze one. Trailers follow.

use super::World;
use super::events::{Detail, EventKind};
use super::place::Riders;
use crate::diagnostic::Problem;
use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::level::{Blocked, DEEPEST, Mode};
use crate::movement::path::{Progress, Travel};
use crate::movement::ride::Phase;

/// One driver's advance, kept until it is certain that it squeezes nobody.
pub struct Move {
    id: EntityId,
    before: Travel,
    progress: Progress,
    is_undone: bool,
}

impl World {
    pub(super) fn step_movers(&mut self) {
        let mut moves = std::mem::take(&mut self.scratch.moves);
        for index in 0..self.groups.drivers.len() {
            moves.extend(self.advance(self.groups.drivers[index]));
        }
        for step in &moves {
            if step.progress.has_jumped {
                self.put_home(step.id, Riders::CarriedIfNear);
            }
            self.drive_home(step.id);
        }
        // Each round stops a mover or lets one crush, so there is an end to them.
        while let Some((id, mover)) = self.find_rides(Phase::Movers) {
            self.relieve(id, mover, &mut moves);
        }
        self.commit_rides();
        for Move { id, progress, .. } in moves.drain(..).filter(|step| !step.is_undone) {
            progress.keys.iter().for_each(|key| self.emit(id, EventKind::PathKey, Detail::Key(key + 1)));
            if progress.has_ended
                && let Some(path) = &mut self[id].def_mut().path
            {
                path.playing = false;
            }
        }
        self.scratch.moves = moves;
    }

    fn advance(&mut self, id: EntityId) -> Option<Move> {
        let (dt, seconds) = (self.dt(), 1.0 / f64::from(self.settings.tick_rate));
        if self[id].mode == Mode::Still {
            let frame = if self[id].is_attached { self.frame_of(id) } else { Pose::IDENTITY };
            let entity = &mut self[id];
            entity.home.translation += frame.inverse_transform_vector(entity.drift) * dt;
        }
        let follows_path = self[id].follows_path();
        let entity = &mut self[id];
        let (before, mut progress) = (entity.travel, Progress::default());
        if let Some(spin) = entity.def.spin.filter(|spin| *spin != Vec3::ZERO && entity.mode != Mode::Still) {
            entity.travel.spin(spin, dt);
        }
        if let Some(path) = entity.def.path.as_ref().filter(|path| path.playing && follows_path) {
            progress = entity.travel.advance(path, seconds);
        }
        (entity.travel != before || progress.has_ended || entity.mode == Mode::Still).then_some(Move {
            id,
            before,
            progress,
            is_undone: false,
        })
    }

    /// Moves an entity over this tick to where its parent, path and spin put it.
    fn drive_home(&mut self, id: EntityId) {
        self.drive(id, self.pose_at_home(id));
    }

    fn drive(&mut self, id: EntityId, pose: Pose) {
        self.physics.drive(id, pose);
        self.follow_up(id);
    }

    /// Brings an entity's field, and all that is attached to it, to where it now is.
    pub(super) fn follow_up(&mut self, id: EntityId) {
        self.fields.move_to(id, &self.physics[id].pose);
        if !self.groups.waters.is_empty() && self[id].def.water.is_some() {
            self.fields.disturb(Some(self.physics[id].swept_bounds()));
        }
        for index in 0..self[id].attached.len() {
            self.drive_home(self[id].attached[index]);
        }
    }

    /// Deals with `mover` leaving the character `id` no room.
    fn relieve(&mut self, id: EntityId, mover: EntityId, moves: &mut [Move]) {
        let place_of = |driver: EntityId| moves.binary_search_by_key(&driver, |step| step.id).ok();
        let driver =
            self.ancestors(mover).filter_map(place_of).find(|at| !moves[*at].is_undone).map(|at| &mut moves[at]);
        let response = driver.as_ref().map(|step| &self[step.id]).map(|driver| match (&driver.def.path, driver.mode) {
            (_, Mode::Still) => Blocked::Crush,
            (Some(path), Mode::MovingBrush) => path.blocked,
            _ => Blocked::Stop,
        });
        match (driver, response) {
            (Some(step), Some(response @ (Blocked::Stop | Blocked::Reverse))) => {
                step.is_undone = true;
                // Or else it would coast on into the character.
                self.crate_between(id, mover).into_iter().for_each(|body| self.physics.set_velocity(body, Vec3::ZERO));
                self[step.id].travel =
                    Travel { is_reversed: step.before.is_reversed != (response == Blocked::Reverse), ..step.before };
                self.drive_home(step.id);
            }
            (_, response) => self.crush(id, mover, response.is_some()),
        }
    }

    pub fn move_to_key(&mut self, id: EntityId, key: f64) -> Result<(), Problem> {
        let Some(path) = &self[id].def.path else {
            return Err(Problem::new(format!("{} has no path", self.describe(id)), "give it one in the level"));
        };
        if key.fract() != 0.0 || key < 1.0 || key > path.keys.len() as f64 {
            return Err(Problem::new(
                format!("there is no key {key}"),
                format!("this path's keys count from 1 to {}", path.keys.len()),
            ));
        }
        self[id].travel.goal = Some(key as usize - 1);
        self[id].def_mut().path.iter_mut().for_each(|path| path.playing = true);
        Ok(())
    }

    /// What a trailer follows, while that lives.
    pub(super) fn leader(&self, id: EntityId) -> Option<EntityId> {
        let follow = self[id].def.follow.as_ref().filter(|_| self[id].mode == Mode::Trailer)?;
        self.resolve(id, &follow.owner.0).filter(|owner| self.get(*owner).is_some())
    }

    /// Leaders go first, so that a chain of trailers has no lag either.
    pub(super) fn place_trailers(&mut self, is_teleport: bool) {
        let mut order = std::mem::take(&mut self.scratch.order);
        let next = |id: &EntityId| self.leader(self.ancestors(*id).last()?);
        order.extend(
            self.groups.trailers.iter().map(|id| (std::iter::successors(Some(*id), next).take(DEEPEST).count(), *id)),
        );
        order.sort_unstable();
        for (_, id) in order.drain(..) {
            let Some((leader, follow)) = self.leader(id).zip(self[id].def.follow.as_ref()) else { continue };
            let (owner, own) = (&self.physics[leader], self.pose(id));
            let position = owner.pose.transform_point(follow.local_offset) + follow.offset;
            let pose =
                Pose::from_parts(position, if follow.same_rotation { owner.pose.rotation } else { own.rotation });
            // When its owner has been teleported, so has it.
            let was_at = owner.previous.transform_point(follow.local_offset) + follow.offset;
            if pose != own && (is_teleport || was_at.distance(own.translation) > 1.0) {
                self.jump_to(id, pose, Riders::CarriedIfNear);
            } else if pose != own {
                self.drive(id, pose);
            }
        }
        self.scratch.order = order;
    }
}
