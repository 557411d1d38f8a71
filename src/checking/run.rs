//! Checking a set of files together, as the command does.

use super::files::check_file;
use super::literals::check_literals;
use crate::diagnostic::Diagnostic;
use crate::level::paths::{is_lua, is_text};
use crate::level::{Assets, art, paths};
use crate::names::{FileText, InLua, Named, Project};
use crate::project::{Disk, ExactCase, absolute, project_files, root_or_here};
use crate::runtime::{Runtime, Setting};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// `named` are those that were asked for by name, which are checked alone even if a level includes them.
pub fn findings(files: &[String], named: &[String], settings: &[Setting]) -> Vec<Diagnostic> {
    let assets = Assets::new(Arc::new(ExactCase { storage: Disk, trusted: String::new() }));
    let mut results: Vec<_> = files.iter().map(|file| (file, check_file(&assets, file, settings))).collect();
    // A file that only makes sense inside the level that includes it has been checked there.
    let included: BTreeSet<String> = results.iter().flat_map(|(_, checked)| checked.included.clone()).collect();
    results
        .retain(|(file, checked)| named.contains(file) || !included.contains(*file) || checked.included.contains(file));
    let mut found: Vec<Diagnostic> = Vec::new();
    let late = in_late_scripts(&assets);
    for diagnostic in results.into_iter().flat_map(|(_, checked)| checked.found).chain(late).chain(in_scripts(&assets))
    {
        if !found.contains(&diagnostic) {
            found.push(diagnostic);
        }
    }
    found.extend(art::other_damage(&assets, &found));
    found
}

/// Reads the scripts that loading does not, such as one that a function requires, and returns their syntax errors.
fn in_late_scripts(assets: &Assets) -> Vec<Diagnostic> {
    let mut seen: BTreeSet<String> = assets.files().into_keys().filter(|path| is_lua(path)).collect();
    let mut waiting: Vec<_> = seen.iter().filter_map(|path| Some((assets.source(path).ok()?, false))).collect();
    let (scripts, mut found) = (Runtime::empty().scripts, Vec::new());
    while let Some((source, is_late)) = waiting.pop() {
        for mention in &FileText::read(source).mentions {
            // No run has followed what a late script requires as it loads.
            let is_followed = |it: &InLua| it.is_sure || (is_late && it.call.as_deref() == Some("require"));
            if mention.in_lua.as_ref().is_some_and(is_followed)
                && mention.named == Named::File
                && is_lua(&mention.text)
                && seen.insert(mention.text.clone())
                && let Ok(late) = assets.source(&mention.text)
            {
                found.extend(scripts.syntax_error(&late));
                waiting.push((late, true));
            }
        }
    }
    found
}

/// The literal names in every script that has been read. Other levels may share a script, so all its project counts.
fn in_scripts(assets: &Assets) -> Vec<Diagnostic> {
    let here = absolute("");
    let read: Vec<String> = assets.files().into_keys().filter(|path| is_text(path)).collect();
    let whole = |path: &String| paths::join(&here, path);
    let mut by_root = BTreeMap::<String, Vec<&String>>::new();
    for script in read.iter().filter(|path| is_lua(path)) {
        by_root.entry(root_or_here(script)).or_default().push(script);
    }
    if by_root.is_empty() {
        return Vec::new();
    }
    let assets_by_whole_path = Assets::new(Arc::new(ExactCase { storage: Disk, trusted: here.clone() }));
    let mut texts = BTreeMap::new();
    let mut project_of = |others: Vec<String>| {
        let paths = read.iter().map(whole).chain(others.into_iter().filter(|path| is_text(path)));
        Project::new(paths, |path| {
            let read = || Some(FileText::read(assets_by_whole_path.source(path).ok()?));
            texts.entry(path.to_owned()).or_insert_with(read).clone()
        })
    };
    let as_given = project_of(Vec::new());
    let mut found = Vec::new();
    for (root, scripts) in by_root {
        let check = |project: &Project, script: &String| {
            let file = project.files.get(&whole(script));
            file.map_or(Vec::new(), |file| check_literals(project, file, &assets_by_whole_path))
        };
        // The rest of the project is read only if it may change the answer.
        let is_settled = |script: &&String| {
            !as_given.stages_of(&whole(script), None).is_empty() && check(&as_given, script).is_empty()
        };
        if scripts.iter().all(is_settled) {
            continue;
        }
        let project = project_of(project_files(&root));
        for (script, source) in scripts.into_iter().filter_map(|script| Some((script, assets.source(script).ok()?))) {
            found.extend(check(&project, script).into_iter().map(|diagnostic| Diagnostic {
                span: diagnostic.span.as_ref().map(|span| source.span(span.range.clone())),
                ..diagnostic.seen_from(&here)
            }));
        }
    }
    found
}
