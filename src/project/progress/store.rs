//! One file of plain data. It is replaced whole or not at all, and one that cannot be understood is never replaced.

use crate::diagnostic::{Diagnostic, Problem, text};
use crate::output::replace;
use crate::script::Saved;
use serde_json::{Value, json};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The newest format that this build reads, and the one that it writes.
const FORMAT: u32 = 1;
/// More than the largest table that a script can save takes.
const LARGEST_FILE: u64 = 256 << 20;

/// A file's bytes, `None` if there is no file, or why it cannot be read.
type Found = Result<Option<Vec<u8>>, String>;

pub struct Store {
    path: PathBuf,
    /// What the data is kept under, beside `version`.
    key: &'static str,
    /// The file as it was last read or written, and whether that could be understood.
    found: Found,
    is_sound: bool,
    /// The game's data as it was last read or written.
    known: Value,
    /// A full disk is reported once, not at every try.
    has_warned: bool,
}

impl Store {
    pub fn new(path: PathBuf, key: &'static str) -> Self {
        Self { path, key, found: Ok(None), is_sound: true, known: json!({}), has_warned: false }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn find(&self) -> Found {
        match std::fs::metadata(&self.path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Ok(file) if !file.is_file() => Err("it is not a file".into()),
            Ok(file) if file.len() > LARGEST_FILE => Err("it is too large".into()),
            _ => std::fs::read(&self.path).map(Some).map_err(|error| error.to_string()),
        }
    }

    fn understand(&self, found: &Found) -> Result<Saved, String> {
        let Some(bytes) = found.as_ref()? else { return Ok(Saved::default()) };
        let file: Value = serde_json::from_str(&text::decode(bytes)).map_err(|error| error.to_string())?;
        match file["version"].as_f64().ok_or("it has no `version`")? {
            version if version > FORMAT.into() => {
                Err(format!("it is in format {version}, and this version reads up to {FORMAT}"))
            }
            _ => Saved::from_json(&file[self.key]),
        }
    }

    fn unreadable(&self, reason: &str, hint: impl Into<String>) -> Problem {
        Problem::new(format!("cannot read `{}`: {reason}", self.path.display()), hint)
    }

    /// What the file holds, with no effect on it.
    pub fn read(&self) -> Result<Saved, Problem> {
        self.understand(&self.find()).map_err(|reason| self.unreadable(&reason, "mend it, or clear it"))
    }

    /// For a game that is starting. A damaged file is set aside, with a warning, and the data is then empty.
    pub fn load(&mut self) -> (Saved, Option<Diagnostic>) {
        let reason = match self.take_up(self.find()) {
            Ok(data) => return (data, None),
            Err(reason) => reason,
        };
        // Another program may only be holding it for a moment, and then `edited` takes it up.
        let hint = match self.found.is_ok().then(|| self.set_aside("damaged")) {
            Some(Ok(kept)) => format!("it is kept as `{}`, and the game starts without it", kept.display()),
            _ => "the game starts without it, and will not write over it".into(),
        };
        let message = self.unreadable(&reason, "").message;
        (Saved::default(), Some(Diagnostic::from(Problem::new(message, hint)).warning()))
    }

    fn take_up(&mut self, found: Found) -> Result<Saved, String> {
        let data = self.understand(&found);
        (self.found, self.is_sound) = (found, data.is_ok());
        data.inspect(|data| self.known = data.to_json())
    }

    /// What the file holds, if something else has changed it. A bad edit stays where it is, to be mended.
    pub fn edited(&mut self) -> Result<Option<Saved>, Diagnostic> {
        let found = self.find();
        // An editor empties a file for a moment as it saves it.
        if found == self.found || found.as_ref().is_ok_and(|bytes| bytes.as_ref().is_some_and(Vec::is_empty)) {
            return Ok(None);
        }
        let hint = "mend it; if the game saves first, this version is set aside";
        self.take_up(found).map(Some).map_err(|reason| Diagnostic::from(self.unreadable(&reason, hint)).warning())
    }

    /// Moves the file to a free name beside it, such as `progress.damaged-2.json`, and returns that.
    pub fn set_aside(&mut self, word: &str) -> std::io::Result<PathBuf> {
        let mut names = (1..).map(|number| self.path.with_extension(format!("{word}-{number}.json")));
        let kept = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        std::fs::rename(&self.path, &kept)?;
        (self.found, self.is_sound) = (Ok(None), true);
        Ok(kept)
    }

    /// Writes the data if it has changed, and returns any warnings. After a failure, the next call tries again.
    pub fn save(&mut self, data: Saved) -> Vec<Diagnostic> {
        let (data, mut problems) = (data.to_json(), Vec::new());
        if data == self.known {
            return Vec::new();
        }
        let bytes = format!("{:#}\n", json!({ "version": FORMAT, self.key: data })).into_bytes();
        let mut write = || {
            if !self.is_sound {
                let message = format!("the damaged file is kept as `{}`", self.set_aside("damaged")?.display());
                problems.push(Problem::new(message, "the game has saved a new one"));
            }
            replace(&self.path, &bytes)
        };
        match write() {
            Ok(()) => (self.found, self.known, self.has_warned) = (Ok(Some(bytes)), data, false),
            Err(_) if std::mem::replace(&mut self.has_warned, true) => {}
            Err(error) => problems.push(Problem::new(
                format!("cannot write `{}`: {error}", self.path.display()),
                "check the folder's permissions and the free space; the game goes on trying",
            )),
        }
        problems.into_iter().map(|problem| Diagnostic::from(problem).warning()).collect()
    }
}
