//! Watches a run for changes of one value, and works out the cause of each from what is going on at that moment.

use super::answer::{Change, Findings, Written, append};
use super::cause::{By, Chain, Origin, Place, Step};
use super::subject::{Sampler, Subject};
use super::switches::SwitchNotes;
use crate::diagnostic::Problem;
use crate::id::{EntityId, TaskId};
use crate::level::{Text, syntax};
use crate::script::Data;
use crate::script::host::Host;
use crate::script::observer::{Happening, Observer, Scope};
use crate::script::turn::Caller;
use crate::script::vm::frames::{self, Frame};
use crate::world::components::overrides::Holder;
use crate::world::components::tweens;
use crate::world::{Event, EventKind, Menu, World};
use std::cell::RefCell;

/// A value that is a large table, and is being built, is read whole at each instruction. After this many in one turn,
/// the rest of its changes there are told together.
const MOST_INSTRUCTIONS: usize = 20_000;
/// The keys that change when an entity, or what it is attached to, is moved or turned.
const POSE_KEYS: [&str; 8] = ["position", "rotation", "velocity", "angular_velocity", "up", "right", "forward", "lift"];

pub struct Tracer(RefCell<Trace>);

/// An override that covers the value.
#[derive(Clone, PartialEq)]
struct Layer {
    origin: Origin,
    is_easing: bool,
}

struct Trace {
    subject: Subject,
    /// `None` until there is a world to read.
    sampler: Option<Sampler>,
    findings: Findings,
    frame: u64,
    is_in_tick: bool,
    /// Outermost first, each with the depth of Lua's stack as it began.
    scopes: Vec<(Scope, i32)>,
    /// The tween or the easing override that was moving the value as this tick began.
    mover: Option<Origin>,
    /// As they were when the engine last had a turn.
    layers: Vec<Layer>,
    /// While each instruction is looked at: the line of the last, and how many there have been.
    stepping: Option<(usize, usize)>,
    /// The presses that this tick is acting on.
    presses: Vec<Text>,
    /// The activity of the menu that has been chosen from in this tick, and that choice.
    choice: Option<(String, Step)>,
    switches: SwitchNotes,
}

impl Tracer {
    /// For a runtime that is about to launch.
    pub fn before_launch(subject: &Subject) -> Self {
        let (findings, scopes, layers, presses, choice, switches) = Default::default();
        let (subject, sampler, mover, stepping) = (subject.clone(), None, None, None);
        let trace = Trace {
            subject,
            sampler,
            findings,
            frame: 0,
            is_in_tick: false,
            scopes,
            mover,
            layers,
            stepping,
            presses,
            choice,
            switches,
        };
        Self(RefCell::new(trace))
    }

    /// For a runtime that is between ticks.
    pub fn at(host: &Host, frame: u64, subject: &Subject) -> Self {
        let tracer = Self::before_launch(subject);
        tracer.0.borrow_mut().frame = frame;
        tracer.0.borrow_mut().begin(host);
        tracer
    }

    pub fn finish(&self, host: &Host) -> Findings {
        let trace = &mut *self.0.borrow_mut();
        trace.sample(host);
        trace.set_stepping(host, false);
        trace.findings.has_existed = trace.sampler.as_ref().is_some_and(|it| it.entity.is_some());
        std::mem::take(&mut trace.findings)
    }
}

impl Observer for Tracer {
    fn see(&self, host: &Host, happening: &Happening) {
        // A scripted field can change nothing.
        if host.caller() != Caller::Field {
            self.0.borrow_mut().see(host, happening);
        }
    }
}

/// Whether one property is the other, or a part of it.
fn overlap(dotted: &str, path: &[String]) -> bool {
    let plain = |key: &'_ str| key.trim_start_matches("local_").to_owned();
    dotted.split('.').zip(path).all(|(own, theirs)| own == theirs || plain(own) == plain(theirs))
}

fn is_of_pose(dotted: &str) -> bool {
    POSE_KEYS.iter().any(|key| dotted.trim_start_matches("local_").split('.').next() == Some(key))
}

/// Where a level's text gives a property, or would.
fn written_at(world: &World, id: EntityId, path: &[String]) -> Option<Written> {
    let dotted = path.join(".");
    if world.tuning.iter().any(|it| it.target == id && overlap(&it.change.path.join("."), path)) {
        return Some(Written::BySetting);
    }
    let span = world.locate(id, Problem::default().about(dotted)).span?;
    let origins = world.placement(id).map_or_else(|| world.level.origins(), |it| it.origins.to_vec());
    let keys: Vec<&str> = path.iter().map(String::as_str).filter(|key| !["x", "y", "z"].contains(key)).collect();
    let is_written = origins.iter().flat_map(syntax::parse_span).any(|root| root.descend(&keys).1 == keys.len());
    let place = Place::from(&span);
    Some(if is_written || path == ["alive"] { Written::At(place) } else { Written::ByDefault(place) })
}

impl Trace {
    fn begin(&mut self, host: &Host) {
        let sampler = Sampler::new(host, self.subject.clone());
        self.findings.start = (self.frame, sampler.value.clone());
        self.note_labels(host, &sampler.value, &Chain::default());
        self.sampler = Some(sampler);
        self.switches.read_tags(&host.world.borrow());
        self.layers = self.layers_now(&host.world.borrow());
    }

    fn see(&mut self, host: &Host, happening: &Happening) {
        match happening {
            Happening::TickBegins(frame) => {
                self.sample(host);
                (self.frame, self.is_in_tick) = (*frame, true);
                let world = host.world.borrow();
                self.mover = self.mover_now(&world);
                self.choice = None;
                self.presses.clear();
                self.presses.extend(world.input.pressed().cloned());
            }
            Happening::TickEnds => {
                self.sample(host);
                self.is_in_tick = false;
            }
            Happening::ScopeBegins(Scope::Launch) if self.sampler.is_none() => {
                self.begin(host);
                let (world, entity) = (host.world.borrow(), self.sampler.as_ref().and_then(|it| it.entity));
                let entity = if self.subject.is_kept() { None } else { entity };
                self.findings.written_at = entity.and_then(|id| written_at(&world, id, &self.subject.path));
                self.scopes.push((Scope::Launch, 0));
            }
            Happening::ScopeBegins(scope) => {
                let is_in_lua = host.turn.depth.get() > 0 || self.is_in(|it| matches!(it, Scope::Test));
                // Nothing changes between one `on_tick` and the next.
                if !self.scopes.is_empty() || !matches!(scope, Scope::Call(_)) {
                    self.sample(host);
                }
                let is_in_lua = is_in_lua || matches!(scope, Scope::Test);
                let depth = if is_in_lua { frames::depth(&host.vm.lua.upgrade()) } else { 0 };
                self.scopes.push((scope.clone(), depth));
                if let Scope::Event(id, "menu", arguments) = scope
                    && let [Data::Text(key), ..] = &arguments[..]
                {
                    self.choice = Some((Menu::activity(key), self.event_step(*id, "menu", arguments)));
                }
            }
            Happening::ScopeEnds => {
                if !matches!(self.scopes[..], [(Scope::Call(_), _)]) {
                    self.sample(host);
                }
                if let Some((Scope::Save | Scope::NewWorld, _)) = self.scopes.pop() {
                    self.switches.read_tags(&host.world.borrow());
                }
            }
            Happening::Wrote => self.sample(host),
            Happening::Called { id, method, text } => {
                self.note_call(host, *id, method, text.clone().unwrap_or_default());
                self.sample(host);
            }
            Happening::Event(event) => self.note_event(host, event),
            Happening::TaskWaits(task) => {
                let mut chain = self.chain(host);
                chain.steps.drain(..chain.steps.len().min(1));
                self.set_origin(host, Origin::Task(task.0.slot), chain);
            }
            Happening::WaitEnds(task) => self.note_end_of_wait(host, *task),
            Happening::Instruction(instruction) => {
                instruction.with_lua(|_| self.sample(host));
                self.stepping = self.stepping.map(|(_, count)| (instruction.line, count + 1));
                if self.stepping.is_some_and(|(_, count)| count == MOST_INSTRUCTIONS) {
                    host.set_stepping(false);
                    self.stepping = Some((0, MOST_INSTRUCTIONS));
                }
            }
            Happening::Print(_) | Happening::Error(_) => {}
        }
    }

    fn is_in(&self, is_it: impl Fn(&Scope) -> bool) -> bool {
        self.scopes.iter().any(|(scope, _)| is_it(scope))
    }

    fn set_stepping(&mut self, host: &Host, is_on: bool) {
        if is_on != self.stepping.is_some() {
            self.stepping = is_on.then_some((0, 0));
            host.set_stepping(is_on);
        }
    }

    /// Notes a change since the last sample. Every way of making one is followed by a sample, so its maker is at hand.
    fn sample(&mut self, host: &Host) {
        self.note_switches(host);
        let Some(sampler) = &mut self.sampler else { return };
        let change = sampler.sample(host).map(|old| (old, sampler.value.clone()));
        let is_in_fresh_table = sampler.is_in_fresh_table();
        if let Some((old, new)) = change {
            let cause = self.cause(host);
            self.note_labels(host, &new, &cause);
            let is_between_ticks = !self.is_in_tick && !matches!(self.scopes[..], [(Scope::Launch, _), ..]);
            let change = Change { tick: self.frame, until: self.frame, is_between_ticks, old, new, cause };
            append(&mut self.findings.changes, change);
        }
        self.set_stepping(host, is_in_fresh_table);
        self.layers = self.layers_now(&host.world.borrow());
    }

    fn cause(&self, host: &Host) -> Chain {
        let mut chain = self.chain(host);
        let (world, entity) = (host.world.borrow(), self.sampler.as_ref().and_then(|it| it.entity));
        let flipped = self.layer_that_came_or_went(&world).filter(|origin| matches!(origin, Origin::Switch(_)));
        match chain.steps.first_mut() {
            Some(Step { by: By::Script | By::Test | By::Console, .. }) if let Some(switch) = flipped => {
                return self.origin(switch);
            }
            Some(Step { by: By::Script, place: Some(place), .. }) => {
                // An instruction is seen before it runs, so a change is the last one's.
                if let Some((line @ 1.., _)) = self.stepping {
                    place.line = line;
                }
            }
            Some(step @ Step { by: By::Save, .. }) if !self.subject.is_kept() => {
                if let Some(Written::At(place)) = entity.and_then(|id| written_at(&world, id, &self.subject.path)) {
                    step.place = Some(place);
                }
            }
            Some(Step { by: By::Save | By::Test | By::Console | By::Restart, .. }) => {}
            _ if self.is_in(|it| matches!(it, Scope::NewWorld)) => {}
            _ => return self.cause_in_engine(&world, entity),
        }
        chain
    }

    /// For a change that no line of a script is making at this moment.
    fn cause_in_engine(&self, world: &World, entity: Option<EntityId>) -> Chain {
        let mover = if self.is_in_tick { self.mover.clone().or_else(|| self.mover_now(world)) } else { None };
        let switch = entity.filter(|_| self.subject.path == ["switch", "on"]).map(Origin::Switch);
        if let Some(origin) = self.layer_that_came_or_went(world).or(mover).or(switch) {
            return self.origin(origin);
        }
        if !self.is_in_tick && self.scopes.is_empty() {
            return Chain::of(Step::new(self.frame, By::Input));
        }
        let mut chain = Chain::of(Step::new(self.frame, By::Physics));
        if let Some(action) = self.presses.last()
            && entity.is_some()
            && entity == world.player()
        {
            chain.steps.push(Step {
                name: Some(action.clone()),
                is_on: Some(true),
                ..Step::new(self.frame, By::Input)
            });
        }
        chain
    }

    fn layer_that_came_or_went(&self, world: &World) -> Option<Origin> {
        let only_in = |these: &[Layer], those: &[Layer]| {
            these.iter().rfind(|it| those.iter().all(|other| other.origin != it.origin)).map(|it| it.origin.clone())
        };
        let now = self.layers_now(world);
        only_in(&now, &self.layers).or_else(|| only_in(&self.layers, &now))
    }

    /// Calls `visit` with each entity whose tweens and overrides can change the value, and a test of their paths.
    fn visit_movable(&self, world: &World, mut visit: impl FnMut(EntityId, &dyn Fn(&str) -> bool)) {
        let (Some(id), path) = (self.sampler.as_ref().and_then(|it| it.entity), &self.subject.path) else { return };
        let is_pose = is_of_pose(&path[0]);
        let is_free = world.get(id).is_some_and(|it| it.is_free());
        let follows = |dotted: &str| is_pose && !is_free && is_of_pose(dotted);
        visit(id, &|dotted| overlap(dotted, path) || follows(dotted));
        if is_pose && world.get(id).is_some() {
            for outer in world.ancestors(id).skip(1) {
                visit(outer, &follows);
            }
        }
    }

    fn layers_now(&self, world: &World) -> Vec<Layer> {
        let mut layers = Vec::new();
        if !world.overrides.is_empty() {
            self.visit_movable(world, |id, is_it| {
                for (laid, is_easing) in world.overrides.layers_on(id).filter(|(laid, _)| is_it(&laid.path)) {
                    let origin = match laid.holder {
                        Holder::Task(task) => {
                            Origin::Override(id, laid.path.trim_start_matches("local_").into(), task.0)
                        }
                        Holder::Switch(switch) => Origin::Switch(switch),
                    };
                    layers.push(Layer { origin, is_easing });
                }
            });
        }
        layers
    }

    fn mover_now(&self, world: &World) -> Option<Origin> {
        let mut mover = self.layers_now(world).into_iter().rfind(|it| it.is_easing).map(|it| it.origin);
        self.visit_movable(world, |id, is_it| {
            if let Some(path) = tweens::paths(world, id).rfind(|path| is_it(path)) {
                mover.get_or_insert_with(|| Origin::Tween(id, path.clone()));
            }
        });
        mover
    }

    fn origin(&self, origin: Origin) -> Chain {
        self.findings.origins.get(&origin).cloned().unwrap_or(Chain { steps: Vec::new(), rest: Some(origin) })
    }

    fn set_origin(&mut self, host: &Host, origin: Origin, chain: Chain) {
        self.note_labels(host, &Data::Nil, &chain);
        self.findings.origins.insert(origin, chain);
    }

    /// The running line of a script, and all that has led to it.
    fn chain(&self, host: &Host) -> Chain {
        let is_in_lua = self.is_in(|it| matches!(it, Scope::Call(_) | Scope::Test));
        let frames = if is_in_lua { frames::frames(&host.vm.lua.upgrade()) } else { Vec::new() };
        let (mut frames, mut chain, mut callee) = (frames.into_iter().peekable(), Chain::default(), None);
        let step = |by| Step::new(self.frame, by);
        let place_of = |frame: Frame| Place { file: frame.file, line: frame.line };
        for (index, (scope, depth)) in self.scopes.iter().enumerate().rev() {
            let called = |(scope, _): &(Scope, i32)| if let Scope::Call(id) = scope { *id } else { None };
            let owner = self.scopes[..=index].iter().rev().find_map(called);
            while let Some(frame) = frames.next_if(|frame| frame.depth > *depth) {
                let by = if chain.steps.is_empty() { By::Script } else { By::Call };
                let (name, entity) = (callee.replace(frame.name.clone()), frame.entity.or(owner));
                let entity = Some(entity.unwrap_or(EntityId::LEVEL));
                chain.steps.push(Step { name, entity, place: Some(place_of(frame)), ..step(by) });
            }
            let last = match scope {
                Scope::Call(entity) if index == 0 => {
                    Step { name: Some("tick".into()), entity: *entity, ..step(By::Event) }
                }
                Scope::Call(_) | Scope::Launch | Scope::ActivityEnds(_) => continue,
                Scope::Start(id) => {
                    chain.steps.push(Step { entity: Some(*id), ..step(By::Start) });
                    callee = Some("spawn".into());
                    continue;
                }
                Scope::Emit(id, name) => {
                    chain.steps.push(Step { name: Some(name.clone()), entity: Some(*id), ..step(By::Event) });
                    callee = Some("emit".into());
                    continue;
                }
                Scope::NewWorld if index > 0 && matches!(self.scopes[index - 1].0, Scope::Restart) => continue,
                Scope::NewWorld => return self.joined(chain, Origin::NewWorld),
                Scope::Timer(id, name) => return self.joined(chain, Origin::Timer(*id, name.clone())),
                Scope::Task(task) => return self.joined(chain, Origin::Task(task.0.slot)),
                Scope::Event(id, "switch", _) => return self.joined(chain, Origin::Switch(*id)),
                Scope::Event(id, name, arguments) => self.event_step(*id, name, arguments),
                Scope::Save => step(By::Save),
                Scope::Console => step(By::Console),
                Scope::Restart => step(By::Restart),
                Scope::Test => Step { place: frames.next().map(place_of), ..step(By::Test) },
            };
            chain.steps.push(last);
            break;
        }
        chain
    }

    fn joined(&self, mut chain: Chain, origin: Origin) -> Chain {
        let earlier = self.origin(origin);
        // The line that asked for a new world made the change, unless a script has since run in that world.
        chain.extend(&if chain.steps.is_empty() { earlier } else { earlier.into_earlier_cause() });
        chain
    }

    fn event_step(&self, id: EntityId, name: &str, arguments: &[Data]) -> Step {
        let (input, event) = (Step::new(self.frame, By::Input), Step::new(self.frame, By::Event));
        match (name, arguments) {
            ("action", [Data::Text(action), Data::Bool(is_pressed)]) => {
                Step { name: Some(action.as_str().into()), is_on: Some(*is_pressed), ..input }
            }
            ("menu", [_, Data::Text(item), ..]) => Step { name: Some(item.as_str().into()), ..input },
            (_, [Data::Entity(other), ..]) => {
                Step { name: Some(name.into()), entity: Some(id), other: Some(*other), ..event }
            }
            _ => Step { name: Some(name.into()), entity: Some(id), ..event },
        }
    }

    /// Remembers why a timer, a tween, an override or a change of level was asked for.
    fn note_call(&mut self, host: &Host, id: EntityId, method: &str, text: Text) {
        let (origin, by) = match (method, crate::script::tasks::innermost(host)) {
            ("after" | "every", _) => (Origin::Timer(id, text.clone()), By::Timer),
            ("tween", _) => (Origin::Tween(id, text.clone()), By::Tween),
            ("override", Some(task)) => {
                (Origin::Override(id, text.trim_start_matches("local_").into(), task.0), By::Override)
            }
            ("spawn", _)
                if text.is_empty()
                    || host
                        .world
                        .borrow()
                        .level
                        .prefabs
                        .get(&*text)
                        .is_some_and(|all| all.iter().any(|it| it.def.switch.is_some())) =>
            {
                return self.switches.read_tags(&host.world.borrow());
            }
            ("restart" | "load", _) => (Origin::NewWorld, By::Script),
            _ => return,
        };
        let mut chain = self.chain(host);
        let caller = chain.steps.first().filter(|step| step.by == By::Script).cloned();
        if by == By::Script && caller.is_none() {
            return self.set_origin(host, origin, chain);
        }
        let place = chain.steps.first().and_then(|step| step.place.clone());
        let entity = if by == By::Timer { id } else { caller.as_ref().and_then(|it| it.entity).unwrap_or(id) };
        let name = if by == By::Script { method.into() } else { text };
        let mut begun = Chain::of(Step { name: Some(name), entity: Some(entity), place, ..Step::new(self.frame, by) });
        chain.steps.drain(..usize::from(caller.is_some()));
        begun.extend(&chain);
        self.set_origin(host, origin, begun);
    }

    /// What a task does next is because of whatever has ended its wait. If that is only time, its cause stays.
    fn note_end_of_wait(&mut self, host: &Host, task: TaskId) {
        let ender = match (&self.scopes[..], &self.choice) {
            ([.., (Scope::ActivityEnds(name), _)], Some((menu, choice))) if **name == **menu => {
                Chain::of(choice.clone())
            }
            ([.., (Scope::Event(..) | Scope::Emit(..) | Scope::Call(_), _)], _)
            | ([.., (Scope::Call(_), _), (Scope::ActivityEnds(_), _)], _) => self.chain(host).into_earlier_cause(),
            _ => return,
        };
        let (entity, span) = crate::script::tasks::waiting_at(host, task).unzip();
        let place = span.map(|(file, line)| Place { file, line });
        let mut chain = Chain::of(Step { entity, place, ..Step::new(self.frame, By::Wait) });
        chain.extend(&ender);
        self.set_origin(host, Origin::Task(task.0.slot), chain);
    }

    /// Remembers why each switch that has just flipped has, and who has taken the last of a tag that one waits for.
    fn note_switches(&mut self, host: &Host) {
        let world = host.world.borrow();
        while let Some(tag) = self.switches.next_changed_tag(&world) {
            self.set_origin(host, Origin::Tag(tag), self.chain(host).into_earlier_cause());
        }
        while let Some((id, is_on)) = self.switches.next_flip(&world) {
            let place = world.locate(id, Problem::default().about("switch")).span.as_ref().map(Place::from);
            let mut chain =
                Chain::of(Step { entity: Some(id), is_on: Some(is_on), place, ..Step::new(self.frame, By::Switch) });
            let running = self.chain(host).into_earlier_cause();
            let is_by_hand =
                matches!(running.steps.first(), Some(Step { by: By::Acted | By::Test | By::Console | By::Save, .. }));
            let reason = match () {
                _ if is_by_hand => running,
                _ if world.tick == 0 => {
                    Chain::of(Step { entity: Some(EntityId::LEVEL), ..Step::new(self.frame, By::Start) })
                }
                _ => super::switches::condition(&world, id, self.frame, &|origin| self.origin(origin)),
            };
            chain.extend(&reason);
            self.set_origin(host, Origin::Switch(id), chain);
        }
    }

    /// An event tells why physics has just changed something, as a landing does of a mode.
    fn note_event(&mut self, host: &Host, event: &Event) {
        let is_telling = !matches!(event.kind, EventKind::Touching | EventKind::ModeChanged);
        let is_own = self.sampler.as_ref().is_some_and(|it| it.entity == Some(event.target));
        let Some(last) = self.findings.changes.last_mut().filter(|_| is_own && is_telling) else { return };
        let is_motion = matches!(last.new, Data::Vector(_) | Data::Number(_));
        // A landing is a bump too, and says more.
        let is_open = |step: &Step| step.name.as_deref() == Some("bump");
        if last.tick == self.frame && !is_motion && last.by().by == By::Physics && last.because().iter().all(is_open) {
            last.cause.steps.truncate(1);
            let (name, entity) = (Some(event.kind.name().into()), Some(event.target));
            last.cause.steps.push(Step { name, entity, other: event.other(), ..Step::new(self.frame, By::Event) });
            let cause = last.cause.clone();
            self.note_labels(host, &Data::Nil, &cause);
        }
    }

    /// An entity may be gone and forgotten by the time that the answer is written.
    fn note_labels(&mut self, host: &Host, value: &Data, chain: &Chain) {
        let mut ids = Vec::new();
        value.add_entities(&mut ids);
        let bare = chain.rest.as_ref().and_then(|rest| rest.bare_step(0));
        for id in ids.into_iter().chain(chain.steps.iter().chain(&bare).flat_map(|it| [it.entity, it.other]).flatten())
        {
            self.findings.labels.entry(id).or_insert_with(|| host.world.borrow().label(id));
        }
    }
}
