//! Whether there is room for what a mover pushes, through any chain of bodies and characters.

use super::{Capsule, Object, Physics, Relation, Role, SKIN, Vicinity};
use crate::geometry::{BoundingVolume, Geometry, Vec3, frame};
use crate::id::EntityId;
use rapier3d::prelude::{ContactManifold, ContactPair};
use smallvec::SmallVec;
use std::sync::Arc;

/// Something gives way only if this share of a push is left once its walls have turned it.
const SLIDES: f32 = 0.1;
/// The same for a body that is already being pressed into its mover, since friction has then locked it.
const SLIDES_FREELY: f32 = 0.8;
/// A body is truly trapped once it is this deep in a mover, in metres. Until then it may yet tip or roll out.
const TRAPPED: f32 = 0.03;
/// Pushes smaller than this, in metres, are rounding.
const NEGLIGIBLE: f32 = 1e-4;
/// The most things that one push is followed through. A larger heap is taken to give way.
const LONGEST_SEARCH: u32 = 64;

/// One thing pushing another, in this tick.
#[derive(Clone, Copy)]
pub struct Shove {
    pub by: EntityId,
    pub id: EntityId,
    pub direction: Vec3,
    pub depth: f32,
}

/// A shove for which there is no room.
pub struct Jam {
    /// From the first shove to the one against what will not move.
    pub chain: SmallVec<[Shove; 4]>,
}

/// What one thing touches, or nearly.
#[derive(Clone, Copy)]
struct Neighbour {
    id: EntityId,
    /// Away from the neighbour.
    normal: Vec3,
    gap: f32,
}

/// One search for room.
pub struct Squeeze<'a> {
    physics: &'a Physics,
    scratch: &'a mut Vicinity,
    /// How far characters must go to make that room.
    pub moves: &'a mut Vec<(EntityId, Vec3)>,
    chain: SmallVec<[EntityId; 8]>,
    visits: u32,
    least_slide: f32,
}

impl<'a> Squeeze<'a> {
    pub fn new(physics: &'a Physics, scratch: &'a mut Vicinity, moves: &'a mut Vec<(EntityId, Vec3)>) -> Self {
        Self { physics, scratch, moves, chain: SmallVec::new(), visits: 0, least_slide: SLIDES }
    }

    /// Follows a mover's shove of a character, as far as it reaches another character or a body.
    pub fn through_character(&mut self, shove: Shove) -> Option<Jam> {
        if shove.depth <= NEGLIGIBLE {
            return None;
        }
        let region = self.physics[shove.id].bounds().loosened(shove.depth * 2.0 + SKIN * 2.0);
        let mut is_alone = true;
        self.physics.obstacles_within(&region, |other| is_alone &= other.id == shove.id || !other.can_be_shoved());
        (!is_alone).then(|| self.start(shove, SLIDES)).flatten()
    }

    /// Finds a body that a mover has left no room. With nobody in the chain, the body must be truly trapped.
    /// `is_anyone_near_a_body` spares the search where nobody can be.
    pub fn through_bodies(&mut self, is_anyone_near_a_body: impl Fn() -> bool) -> Option<Jam> {
        let (physics, may_hold_anyone) = (self.physics, std::cell::LazyCell::new(is_anyone_near_a_body));
        let movers = physics.moving.iter().map(|slot| &physics.objects[*slot as usize]);
        for mover in movers.filter(|it| it.traits.role == Role::Mover && it.collider.is_some() && it.has_moved()) {
            for (shove, sunk) in self.shoves_by(mover) {
                let most = physics[shove.id].geometry.as_ref().map_or(TRAPPED, |it| TRAPPED.min(it.core / 2.0));
                let is_trapped = sunk > most;
                if !is_trapped && !*may_hold_anyone {
                    continue;
                }
                let jam = self.start(shove, if sunk - shove.depth > most { SLIDES_FREELY } else { SLIDES });
                if jam.as_ref().is_some_and(|jam| is_trapped || physics.victim(jam).is_some()) {
                    return jam;
                }
            }
        }
        None
    }

    /// Each body that a mover has closed on in this tick, and how deep in it that now is.
    fn shoves_by(&mut self, mover: &Object) -> SmallVec<[(Shove, f32); 8]> {
        let (physics, mut shoves) = (self.physics, SmallVec::new());
        let mut note = |body: &Object, point: Vec3, direction: Vec3, sunk: f32| {
            let closing =
                (point - mover.previous.transform_point(mover.pose.inverse_transform_point(point))).dot(direction);
            let depth = closing.min(sunk);
            if depth > NEGLIGIBLE && body.traits.role == Role::Body && mover.relation(body) == Relation::Block {
                shoves.push((Shove { by: mover.id, id: body.id, direction, depth }, sunk));
            }
        };
        physics.visit_manifolds(mover, |body, point, normal, gap| note(body, point, -normal, -gap));
        // Rapier has no contact yet with a body that a fast mover reaches in this tick.
        physics.bodies_within(&mover.swept_bounds(), |body| {
            let Some(core) = body.core() else { return };
            let start = mover.carry(core.centre);
            let motion = core.centre - start;
            if (motion + body.velocity * physics.dt).length() > TRAPPED.min(core.radius / 2.0) {
                self.scratch.clear();
                self.scratch.add(mover, &core.at(start).swept_bounds(motion));
                if let Some(hit) = self.scratch.sweep(&core.at(start), motion) {
                    note(body, hit.point, hit.normal, -motion.dot(hit.normal) * (1.0 - hit.share) - hit.gap.max(0.0));
                }
            }
        });
        shoves
    }

    fn start(&mut self, shove: Shove, least_slide: f32) -> Option<Jam> {
        (self.visits, self.least_slide) = (0, least_slide);
        self.chain.clear();
        self.chain.push(shove.by);
        self.make_room(shove).err().map(|mut jam| {
            jam.chain.reverse();
            jam
        })
    }

    /// Returns how far the thing that is shoved must move. A jam's chain is in reverse.
    fn make_room(&mut self, shove: Shove) -> Result<Vec3, Jam> {
        self.visits += 1;
        if self.visits > LONGEST_SEARCH {
            return Ok(shove.direction * shove.depth);
        }
        let (physics, mut neighbours) = (self.physics, self.neighbours(shove));
        let (mut walls, mut worst) = (SmallVec::<[Vec3; 4]>::new(), None::<(f32, Jam)>);
        self.chain.push(shove.id);
        let room = loop {
            let slide = frame::clip(shove.direction, &walls);
            let share = slide.dot(shove.direction);
            if share < self.least_slide {
                let mut jam = worst.map_or(Jam { chain: SmallVec::new() }, |(_, jam)| jam);
                jam.chain.push(shove);
                break Err(jam);
            }
            let motion = slide * (shove.depth / share);
            let depth_in = |it: &Neighbour| -motion.dot(it.normal) - it.gap.max(0.0);
            let Some(next) = neighbours.iter().position(|it| depth_in(it) > NEGLIGIBLE.min(shove.depth / 2.0)) else {
                break Ok(motion);
            };
            let other = neighbours.remove(next);
            let onward = Shove { by: shove.id, id: other.id, direction: -other.normal, depth: depth_in(&other) };
            let moves_before = self.moves.len();
            // Only its weight moves the body that a character stands on, so one that it has sunk into is not giving way.
            let is_sunk_in_base = physics[shove.id].base == Some(other.id)
                && physics[other.id].traits.role == Role::Body
                && other.gap < -TRAPPED;
            match (physics[other.id].can_be_shoved() && !is_sunk_in_base).then(|| self.make_room(onward)) {
                Some(Ok(motion))
                    if physics[other.id].traits.is_character && physics[other.id].base != Some(shove.id) =>
                {
                    self.moves.push((other.id, motion));
                }
                Some(Ok(_)) => {}
                stuck => {
                    self.moves.truncate(moves_before);
                    walls.push(other.normal);
                    let jam = stuck.and_then(Result::err).unwrap_or(Jam { chain: [onward].into_iter().collect() });
                    let opposition = onward.direction.dot(shove.direction) + f32::from(physics.victim(&jam).is_some());
                    worst = worst.filter(|(most, _)| *most >= opposition).or(Some((opposition, jam)));
                }
            }
        };
        self.chain.pop();
        room
    }

    fn neighbours(&mut self, shove: Shove) -> SmallVec<[Neighbour; 8]> {
        let (physics, reach) = (self.physics, shove.depth * 2.0 + SKIN * 2.0);
        let (own, mut found) = (&physics[shove.id], SmallVec::<[Neighbour; 8]>::new());
        let region = own.bounds().loosened(reach);
        if let Some(core) = own.core() {
            let skin = if own.traits.is_character { SKIN } else { 0.0 };
            self.scratch.gather(physics, own, &region);
            self.scratch.near(&core, reach, |hit| {
                found.push(Neighbour { id: hit.other, normal: hit.normal, gap: hit.gap - skin })
            });
        }
        if own.traits.role == Role::Body {
            physics.visit_manifolds(own, |other, _, normal, gap| found.push(Neighbour { id: other.id, normal, gap }));
            self.scratch.clear();
            self.scratch.add(own, &region);
            for other in physics.fixtures_within(&region).filter(|other| other.traits.is_character) {
                let Some(capsule) = other.core() else { continue };
                self.scratch.near(&capsule, reach, |hit| {
                    found.push(Neighbour { id: other.id, normal: -hit.normal, gap: hit.gap - SKIN })
                });
            }
        }
        found.retain(|it| {
            let other = &physics[it.id];
            let is_projectile = other.traits.role == Role::Swept && !other.traits.is_character;
            !is_projectile && !self.chain.contains(&it.id) && own.relation(other) == Relation::Block
        });
        found
    }
}

impl Object {
    fn can_be_shoved(&self) -> bool {
        self.traits.is_character || self.traits.role == Role::Body
    }

    /// The largest capsule or ball about its centre that it fills. A ring has none.
    pub fn core(&self) -> Option<Capsule> {
        let is_filled = |it: &&Arc<Geometry>| it.collider.as_compound().is_none() || it.contains(it.centre);
        let geometry = self.geometry.as_ref().filter(is_filled)?;
        let half = geometry.collider.as_capsule().map_or(Vec3::ZERO, |it| self.pose.rotation * it.segment.b);
        Some(Capsule { centre: self.pose.transform_point(geometry.centre), half, radius: geometry.core })
    }
}

impl Physics {
    /// The shove that squeezes a character or a player, if one does.
    pub fn victim(&self, jam: &Jam) -> Option<Shove> {
        let is_someone = |it: &Object| it.traits.is_character || (it.traits.is_player && it.traits.role == Role::Body);
        jam.chain.iter().copied().find(|shove| is_someone(&self[shove.id]))
    }

    /// Visits rapier's contacts as things now stand: the other, a point, the normal toward `own`, and the gap.
    fn visit_manifolds(&self, own: &Object, mut visit: impl FnMut(&Object, Vec3, Vec3, f32)) {
        let world = &self.rapier.world;
        let ends = |pair: &ContactPair| {
            let [a, b] = [pair.collider1, pair.collider2].map(|it| world.colliders.get(it));
            Some([a?, b?].map(|collider| &self.objects[collider.user_data as usize]))
        };
        let is_active = |manifold: &&ContactManifold| !manifold.data.solver_contacts.is_empty();
        for pair in own.collider.iter().flat_map(|collider| world.narrow_phase.contact_pairs_with(*collider)) {
            for (manifold, [a, b]) in
                pair.solver_manifolds().iter().filter(is_active).filter_map(|it| Some((it, ends(pair)?)))
            {
                let Some(point) = manifold.points.iter().min_by(|a, b| a.dist.total_cmp(&b.dist)) else { continue };
                let on_a = a.pose * manifold.subshape_pos1().map_or(point.local_p1, |part| *part * point.local_p1);
                let on_b = b.pose * manifold.subshape_pos2().map_or(point.local_p2, |part| *part * point.local_p2);
                let (normal, gap) = (manifold.data.normal, (on_b - on_a).dot(manifold.data.normal));
                if a.id == own.id { visit(b, on_a, -normal, gap) } else { visit(a, on_b, normal, gap) }
            }
        }
    }
}
