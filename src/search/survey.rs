//! A survey in the background, for the window.

use super::background::{Background, Cancel};
use super::findings::Report;
use super::margins::{Margin, tightest_jump};
use super::pickups::pickups;
use super::place::Footprint;
use super::question::{Condition, Question};
use super::route::Route;
use super::run::search_on_threads;
use super::workers::cores;
use crate::diagnostic::Diagnostic;
use crate::id::EntityId;
use crate::runtime::{Runtime, Snapshot};
use std::sync::Arc;

/// Ticks between one set of conclusions and the next. Before the first, everything is still unreached.
const CONCLUDE_EVERY: u64 = 40_000;
/// The budget for a route to something that the survey has already met.
const TICKS_FOR_A_ROUTE: u64 = 200_000;

pub enum News {
    /// With the ticks so far.
    Ground(Vec<Footprint>, u64),
    Conclusions(Report),
    /// A route to an entity, and its tightest jump if it needs any.
    Route(EntityId, Route, Option<Margin>),
    End(Result<Report, Diagnostic>),
}

pub struct Survey {
    pub root: Arc<Snapshot>,
    pub ticks: u64,
    pub work: Background<News>,
}

impl Survey {
    /// From the runtime's present, asking for every pickup. It also finds a route to `chosen`, or if that is not met,
    /// to the pickup that takes longest to get to. One core is left for the game.
    pub fn start(runtime: &Runtime, chosen: Option<EntityId>) -> Self {
        let root = Arc::new(runtime.snapshot());
        let (ticks, start) = (Question::default().ticks, root.clone());
        let work = Background::start(move |send, cancel| {
            let (mut runtime, wanted) = (Runtime::empty(), pickups(&start));
            let question = Question { is_survey: true, wanted: wanted.clone(), ticks, ..Question::default() };
            runtime.branch_from(&start);
            let (mut told, mut concluded, mut routed) = (0, 0, None);
            let end = search_on_threads(&runtime, question, cores() - 1, &mut |progress| {
                let ground = progress.ground()[std::mem::replace(&mut told, progress.ground().len())..].to_vec();
                send(News::Ground(ground, progress.ticks()));
                if progress.ticks() >= concluded + CONCLUDE_EVERY {
                    concluded = progress.ticks();
                    let report = progress.conclusions();
                    let furthest = wanted.iter().filter_map(|id| Some((report.met.get(id)?, *id))).max();
                    let goal = chosen.filter(|id| report.met.contains_key(id)).or(furthest.map(|(_, id)| id));
                    send(News::Conclusions(report));
                    if let Some(goal) = goal
                        && routed.replace(goal) != Some(goal)
                        && let Some(news) = route_to(&runtime, goal, cancel)
                    {
                        send(news);
                    }
                }
                !cancel.is_set()
            });
            send(News::End(end));
        });
        Self { root, ticks, work }
    }
}

fn route_to(runtime: &Runtime, goal: EntityId, cancel: &Cancel) -> Option<News> {
    let question = Question { goal: Some(Condition::Meets(goal)), ticks: TICKS_FOR_A_ROUTE, ..Question::default() };
    let route = search_on_threads(runtime, question, cores() - 1, &mut |_| !cancel.is_set()).ok()?.route?;
    let tightest = tightest_jump(runtime.snapshot(), &route, goal, cores() - 1, cancel);
    Some(News::Route(goal, route, tightest))
}
