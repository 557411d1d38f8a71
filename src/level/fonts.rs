//! Whether a file is a font, as far as can be told with no window.

use super::Assets;
use crate::diagnostic::Problem;

pub fn check(assets: &Assets, path: &str) -> Result<(), Problem> {
    let hint = match assets.bytes(path)?.first_chunk() {
        Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf") => return Ok(()),
        Some(b"wOFF" | b"wOF2") => "it is packed for the web: use its `.ttf` or `.otf` file",
        Some(b"vers") => "if it is a Git LFS pointer, run `git lfs pull`",
        _ => "use a TrueType or OpenType file",
    };
    Err(Problem::new(format!("`{path}` is not a font that Plumb reads"), hint))
}
