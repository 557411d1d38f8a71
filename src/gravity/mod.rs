//! Fields, priorities and magnets' pull: from a position to an acceleration and the reason for it.

mod explain;
mod field;
pub mod lint;
mod lookup;
pub mod magnet;

pub use explain::Verdict;
pub use field::PlacedField;
pub use lookup::Nearby;

use crate::geometry::{Aabb, BoundingVolume, Index, Pose, Vec3};
use crate::id::EntityId;
use crate::level::{Field, Text, Ties};
use crate::store::Slots;
use field::Reading;
use smallvec::SmallVec;

/// Gives the direction of a scripted field at a point. It may only read.
pub type Scripted<'a> = &'a dyn Fn(EntityId, Vec3) -> Vec3;

/// What is being pulled.
#[derive(Default)]
pub struct Subject<'a> {
    pub id: Option<EntityId>,
    pub tags: &'a [Text],
    /// Speeds up the next search of a mesh.
    pub hint: u32,
    /// Speeds up the next search among the fields.
    pub nearby: Option<&'a mut Nearby>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pull {
    /// What a character stands against.
    pub gravity: Vec3,
    pub wind: Vec3,
    /// The field with the greatest share. `None` where the level's own gravity has it.
    pub winner: Option<EntityId>,
}

impl Pull {
    pub fn total(&self) -> Vec3 {
        self.gravity + self.wind
    }

    pub fn scaled(self, scale: f32) -> Self {
        Self { gravity: self.gravity * scale, wind: self.wind * scale, ..self }
    }
}

pub type EnclosingFields = SmallVec<[EntityId; 6]>;

#[derive(Clone)]
pub struct Fields {
    /// By entity slot.
    slots: Slots<PlacedField>,
    bounded: Index,
    unbounded: Vec<u32>,
    scripted: usize,
    pub base: Vec3,
    pub ties: Ties,
    /// Covers everywhere that gravity may have changed since it was last taken.
    disturbed: Option<Aabb>,
}

const EVERYWHERE: Aabb = Aabb { mins: Vec3::splat(-f32::MAX), maxs: Vec3::splat(f32::MAX) };

impl Fields {
    pub fn new(base: Vec3, ties: Ties) -> Self {
        Self {
            slots: Slots::default(),
            bounded: Index::deferred(),
            unbounded: Vec::new(),
            scripted: 0,
            base,
            ties,
            disturbed: None,
        }
    }

    /// Call once, after adding the level's own fields.
    pub fn build(&mut self) {
        self.bounded.build();
    }

    pub fn get(&self, id: EntityId) -> Option<&PlacedField> {
        self.slots.get(id.index()).filter(|field| field.id == id)
    }

    /// Whether a subject's `nearby` list would be used.
    pub fn are_many(&self) -> bool {
        self.bounded.still_count() >= lookup::WORTH_LISTS
    }

    pub fn iter(&self) -> impl Iterator<Item = &PlacedField> {
        self.slots.iter()
    }

    pub fn set_rules(&mut self, base: Vec3, ties: Ties) {
        (self.base, self.ties, self.disturbed) = (base, ties, Some(EVERYWHERE));
    }

    pub fn insert(&mut self, field: PlacedField) {
        let id = field.id;
        let reach = (field.bounds(), field.is_scripted());
        if self.get(id).is_some_and(|old| (old.bounds(), old.is_scripted()) == reach) {
            self.slots[id.index()] = field;
            return self.disturb(reach.0);
        }
        self.remove(id);
        match field.bounds() {
            Some(bounds) => self.bounded.set(id.slot, bounds),
            None => self.unbounded.push(id.slot),
        }
        self.disturb(field.bounds());
        self.scripted += usize::from(field.is_scripted());
        self.slots.insert(id.index(), field);
    }

    /// For a change, of strength say, that leaves `source`, `range` and `within` as they were.
    pub fn retune(&mut self, id: EntityId, def: &Field) {
        let field = &mut self.slots[id.index()];
        field.retune(def);
        let bounds = field.bounds();
        self.disturb(bounds);
    }

    pub fn remove(&mut self, id: EntityId) {
        let Some(field) = self.slots.remove(id.index()) else { return };
        self.bounded.remove(id.slot);
        self.unbounded.retain(|slot| *slot != id.slot);
        self.scripted -= usize::from(field.is_scripted());
        self.disturb(field.bounds());
    }

    /// Does nothing for an entity with no field.
    pub fn move_to(&mut self, id: EntityId, pose: &Pose) {
        if self.get(id).is_none_or(|field| field.pose == *pose) {
            return;
        }
        let field = &mut self.slots[id.index()];
        let before = field.bounds();
        field.move_to(pose);
        let after = field.bounds();
        if let Some(bounds) = after {
            self.bounded.set(id.slot, bounds);
        }
        self.disturb(before.zip(after).map(|(before, after)| before.merged(&after)));
    }

    pub fn switch(&mut self, id: EntityId, is_on: bool) {
        if self.get(id).is_some_and(|field| field.is_on != is_on) {
            let field = &mut self.slots[id.index()];
            field.is_on = is_on;
            let bounds = field.bounds();
            self.disturb(bounds);
        }
    }

    /// Has the sleeping bodies in a region, or with `None` everywhere, check what pulls them.
    pub fn disturb(&mut self, region: Option<Aabb>) {
        let region = region.unwrap_or(EVERYWHERE);
        self.disturbed = Some(self.disturbed.map_or(region, |known| known.merged(&region)));
    }

    /// Where sleeping bodies must be checked. A script can change its mind at any time.
    pub fn take_disturbed(&mut self) -> Option<Aabb> {
        let disturbed = self.disturbed.take();
        if self.scripted > 0 { Some(EVERYWHERE) } else { disturbed }
    }

    /// The pull at `point`. With `holders`, also lists every field that holds the point, winning or not, in order.
    pub fn sample(
        &self,
        point: Vec3,
        subject: &mut Subject,
        scripted: Scripted,
        mut holders: Option<&mut EnclosingFields>,
    ) -> Pull {
        let mut near: SmallVec<[&PlacedField; 16]> = SmallVec::new();
        let mut nearby = subject.nearby.take();
        let mut consider = |slot: u32| {
            if let Some(field) = self.slots.get(slot as usize).filter(|it| it.may_hold(point) && it.acts_on(subject)) {
                near.push(field);
            }
        };
        for slot in self.unbounded.iter().copied() {
            consider(slot);
        }
        if !self.bounded.is_empty() {
            lookup::near(&self.bounded, point, nearby.as_deref_mut(), consider);
        }
        subject.nearby = nearby;
        // The commonest case by far, and the same as the rest would give.
        if let [only] = near[..]
            && !only.def.additive
        {
            let Some(Reading { id, pull, weight, .. }) = only.read(point, &mut subject.hint, scripted) else {
                return Pull { gravity: self.base, ..Pull::default() };
            };
            if let Some(holders) = holders {
                holders.push(id);
            }
            let gravity = pull * weight + self.base * (1.0 - weight);
            return Pull { gravity, wind: Vec3::ZERO, winner: (weight >= 0.5).then_some(id) };
        }
        near.sort_unstable_by_key(|field| (!field.def.additive, -field.def.priority, field.id));

        let mut pull = Pull::default();
        // The share of the answer that higher priorities have left open.
        let mut open = 1.0;
        let mut greatest_share = 0.0;
        for tier in near.chunk_by(|a, b| (a.def.additive, a.def.priority) == (b.def.additive, b.def.priority)) {
            if open <= 0.0 {
                let Some(holders) = &mut holders else { break };
                holders.extend(tier.iter().filter(|field| field.holds(point, &mut subject.hint)).map(|field| field.id));
                continue;
            }
            let mut readings: SmallVec<[Reading; 8]> = SmallVec::new();
            for field in tier {
                if let Some(reading) = field.read(point, &mut subject.hint, scripted) {
                    readings.push(reading);
                }
            }
            if let Some(holders) = &mut holders {
                holders.extend(readings.iter().map(|reading| reading.id));
            }
            if tier[0].def.additive {
                pull.wind += readings.iter().map(|reading| reading.pull * reading.weight).sum::<Vec3>();
            } else if let Some((combined, weight, leader)) = combine(self.ties, &mut readings) {
                pull.gravity += combined * open;
                if weight * open > greatest_share {
                    (greatest_share, pull.winner) = (weight * open, Some(leader));
                }
                open *= 1.0 - weight;
            }
        }
        pull.gravity += self.base * open;
        if let Some(holders) = holders {
            holders.sort_unstable();
        }
        Pull { winner: if greatest_share >= open { pull.winner } else { None }, ..pull }
    }

    /// All else here follows from the entities' keys and poses.
    pub fn digest(&self, hashes: &mut crate::hashes::Hashes) {
        let Self { slots, bounded: _, unbounded: _, scripted: _, base: _, ties: _, disturbed: _ } = self;
        hashes.slots(slots, |field| field.id, |field, digest| _ = digest.flag(field.is_on));
    }

    /// The memory that is not shared with `other`.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.slots.unshared_bytes(&other.slots, |_| 0) + self.bounded.unshared_bytes(&other.bounded)
    }
}

/// The pull of one priority, already weakened by its fading; how much of the answer it settles; and its leading field.
fn combine(ties: Ties, readings: &mut [Reading]) -> Option<(Vec3, f32, EntityId)> {
    if let [only] = readings {
        return Some((only.pull * only.weight, only.weight, only.id));
    }
    // Sorting by what they are, and not by who they are, makes even the rounding independent of the level's order.
    let order = |reading: &Reading| [reading.pull.x, reading.pull.y, reading.pull.z, reading.weight];
    let by_the_rest = |a: &Reading, b: &Reading| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal);
    readings.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then_with(|| by_the_rest(a, b)));
    let nearest = readings.first()?.id;
    let weight = readings.iter().map(|reading| reading.weight).fold(0.0, f32::max);
    Some(match ties {
        Ties::Sum => {
            let strength = |reading: &&Reading| reading.pull.length() * reading.weight;
            let strongest = readings.iter().rev().max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
            (readings.iter().map(|reading| reading.pull * reading.weight).sum(), weight, strongest.id)
        }
        Ties::Nearest => {
            let (sum, open) = readings.iter().fold((Vec3::ZERO, 1.0), |(sum, open), reading| {
                (sum + reading.pull * reading.weight * open, open * (1.0 - reading.weight))
            });
            (sum, 1.0 - open, nearest)
        }
        Ties::Blend => {
            let (mut direction, mut strength, mut total) = (Vec3::ZERO, 0.0, 0.0);
            for reading in readings.iter() {
                let share = reading.weight / reading.distance.max(1e-4).powi(2);
                let length = reading.pull.length();
                direction += reading.pull * if length > 0.0 { share / length } else { 0.0 };
                strength += length * share;
                total += share;
            }
            let direction = Some(direction / total).filter(|mean| mean.length() > 1e-6);
            (direction.map_or(Vec3::ZERO, |mean| mean.normalize() * (strength / total * weight)), weight, nearest)
        }
    })
}
