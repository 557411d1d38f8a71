//! Which keys name an entity, and which entity a name means.

use super::Typed;
use super::value::{Text, Value};
use crate::diagnostic::{Problem, suggest};
use crate::level::load::placement::{Placement, owners};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// As a name, the entity among whose `children` this one is written.
pub const OWNER: &str = "..";

/// What an entity means by a name, in a text, a loaded level or a running world: a child of itself or of one of its
/// `owners`, the nearest first, then an entity `anywhere`, and for `..` the entity that it is `written_under`.
pub fn resolve<Owner, Found>(
    name: &str,
    mut owners: impl Iterator<Item = Owner>,
    child: impl FnMut(Owner) -> Option<Found>,
    anywhere: impl FnOnce() -> Option<Found>,
    written_under: impl FnOnce() -> Option<Found>,
) -> Option<Found> {
    owners.find_map(child).or_else(anywhere).or_else(|| if name == OWNER { written_under() } else { None })
}

/// Visits every entity that an entity's or a level's keys name, with the path that names it.
pub fn mentions(keys: &impl Typed, mut visit: impl FnMut(&str, &Text)) {
    keys.visit_references(&mut Vec::new(), &mut |path, value| match (path, value) {
        ([key], Value::Entity(name)) => visit(key, name),
        (_, Value::Entity(name)) => visit(&path.join("."), name),
        _ => {}
    });
}

/// The entity in whose frame one is placed, unless it names another. Copies are placed as their holder is.
pub fn written_under(list: &[Placement], index: usize) -> Option<usize> {
    let owner = list[index].owner?;
    if list[index].is_copy() { list[owner].owner } else { Some(owner) }
}

/// The names in one list of entities. The maps are only looked into, so their order cannot matter.
pub struct Names<'a> {
    list: &'a [Placement],
    whole: FxHashMap<&'a str, usize>,
    members: FxHashMap<(usize, &'a str), usize>,
    /// Each entity whose name another has taken, and that other.
    pub clashes: Vec<(usize, usize)>,
}

impl<'a> Names<'a> {
    pub fn of(list: &'a [Placement]) -> Self {
        let owned = list.iter().filter(|entity| entity.owner.is_some()).count();
        let whole = FxHashMap::with_capacity_and_hasher(list.len(), Default::default());
        let members = FxHashMap::with_capacity_and_hasher(owned, Default::default());
        let mut names = Self { list, whole, members, clashes: Vec::new() };
        for (index, entity) in list.iter().enumerate() {
            let by_name = entity.def.name.as_deref().map(|name| *names.whole.entry(name).or_insert(index));
            let member = entity.owner.zip(entity.own_name.as_deref());
            let by_owner = member.map(|member| *names.members.entry(member).or_insert(index));
            names.clashes.extend(by_name.or(by_owner).filter(|first| *first != index).map(|first| (index, first)));
        }
        names
    }

    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.list.iter().filter_map(|entity| entity.def.name.as_deref())
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.whole.get(name).copied()
    }

    /// For a name that leads to nothing.
    pub fn unknown(&self, name: &str) -> Problem {
        if name == OWNER {
            return Problem::new(
                "`..` is the entity whose child this is, and it is nobody's",
                "give that entity's name",
            );
        }
        Problem::new(format!("there is no entity named `{name}`"), suggest(name, self.all().collect::<BTreeSet<_>>()))
    }

    /// A child or a sibling of `from` or of one of its owners.
    pub fn nearby(&self, from: usize, name: &str) -> Option<usize> {
        self.resolve_with(from, name, || None)
    }

    /// The same, or else any entity of that name.
    pub fn resolve(&self, from: usize, name: &str) -> Option<usize> {
        self.resolve_with(from, name, || self.find(name))
    }

    fn resolve_with(&self, from: usize, name: &str, anywhere: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let child = |owner| self.members.get(&(owner, name)).copied();
        resolve(name, owners(self.list, from), child, anywhere, || written_under(self.list, from))
    }
}
