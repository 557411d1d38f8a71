//! What `plumb compare` says.

use crate::cli::explore::{rounded, spelt};
use crate::cli::terminal::{self, counted};
use crate::runtime::Snapshot;
use crate::search::margins::Margin;
use crate::testing::compare::{Compared, JumpPair, Reachable};
use serde_json::{Value, json};

pub struct Row {
    pub file: String,
    pub name: String,
    pub compared: Compared,
    pub jumps: Vec<JumpPair>,
}

pub struct Surveyed {
    pub starts: [Snapshot; 2],
    pub reachable: Reachable,
}

/// Names each of the grounds and pickups that only one side has: 0 for lost, and 1 for gained.
fn names(Surveyed { starts, reachable }: &Surveyed, side: usize) -> Vec<String> {
    reachable.only[side].iter().map(|id| starts[side].world().label(*id)).collect()
}

impl Row {
    fn verdicts(&self) -> [&'static str; 2] {
        let versions = self.compared.versions.each_ref();
        versions.map(|it| it.as_ref().map_or("absent", |it| if it.result.is_ok() { "pass" } else { "fail" }))
    }

    pub fn has_broken(&self) -> bool {
        self.verdicts() == ["pass", "fail"]
    }

    fn changed_jumps(&self) -> Vec<String> {
        let changed = |pair: &JumpPair| match pair {
            [Some(old), Some(new)] if old.lands_on != new.lands_on => {
                Some(format!("{} now lands on {}", old.title(), new.lands_on))
            }
            [Some(old), Some(new)] if old.ticks() != new.ticks() => {
                let way = if new.seconds < old.seconds { "tighter" } else { "easier" };
                Some(format!("{} is {way}: {} ms → {} ms", old.title(), old.milliseconds(), new.milliseconds()))
            }
            [Some(old), None] => Some(format!("{} no longer lands, or is not made", old.title())),
            [None, Some(new)] => Some(format!("{} is new: {} ms", new.title(), new.milliseconds())),
            _ => None,
        };
        self.jumps.iter().filter_map(changed).collect()
    }

    /// How it changed, in a word. The report is in this order.
    pub fn word(&self) -> (usize, &'static str) {
        match self.verdicts() {
            ["pass", "fail"] => (0, "broke"),
            ["fail", "pass"] => (1, "mended"),
            ["absent", _] => (3, "added"),
            [_, "absent"] => (4, "removed"),
            _ if self.compared.differs.is_some() || !self.changed_jumps().is_empty() => (2, "changed"),
            [_, "fail"] => (5, "still failing"),
            _ => (6, "the same"),
        }
    }

    fn print(&self) {
        let failure = self.compared.versions[1].as_ref().and_then(|it| it.result.as_ref().err());
        terminal::line("");
        terminal::verdict(self.word().1, failure.is_none(), &format!(": {}: {}", self.file, self.name));
        let error = failure.and_then(|it| it.diagnostics.first()).map(|error| {
            let place = error.span.as_ref().map_or(String::new(), |it| format!(" at {}:{}", it.source.path, it.line()));
            format!("fails{place}: {}", error.message)
        });
        let difference = self.compared.differs.as_ref().map(|it| {
            let place = it.position.map_or(String::new(), |position| format!(", at {}", spelt(position)));
            format!("first differs at tick {}: {} of {}{place}", it.tick, it.property, it.entity)
        });
        for line in error.into_iter().chain(difference).chain(self.changed_jumps()) {
            terminal::line(&format!("  - {line}"));
        }
    }

    fn json(&self) -> Value {
        let jump = |[old, new]: &JumpPair| {
            let seconds = |it: &Option<Margin>| it.as_ref().map(|it| it.milliseconds() as f64 / 1000.0);
            let tick = old.as_ref().or(new.as_ref()).map(|it| it.tick);
            let mut jump = json!({ "tick": tick, "before": seconds(old), "after": seconds(new) });
            if let (Some(old), Some(new)) = (old, new)
                && old.lands_on != new.lands_on
            {
                jump["now_lands_on"] = json!(new.lands_on);
            }
            jump
        };
        let [before, after] = self.verdicts();
        let differs = self.compared.differs.as_ref();
        json!({
            "name": self.name,
            "file": self.file,
            "before": before,
            "after": after,
            "differs": differs.map(|it| json!({ "tick": it.tick, "entity": it.entity, "property": it.property })),
            "differs_at": differs.and_then(|it| it.position).map(rounded),
            "jumps": self.jumps.iter().map(jump).collect::<Vec<_>>(),
        })
    }
}

pub fn print(against: &str, rows: &[Row], levels: &[Surveyed]) {
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by_key(|row| row.word());
    let counts = rows.chunk_by(|a, b| a.word() == b.word()).map(|same| format!("{} {}", same.len(), same[0].word().1));
    terminal::line(&format!(
        "{}, against {against}: {}",
        counted(rows.len(), "test"),
        counts.collect::<Vec<_>>().join(", ")
    ));
    for row in rows.iter().filter(|row| row.word().1 != "the same") {
        row.print();
    }
    for level in levels {
        let [lost, gained] = [0, 1].map(|side| names(level, side).join(", "));
        let is_same = lost.is_empty() && gained.is_empty() && level.reachable.doubt.is_none();
        terminal::line(&format!("\nexplored: {}", level.starts[1].world().level.path()));
        let lines = [
            (!gained.is_empty()).then(|| format!("can now be reached: {gained}")),
            (!lost.is_empty()).then(|| format!("can no longer be reached: {lost}")),
            level.reachable.doubt.as_ref().map(|doubt| format!("undecided, since {doubt}: give it more --ticks")),
            is_same.then(|| "the same grounds and pickups were reached".into()),
        ];
        for line in lines.into_iter().flatten() {
            terminal::line(&format!("  - {line}"));
        }
    }
}

pub fn json(rows: &[Row], levels: &[Surveyed]) -> Value {
    let [lost, gained] = [0, 1].map(|side| levels.iter().flat_map(|level| names(level, side)).collect::<Vec<_>>());
    let undecided = levels.iter().filter(|it| it.reachable.doubt.is_some()).map(|it| it.starts[1].world().level.path());
    let (tests, undecided): (Vec<_>, Vec<_>) = (rows.iter().map(Row::json).collect(), undecided.collect());
    json!({ "tests": tests, "gained": gained, "lost": lost, "undecided": undecided })
}
