//! One table of plain data, outside Lua. A copy shares it in runs of entries, so a write costs the same at any size.

use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::script::vm::frozen::Constant;
use crate::script::vm::stack::Slot;
use crate::store::Shared;
use smallvec::SmallVec;
use std::sync::Arc;

/// Entries to a run. Longer runs make a copy cheaper, and the first write to each dearer.
const RUN: usize = 32;

/// A table's slot in the heap.
pub type TableId = u32;

#[derive(Clone)]
pub enum Item {
    Number(f64),
    Text(Arc<[u8]>),
    Entity(EntityId),
    Bool(bool),
    Vector(Vec3),
    Table(TableId),
    Constant(Constant),
}

/// What can be a key, in the order in which `pairs` gives them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key<'a> {
    Number(i64),
    Text(&'a [u8]),
    Entity(EntityId),
    Bool(bool),
    Vector([i64; 3]),
}

/// A whole number that sorts as this one does. Adding zero makes -0 and 0 one key.
#[inline(always)]
fn rank(number: f64) -> i64 {
    let bits = (number + 0.0).to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn of(slot: Slot<'a>) -> Option<Self> {
        Some(match slot {
            Slot::Text(text) => Self::Text(text),
            Slot::Number(number) if !number.is_nan() => Self::Number(rank(number)),
            Slot::Entity(id) => Self::Entity(id),
            Slot::Bool(flag) => Self::Bool(flag),
            Slot::Vector(vector) if !vector.is_nan() => Self::Vector(vector.to_array().map(|it| rank(it.into()))),
            _ => return None,
        })
    }
}

impl Item {
    /// `None` for nil, and for what is more than a single value.
    #[inline(always)]
    pub fn single(slot: Slot) -> Option<Self> {
        Some(match slot {
            Slot::Number(number) => Self::Number(number),
            Slot::Text(text) => Self::Text(text.into()),
            Slot::Entity(id) => Self::Entity(id),
            Slot::Bool(flag) => Self::Bool(flag),
            Slot::Vector(vector) => Self::Vector(vector),
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn slot(&self) -> Slot<'_> {
        match self {
            Self::Number(number) => Slot::Number(*number),
            Self::Text(text) => Slot::Text(text),
            Self::Entity(id) => Slot::Entity(*id),
            Self::Bool(flag) => Slot::Bool(*flag),
            Self::Vector(vector) => Slot::Vector(*vector),
            Self::Table(_) | Self::Constant(_) => Slot::Other,
        }
    }

    #[inline(always)]
    fn key(&self) -> Option<Key<'_>> {
        Key::of(self.slot())
    }

    /// As a step of a path in a message.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(String::from_utf8_lossy(text).into()),
            Self::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    #[inline]
    pub fn digest<'d>(&self, digest: &'d mut Digest) -> &'d mut Digest {
        // Processors differ in the bits of the NaN that they make.
        let bits = |number: f64| if number.is_nan() { f64::NAN } else { number }.to_bits();
        match self {
            Self::Number(number) => digest.word(bits(*number)),
            Self::Text(text) => digest.bytes(text),
            Self::Entity(id) => digest.word(1).id(*id),
            Self::Bool(flag) => digest.word(2).flag(*flag),
            Self::Vector(it) => digest.word(bits(it.x.into())).word(bits(it.y.into())).word(bits(it.z.into())),
            Self::Table(id) => digest.word(3).word((*id).into()),
            Self::Constant(constant) => digest.word(4).word(constant.hash),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + if let Self::Text(text) = self { text.len() } else { 0 }
    }
}

type Run = Shared<Vec<(Item, Item)>>;

#[derive(Clone)]
pub struct Table {
    /// In order of key. None is empty.
    runs: SmallVec<[Run; 1]>,
    /// It has every key from 1 to this, and not the next.
    length: u32,
    /// The sum of its entries' hashes.
    hash: u64,
    bytes: usize,
    pub id: TableId,
    /// Whose `state` or task it was first put in.
    pub owner: EntityId,
    pub is_read_only: bool,
    /// Whether it has been in `level.saved`, so that a write to it may change that.
    pub is_saved: bool,
    /// Whether it has held one, so that a reload must look at it.
    pub has_constants: bool,
}

impl Table {
    pub fn new(id: TableId, owner: EntityId) -> Self {
        let bytes = size_of::<Self>();
        Self {
            runs: SmallVec::new(),
            length: 0,
            hash: 0,
            bytes,
            id,
            owner,
            is_read_only: false,
            is_saved: false,
            has_constants: false,
        }
    }

    pub fn length(&self) -> u32 {
        self.length
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn entries(&self) -> impl Iterator<Item = &(Item, Item)> {
        self.runs.iter().flat_map(|run| run.iter())
    }

    /// The run that has a key or would have it, and its place there.
    #[inline]
    fn find(&self, key: Key) -> (usize, Result<usize, usize>) {
        let Some((_, later)) = self.runs.split_first() else { return (0, Err(0)) };
        let run = later.partition_point(|run| run[0].0.key() <= Some(key));
        (run, self.runs[run].binary_search_by(|(own, _)| own.key().cmp(&Some(key))))
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&Item> {
        let (run, place) = self.find(key);
        place.ok().map(|place| &self.runs[run][place].1)
    }

    /// The first entry after a key, which need not be there any more.
    pub fn after(&self, key: Option<Key>) -> Option<&(Item, Item)> {
        let Some((run, place)) = key.map(|key| self.find(key)) else { return self.entries().next() };
        self.runs.get(run)?.get(place.map_or_else(|at| at, |at| at + 1)).or_else(|| self.runs.get(run + 1)?.first())
    }

    /// `None` removes the entry. A key that `Key::of` refuses is left out.
    #[inline]
    pub fn set(&mut self, key: Slot, value: Option<Item>) {
        let Some((run, place)) = Key::of(key).map(|key| self.find(key)) else { return };
        let hash = |mut of_key: Digest, value: &Item| value.digest(&mut of_key).finish();
        self.has_constants |= matches!(value, Some(Item::Constant(_)));
        match (place, value) {
            (Ok(place), Some(value)) => {
                let (key, old) = &mut self.runs[run][place];
                let of_key = *key.digest(&mut Digest::default());
                self.hash = self.hash.wrapping_sub(hash(of_key, old)).wrapping_add(hash(of_key, &value));
                self.bytes = self.bytes + value.bytes() - old.bytes();
                *old = value;
            }
            (Ok(place), None) => {
                let (key, old) = self.runs[run].remove(place);
                self.hash = self.hash.wrapping_sub(hash(*key.digest(&mut Digest::default()), &old));
                self.bytes -= key.bytes() + old.bytes();
                if self.runs[run].is_empty() {
                    self.runs.remove(run);
                }
                if let Item::Number(item) = key
                    && item.fract() == 0.0
                    && (1.0..=self.length.into()).contains(&item)
                {
                    self.length = item as u32 - 1;
                }
            }
            (Err(place), Some(value)) => {
                let Some(key) = Item::single(key) else { return };
                self.hash = self.hash.wrapping_add(hash(*key.digest(&mut Digest::default()), &value));
                self.bytes += key.bytes() + value.bytes();
                self.insert(run, place, (key, value));
            }
            (Err(_), None) => {}
        }
    }

    fn insert(&mut self, run: usize, place: usize, entry: (Item, Item)) {
        let is_next = matches!(entry.0, Item::Number(item) if item == f64::from(self.length + 1));
        if self.runs.is_empty() {
            self.runs.push(Run::default());
        }
        self.runs[run].insert(place, entry);
        if self.runs[run].len() > RUN * 2 {
            let upper = self.runs[run].split_off(RUN);
            self.runs[run].shrink_to_fit();
            self.runs.insert(run + 1, Run::new(upper));
        }
        while is_next && self.get(Key::Number(rank(f64::from(self.length + 1)))).is_some() {
            self.length += 1;
        }
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { hash, id, is_read_only, runs: _, length: _, bytes: _, owner: _, is_saved: _, has_constants: _ } =
            self;
        digest.word(*hash).word((*id).into()).flag(*is_read_only);
    }

    pub fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        let Some(other) = other else { return self.bytes };
        let each = self.bytes / self.runs.len().max(1);
        let unshared =
            |(place, run): (usize, &Run)| other.runs.get(place).map_or(each, |it| run.unshared_bytes(it, each));
        size_of_val(&self.runs[..]) + self.runs.iter().enumerate().map(unshared).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::BTreeMap;

    proptest! {
        #![proptest_config(crate::tests::seeded(40))]

        #[test]
        fn it_acts_as_a_sorted_map_and_hashes_by_what_it_holds(steps in prop::collection::vec((-20..200i32, 0..4u8), 0..600)) {
            let [mut table, mut fresh] = [(); 2].map(|()| Table::new(0, EntityId::LEVEL));
            let mut model = BTreeMap::new();
            for (key, value) in steps {
                table.set(Slot::Number(key.into()), (value > 0).then_some(Item::Number(value.into())));
                _ = if value > 0 { model.insert(key, value) } else { model.remove(&key) };
                prop_assert_eq!(table.length() as usize, (1..).take_while(|key| model.contains_key(key)).count());
                let next = table.after(Key::of(Slot::Number(key.into()))).and_then(|(key, _)| key.name());
                prop_assert_eq!(next, model.range(key + 1..).next().map(|(key, _)| key.to_string()));
            }
            for (key, value) in &model {
                fresh.set(Slot::Number((*key).into()), Some(Item::Number((*value).into())));
            }
            prop_assert!(table.entries().map(|(key, _)| key.name()).eq(model.keys().map(|key| Some(key.to_string()))));
            prop_assert_eq!((table.hash, table.bytes), (fresh.hash, fresh.bytes));
        }
    }
}
