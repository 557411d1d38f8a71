//! The `plumb` that an exported game is made from, which may be another platform's.

use super::{Archive, Contents, archive};
use crate::diagnostic::Problem;
use crate::output::{Access, Format, Output};
use memchr::memmem;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Every `plumb` holds one of these, so that another can tell what it is without running it.
const MARK: &str = if cfg!(feature = "window") {
    concat!("\0This is Plumb ", env!("CARGO_PKG_VERSION"), ", with its window\0")
} else {
    concat!("\0This is Plumb ", env!("CARGO_PKG_VERSION"), ", with no window\0")
};
const MARK_START: usize = "\0This is Plumb ".len();

/// In a Windows program: where the place of its header is written, and where in that header its kind is.
const HEADER_PLACE: usize = 0x3c;
const SUBSYSTEM: usize = 0x5c;
const WITHOUT_CONSOLE: [u8; 2] = [2, 0];

const GAME: Format = Format {
    access: Access::Program,
    ..Format::new("an exported game", "dist/my-game", |path, _| Archive::is_at_end_of(path))
};

pub struct Program(Vec<u8>);

impl Program {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let (name, version) = (path.display(), env!("CARGO_PKG_VERSION"));
        let refuse = |reason: &str| {
            let hint = format!("give `--runtime` the `plumb` program of version {version} for the player's system");
            Problem::new(format!("a game cannot be made from `{name}`: {reason}"), hint)
        };
        if !path.is_file() {
            return Err(refuse("there is no such file"));
        }
        if Archive::is_at_end_of(path) {
            return Err(refuse("it is a game already"));
        }
        let bytes = std::fs::read(path).map_err(|error| refuse(&error.to_string()))?;
        // Left to itself, the compiler would keep only the part that is searched for.
        let (start, own) = std::hint::black_box(MARK).split_at(MARK_START);
        let found = memmem::find(&bytes, start.as_bytes());
        let rest = &bytes[found.ok_or_else(|| refuse("it is not a Plumb that can export"))? + start.len()..];
        let what = String::from_utf8_lossy(rest.split(|byte| *byte == 0).next().unwrap_or_default());
        if what.split(',').next() != own.split(',').next() || what.ends_with("no window") {
            return Err(refuse(&format!("it is Plumb {what}")));
        }
        Ok(Self(bytes))
    }

    /// A warning, if the program needs a C++ runtime that a player may not have.
    pub fn missing_runtime(&self) -> Option<Problem> {
        // Each name is put together here, so that this program's own copy of it is not found.
        let libraries = [
            ("MSVCP140", ".dll", "build Plumb with RUSTFLAGS=-Ctarget-feature=+crt-static"),
            ("libstdc++", ".so.6", "install the static libstdc++, and build Plumb again"),
        ];
        libraries.into_iter().find_map(|(stem, ending, remedy)| {
            let name = [stem, std::hint::black_box(ending)].concat();
            memmem::find(&self.0, format!("{name}\0").as_bytes())?;
            let hint = format!("export with a released `plumb`, or {remedy}");
            Some(Problem::new(format!("the game needs `{name}`, which a player may not have"), hint))
        })
    }

    fn subsystem_place(&self) -> Option<usize> {
        let header = u32::from_le_bytes(*self.0.get(HEADER_PLACE..)?.first_chunk()?) as usize;
        let is_windows =
            self.0.starts_with(b"MZ") && self.0.get(header..header + SUBSYSTEM + 2)?.starts_with(b"PE\0\0");
        is_windows.then_some(header + SUBSYSTEM)
    }

    /// The file for a game that is asked for as `out`.
    pub fn destination(&self, out: &Path) -> PathBuf {
        let has_ending = out.extension().is_some_and(|it| it.eq_ignore_ascii_case("exe"));
        if self.subsystem_place().is_some() && !has_ending { out.with_added_extension("exe") } else { out.into() }
    }

    /// Returns the size of the game. It replaces nothing but an earlier export.
    pub fn write(mut self, contents: &Contents, out: &Path) -> Result<u64, Problem> {
        if let Some(place) = self.subsystem_place() {
            self.0[place..place + 2].copy_from_slice(&WITHOUT_CONSOLE);
        }
        let game = Output::claim(out, GAME)?.write_with(|file| {
            file.write_all(&self.0)?;
            Ok(archive::append(file, contents)?)
        })?;
        Ok(game.metadata().map_or(0, |it| it.len()))
    }
}
