//! Finds every file that a game can come to read, from its first levels, without playing it.

use super::names::{Names, Pattern, is_game_file};
use crate::diagnostic::{Diagnostic, Problem, text};
use crate::level::FileType;
use crate::level::files::assets::Storage;
use crate::level::{Assets, Level, Typed, Value, paths};
use crate::project::path_from;
use crate::runtime::Runtime;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A file whose name is one of these, or begins with one, tells of the rights in the files beside it.
const NOTICE_NAMES: [&str; 6] = ["license", "licence", "copying", "notice", "credits", "ofl"];

pub struct Reach {
    /// It reads nothing but what the game can.
    assets: Arc<Assets>,
    roots: Vec<String>,
    /// The files that a name with a gap in it may mean.
    candidates: BTreeSet<String>,
    names: Names,
    followed: BTreeSet<String>,
    /// Those that were taken only because they fit a name with a gap in it.
    pub guessed: BTreeSet<String>,
}

impl Reach {
    /// `candidates` are all the files of the project.
    pub fn search(storage: Arc<dyn Storage>, roots: Vec<String>, candidates: Vec<String>) -> Self {
        let mut reach = Self {
            assets: Assets::new(storage),
            roots: roots.clone(),
            candidates: candidates.into_iter().filter(|path| is_game_file(path)).collect(),
            names: Names::default(),
            followed: BTreeSet::new(),
            guessed: BTreeSet::new(),
        };
        let mut waiting = BTreeSet::from_iter(roots);
        while !waiting.is_empty() {
            for path in waiting {
                reach.follow(&path);
            }
            waiting = reach.named();
            if waiting.is_empty() {
                waiting = reach.fitting();
                reach.guessed.extend(waiting.iter().cloned());
            }
        }
        reach
    }

    /// From every level, script and mesh in the project of a level, whether or not the game uses it yet.
    #[cfg(feature = "window")]
    pub fn of_project(level: &str) -> Self {
        use crate::project::{Disk, project_files, root_or_here};
        // A helper of the tests names the pictures that they take, which are not the game's.
        let takes_pictures = |path: &str| Disk.read(path).is_ok_and(|it| text::decode(&it).contains(":screenshot"));
        let can_name_files = |path: &&String| match FileType::of(path) {
            Some(FileType::Script) => is_game_file(path) && !takes_pictures(path),
            other => matches!(other, Some(FileType::Level | FileType::Mesh)),
        };
        let roots = project_files(&root_or_here(level)).iter().filter(can_name_files).cloned().collect();
        Self::search(Arc::new(Disk), roots, Vec::new())
    }

    /// The same search among other files, where each has the name that `rename` gives.
    pub(super) fn repeat_in(&self, storage: Arc<dyn Storage>, rename: impl Fn(&str) -> String) -> Self {
        let roots = self.roots.iter().map(|path| rename(path)).collect();
        Self::search(storage, roots, self.files().keys().map(|path| rename(path)).collect())
    }

    /// Whether it is of a kind that a game reads.
    pub fn can_use(path: &str) -> bool {
        is_game_file(path)
    }

    /// What is wrong with the scripts and the art, some of which no level names, so that no check of one finds it.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let (runtime, assets) = (Runtime::empty(), &self.assets);
        let problem = |path: &String| match (FileType::of(path)?.check(assets, path), paths::is_lua(path)) {
            (Err(problem), _) => Some(problem.into()),
            (_, true) => runtime.scripts.syntax_error(&assets.source(path).ok()?),
            _ => None,
        };
        self.followed.iter().filter(|path| assets.has(path)).filter_map(problem).collect()
    }

    pub fn files(&self) -> BTreeMap<String, Arc<[u8]>> {
        self.assets.files().into_iter().filter_map(|(path, contents)| Some((path, contents.ok()?))).collect()
    }

    /// The project's levels, scripts and art that the game cannot reach.
    pub fn left_out(&self) -> Vec<&str> {
        let files = self.files();
        self.candidates.iter().filter(|path| !files.contains_key(*path)).map(String::as_str).collect()
    }

    /// The path and text of each licence that lies beside one of the files.
    pub fn notices(&self) -> Vec<(String, String)> {
        let (storage, files) = (self.assets.storage(), self.files());
        let is_notice = |name: &String| {
            let name = name.to_lowercase();
            let is_text = !name.contains('.') || name.ends_with(".txt") || name.ends_with(".md");
            is_text && NOTICE_NAMES.contains(&name.split(['.', '-', '_']).next().unwrap_or_default().trim())
        };
        let folders: BTreeSet<&str> = files.keys().map(|path| paths::folder(path)).collect();
        let beside =
            |folder| storage.list(folder).into_iter().filter(is_notice).map(move |it| paths::join(folder, &it));
        let read = |path: String| Some((text::decode(&storage.read(&path).ok()?).into_owned(), path));
        folders.into_iter().flat_map(beside).filter_map(read).map(|(text, path)| (path, text)).collect()
    }

    /// Reads a file, and whatever it names outright. What is wrong with them is for `plumb check` to say.
    fn follow(&mut self, path: &str) {
        let (true, Ok(bytes)) = (self.followed.insert(path.into()), self.assets.bytes(path)) else { return };
        match FileType::of(path) {
            Some(FileType::Level) => self.follow_level(path),
            Some(FileType::Script) => self.names.add_script(&text::decode(&bytes)),
            Some(FileType::Mesh) => drop(self.assets.mesh(path, None)),
            _ => {}
        }
    }

    fn follow_level(&mut self, path: &str) {
        let Ok(source) = self.assets.source(path) else { return };
        let (level, _) = Level::salvage(&self.assets, source);
        let entities = level.entities.iter().chain(level.prefabs.values().flatten());
        let mut files = BTreeSet::new();
        for value in entities.map(|entity| entity.def.to_value()).chain([level.settings.to_value()]) {
            value.visit("", &mut |key, part| match part {
                Value::File(file) => drop(files.insert(file.clone())),
                Value::Text(word) if key.starts_with(".params.") => self.names.add_word(word),
                _ => {}
            });
        }
        for file in files {
            self.follow(&file);
        }
    }

    /// A path in Lua is relative to the script that hands it to Plumb, which need not be the one that spells it.
    fn script_folders(&self) -> BTreeSet<&str> {
        let scripts = self.followed.iter().filter(|path| paths::is_lua(path));
        scripts.map(|path| paths::folder(path)).collect()
    }

    fn is_new(&self, path: &str) -> bool {
        !self.followed.contains(path) && is_game_file(path) && self.assets.storage().read(path).is_ok()
    }

    fn named(&self) -> BTreeSet<String> {
        let in_folder = |folder| self.names.words.iter().map(move |word| paths::join(folder, word));
        self.script_folders().into_iter().flat_map(in_folder).filter(|path| self.is_new(path)).collect()
    }

    /// Whether a script in `folder` could mean that file by it. It may spell the way out of its folder, and back in.
    fn fits(&self, pattern: &Pattern, folder: &str, path: &str) -> bool {
        let by_its_own_way =
            pattern.folder().map(|own| format!("{own}/{}", path_from(&paths::join(folder, own), path)));
        by_its_own_way.into_iter().chain([path_from(folder, path)]).any(|it| pattern.matches(&it, &self.names.words))
    }

    /// A warning for each text that has all the looks of a file's name, and leads to none.
    pub fn loose_ends(&self) -> Vec<Diagnostic> {
        let (files, folders) = (self.files(), self.script_folders());
        let mut found = Vec::new();
        for word in self.names.words.iter().filter(|word| is_game_file(word) && !word.contains('%')) {
            // `require` takes dots for slashes.
            let tail = word.trim_start_matches(['.', '/']).replace('/', ".");
            let mut tries = folders.iter().map(|folder| paths::join(folder, word));
            if files.keys().all(|path| !path.replace('/', ".").ends_with(&tail))
                && let Some(Err(problem)) = tries.next().map(|path| self.assets.storage().read(&path))
            {
                found.push(Problem::new(format!("the game names `{word}`, which cannot be read"), problem));
            }
        }
        for pattern in &self.names.patterns {
            let is_met = || folders.iter().any(|folder| files.keys().any(|path| self.fits(pattern, folder, path)));
            if let Some(folder) = pattern.folder().filter(|it| it.starts_with('.') && !is_met()) {
                let message = format!("a script puts together a name in `{folder}`, and no file fits it");
                found.push(Problem::new(message, "check its spelling and its letter case"));
            }
        }
        found.into_iter().map(|problem| Diagnostic::from(problem).warning()).collect()
    }

    fn fitting(&self) -> BTreeSet<String> {
        let (mut found, known) = (BTreeSet::new(), self.files());
        for folder in self.script_folders() {
            let mut candidates = self.candidates.clone();
            // A name may begin with a folder that is outside the project.
            for named in self.names.patterns.iter().filter_map(Pattern::folder).map(|it| paths::join(folder, it)) {
                candidates.extend(self.assets.storage().list(&named).iter().map(|name| paths::join(&named, name)));
            }
            let fits = |path: &String| self.names.patterns.iter().any(|pattern| self.fits(pattern, folder, path));
            found.extend(candidates.into_iter().filter(|it| !known.contains_key(it) && fits(it) && self.is_new(it)));
        }
        found
    }
}
