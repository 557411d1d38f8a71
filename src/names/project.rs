//! A project's levels and scripts, and which of them are played together.

use super::in_level::LevelText;
use super::in_lua;
use super::mention::Mention;
use super::slot::Named;
use crate::diagnostic::Source;
use crate::level::load::project::PROJECT_FILE;
use crate::level::paths::is_lua;
use crate::lua_text::{self, Outline};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).filter(|folder| !folder.is_empty())
}

/// All that is known of one file.
pub struct FileText {
    pub source: Arc<Source>,
    /// A level's file has one, and a test file may have any number.
    pub levels: Vec<LevelText>,
    pub mentions: Vec<Mention>,
    /// Empty unless it is Lua.
    pub outline: Arc<Outline>,
    pub has_computed_level: bool,
    pub loads_levels: bool,
    pub spawned_prefixes: Vec<String>,
    /// The levels and scripts that it names, for each of its levels and last for its Lua.
    links: Vec<BTreeSet<Link>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Include(String),
    LevelScript(String),
    Script(String),
    Require(String),
    TestedLevel(String),
}

impl FileText {
    pub fn read(source: Arc<Source>) -> Arc<Self> {
        let is_lua = is_lua(&source.path);
        let outline = if is_lua { lua_text::outline(&source.text) } else { Arc::default() };
        let in_lua::ScriptNames { mut mentions, inline_levels, has_computed_level, loads_levels, spawned_prefixes } =
            in_lua::read(&source.path, &outline);
        let ranges = inline_levels.into_iter().chain((!is_lua).then_some(0..source.text.len()));
        let read = |(index, range)| LevelText::read(source.span(range), index, &mut mentions);
        let levels: Vec<LevelText> = ranges.enumerate().map(read).collect();
        let mut links = vec![BTreeSet::new(); levels.len() + 1];
        for mention in mentions.iter().filter(|mention| mention.named == Named::File) {
            let link = match mention.slot.key {
                "include" => Link::Include,
                "script" if matches!(mention.level, Some((_, None))) => Link::LevelScript,
                "script" => Link::Script,
                "require" => Link::Require,
                "level" if mention.slot.holder == "test" => Link::TestedLevel,
                _ => continue,
            };
            links[mention.level.map_or(levels.len(), |(level, _)| level)].insert(link(mention.text.clone()));
        }
        Arc::new(Self { source, levels, mentions, outline, has_computed_level, loads_levels, spawned_prefixes, links })
    }

    pub fn path(&self) -> &str {
        &self.source.path
    }

    pub fn is_test(&self) -> bool {
        self.path().to_lowercase().ends_with(".test.lua")
    }

    pub fn mention_at(&self, offset: usize) -> Option<&Mention> {
        self.mentions.iter().find(|mention| mention.holds(offset))
    }

    /// Which of its levels holds a place in its text.
    pub fn level_at(&self, offset: usize) -> Option<usize> {
        self.levels.iter().position(|level| (level.span.range.start..=level.span.range.end).contains(&offset))
    }

    fn lua_links(&self) -> &BTreeSet<Link> {
        &self.links[self.levels.len()]
    }
}

/// A level, with everything that joins it when it is played.
pub struct Stage {
    /// Each is a file, and which of its levels. The level itself is first.
    pub levels: Vec<(Arc<FileText>, usize)>,
    /// With all that they require.
    pub scripts: BTreeSet<String>,
    /// Those of them that are the level's own script.
    pub level_scripts: BTreeSet<String>,
    /// The tests that are played in it, and their helpers.
    pub tests: BTreeSet<String>,
}

impl Stage {
    pub fn path(&self) -> &str {
        self.levels[0].0.path()
    }
}

#[derive(Default)]
pub struct Project {
    pub files: BTreeMap<String, Arc<FileText>>,
    pub stages: Vec<Stage>,
    /// For each script, itself and all that it requires, however indirectly.
    required: BTreeMap<String, BTreeSet<String>>,
    /// For each script, those that stand in a `script` list with it.
    listed_with: BTreeMap<String, BTreeSet<String>>,
}

impl Project {
    /// The files at `paths` and all that they include or run. `read` gives `None` for one that cannot be read.
    pub fn new(paths: impl IntoIterator<Item = String>, mut read: impl FnMut(&str) -> Option<Arc<FileText>>) -> Self {
        let mut project = Self::default();
        let (mut waiting, mut seen): (Vec<String>, _) = (paths.into_iter().collect(), BTreeSet::new());
        while let Some(path) = waiting.pop() {
            let Some(file) = seen.insert(path.clone()).then(|| read(&path)).flatten() else { continue };
            for link in file.links.iter().flatten() {
                use Link::*;
                let (Include(path) | LevelScript(path) | Script(path) | Require(path) | TestedLevel(path)) = link;
                waiting.push(path.clone());
            }
            project.files.insert(path, file);
        }
        let scripts = project.files.keys().filter(|path| is_lua(path));
        project.required = scripts.map(|path| (path.clone(), project.reached(vec![path.clone()], false))).collect();
        let levels = project.files.values().flat_map(|file| (0..file.levels.len()).map(move |level| (file, level)));
        project.stages = levels.map(|(file, level)| project.stage(file, level)).collect();
        project.add_tests();
        project.add_lists();
        project
    }

    fn stage(&self, file: &Arc<FileText>, level: usize) -> Stage {
        let (mut levels, mut scripts, mut own) = (vec![(file.clone(), level)], Vec::new(), Vec::new());
        let is_project = |it: &&Arc<FileText>| it.levels.first().is_some_and(|level| level.is_project);
        let project = folders_above(file.path())
            .find_map(|it| self.files.get(&format!("{it}/{PROJECT_FILE}")).filter(is_project));
        levels.extend(project.filter(|it| it.path() != file.path()).map(|it| (it.clone(), 0)));
        let mut next = 0;
        while let Some((file, level)) = levels.get(next).cloned() {
            for link in &file.links[level] {
                match link {
                    Link::Include(path) if !is_lua(path) && levels.iter().all(|(known, _)| known.path() != path) => {
                        levels.extend(self.files.get(path).map(|it| (it.clone(), 0)));
                    }
                    Link::LevelScript(path) => own.push(path.clone()),
                    Link::Script(path) => scripts.push(path.clone()),
                    _ => {}
                }
            }
            next += 1;
        }
        scripts.extend(own.iter().cloned());
        let (scripts, level_scripts) = (self.reached(scripts, true), self.reached(own, false));
        Stage { levels, scripts, level_scripts, tests: BTreeSet::new() }
    }

    fn add_tests(&mut self) {
        let tests = self.files.values().filter(|file| file.is_test());
        let families: Vec<_> = tests.map(|test| self.with_required(test.path())).collect();
        for family in families {
            let links = || family.iter().filter_map(|path| self.files.get(path)).flat_map(|file| file.lua_links());
            let tested: BTreeSet<&str> = links()
                .filter_map(|it| if let Link::TestedLevel(path) = it { Some(path.as_str()) } else { None })
                .collect();
            for stage in self.stages.iter_mut().filter(|it| tested.contains(it.path()) || family.contains(it.path())) {
                stage.tests.extend(family.iter().cloned());
            }
        }
    }

    fn add_lists(&mut self) {
        for file in self.files.values() {
            let mut lists = BTreeMap::<_, BTreeSet<&String>>::new();
            for mention in file.mentions.iter().filter(|it| it.named == Named::File && it.slot.key == "script") {
                lists.entry(mention.level).or_default().insert(&mention.text);
            }
            for list in lists.values().filter(|list| list.len() > 1) {
                for script in list {
                    self.listed_with.entry((*script).clone()).or_default().extend(list.iter().copied().cloned());
                }
            }
        }
    }

    /// A script's family, and every script that may run on one entity with any of them.
    pub fn sharing_self(&self, path: &str) -> BTreeSet<String> {
        let family = self.family(path);
        let listed = family.iter().filter_map(|path| self.listed_with.get(path)).flatten();
        listed.flat_map(|path| self.with_required(path)).chain(family.iter().cloned()).collect()
    }

    /// A script and all that it requires, however indirectly.
    pub fn with_required(&self, path: &str) -> BTreeSet<String> {
        self.required.get(path).cloned().unwrap_or_default()
    }

    /// A script, those that require it, and all that any of them requires. `self` is the same in them all.
    pub fn family(&self, path: &str) -> BTreeSet<String> {
        let users = self.required.iter().filter(|(_, required)| required.contains(path));
        users.flat_map(|(_, required)| required).cloned().collect()
    }

    /// With `given_too`, it also follows the scripts that a script gives to entities.
    fn reached(&self, mut waiting: Vec<String>, given_too: bool) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        while let Some(path) = waiting.pop() {
            let file = self.files.get(&path);
            if found.insert(path) {
                waiting.extend(file.into_iter().flat_map(|file| file.lua_links()).filter_map(|link| match link {
                    Link::Require(path) => Some(path.clone()),
                    Link::Script(path) if given_too => Some(path.clone()),
                    _ => None,
                }));
            }
        }
        found
    }

    /// The stages in which one of a file's levels takes part, or with `None` its Lua.
    pub fn stages_of(&self, path: &str, level: Option<usize>) -> Vec<&Stage> {
        let takes_part = |stage: &&Stage| match level {
            Some(level) => stage.levels.iter().any(|(file, own)| *own == level && file.path() == path),
            None => stage.scripts.contains(path) || stage.tests.contains(path),
        };
        self.stages.iter().filter(takes_part).collect()
    }

    /// Where a file's Lua may run. A test goes on into whatever level its own loads.
    pub fn stages_reached(&self, file: &FileText) -> Vec<&Stage> {
        let stages = self.stages_of(file.path(), None);
        let is_test = stages.iter().any(|stage| stage.tests.contains(file.path()));
        let goes_on = is_test && self.lua_in(&stages).iter().any(|script| script.loads_levels);
        if goes_on { self.stages.iter().collect() } else { stages }
    }

    /// All the Lua that runs in these stages.
    pub fn lua_in<'a>(&'a self, stages: &[&'a Stage]) -> Vec<&'a FileText> {
        let paths: BTreeSet<&String> =
            stages.iter().flat_map(|stage| stage.scripts.iter().chain(&stage.tests)).collect();
        paths.into_iter().filter_map(|path| self.files.get(path).map(|file| &**file)).collect()
    }
}
