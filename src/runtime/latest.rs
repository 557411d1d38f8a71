//! The designer's latest files, and the entry that brings a world from any other moment up to them.

use super::{Entry, Runtime};
use crate::level::Level;
use std::sync::Arc;

/// The level as it was last edited or saved. It holds the latest version of every file that has been read.
pub struct Latest(pub Arc<Level>);

impl Latest {
    /// Applies whatever the runtime's world lacks, without journalling it. Returns the entry that it took.
    pub fn bring_up(&self, runtime: &mut Runtime) -> Option<Entry> {
        let (shown, latest) = (runtime.world().level.clone(), &self.0);
        let is_same_level = shown.path() == latest.path();
        let has_same_text = !is_same_level || !shown.is_inline() || shown.span.text() == latest.span.text();
        if has_same_text && shown.assets.differing(&latest.assets).is_empty() {
            return None;
        }
        let level = if is_same_level { latest.clone() } else { Level::load(&latest.assets, shown.path()).ok()? };
        let entry = Entry::Reload(level);
        runtime.apply(&entry).is_ok().then_some(entry)
    }
}
