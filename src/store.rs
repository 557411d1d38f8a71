//! Containers whose copies share whatever neither has changed, so that a snapshot costs by what changes after it.

use crate::digest::Memo;
use crate::id::EntityId;
// Unlike the standard one it has no weak count, so asking whether it is shared is a plain read.
use triomphe::Arc;

/// Slots to a page. Longer pages make a copy cheaper, and the first write to each dearer.
const PAGE: usize = 32;

/// A value that is copied by the first write after a clone. Reading through `&mut` counts as a write.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }

    /// `bytes`, unless this is shared with `other`.
    pub fn unshared_bytes(&self, other: &Self, bytes: usize) -> usize {
        if Arc::ptr_eq(&self.0, &other.0) { 0 } else { bytes }
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> std::ops::DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}

/// Working space, or a cache, that holds no state. A copy starts empty.
#[derive(Default)]
pub struct Scratch<T>(pub T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> std::ops::Deref for Scratch<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> std::ops::DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[derive(Clone)]
struct Hashed<T> {
    hash: Memo,
    value: T,
}

impl<T: Clone> Hashed<T> {
    fn new(value: T) -> Arc<Self> {
        Arc::new(Self { hash: Memo::default(), value })
    }

    #[inline(always)]
    fn edit(this: &mut Arc<Self>) -> &mut T {
        // Inlined, the copy would give every write a large stack frame.
        #[cold]
        #[inline(never)]
        fn copy<T: Clone>(this: &mut Arc<T>) {
            Arc::make_mut(this);
        }
        if !this.is_unique() {
            copy(this);
        }
        let own = Arc::get_mut(this).expect("nothing else has it");
        own.hash.forget();
        &mut own.value
    }
}

type Page<T> = [Option<Arc<Hashed<T>>>; PAGE];

/// A sparse array. A copy shares each item, and each page of them, until one side writes to it.
#[derive(Clone)]
pub struct Slots<T>(Vec<Option<Arc<Hashed<Page<T>>>>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Slots<T> {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&T> {
        Some(&self.0.get(slot / PAGE)?.as_ref()?.value[slot % PAGE].as_ref()?.value)
    }

    #[inline]
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        let page = self.0.get_mut(slot / PAGE)?.as_mut().filter(|page| page.value[slot % PAGE].is_some())?;
        Hashed::edit(page)[slot % PAGE].as_mut().map(Hashed::edit)
    }

    pub fn insert(&mut self, slot: usize, value: T) {
        if self.0.len() <= slot / PAGE {
            self.0.resize(slot / PAGE + 1, None);
        }
        let page = self.0[slot / PAGE].get_or_insert_with(|| Hashed::new([const { None }; PAGE]));
        Hashed::edit(page)[slot % PAGE] = Some(Hashed::new(value));
    }

    pub fn remove(&mut self, slot: usize) -> Option<T> {
        let page = self.0.get_mut(slot / PAGE)?.as_mut().filter(|page| page.value[slot % PAGE].is_some())?;
        Some(Arc::unwrap_or_clone(Hashed::edit(page)[slot % PAGE].take()?).value)
    }

    /// In order of slot.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten().flat_map(|page| page.value.iter().flatten()).map(|item| &item.value)
    }

    /// Each slot that has been written to in this copy or the other since they parted, as both have it.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [Option<&'a T>; 2]> {
        fn address<T>(shared: Option<&Arc<T>>) -> Option<*const T> {
            shared.map(Arc::as_ptr)
        }
        let pages = (0..self.0.len().max(other.0.len())).map(move |at| [self, other].map(|it| it.0.get(at)?.as_ref()));
        let slots = pages
            .filter(|[a, b]| address(*a) != address(*b))
            .flat_map(|pages| (0..PAGE).map(move |slot| pages.map(|page| page?.value[slot].as_ref())));
        slots.filter(|[a, b]| address(*a) != address(*b)).map(|items| items.map(|item| Some(&item?.value)))
    }

    /// The sum of the items' hashes. Each is remembered until its item is written to, so `hash` must always be the
    /// same function, of the item alone.
    pub fn hash(&self, hash: impl Fn(&T) -> u64) -> u64 {
        let of_page = |page: &Page<T>| {
            page.iter().flatten().map(|item| item.hash.get_or(|| hash(&item.value))).fold(0, u64::wrapping_add)
        };
        self.0.iter().flatten().map(|page| page.hash.get_or(|| of_page(&page.value))).fold(0, u64::wrapping_add)
    }

    /// The memory that is not shared with `other`. `heap` is what an item holds outside itself.
    pub fn unshared_bytes(&self, other: &Self, heap: impl Fn(&T) -> usize) -> usize {
        let mut bytes = size_of_val(&self.0[..]);
        for (index, page) in self.0.iter().enumerate() {
            let theirs = other.0.get(index).and_then(Option::as_ref);
            let Some(page) = page.as_ref().filter(|page| theirs.is_none_or(|it| !Arc::ptr_eq(page, it))) else {
                continue;
            };
            bytes += size_of::<(usize, Hashed<Page<T>>)>();
            for (slot, item) in page.value.iter().enumerate() {
                let theirs = theirs.and_then(|page| page.value[slot].as_ref());
                if let Some(item) = item.as_ref().filter(|item| theirs.is_none_or(|it| !Arc::ptr_eq(item, it))) {
                    bytes += size_of::<(usize, Hashed<T>)>() + heap(&item.value);
                }
            }
        }
        bytes
    }
}

impl<T: Clone> std::ops::Index<usize> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: usize) -> &T {
        self.get(slot).expect("a slot that is in use")
    }
}

impl<T: Clone> std::ops::IndexMut<usize> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, slot: usize) -> &mut T {
        self.get_mut(slot).expect("a slot that is in use")
    }
}

/// A value for each of some entities, and perhaps the level. A stale id finds nothing.
#[derive(Clone)]
pub struct ById<T>(Slots<(EntityId, T)>);

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self(Slots::default())
    }
}

/// The level's slot is the highest there is, so this puts it first.
#[inline]
fn place(id: EntityId) -> usize {
    id.slot.wrapping_add(1) as usize
}

impl<T: Clone> ById<T> {
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&T> {
        self.0.get(place(id)).filter(|(own, _)| *own == id).map(|(_, value)| value)
    }

    #[inline]
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        self.0.get_mut(place(id)).filter(|(own, _)| *own == id).map(|(_, value)| value)
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.get(id).is_some()
    }

    pub fn get_or_default(&mut self, id: EntityId) -> &mut T
    where
        T: Default,
    {
        if !self.contains(id) {
            self.insert(id, T::default());
        }
        &mut self[id]
    }

    pub fn insert(&mut self, id: EntityId, value: T) {
        self.0.insert(place(id), (id, value));
    }

    pub fn remove(&mut self, id: EntityId) -> Option<T> {
        self.get(id)?;
        self.0.remove(place(id)).map(|(_, value)| value)
    }

    /// In no meaningful order, though in the same one on every run.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> {
        self.0.iter().map(|(id, value)| (*id, value))
    }

    pub fn slots(&self) -> &Slots<(EntityId, T)> {
        &self.0
    }

    /// The memory that is not shared with `other`, leaving out what the items point to.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.0.unshared_bytes(&other.0, |_| 0)
    }
}

impl<T: Clone> std::ops::Index<EntityId> for ById<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, id: EntityId) -> &T {
        self.get(id).expect("an entity that has this")
    }
}

impl<T: Clone> std::ops::IndexMut<EntityId> for ById<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: EntityId) -> &mut T {
        self.get_mut(id).expect("an entity that has this")
    }
}

/// Ids in order of creation. They spare a tick from visiting idle entities.
#[derive(Clone, Default)]
pub struct Group(Shared<Vec<EntityId>>);

impl Group {
    #[inline]
    pub fn set(&mut self, id: EntityId, is_member: bool) {
        match (self.0.binary_search(&id), is_member) {
            (Err(at), true) => self.0.insert(at, id),
            (Ok(at), false) => drop(self.0.remove(at)),
            _ => {}
        }
    }

    /// The members as they are now. It is cheap, and lets a loop over them change the world.
    pub fn members(&self) -> impl Iterator<Item = EntityId> + use<> {
        let ids = (!self.is_empty()).then(|| self.0.clone());
        (0..self.len()).filter_map(move |index| Some(ids.as_ref()?[index]))
    }

    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.0.unshared_bytes(&other.0, size_of_val(&self[..]))
    }
}

impl std::ops::Deref for Group {
    type Target = [EntityId];

    fn deref(&self) -> &[EntityId] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::BTreeMap;

    proptest! {
        #![proptest_config(crate::tests::seeded(200))]

        #[test]
        fn every_copy_keeps_what_it_had_and_hashes_it(steps in prop::collection::vec((0..4u8, 0..100usize, 1..1000u64), 1..80)) {
            let (mut slots, mut model, mut copies) = (Slots::default(), BTreeMap::new(), Vec::new());
            for (kind, slot, value) in steps {
                match kind {
                    0 => drop((slots.insert(slot, value), model.insert(slot, value))),
                    1 => prop_assert_eq!(slots.remove(slot), model.remove(&slot)),
                    2 => { for it in slots.get_mut(slot).into_iter().chain(model.get_mut(&slot)) { *it += value; } }
                    _ => copies.push((slots.clone(), model.clone())),
                }
                prop_assert_eq!(slots.hash(|it| *it), model.values().sum::<u64>());
            }
            for (slots, model) in copies {
                prop_assert!(slots.iter().eq(model.values()));
                prop_assert_eq!(slots.hash(|it| *it), model.values().sum::<u64>());
            }
        }
    }

    #[test]
    fn a_write_to_a_copy_costs_one_item_and_its_page() {
        let mut slots = Slots::default();
        for slot in 0..10_000 {
            slots.insert(slot, [0u8; 1000]);
        }
        let before = slots.clone();
        let unchanged = slots.unshared_bytes(&before, |_| 0);
        slots[5000][0] = 1;
        assert!(unchanged < 3000);
        assert!((1000..1400).contains(&(slots.unshared_bytes(&before, |_| 0) - unchanged)));
    }
}
