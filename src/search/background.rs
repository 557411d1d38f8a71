//! A survey that runs on other threads while a game goes on.

use super::findings::Report;
use super::place::Footprint;
use super::question::Question;
use super::run::search_on_threads;
use crate::diagnostic::Diagnostic;
use crate::runtime::{Runtime, Snapshot};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};

/// Ticks between one set of conclusions and the next. Before the first, everything is still unreached.
const CONCLUDE_EVERY: u64 = 40_000;

pub enum News {
    /// With the ticks so far.
    Ground(Vec<Footprint>, u64),
    Conclusions(Report),
    End(Result<Report, Diagnostic>),
}

/// Dropping it ends the search.
pub struct Survey {
    pub root: Arc<Snapshot>,
    pub ticks: u64,
    news: Receiver<News>,
    is_dropped: Arc<AtomicBool>,
}

impl Survey {
    /// From the runtime's present, asking for every pickup. One core is left for the game.
    pub fn start(runtime: &Runtime) -> Self {
        let (root, is_dropped) = (Arc::new(runtime.snapshot()), Arc::new(AtomicBool::new(false)));
        let question = Question { is_survey: true, wanted: pickups(runtime), ..Question::default() };
        let (sender, news) = channel();
        let survey = Self { root: root.clone(), ticks: question.ticks, news, is_dropped: is_dropped.clone() };
        let search = move || {
            let mut runtime = Runtime::empty();
            runtime.branch_from(&root);
            let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
            let (mut told, mut concluded) = (0, 0);
            let end = search_on_threads(&runtime, question, threads, &mut |progress| {
                let ground = progress.ground()[std::mem::replace(&mut told, progress.ground().len())..].to_vec();
                sender.send(News::Ground(ground, progress.ticks())).ok();
                if progress.ticks() >= concluded + CONCLUDE_EVERY {
                    concluded = progress.ticks();
                    sender.send(News::Conclusions(progress.conclusions())).ok();
                }
                !is_dropped.load(Relaxed)
            });
            sender.send(News::End(end)).ok();
        };
        std::thread::Builder::new().stack_size(crate::script::STACK).spawn(search).expect("a thread can be started");
        survey
    }

    pub fn news(&self) -> impl Iterator<Item = News> {
        self.news.try_iter()
    }
}

impl Drop for Survey {
    fn drop(&mut self) {
        self.is_dropped.store(true, Relaxed);
    }
}

/// What can be seen, walked into, and does something then.
fn pickups(runtime: &Runtime) -> Vec<crate::id::EntityId> {
    let world = runtime.world();
    let is_seen = |id| world.ancestors(id).all(|id| world[id].def.visible);
    let triggers =
        world.entities().filter(|it| !it.def.solid && world.physics[it.id].geometry.is_some() && is_seen(it.id));
    triggers.map(|entity| entity.id).filter(|id| runtime.scripts.reacts_to_contact(*id)).collect()
}
