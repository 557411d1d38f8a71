//! Reads a recording into the one line of time that its cuts leave.

use super::{ENDING, FORMAT, HASH_LETTERS, Heading, Line};
use crate::diagnostic::{Diagnostic, Problem, Source, text};
use crate::id::EntityId;
use crate::level::files::assets::Contents;
use crate::level::paths;
use crate::runtime::{Entry, Setting};
use crate::script::Saved;
use std::collections::BTreeMap;
use std::ops::Range;

/// As much as a test may give. Anything beyond it is damage.
const LARGEST_INPUT: f32 = 1e6;

/// Files by their paths from the level's folder.
pub type Files = BTreeMap<String, Contents>;

pub enum Step {
    /// Input, a console line, a restart or a timeout.
    Entry(Entry),
    Tune(EntityId, Vec<String>, String),
    /// A level file, and how many of the saves had been made.
    Reload(String, usize),
    Edit(BTreeMap<String, crate::level::patch::FilePatch>),
    Hash(String),
}

/// The bytes of a file that a save replaced, and what it put there. Whole files are made only as they are played, since
/// a long run holds thousands of versions.
pub struct Save {
    pub path: String,
    pub range: Range<usize>,
    pub new: Contents,
}

pub struct Recording {
    pub format: u32,
    pub level: String,
    pub settings: Vec<Setting>,
    pub saved: Saved,
    /// In order, each with the number of ticks that had run.
    pub steps: Vec<(u64, Step)>,
    pub hashes: Vec<u8>,
    pub first: Files,
    pub saves: Vec<Save>,
    /// The hash of each file that is not embedded.
    pub uses: BTreeMap<String, String>,
    /// Copies of some of those.
    spares: Files,
    /// Whether its last line is the one that a run ends with.
    pub has_ended: bool,
}

impl Recording {
    pub fn ticks(&self) -> u64 {
        (self.hashes.len() / HASH_LETTERS) as u64
    }

    /// If the run was killed, goes by its own copy of each file that was saved before that.
    pub fn use_spares(&mut self, was_saved_in_the_run: impl Fn(&str) -> bool) {
        if !self.has_ended {
            self.use_copies_of(was_saved_in_the_run);
        }
    }

    /// Goes by its own copy of each file that `is_chosen`, where it has one, and not by the disk.
    pub fn use_copies_of(&mut self, is_chosen: impl Fn(&str) -> bool) {
        let folder = paths::folder(&self.level);
        for (name, copy) in &self.spares {
            if is_chosen(&paths::join(folder, name)) && self.uses.remove(name).is_some() {
                self.first.insert(name.clone(), copy.clone());
            }
        }
    }

    /// An embedded file, as this build reads it. Up to format 2, a level or a script that was not UTF-8 and had no
    /// byte-order mark was read as Windows-1252 or UTF-16, and nobody can convert one that is inside a recording.
    pub fn upgraded(&self, name: &str, contents: &Contents) -> Contents {
        let bytes = contents.clone()?;
        if self.format > 2 || !paths::is_text(name) || Source::decode(name, &bytes).is_ok() {
            return Ok(bytes);
        }
        let encoding = match *bytes {
            [_, 0, ..] => encoding_rs::UTF_16LE,
            [0, ..] => encoding_rs::UTF_16BE,
            _ => encoding_rs::WINDOWS_1252,
        };
        Ok(encoding.decode(&bytes).0.as_bytes().into())
    }

    /// Makes some of the saves, on top of those before them.
    pub fn save(&self, edited: &mut Files, saves: Range<usize>) {
        for Save { path, range, new } in &self.saves[saves] {
            let old = edited.get(path).or(self.first.get(path)).and_then(|old| old.as_deref().ok()).unwrap_or_default();
            let [before, after] = [old.get(..range.start), old.get(range.end..)].map(Option::unwrap_or_default);
            let whole = new.clone().map(|between| [before, &between, after].concat().into());
            edited.insert(path.clone(), whole);
        }
    }

    /// Makes it a recording of a level that has been moved or renamed.
    pub fn move_to(&mut self, level: &str) {
        fn rename<T>(files: &mut BTreeMap<String, T>, [old, new]: [&str; 2]) {
            let file = files.remove(old);
            files.extend(file.map(|file| (new.to_owned(), file)));
        }
        let old = std::mem::replace(&mut self.level, level.into());
        let names = [paths::file_name(&old), paths::file_name(level)];
        rename(&mut self.first, names);
        rename(&mut self.uses, names);
        for save in self.saves.iter_mut().filter(|save| save.path == names[0]) {
            save.path = names[1].into();
        }
        for (_, step) in &mut self.steps {
            if let Step::Edit(files) = step {
                rename(files, names);
            }
            if let Step::Reload(level, _) = step {
                *level = if level == names[0] { names[1].into() } else { level.clone() };
            }
        }
    }

    pub fn read(path: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let source = Source::new(path, text::decode(bytes));
        let mut lines = (1..).zip(source.text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let mut recording = Self::from_heading(path, lines.next().map_or("", |(_, line)| line))?;
        let mut lengths = BTreeMap::new();
        for (number, line) in lines {
            let added = ron::from_str(line).ok().and_then(|line| recording.add(line, &mut lengths));
            if added.is_none() && line.ends_with('\n') {
                let hint = "delete it and all below it, to replay the run up to here";
                return Err(Problem::new("this line of the recording is damaged", hint).at(source.line_span(number)));
            }
            recording.has_ended &= added.is_some();
        }
        let end = recording.ticks();
        recording.steps.retain(|(frame, _)| *frame <= end);
        Ok(recording)
    }

    fn from_heading(path: &str, line: &str) -> Result<Self, Problem> {
        // The format is read by itself first, since a newer one may have another heading.
        let rest = line.trim_start().strip_prefix("PlumbRecording(format:").unwrap_or_default().trim_start();
        let format = rest.split(|letter: char| !letter.is_ascii_digit()).next().and_then(|it| it.parse::<u64>().ok());
        if let Some(format) = format.filter(|format| *format > FORMAT.into()) {
            let message = format!("`{path}` is a recording in format {format}, and this Plumb reads up to {FORMAT}");
            return Err(Problem::new(message, "update Plumb to replay it"));
        }
        let Heading::PlumbRecording { format, level, set } = ron::from_str(line).map_err(|_| {
            Problem::new(format!("`{path}` is not a recording"), format!("make one with `--record run{ENDING}`"))
        })?;
        Ok(Self {
            format,
            level: paths::join(paths::folder(path), &level),
            settings: set.into_iter().map(|(property, value)| Setting { property, value }).collect(),
            saved: Saved::default(),
            steps: Vec::new(),
            hashes: Vec::new(),
            first: Files::new(),
            saves: Vec::new(),
            uses: BTreeMap::new(),
            spares: Files::new(),
            has_ended: false,
        })
    }

    /// `None` for a line that cannot be right.
    fn add(&mut self, line: Line, lengths: &mut BTreeMap<String, usize>) -> Option<()> {
        let pair = |a: f32, b: f32| Some([a, b]).filter(|pair| pair.iter().all(|it| it.abs() <= LARGEST_INPUT));
        let saved = |json: &str| Saved::from_json(&serde_json::from_str(json).ok()?).ok();
        self.has_ended = matches!(line, Line::End);
        let (frame, step) = match line {
            Line::End => return Some(()),
            Line::Spare(path, blob) => return blob.contents().map(|copy| drop(self.spares.insert(path, copy))),
            Line::Launch(json) => return saved(&json).map(|saved| self.saved = saved),
            Line::Saved(frame, json) => (frame, Step::Entry(Entry::Saved(saved(&json)?))),
            Line::Menu(frame, item, is_chosen) => (frame, Step::Entry(Entry::Menu { item, is_chosen })),
            Line::Stick(frame, right, forward) => (frame, Step::Entry(Entry::Stick(pair(right, forward)?))),
            Line::Look(frame, right, up) => (frame, Step::Entry(Entry::Look(pair(right, up)?))),
            Line::Press(frame, action) => (frame, Step::Entry(Entry::Action(action.into(), true))),
            Line::Release(frame, action) => (frame, Step::Entry(Entry::Action(action.into(), false))),
            Line::Console(frame, line) => (frame, Step::Entry(Entry::Console(line))),
            Line::Restart(frame) => (frame, Step::Entry(Entry::Restart)),
            Line::Timeout(frame, work) => (frame, Step::Entry(Entry::Timeout(work))),
            Line::Tune(_, _, path, _) if path.is_empty() => return None,
            Line::Tune(frame, (serial, slot), path, ron) => (frame, Step::Tune(EntityId { serial, slot }, path, ron)),
            Line::Reload(frame, level) => (frame, Step::Reload(level, self.saves.len())),
            Line::Edit(frame, files) => (frame, Step::Edit(files.into_iter().collect())),
            Line::Hash(frame, hash) => (frame, Step::Hash(hash)),
            Line::Ticks(hashes) => {
                return (hashes.len() % HASH_LETTERS == 0).then(|| self.hashes.extend(hashes.bytes()));
            }
            Line::Cut(frame) => {
                self.steps.truncate(self.steps.partition_point(|(at, _)| *at < frame));
                return (frame <= self.ticks()).then(|| self.hashes.truncate(frame as usize * HASH_LETTERS));
            }
            Line::Uses(path, hash) => {
                self.uses.insert(path, hash);
                return Some(());
            }
            Line::First(path, blob) => {
                self.uses.remove(&path);
                self.first.insert(path, blob.contents()?);
                return Some(());
            }
            Line::Patch(path, start, length, blob) => {
                let first = self.first.get(&path)?.as_ref().map_or(0, |bytes| bytes.len());
                let (whole, new) = (lengths.entry(path.clone()).or_insert(first), blob.contents()?);
                let range = start..start.checked_add(length).filter(|end| end <= whole)?;
                *whole = new.as_ref().map_or(0, |new| *whole - length + new.len());
                self.saves.push(Save { path, range, new });
                return Some(());
            }
        };
        self.steps.last().is_none_or(|(last, _)| *last <= frame).then(|| self.steps.push((frame, step)))
    }
}
