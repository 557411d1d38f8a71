//! Where each game's files go. Players' progress is found by these names, so they must never change.

use crate::diagnostic::Problem;
use std::path::PathBuf;

/// Of a longer id, only the end is kept, which for a path is the part that a person would know it by.
const LONGEST_NAME: usize = 48;

/// The folder for the game with this id, in the platform's usual place. It may not exist yet.
pub fn folder_of(id: &str) -> Result<PathBuf, Problem> {
    let homeless = || Problem::new("there is no folder to keep progress in", "set HOME or XDG_DATA_HOME");
    Ok(dirs::data_dir().ok_or_else(homeless)?.join("plumb").join(folder_name(id)))
}

/// One plain name on every platform, whatever `id` holds, and another for each id.
pub(super) fn folder_name(id: &str) -> String {
    let words = id.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    // Windows reserves some single words, such as `con`, and none with a hyphen.
    if name == id && name.contains('-') && name.len() <= LONGEST_NAME {
        return name;
    }
    name.drain(..name.len().saturating_sub(LONGEST_NAME));
    // FNV-1a.
    let hash = id.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{}-{hash:08x}", if name.is_empty() { "game" } else { name.trim_start_matches('-') })
}
