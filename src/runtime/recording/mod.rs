//! A run as text: one RON value to a line, and lines are only ever added, so a file cut short still plays.
//!
//! Paths in the lines are relative to the level's folder. Only the heading says where that is.

mod playback;
mod read;
mod write;

pub use playback::Playback;
pub use read::{Recording, Step};
pub use write::Writer;

use super::{Runtime, Setting};
use crate::digest::Digest;
use crate::hashes::Hashes;
use crate::level::files::assets::Contents;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

/// The newest format that this build reads, and the one that it writes.
pub const FORMAT: u32 = 3;
/// Older formats hold hashes of another kind, and of a physics that has since been corrected.
const COMPARABLE_FORMAT: u32 = 3;
pub const ENDING: &str = ".replay";
/// Each tick's hash is this many letters of `LETTERS`: 18 bits.
const HASH_LETTERS: usize = 3;
const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#[derive(Serialize, Deserialize)]
enum Heading {
    PlumbRecording { format: u32, level: String, set: Vec<(String, String)> },
}

/// The first line of a recording. `level` is relative to the recording's folder.
pub fn heading(level: &str, settings: &[Setting]) -> String {
    let set = settings.iter().map(|setting| (setting.property.clone(), setting.value.clone())).collect();
    to_line(&Heading::PlumbRecording { format: FORMAT, level: level.into(), set })
}

/// The last line of a recording that is whole.
pub fn last_line() -> String {
    to_line(&Line::End)
}

fn to_line(value: &impl Serialize) -> String {
    ron::to_string(value).expect("numbers and text can be written") + "\n"
}

/// A `u64` that comes first is the number of ticks that had run.
#[derive(Serialize, Deserialize)]
enum Line {
    Stick(u64, f32, f32),
    Look(u64, f32, f32),
    Press(u64, String),
    Release(u64, String),
    /// An item of the open menu, from 0, and whether it was chosen.
    Menu(u64, usize, bool),
    /// `level.saved` as the run began, in JSON.
    Launch(String),
    /// The same, after its file was changed by hand.
    Saved(u64, String),
    Console(u64, String),
    /// An entity's serial and slot, the steps to a property, and its value in RON.
    Tune(u64, (u32, u32), Vec<String>, String),
    /// This level file was loaded again, from the files as the lines above leave them.
    Reload(u64, String),
    /// Changes made in the window, to the text of each file as the running level has it.
    Edit(u64, Vec<(String, crate::level::patch::FilePatch)>),
    Restart(u64),
    Timeout(u64, u64),
    /// The hash of the whole state.
    Hash(u64, String),
    /// The short hashes of the next few ticks.
    Ticks(String),
    /// Play resumed from here: whatever came at this tick or later is void.
    Cut(u64),
    /// A file that was read from the disk, and the hash of its bytes.
    Uses(String, String),
    /// A copy of a small file that `Uses` names, for a run that is killed before it has noticed a save.
    Spare(String, Blob),
    /// The run ended in good order, unless more follows.
    End,
    /// A file as it was before its first edit.
    First(String, Blob),
    /// In a file, from this byte, so many bytes were replaced.
    Patch(String, usize, usize, Blob),
}

#[derive(Serialize, Deserialize)]
enum Blob {
    Text(String),
    Base64(String),
    /// Why the file could not be read.
    Missing(String),
}

impl Blob {
    fn new(bytes: Result<&[u8], &String>) -> Self {
        match bytes.map(|bytes| (bytes, std::str::from_utf8(bytes))) {
            Ok((_, Ok(text))) => Self::Text(text.into()),
            Ok((bytes, Err(_))) => Self::Base64(BASE64_STANDARD.encode(bytes)),
            Err(reason) => Self::Missing(reason.clone()),
        }
    }

    fn contents(self) -> Option<Contents> {
        Some(match self {
            Self::Text(text) => Ok(text.into_bytes().into()),
            Self::Base64(text) => Ok(BASE64_STANDARD.decode(text).ok()?.into()),
            Self::Missing(reason) => Err(reason),
        })
    }
}

fn file_hash(contents: &Contents) -> String {
    format!("{:016x}", Digest::default().bytes(contents.as_deref().unwrap_or_default()).finish())
}

fn state_hash(runtime: &Runtime) -> String {
    format!("{:016x}", runtime.hash())
}

/// Covers what moves and what scripts keep, and not properties. So it is cheap, and after a change to the level it
/// first differs where the change first matters.
fn tick_hash(runtime: &Runtime) -> [u8; HASH_LETTERS] {
    let (world, mut digest) = (runtime.world(), Digest::default());
    digest.word(world.tick).word(world.count() as u64);
    for entity in world.entities().filter(|entity| entity.is_actor() || world.is_driver(entity)) {
        let object = &world.physics[entity.id];
        digest.pose(&object.pose).vector(object.velocity);
    }
    let mut states = Hashes::default();
    runtime.scripts.digest_tables(&mut states);
    digest.word(states.whole());
    std::array::from_fn(|place| LETTERS[(digest.finish() >> (6 * place)) as usize % 64])
}
