//! What scripts have put on the screen. It is part of the world so that a rewind takes it back too.

use super::prelude::*;
use crate::digest::Digest;
use crate::level::{Text, paths};

const MOST_LABELS: usize = 256;
/// Past this the oldest lines go.
const MOST_LINES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Left,
    Centre,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    pub const ALL: [(Self, &str); 9] = [
        (Self::TopLeft, "top_left"),
        (Self::Top, "top"),
        (Self::TopRight, "top_right"),
        (Self::Left, "left"),
        (Self::Centre, "center"),
        (Self::Right, "right"),
        (Self::BottomLeft, "bottom_left"),
        (Self::Bottom, "bottom"),
        (Self::BottomRight, "bottom_right"),
    ];
}

/// How a label or a menu looks. Lengths are in the pixels of a window 720 high.
#[derive(Clone)]
pub struct Style {
    pub anchor: Anchor,
    /// To the right and down.
    pub offset: [f32; 2],
    /// 1 is ordinary text.
    pub size: f32,
    pub width: Option<f32>,
    pub color: Vec3,
    pub opacity: f32,
    pub font: Option<String>,
    /// The colour behind it.
    pub panel: Option<Vec3>,
}

impl Style {
    pub const PANEL_COLOR: Vec3 = Vec3::new(0.06, 0.065, 0.14);
    pub const TEXT: Self = Self {
        anchor: Anchor::TopLeft,
        offset: [0.0; 2],
        size: 1.0,
        width: None,
        color: Vec3::ONE,
        opacity: 1.0,
        font: None,
        panel: None,
    };

    pub fn menu() -> Self {
        Self { anchor: Anchor::Centre, color: Vec3::new(1.0, 0.82, 0.38), panel: Some(Self::PANEL_COLOR), ..Self::TEXT }
    }

    pub(super) fn digest(&self, digest: &mut Digest) {
        let Self { anchor, offset: [right, down], size, width, color, opacity, font, panel } = self;
        digest.word(*anchor as u64).number(*right).number(*down).number(*size).number(width.unwrap_or(-1.0));
        digest.vector(*color).number(*opacity).text(name_of(font)).vector(panel.unwrap_or(Vec3::NEG_ONE));
    }
}

/// Only the name, so that a project hashes alike wherever it is kept.
fn name_of(file: &Option<String>) -> &str {
    file.as_deref().map_or("", paths::file_name)
}

#[derive(Clone)]
pub struct Label {
    pub key: Text,
    pub text: Text,
    pub style: Style,
    pub image: Option<String>,
    /// How full it is, from 0 to 1.
    pub bar: Option<f32>,
    /// What it floats above, in place of keeping to its anchor.
    pub over: Option<EntityId>,
    pub until: f64,
}

/// A colour over all of the world. It keeps its own time, which runs while the game is paused.
#[derive(Clone, Copy, Default)]
pub struct Fade {
    color: Vec3,
    /// Opacities.
    ends: [f32; 2],
    seconds: f32,
    seconds_done: f32,
}

impl Fade {
    /// Its colour and its opacity.
    pub fn now(&self) -> (Vec3, f32) {
        let [from, to] = self.ends;
        (
            self.color,
            if self.seconds_done < self.seconds { from + (to - from) * self.seconds_done / self.seconds } else { to },
        )
    }

    /// With no colour, one that is showing keeps its own.
    pub fn towards(&self, opacity: f32, seconds: f32, color: Option<Vec3>) -> Self {
        let (own, now) = self.now();
        let color = color.unwrap_or(if now > 0.0 { own } else { Vec3::ZERO });
        Self { color, ends: [now, opacity], seconds, seconds_done: 0.0 }
    }

    pub(super) fn clearing(&self) -> Self {
        if self.now().1 > 0.0 { self.towards(0.0, self.seconds, None) } else { Self::default() }
    }

    pub const ACTIVITY: &str = "a fade";

    pub fn is_over(&self) -> bool {
        self.seconds_done >= self.seconds
    }
}

pub fn advance_fade(world: &mut World) {
    let (dt, fade) = (world.dt(), &mut world.screen.fade);
    if !fade.is_over() {
        // Ticks add up to a little less than their time.
        fade.seconds_done =
            if fade.seconds_done + dt * 1.01 >= fade.seconds { fade.seconds } else { fade.seconds_done + dt };
        if fade.is_over() {
            world.activities.finish(EntityId::LEVEL, Fade::ACTIVITY, Vec::new());
        }
    }
}

#[derive(Clone, Copy)]
pub struct Line {
    pub ends: [Vec3; 2],
    pub color: Vec3,
    pub until: f64,
}

#[derive(Clone, Default)]
pub struct Screen {
    labels: Shared<Vec<Label>>,
    pub fade: Fade,
    pub lines: std::collections::VecDeque<Line>,
}

impl Screen {
    /// In the order in which they were first shown.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    fn remove(&mut self, is_gone: impl Fn(&Label) -> bool) {
        if self.labels.iter().any(&is_gone) {
            self.labels.retain(|label| !is_gone(label));
        }
    }

    pub fn show(&mut self, label: Label) -> Result<(), Problem> {
        match self.labels.iter().position(|known| known.key == label.key) {
            Some(at) => self.labels[at] = label,
            None if self.labels.len() < MOST_LABELS => self.labels.push(label),
            None => {
                return Err(Problem::new(
                    format!("{MOST_LABELS} texts are already on screen"),
                    "reuse a key to replace its text",
                ));
            }
        }
        Ok(())
    }

    pub fn hide(&mut self, key: &str) {
        self.remove(|label| &*label.key == key);
    }

    pub fn draw(&mut self, line: Line) {
        if self.lines.len() >= MOST_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }
}

impl Component for Screen {
    fn stop(world: &mut World, _: EntityId, activity: &str) {
        if activity == Fade::ACTIVITY {
            world.screen.fade = world.screen.fade.towards(world.screen.fade.now().1, 0.0, None);
        }
    }

    fn carry_over(world: &mut World, old: &World) {
        world.screen.fade = old.screen.fade.clearing();
    }

    fn sync(world: &mut World, change: &Transition) {
        if change.new.is_none() {
            world.screen.remove(|label| label.over == Some(change.id));
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Begin {
            let now = world.time();
            world.screen.remove(|label| label.until < now);
            advance_fade(world);
            world.screen.lines.retain(|line| line.until >= now);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let (Self { labels, fade, lines }, digest) = (self, &mut hashes.level);
        for Label { key, text, style, image, bar, over, until } in labels.iter() {
            style.digest(digest.text(key).text(text).text(name_of(image)));
            digest.number(bar.unwrap_or(-1.0)).id(*over).number(*until);
        }
        let Fade { color, ends: [from, to], seconds, seconds_done } = *fade;
        digest.vector(color).number(from).number(to).number(seconds).number(seconds_done);
        for Line { ends: [from, to], color, until } in lines {
            digest.vector(*from).vector(*to).vector(*color).number(*until);
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.labels.unshared_bytes(&other.labels, size_of_val(&self.labels[..])) + self.lines.len() * size_of::<Line>()
    }
}
