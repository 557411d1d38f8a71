//! Decides how time passes: paused, slowed, stepped, or led by a test or a recording.

use super::show::Show;
use crate::project::{Notice, Session};
use crate::runtime::Runtime;
use crate::search::Route;

pub const SPEEDS: [(f32, &str); 4] = [(1.0, "1×"), (0.5, "1/2"), (0.25, "1/4"), (0.1, "1/10")];

#[derive(Default)]
pub struct Clock {
    pub is_paused: bool,
    /// Whether play last resumed under the player's own hands.
    pub is_by_hand: bool,
    /// An index into `SPEEDS`.
    pub speed: usize,
    pub show: Option<Show>,
    /// Single ticks that have been asked for while paused.
    pub steps: u32,
}

impl Clock {
    pub fn new(show: Option<Show>) -> Self {
        Self { show, ..Self::default() }
    }

    /// Seconds of the game in a real one.
    pub fn pace(&self) -> f32 {
        if self.is_paused { 0.0 } else { SPEEDS[self.speed].0 }
    }

    /// Whether time is doing anything but running plainly, which should never go unexplained.
    pub fn is_unusual(&self, session: &Session) -> bool {
        self.is_paused || self.speed != 0 || self.show.is_some() || session.is_repeating_input()
    }

    pub fn next_speed(&mut self) {
        self.speed = (self.speed + 1) % SPEEDS.len();
    }

    pub fn update(&mut self, session: &mut Session, dt: f32, notices: &mut Vec<Notice>) {
        if self.show.as_mut().is_some_and(|show| show.restart_if_saved(session, dt, notices)) {
            self.is_paused = false;
        }
    }

    pub fn toggle_pause(&mut self, session: &mut Session) {
        self.is_paused ^= true;
        if !self.is_paused && !session.is_in_past() && self.show.as_ref().is_some_and(Show::has_ended) {
            self.end_show(session);
        }
        self.is_by_hand = self.show.is_none() && (session.is_in_past() || !session.is_repeating_input());
    }

    /// Goes on from the past with the input that was recorded there, as the trail shows.
    pub fn repeat_input(&mut self, session: &mut Session) {
        self.end_show(session);
        session.resume(true);
        (self.is_paused, self.is_by_hand) = (false, false);
    }

    /// Plays a route that starts at `from`, and pauses at its end.
    pub fn play_route(&mut self, session: &mut Session, from: u64, route: &Route) {
        self.end_show(session);
        session.play_input(from, route.entries(from));
        (self.is_paused, self.is_by_hand) = (false, false);
    }

    fn end_show(&mut self, session: &mut Session) {
        if self.show.take().is_some() {
            session.errors.clear();
            // A level that is written inside a test has no file of its own to reload.
            if !session.path().ends_with(".lua") {
                session.watch(|| {});
            }
        }
    }

    pub fn seek(&mut self, session: &mut Session, frame: u64) {
        self.is_paused = true;
        session.seek(frame);
    }

    /// Stepping through the past leaves it as it is. Only a step beyond its end is a new tick.
    pub fn step(&mut self, session: &mut Session, ticks: i64) {
        let frame = session.runtime.as_ref().map_or(0, Runtime::frame);
        self.seek(session, frame.saturating_add_signed(ticks));
        self.steps += u32::from(ticks > 0 && session.runtime.as_ref().is_some_and(|it| it.frame() == frame));
    }

    pub fn go_to_mark(&mut self, session: &mut Session, is_forward: bool) {
        let now = session.runtime.as_ref().map_or(0, Runtime::frame);
        let frames = session.timeline().into_iter().flat_map(|timeline| timeline.marks()).map(|mark| mark.frame);
        let frame = match is_forward {
            true => frames.filter(|frame| *frame > now).min().unwrap_or(u64::MAX),
            false => frames.filter(|frame| *frame < now).max().unwrap_or(0),
        };
        self.seek(session, frame);
    }

    /// Returns whether the tick was a new one, as opposed to one from the history.
    pub fn tick(&mut self, session: &mut Session, steer: impl FnOnce(&mut Runtime), notices: &mut Vec<Notice>) -> bool {
        let frame = session.runtime.as_ref().map_or(0, Runtime::frame);
        match &mut self.show {
            Some(show) if session.is_in_past() => {
                session.seek(frame + 1);
                self.is_paused |= !session.is_in_past() && show.has_ended();
                return false;
            }
            Some(show) => {
                show.advance(session, notices);
                self.is_paused |= show.has_ended();
            }
            None => {
                if session.is_in_past() {
                    session.resume(false);
                }
                let was_repeating = session.is_repeating_input();
                if !was_repeating && let Some(runtime) = &mut session.runtime {
                    steer(runtime);
                }
                session.tick();
                self.is_paused |= was_repeating && !session.is_repeating_input();
            }
        }
        session.runtime.as_ref().is_some_and(|runtime| runtime.frame() != frame)
    }
}
