//! Why gravity is what it is at a point.

use super::{Fields, PlacedField, Scripted, Subject};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Ties;

/// One field's part in the answer.
pub struct Verdict {
    pub id: EntityId,
    pub priority: i32,
    /// What it would give by itself, if it holds the point.
    pub pull: Option<Vec3>,
    pub counts: bool,
    pub reason: String,
}

impl Fields {
    /// Every field, those that count first.
    pub fn explain(&self, point: Vec3, subject: &Subject, scripted: Scripted) -> Vec<Verdict> {
        let read = |field: &PlacedField| field.acts_on(subject).then(|| field.read(point, &mut 0, scripted)).flatten();
        let all: Vec<_> = self.iter().map(|field| (field, read(field))).collect();
        let rivals = || {
            all.iter()
                .filter(|(field, _)| !field.def.additive)
                .filter_map(|(field, reading)| Some((field.def.priority, (*reading)?)))
        };
        let top = rivals().map(|(priority, _)| priority).max();
        let settled_by = rivals().filter(|(_, reading)| reading.weight >= 1.0).map(|(priority, _)| priority).max();

        let mut verdicts = Vec::new();
        for (field, reading) in &all {
            let priority = field.def.priority;
            let (counts, reason) = match reading {
                None => (false, absence(field, point, subject)),
                Some(_) if field.def.additive => (true, "wind, added on top".into()),
                Some(_) if settled_by > Some(priority) => {
                    (false, format!("outranked by priority {}", settled_by.unwrap_or(priority)))
                }
                Some(own) => {
                    let mut tied =
                        rivals().filter(|(other, reading)| *other == priority && reading.id != own.id).peekable();
                    let is_alone = tied.peek().is_none();
                    let is_beaten = tied.any(|(_, other)| other.weight >= 1.0 && other.distance < own.distance);
                    let (counts, reason) = match self.ties {
                        Ties::Nearest if is_beaten => (false, "tied, and another source is nearer"),
                        _ if top > Some(priority) => (true, "shows through a higher field's soft edge"),
                        _ if is_alone => (true, "wins: the highest priority here"),
                        Ties::Nearest => (true, "wins: the nearest of the highest priority"),
                        Ties::Sum => (true, "tied at the highest priority, so the pulls add"),
                        Ties::Blend => (true, "tied at the highest priority, so the pulls blend"),
                    };
                    let fading =
                        if own.weight < 1.0 { format!(", faded to {:.0}%", own.weight * 100.0) } else { String::new() };
                    (counts, format!("{reason}{fading}"))
                }
            };
            verdicts.push(Verdict {
                id: field.id,
                priority,
                pull: reading.map(|reading| reading.pull),
                counts,
                reason,
            });
        }
        verdicts.sort_by_key(|verdict| (!verdict.counts, verdict.pull.is_none(), -verdict.priority, verdict.id));
        verdicts
    }
}

fn absence(field: &PlacedField, point: Vec3, subject: &Subject) -> String {
    let distance = field.distance(point);
    match field.def.range {
        _ if !field.def.enabled => "not enabled".into(),
        _ if !field.is_on => "in the off part of its cycle".into(),
        _ if subject.id == Some(field.id) => "never pulls its own entity".into(),
        _ if !field.affects(subject) => format!("affects only what is tagged {}", field.def.affects.join(" or ")),
        Some(range) if distance > range => format!("out of range: {distance:.2} m away, and it reaches {range} m"),
        _ => "outside its `within` shape".into(),
    }
}
