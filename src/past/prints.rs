//! What the scripts, as they are now, would have printed in the run so far.

use super::Progress;
use super::cause::Place;
use crate::hashes::Hashes;
use crate::level::{Assets, Level};
use crate::runtime::{Entry, Launch, PastRun};
use crate::script::host::Host;
use crate::script::observer::{Happening, Observer};
use crate::script::vm::frames;
use crate::world::World;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Weak};

/// Of each kind, only the latest are kept.
const MOST_PRINTS: usize = 100_000;

#[derive(Clone)]
pub struct PastPrint {
    pub frame: u64,
    pub text: String,
    pub place: Option<Place>,
    pub is_error: bool,
}

#[derive(Clone, Default)]
pub struct PastPrints {
    /// Oldest first. If any come from lines that the run began without, then only those.
    pub prints: Vec<PastPrint>,
    pub are_only_new: bool,
    /// The first keyframe that the run does not come to with these scripts, since they do more than print. It is put
    /// back on its course at each.
    pub strays_by: Option<u64>,
}

struct Listener {
    /// The files as the run began, and as they are.
    versions: [Arc<Assets>; 2],
    frame: Cell<u64>,
    /// From old lines, and from new ones.
    prints: RefCell<[VecDeque<PastPrint>; 2]>,
    lines: RefCell<Vec<(Place, bool)>>,
}

impl Listener {
    fn is_new(&self, place: &Place) -> bool {
        let lines = &mut *self.lines.borrow_mut();
        if let Some((_, is_new)) = lines.iter().find(|(known, _)| known == place) {
            return *is_new;
        }
        let [Ok(old), Ok(new)] = self.versions.each_ref().map(|it| it.source(&place.file)) else { return true };
        let line = new.line_span(place.line);
        let is_new = old.text.lines().all(|own| own.trim() != line.text());
        lines.push((place.clone(), is_new));
        is_new
    }
}

impl Observer for Listener {
    fn see(&self, host: &Host, happening: &Happening) {
        let (text, place, is_error) = match happening {
            Happening::TickBegins(frame) => return self.frame.set(*frame),
            Happening::Print(text) => {
                let frame = frames::frames(&host.vm.lua.upgrade()).into_iter().next();
                (text.to_string(), frame.map(|it| Place { file: it.file, line: it.line }), false)
            }
            Happening::Error(error) => (error.message.clone(), error.span.as_ref().map(Place::from), true),
            _ => return,
        };
        let list = &mut self.prints.borrow_mut()[usize::from(place.as_ref().is_some_and(|it| self.is_new(it)))];
        if list.len() == MOST_PRINTS {
            list.pop_front();
        }
        list.push_back(PastPrint { frame: self.frame.get(), text, place, is_error });
    }
}

/// A version of the level, with the latest scripts in place of its own.
fn with_scripts(level: &Arc<Level>, latest: &Assets) -> Arc<Level> {
    let changed = level.assets.differing(latest).into_iter().filter(|path| path.to_lowercase().ends_with(".lua"));
    let mut files = latest.files();
    let scripts: Vec<_> = changed.filter_map(|path| files.remove_entry(&path)).collect();
    if scripts.is_empty() {
        return level.clone();
    }
    Level::from_source(&level.assets.with_changes(scripts), level.span.source.clone()).unwrap_or_else(|_| level.clone())
}

/// Scripts' own tables are left out, since reading a `state` for a print can make one.
fn hash(world: &World) -> u64 {
    let mut hashes = Hashes::default();
    world.digest(&mut hashes);
    hashes.whole()
}

/// Plays the past with the scripts of `latest` from its start.
pub fn past_prints(past: &PastRun, latest: &Arc<Assets>, progress: Progress<PastPrints>) -> Option<PastPrints> {
    let mut runtime = past.player();
    for entry in runtime.journal.entries_mut() {
        match entry {
            Entry::Reload(level) => *level = with_scripts(level, latest),
            Entry::Edit(_, made) => *made = Weak::new(),
            _ => {}
        }
    }
    let versions = [past.keyframes[0].world().level.assets.clone(), latest.clone()];
    let listener = Rc::new(Listener {
        versions,
        frame: Cell::new(past.start()),
        prints: Default::default(),
        lines: Default::default(),
    });
    let mut strays_by = None;
    runtime.scripts.host.set_observer(Some(listener.clone()));
    let relaunch = |launch: &Launch| Launch { level: with_scripts(&launch.level, latest), ..launch.clone() };
    let has_launched = past.launch.as_ref().is_some_and(|launch| {
        runtime.restore(&past.keyframes[0]);
        runtime.launch(&relaunch(launch)).is_ok()
    });
    for (index, keyframe) in past.keyframes.iter().enumerate() {
        let has_run = index > 0 || has_launched;
        if !has_run || hash(&runtime.world()) != hash(keyframe.world()) {
            strays_by = strays_by.or(has_run.then_some(keyframe.frame));
            runtime.restore(keyframe);
            runtime.muted(|runtime| runtime.scripts.reload(with_scripts(&keyframe.world().level, latest), None).ok());
        }
        let share = |frame: u64| (frame - past.start()) as f32 / (past.end() - past.start() + 1) as f32;
        if !past.play_to(&mut runtime, index + 1, |runtime| progress(None, share(runtime.frame()))) {
            return None;
        }
    }
    let [old, new] = listener.prints.take();
    let are_only_new = !new.is_empty();
    Some(PastPrints { prints: if are_only_new { new } else { old }.into(), are_only_new, strays_by })
}
