//! Turns what a pointing device reports into motion.
//!
//! Over Remote Desktop, in virtual machines and from tablets, a report is a position. winit passes it on as if it were
//! motion, so `system` asks which it is.

use glamx::Vec2;

/// The width and the height of the screen, in the counts of a mouse.
const SCREEN_IN_COUNTS: Vec2 = Vec2::new(1920.0, 1080.0);
/// A position farther than this share of the screen from the last is a pen that was lifted, or a pointer put back.
const LARGEST_STEP: f32 = 0.25;

#[derive(Clone, Copy)]
pub enum Report {
    /// In counts, to the right and downward.
    Motion(Vec2),
    /// In shares of the screen.
    #[cfg_attr(target_os = "macos", allow(dead_code, reason = "macOS always reports motion"))]
    Position(Vec2),
}

#[derive(Default)]
pub struct Mouse {
    /// The last report, if it was a position.
    position: Option<Vec2>,
}

impl Mouse {
    /// Counts to the right and downward.
    pub fn motion(&mut self, report: Report) -> Vec2 {
        match (self.position.take(), report) {
            (_, Report::Motion(counts)) => counts,
            (last, Report::Position(position)) => {
                self.position = Some(position);
                let step = position - last.unwrap_or(position);
                if step.length() < LARGEST_STEP { step * SCREEN_IN_COUNTS } else { Vec2::ZERO }
            }
        }
    }
}
