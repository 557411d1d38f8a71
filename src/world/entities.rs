//! Which entities there are: their slots, names, tags and hierarchy, and what is left of the despawned.

use crate::digest::{Digest, Memo};
use crate::geometry::Pose;
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::level::value::Key;
use crate::level::{EntityDef, Mode, Text, Typed, Value};
use crate::store::{Group, Scratch, Shared, Slots};
use std::collections::BTreeMap;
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
    /// Whether it and all that it is attached to have `enabled`.
    pub is_enabled: bool,
    /// Whether `def` has `copies`. Every read and write asks, and most need nothing else from it.
    pub(super) is_holder: bool,
    pub(super) origin: Origin,
    pub(super) attached: Vec<EntityId>,
    /// The entity among whose `children` it was written.
    pub(super) owner: Option<EntityId>,
    pub(super) members: Vec<(Text, EntityId)>,
    /// Where it is before its path and spin, in its parent's frame if it is attached.
    pub(super) home: Pose,
    /// The tick in which it was placed, until a script moves it.
    pub(super) untouched_since: Option<u64>,
    /// A second copy of `def`, once a script has written to it. The next write then has an old and a new version to
    /// compare without copying either.
    pub(super) spare_def: Scratch<Option<Arc<EntityDef>>>,
    def_hash: Memo,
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
    /// A copy, or a part of one, that was added while the level ran.
    Copied(Arc<crate::level::Placement>),
}

/// Whether something in this mode finds its own way, rather than being placed by its parent, path or owner.
pub(super) fn is_free(mode: Mode) -> bool {
    use Mode::*;
    matches!(mode, Walking | Falling | Swimming | Flying | Spider | Rolling | Projectile)
}

/// Whether something in this mode is where its parent, its home, its path and its spin put it.
pub(super) fn is_at_home(mode: Mode) -> bool {
    !is_free(mode) && mode != Mode::Trailer
}

impl Entity {
    pub(super) fn new(id: EntityId, def: Arc<EntityDef>, home: Pose, origin: Origin) -> Self {
        Self {
            id,
            mode: def.first_mode(),
            is_holder: def.copies.is_some(),
            def,
            parent: None,
            is_attached: false,
            is_enabled: true,
            origin,
            attached: Vec::new(),
            owner: None,
            members: Vec::new(),
            home,
            untouched_since: None,
            spare_def: Scratch::default(),
            def_hash: Memo::default(),
        }
    }

    pub fn member(&self, name: &str) -> Option<EntityId> {
        self.members.iter().find(|(own, _)| &**own == name).map(|(_, id)| *id)
    }

    /// The entity among whose `children` it was written, or that it is a copy of.
    pub fn owner(&self) -> Option<EntityId> {
        self.owner
    }

    /// Its named children and its copies. Some may have been despawned.
    pub fn members(&self) -> impl Iterator<Item = EntityId> {
        self.members.iter().map(|(_, id)| *id)
    }

    /// What moves with it.
    pub fn attached(&self) -> &[EntityId] {
        &self.attached
    }

    /// The parent that it moves with. A body or a character only starts in its parent's frame.
    #[inline]
    pub fn attached_parent(&self) -> Option<EntityId> {
        if self.is_attached { self.parent } else { None }
    }

    pub fn is_free(&self) -> bool {
        is_free(self.mode)
    }

    pub fn is_at_home(&self) -> bool {
        is_at_home(self.mode)
    }

    /// A body, a character, a projectile or a player, in whatever mode.
    pub fn is_actor(&self) -> bool {
        self.def.body.is_some() || self.def.character.is_some() || self.def.player || self.mode == Mode::Projectile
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

    /// Returns the old keys. A new name or new tags must be relisted.
    #[inline]
    pub(super) fn swap_def(&mut self, def: Arc<EntityDef>) -> Arc<EntityDef> {
        self.def_hash.forget();
        (*self.spare_def, self.is_holder) = (None, def.copies.is_some());
        std::mem::replace(&mut self.def, def)
    }

    fn digest(&self, digest: &mut Digest) {
        let Self {
            id: _,
            def,
            mode,
            parent,
            is_attached,
            attached,
            owner,
            home,
            untouched_since,
            def_hash,
            spare_def: _,
            // These follow from the keys.
            is_enabled: _,
            is_holder: _,
            // These say how the level is spelt.
            origin: _,
            members: _,
        } = self;
        digest.word(def_hash.get_or(|| {
            let mut digest = Digest::default();
            def.to_value().digest(&mut digest);
            digest.finish()
        }));
        digest.word(*mode as u64).id(*parent).flag(*is_attached).id(*owner).pose(home);
        digest.word(untouched_since.map_or(0, |tick| tick + 1));
        for child in attached {
            digest.id(*child);
        }
    }
}

/// A callback may be given an entity that an earlier one despawned, and a script may keep one.
#[derive(Clone)]
pub struct Despawned {
    pub def: Arc<EntityDef>,
    pub pose: Pose,
}

pub type Forgotten = BTreeMap<EntityId, Despawned>;

/// A name for any entity, even one that has none.
pub fn id_reference(id: EntityId) -> Text {
    format!("#{}.{}", id.serial, id.slot).into()
}

pub(super) fn referenced_id(name: &str) -> Option<EntityId> {
    let (serial, slot) = name.strip_prefix('#')?.split_once('.')?;
    Some(EntityId { serial: serial.parse().ok()?, slot: slot.parse().ok()? })
}

pub(super) fn referenced(value: &Value) -> Option<EntityId> {
    if let Value::Entity(name) = value { referenced_id(name) } else { None }
}

#[derive(Clone, Default)]
pub struct Entities {
    living: Slots<Entity>,
    count: usize,
    slots_used: u32,
    free_slots: Shared<Vec<u32>>,
    next_serial: u32,
    names: Shared<BTreeMap<Text, EntityId>>,
    tags: Shared<BTreeMap<Text, Group>>,
    despawned: Shared<BTreeMap<EntityId, Despawned>>,
    /// Those that a test lends back while it runs.
    pub(super) forgotten: Scratch<Forgotten>,
    /// How many despawned entities were kept when they were last sorted through.
    despawned_kept: usize,
    /// Of all that have despawned so far, so that forgetting some does not change the state's hash.
    despawned_digest: Digest,
}

impl std::ops::Index<EntityId> for Entities {
    type Output = Entity;

    #[inline]
    #[track_caller]
    fn index(&self, id: EntityId) -> &Entity {
        self.get(id).expect("a live entity")
    }
}

impl std::ops::IndexMut<EntityId> for Entities {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        self.living.get_mut(id.index()).filter(|entity| entity.id == id).expect("a live entity")
    }
}

impl Entities {
    pub fn new(next_serial: u32) -> Self {
        Self { next_serial, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.living.get(id.index()).filter(|entity| entity.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entity> {
        self.living.iter()
    }

    /// Those that may differ from how `earlier` has them, and those that only one of the two has.
    pub fn changed_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = EntityId> {
        self.living.differences(&earlier.living).flat_map(|both| {
            let [now, then] = both.map(|entity| Some(entity?.id));
            now.into_iter().chain(then.filter(|then| Some(*then) != now))
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn next_serial(&self) -> u32 {
        self.next_serial
    }

    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(|name| &**name)
    }

    pub fn tagged(&self, tag: &str) -> &[EntityId] {
        self.tags.get(tag).map_or(&[], |group| group)
    }

    /// Ids for a world that has no entities yet: those in `former`, as far as their slots do not clash.
    pub fn allocate_again(&mut self, former: &[EntityId], count: usize) -> Vec<EntityId> {
        let mut is_taken = vec![false; former.iter().map(|id| id.index() + 1).max().unwrap_or(0)];
        let kept: Vec<_> =
            former.iter().map(|id| (!std::mem::replace(&mut is_taken[id.index()], true)).then_some(*id)).collect();
        self.slots_used = is_taken.len() as u32;
        *self.free_slots = (0..self.slots_used).rev().filter(|slot| !is_taken[*slot as usize]).collect();
        (0..count).map(|index| kept.get(index).copied().flatten().unwrap_or_else(|| self.allocate())).collect()
    }

    pub fn allocate(&mut self) -> EntityId {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots_used += 1;
            self.slots_used - 1
        });
        self.next_serial += 1;
        EntityId { serial: self.next_serial - 1, slot }
    }

    pub fn insert(&mut self, entity: Entity) {
        self.relist(entity.id, None, Some(&entity.def));
        self.count += 1;
        self.living.insert(entity.id.index(), entity);
    }

    /// Returns what was attached to it, which must go too.
    pub fn remove(&mut self, id: EntityId, pose: Pose) -> Vec<EntityId> {
        let Entity { def, attached, .. } = self.living.remove(id.index()).expect("a live entity");
        self.relist(id, Some(&def), None);
        self.despawned.insert(id, Despawned { def, pose });
        self.despawned_digest.id(id).pose(&pose);
        self.free_slots.push(id.slot);
        self.count -= 1;
        attached
    }

    /// Brings the lists of names and tags in step with a change of keys.
    pub fn relist(&mut self, id: EntityId, old: Option<&EntityDef>, new: Option<&EntityDef>) {
        let [old_name, new_name] = [old, new].map(|def| def?.name.as_ref());
        if old_name != new_name {
            if let Some(name) = old_name.filter(|name| self.find(name) == Some(id)) {
                self.names.remove(name);
            }
            if let Some(name) = new_name {
                self.names.insert(name.clone(), id);
            }
        }
        for tag in old.into_iter().flat_map(|def| &def.tags) {
            let Some(group) = self.tags.get_mut(tag) else { continue };
            group.set(id, false);
            if group.is_empty() {
                self.tags.remove(tag);
            }
        }
        if self.get(id).is_none_or(|entity| entity.is_enabled) {
            for tag in new.into_iter().flat_map(|def| &def.tags) {
                self.tags.entry(tag.clone()).or_default().set(id, true);
            }
        }
    }

    pub fn attach(&mut self, id: EntityId, parent: EntityId) {
        (self[id].parent, self[id].is_attached) = (Some(parent), true);
        self[parent].attached.push(id);
    }

    /// It keeps `parent` as the frame that it started in. Returns what it was attached to.
    pub fn detach(&mut self, id: EntityId) -> Option<EntityId> {
        let parent = self[id].attached_parent()?;
        self[id].is_attached = false;
        self[parent].attached.retain(|child| *child != id);
        Some(parent)
    }

    /// The entity itself, then what it is attached to, and so on.
    pub fn ancestors(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(id), |id| self[*id].attached_parent())
    }

    pub fn height_below(&self, id: EntityId) -> usize {
        self[id].attached.iter().map(|child| 1 + self.height_below(*child)).max().unwrap_or(0)
    }

    pub fn all_despawned(&self) -> impl DoubleEndedIterator<Item = EntityId> {
        self.despawned.keys().copied()
    }

    pub fn despawned(&self, id: EntityId) -> Option<&Despawned> {
        self.despawned.get(&id).or_else(|| self.forgotten.get(&id))
    }

    /// Sorting through them costs by the size of the world, so it waits until there are as many.
    pub fn has_many_despawned(&self) -> bool {
        self.despawned.len() >= self.despawned_kept * 2 + self.count + 256
    }

    /// Keeps what is `held`, and what the keys of a living entity, of `others` or of a kept one name.
    pub fn forget_all_but<'a>(
        &mut self,
        mut held: Vec<EntityId>,
        others: impl Iterator<Item = &'a Arc<EntityDef>>,
    ) -> Forgotten {
        let add_named = |def: &EntityDef, held: &mut Vec<EntityId>| {
            def.visit_references(&mut Vec::new(), &mut |_, value| held.extend(referenced(value)));
        };
        for entity in self.living.iter() {
            add_named(&entity.def, &mut held);
        }
        for def in others {
            add_named(def, &mut held);
        }
        let mut forgotten = std::mem::take(&mut *self.despawned);
        while let Some(id) = held.pop() {
            if let Some(kept) = forgotten.remove(&id) {
                add_named(&kept.def, &mut held);
                self.despawned.insert(id, kept);
            }
        }
        self.despawned_kept = self.despawned.len();
        forgotten
    }

    pub fn digest(&self, hashes: &mut Hashes) {
        let Self {
            living,
            next_serial,
            despawned_digest,
            // No script can tell a slot, and the rest follows from the above.
            count: _,
            slots_used: _,
            free_slots: _,
            names: _,
            tags: _,
            despawned: _,
            despawned_kept: _,
            forgotten: _,
        } = self;
        hashes.slots(living, |entity| entity.id, Entity::digest);
        hashes.level.word((*next_serial).into()).word(despawned_digest.finish());
    }

    pub fn unshared_bytes(&self, other: &Self) -> usize {
        let heap = |entity: &Entity| {
            let is_shared = other.get(entity.id).is_none_or(|theirs| Arc::ptr_eq(&theirs.def, &entity.def));
            size_of_val(&entity.attached[..]) + if is_shared { 0 } else { size_of::<EntityDef>() }
        };
        self.living.unshared_bytes(&other.living, heap)
            + self.names.unshared_bytes(&other.names, self.names.len() * 48)
            + self.tags.unshared_bytes(&other.tags, self.tags.values().map(|group| 48 + size_of_val(&group[..])).sum())
            + self.despawned.unshared_bytes(&other.despawned, self.despawned.len() * 96)
    }
}
