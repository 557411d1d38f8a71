//! The text of a level's scripts, for warnings that hold only while no script could be the answer.

use super::placement::Level;
use crate::diagnostic::Source;
use crate::level::paths;
use crate::lua_text::{Literal, LiteralKind, literal_calls};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Those that a level names, and those that they require. Following `require` parses them, so it is done at most once.
pub(super) struct Scripts<'a> {
    level: &'a Level,
    sources: OnceCell<Option<Vec<Arc<Source>>>>,
}

impl<'a> Scripts<'a> {
    pub fn of(level: &'a Level) -> Self {
        Self { level, sources: OnceCell::new() }
    }

    /// Whether one of them may have this text in it.
    pub fn may_say(&self, text: &str) -> bool {
        let sources = self.sources.get_or_init(|| read_all(self.level));
        sources.as_ref().is_none_or(|all| all.iter().any(|source| source.text.contains(text)))
    }
}

/// `None` if one cannot be read, or works out what it requires.
fn read_all(level: &Level) -> Option<Vec<Arc<Source>>> {
    let members = level.entities.iter().chain(level.prefabs.values().flatten());
    let named = members.flat_map(|it| it.written().script.iter()).chain(level.settings.script.iter());
    let mut seen: BTreeSet<String> = named.cloned().collect();
    let (mut waiting, mut sources) = (Vec::from_iter(seen.clone()), Vec::new());
    while let Some(path) = waiting.pop() {
        let source = level.assets.source(&path).ok()?;
        for (_, arguments) in literal_calls(&source.text, "require") {
            let Ok([Literal { kind: LiteralKind::Text(name), .. }]) = arguments.as_deref() else { return None };
            let required = paths::join(paths::folder(&path), &paths::required(name).0);
            waiting.extend(seen.insert(required.clone()).then_some(required));
        }
        sources.push(source);
    }
    Some(sources)
}
