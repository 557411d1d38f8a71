//! Decides at each statement and each write whether to stop there, and answers the editor while it has.

use super::breakpoints::{Breakpoints, Stop};
use super::protocol::{Client, Reply, Request, THREAD, in_one_line};
use super::tracker::{Call, File, Position, Tracker};
use super::variables::Variables;
use super::window::{News, Order, WindowRemote};
use crate::diagnostic::Diagnostic;
use crate::script::host::Host;
use crate::script::observer::{Happening, Observer, Scope};
use crate::script::turn::Caller;
use crate::script::vm::frames;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::sync::mpsc::Receiver;

pub enum Message {
    Request(Request),
    Unreadable(String),
    Window(News),
    EndOfInput,
}

#[derive(Clone, Copy)]
pub enum StepKind {
    In,
    Over,
    Out,
}

/// What is sought in the past.
#[derive(Clone, Copy)]
pub enum Wanted {
    Breakpoint,
    /// Of that call, or of any.
    Statement(Option<Call>),
}

/// What the run goes on until. With the first three, a breakpoint stops it too.
pub enum Goal {
    Breakpoint,
    /// The next statement, or the end of the tick.
    Anywhere(&'static str),
    Step(StepKind, Option<Call>),
    /// Through ticks that the editor has heard about, to a stop. With none, it goes on from there as it was going.
    Return(Position, Option<Stop>),
    /// Through such ticks, noting the last of what is wanted before a position.
    Search(Wanted, Position, Option<(Position, Stop)>),
    /// Lua cannot be left in the middle, so these wait for the tick to end.
    GoBack(Wanted, Position),
    GoBackTo(Position, Stop),
    Quit,
}

pub struct Debugger {
    pub client: Client,
    pub inbox: Receiver<Message>,
    pub goal: Goal,
    pub breakpoints: Breakpoints,
    pub tracker: Tracker,
    pub window: Option<WindowRemote>,
    /// What the window has said, until the tick is over.
    pub news: Vec<News>,
    /// Set at each stop, for whoever wants to know that there has been one.
    pub has_stopped: bool,
    /// Runs with no stops at all.
    pub is_only_running: bool,
    /// What the designer calls this tick. A test acts, and a save comes, before the count goes up.
    frame: u64,
    /// `None` while it runs.
    stop: Option<Stop>,
    pub variables: Variables,
    /// Where the error was that it last stopped for.
    last_error: Option<Position>,
}

impl Observer for RefCell<Debugger> {
    fn see(&self, host: &Host, happening: &Happening) {
        self.borrow_mut().see(host, happening);
    }
}

impl Debugger {
    pub fn new(client: Client, inbox: Receiver<Message>) -> Self {
        let (breakpoints, tracker, window, news, frame, stop, variables, last_error) = Default::default();
        let (goal, has_stopped, is_only_running) = (Goal::Breakpoint, false, false);
        Self {
            client,
            inbox,
            goal,
            breakpoints,
            tracker,
            window,
            news,
            has_stopped,
            is_only_running,
            frame,
            stop,
            variables,
            last_error,
        }
    }

    /// Whether the editor is hearing of what happens.
    pub fn is_going_forward(&self) -> bool {
        matches!(self.goal, Goal::Breakpoint | Goal::Anywhere(_) | Goal::Step(..))
    }

    fn see(&mut self, host: &Host, happening: &Happening) {
        match happening {
            Happening::Instruction(instruction) => {
                let Some((file, line)) = self.tracker.note_instruction(host, instruction) else { return };
                let may_stop = !matches!(self.goal, Goal::Breakpoint)
                    || self.breakpoints.watches_values()
                    || self.breakpoints.is_on(&file, line);
                if may_stop {
                    instruction.with_lua(|_| self.arrive(host, Some((&file, line))));
                }
            }
            Happening::Wrote | Happening::Called { .. } => {
                self.tracker.note_write();
                self.arrive(host, None);
            }
            Happening::TickBegins(frame) => {
                self.frame = *frame;
                self.tracker.leave_test();
            }
            Happening::ScopeBegins(scope) => {
                self.tracker.begin_scope();
                if matches!(scope, Scope::Launch) && self.tracker.position.tick == 0 {
                    self.breakpoints.read_afresh(host);
                }
            }
            Happening::ScopeEnds => self.tracker.end_scope(),
            Happening::Print(text) if self.is_going_forward() => {
                let frame = frames::frames(&host.vm.lua.upgrade()).into_iter().next();
                self.client.output("stdout", text, frame.as_ref().map(|frame| (&*frame.file, frame.line)));
            }
            Happening::Error(error) if host.caller() != Caller::Field => _ = self.note_error(host, error),
            _ => {}
        }
    }

    /// Reports an error, and goes back to the statement that raised it if that is wanted. Returns whether it will.
    pub fn note_error(&mut self, host: &Host, error: &Diagnostic) -> bool {
        let position = self.tracker.position;
        if !self.is_going_forward() || self.last_error == Some(position) {
            return false;
        }
        self.client.diagnostic(error);
        if !self.breakpoints.stops_at_errors || self.is_only_running {
            return false;
        }
        self.last_error = Some(position);
        let (began, line) = self.tracker.last_statement;
        let raised_at = error
            .span
            .as_ref()
            .and_then(|span| self.tracker.file(host, &span.source.path)?.lines.start_of(span.line()));
        let is_there = raised_at == Some(line) && began.tick == position.tick;
        let stop = Stop { text: in_one_line(error), ..Stop::new("exception") };
        self.goal = Goal::GoBackTo(if is_there { began } else { Position::after(position.tick) }, stop);
        true
    }

    pub fn begin_tick(&mut self, tick: u64) {
        (self.tracker.position, self.frame) = (Position::before(tick), tick.saturating_sub(1));
    }

    pub fn end_tick(&mut self, host: &Host) {
        self.tracker.leave_test();
        self.tracker.position = Position::after(self.tracker.position.tick);
        self.arrive(host, None);
    }

    /// At the start of a statement, after a write, or at the end of a tick.
    fn arrive(&mut self, host: &Host, statement: Option<(&File, usize)>) {
        let position = self.tracker.position;
        let is_tick_end = position == Position::after(position.tick);
        let stop = match &self.goal {
            _ if self.is_only_running => None,
            Goal::GoBack(..) | Goal::GoBackTo(..) | Goal::Quit => None,
            Goal::Return(target, _)
                if position < *target || (*target == Position::default() && statement.is_none() && !is_tick_end) =>
            {
                None
            }
            Goal::Return(_, stop) => {
                let stop = stop.clone();
                self.goal = Goal::Breakpoint;
                self.breakpoints.read_afresh(host);
                stop
            }
            &Goal::Search(wanted, before, _) => {
                let found = match wanted {
                    _ if position >= before => None,
                    Wanted::Breakpoint => self.breakpoint(host, statement),
                    Wanted::Statement(call) => {
                        let is_it = statement.is_some() && (call.is_none() || self.tracker.calls().next() == call);
                        is_it.then(|| Stop::new("step"))
                    }
                };
                if let Some(stop) = found {
                    self.goal = Goal::Search(wanted, before, Some((position, stop)));
                }
                None
            }
            Goal::Breakpoint => self.breakpoint(host, statement),
            &Goal::Anywhere(reason) => {
                self.breakpoint(host, statement).or((statement.is_some() || is_tick_end).then(|| Stop::new(reason)))
            }
            &Goal::Step(kind, from) => {
                let is_there = |from: Call| match kind {
                    _ if self.tracker.has_ended(host, from) => true,
                    StepKind::In => self.tracker.calls().any(|call| call == from),
                    StepKind::Over => self.tracker.calls().next() == Some(from),
                    StepKind::Out => false,
                };
                let step = (statement.is_some() && from.is_none_or(is_there)).then(|| Stop::new("step"));
                self.breakpoint(host, statement).or(step)
            }
        };
        if let Some(stop) = stop {
            self.stop(host, stop);
        }
    }

    fn breakpoint(&mut self, host: &Host, statement: Option<(&File, usize)>) -> Option<Stop> {
        let (changed, is_heard) = (self.breakpoints.stop_for_change(host), self.is_going_forward());
        let client = is_heard.then_some(&mut self.client);
        changed.or(statement.and_then(|(file, line)| self.breakpoints.stop_at_line(host, file, line, client)))
    }

    /// Answers the editor until it says how to go on.
    pub fn stop(&mut self, host: &Host, stop: Stop) {
        let tick = self.frame;
        if let Some(window) = &mut self.window {
            window.order(Order::Hold(tick));
        }
        self.variables =
            Variables::at_stop(host, |frame| self.tracker.file(host, &frame.file)?.lines.start_of(frame.line));
        let description =
            if stop.text.is_empty() { format!("Tick {tick}") } else { format!("Tick {tick}: {}", stop.text) };
        let mut body = json!({
            "reason": stop.reason, "description": description, "threadId": THREAD, "allThreadsStopped": true,
            "hitBreakpointIds": stop.breakpoints,
        });
        if !stop.text.is_empty() {
            body["text"] = stop.text.as_str().into();
            if stop.reason != "exception" {
                self.client.output("console", &description, None);
            }
        }
        self.client.event("stopped", body);
        (self.stop, self.has_stopped) = (Some(stop), true);
        // The script is not to blame for the time that it stands still.
        host.budget.off_the_clock(|| {
            while self.stop.is_some() {
                let message = self.inbox.recv().unwrap_or(Message::EndOfInput);
                self.hear(Some(host), message);
            }
        });
        self.variables = Variables::default();
    }

    fn go(&mut self, goal: Goal) {
        (self.goal, self.stop) = (goal, None);
    }

    /// `host` is `None` before the launch.
    pub fn hear(&mut self, host: Option<&Host>, message: Message) {
        match message {
            Message::Request(request) => {
                let reply = self.answer(host, &request);
                self.client.respond(&request, reply);
                if request.command == "terminate" {
                    self.end(true);
                }
            }
            Message::Unreadable(reason) => self.client.output("console", &reason, None),
            Message::Window(News::Closed(error)) => {
                if let Some(error) = &error {
                    self.client.diagnostic(error);
                }
                self.end(error.is_none());
            }
            Message::Window(News::Edited) if !self.news.iter().any(|news| matches!(news, News::Edited)) => {
                self.client.output("console", "saved, or edited in the window: that counts from the next tick", None);
                self.news.push(News::Edited);
            }
            Message::Window(News::Edited) => {}
            Message::Window(news) => self.news.push(news),
            Message::EndOfInput => self.leave(),
        }
    }

    /// The run is over, and the editor is to disconnect.
    pub fn end(&mut self, is_good: bool) {
        if !matches!(self.goal, Goal::Quit) {
            self.client.event("exited", json!({ "exitCode": i32::from(!is_good) }));
            self.client.event("terminated", json!({}));
        }
        self.go(Goal::Quit);
    }

    /// The editor has gone, so nothing more is read.
    pub fn leave(&mut self) {
        self.inbox = std::sync::mpsc::channel().1;
        self.go(Goal::Quit);
    }

    fn answer(&mut self, host: Option<&Host>, request: &Request) -> Reply {
        let (is_stopped, position) = (self.stop.is_some(), self.tracker.position);
        let running = || host.ok_or("nothing is running");
        let goal = match request.command.as_str() {
            "setBreakpoints" => return self.breakpoints.set_lines(request, &self.client),
            "setDataBreakpoints" => return self.breakpoints.set_changes(request, host),
            "setExceptionBreakpoints" => {
                let filters = request.arguments["filters"].as_array();
                self.breakpoints.stops_at_errors = filters.is_some_and(|all| all.contains(&"errors".into()));
                return Ok(Value::Null);
            }
            "threads" => return Ok(json!({ "threads": [{ "id": THREAD, "name": "Scripts" }] })),
            "evaluate" => return self.variables.evaluate(running()?, request, &self.client),
            "variables" => return self.variables.variables(running()?, request, &self.client),
            "dataBreakpointInfo" => return self.variables.data_breakpoint_info(running()?, request),
            "disconnect" => {
                self.end(true);
                self.leave();
                return Ok(Value::Null);
            }
            // Its events come after the response.
            "terminate" => return Ok(Value::Null),
            "pause" if self.is_only_running => return Err("a run without debugging cannot be paused".into()),
            "pause" => match self.goal {
                Goal::Search(_, before, _) => Goal::GoBackTo(before, Stop::new("pause")),
                Goal::Return(target, None) => Goal::Return(target, Some(Stop::new("pause"))),
                _ if is_stopped || !self.is_going_forward() => return Ok(Value::Null),
                _ => Goal::Anywhere("pause"),
            },
            "stackTrace" | "scopes" | "continue" | "next" | "stepIn" | "stepOut" | "stepBack" | "reverseContinue"
                if !is_stopped =>
            {
                return Err("notStopped".into());
            }
            "stackTrace" => return self.variables.stack_trace(request, &self.client, self.frame),
            "scopes" => return self.variables.scopes(running()?, request),
            "continue" => {
                self.go(Goal::Breakpoint);
                return Ok(json!({ "allThreadsContinued": true }));
            }
            "next" => Goal::Step(StepKind::Over, self.tracker.calls().next()),
            "stepIn" => Goal::Step(StepKind::In, self.tracker.calls().next()),
            "stepOut" => Goal::Step(StepKind::Out, self.tracker.calls().next()),
            "stepBack" => Goal::GoBack(Wanted::Statement(self.tracker.call_to_step_back_in()), position),
            "reverseContinue" => Goal::GoBack(Wanted::Breakpoint, position),
            "initialize" | "launch" | "configurationDone" => return Err("this session has begun already".into()),
            "attach" => return Err("Plumb cannot attach to a running game: use `launch`, with `window`".into()),
            other => return Err(format!("Plumb has no `{other}` request")),
        };
        self.go(goal);
        Ok(Value::Null)
    }
}
