//! `--replay`, for `run` and for `play`.

use super::{LevelChoice, Settings, terminal};
use crate::diagnostic::Diagnostic;
use crate::past::{Following, first_difference};
use crate::project::{path_text, read_recording};
use crate::runtime::Runtime;
use crate::runtime::recording::Playback;
use std::path::Path;

/// A recording at tick 0, in its own level unless another is named.
pub fn start(file: &Path, level: &LevelChoice, settings: &Settings) -> Result<(Playback, Runtime), Vec<Diagnostic>> {
    let (playback, runtime, warnings) = start_quietly(file, level, settings)?;
    terminal::diagnostics(&warnings);
    Ok((playback, runtime))
}

fn start_quietly(
    file: &Path,
    level: &LevelChoice,
    settings: &Settings,
) -> Result<(Playback, Runtime, Vec<Diagnostic>), Vec<Diagnostic>> {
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
    Ok((playback, runtime, warnings))
}

/// Returns whether it has matched its recording that far.
fn play_to(playback: &mut Playback, runtime: &mut Runtime, frame: u64) -> bool {
    while runtime.frame() < frame || frame == playback.recording.ticks() {
        let result = playback.advance(runtime);
        runtime.journal.forget_before(usize::MAX);
        runtime.take_output();
        if let Some(result) = result {
            return result.is_ok();
        }
    }
    playback.verdict(runtime).is_ok()
}

/// Notes on the value in which a replay has parted from its recording. A recording holds only hashes, so there are none
/// unless the run can be played as it was: with no `--set`, and from the recording's own copies of its files.
pub fn what_differs(file: &Path, level: &LevelChoice, settings: &Settings, diverged: &Runtime) -> Vec<String> {
    let as_recorded = || {
        let mut recording = read_recording(&path_text(file)).ok()?;
        recording.use_copies_of(|_| true);
        let (mut playback, mut runtime, _) = Playback::start(&super::disk_assets(), recording).ok()?;
        play_to(&mut playback, &mut runtime, diverged.frame()).then_some(runtime)
    };
    let Some((subject, [then, now])) = as_recorded().and_then(|original| first_difference([&original, diverged]))
    else {
        return Vec::new();
    };
    let difference = format!("`{}` was {then} in the recording, and is {now}", subject.text);
    let last_change = || {
        let (mut playback, mut runtime, _) = start_quietly(file, level, settings).ok()?;
        let following = Following::start(&mut runtime, subject);
        play_to(&mut playback, &mut runtime, diverged.frame());
        Some(following.finish(&mut runtime).ok()?.last_change())
    };
    [difference].into_iter().chain(last_change()).collect()
}
