//! Edits that make a prefab of entities.

use super::entities::{newcomers, writer_of};
use super::layout::Brackets;
use super::links;
use super::rewrite::{Drafts, Edit, Place, Rewrite, renamed_mentions, too_odd};
use crate::diagnostic::{Diagnostic, Problem, Span};
use crate::level::diff::Change;
use crate::level::load::placement::owners;
use crate::level::names::{self, Names};
use crate::level::{Level, Placement, Value, sets};

/// What stays with an entity when the rest of it becomes a prefab.
const OWN_KEYS: [&str; 8] = ["name", "parent", "on", "cuts", "position", "rotation", "copies", "velocity"];

impl Rewrite {
    /// Moves the text of entities that are attached to `root` in among its `children`. Returns its new index.
    pub fn adopt(&mut self, root: usize, parts: &[usize]) -> Result<usize, Diagnostic> {
        if parts.is_empty() {
            return Ok(root);
        }
        let level = self.level.clone();
        let (list, mut drafts) = (&level.entities, Drafts::new(&level));
        let (origins, known) = (&list[root].origins, Names::of(list));
        check_side_by_side(list, &[parts, &[root]].concat(), &origins[0])?;
        drafts.set(&followed_into(&level, parts, list[root].def.name.as_deref().unwrap_or_default(), Some(root)))?;
        for &index in parts {
            // Each user of the prefab must mean itself.
            let changes =
                links::changes(&**list[index].written(), &mut |path, name| match known.resolve(index, name)? {
                    at if at == root && path == ["parent"] => Some(Value::None),
                    at if at == root => Some(Value::Entity(names::OWNER.into())),
                    at if list[at].owner == Some(root) => list[at].own_name.clone().map(Value::Entity),
                    _ => None,
                });
            let (text, comments) = drafts.excerpt(index, &changes)?;
            let (draft, start) = drafts.open(&origins[0])?;
            if Brackets::of(&draft.text, start).is_some_and(|keys| keys.find(&draft.text, "children").is_none()) {
                draft.write_out_children(start, &origins[1..]);
            }
            let children = draft.brackets_of(start, "children").ok_or_else(|| too_odd(&origins[0]))?;
            let start = draft.insert(&children, children.items.len(), &text.text, true);
            draft.annotate(start, &comments);
        }
        drafts.remove(parts)?;
        self.apply_and_find(drafts, root)
    }

    /// Moves all that an entity is, but not where it is, into a new prefab that it then starts from.
    pub fn make_prefab(&mut self, index: usize, name: &str) -> Result<usize, Diagnostic> {
        let index = self.unshare(writer_of(&self.level.entities, index))?;
        let level = self.level.clone();
        let (span, mut drafts) = (&level.entities[index].origins[0], Drafts::new(&level));
        // Each user's switch must work its own self and its own parts.
        let (list, known) = (&level.entities, Names::of(&level.entities));
        let changes = links::changes(&**list[index].written(), &mut |path, name| match known.resolve(index, name)? {
            at if at == index && links::is_target(path) => Some(Value::Entity(sets::ITSELF.into())),
            at if list[at].owner == Some(index) => list[at].own_name.clone().map(Value::Entity),
            _ => None,
        });
        let (mut prefab, _) = drafts.excerpt(index, &changes)?;
        let (draft, start) = drafts.open(span)?;
        let mut keys = Brackets::of(&draft.text, start).ok_or_else(|| too_odd(span))?;
        let mut kept = vec![format!("prefab: {name:?}")];
        for item in std::mem::take(&mut keys.items) {
            let Some(key) = item.key_text(&draft.text).filter(|key| OWN_KEYS.contains(&key.as_str())) else { continue };
            kept.push(format!("{key}: {}", super::draft::lifted(&draft.text, item.value)));
            prefab.remove_key(0, &key);
        }
        draft.replace(keys.open + 1..keys.close, &kept.join(", "));
        add_prefab(&mut drafts, span, name, &prefab.text)?;
        self.apply_and_find(drafts, index)
    }

    /// Makes these the children of a new prefab, each with its changes, and puts one entity with `keys` in their place.
    pub fn group_as_prefab(
        &mut self,
        parts: &[(usize, Vec<Change>)],
        name: &str,
        keys: Value,
    ) -> Result<usize, Diagnostic> {
        let edit = |index: usize, change: &Change| Edit { place: Place::Entity(index), change: change.clone() };
        let moves: Vec<Edit> = parts.iter().flat_map(|(at, changes)| changes.iter().map(|it| edit(*at, it))).collect();
        self.set(&self.wires_after(&moves)?)?;
        let level = self.level.clone();
        let (list, mut drafts) = (&level.entities, Drafts::new(&level));
        let indices: Vec<usize> = parts.iter().map(|(index, _)| *index).collect();
        let span = &list[indices[0]].origins[0];
        check_side_by_side(list, &indices, span)?;
        if let Some(Value::Text(whole)) = keys.part("name") {
            drafts.set(&followed_into(&level, &indices, whole, None))?;
        }
        let mut prefab = drafts.open(span)?.0.excerpt(0..0);
        prefab.replace(0..0, "(children: [])");
        for (index, changes) in parts {
            let (text, comments) = drafts.excerpt(*index, changes)?;
            let children = prefab.brackets_of(0, "children").ok_or_else(|| too_odd(span))?;
            let start = prefab.insert(&children, children.items.len(), &text.text, true);
            prefab.annotate(start, &comments);
        }
        let (draft, brackets, place) = drafts.find(indices[0])?;
        draft.insert(&brackets, place + 1, &draft.spell_entity(&brackets, place + 1, &keys), true);
        drafts.remove(&indices)?;
        add_prefab(&mut drafts, span, name, &prefab.text)?;
        let matches = self.apply_and_follow(&drafts.into_patch())?;
        newcomers(&self.level.entities, &matches).first().copied().ok_or_else(|| too_odd(span))
    }
}

fn check_side_by_side(list: &[Placement], indices: &[usize], beside: &Span) -> Result<(), Problem> {
    let is_apart = |at: &usize| list[*at].owner.is_some() || list[*at].origins[0].source.path != beside.source.path;
    match indices.iter().any(is_apart) {
        true => Err(Problem::new("these are not written side by side", "select whole entities of one file")),
        false => Ok(()),
    }
}

/// Edits that keep the rest of the level naming `parts`, once those are children of an entity named `whole`.
fn followed_into(level: &Level, parts: &[usize], whole: &str, root: Option<usize>) -> Vec<Edit> {
    let list = &level.entities;
    let mut edits = renamed_mentions(level, |at| {
        let own = list[at].def.name.as_ref()?;
        parts.contains(&at).then(|| (own.clone(), format!("{whole}/{own}")))
    });
    let is_inside = |index| owners(list, index).any(|at| parts.contains(&at) || Some(at) == root);
    edits.retain(|edit| !matches!(edit.place, Place::Entity(index) if is_inside(index)));
    edits
}

/// In the file of `beside`, so that the paths in it hold.
pub(super) fn add_prefab(drafts: &mut Drafts, beside: &Span, name: &str, text: &str) -> Result<(), Diagnostic> {
    if name.is_empty() || drafts.level.prefabs.contains_key(name) {
        let message = if name.is_empty() {
            "a prefab needs a name".into()
        } else {
            format!("there is a prefab `{name}` already")
        };
        return Err(Problem::new(message, "choose another name").into());
    }
    let (draft, start) = drafts.open(&beside.source.span(0..beside.source.text.len()))?;
    let prefabs = draft.brackets_of(start, "prefabs").ok_or_else(|| too_odd(beside))?;
    let is_quoted = draft.text[prefabs.open..].starts_with('{');
    let key = if is_quoted { format!("{name:?}") } else { name.into() };
    draft.insert(&prefabs, prefabs.items.len(), &format!("{key}: {text}"), true);
    Ok(())
}
