//! `--replay`, for `run` and for `play`.

use super::{LevelChoice, Settings, terminal};
use crate::diagnostic::Diagnostic;
use crate::project::{path_text, read_recording};
use crate::runtime::Runtime;
use crate::runtime::recording::Playback;
use std::path::Path;

/// A recording at tick 0, in its own level unless another is named.
pub fn start(file: &Path, level: &LevelChoice, settings: &Settings) -> Result<(Playback, Runtime), Vec<Diagnostic>> {
    let mut recording = read_recording(&path_text(file)).map_err(|error| vec![error])?;
    let mut assets = super::disk_assets();
    if level.is_named() {
        let (named, path) = level.open()?;
        recording.move_to(&path);
        assets = named;
    }
    recording.settings.extend(settings.list.iter().cloned());
    let (mut playback, runtime, warnings) = Playback::start(&assets, recording)?;
    playback.is_varied = !settings.list.is_empty();
    for diagnostic in warnings.iter() {
        terminal::diagnostic(diagnostic);
    }
    Ok((playback, runtime))
}
