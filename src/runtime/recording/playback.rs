//! Plays a recording a tick at a time, and checks each against what was recorded.

use super::read::{Files, Recording, Step};
use super::{COMPARABLE_FORMAT, HASH_LETTERS, file_hash, state_hash, tick_hash};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::diff::Change;
use crate::level::files::assets::is_same;
use crate::level::{Assets, Level, check, paths};
use crate::runtime::{Entry, Launch, Runtime};
use std::sync::Arc;

pub struct Playback {
    pub recording: Recording,
    /// Whether it is played under settings that it was not recorded with.
    pub is_varied: bool,
    next: usize,
    /// The files as the first so many saves have left them.
    edited: (Files, usize),
    /// The first frame at which the whole hash differed. Play goes on, to find where the difference first matters.
    state_differs: Option<u64>,
}

impl Playback {
    /// Returns the runtime at tick 0 too, and the level's warnings.
    pub fn start(assets: &Assets, recording: Recording) -> Result<(Self, Runtime, Vec<Diagnostic>), Vec<Diagnostic>> {
        let playback = Self { recording, is_varied: false, next: 0, edited: Default::default(), state_differs: None };
        let level = Level::load(&playback.assets(assets, &Files::new()), &playback.recording.level)?;
        let (settings, saved) = (playback.recording.settings.clone(), playback.recording.saved.clone());
        let (runtime, mut warnings) = Runtime::launched(&Launch { level, settings, saved })?;
        if !playback.is_compared() {
            let message = "this recording is from an older Plumb, so its hashes cannot be compared";
            let hint = "it plays to its end with all its input and edits; record it again to have it checked";
            warnings.push(Diagnostic::from(Problem::new(message, hint)).warning());
        }
        if playback.is_incomplete() {
            let message = format!("this recording is incomplete: it breaks off at tick {}", playback.recording.ticks());
            let hint = "its run was killed or is still going on, or the file has been cut short";
            warnings.push(Diagnostic::from(Problem::new(message, hint)).warning());
        }
        Ok((playback, runtime, warnings))
    }

    /// Whether a difference from the recorded run would be noticed.
    fn is_compared(&self) -> bool {
        self.recording.format >= COMPARABLE_FORMAT
    }

    /// In older formats, a recording that was saved in mid-run has no last line either.
    fn is_incomplete(&self) -> bool {
        self.recording.format >= 3 && !self.recording.has_ended
    }

    /// What can be said of a replay that has reached its end.
    pub fn success(&self) -> &'static str {
        if self.is_incomplete() {
            "the replay agrees with what there is of an incomplete recording"
        } else if self.is_compared() {
            "the replay matches the recording"
        } else {
            "the replay has played to its end, unchecked"
        }
    }

    fn path(&self, name: &str) -> String {
        paths::join(paths::folder(&self.recording.level), name)
    }

    /// `running`, with each embedded file as `edited` has it, or else as it first was.
    fn assets(&self, running: &Assets, edited: &Files) -> Arc<Assets> {
        let known = running.files();
        let wanted = self.recording.first.iter().map(|(name, first)| (name, edited.get(name).unwrap_or(first)));
        let wanted = wanted.map(|(name, contents)| (self.path(name), self.recording.upgraded(name, contents)));
        running.with_changes(wanted.filter(|(path, new)| known.get(path).is_none_or(|old| !is_same(old, new))))
    }

    /// Applies what was recorded at this moment, then runs one tick. Returns the result once there is one.
    pub fn advance(&mut self, runtime: &mut Runtime) -> Option<Result<(), Diagnostic>> {
        let frame = runtime.frame();
        while let Some((_, step)) = self.recording.steps.get(self.next).filter(|(due, _)| *due <= frame) {
            self.next += 1;
            if let Step::Reload(_, saves) = step {
                self.recording.save(&mut self.edited.0, self.edited.1..*saves);
                self.edited.1 = *saves;
            }
            if let Step::Hash(hash) = step {
                let differs = || self.is_compared() && *hash != state_hash(runtime);
                self.state_differs = self.state_differs.or_else(|| differs().then_some(frame));
            } else if let Err(errors) = self.apply(runtime, step) {
                let reason = errors.into_iter().find(|it| it.is_error).map_or(String::new(), |it| it.message);
                return Some(Err(self
                    .difference(runtime, frame)
                    .note(format!("a recorded edit is refused: {reason}"))));
            }
        }
        if frame >= self.recording.ticks() {
            return Some(self.verdict(runtime));
        }
        runtime.tick();
        let is_same = self.recording.hashes[frame as usize * HASH_LETTERS..][..HASH_LETTERS] == tick_hash(runtime);
        (!is_same && self.is_compared()).then(|| Err(self.difference(runtime, frame + 1)))
    }

    /// Whether all that has been played so far had the recorded hash.
    pub fn verdict(&self, runtime: &Runtime) -> Result<(), Diagnostic> {
        let note = "everything moves as it did, so what differs is a property that has had no effect on that";
        self.state_differs.map_or(Ok(()), |frame| Err(self.difference(runtime, frame).note(note)))
    }

    fn apply(&self, runtime: &mut Runtime, step: &Step) -> Result<(), Vec<Diagnostic>> {
        let entry = match step {
            Step::Hash(_) => return Ok(()),
            // A line that failed when it was typed fails again, and keeps what it did until then.
            Step::Entry(line @ Entry::Console(_)) => {
                runtime.submit(line.clone()).ok();
                return Ok(());
            }
            Step::Entry(input) => input.clone(),
            Step::Tune(id, path, ron) => {
                let steps: Vec<&str> = path.iter().map(String::as_str).collect();
                let folder = paths::folder(&self.recording.level);
                let kind = runtime.world().kind_of(*id, &steps);
                let value = kind.and_then(|kind| check::parse_value(ron, kind, &path.join("."), folder));
                let value = value.map_err(|problem| vec![problem.into()])?;
                Entry::Tune(*id, Change { path: path.iter().cloned().map(Into::into).collect(), value })
            }
            Step::Edit(files) => {
                let files = files.iter().map(|(name, file)| (self.path(name), file.clone()));
                Entry::Edit(Arc::new(crate::level::patch::Patch(files.collect())), Default::default())
            }
            Step::Reload(level, _) => {
                let assets = self.assets(&runtime.world().level.assets, &self.edited.0);
                Entry::Reload(Level::load(&assets, &self.path(level))?)
            }
        };
        runtime.submit(entry).map(drop)
    }

    fn difference(&self, runtime: &Runtime, frame: u64) -> Diagnostic {
        let files = runtime.world().level.assets.files();
        let used = self.recording.uses.iter().map(|(name, hash)| (self.path(name), hash));
        let changed = used.filter(|(path, hash)| files.get(path).is_some_and(|now| file_hash(now) != **hash));
        let changed: Vec<String> = changed.map(|(path, _)| format!("`{path}`")).collect();
        let hint = match changed.len() {
            0 if self.is_varied => "it was recorded without what `--set` now gives".into(),
            0 => "none of its files has changed: was it recorded by another version of Plumb?".into(),
            1 => format!("{} has changed since it was recorded", changed[0]),
            _ => format!("{} have changed since it was recorded", changed.join(", ")),
        };
        Problem::new(format!("the replay first differs from the recording at tick {frame}"), hint).into()
    }
}
