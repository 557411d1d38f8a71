//! While paused, the path ahead under the present values, with the old one faint beside it.

use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::project::Session;
use crate::render::{Line, Scene, srgb};
use crate::runtime::Trail;
use std::time::{Duration, Instant};

/// A heavy level gets a shorter trail rather than a frozen window.
const PATIENCE: Duration = Duration::from_millis(250);
/// In a drag, one that takes longer than this is cut short, to what `HURRY` gives, until the hand rests for some frames.
const LIGHT: Duration = Duration::from_millis(20);
const HURRY: Duration = Duration::from_millis(3);
/// Past this, even one tick would not fit a frame well, so the trail stays as it is until then.
const HEAVY: Duration = Duration::from_millis(150);
const RESTING_FRAMES: u8 = 8;
/// In metres.
const LANDING_MARK: f32 = 0.55;

pub struct Trails {
    pub seconds: f32,
    pub new: Trail,
    pub old: Trail,
    /// The entity, frame and length that they were made for, and the session's count of edits then.
    made_for: Option<((EntityId, u64, u64), u64)>,
    /// What the last whole one took.
    cost: Duration,
    /// The frames until one that was cut short is made whole.
    wait: Option<u8>,
}

impl Default for Trails {
    fn default() -> Self {
        Self {
            seconds: 3.0,
            new: Trail::default(),
            old: Trail::default(),
            made_for: None,
            cost: Duration::ZERO,
            wait: None,
        }
    }
}

impl Trails {
    pub fn update(&mut self, session: &mut Session, followed: Option<EntityId>) {
        let moment = followed
            .zip(session.runtime.as_ref())
            .map(|(id, runtime)| (id, runtime.frame(), (self.seconds / runtime.world().dt()).round() as u64));
        let wanted = moment.map(|moment| (moment, session.edit_count()));
        let before = std::mem::replace(&mut self.made_for, wanted);
        let is_hurried = self.cost > LIGHT && session.is_editing();
        let waiting = self.wait.take().map(|frames| if is_hurried { frames.checked_sub(1) } else { None });
        match moment {
            _ if before == wanted && waiting != Some(None) => self.wait = waiting.flatten(),
            None => (self.new, self.old) = Default::default(),
            Some((id, _, ticks)) if is_hurried && before != wanted && before.map(|it| it.0) == moment => {
                if self.cost < HEAVY {
                    self.new = session.trail(id, ticks, HURRY);
                }
                self.wait = Some(RESTING_FRAMES);
            }
            Some((id, _, ticks)) => {
                let began = Instant::now();
                self.new = session.trail(id, ticks, PATIENCE);
                self.cost = began.elapsed();
                if before.map(|(moment, _)| moment) != moment {
                    // The present has no recorded future, so what was foreseen on pausing stands in for it.
                    let is_past = session.is_in_past();
                    self.old = if is_past { session.recorded_trail(id, ticks, PATIENCE) } else { self.new.clone() };
                }
            }
        }
    }

    pub fn draw(&self, scene: &mut Scene) {
        if !self.new.points.starts_with(&self.old.points) {
            draw(&self.old, Vec3::ONE, Vec3::ONE, 0.4, scene);
        }
        draw(&self.new, srgb(1.0, 0.82, 0.2), srgb(0.2, 1.0, 0.45), 1.0, scene);
    }
}

fn draw(trail: &Trail, color: Vec3, landing_color: Vec3, opacity: f32, scene: &mut Scene) {
    // Once more, dimly and through everything, so that a path behind a planet can still be followed.
    let mut line = |from, to, color| {
        scene.lines.push(Line { from, to, color, opacity: opacity * 0.3, width: 2.0, on_top: true });
        scene.lines.push(Line { from, to, color, opacity, width: 2.0 + 2.0 * opacity, on_top: false });
    };
    for pair in trail.points.windows(2).filter(|pair| pair[0] != pair[1]) {
        line(pair[0], pair[1], color);
    }
    for (index, _) in &trail.landings {
        for (a, b) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let corners = [a, b, -a, -b, a].map(|corner| trail.points[*index] + corner * LANDING_MARK);
            for pair in corners.windows(2) {
                line(pair[0], pair[1], landing_color);
            }
        }
    }
}
