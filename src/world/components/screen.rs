//! What scripts have put on the screen. It is part of the world so that a rewind takes it back too.

use super::prelude::*;
use crate::level::Text;

const MOST_LABELS: usize = 256;
/// Past this the oldest lines go.
const MOST_LINES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Centre,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    pub const ALL: [(Self, &str); 7] = [
        (Self::TopLeft, "top_left"),
        (Self::Top, "top"),
        (Self::TopRight, "top_right"),
        (Self::Centre, "center"),
        (Self::BottomLeft, "bottom_left"),
        (Self::Bottom, "bottom"),
        (Self::BottomRight, "bottom_right"),
    ];
}

#[derive(Clone)]
pub struct Label {
    pub key: Text,
    pub text: Text,
    pub anchor: Anchor,
    /// 1 is ordinary text.
    pub size: f32,
    pub color: Vec3,
    pub until: f64,
}

#[derive(Clone, Copy)]
pub struct Line {
    pub ends: [Vec3; 2],
    pub color: Vec3,
    pub until: f64,
}

#[derive(Clone, Default)]
pub struct Screen {
    pub labels: Vec<Label>,
    pub lines: std::collections::VecDeque<Line>,
}

impl Screen {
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
        self.labels.retain(|label| &*label.key != key);
    }

    pub fn draw(&mut self, line: Line) {
        if self.lines.len() >= MOST_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }
}

impl Component for Screen {
    fn sync(_: &mut World, _: &Transition) {}

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Begin {
            let now = world.time();
            world.screen.labels.retain(|label| label.until >= now);
            world.screen.lines.retain(|line| line.until >= now);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let (Self { labels, lines }, digest) = (self, &mut hashes.level);
        for Label { key, text, anchor, size, color, until } in labels {
            digest.text(key).text(text).word(*anchor as u64).number(*size).vector(*color).number(*until);
        }
        for Line { ends: [from, to], color, until } in lines {
            digest.vector(*from).vector(*to).vector(*color).number(*until);
        }
    }

    fn bytes_beyond(&self, _: &Self) -> usize {
        size_of_val(&self.labels[..]) + self.lines.len() * size_of::<Line>()
    }
}
