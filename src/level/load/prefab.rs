//! Turns entities as written into whole ones: prefabs merged in, children unfolded, copies made.

use super::locate::locate;
use super::placement::{DEEPEST, MOST_ENTITIES, Placement, Role};
use super::report::Report;
use crate::diagnostic::{Diagnostic, Problem, Span, suggest};
use crate::level::{EntityDef, Kind, Record, Text, Typed, Value, copies, rules};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Every entity has its own copy of its prefab's keys, so a short file with a long list in a prefab could fill any memory.
const MOST_BYTES_OF_KEYS: usize = 2 << 30;

/// An entity or a prefab with only the keys that its own text gives.
pub struct Written {
    pub value: Value,
    pub children: Option<Vec<Written>>,
    pub span: Span,
    /// Some key was refused, so complaints about what it lacks would mislead.
    pub is_flawed: bool,
}

pub struct Expander<'a> {
    prefabs: &'a BTreeMap<Text, Written>,
    report: &'a mut Report,
    /// How many more entities may be made.
    room: usize,
    bytes_left: usize,
}

#[derive(Clone, Copy)]
struct Nesting {
    owner: Option<usize>,
    is_shared: bool,
    /// A prefab may leave keys for its users to give.
    must_be_whole: bool,
}

/// How many entities something makes, and how many generations of children are among them.
#[derive(Clone, Copy)]
struct Size {
    count: usize,
    height: usize,
    bytes: usize,
}

/// About how much memory a copy of its lists, maps and paths takes. Other text is shared.
fn bytes_of(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(|item| size_of::<Value>() + bytes_of(item)).sum(),
        Value::Map(parts) => parts.iter().map(|(key, part)| size_of::<Value>() + key.len() + bytes_of(part)).sum(),
        Value::File(path) => path.len(),
        _ => value.parts().iter().map(|(_, part)| bytes_of(part)).sum(),
    }
}

/// The size of each list of children, by the address of what has it. `None` while it is being measured.
type Measures = BTreeMap<*const Written, Option<Size>>;

fn too_large(written: &Written) -> Diagnostic {
    let message = format!("with this, the entities' keys take more than {} GB", MOST_BYTES_OF_KEYS >> 30);
    Problem::new(message, "each has a copy of its prefab's lists: keep long ones in a script").at(written.span.clone())
}

impl<'a> Expander<'a> {
    pub fn new(prefabs: &'a BTreeMap<Text, Written>, report: &'a mut Report) -> Self {
        Self { prefabs, report, room: MOST_ENTITIES, bytes_left: MOST_BYTES_OF_KEYS }
    }

    pub fn prefabs(&mut self) -> BTreeMap<Text, Vec<Placement>> {
        let top = Nesting { owner: None, is_shared: true, must_be_whole: false };
        let mut known = Measures::new();
        let mut all = BTreeMap::new();
        let prefabs = self.prefabs;
        if !prefabs.values().all(|written| self.fits(written, &mut known)) {
            return all;
        }
        for (name, written) in prefabs {
            let mut members = Vec::new();
            self.unfold(written, top, &mut members);
            if let Some(root) = members.first_mut() {
                Arc::make_mut(&mut root.def).prefab = Some(name.clone());
                all.insert(name.clone(), members);
            }
        }
        all
    }

    pub fn entities(&mut self, written: Vec<Written>) -> Vec<Placement> {
        let top = Nesting { owner: None, is_shared: false, must_be_whole: true };
        let mut known = Measures::new();
        if !written.iter().all(|entity| self.fits(entity, &mut known)) {
            return Vec::new();
        }
        let mut placed = Vec::with_capacity(written.len());
        for entity in written {
            self.unfold(&entity, top, &mut placed);
        }
        placed
    }

    /// Measures before making anything, so that prefabs which multiply are refused at once.
    fn fits(&mut self, written: &Written, known: &mut Measures) -> bool {
        let too_many = || {
            let hint = "look for `children` or `copies` that multiply";
            Problem::new(format!("this makes more than {MOST_ENTITIES} entities"), hint).at(written.span.clone())
        };
        let size = self.measure(written, known, 0);
        let left = size.and_then(|size| {
            let room = self.room.checked_sub(size.count).ok_or_else(too_many)?;
            Ok((room, self.bytes_left.checked_sub(size.bytes).ok_or_else(|| too_large(written))?))
        });
        match left {
            Ok(left) => {
                (self.room, self.bytes_left) = left;
                true
            }
            Err(error) => {
                self.report.add(|| error);
                false
            }
        }
    }

    fn measure(&self, written: &Written, known: &mut Measures, depth: usize) -> Result<Size, Diagnostic> {
        let too_deep = || {
            let hint = "place some of them side by side, or attach them with `parent`";
            Problem::new(format!("children nest at most {DEEPEST} deep"), hint).at(written.span.clone())
        };
        if depth > DEEPEST {
            return Err(too_deep());
        }
        let chain = self.chain(written).unwrap_or_else(|_| vec![written]);
        let mut size = Size { count: 1, height: 0, bytes: 0 };
        if let Some(lister) = chain.iter().find(|link| link.children.is_some()) {
            let key = std::ptr::from_ref(*lister);
            size = match known.get(&key) {
                Some(Some(size)) => *size,
                Some(None) => {
                    let problem = Problem::new("this prefab is among its own children", "use another prefab here");
                    return Err(locate(std::slice::from_ref(&written.span), problem.about("prefab")));
                }
                None => {
                    known.insert(key, None);
                    for child in lister.children.iter().flatten() {
                        let inner = self.measure(child, known, depth + 1)?;
                        size.count = size.count.saturating_add(inner.count);
                        size.height = size.height.max(inner.height + 1);
                        size.bytes = size.bytes.saturating_add(inner.bytes);
                        if size.bytes > MOST_BYTES_OF_KEYS && size.count <= MOST_ENTITIES {
                            return Err(too_large(written));
                        }
                    }
                    known.insert(key, Some(size));
                    size
                }
            };
        }
        size.bytes = size.bytes.saturating_add(chain.iter().map(|link| bytes_of(&link.value)).sum());
        if let Some(count) = chain.iter().find_map(|link| link.value.part("copies")).and_then(|it| it.part("count")) {
            size.count = size.count.saturating_mul(count.number().unwrap_or(1.0) as usize).saturating_add(1);
            size.bytes = size.bytes.saturating_mul(count.number().unwrap_or(1.0) as usize);
        }
        if depth + size.height > DEEPEST { Err(too_deep()) } else { Ok(size) }
    }

    /// `written`, then its prefab, then that one's prefab.
    fn chain<'w>(&self, written: &'w Written) -> Result<Vec<&'w Written>, (Problem, Span)>
    where
        'a: 'w,
    {
        let mut chain = vec![written];
        while let Some(Value::Text(name)) = chain[chain.len() - 1].value.part("prefab") {
            let problem = match self.prefabs.get(name) {
                None => Problem::new(
                    format!("there is no prefab `{name}`"),
                    suggest(name, self.prefabs.keys().map(|key| &**key)),
                ),
                Some(next) if chain.iter().any(|seen| std::ptr::eq(*seen, next)) => Problem::new(
                    format!("the prefab `{name}` starts from itself"),
                    "remove one `prefab` key of the cycle",
                ),
                Some(_) if chain.len() > DEEPEST => Problem::new(
                    format!("prefabs start from each other at most {DEEPEST} deep"),
                    "merge some of the chain into one prefab",
                ),
                Some(next) => {
                    chain.push(next);
                    continue;
                }
            };
            return Err((problem.about("prefab"), chain[chain.len() - 1].span.clone()));
        }
        Ok(chain)
    }

    fn unfold(&mut self, written: &Written, nesting: Nesting, placed: &mut Vec<Placement>) {
        let mut is_flawed = false;
        let chain = self.chain(written).unwrap_or_else(|(problem, span)| {
            self.report.add(|| locate(&[span], problem));
            is_flawed = true;
            vec![written]
        });
        is_flawed |= chain.iter().any(|link| link.is_flawed);
        let mut value = Value::None;
        for link in chain.iter().rev() {
            value.merge(link.value.clone());
        }
        let origins: smallvec::SmallVec<[Span; 2]> = chain.iter().map(|link| link.span.clone()).collect();
        let mut def = match EntityDef::from_value(&value) {
            Ok(def) => def,
            Err(problem) => return self.report.add(|| locate(&origins, problem)),
        };
        if nesting.must_be_whole && !is_flawed {
            let missing = Kind::Record(EntityDef::schema).require_keys(&value).err();
            for problem in missing.map_or_else(|| rules::entity_problems(&def), |problem| vec![problem]) {
                self.report.add(|| locate(&origins, problem));
            }
        }
        if nesting.must_be_whole && def.on.is_none() && def.script.is_empty() {
            for key in ["lift", "upright"].into_iter().filter(|key| written.value.part(key).is_some()) {
                let problem = Problem::new(format!("`{key}` does nothing without `on`"), "add `on: \"ground\"`");
                self.report.add(|| locate(&origins, problem.about(key)).warning());
            }
        }
        let own_name = nesting.owner.and_then(|_| def.name.take());
        let Nesting { owner, is_shared, .. } = nesting;
        let single =
            |mut def: EntityDef, owner: Option<usize>, own_name: Option<Text>, origins, placed: &[Placement]| {
                if let (Some(owner), Some(own_name)) = (owner, &own_name) {
                    def.name = placed[owner].def.name.as_ref().map(|owner| format!("{owner}/{own_name}").into());
                }
                let (def, role) = (Arc::new(def), Role::Single);
                Placement {
                    def,
                    geometry: None,
                    parent: None,
                    owner,
                    own_name,
                    origins,
                    is_shared,
                    names_only_parent: false,
                    role,
                }
            };
        let mut entity = single(def, owner, own_name, origins, placed);
        let Some(count) = entity.def.copies.as_ref().map(|copies| copies.count()) else {
            placed.push(entity);
            return self.unfold_children(&chain, nesting, placed);
        };
        let (holder, whole, origins) = (placed.len(), entity.def.clone(), entity.origins.clone());
        (entity.def, entity.role) = (Arc::new(copies::holder_of(&whole)), Role::Holder(whole.clone()));
        placed.push(entity);
        for number in 1..=count {
            let def = EntityDef { copies: None, ..EntityDef::clone(&whole) };
            let copy = single(def, Some(holder), Some(number.to_string().into()), origins.clone(), placed);
            placed.push(Placement { role: Role::Copy, ..copy });
            self.unfold_children(&chain, nesting, placed);
        }
    }

    /// Those of the entity that was placed last.
    fn unfold_children(&mut self, chain: &[&Written], nesting: Nesting, placed: &mut Vec<Placement>) {
        if let Some(place) = chain.iter().position(|link| link.children.is_some()) {
            let inner = Nesting { owner: Some(placed.len() - 1), is_shared: nesting.is_shared || place > 0, ..nesting };
            for child in chain[place].children.iter().flatten() {
                self.unfold(child, inner, placed);
            }
        }
    }
}
