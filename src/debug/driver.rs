//! A session from start to end: the launch, running ticks, going back, and keeping up with saves and the window.

use super::breakpoints::Stop;
use super::debuggee::Debuggee;
use super::debugger::{Debugger, Goal, Message, Wanted};
use super::protocol::{Client, Request};
use super::tracker::Position;
use super::variables::Variables;
use super::window::{News, Order, WindowLink};
use crate::diagnostic::Diagnostic;
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// How often the disk is looked at for saves while the run goes on.
const LOOK_EVERY: Duration = Duration::from_millis(300);
/// A level with no window and no end runs this many ticks flat out after each stop, and then in real time.
const FLAT_OUT_TICKS: u64 = 3600;

/// Editors add keys of their own, so unknown ones are let be.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LaunchArguments {
    pub level: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    pub test: Option<PathBuf>,
    pub filter: Option<String>,
    pub window: bool,
    /// Each as `--set` takes it.
    pub set: Vec<String>,
    /// Where a level with no window ends.
    pub ticks: Option<u64>,
    pub cwd: Option<PathBuf>,
    stop_on_entry: bool,
    no_debug: bool,
}

/// Starts what is to be debugged. With a link, it opens a window too, and calls what comes with the link as that closes.
pub type Launcher<'a> =
    &'a dyn Fn(&LaunchArguments, Option<(WindowLink, OnClose)>) -> Result<Debuggee, Vec<Diagnostic>>;
pub type OnClose = Box<dyn FnOnce(Option<Diagnostic>) + Send>;

/// Returns when the editor has disconnected.
pub fn serve(mut input: impl BufRead + Send + 'static, output: impl Write + Send + 'static, launch: Launcher) {
    let (sender, inbox) = channel();
    let reader = sender.clone();
    std::thread::spawn(move || {
        while let Some(request) = Request::read(&mut input) {
            reader.send(request.map_or_else(Message::Unreadable, Message::Request)).ok();
        }
        reader.send(Message::EndOfInput).ok();
    });
    let debugger = Rc::new(RefCell::new(Debugger::new(Client::new(output), inbox)));
    let debuggee = configure(&mut debugger.borrow_mut(), &sender, launch);
    if let Some(debuggee) = debuggee {
        Driver::new(debugger.clone(), debuggee).run();
    }
    let debugger = &mut *debugger.borrow_mut();
    debugger.window = None;
    while let Ok(message) = debugger.inbox.recv() {
        debugger.hear(None, message);
    }
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsDataBreakpoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsTerminateRequest": true,
        "exceptionBreakpointFilters": [{ "filter": "errors", "label": "Errors and failed checks", "default": true }],
    })
}

/// Serves the editor until it has both launched something and sent its breakpoints, in either order.
fn configure(debugger: &mut Debugger, sender: &Sender<Message>, launch: Launcher) -> Option<Debuggee> {
    let (mut debuggee, mut is_initialized, mut is_configured) = (None::<Debuggee>, false, false);
    while debuggee.is_none() || !is_configured {
        match debugger.inbox.recv().ok()? {
            Message::Request(request) if request.command == "initialize" && !is_initialized => {
                let reply = debugger.client.initialize(&request.arguments).map(|()| capabilities());
                is_initialized = reply.is_ok();
                debugger.client.respond(&request, reply);
                if is_initialized {
                    debugger.client.event("initialized", json!({}));
                }
            }
            // No event may come before the answer to `initialize`.
            Message::Unreadable(reason) if !is_initialized => eprintln!("{reason}"),
            Message::Request(request) if !is_initialized => {
                if request.command == "disconnect" {
                    debugger.client.respond(&request, Ok(Value::Null));
                    debugger.leave();
                } else {
                    debugger.client.respond(&request, Err("a session begins with `initialize`".into()));
                }
            }
            Message::Request(request) if request.command == "launch" && debuggee.is_none() => {
                let launched = request.parse().and_then(|arguments| start(debugger, &arguments, sender, launch));
                debugger.client.respond(&request, launched.map(|it| debuggee = Some(it)).map(|()| Value::Null));
            }
            Message::Request(request) if request.command == "configurationDone" => {
                is_configured = true;
                debugger.client.respond(&request, Ok(Value::Null));
            }
            message => debugger.hear(debuggee.as_ref().map(|it| &*it.runtime.scripts.host), message),
        }
        if matches!(debugger.goal, Goal::Quit) {
            return None;
        }
    }
    debuggee
}

fn start(
    debugger: &mut Debugger,
    arguments: &LaunchArguments,
    sender: &Sender<Message>,
    launch: Launcher,
) -> Result<Debuggee, String> {
    let tell = |sender: Sender<Message>| move |news| _ = sender.send(Message::Window(news));
    let (link, remote) = arguments.window.then(|| WindowLink::pair(tell(sender.clone()))).unzip();
    let tell_of_close = tell(sender.clone());
    let on_close: OnClose = Box::new(move |error| tell_of_close(News::Closed(error)));
    let debuggee = launch(arguments, link.map(|link| (link, on_close))).map_err(|errors| {
        errors.iter().filter(|it| it.is_error).map(|error| error.render(false)).collect::<Vec<_>>().join("\n")
    })?;
    (debugger.window, debugger.is_only_running) = (remote, arguments.no_debug);
    if arguments.stop_on_entry && !arguments.no_debug {
        debugger.goal = Goal::Anywhere("entry");
    }
    Ok(debuggee)
}

struct Driver {
    debugger: Rc<RefCell<Debugger>>,
    debuggee: Debuggee,
    /// The last tick that a window with a test or a recording has shown.
    shown: u64,
    /// The designer has edited in the window during a stop; and the window has been asked to play on from here.
    is_edited: bool,
    awaits_window: bool,
    /// It has ended, and stays open for its window.
    has_ended: bool,
    last_look: Instant,
    ticks_since_stop: u64,
}

impl Driver {
    fn new(debugger: Rc<RefCell<Debugger>>, debuggee: Debuggee) -> Self {
        let (shown, is_edited, awaits_window, has_ended, ticks_since_stop) = Default::default();
        let last_look = Instant::now();
        let mut driver =
            Self { debugger, debuggee, shown, is_edited, awaits_window, has_ended, last_look, ticks_since_stop };
        driver.attach();
        driver
    }

    /// Call whenever the run has been put somewhere else.
    fn attach(&mut self) {
        let (scripts, debugger) = (&mut self.debuggee.runtime.scripts, &mut *self.debugger.borrow_mut());
        scripts.host.set_observer(Some(self.debugger.clone()));
        scripts.host.set_stepping(true);
        debugger.tracker.reset();
        // What was evaluated on the way may belong to a Lua that is gone.
        debugger.variables = Variables::default();
        debugger.breakpoints.read_afresh(&scripts.host);
        self.has_ended = false;
    }

    fn run(mut self) {
        loop {
            let goal = std::mem::replace(&mut self.debugger.borrow_mut().goal, Goal::Breakpoint);
            let goal = match goal {
                Goal::GoBack(wanted, before) => self.search_back(wanted, before),
                Goal::GoBackTo(position, stop) => self.return_to(position, Some(stop)),
                goal => goal,
            };
            let has_quit = matches!(goal, Goal::Quit);
            self.debugger.borrow_mut().goal = goal;
            if has_quit {
                // The debugger holds the host's modules, and the host holds the debugger.
                return self.debuggee.runtime.scripts.host.set_observer(None);
            }
            if self.debugger.borrow().is_going_forward() {
                self.keep_up();
            }
            if self.wait_for_next_tick() {
                self.advance();
            }
        }
    }

    fn advance(&mut self) {
        self.debugger.borrow_mut().begin_tick(self.debuggee.next_tick);
        let ending = self.debuggee.advance();
        let (debugger, host) = (&mut *self.debugger.borrow_mut(), &self.debuggee.runtime.scripts.host);
        let was_observed = host.observation.switch(false);
        let is_heard = debugger.is_going_forward();
        let goes_back = ending.iter().flat_map(|(_, errors)| errors).any(|error| debugger.note_error(host, error));
        debugger.end_tick(host);
        host.observation.switch(was_observed);
        self.ticks_since_stop += 1;
        let Some((verdict, errors)) = ending.filter(|_| !goes_back) else { return };
        self.has_ended = true;
        match debugger.goal {
            // A save has made the run end sooner.
            Goal::Return(..) => debugger.goal = Goal::Breakpoint,
            _ if !debugger.is_going_forward() => return,
            _ => {}
        }
        for error in errors.iter().filter(|_| !is_heard && !debugger.has_stopped) {
            debugger.client.diagnostic(error);
        }
        debugger.client.output("console", &verdict, None);
        if debugger.window.is_none() {
            debugger.end(errors.is_empty());
        }
    }

    /// Answers what has come. Returns whether there is a tick to run; if not, it has waited for a message.
    fn wait_for_next_tick(&mut self) -> bool {
        let (debugger, debuggee) = (&mut *self.debugger.borrow_mut(), &self.debuggee);
        let (host, is_forward) = (&*debuggee.runtime.scripts.host, debugger.is_going_forward());
        let is_ready = match &debugger.window {
            _ if self.has_ended => false,
            Some(_) if debuggee.is_led_by_window() => debuggee.has_played_next() && !self.awaits_window,
            Some(_) => !is_forward || debuggee.next_tick <= self.shown,
            None => true,
        };
        let is_paced = is_forward && debuggee.is_idling() && self.ticks_since_stop > FLAT_OUT_TICKS;
        let patience = match (is_ready, is_paced) {
            (true, false) => Duration::ZERO,
            (true, true) => Duration::from_secs_f32(debuggee.runtime.world().dt()),
            (false, _) => LOOK_EVERY,
        };
        let was_observed = host.observation.switch(false);
        match (&debugger.goal, &mut debugger.window) {
            _ if is_ready => {}
            (&Goal::Anywhere(reason), _) => debugger.stop(host, Stop::new(reason)),
            (_, Some(window)) => window.order(Order::Release),
            _ => {}
        }
        let message = if debugger.has_stopped && !is_ready { None } else { debugger.inbox.recv_timeout(patience).ok() };
        let is_quiet = message.is_none();
        if let Some(message) = message {
            debugger.hear(Some(host), message);
        }
        host.observation.switch(was_observed);
        is_ready && is_quiet
    }

    /// Takes up saves, and what the window has done.
    fn keep_up(&mut self) {
        let news = std::mem::take(&mut self.debugger.borrow_mut().news);
        for news in news {
            match news {
                News::Played(frames, entries) => {
                    let cut = frames.start;
                    if self.debuggee.is_led_by_window() && self.debuggee.follow(frames, entries) {
                        let goal = self.return_to(Position::after(cut), None);
                        self.debugger.borrow_mut().goal = goal;
                    }
                }
                News::Shown(frame) => self.shown = frame,
                News::Edited => self.is_edited = true,
                News::PlayedOn => self.awaits_window = false,
                News::Closed(_) => {}
            }
        }
        if std::mem::take(&mut self.is_edited)
            && let Some(window) = &mut self.debugger.borrow_mut().window
        {
            window.order(Order::PlayOnFrom(self.debuggee.runtime.frame()));
            self.awaits_window = true;
        }
        let has_stopped = std::mem::take(&mut self.debugger.borrow_mut().has_stopped);
        if has_stopped {
            self.ticks_since_stop = 0;
        }
        if has_stopped || self.last_look.elapsed() > LOOK_EVERY {
            self.last_look = Instant::now();
            self.take_saves();
        }
    }

    fn take_saves(&mut self) {
        let tick = self.debuggee.next_tick.saturating_sub(1);
        match self.debuggee.take_saves() {
            Ok(names) if names.is_empty() => {}
            Ok(names) => {
                let has_restarted = self.debuggee.next_tick == 0;
                let effect = if has_restarted { ", and the test has been run again as far as" } else { " at" };
                let remark = format!("reloaded {}{effect} tick {tick}", names.join(", "));
                self.debugger.borrow_mut().client.output("console", &remark, None);
                if has_restarted {
                    self.attach();
                    // A window starts its own copy of the test again, and is followed from there.
                    let debugger = &mut *self.debugger.borrow_mut();
                    if debugger.window.is_none() {
                        let was_stepping = !matches!(debugger.goal, Goal::Breakpoint);
                        debugger.goal = Goal::Return(Position::after(tick), was_stepping.then(|| Stop::new("step")));
                    }
                }
            }
            Err(errors) => self.report(&errors),
        }
    }

    fn report(&self, errors: &[Diagnostic]) {
        for error in errors {
            self.debugger.borrow_mut().client.diagnostic(error);
        }
    }

    fn rewind_to(&mut self, tick: u64) {
        if let Err(errors) = self.debuggee.rewind_to(tick) {
            self.report(&errors);
        }
        self.attach();
    }

    fn return_to(&mut self, position: Position, stop: Option<Stop>) -> Goal {
        self.rewind_to(position.tick);
        Goal::Return(position, stop)
    }

    /// Answers what has come, since a search may be long enough for the editor to pause it or to leave.
    fn may_search_on(&self) -> bool {
        let (debugger, host) = (&mut *self.debugger.borrow_mut(), &*self.debuggee.runtime.scripts.host);
        let was_observed = host.observation.switch(false);
        while let Ok(message) = debugger.inbox.try_recv() {
            debugger.hear(Some(host), message);
        }
        host.observation.switch(was_observed);
        matches!(debugger.goal, Goal::Search(..))
    }

    /// Plays the stretch before a position, and then the one before that, until one has what is wanted.
    fn search_back(&mut self, wanted: Wanted, mut before: Position) -> Goal {
        loop {
            self.rewind_to(before.tick);
            let first = self.debuggee.next_tick;
            self.debugger.borrow_mut().goal = Goal::Search(wanted, before, None);
            while self.debuggee.next_tick <= before.tick && !self.has_ended && self.may_search_on() {
                self.advance();
            }
            let goal = std::mem::replace(&mut self.debugger.borrow_mut().goal, Goal::Breakpoint);
            match goal {
                Goal::Quit => return Goal::Quit,
                Goal::Search(_, _, Some((position, stop))) | Goal::GoBackTo(position, stop) => {
                    return self.return_to(position, Some(stop));
                }
                _ if first == 0 => return self.return_to(Position::default(), Some(Stop::new("entry"))),
                _ => before = Position::beyond(first - 1),
            }
        }
    }
}
