//! `--screenshot`, and what it shares with `plumb play`.

use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::output::{Format, Output};
use crate::runtime::Runtime;
use crate::search::Report;
use crate::testing::compare::{Compared, Reachable};
use crate::world::World;
use std::path::PathBuf;

const LARGEST_SIDE: u32 = 8192;

#[derive(clap::Args)]
#[group(id = "picture")]
#[command(next_help_heading = "Pictures")]
pub struct Arguments {
    /// Save a picture of the last tick, as the player sees it. It needs no display
    #[arg(long, value_name = "FILE.png", value_parser = png_path)]
    pub screenshot: Option<PathBuf>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size, requires = "screenshot")]
    size: Option<[u32; 2]>,
    /// See from this point [default: behind the player, or with none, where the whole level shows]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "screenshot")]
    camera: Option<Vec3>,
    /// Put this point in the middle of the picture
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "screenshot")]
    look_at: Option<Vec3>,
    /// Show fields' bounds, gravity's arrows and magnets' lines
    #[arg(long, requires = "screenshot")]
    overlays: bool,
}

fn png_path(text: &str) -> Result<PathBuf, String> {
    if text.to_lowercase().ends_with(".png") { Ok(text.into()) } else { Err("the name must end in .png".into()) }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |part: &str| part.trim().parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write a width and a height from 1 to {LARGEST_SIDE}, as in 1280x720"))
}

fn point(text: &str) -> Result<Vec3, String> {
    let number = |part: &str| part.trim().parse().ok().filter(|number: &f32| number.abs() <= 1e9);
    let numbers: Option<Vec<f32>> = text.trim().trim_matches(['(', ')']).split(',').map(number).collect();
    let triple = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok());
    triple.map(Vec3::from).ok_or_else(|| "write three numbers, as in 0,12.5,-30".into())
}

#[cfg(not(feature = "window"))]
pub fn no_window(what: &str) -> Diagnostic {
    let hint = "build or install it without `--no-default-features`, or add `--features window`";
    crate::diagnostic::Problem::new(format!("{what} needs the `window` feature, which this build leaves out"), hint)
        .into()
}

/// For `t:screenshot`.
#[cfg(feature = "window")]
pub fn for_a_test(runtime: &Runtime, path: &std::path::Path) -> Option<Result<Vec<Diagnostic>, Diagnostic>> {
    Some(crate::app::Screenshot::new([1280, 720], false).ok()?.save(runtime, path))
}

/// Follows a run, and takes its picture at the end if one was asked for.
pub struct Photographer {
    #[cfg(feature = "window")]
    shot: Option<crate::app::Screenshot>,
}

#[cfg(feature = "window")]
impl Photographer {
    pub fn new(arguments: &Arguments) -> Result<Self, Vec<Diagnostic>> {
        // So that a long run does not end in a refusal.
        let claimed = arguments.screenshot.as_ref().map(|path| Output::claim(path, Format::PICTURE));
        claimed.transpose().map_err(|problem| vec![problem.into()])?;
        let open = |_| crate::app::Screenshot::new(arguments.size.unwrap_or([1280, 720]), arguments.overlays);
        Ok(Self { shot: arguments.screenshot.as_ref().map(open).transpose().map_err(|error| vec![error])? })
    }

    pub fn follow(&mut self, runtime: &Runtime) {
        if let Some(shot) = &mut self.shot {
            shot.follow(runtime);
        }
    }

    pub fn show_map(&mut self, runtime: &Runtime, report: &Report) {
        if let Some(shot) = &mut self.shot {
            shot.show_map(runtime, crate::view::map::Map::of(&runtime.world(), report));
        }
    }

    /// `runtime` is at the start of the later version, and `before` is the earlier one's world.
    pub fn show_comparison(&mut self, runtime: &Runtime, test: &Compared, reachable: &Reachable, before: &World) {
        if let Some(shot) = &mut self.shot {
            shot.show_map(runtime, crate::view::map::Map::of_comparison([before, &runtime.world()], test, reachable));
        }
    }

    pub fn finish(self, arguments: &Arguments, runtime: &Runtime) -> Result<(), Vec<Diagnostic>> {
        let Some((mut shot, path)) = self.shot.zip(arguments.screenshot.as_ref()) else { return Ok(()) };
        shot.aim(runtime, arguments.camera, arguments.look_at);
        super::terminal::diagnostics(&shot.save(runtime, path).map_err(|error| vec![error])?);
        Ok(())
    }
}

#[cfg(not(feature = "window"))]
impl Photographer {
    pub fn new(arguments: &Arguments) -> Result<Self, Vec<Diagnostic>> {
        arguments.screenshot.as_ref().map_or(Ok(Self {}), |_| Err(vec![no_window("`--screenshot`")]))
    }

    pub fn follow(&mut self, _: &Runtime) {}

    pub fn show_map(&mut self, _: &Runtime, _: &Report) {}

    pub fn show_comparison(&mut self, _: &Runtime, _: &Compared, _: &Reachable, _: &World) {}

    pub fn finish(self, _: &Arguments, _: &Runtime) -> Result<(), Vec<Diagnostic>> {
        Ok(())
    }
}
