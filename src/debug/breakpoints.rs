//! Where, and on what changes, the editor wants to stop.

use super::protocol::{Client, Reply, Request, in_one_line};
use super::tracker::{File, canonical};
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::level::files::assets::Storage;
use crate::lua_text::StatementLines;
use crate::past::{Sampler, Subject};
use crate::project::Disk;
use crate::script::Data;
use crate::script::host::Host;
use crate::script::inspect::{Expression, LuaValue};
use crate::script::vm::frames;
use crate::world::World;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AtLine {
    line: usize,
    condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnChange {
    data_id: String,
    condition: Option<String>,
    #[serde(skip)]
    sampler: Option<Sampler>,
}

/// Why the run stops.
#[derive(Clone)]
pub struct Stop {
    /// The protocol's word.
    pub reason: &'static str,
    pub text: String,
    pub breakpoints: Vec<u64>,
}

impl Stop {
    pub fn new(reason: &'static str) -> Self {
        Self { reason, text: String::new(), breakpoints: Vec::new() }
    }
}

#[derive(Default)]
pub struct Breakpoints {
    pub stops_at_errors: bool,
    /// Each with its id.
    lines: BTreeMap<PathBuf, Vec<(u64, AtLine)>>,
    changes: Vec<(u64, OnChange)>,
    last_id: u64,
}

/// What stands for a value that may have no path that could be typed.
pub fn data_id(id: EntityId, path: &[String]) -> String {
    json!([id.to_bits(), path]).to_string()
}

fn subject_of(world: &World, data_id: &str) -> Result<Subject, Problem> {
    match serde_json::from_str::<(u64, Vec<String>)>(data_id) {
        Ok((bits, path)) if !path.is_empty() => Ok(Subject::of(world, EntityId::from_bits(bits), path)),
        _ => Subject::parse(world, data_id),
    }
}

/// With the variables of the innermost function.
fn evaluate_here(host: &Host, text: &str) -> Result<LuaValue, Diagnostic> {
    let frame = frames::frames(&host.vm.lua.upgrade()).into_iter().next();
    let variables = frame.map(|frame| LuaValue::variables(host, &frame).concat()).unwrap_or_default();
    Expression::among(host, text, &variables)?.value(host)
}

/// A condition that fails stops the run, so that its error is seen.
fn stop_if(host: &Host, condition: Option<&str>, stop: Stop) -> Option<Stop> {
    match condition.filter(|text| !text.trim().is_empty()).map(|text| evaluate_here(host, text)) {
        Some(Ok(value)) if !value.is_true() => None,
        Some(Err(error)) => Some(Stop { text: format!("its condition failed: {}", in_one_line(&error)), ..stop }),
        _ => Some(stop),
    }
}

/// Puts the value of each `{expression}` in its place.
fn filled_in(host: &Host, mut message: &str) -> String {
    let mut text = String::new();
    while let Some((before, rest)) = message.split_once('{') {
        let mut depth = 1;
        let closes = |letter: char| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        };
        let Some(end) = rest.find(closes) else { break };
        let value = evaluate_here(host, &rest[..end]);
        text += before;
        text += &value.map_or_else(|error| format!("({})", error.message), |value| value.plain_text(host));
        message = &rest[end + 1..];
    }
    text + message
}

impl Breakpoints {
    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// A breakpoint on a line with no statement moves down to the next.
    pub fn set_lines(&mut self, request: &Request, client: &Client) -> Reply {
        #[derive(Deserialize)]
        struct Arguments {
            breakpoints: Option<Vec<AtLine>>,
            /// What older editors send instead.
            #[serde(default)]
            lines: Vec<usize>,
        }
        let arguments: Arguments = request.parse()?;
        let plain = |line| AtLine { line, condition: None, log_message: None };
        let all = arguments.breakpoints.unwrap_or_else(|| arguments.lines.into_iter().map(plain).collect());
        let path = client.path_of(&request.arguments["source"]).ok_or("a breakpoint needs its file's `path`")?;
        let lines = match Disk.read(&path) {
            _ if !path.to_lowercase().ends_with(".lua") => Err("only Lua has lines to stop at".into()),
            Ok(bytes) => Ok(StatementLines::of(&crate::diagnostic::text::decode(&bytes))),
            Err(reason) => Err(reason),
        };
        let (mut set, mut told) = (Vec::new(), Vec::new());
        for wanted in all {
            let (id, line) = (self.next_id(), wanted.line.saturating_add(1).saturating_sub(client.first_line));
            let none = || "no function has a statement here or below".to_owned();
            match lines.as_ref().map_err(Clone::clone).and_then(|lines| lines.at_or_after(line).ok_or_else(none)) {
                Ok(line) => {
                    told.push(json!({ "id": id, "verified": true, "line": client.line(line), "source": request.arguments["source"] }));
                    set.push((id, AtLine { line, ..wanted }));
                }
                Err(message) => {
                    told.push(json!({ "id": id, "verified": false, "reason": "failed", "message": message }))
                }
            }
        }
        self.lines.insert(canonical(&path), set);
        Ok(json!({ "breakpoints": told }))
    }

    /// `host` is `None` before the launch.
    pub fn set_changes(&mut self, request: &Request, host: Option<&Host>) -> Reply {
        #[derive(Deserialize)]
        struct Arguments {
            breakpoints: Vec<OnChange>,
        }
        let (wanted, mut told) = (request.parse::<Arguments>()?.breakpoints, Vec::new());
        self.changes.clear();
        for wanted in wanted {
            let id = self.next_id();
            match host.map(|host| subject_of(&host.world.borrow(), &wanted.data_id)) {
                Some(Err(problem)) => told.push(json!({ "id": id, "verified": false, "message": problem.to_string() })),
                _ => {
                    told.push(json!({ "id": id, "verified": true }));
                    self.changes.push((id, wanted));
                }
            }
        }
        if let Some(host) = host {
            self.read_afresh(host);
        }
        Ok(json!({ "breakpoints": told }))
    }

    /// Takes the watched values as they now are, with no stop.
    pub fn read_afresh(&mut self, host: &Host) {
        for (_, change) in &mut self.changes {
            let subject = subject_of(&host.world.borrow(), &change.data_id);
            change.sampler = subject.ok().map(|subject| Sampler::new(host, subject));
        }
    }

    pub fn is_on(&self, file: &File, line: usize) -> bool {
        self.lines.get(&file.path).is_some_and(|all| all.iter().any(|(_, it)| it.line == line))
    }

    /// Log messages go to `client`, if there is one.
    pub fn stop_at_line(&self, host: &Host, file: &File, line: usize, mut client: Option<&mut Client>) -> Option<Stop> {
        let mut stop = None::<Stop>;
        for (id, breakpoint) in self.lines.get(&file.path)?.iter().filter(|(_, it)| it.line == line) {
            let hit = Stop { breakpoints: vec![*id], ..Stop::new("breakpoint") };
            let Some(hit) = stop_if(host, breakpoint.condition.as_deref(), hit) else { continue };
            match (breakpoint.log_message.as_deref().filter(|it| !it.is_empty() && hit.text.is_empty()), &mut client) {
                (None, _) => stop.get_or_insert(Stop { breakpoints: Vec::new(), ..hit }).breakpoints.push(*id),
                (Some(message), Some(client)) => {
                    client.output("console", &filled_in(host, message), Some((&file.name, line)))
                }
                (Some(_), None) => {}
            }
        }
        stop
    }

    pub fn watches_values(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Whether a watched value has changed since this was last called.
    pub fn stop_for_change(&mut self, host: &Host) -> Option<Stop> {
        let mut stop = None;
        for (id, OnChange { sampler, condition, .. }) in &mut self.changes {
            let Some((old, sampler)) = sampler.as_mut().and_then(|it| Some((it.sample(host)?, it))) else { continue };
            let show = |value: &Data| value.show(&|id| host.world.borrow().label(id));
            let text = format!("{} changed from {} to {}", sampler.subject.text, show(&old), show(&sampler.value));
            let hit = Stop { reason: "data breakpoint", text, breakpoints: vec![*id] };
            stop = stop.or_else(|| stop_if(host, condition.as_deref(), hit));
        }
        stop
    }
}
