//! The tick, the journal and snapshots.
//!
//! The world is a pure function of the level's text and the journal. Everything from outside is an [`Entry`], and
//! playing, testing, replaying and predicting all go through [`Runtime::tick`].

mod history;
mod journal;
mod latest;
mod launch;
mod marks;
mod past;
mod profile;
pub mod recording;
mod settings;
mod timeline;
mod trail;
mod verify;

pub use history::HISTORY_BUDGET;
pub use journal::{Entry, Journal};
pub use launch::Launch;
pub use marks::{Mark, MarkKind};
pub use past::PastRun;
pub use profile::{Costs, Profile};
pub use settings::Setting;
pub use timeline::{Future, Happened, Timeline};
pub use trail::Trail;

use crate::diagnostic::{Diagnostic, Source};
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::level::{Assets, Level};
use crate::script::observer::Happening;
use crate::script::{Output, ScriptState, Scripts};
use crate::world::{Event, EventKind, Stage, World};
use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// Callbacks can cause more events. Those still waiting after this many rounds go out in the next tick.
const EVENT_ROUNDS: usize = 8;

pub struct Runtime {
    pub scripts: Scripts,
    pub journal: Journal,
    /// The events of the last tick.
    pub events: Vec<Event>,
    /// Where ticks go, while somebody wants to know.
    pub profile: Option<Profile>,
    /// How the run began, for its recording and for playing it again.
    pub launch: Option<Arc<Launch>>,
    world: Rc<RefCell<World>>,
    /// Ticks since play began. Unlike `World::tick`, it goes on through a restart or a change of level.
    frame: u64,
    round: Vec<Event>,
}

/// Everything needed to go on from one moment. It is plain data, which any runtime on any thread can take up, and it
/// shares whatever does not change with the world that it came from.
#[derive(Clone)]
pub struct Snapshot {
    pub frame: u64,
    /// How much of the journal had been applied.
    pub cursor: usize,
    world: World,
    scripts: ScriptState,
}

const _: fn() = || {
    fn is_portable<T: Send + Sync>() {}
    is_portable::<Snapshot>();
};

impl Snapshot {
    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn scripts(&self) -> &ScriptState {
        &self.scripts
    }

    /// About how much memory it does not share with `other`, an earlier one.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.world.unshared_bytes(&other.world) + self.scripts.unshared_bytes(&other.scripts)
    }

    fn digest(&self, hashes: &mut Hashes) {
        self.world.digest(hashes);
        self.scripts.digest(hashes);
    }
}

/// What a submitted entry has to say.
#[derive(Default)]
pub struct Reply {
    /// A console line's values, or a summary of a reload.
    pub text: String,
    pub warnings: Vec<Diagnostic>,
}

impl Runtime {
    /// A runtime with an empty level, into which a test file can be loaded before its level is known.
    pub fn empty() -> Self {
        let assets = Assets::new(Arc::new(BTreeMap::new()));
        let level = Level::from_source(&assets, Source::new("", "Level()")).expect("the empty level is valid");
        let world = Rc::new(RefCell::new(World::new(level)));
        let scripts = Scripts::new(world.clone());
        Self {
            scripts,
            journal: Journal::default(),
            events: Vec::new(),
            profile: None,
            launch: None,
            world,
            frame: 0,
            round: Vec::new(),
        }
    }

    /// As `launched`, with nothing saved.
    pub fn new(level: Arc<Level>, settings: &[Setting]) -> Result<(Self, Vec<Diagnostic>), Vec<Diagnostic>> {
        Self::launched(&Launch { level, settings: settings.into(), saved: Default::default() })
    }

    /// Puts a level in place without starting its scripts.
    pub fn prepare(&mut self, level: Arc<Level>) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        Ok([level.warnings.clone(), self.scripts.begin(level)?].concat())
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.world.borrow()
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Applies an entry now, between ticks, and journals it. Whatever the journal held beyond this moment is dropped.
    /// A refused entry changes nothing, except that a console line keeps what it did before it failed.
    pub fn submit(&mut self, entry: Entry) -> Result<Reply, Vec<Diagnostic>> {
        let reply = self.apply(&entry);
        let timeouts = if matches!(entry, Entry::Timeout(_)) { Vec::new() } else { self.scripts.take_timeouts() };
        if reply.is_ok() || matches!(entry, Entry::Console(_)) {
            for work in timeouts {
                self.journal.record(self.frame, Entry::Timeout(work));
            }
            self.journal.record(self.frame, entry);
        }
        reply
    }

    fn apply(&mut self, entry: &Entry) -> Result<Reply, Vec<Diagnostic>> {
        let _scope = entry.scope().map(|scope| self.scripts.host.scope(|| scope));
        match entry {
            Entry::Stick(stick) => self.world.borrow_mut().input.stick = *stick,
            Entry::Look([right, up]) => self.world.borrow_mut().look(*right, *up),
            Entry::Action(action, is_pressed) => self.world.borrow_mut().set_action(action, *is_pressed),
            Entry::Menu { item, is_chosen } => self.world.borrow_mut().menu.select(*item, *is_chosen),
            Entry::Saved(saved) => self.scripts.set_saved(saved.clone()),
            Entry::Launch(launch) => drop(self.launch(launch)?),
            Entry::Restart => self.scripts.restart(),
            Entry::Act(act) => self.scripts.repeat(act),
            Entry::Timeout(work) => self.scripts.expect_timeout(*work),
            Entry::Tune(id, change) => self.scripts.tune(*id, change.clone()).map_err(|error| vec![error])?,
            Entry::Console(line) => {
                return Ok(Reply {
                    text: self.scripts.evaluate(line).map_err(|error| vec![error])?,
                    ..Reply::default()
                });
            }
            Entry::Edit(patch, made) => {
                let level = made.upgrade().map_or_else(|| self.world().level.revised(patch), Ok)?;
                level.assets.catch_up_with(&self.world().level.assets);
                let (_, warnings) = self.scripts.reload(level.clone(), Some(patch))?;
                return Ok(Reply { warnings: [level.warnings.clone(), warnings].concat(), ..Reply::default() });
            }
            Entry::Reload(level) => {
                level.assets.catch_up_with(&self.world().level.assets);
                let (edited, warnings) = self.scripts.reload(level.clone(), None)?;
                let counts = [
                    (edited.changed.len(), "changed"),
                    (edited.added.len(), "added"),
                    (edited.removed.len(), "removed"),
                ];
                let counts =
                    counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
                return Ok(Reply {
                    text: counts.collect::<Vec<_>>().join(", "),
                    warnings: [level.warnings.clone(), warnings].concat(),
                });
            }
        }
        Ok(Reply::default())
    }

    /// Applies what the journal holds for this moment and has not yet been applied, as after a restore.
    pub fn catch_up(&mut self) {
        while let Some(entry) = self.journal.next_due(self.frame) {
            // It was accepted when it was first submitted, in this same state.
            self.apply(&entry).ok();
            if !matches!(entry, Entry::Timeout(_)) {
                self.scripts.take_timeouts();
            }
        }
    }

    pub fn tick(&mut self) {
        let is_replay = self.frame < self.journal.frames_played;
        self.scripts.set_replaying(is_replay);
        self.catch_up();
        self.scripts.host.observe(|| Happening::TickBegins(self.frame + 1));
        if self.world().is_still() {
            let actions = self.world.borrow_mut().stand_still();
            self.scripts.hear_while_still(&actions);
            self.events.clear();
        } else {
            self.step();
        }
        self.scripts.host.observe(|| Happening::TickEnds);
        for work in self.scripts.take_timeouts() {
            self.journal.record(self.frame, Entry::Timeout(work));
        }
        self.scripts.set_replaying(false);
        self.frame += 1;
        self.journal.frames_played = self.journal.frames_played.max(self.frame);
    }

    fn step(&mut self) {
        let profile = self.profile.as_ref().inspect(|profile| profile.begin_tick());
        let lap = |stage| profile.into_iter().for_each(|profile| profile.lap(stage));

        self.world.borrow_mut().begin_tick();
        self.scripts.host.observe(|| Happening::Wrote);
        let actions = self.world.borrow_mut().input.take_pending();
        self.scripts.begin_tick(&actions);
        lap(Stage::Scripts);
        self.scripts.step_with_fields(|scripted| World::step(&self.world, scripted, &lap));
        self.scripts.host.observe(|| Happening::Wrote);
        if let Some(warning) = self.world.borrow_mut().take_rounding_warning() {
            self.scripts.warn(warning);
        }
        self.events.clear();
        deliver_events(&self.world, &mut self.scripts, &mut self.round, &mut self.events);
        self.world.borrow_mut().end_tick();
        self.scripts.host.observe(|| Happening::Wrote);
        deliver_events(&self.world, &mut self.scripts, &mut self.round, &mut self.events);
        lap(Stage::Events);
        self.scripts.finish_turn();
        lap(Stage::Scripts);
    }

    /// What scripts have printed, and their errors, since this was last called.
    pub fn take_output(&self) -> Vec<Output> {
        self.scripts.take_output()
    }

    /// Runs something whose prints, errors and timings nobody is to see, and no observer either.
    pub fn muted<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (heard, profile) = (self.scripts.mute(), self.profile.take());
        let was_observed = self.scripts.host.observation.switch(false);
        let result = run(self);
        self.scripts.host.observation.switch(was_observed);
        self.scripts.unmute(heard);
        self.profile = profile;
        result
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            frame: self.frame,
            cursor: self.journal.cursor(),
            world: self.world().clone(),
            scripts: self.scripts.snapshot(),
        }
    }

    /// Goes back to a snapshot. The journal is kept, so ticking on from here repeats what happened.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.world.replace(snapshot.world.clone());
        self.scripts.restore(&snapshot.scripts);
        self.scripts.take_timeouts();
        self.frame = snapshot.frame;
        self.journal.rewind_to(snapshot.cursor);
        self.events.clear();
    }

    /// Covers the simulation's state, and not the bytes of its files. It costs by what has changed since it was asked.
    pub fn hash(&self) -> u64 {
        let mut hashes = Hashes::default();
        self.world().digest(&mut hashes);
        self.scripts.digest(&mut hashes);
        hashes.whole()
    }
}

/// Delivers the waiting events, and those that they lead to, and adds them to `all`. `round` is room to work in.
fn deliver_events(world: &RefCell<World>, scripts: &mut Scripts, round: &mut Vec<Event>, all: &mut Vec<Event>) {
    for _ in 0..EVENT_ROUNDS {
        world.borrow_mut().take_events(round);
        if round.is_empty() {
            break;
        }
        round.retain(|event| {
            // An earlier callback may have taken one of the two out of the game, and then they are no longer touching.
            let is_gone = |id: EntityId| world.borrow().get(id).is_none_or(|entity| !entity.is_enabled);
            let is_stale =
                event.kind == EventKind::Touching && (is_gone(event.target) || event.other().is_some_and(is_gone));
            if !is_stale {
                scripts.host.observe(|| Happening::Event(event));
                scripts.deliver(event);
            }
            !is_stale
        });
        all.append(round);
    }
}
