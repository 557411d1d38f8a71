//! The other files that a mesh names, and text as editors save it.

use super::{MeshProblem, ReadBeside};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// More than this and the list would bury the level's other messages.
const MAX_WARNINGS: usize = 20;

/// Reads each neighbour of a mesh once, and gathers the warnings.
pub struct Files<'a> {
    beside: ReadBeside<'a>,
    seen: BTreeMap<String, Option<Arc<[u8]>>>,
    pub warnings: Vec<MeshProblem>,
}

impl<'a> Files<'a> {
    pub fn new(beside: ReadBeside<'a>) -> Self {
        Self { beside, seen: BTreeMap::new(), warnings: Vec::new() }
    }

    /// Exporters often write a path from the artist's own machine, so the bare file name is tried too.
    pub fn read(&mut self, kind: &str, path: &str) -> Result<Arc<[u8]>, MeshProblem> {
        let path = path.replace('\\', "/");
        let bare = path.rsplit('/').next().unwrap_or_default();
        let relative = !path.starts_with('/') && !path.contains(':');
        let found = [path.as_str(), bare].into_iter().skip(usize::from(!relative)).find_map(|candidate| {
            self.seen.entry(candidate.to_owned()).or_insert_with(|| (self.beside)(candidate)).clone()
        });
        let bytes = found.ok_or_else(|| {
            MeshProblem::new(
                format!("the {kind} `{path}` is missing"),
                "put it at that path from the mesh's folder, or export a .glb with everything embedded",
            )
        })?;
        refuse_lfs_pointer(&format!("the {kind} `{path}`"), &bytes)?;
        Ok(bytes)
    }

    pub fn warn(&mut self, warning: MeshProblem) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn or_warn<T>(&mut self, result: Result<T, MeshProblem>) -> Option<T> {
        result.map_err(|warning| self.warn(warning)).ok()
    }
}

pub fn refuse_lfs_pointer(subject: &str, bytes: &[u8]) -> Result<(), MeshProblem> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(MeshProblem::new(
            format!("{subject} is a Git LFS pointer, not the real contents"),
            "install Git LFS and run `git lfs pull`",
        ));
    }
    Ok(())
}

/// UTF-8 or UTF-16, with or without a byte-order mark.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest),
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => wide(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    }
}
