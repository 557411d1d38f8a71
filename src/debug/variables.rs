//! What the editor may look at while the run stands still: the stack, and trees of values.

use super::breakpoints::data_id;
use super::protocol::{Client, Reply, Request, in_one_line};
use crate::id::EntityId;
use crate::past::Subject;
use crate::script::Data;
use crate::script::host::Host;
use crate::script::inspect::{Expression, LuaValue};
use crate::script::tasks;
use crate::script::vm::frames::{self, Frame};
use serde_json::{Value, json};

/// The rest of a longer list is reached by evaluating.
const MOST_ROWS: usize = 2000;
const NO_SUCH_VARIABLE: &str = "there is no such variable at this stop";

/// An entity and the keys that lead from it to a value, which can then be watched.
type Path = Option<(EntityId, Vec<String>)>;

enum Node {
    Variables(Vec<(String, LuaValue)>),
    Value(LuaValue, Path),
    Entities,
}

/// The editor's numbers for frames and nodes count from 1, and last until the run goes on.
#[derive(Default)]
pub struct Variables {
    frames: Vec<Frame>,
    nodes: Vec<Node>,
}

fn number(request: &Request, key: &str) -> usize {
    request.arguments[key].as_u64().unwrap_or(0) as usize
}

/// The part of a list that two arguments ask for. A count of 0 is all the rest.
fn page<'a>(all: &'a [Value], request: &Request, start: &str, count: &str) -> Vec<&'a Value> {
    let count = Some(number(request, count)).filter(|count| *count > 0).unwrap_or(usize::MAX);
    all.iter().skip(number(request, start)).take(count).collect()
}

fn key_text(host: &Host, key: &Data) -> String {
    if let Data::Text(name) = key {
        name.clone()
    } else {
        format!("[{}]", key.show(&|id| host.world.borrow().label(id)))
    }
}

impl Variables {
    /// `statement_of` gives the first line of the statement that a frame is at.
    pub fn at_stop(host: &Host, mut statement_of: impl FnMut(&Frame) -> Option<usize>) -> Self {
        let mut frames = frames::frames(&host.vm.lua.upgrade());
        for frame in &mut frames {
            frame.line = statement_of(frame).unwrap_or(frame.line);
        }
        Self { frames, nodes: Vec::new() }
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len()
    }

    fn frame(&self, request: &Request) -> Option<&Frame> {
        self.frames.get(number(request, "frameId").checked_sub(1)?)
    }

    fn node(&self, request: &Request) -> Option<&Node> {
        self.nodes.get(number(request, "variablesReference").checked_sub(1)?)
    }

    /// Outside any script there is one frame with no source, for the level and the entities to show under.
    pub fn stack_trace(&self, request: &Request, client: &Client, tick: u64) -> Reply {
        let shown = |(id, frame): (usize, &Frame)| {
            let name = if frame.name.is_empty() { "(a function with no name)" } else { &frame.name };
            let (line, column) = (client.line(frame.line), client.first_column);
            json!({ "id": id, "name": name, "source": client.source(&frame.file), "line": line, "column": column })
        };
        let mut all: Vec<Value> = (1..).zip(&self.frames).map(shown).collect();
        if all.is_empty() {
            all.push(json!({ "id": 1, "name": format!("tick {tick}, outside any script"), "line": 0, "column": 0 }));
        }
        Ok(json!({ "stackFrames": page(&all, request, "startFrame", "levels"), "totalFrames": all.len() }))
    }

    pub fn scopes(&mut self, host: &Host, request: &Request) -> Reply {
        let mut scopes = Vec::new();
        if let Some(frame) = self.frame(request) {
            let [outer, own] = LuaValue::variables(host, frame);
            let entity =
                own.iter().chain(&outer).find(|(name, _)| name == "self").and_then(|(_, value)| value.entity());
            scopes.push(("Locals", Node::Variables(own)));
            let state = entity.and_then(|id| Some((id, LuaValue::of_entity(id).parts(host).into_iter().next()?.1)));
            scopes.extend(state.map(|(id, state)| ("State", Node::Value(state, Some((id, vec!["state".into()]))))));
            scopes.extend((!outer.is_empty()).then_some(("Outer locals", Node::Variables(outer))));
        }
        scopes.push(("Level", Node::Value(LuaValue::of_entity(EntityId::LEVEL), None)));
        scopes.push(("Entities", Node::Entities));
        let shown = |(name, node)| {
            let mut scope =
                json!({ "name": name, "variablesReference": self.add(node), "expensive": name == "Entities" });
            if name == "Locals" {
                scope["presentationHint"] = "locals".into();
            }
            scope
        };
        Ok(json!({ "scopes": scopes.into_iter().map(shown).collect::<Vec<_>>() }))
    }

    fn rows(host: &Host, node: &Node) -> Vec<(String, LuaValue, Path)> {
        match node {
            Node::Variables(list) => list.iter().map(|(name, value)| (name.clone(), value.clone(), None)).collect(),
            Node::Entities => {
                let world = host.world.borrow();
                let mut all: Vec<_> = world.entities().map(|entity| (entity.def.name.is_none(), entity.id)).collect();
                all.sort_unstable();
                all.into_iter().map(|(_, id)| (world.unique_label(id), LuaValue::of_entity(id), None)).collect()
            }
            Node::Value(value, path) => {
                let path = value.entity().map(|id| (id, Vec::new())).or(path.clone());
                let row = |(key, part): (Data, LuaValue)| {
                    let name = key_text(host, &key);
                    let step = matches!(key, Data::Text(_) | Data::Number(_))
                        .then(|| name.trim_matches(['[', ']']).to_owned());
                    let path =
                        path.as_ref().zip(step).map(|((id, keys), step)| (*id, [keys.clone(), vec![step]].concat()));
                    (name, part, path)
                };
                value.parts(host).into_iter().map(row).collect()
            }
        }
    }

    /// The value's summary goes under `key`.
    fn describe(&mut self, host: &Host, client: &Client, key: &str, value: LuaValue, path: Path) -> Value {
        let mut shown = json!({ key: value.summary(host) });
        if client.shows_types {
            shown["type"] = value.type_name().into();
        }
        let reference = if value.has_parts() { self.add(Node::Value(value, path)) } else { 0 };
        shown["variablesReference"] = reference.into();
        shown
    }

    pub fn variables(&mut self, host: &Host, request: &Request, client: &Client) -> Reply {
        let node = self.node(request).ok_or(NO_SUCH_VARIABLE)?;
        // No value says that it has indexed children, so all are named.
        if request.arguments["filter"] == "indexed" {
            return Ok(json!({ "variables": [] }));
        }
        let entity = if let Node::Value(value, _) = node { value.entity() } else { None };
        let (rows, mut shown) = (Self::rows(host, node), Vec::new());
        let leaf = |name: String, value: String| json!({ "name": name, "value": value, "variablesReference": 0 });
        let left_out = rows.len().saturating_sub(MOST_ROWS);
        for (name, value, path) in rows.into_iter().take(MOST_ROWS) {
            let mut row = self.describe(host, client, "value", value, path);
            row["name"] = name.into();
            shown.push(row);
        }
        shown.extend((left_out > 0).then(|| leaf("...".into(), format!("{left_out} more"))));
        for (place, task) in (1..).zip(entity.map(|id| tasks::waiting_of(host, id)).unwrap_or_default()) {
            let line = task.span.map_or(String::new(), |span| format!(", at line {}", span.line()));
            shown.push(leaf(format!("(task {place})"), format!("`{}` waits for {}{line}", task.name, task.waits_for)));
        }
        Ok(json!({ "variables": page(&shown, request, "start", "count") }))
    }

    pub fn evaluate(&mut self, host: &Host, request: &Request, client: &Client) -> Reply {
        let text = request.arguments["expression"].as_str().ok_or("`evaluate` needs an `expression`")?;
        let variables = self.frame(request).map(|frame| LuaValue::variables(host, frame).concat()).unwrap_or_default();
        let value = Expression::among(host, text, &variables).and_then(|expression| expression.value(host));
        let path = self.path_of(host, request, text).ok();
        Ok(self.describe(host, client, "result", value.map_err(|error| in_one_line(&error))?, path))
    }

    /// For a path that is typed. It may start at a variable that holds an entity, such as `self`.
    fn path_of(&self, host: &Host, request: &Request, text: &str) -> Result<(EntityId, Vec<String>), String> {
        let frame = self.frame(request).or(self.frames.first());
        let variables = frame.map(|frame| LuaValue::variables(host, frame).concat()).unwrap_or_default();
        let (first, rest) = text.split_once('.').unwrap_or((text, ""));
        let held = variables.iter().rfind(|(name, _)| name == first).and_then(|(_, value)| value.entity());
        if let Some(id) = held.filter(|_| !rest.is_empty()) {
            return Ok((id, rest.split('.').map(String::from).collect()));
        }
        let world = host.world.borrow();
        let subject = Subject::parse(&world, text).map_err(|problem| problem.to_string())?;
        let id =
            subject.entity(&world).map_or_else(|| world.find_or_suggest(first), Ok).map_err(|it| it.to_string())?;
        Ok((id, subject.path))
    }

    pub fn data_breakpoint_info(&self, host: &Host, request: &Request) -> Reply {
        let name = request.arguments["name"].as_str().ok_or("`dataBreakpointInfo` needs a `name`")?;
        let path = match self.node(request) {
            None if number(request, "variablesReference") > 0 => Err(NO_SUCH_VARIABLE.into()),
            None => self.path_of(host, request, name),
            Some(node) => {
                let path = Self::rows(host, node).into_iter().find(|row| row.0 == name).and_then(|row| row.2);
                path.ok_or("only a property, or a value in `state` or `saved`, can be watched".into())
            }
        };
        Ok(match path {
            Ok((id, path)) => {
                let description = Subject::of(&host.world.borrow(), id, path.clone()).text;
                json!({ "dataId": data_id(id, &path), "description": description, "accessTypes": ["write"] })
            }
            Err(reason) => json!({ "dataId": null, "description": reason }),
        })
    }
}
