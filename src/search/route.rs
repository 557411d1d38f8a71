//! Input that a person could play: a stick and some buttons, each held for a while.

use crate::diagnostic::Problem;
use crate::level::Text;
use crate::runtime::{Entry, Runtime};
use crate::world::World;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::sync::Arc;

/// The stick is pushed all the way, in one of this many directions, or let go.
pub const DIRECTIONS: u8 = 72;
const DEGREES: u16 = 360 / DIRECTIONS as u16;
/// Starts a route's code, so that a later spelling can be told from this one.
const CODE_VERSION: &str = "1:";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    /// Clockwise from forward.
    pub direction: Option<u8>,
    /// A bit for each action.
    pub buttons: u64,
}

impl Input {
    /// Right and forward, to two decimals so that a test can spell them.
    pub fn stick(self) -> [f32; 2] {
        let Some(direction) = self.direction else { return [0.0; 2] };
        let (right, forward) = libm::sincos(f64::from(u16::from(direction) * DEGREES).to_radians());
        [right, forward].map(|part| ((part * 100.0).round() / 100.0) as f32 + 0.0)
    }

    /// The entries that change the input from `before` to this, or with `None` from any input.
    pub fn entries(self, before: Option<Self>, actions: &[Text]) -> impl Iterator<Item = Entry> {
        let stick = before.is_none_or(|it| it.direction != self.direction).then(|| Entry::Stick(self.stick()));
        let changed = before.map_or(u64::MAX, |it| it.buttons ^ self.buttons);
        let buttons = (0..).zip(actions).filter(move |(bit, _)| changed >> bit & 1 == 1);
        stick
            .into_iter()
            .chain(buttons.map(move |(bit, name)| Entry::Action(name.clone(), self.buttons >> bit & 1 == 1)))
    }
}

/// The steps that lead somewhere. Ways share their common start.
pub struct Way {
    pub before: Option<Arc<Way>>,
    pub steps: Arc<[Input]>,
    /// How many of `steps` are taken.
    pub length: usize,
}

impl Way {
    pub fn steps(&self) -> Vec<Input> {
        let mut parts: Vec<_> = std::iter::successors(Some(self), |way| way.before.as_deref()).collect();
        parts.reverse();
        parts.into_iter().flat_map(|way| &way.steps[..way.length]).copied().collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    actions: Arc<[Text]>,
    /// Each with its ticks.
    spans: Vec<(Input, u64)>,
}

impl Route {
    /// `steps` of `step_ticks` each, cut off after `ticks`.
    pub(super) fn new(actions: &Arc<[Text]>, steps: &[Input], step_ticks: u64, mut ticks: u64) -> Self {
        let mut spans = Vec::new();
        for same in steps.chunk_by(|a, b| a == b) {
            let length = (same.len() as u64 * step_ticks).min(ticks);
            spans.extend((length > 0).then_some((same[0], length)));
            ticks -= length;
        }
        Self { actions: actions.clone(), spans }
    }

    pub fn ticks(&self) -> u64 {
        self.spans.iter().map(|(_, ticks)| ticks).sum()
    }

    /// Each change of input, with the ticks that follow it. The last lets everything go.
    pub fn changes(&self) -> impl Iterator<Item = (Vec<Entry>, u64)> {
        let mut before = None;
        let spans = self.spans.iter().copied().chain([(Input::default(), 0)]);
        spans.map(move |(input, ticks)| (input.entries(before.replace(input), &self.actions).collect(), ticks))
    }

    pub fn play(&self, runtime: &mut Runtime) {
        for (entries, ticks) in self.changes() {
            for entry in entries {
                runtime.submit(entry).ok();
            }
            for _ in 0..ticks {
                runtime.tick();
            }
        }
    }

    /// Each entry with its frame, for a route that starts at `frame`.
    pub fn entries(&self, mut frame: u64) -> Vec<(u64, Entry)> {
        let mut all = Vec::new();
        for (entries, ticks) in self.changes() {
            all.extend(entries.into_iter().map(|entry| (frame, entry)));
            frame += ticks;
        }
        all
    }

    /// One word that needs no quoting in any shell, as in `1:30_90/12_90+jump/6`: the ticks, the degrees, the buttons.
    pub fn code(&self) -> String {
        let span = |(input, ticks): &(Input, u64)| {
            let mut text = ticks.to_string();
            text.extend(input.direction.map(|direction| format!("_{}", u16::from(direction) * DEGREES)));
            for (_, name) in (0..).zip(&*self.actions).filter(|(bit, _)| input.buttons >> bit & 1 == 1) {
                text += &format!("+{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
            }
            text
        };
        format!("{CODE_VERSION}{}", self.spans.iter().map(span).collect::<Vec<_>>().join("/"))
    }

    /// Reads a code for this world.
    pub fn read(code: &str, world: &World) -> Result<Self, Problem> {
        let known: Vec<Text> = world.settings.action_names().map(Text::from).collect();
        let damaged = || Problem::new("this is not a route's code", "copy all of it from `plumb explore`");
        let route = Self::from_code(code, &known).ok_or_else(damaged)?;
        route.actions.iter().try_for_each(|action| world.check_action(action)).map(|()| route)
    }

    /// Reads `code`. The buttons change in the order of `known`, which is the level's.
    pub(super) fn from_code(code: &str, known: &[Text]) -> Option<Self> {
        let mut actions = known.to_vec();
        let mut span = |text: &str| {
            let mut parts = text.split('+');
            let head = parts.next()?;
            let (ticks, degrees) = head.split_once('_').map_or((head, None), |(ticks, degrees)| (ticks, Some(degrees)));
            let degrees = degrees.map(str::parse::<u16>).transpose().ok()?;
            let mut input = Input { direction: degrees.map(|it| (it % 360 / DEGREES) as u8), buttons: 0 };
            for name in parts {
                let name: Text = percent_decode_str(name).decode_utf8().ok()?.into();
                actions.extend((!actions.contains(&name)).then(|| name.clone()));
                input.buttons |= 1u64.checked_shl(actions.iter().position(|known| *known == name)? as u32)?;
            }
            Some((input, ticks.parse::<u32>().ok()?.into()))
        };
        let texts = code.trim().strip_prefix(CODE_VERSION)?.split('/').filter(|text| !text.is_empty());
        let spans = texts.map(&mut span).collect::<Option<_>>()?;
        Some(Self { actions: actions.into_iter().take(64).collect(), spans })
    }
}
