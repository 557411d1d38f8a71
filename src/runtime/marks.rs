//! The moments that a timeline points out.

use super::{Entry, Runtime};
use crate::level::spell;
use crate::world::{Event, EventKind, World};
use std::collections::VecDeque;

/// More could not be told apart on any screen.
const MOST_MARKS: usize = 8192;
/// One drag of a slider is one mark, if it never rests for this many ticks.
const SAME_DRAG: u64 = 30;
const EDITED: &str = "edited";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkKind {
    Press,
    Event,
    Edit,
    Error,
    /// One of the tightest jumps.
    Tight,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub frame: u64,
    pub kind: MarkKind,
    pub text: String,
}

#[derive(Default)]
pub struct Marks {
    pub list: VecDeque<Mark>,
    /// How much of the journal has been looked at.
    seen: usize,
}

impl Event {
    /// Whether a designer would mention it in telling what happened to the player.
    pub fn is_notable(&self, world: &World) -> bool {
        use EventKind::*;
        Some(self.target) == world.player()
            && matches!(self.kind, Landed | Touch | FieldEnter | MagnetOn | MagnetOff | Crushed)
    }

    /// As in `hero: landed, moon`.
    pub fn describe(&self, world: &World) -> String {
        let other = self.other().map_or(String::new(), |other| format!(" {}", world.label(other)));
        format!("{}: {}{other}", world.label(self.target), self.kind.name())
    }
}

impl Marks {
    pub fn add(&mut self, frame: u64, kind: MarkKind, text: String) {
        let subject = |text: &str| text.split_once(" = ").map(|(property, _)| property.to_owned());
        let continues = |last: &mut Mark| {
            last.kind == MarkKind::Edit
                && frame.saturating_sub(last.frame) <= SAME_DRAG
                && (subject(&text).is_some_and(|it| Some(it) == subject(&last.text))
                    || (text == EDITED && last.text == EDITED))
        };
        self.list.pop_back_if(continues);
        self.list.push_back(Mark { frame, kind, text });
        if self.list.len() > MOST_MARKS {
            self.list.pop_front();
        }
    }

    pub fn note_entries(&mut self, runtime: &Runtime) {
        let world = runtime.world();
        for (frame, entry) in runtime.journal.since(self.seen) {
            let (kind, text) = match entry {
                Entry::Action(action, true) => (MarkKind::Press, format!("pressed {action}")),
                Entry::Restart => (MarkKind::Edit, "restarted".into()),
                Entry::Reload(_) => (MarkKind::Edit, "reloaded".into()),
                Entry::Edit(..) => (MarkKind::Edit, EDITED.into()),
                Entry::Console(line) => (MarkKind::Edit, format!("> {line}")),
                Entry::Tune(id, change) => {
                    let value = spell::in_full(&change.value, "");
                    (MarkKind::Edit, format!("{}.{} = {value}", world.label(*id), change.path.join(".")))
                }
                _ => continue,
            };
            self.add(*frame, kind, text.chars().take(120).collect());
        }
        self.seen = runtime.journal.cursor();
    }

    pub fn note_events(&mut self, runtime: &Runtime) {
        let world = runtime.world();
        for event in runtime.events.iter().filter(|event| event.is_notable(&world)) {
            self.add(runtime.frame(), MarkKind::Event, event.describe(&world));
        }
    }

    /// Entries at the frame of a cut go with it, and the events of the tick that led there stay.
    pub fn cut(&mut self, runtime: &Runtime) {
        let frame = runtime.frame();
        let is_outcome = |mark: &Mark| matches!(mark.kind, MarkKind::Event | MarkKind::Error);
        self.list.retain(|mark| mark.frame < frame || (mark.frame == frame && is_outcome(mark)));
        self.seen = runtime.journal.cursor();
    }

    pub fn forget_before(&mut self, frame: u64) {
        while self.list.pop_front_if(|mark| mark.frame < frame).is_some() {}
    }
}
