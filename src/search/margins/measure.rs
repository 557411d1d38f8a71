//! Measures the presses of a run.

use super::edge::Span;
use super::jump::{Jump, Margin, Subject, Unmeasured};
use super::run::{Press, Run};
use crate::level::Text;
use crate::runtime::Runtime;
use crate::search::background::Cancel;
use crate::search::workers::{Threads, with_threads};
use std::sync::Arc;

/// So many jumps keep their snapshots at once.
const AT_ONCE: usize = 32;

pub struct Request {
    pub run: Run,
    /// In the order in which their answers are wanted.
    pub presses: Vec<Press>,
    /// Margins from before an edit. A press that now misses its ground gets the span in which it would not.
    pub earlier: Vec<Margin>,
    pub threads: usize,
}

/// A later one for the same press replaces an earlier.
pub enum Measured {
    /// It is right unless its span has a break in it.
    Rough(Margin),
    Exact(Margin),
    NeverLands(Press),
    DoesNothing(Press),
}

/// What is needed to measure each press, in the same order.
pub(super) fn subjects(threads: &Threads, run: Arc<Run>, presses: Vec<Press>, cancel: &Cancel) -> Vec<Subject> {
    let collect = |runtime: &mut Runtime, (run, presses, cancel): (Arc<Run>, Vec<Press>, Cancel)| {
        let frame_for = |press: &Press| press.frame.saturating_sub(run.tick_rate()).max(run.first_frame);
        let mut moments: std::collections::BTreeMap<_, _> = presses.iter().map(|it| (frame_for(it), None)).collect();
        let last = moments.keys().next_back().copied().unwrap_or(0);
        if last > run.start.frame {
            run.play(runtime, &run.start, None, |runtime| {
                if let Some(moment) = moments.get_mut(&runtime.frame()) {
                    *moment = Some(Arc::new(runtime.snapshot()));
                }
                runtime.frame() < last && !cancel.is_set()
            });
        }
        let start = Arc::new(run.start.clone());
        let subject = |press: Press| {
            let from = moments[&frame_for(&press)].clone().unwrap_or_else(|| start.clone());
            Subject { run: run.clone(), press, from, goal: None, cancel: cancel.clone() }
        };
        if cancel.is_set() { Vec::new() } else { presses.into_iter().map(subject).collect() }
    };
    threads.map(vec![(run, presses, cancel.clone())], collect).remove(0)
}

/// The jump as it is pressed, or if that misses the ground of `earlier`, at a tick of that span which still gets there.
pub(super) fn trace(runtime: &mut Runtime, (subject, earlier): (Subject, Option<Margin>)) -> Result<Jump, Unmeasured> {
    let own = Jump::trace(runtime, subject.clone(), subject.press.frame);
    let Some(earlier) = earlier.filter(|it| it.changes_ground) else { return own };
    let gets_there = |jump: &Jump| jump.ground == earlier.ground;
    if own.as_ref().is_ok_and(gets_there) {
        return own;
    }
    // A span narrows toward one of its ends more often than toward its middle.
    let ends = [earlier.latest, earlier.earliest].into_iter();
    let frames = ends.chain((earlier.earliest + 1..earlier.latest).rev().step_by(earlier.ticks().div_ceil(8) as usize));
    let frames = frames.filter(|frame| *frame >= subject.from.frame);
    frames.filter_map(|frame| Jump::trace(runtime, subject.clone(), frame).ok()).find(gets_there).map_or(own, Ok)
}

/// Gives `tell` a rough answer for each press as soon as there is one, and the exact ones after those.
pub fn measure(
    Request { run, presses, earlier, threads: count }: Request,
    cancel: &Cancel,
    mut tell: impl FnMut(Measured),
) {
    if presses.is_empty() {
        return;
    }
    with_threads(count.min(2 * presses.len()), |threads| {
        let earlier_of = |press: &Press| earlier.iter().find(|it| it.tick == press.frame && it.action == press.action);
        for group in subjects(threads, Arc::new(run), presses, cancel).chunks(AT_ONCE) {
            let mut spans = Vec::new();
            for few in group.chunks(count.div_ceil(2).max(1)) {
                if cancel.is_set() {
                    return;
                }
                let traced =
                    threads.map(few.iter().map(|it| (it.clone(), earlier_of(&it.press).cloned())).collect(), trace);
                let mut jumps = Vec::new();
                for (jump, Subject { press, .. }) in traced.into_iter().zip(few) {
                    match jump {
                        Ok(jump) => jumps.push(jump),
                        Err(Unmeasured::NeverLands) => tell(Measured::NeverLands(press.clone())),
                        Err(Unmeasured::DoesNothing) => tell(Measured::DoesNothing(press.clone())),
                    }
                }
                for span in Span::rough(threads, jumps) {
                    tell(Measured::Rough(span.margin()));
                    spans.push(span);
                }
            }
            for span in Span::exact(threads, spans) {
                tell(Measured::Exact(span.margin()));
            }
        }
    });
}

/// The margins of every press of one action, and the frames of those presses that never land.
pub fn measure_all(run: Run, action: &Text, threads: usize) -> (Vec<Margin>, Vec<u64>) {
    let presses = run.presses().into_iter().filter(|press| press.action == *action).collect();
    let (mut margins, mut falls) = (Vec::new(), Vec::new());
    measure(Request { run, presses, earlier: Vec::new(), threads }, &Cancel::default(), |measured| match measured {
        Measured::Exact(margin) => margins.push(margin),
        Measured::NeverLands(press) => falls.push(press.frame),
        Measured::Rough(_) | Measured::DoesNothing(_) => {}
    });
    (margins, falls)
}
