//! One file of plain data, which other copies of the game and a text editor may be changing too.
//!
//! Changes are merged under a lock, and a file that cannot be read or understood is never written over.

use super::merge::merge;
use crate::diagnostic::{Diagnostic, Problem, text};
use crate::output::replace;
use crate::script::Saved;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The newest format that this build reads, and the one that it writes.
const FORMAT: u32 = 1;
/// More than the largest table that a script can save takes.
const LARGEST_FILE: u64 = 256 << 20;

enum Found {
    Data(Saved),
    Missing,
    /// The system refuses to read it, perhaps only for a moment.
    Unreadable(String),
    Damaged(String),
}

pub struct Store {
    path: PathBuf,
    /// What the data is kept under, beside `version`.
    key: &'static str,
    /// The data as the game and the file last agreed on it.
    base: Saved,
    /// The bytes that `base` was read from or written as, which spares parsing them at every look.
    base_bytes: Option<Vec<u8>>,
    /// What this run has put in the pending file, or taken from it.
    pending: Option<Saved>,
    /// A fault that lasts is reported once.
    last_warning: Option<Problem>,
    /// For the player, until they are taken.
    pub warnings: Vec<Diagnostic>,
}

/// Whatever the order of their keys.
pub fn is_same(a: &Saved, b: &Saved) -> bool {
    a == b || a.to_json() == b.to_json()
}

/// If the two together are more than can be saved, the game's side is kept.
pub fn merged(base: &Saved, game: &Saved, file: &Saved) -> Saved {
    Saved::new(merge(base.data(), game.data(), file.data())).unwrap_or_else(|_| game.clone())
}

fn read_file(path: &Path) -> Result<Option<Vec<u8>>, String> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Ok(file) if !file.is_file() => Err("it is not a file".into()),
        Ok(file) if file.len() > LARGEST_FILE => Err("it is too large".into()),
        _ => fs::read(path).map(Some).map_err(|error| error.to_string()),
    }
}

fn parse(bytes: &[u8], key: &str) -> Result<Saved, String> {
    let file: Value = serde_json::from_str(&text::decode(bytes)).map_err(|error| error.to_string())?;
    match file["version"].as_f64().ok_or("it has no `version`")? {
        version if version > FORMAT.into() => {
            Err(format!("it is in format {version}, and this version reads up to {FORMAT}"))
        }
        _ => Saved::from_json(&file[key]),
    }
}

impl Store {
    pub fn new(path: PathBuf, key: &'static str) -> Self {
        let (base, base_bytes, pending, last_warning, warnings) = Default::default();
        Self { path, key, base, base_bytes, pending, last_warning, warnings }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Holds the game's changes, and their base, for as long as the file cannot be read.
    fn pending_path(&self) -> PathBuf {
        self.path.with_extension("pending.json")
    }

    fn find(&self) -> (Found, Option<Vec<u8>>) {
        match read_file(&self.path) {
            Err(reason) => (Found::Unreadable(reason), None),
            Ok(None) => (Found::Missing, None),
            Ok(bytes) if bytes == self.base_bytes => (Found::Data(self.base.clone()), bytes),
            Ok(Some(bytes)) => (parse(&bytes, self.key).map_or_else(Found::Damaged, Found::Data), Some(bytes)),
        }
    }

    fn cannot_read(&self, reason: &str, hint: &str) -> Problem {
        Problem::new(format!("cannot read `{}`: {reason}", self.path.display()), hint)
    }

    /// What the file holds, with no effect on it.
    pub fn read(&self) -> Result<Saved, Problem> {
        match self.find().0 {
            Found::Data(data) => Ok(data),
            Found::Missing => Ok(Saved::default()),
            Found::Unreadable(why) | Found::Damaged(why) => Err(self.cannot_read(&why, "mend it, or clear it")),
        }
    }

    /// For a game that is starting. A damaged file is set aside, with a warning.
    pub fn load(&mut self) -> Saved {
        if let (Found::Damaged(why), _) = self.find()
            && let Ok(kept) = self.set_aside("damaged")
        {
            let hint = format!("it is kept as `{}`, and the game starts without it", kept.display());
            self.warn(Some(self.cannot_read(&why, &hint)));
        }
        if let Ok(Some(bytes)) = read_file(&self.pending_path())
            && let (Ok(base), Ok(pending)) = (parse(&bytes, "base"), parse(&bytes, self.key))
        {
            (self.base, self.pending) = (base, Some(pending));
        }
        self.sync(self.pending.clone().unwrap_or_default())
    }

    /// Writes what the game has changed, and returns its data with whatever else has changed in the file.
    /// After a failure, the next call tries again.
    pub fn sync(&mut self, game: Saved) -> Saved {
        let has_changed = !is_same(&game, &self.base);
        let _lock = has_changed.then(|| self.lock());
        let (found, bytes) = self.find();
        let (data, must_write, problem) = match found {
            Found::Data(file) => {
                let data = merged(&self.base, &game, &file);
                let must_write = has_changed && !is_same(&data, &file);
                (self.base, self.base_bytes) = (file, bytes);
                (data, must_write, None)
            }
            Found::Missing => (game.clone(), has_changed || !game.is_empty(), None),
            Found::Unreadable(why) => {
                let hint = "it is left as it is, and what you gain meanwhile joins it once it can be read";
                let failure = has_changed.then(|| self.keep_pending(&game).err()).flatten();
                self.warn(Some(failure.map_or_else(|| self.cannot_read(&why, hint), |it| self.cannot_write(&it))));
                return game;
            }
            // An editor empties a file for a moment as it saves it.
            Found::Damaged(_) if bytes.is_some_and(|bytes| bytes.is_empty()) => (game, has_changed, None),
            Found::Damaged(why) if !has_changed => (
                game,
                false,
                Some(self.cannot_read(&why, "mend it; if the game saves first, this version is set aside")),
            ),
            Found::Damaged(_) => match self.set_aside("damaged") {
                Ok(kept) => {
                    let message = format!("the damaged file is kept as `{}`", kept.display());
                    (game, true, Some(Problem::new(message, "the game has saved a new one")))
                }
                Err(error) => (game, false, Some(self.cannot_write(&error))),
            },
        };
        let failure = must_write.then(|| self.write(&data).err()).flatten();
        if is_same(&data, &self.base) && self.pending.take().is_some() {
            fs::remove_file(self.pending_path()).ok();
        }
        self.warn(failure.map(|error| self.cannot_write(&error)).or(problem));
        data
    }

    /// Starts afresh, in running games too. Returns where the old file is kept.
    pub fn clear(&mut self) -> io::Result<PathBuf> {
        let _lock = self.lock();
        let kept = self.set_aside("cleared")?;
        fs::remove_file(self.pending_path()).ok();
        self.write(&Saved::default()).map(|()| kept)
    }

    /// Keeps other copies of the game from writing until it is dropped. A drive with no locks goes without.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(self.path.parent().unwrap_or(Path::new("")))?;
        let lock = File::create(self.path.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    }

    fn write(&mut self, data: &Saved) -> io::Result<()> {
        let bytes = format!("{:#}\n", json!({ "version": FORMAT, self.key: data.to_json() })).into_bytes();
        replace(&self.path, &bytes)?;
        (self.base, self.base_bytes) = (data.clone(), Some(bytes));
        Ok(())
    }

    fn keep_pending(&mut self, game: &Saved) -> io::Result<()> {
        if self.pending.as_ref() != Some(game) {
            let whole = json!({ "version": FORMAT, "base": self.base.to_json(), self.key: game.to_json() });
            replace(&self.pending_path(), format!("{whole:#}\n").as_bytes())?;
            self.pending = Some(game.clone());
        }
        Ok(())
    }

    /// Moves the file to a free name beside it, such as `progress.damaged-2.json`, and returns that.
    fn set_aside(&self, word: &str) -> io::Result<PathBuf> {
        let mut names = (1..).map(|number| self.path.with_extension(format!("{word}-{number}.json")));
        let kept = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(&self.path, &kept).map(|()| kept)
    }

    fn cannot_write(&self, error: &io::Error) -> Problem {
        let hint = "check the folder's permissions and the free space; the game goes on trying";
        Problem::new(format!("cannot write `{}`: {error}", self.path.display()), hint)
    }

    fn warn(&mut self, problem: Option<Problem>) {
        // A failed write names a new temporary file at each try, so the hints are compared.
        if problem.as_ref().map(|it| &it.hint) != self.last_warning.as_ref().map(|it| &it.hint) {
            self.warnings.extend(problem.clone().map(|it| Diagnostic::from(it).warning()));
        }
        self.last_warning = problem;
    }
}
