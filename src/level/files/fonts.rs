//! Whether a file is a font, as far as can be told with no window.

use crate::diagnostic::Problem;
use crate::level::Assets;

pub fn check(assets: &Assets, path: &str) -> Result<(), Problem> {
    let bytes = assets.bytes(path)?;
    let hint = match bytes.first_chunk() {
        Some(b"\0\x01\0\0" | b"OTTO" | b"true") if !has_its_tables(&bytes) => "it is cut short: copy it again",
        Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf") => return Ok(()),
        Some(b"wOFF" | b"wOF2") => "it is packed for the web: use its `.ttf` or `.otf` file",
        Some(b"vers") => "if it is a Git LFS pointer, run `git lfs pull`",
        _ => "use a TrueType or OpenType file",
    };
    Err(Problem::new(format!("`{path}` is not a font that Plumb reads"), hint))
}

/// After 12 bytes of heading, each table has 16 that end with where it starts and its length.
fn has_its_tables(bytes: &[u8]) -> bool {
    let number = |digits: &[u8]| digits.iter().fold(0, |all, byte| all << 8 | usize::from(*byte));
    let list = bytes.get(4..6).and_then(|count| bytes.get(12..12 + 16 * number(count)));
    list.is_some_and(|list| list.chunks(16).all(|table| number(&table[8..12]) + number(&table[12..]) <= bytes.len()))
}
