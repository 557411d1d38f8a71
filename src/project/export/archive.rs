//! The zip archive at the end of an exported game.

use super::Contents;
use crate::diagnostic::Problem;
use crate::level::files::assets::{self, Storage};
use crate::level::paths;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Take, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The archive's comment, and so its last bytes. The number is the version of this format.
const ENDING: &str = "Plumb game 1";
/// The record that ends a zip archive: how it starts, and how many bytes come before its comment.
const LAST_RECORD: (&[u8], usize) = (b"PK\x05\x06", 22);
/// Signing adds some kilobytes after the archive. It is looked for within this many of the end.
const LONGEST_SIGNATURE: u64 = 1 << 20;
const MANIFEST: &str = "game.json";
const NOTICES: &str = "LICENSES.txt";
const FILES: &str = "files/";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    /// What its saved progress is kept under.
    pub id: String,
    /// The level that a player sees first.
    pub level: String,
    pub is_fullscreen: bool,
}

pub struct Archive(Mutex<ZipArchive<Take<File>>>);

/// Adds the archive to a file that holds the program so far.
pub(super) fn append(file: &mut File, contents: &Contents) -> ZipResult<()> {
    let manifest = serde_json::to_vec_pretty(&contents.manifest).map_err(std::io::Error::from)?;
    let own = [(MANIFEST.to_owned(), &manifest[..]), (NOTICES.to_owned(), contents.notices.as_bytes())];
    let mut zip = ZipWriter::new(file);
    for (name, bytes) in
        own.into_iter().chain(contents.files.iter().map(|(path, it)| (format!("{FILES}{path}"), &it[..])))
    {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    zip.set_comment(ENDING)?;
    zip.finish().map(drop)
}

/// The file up to the end of its archive, if it has one. A zip reader would not look past a long signature.
fn without_signature(program: &Path) -> std::io::Result<Option<Take<File>>> {
    let (mut file, mut tail) = (File::open(program)?, Vec::new());
    let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LONGEST_SIGNATURE)))?;
    file.read_to_end(&mut tail)?;
    file.rewind()?;
    let is_comment = |at: &usize| at.checked_sub(LAST_RECORD.1).is_some_and(|at| tail[at..].starts_with(LAST_RECORD.0));
    let comment = memchr::memmem::rfind_iter(&tail, ENDING).find(is_comment);
    Ok(comment.map(|at| file.take(start + (at + ENDING.len()) as u64)))
}

impl Archive {
    pub fn is_at_end_of(program: &Path) -> bool {
        program.is_file() && without_signature(program).is_ok_and(|found| found.is_some())
    }

    pub fn open(program: &Path) -> Result<(Self, Manifest), Problem> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Problem::new(format!("this copy of the game is damaged: {cause}"), "download it again")
        };
        let file =
            without_signature(program).map_err(|it| damaged(&it))?.ok_or_else(|| damaged(&"its end is missing"))?;
        let zip = ZipArchive::new(file).map_err(|it| damaged(&it))?;
        let archive = Self(Mutex::new(zip));
        let manifest = archive.entry(MANIFEST).map_err(|error| damaged(&error))?;
        Ok((archive, serde_json::from_slice(&manifest).map_err(|error| damaged(&error))?))
    }

    fn entry(&self, name: &str) -> ZipResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).by_name(name)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn notices(&self) -> String {
        self.entry(NOTICES).map_or_else(|error| error.to_string(), |bytes| String::from_utf8_lossy(&bytes).into())
    }
}

impl Storage for Archive {
    fn read(&self, path: &str) -> assets::Contents {
        self.entry(&format!("{FILES}{path}")).map(Into::into).map_err(|error| match error {
            ZipError::FileNotFound => "it was not exported; list it under `files` in `plumb.ron`".into(),
            _ => format!("this copy of the game is damaged: {error}"),
        })
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let zip = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = zip.file_names().flatten().filter_map(|name| Some(name.strip_prefix(FILES)?.to_owned()));
        files.filter(|path| paths::folder(path) == folder).map(|path| paths::file_name(&path).into()).collect()
    }

    fn can_change(&self) -> bool {
        false
    }
}
