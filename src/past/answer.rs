//! Each change of one value with its causes, in words and in JSON.

use super::cause::{By, Chain, Origin, Place, Step};
use crate::id::EntityId;
use crate::script::Data;
use rustc_hash::FxHashMap;
use serde_json::json;

/// In letters. A longer value is cut short in a line of text.
const LONGEST_VALUE: usize = 120;

/// One change, or an unbroken run of them with one cause.
#[derive(Clone)]
pub struct Change {
    pub tick: u64,
    pub until: u64,
    /// It came after that tick had ended, as a save or a test's write does.
    pub is_between_ticks: bool,
    pub old: Data,
    pub new: Data,
    /// Its first step is who made it.
    pub cause: Chain,
}

/// What was seen in one stretch of a run.
#[derive(Clone, Default)]
pub struct Findings {
    /// The frame that it began at, and the value there.
    pub start: (u64, Data),
    /// Where that value is written, if the stretch is the launch.
    pub written_at: Option<Written>,
    pub changes: Vec<Change>,
    /// Why each thing that was set going last was.
    pub origins: FxHashMap<Origin, Chain>,
    pub labels: FxHashMap<EntityId, String>,
    /// Whether the value's entity was ever there.
    pub has_existed: bool,
}

#[derive(Clone)]
pub enum Written {
    At(Place),
    /// The text leaves it out. The place is its entity's.
    ByDefault(Place),
    BySetting,
}

#[derive(Clone, Default)]
pub struct Answer {
    /// The value's path.
    pub subject: String,
    /// Oldest first.
    pub changes: Vec<Change>,
    /// The first frame that has been looked at, and the value there.
    pub start: (u64, Data),
    pub written_at: Option<Written>,
    pub has_existed: bool,
    labels: FxHashMap<EntityId, String>,
}

/// Adds a change to a list, or to the run at its end.
pub fn append(changes: &mut Vec<Change>, change: Change) {
    match changes.last_mut() {
        Some(last) if change.tick <= last.until + 1 && last.cause.is_like(&change.cause) => {
            (last.until, last.new) = (change.until, change.new);
        }
        _ => changes.push(change),
    }
}

impl Change {
    pub fn by(&self) -> &Step {
        &self.cause.steps[0]
    }

    /// Nearest first.
    pub fn because(&self) -> &[Step] {
        &self.cause.steps[1..]
    }

    /// The first frame that shows it.
    pub fn frame_shown(&self) -> u64 {
        self.tick + u64::from(self.is_between_ticks)
    }
}

impl Answer {
    /// Joins stretches that follow one another, oldest first. `is_final` says that there will be no earlier one.
    pub fn new(subject: &str, stretches: &[Findings], is_final: bool) -> Self {
        let Findings { start, written_at, .. } = &stretches[0];
        let (subject, start, written_at) = (subject.into(), start.clone(), written_at.clone());
        let mut answer = Self { subject, start, written_at, ..Self::default() };
        for (index, stretch) in stretches.iter().enumerate() {
            answer.has_existed |= stretch.has_existed;
            answer.labels.extend(stretch.labels.iter().map(|(id, label)| (*id, label.clone())));
            for mut change in stretch.changes.iter().cloned() {
                for earlier in stretches[..index].iter().rev() {
                    if let Some(origin) = change.cause.rest.as_ref().and_then(|rest| earlier.origins.get(rest)) {
                        change.cause.extend(origin);
                    }
                }
                if let Some(rest) = change.cause.rest.take() {
                    let forgotten = is_final.then(|| Step::new(answer.start.0, By::Forgotten));
                    change.cause.steps.extend(rest.bare_step(answer.start.0).into_iter().chain(forgotten));
                }
                if change.cause.steps.is_empty() {
                    change.cause.steps.push(Step::new(change.tick, By::Restart));
                }
                append(&mut answer.changes, change);
            }
        }
        answer
    }

    pub fn label(&self, id: EntityId) -> String {
        self.labels.get(&id).cloned().unwrap_or_else(|| format!("entity #{}", id.serial))
    }

    fn show(&self, value: &Data) -> String {
        let text = value.show(&|id| self.label(id));
        text.char_indices().nth(LONGEST_VALUE).map_or(text.clone(), |(end, _)| format!("{} ...", &text[..end]))
    }

    /// As in `tick 94`, or `ticks 30 to 60`.
    pub fn when(change: &Change) -> String {
        match (change.tick, change.until) {
            (tick, until) if tick == until => format!("tick {tick}"),
            (tick, until) => format!("ticks {tick} to {until}"),
        }
    }

    /// As in `false -> true, by the script of rock`.
    pub fn what(&self, change: &Change) -> String {
        format!(
            "{} -> {}, by {}",
            self.show(&change.old),
            self.show(&change.new),
            change.by().words(true, &|id| self.label(id))
        )
    }

    /// For one of a change's causes.
    pub fn words(&self, step: &Step) -> String {
        step.words(false, &|id| self.label(id))
    }

    /// A line for the change, and an indented one for each of its causes.
    pub fn lines(&self, change: &Change) -> Vec<String> {
        let at = |step: &Step| step.place.as_ref().map_or(String::new(), |place| format!(", at {place}"));
        let cause = |step: &Step| format!("    because in tick {} {}{}", step.tick, self.words(step), at(step));
        let first = format!("{}: {}{}", Self::when(change), self.what(change), at(change.by()));
        [first].into_iter().chain(change.because().iter().map(cause)).collect()
    }

    /// For the end of an error.
    pub fn last_change(&self) -> String {
        let told = |change| format!("`{}` last changed in {}", self.subject, self.lines(change).join("\n"));
        self.changes.last().map_or_else(|| self.beginning(true), told)
    }

    /// Where the first value is written, if in a file.
    pub fn first_place(&self) -> Option<&Place> {
        if let Some(Written::At(place) | Written::ByDefault(place)) = &self.written_at { Some(place) } else { None }
    }

    /// What the value was before any change, and why.
    pub fn beginning(&self, has_place: bool) -> String {
        let (subject, (frame, value)) = (&self.subject, (self.start.0, self.show(&self.start.1)));
        let start = format!(
            "`{subject}` {} {value}",
            if self.changes.is_empty() { "never changes: it is" } else { "starts as" }
        );
        let at = self.first_place().filter(|_| has_place).map_or(String::new(), |place| format!(" at {place}"));
        match &self.written_at {
            Some(Written::At(_)) => format!("{start}, as written{at}"),
            Some(Written::ByDefault(_)) => format!("{start}, which is left unsaid{at}"),
            Some(Written::BySetting) => format!("{start}, from `--set`"),
            None if frame > 0 => format!("`{subject}` is {value} at tick {frame}, where the history begins"),
            None if self.changes.is_empty() && self.start.1 == Data::Nil => format!("`{subject}` is never set"),
            None => start,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        let label = |id| self.label(id);
        let change = |change: &Change| {
            let mut json = serde_json::Map::from_iter([("tick".into(), json!(change.tick))]);
            json.extend((change.until > change.tick).then(|| ("until".into(), json!(change.until))));
            json.extend([
                ("old".into(), change.old.to_plain_json(&label)),
                ("new".into(), change.new.to_plain_json(&label)),
            ]);
            json.extend(change.by().to_json(&label).into_iter().filter(|(key, _)| key != "tick"));
            json.insert("because".into(), change.because().iter().map(|step| json!(step.to_json(&label))).collect());
            json
        };
        let mut first = json!({ "value": self.start.1.to_plain_json(&label) });
        if let Some(Place { file, line }) = self.first_place() {
            (first["file"], first["line"]) = (json!(file), json!(line));
        }
        json!({ "changes": self.changes.iter().map(change).collect::<Vec<_>>(), "first": first })
    }
}
