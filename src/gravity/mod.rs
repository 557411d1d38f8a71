//! Fields, priorities and magnets' pull: from a position to an acceleration and the reason for it.

mod explain;
mod field;
pub mod lint;
mod lookup;
pub mod magnet;

pub use explain::Verdict;
pub use field::PlacedField;

use crate::geometry::{Aabb, BoundingVolume, Index, Pose, Vec3};
use crate::id::EntityId;
use crate::level::{Text, Ties};
use field::Reading;
use lookup::Lookup;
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

pub type Holders = SmallVec<[EntityId; 6]>;

#[derive(Clone)]
pub struct Fields {
    /// By entity slot.
    slots: Vec<Option<Box<PlacedField>>>,
    bounded: Index,
    lookup: Lookup,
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
            slots: Vec::new(),
            bounded: Index::deferred(),
            lookup: Lookup::default(),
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
        self.slots.get(id.index())?.as_deref().filter(|field| field.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &PlacedField> {
        self.slots.iter().flatten().map(|field| &**field)
    }

    pub fn set_rules(&mut self, base: Vec3, ties: Ties) {
        (self.base, self.ties, self.disturbed) = (base, ties, Some(EVERYWHERE));
    }

    pub fn insert(&mut self, field: PlacedField) {
        let id = field.id;
        self.remove(id);
        match field.bounds() {
            Some(bounds) => self.bounded.set(id.slot, bounds),
            None => self.unbounded.push(id.slot),
        }
        self.disturb(field.bounds());
        self.scripted += usize::from(field.is_scripted());
        if self.slots.len() <= id.index() {
            self.slots.resize(id.index() + 1, None);
        }
        self.slots[id.index()] = Some(Box::new(field));
    }

    pub fn remove(&mut self, id: EntityId) {
        let Some(field) = self.slots.get_mut(id.index()).and_then(Option::take) else { return };
        self.bounded.remove(id.slot);
        self.unbounded.retain(|slot| *slot != id.slot);
        self.scripted -= usize::from(field.is_scripted());
        self.disturb(field.bounds());
    }

    /// Does nothing for an entity with no field.
    pub fn move_to(&mut self, id: EntityId, pose: &Pose) {
        let Some(Some(field)) =
            self.slots.get_mut(id.index()).filter(|slot| slot.as_ref().is_some_and(|it| it.pose != *pose))
        else {
            return;
        };
        let before = field.bounds();
        field.pose = *pose;
        let after = field.bounds();
        if let Some(bounds) = after {
            self.bounded.set(id.slot, bounds);
        }
        self.disturb(before.zip(after).map(|(before, after)| before.merged(&after)));
    }

    pub fn switch(&mut self, id: EntityId, is_on: bool) {
        if let Some(Some(field)) =
            self.slots.get_mut(id.index()).filter(|slot| slot.as_ref().is_some_and(|it| it.is_on != is_on))
        {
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
        self.disturbed.take().filter(|_| self.scripted == 0).or((self.scripted > 0).then_some(EVERYWHERE))
    }

    /// The pull at `point`. With `holders`, also lists every field that holds the point, winning or not, in order.
    pub fn sample(
        &self,
        point: Vec3,
        subject: &mut Subject,
        scripted: Scripted,
        mut holders: Option<&mut Holders>,
    ) -> Pull {
        let mut near: SmallVec<[&PlacedField; 16]> = SmallVec::new();
        let mut consider = |slot: u32| {
            if let Some(field) = self.slots[slot as usize].as_deref().filter(|field| field.acts_on(subject)) {
                near.push(field);
            }
        };
        self.unbounded.iter().copied().for_each(&mut consider);
        if !self.bounded.is_empty() {
            self.lookup.near(&self.bounded, point, subject.id, consider);
        }
        // The commonest case by far, and the same as the rest would give.
        if let [only] = near[..]
            && !only.def.additive
        {
            let Some(Reading { id, pull, weight, .. }) = only.read(point, &mut subject.hint, scripted) else {
                return Pull { gravity: self.base, ..Pull::default() };
            };
            holders.into_iter().for_each(|holders| holders.push(id));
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
        Pull { winner: pull.winner.filter(|_| greatest_share >= open), ..pull }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + self.iter().count() * size_of::<PlacedField>() + self.bounded.bytes()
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
