//! Turns what the system reports of the mouse into motion.
//!
//! Over Remote Desktop, in virtual machines and from tablets, the report is a position, and winit passes it on as if
//! it were motion. Nothing says which it is, so it is told by its size.

use glamx::Vec2;

/// No hand moves a mouse this many counts in one report, and nearly all of a screen is farther from its corner.
const LARGEST_MOTION: f32 = 250.0;
/// Positions come in pixels, or else in 65,536ths of the screen. No screen has this many pixels across.
const MOST_PIXELS: f32 = 8192.0;
const SCREEN_IN_PIXELS: Vec2 = Vec2::new(1920.0, 1080.0);

#[derive(Default)]
pub struct Mouse {
    /// The last report, if it was a position.
    position: Option<Vec2>,
    is_finer_than_pixels: bool,
}

impl Mouse {
    /// Counts to the right and downward.
    pub fn motion(&mut self, report: Vec2) -> Vec2 {
        let last = self.position.take();
        // X11 leaves out a part that has not changed.
        let position = Vec2::select(report.cmpeq(Vec2::ZERO), last.unwrap_or_default(), report);
        self.is_finer_than_pixels = last.is_some() && self.is_finer_than_pixels || position.max_element() > MOST_PIXELS;
        let scale = if self.is_finer_than_pixels { SCREEN_IN_PIXELS / 65536.0 } else { Vec2::ONE };
        let step = last.map(|last| (position - last) * scale).filter(|step| step.length() < LARGEST_MOTION);
        if report.min_element() < 0.0 || (report.length() <= LARGEST_MOTION && step.is_none()) {
            return report;
        }
        self.position = Some(position);
        step.unwrap_or_default()
    }
}
