//! The jump of a route that leaves a person least room.
//!
//! A search times a jump anyhow, and may steer it oddly. So each is also tried as a person would make it, straight on
//! and with the button held, and the easier of the two counts.

use super::edge::Span;
use super::jump::{Jump, Margin, Subject};
use super::measure::subjects;
use super::run::Run;
use crate::id::EntityId;
use crate::runtime::{Entry, Runtime, Snapshot};
use crate::search::background::Cancel;
use crate::search::route::Route;
use crate::search::workers::with_threads;
use std::sync::Arc;

/// The same press, with no other input after it.
fn straight_on(subject: &Subject) -> Subject {
    let (run, mut press) = (&subject.run, subject.press.clone());
    let entries = run.entries.iter().take_while(|(frame, _)| *frame <= press.frame).cloned();
    let mut entries: Vec<(u64, Entry)> = entries.collect();
    if let Some(release) = press.release.take().filter(|release| *release < entries.len()) {
        entries.remove(release);
    }
    Subject { run: Arc::new(Run::new(run.start.clone(), entries)), press, ..subject.clone() }
}

/// The ways of making a jump, or none if the route can do without it.
fn ways(runtime: &mut Runtime, subject: Subject) -> Vec<Jump> {
    let (frame, straight) = (subject.press.frame, straight_on(&subject));
    let Some(own) = Jump::trace(runtime, subject, frame).ok().filter(|jump| jump.is_needed) else { return Vec::new() };
    let straight = Jump::trace(runtime, straight, frame).ok();
    let straight = straight.filter(|it| it.enough.is_some() && it.enough == own.enough);
    [own].into_iter().chain(straight).collect()
}

/// `None` if the route needs no jump.
pub fn tightest_jump(
    start: Snapshot,
    route: &Route,
    goal: EntityId,
    threads: usize,
    cancel: &Cancel,
) -> Option<Margin> {
    let entries = route.entries(start.frame);
    let run = Arc::new(Run::new(start, entries));
    let presses = run.presses().into_iter().filter(|press| &*press.action == "jump").collect();
    with_threads(threads, |threads| {
        let subjects = subjects(threads, run, presses, cancel).into_iter().map(|it| Subject { goal: Some(goal), ..it });
        let jumps = threads.map(subjects.collect(), ways).into_iter().flatten().collect();
        let spans = Span::rough(threads, jumps);
        let each_jump = spans.chunk_by(|a, b| a.margin().tick == b.margin().tick);
        let tightest = each_jump.min_by_key(|ways| ways.iter().map(|span| span.margin().ticks()).max())?;
        Span::exact(threads, tightest.to_vec()).iter().map(Span::margin).max_by_key(Margin::ticks)
    })
}
