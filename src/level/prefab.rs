//! Turns entities as written into whole ones: prefabs merged in, children unfolded.

use super::report::Report;
use super::{DEEPEST, EntityDef, Kind, MOST_ENTITIES, Placement, Record, Text, Typed, Value, rules};
use crate::diagnostic::{Problem, Span, suggest};
use std::collections::BTreeMap;
use std::sync::Arc;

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
}

#[derive(Clone, Copy)]
struct Nesting {
    owner: Option<usize>,
    depth: usize,
    is_shared: bool,
    /// A prefab may leave keys for its users to give.
    must_be_whole: bool,
}

impl<'a> Expander<'a> {
    pub fn new(prefabs: &'a BTreeMap<Text, Written>, report: &'a mut Report) -> Self {
        Self { prefabs, report, room: MOST_ENTITIES }
    }

    pub fn prefabs(&mut self) -> BTreeMap<Text, Vec<Placement>> {
        let top = Nesting { owner: None, depth: 0, is_shared: true, must_be_whole: false };
        let mut counts = BTreeMap::new();
        let mut all = BTreeMap::new();
        let prefabs = self.prefabs;
        if !prefabs.values().all(|written| self.fits(written, &mut counts)) {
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
        let top = Nesting { owner: None, depth: 0, is_shared: false, must_be_whole: true };
        let mut counts = BTreeMap::new();
        if !written.iter().all(|entity| self.fits(entity, &mut counts)) {
            return Vec::new();
        }
        let mut placed = Vec::with_capacity(written.len());
        for entity in written {
            self.unfold(&entity, top, &mut placed);
        }
        placed
    }

    /// Counts before making anything, so that prefabs which multiply are refused at once.
    fn fits(&mut self, written: &Written, counts: &mut BTreeMap<Text, usize>) -> bool {
        let Some(room) = self.room.checked_sub(self.count(written, counts, 0)) else {
            let hint = "look for a prefab that is among its own children, or children that multiply";
            self.report.add(|| {
                Problem::new(format!("this makes more than {MOST_ENTITIES} entities"), hint).at(written.span.clone())
            });
            return false;
        };
        self.room = room;
        true
    }

    fn count(&self, written: &Written, counts: &mut BTreeMap<Text, usize>, depth: usize) -> usize {
        if let Some(children) = &written.children {
            let deeper = |child| if depth >= DEEPEST { usize::MAX } else { self.count(child, counts, depth + 1) };
            return children.iter().map(deeper).fold(1, usize::saturating_add);
        }
        let Some(Value::Text(name)) = written.value.part("prefab") else { return 1 };
        let Ok(chain) = self.chain(written) else { return 1 };
        if !counts.contains_key(name) {
            counts.insert(name.clone(), usize::MAX);
            let parent = chain.into_iter().find(|prefab| prefab.children.is_some());
            let count = parent.map_or(1, |prefab| self.count(prefab, counts, depth));
            counts.insert(name.clone(), count);
        }
        counts[name]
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
                Some(next) if chain.len() > DEEPEST || chain.iter().any(|seen| std::ptr::eq(*seen, next)) => {
                    Problem::new(
                        format!("the prefab `{name}` starts from itself"),
                        "remove one `prefab` key of the cycle",
                    )
                }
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
            self.report.add(|| super::locate(&[span], problem));
            is_flawed = true;
            vec![written]
        });
        is_flawed |= chain.iter().any(|link| link.is_flawed);
        let mut value = Value::None;
        chain.iter().rev().for_each(|link| value.merge(link.value.clone()));
        let origins: Vec<Span> = chain.iter().map(|link| link.span.clone()).collect();
        let mut def = match EntityDef::from_value(&value) {
            Ok(def) => def,
            Err(problem) => return self.report.add(|| super::locate(&origins, problem)),
        };
        if nesting.must_be_whole && !is_flawed {
            let missing = Kind::Record(EntityDef::schema).require_keys(&value).err();
            for problem in missing.map_or_else(|| rules::entity_problems(&def), |problem| vec![problem]) {
                self.report.add(|| super::locate(&origins, problem));
            }
        }
        let own_name = nesting.owner.and_then(|_| def.name.take());
        if let (Some(owner), Some(own_name)) = (nesting.owner, &own_name) {
            def.name = placed[owner].def.name.as_ref().map(|owner| format!("{owner}/{own_name}").into());
        }
        let Nesting { owner, is_shared, .. } = nesting;
        placed.push(Placement {
            def: Arc::new(def),
            geometry: None,
            parent: owner,
            owner,
            own_name,
            origins,
            is_shared,
        });
        if let Some(place) = chain.iter().position(|link| link.children.is_some()).filter(|_| nesting.depth < DEEPEST) {
            let owner = Some(placed.len() - 1);
            let inner = Nesting { owner, depth: nesting.depth + 1, is_shared: is_shared || place > 0, ..nesting };
            chain[place].children.iter().flatten().for_each(|child| self.unfold(child, inner, placed));
        }
    }
}
