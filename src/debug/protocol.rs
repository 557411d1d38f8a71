//! The protocol's messages, in and out.

use crate::diagnostic::Diagnostic;
use crate::level::paths;
use crate::lsp::{positions, transport};
use crate::project::absolute;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::io::{BufRead, Write};

/// A run has one thread.
pub const THREAD: u64 = 1;

pub struct Request {
    pub seq: i64,
    pub command: String,
    pub arguments: Value,
}

/// A response's body, or why the request failed.
pub type Reply = Result<Value, String>;

impl Request {
    /// The next request, or what is wrong with a message that is none. `None` at the end of the input.
    pub fn read(input: &mut impl BufRead) -> Option<Result<Self, String>> {
        let parsed = serde_json::from_str(&transport::read_body(input)?);
        Some(parsed.map_err(|error| format!("a message is not JSON: {error}")).and_then(|mut message: Value| {
            match (message["type"].as_str(), message["seq"].as_i64(), message["command"].as_str()) {
                (Some("request"), Some(seq), Some(command)) => {
                    let command = command.to_owned();
                    let arguments = Some(message["arguments"].take()).filter(Value::is_object);
                    Ok(Self { seq, command, arguments: arguments.unwrap_or_else(|| json!({})) })
                }
                _ => Err("a message is not a request with a `seq` and a `command`".into()),
            }
        }))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        T::deserialize(&self.arguments).map_err(|error| format!("`{}` has a bad argument: {error}", self.command))
    }
}

/// The editor.
pub struct Client {
    output: transport::Client,
    sent: u64,
    /// What it calls the first line, and the first column.
    pub first_line: usize,
    pub first_column: usize,
    uses_uris: bool,
    pub shows_types: bool,
}

impl Client {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        let output = transport::Client::new(output);
        Self { output, sent: 0, first_line: 1, first_column: 1, uses_uris: false, shows_types: false }
    }

    /// Takes what the editor says of itself in `initialize`.
    pub fn initialize(&mut self, arguments: &Value) -> Result<(), String> {
        self.uses_uris = match arguments["pathFormat"].as_str() {
            None | Some("path") => false,
            Some("uri") => true,
            Some(other) => return Err(format!("`pathFormat` is `path` or `uri`, and not `{other}`")),
        };
        self.first_line = usize::from(arguments["linesStartAt1"] != false);
        self.first_column = usize::from(arguments["columnsStartAt1"] != false);
        self.shows_types = arguments["supportsVariableType"] == true;
        Ok(())
    }

    fn send(&mut self, mut message: Value) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        self.output.send_json(&message);
    }

    pub fn respond(&mut self, request: &Request, reply: Reply) {
        let mut response = json!({
            "type": "response", "request_seq": request.seq, "command": request.command, "success": reply.is_ok(),
        });
        match reply {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(message) => {
                // An editor need not show `message`. Braces in `format` would stand for variables.
                let is_fatal = matches!(request.command.as_str(), "initialize" | "launch" | "attach");
                let error =
                    json!({ "id": 1, "format": "{reason}", "variables": { "reason": message }, "showUser": is_fatal });
                response["body"] = json!({ "error": error });
                response["message"] = message.into();
            }
        }
        self.send(response);
    }

    pub fn event(&mut self, event: &str, body: Value) {
        self.send(json!({ "type": "event", "event": event, "body": body }));
    }

    /// One line for the editor's console. `category` is the protocol's.
    pub fn output(&mut self, category: &str, text: &str, place: Option<(&str, usize)>) {
        let mut body = json!({ "category": category, "output": format!("{text}\n") });
        if let Some((file, line)) = place {
            (body["source"], body["line"]) = (self.source(file), self.line(line).into());
        }
        self.event("output", body);
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let place = diagnostic.span.as_ref().map(|span| (span.source.path.as_str(), span.line()));
        self.output("stderr", &diagnostic.render(false), place);
    }

    /// From our count to its own.
    pub fn line(&self, line: usize) -> usize {
        (line + self.first_line).saturating_sub(1)
    }

    pub fn source(&self, file: &str) -> Value {
        let whole = absolute(file);
        let native: std::path::PathBuf = std::path::Path::new(&whole).components().collect();
        let path = if self.uses_uris { positions::uri_of(&whole) } else { native.to_string_lossy().into_owned() };
        json!({ "name": paths::file_name(file), "path": path })
    }

    /// `None` for a source that is no file.
    pub fn path_of(&self, source: &Value) -> Option<String> {
        let text = source["path"].as_str()?;
        if self.uses_uris { positions::path_of(text) } else { Some(text.into()) }
    }
}

pub fn in_one_line(diagnostic: &Diagnostic) -> String {
    if diagnostic.hint.is_empty() {
        diagnostic.message.clone()
    } else {
        format!("{}: {}", diagnostic.message, diagnostic.hint)
    }
}
