//! A run of edits to a level, each made in its text and loaded before the next.

use super::draft::Draft;
use super::{layout, links};
use crate::diagnostic::{Diagnostic, Problem, Span};
use crate::level::diff::{self, Change};
use crate::level::load::placement::owners;
use crate::level::names::{self, Names};
use crate::level::patch::Patch;
use crate::level::value::Key;
use crate::level::{Assets, EntityDef, Level, Placement, Record, ScriptList, Settings, Text, Typed, Value};
use crate::level::{params, rules, spell};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Whose text a value belongs in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Level,
    /// An index into `Level::entities`. A prefab's child has only the prefab's text, and a copy its holder's.
    Entity(usize),
    /// A prefab, and an index into its members.
    Prefab(Text, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub place: Place,
    pub change: Change,
}

impl Place {
    pub fn placement<'a>(&self, level: &'a Level) -> Option<&'a Placement> {
        let (list, index) = match self {
            Self::Level => return None,
            Self::Entity(index) => (&level.entities, *index),
            Self::Prefab(name, member) => (level.prefabs.get(name)?, *member),
        };
        let entity = list.get(index)?;
        if entity.is_copy() { list.get(entity.owner?) } else { Some(entity) }
    }

    pub fn span<'a>(&self, level: &'a Level) -> &'a Span {
        self.placement(level).map_or(&level.span, |placement| &placement.origins[0])
    }

    /// A property as the text gives it, with prefabs and defaults. A child's `name` is the one among its siblings.
    pub fn value(&self, level: &Level, path: &[&str]) -> Value {
        match self.placement(level) {
            Some(child @ Placement { owner: Some(_), .. }) if path == ["name"] => child.own_name.to_value(),
            Some(entity) => entity.written().at(path).unwrap_or_default(),
            None => level.settings.at(path).unwrap_or_default(),
        }
    }

    /// What to call it in a message.
    pub fn label(&self, level: &Level) -> String {
        match (self, self.placement(level)) {
            (Self::Prefab(name, 0), _) => format!("(prefab {name})"),
            (Self::Prefab(name, _), Some(member)) => format!("(prefab {name})/{}", member.noun()),
            (_, Some(entity)) => {
                entity.def.name.as_deref().map_or_else(|| format!("({})", entity.noun()), String::from)
            }
            (_, None) => "level".into(),
        }
    }
}

impl Edit {
    pub fn new(place: Place, path: &str, value: Value) -> Self {
        Self { place, change: Change { path: path.split('.').map(|step| step.to_owned().into()).collect(), value } }
    }

    /// As in `moon.field.strength`.
    pub fn property(&self, level: &Level) -> String {
        format!("{}.{}", self.place.label(level), self.change.path.join("."))
    }

    /// As in `moon.field.strength=4`.
    pub fn setting(&self, level: &Level) -> String {
        format!("{}={}", self.property(level), spell::in_full(&self.change.value, ""))
    }
}

#[derive(Clone)]
pub struct Rewrite {
    /// As the edits so far have left it. The next one's indices are into this.
    pub level: Arc<Level>,
    /// From the level that it began with.
    pub patch: Patch,
}

/// The files that one edit is changing.
pub(super) struct Drafts<'a> {
    pub level: &'a Level,
    files: BTreeMap<String, Draft>,
}

/// For text that the parser takes and that cannot be edited safely.
pub(super) fn too_odd(span: &Span) -> Diagnostic {
    Problem::new("this cannot be changed from here", "make the change in the text").at(span.clone())
}

pub(super) fn by_place(edits: &[Edit]) -> BTreeMap<&Place, Vec<&Change>> {
    let mut all: BTreeMap<&Place, Vec<&Change>> = BTreeMap::new();
    for Edit { place, change } in edits {
        all.entry(place).or_default().push(change);
    }
    all
}

impl<'a> Drafts<'a> {
    pub fn new(level: &'a Level) -> Self {
        Self { level, files: BTreeMap::new() }
    }

    /// The draft of a span's file, and where in it the entity or the level there now starts.
    pub fn open(&mut self, span: &Span) -> Result<(&mut Draft, usize), Diagnostic> {
        let source = &span.source;
        let draft = self.files.entry(source.path.clone()).or_insert_with(|| Draft::new(&source.path, &source.text));
        let start = match span.range.len() == source.text.len() {
            true => layout::file_start(&draft.text),
            false => draft.patch.follower().entity(span.range.start),
        };
        Ok((draft, start.ok_or_else(|| too_odd(span))?))
    }

    pub fn set(&mut self, edits: &[Edit]) -> Result<(), Diagnostic> {
        // From the end, so that each change moves as little text as it can.
        for (place, changes) in by_place(edits).into_iter().rev() {
            let level = self.level;
            let (draft, start) = self.open(place.span(level))?;
            match place.placement(level) {
                Some(entity) => set_keys(draft, start, &level.assets, entity, &changes)?,
                None => set_all::<Settings>(draft, start, &level.assets, &level.origins(), &level.settings, &changes)?,
            }
        }
        Ok(())
    }

    pub fn into_patch(self) -> Patch {
        Patch::default().then(&Patch(self.files.into_iter().map(|(path, draft)| (path, draft.patch)).collect()))
    }
}

/// For an entity's text, or a copy of it, that starts at that byte.
pub(super) fn set_keys(
    draft: &mut Draft,
    start: usize,
    assets: &Assets,
    entity: &Placement,
    changes: &[&Change],
) -> Result<(), Diagnostic> {
    let mut def = EntityDef::clone(entity.written());
    if entity.owner.is_some() {
        def.name = entity.own_name.clone();
    }
    set_all(draft, start, assets, &entity.origins, &def, changes)
}

fn set_all<R: Record + Clone>(
    draft: &mut Draft,
    start: usize,
    assets: &Assets,
    origins: &[Span],
    old: &R,
    changes: &[&Change],
) -> Result<(), Diagnostic> {
    let (mut new, mut keys) = (old.clone(), Vec::new());
    for change in changes {
        new.put(&change.steps(), change.value.clone())?;
        keys.extend(Some(&change.path[0]).filter(|key| !keys.contains(key)));
    }
    for key in keys {
        if let Some(mut wanted) = new.get(key).filter(|wanted| Some(wanted) != old.get(key).as_ref()) {
            if key == "params" {
                let scripts = ScriptList::from_value(&new.get("script").unwrap_or_default())?;
                let declared = params::declared(assets, &scripts);
                wanted =
                    draft.params_to_write(start, &origins[1..], &old.get(key).unwrap_or_default(), &wanted, &declared);
            }
            draft.set_key::<R>(start, &origins[1..], key, &wanted).ok_or_else(|| too_odd(&origins[0]))?;
        }
    }
    Ok(())
}

impl Rewrite {
    pub fn new(level: Arc<Level>) -> Self {
        Self { level, patch: Patch::default() }
    }

    /// Loads what a patch makes, or changes nothing.
    pub fn apply(&mut self, patch: &Patch) -> Result<(), Diagnostic> {
        if !patch.is_empty() {
            let first = |errors: Vec<Diagnostic>| errors.into_iter().find(|it| it.is_error);
            self.level =
                self.level.revised(patch).map_err(|all| first(all).unwrap_or_else(|| too_odd(&self.level.span)))?;
            self.patch = std::mem::take(&mut self.patch).then(patch);
        }
        Ok(())
    }

    /// The same, and returns for each entity the one that it continues.
    pub(super) fn apply_and_follow(&mut self, patch: &Patch) -> Result<Vec<Option<usize>>, Diagnostic> {
        let old = self.level.clone();
        self.apply(patch)?;
        Ok(diff::follow_entities(&old.entities, &self.level.entities, patch))
    }

    /// Gives properties values. A new `name` is followed by all that names the entity.
    pub fn set(&mut self, edits: &[Edit]) -> Result<(), Diagnostic> {
        let (old, mut all) = (self.level.clone(), edits.to_vec());
        for Edit { place, change } in edits.iter().filter(|edit| edit.change.path == ["name"]) {
            let named = place.placement(&old).filter(|it| it.def.name.is_some() || it.own_name.is_some());
            if let (Some(entity), Value::Text(name)) = (named, &change.value) {
                let is_it = |other: &Placement| other.is_written_at(&entity.origins[0]) && !other.is_copy();
                all.extend(renamed_mentions(&old, |at| {
                    is_it(&old.entities[at]).then(|| (name.clone(), old.entities[at].whole_name_as(name)))
                }));
            }
        }
        let mut drafts = Drafts::new(&old);
        drafts.set(&all)?;
        let (before, patch) = (self.clone(), drafts.into_patch());
        self.apply(&patch).map_err(|error| in_plain_words(&old, edits).unwrap_or(error))?;
        let checked = self.verify(&old, &patch, edits);
        checked.inspect_err(|_| *self = before)
    }

    /// The text has been loaded. This makes sure that it says what was meant.
    fn verify(&self, old: &Level, patch: &Patch, edits: &[Edit]) -> Result<(), Diagnostic> {
        let has_same_list = old.entities.len() == self.level.entities.len();
        let matches = std::cell::LazyCell::new(|| diff::follow_entities(&old.entities, &self.level.entities, patch));
        for (number, Edit { place, change }) in edits.iter().enumerate() {
            let now = match place {
                Place::Entity(index) if !has_same_list => {
                    matches.iter().position(|was| *was == Some(*index)).map(Place::Entity)
                }
                _ => Some(place.clone()),
            };
            let is_overwritten =
                || edits[number + 1..].iter().any(|it| it.place == *place && it.change.overlaps(&change.path));
            let wanted = || match place.placement(old) {
                Some(entity) => settled(&**entity.written(), change),
                None => settled(&*old.settings, change),
            };
            if now.is_some_and(|now| now.value(&self.level, &change.steps()) != wanted()) && !is_overwritten() {
                return Err(too_odd(place.span(old)));
            }
        }
        Ok(())
    }
}

/// A change's value, with its defaults filled in.
fn settled<R: Record + Clone>(record: &R, change: &Change) -> Value {
    let mut record = record.clone();
    record.put(&change.steps(), change.value.clone()).ok().and_then(|()| record.at(&change.steps())).unwrap_or_default()
}

/// What is wrong with the keys themselves, which says more than a place in text that nobody has seen.
fn in_plain_words(level: &Level, edits: &[Edit]) -> Option<Diagnostic> {
    let mut def = EntityDef::clone(edits.first()?.place.placement(level)?.written());
    for Edit { change, .. } in edits.iter().filter(|edit| edit.place == edits[0].place) {
        def.put(&change.steps(), change.value.clone()).ok()?;
    }
    rules::entity_problems(&def).into_iter().next().map(Diagnostic::from)
}

/// Edits for the level's texts that name one of its entities. `relink` is given the text, the path and the name, and
/// the index of what that names.
pub(super) fn relink_all(
    level: &Level,
    known: &Names,
    mut relink: impl FnMut(&Place, &[Key], &str, usize) -> Option<Value>,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut add = |place: Place, changes: Vec<Change>| {
        edits.extend(changes.into_iter().map(|change| Edit { place: place.clone(), change }));
    };
    let mut of_level = |path: &[Key], name: &str| relink(&Place::Level, path, name, known.find(name)?);
    add(Place::Level, links::changes(&*level.settings, &mut of_level));
    // A kit is shared with other levels, in which the name has not changed.
    let is_own = |entity: &Placement| entity.origins[0].source.path == level.path();
    for (index, entity) in level.entities.iter().enumerate().filter(|(_, entity)| !entity.is_copy()) {
        let prefab = entity.written().prefab.as_ref().and_then(|name| level.prefabs.get(name));
        let prefab = prefab.map(|members| &members[0]).filter(|root| is_own(root));
        let mut of_entity = |path: &[Key], name: &str| {
            // An entry of a prefab's `sets` can be changed only there.
            let is_inherited =
                |root: &Placement| root.written().at(&["switch", "sets", &path[2]]).is_some_and(|it| it != Value::None);
            if links::is_target(path) && prefab.is_some_and(is_inherited) && known.nearby(index, name).is_none() {
                return None;
            }
            relink(&Place::Entity(index), path, name, known.resolve(index, name)?)
        };
        add(Place::Entity(index), links::changes(&**entity.written(), &mut of_entity));
    }
    for (prefab, members) in level.prefabs.iter().filter(|(_, members)| is_own(&members[0])) {
        let siblings = Names::of(members);
        for (index, member) in members.iter().enumerate().filter(|(_, it)| !it.is_copy() && is_own(it)) {
            let place = Place::Prefab(prefab.clone(), index);
            let mut of_member = |path: &[Key], name: &str| match siblings.nearby(index, name) {
                None => relink(&place, path, name, known.find(name)?),
                Some(_) => None,
            };
            let changes = links::changes(&**member.written(), &mut of_member);
            add(place, changes);
        }
    }
    edits
}

/// Edits that follow new names. `new_names` gives an entity's among its siblings and in the level, if it has new ones.
pub(super) fn renamed_mentions(level: &Level, new_names: impl Fn(usize) -> Option<(Text, String)>) -> Vec<Edit> {
    let (list, known) = (&level.entities, Names::of(&level.entities));
    relink_all(level, &known, |_, _, name, found| {
        let (at, (own, whole)) = owners(list, found).find_map(|at| Some((at, new_names(at)?)))?;
        let rest = list[at].def.name.as_deref().and_then(|old| name.strip_prefix(old));
        match rest {
            Some(rest) if known.find(name) == Some(found) => Some(Value::Entity(format!("{whole}{rest}").into())),
            _ if found == at && name != names::OWNER => Some(Value::Entity(own)),
            _ => None,
        }
    })
}
