//! Finds the value of a number that gives a jump a chosen margin.

use super::edge::Span;
use super::jump::Margin;
use super::measure::{subjects, trace};
use super::run::Run;
use crate::diagnostic::Problem;
use crate::runtime::Entry;
use crate::search::background::Cancel;
use crate::search::workers::{Threads, cores, with_threads};
use std::sync::Arc;

/// The first step from the present value, as a share of it or of 1, and how often the step doubles.
const FIRST_STEP: f64 = 0.02;
const DOUBLINGS: i32 = 9;
const HALVINGS: usize = 14;

struct Solver<'a> {
    threads: &'a Threads,
    run: &'a Run,
    jump: &'a Margin,
    edits: &'a dyn Fn(f64) -> Option<Vec<Entry>>,
    cancel: &'a Cancel,
    /// In ticks.
    wanted: u64,
    /// Each value that has been tried, with its margin in ticks.
    tried: Vec<(f64, u64)>,
}

impl Solver<'_> {
    /// `None` if the jump cannot be made with this value, or the value is not allowed.
    fn span(&self, value: f64) -> Option<Span> {
        let mut run = self.run.clone();
        let at = run.entries.partition_point(|(frame, _)| *frame <= run.first_frame);
        run.entries.splice(at..at, (self.edits)(value)?.into_iter().map(|edit| (self.run.first_frame, edit)));
        let press = run.presses().into_iter().find(|it| it.frame == self.jump.tick && it.action == self.jump.action)?;
        let subject = subjects(self.threads, Arc::new(run), vec![press], self.cancel).pop()?;
        let jump = self.threads.map(vec![(subject, Some(self.jump.clone()))], trace).pop()?.ok()?;
        if jump.ground != self.jump.ground {
            return None;
        }
        Span::rough(self.threads, vec![jump]).pop()
    }

    fn ticks(&mut self, value: f64) -> u64 {
        let ticks = self.span(value).map_or(0, |span| span.margin().ticks());
        self.tried.push((value, ticks));
        ticks
    }

    /// Narrows a pair of values whose margins are on either side of the wanted one. The first's is `is_wider` than it.
    fn narrow(&mut self, [mut near, mut far]: [f64; 2], is_wider: bool) -> Option<f64> {
        for _ in 0..HALVINGS {
            let middle = plainest_between(near, far);
            match self.ticks(middle) {
                ticks if ticks == self.wanted => return Some(middle),
                ticks if (ticks > self.wanted) == is_wider => near = middle,
                _ => far = middle,
            }
        }
        None
    }

    /// Steps away from `start` both ways, until the wanted margin is passed.
    fn find(&mut self, start: f64) -> Option<f64> {
        let first = self.ticks(start);
        if first == self.wanted {
            return Some(start);
        }
        let (is_wider, step) = (first > self.wanted, FIRST_STEP * start.abs().max(1.0));
        let mut ways = vec![(1.0, start), (-1.0, start)];
        for doubling in 0..DOUBLINGS {
            for (sign, last) in std::mem::take(&mut ways) {
                let aim = start + sign * step * 2f64.powi(doubling);
                let value = plainest_between(aim - step / 2.0, aim + step / 2.0);
                match self.ticks(value) {
                    ticks if ticks == self.wanted => return Some(value),
                    ticks if (ticks > self.wanted) == is_wider => ways.push((sign, value)),
                    _ if let Some(found) = self.narrow([last, value], is_wider) => return Some(found),
                    _ => {}
                }
            }
        }
        None
    }
}

/// The number with the fewest decimals in the middle half of a range.
fn plainest_between(a: f64, b: f64) -> f64 {
    let middle = a.midpoint(b);
    let mut rounded = (0..9).filter_map(|decimals| format!("{middle:.decimals$}").parse::<f64>().ok());
    rounded.find(|it| (it - middle).abs() <= (a - b).abs() / 4.0).unwrap_or(middle) + 0.0
}

/// The value, near to `start`, with which `jump` of the run has a margin within a tick of `seconds`, and that margin.
/// `edits` gives the entries that set a value, if it is allowed.
pub fn solve(
    run: &Run,
    jump: &Margin,
    seconds: f64,
    start: f64,
    edits: &dyn Fn(f64) -> Option<Vec<Entry>>,
    cancel: &Cancel,
) -> Result<(f64, Margin), Problem> {
    let rate = run.tick_rate() as f64;
    let wanted = ((seconds * rate).round() as u64).max(1);
    with_threads(cores().min(2), |threads| {
        let mut solver = Solver { threads, run, jump, edits, cancel, wanted, tried: Vec::new() };
        let found = solver.find(start);
        let working = solver.tried.iter().filter(|(_, ticks)| *ticks > 0);
        let nearest = working.min_by_key(|(_, ticks)| ticks.abs_diff(wanted)).map(|(value, _)| *value);
        let exact = |value| Some((value, Span::exact(threads, vec![solver.span(value)?]).pop()?.margin()));
        let hint = match found.or(nearest).and_then(exact) {
            Some((value, margin)) if margin.ticks().abs_diff(wanted) <= 1 => return Ok((value, margin)),
            Some((value, _)) if value == start => "it brings this jump no nearer to that: try another number".into(),
            Some((value, margin)) => format!("the nearest is {} ms, at {value}", margin.milliseconds()),
            None => "the jump did not work with any value that was tried".into(),
        };
        Err(Problem::new(format!("no value was found that gives {} ms", (seconds * 1000.0).round()), hint))
    })
}
