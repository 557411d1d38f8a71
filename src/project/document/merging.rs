//! Lays unsaved edits over the files as a text editor has left them.

use super::{Files, Unsaved};
use crate::diagnostic::{Diagnostic, Problem, text};
use crate::level::patch::{FilePatch, Patch};
use crate::level::write_back::merge;
use crate::level::{Assets, Level, syntax};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A level with the unsaved edits that still fit.
#[derive(Clone)]
pub struct Overlaid {
    pub level: Arc<Level>,
    pub files: Files,
    pub lost: Vec<String>,
}

/// One of the unsaved changes: its file, and its number there.
type Hunk<'a> = (&'a str, usize);

/// `on_disk` is what loading `path` from `disk` gave.
pub fn overlay(
    path: &str,
    disk: &Assets,
    on_disk: &Result<Arc<Level>, Vec<Diagnostic>>,
    unsaved: &Files,
) -> Result<Overlaid, Vec<Diagnostic>> {
    if unsaved.is_empty() {
        return on_disk.clone().map(|level| Overlaid { level, files: Files::new(), lost: Vec::new() });
    }
    // The text on the disk may name what only the edits have added, so it need not load by itself.
    let (all, hunks) = attempt(path, disk, unsaved, &|_| true);
    if all.is_ok() || on_disk.is_err() {
        return all.map_err(|errors| on_disk.clone().err().unwrap_or(errors));
    }
    // Some edit no longer makes sense, as when its ground has been deleted. One may need another, so go round again.
    let mut kept = BTreeSet::new();
    loop {
        let before = kept.len();
        for hunk in &hunks {
            if kept.insert(*hunk) && attempt(path, disk, unsaved, &|it| kept.contains(&it)).0.is_err() {
                kept.remove(hunk);
            }
        }
        if kept.len() == before {
            return attempt(path, disk, unsaved, &|it| kept.contains(&it)).0;
        }
    }
}

fn attempt<'a>(
    path: &str,
    disk: &Assets,
    unsaved: &'a Files,
    accepts: &dyn Fn(Hunk<'a>) -> bool,
) -> (Result<Overlaid, Vec<Diagnostic>>, Vec<Hunk<'a>>) {
    let (mut files, mut changes, mut lost, mut hunks) = (Files::new(), Vec::new(), Vec::new(), Vec::new());
    for (name, file) in unsaved {
        let theirs = disk.source(name).ok().filter(|source| syntax::parse(source).is_ok());
        let (Some(theirs), Ok(saved)) = (theirs, disk.bytes(name)) else {
            // The edits wait for it to be mended.
            files.insert(name.clone(), file.clone());
            continue;
        };
        let [base, ours] = file.texts();
        let mut merged = merge(&base, &ours, &theirs.text, &|number| accepts((name, number)));
        hunks.extend((0..merged.changes).map(|number| (name.as_str(), number)));
        let edited = match saved == file.saved && merged.lost.is_empty() {
            true => file.edited.clone(),
            false => text::encode_like(&saved, &merged.text).into(),
        };
        lost.append(&mut merged.lost);
        changes.push((name.clone(), Ok(edited.clone())));
        files.extend((saved != edited).then(|| (name.clone(), Unsaved { saved, edited })));
    }
    (Level::load(&disk.with_changes(changes), path).map(|level| Overlaid { level, files, lost }), hunks)
}

/// The patch that makes in a file what led from `base` to `wanted`, and what of that no longer fits.
pub fn redo_in(level: &Level, path: &str, base: &str, wanted: &str) -> Result<(Patch, Vec<String>), Problem> {
    let now = level.source(path)?;
    syntax::parse(&now).map_err(|error| Problem::new(error.message, format!("mend `{path}` first")))?;
    let merged = merge(base, wanted, &now.text, &|_| true);
    let (exactly, lost) = match now.text == base {
        true => (FilePatch::between(&merged.text, wanted), Vec::new()),
        false => (FilePatch::default(), merged.lost),
    };
    let [merging, exactly] = [merged.patch, exactly].map(|patch| Patch([(path.to_owned(), patch)].into()));
    Ok((merging.then(&exactly), lost))
}
