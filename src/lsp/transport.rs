//! Messages in and out. The library's own reader ends at a bad message, and allocates whatever length it is told.

use lsp_server::{ErrorCode, Message, Notification};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// Room for the largest level, with every letter escaped.
const LONGEST_MESSAGE: u64 = 400 << 20;
const LONGEST_HEADER: u64 = 4 << 10;

/// The text of the next message. The debugger's protocol frames them alike. `None` at the end of the input.
pub fn read_body(input: &mut impl BufRead) -> Option<String> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        // After a length that was too short, the rest of that message stands before the next one's header.
        let line = String::from_utf8_lossy(&line).to_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok().filter(|it| *it <= LONGEST_MESSAGE),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(String::from_utf8_lossy(&body).into())
}

/// A message, or the error to answer it with. `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Value>> {
    let body = read_body(input)?;
    Some(serde_json::from_str(&body).map_err(|error| {
        let (id, code) = match serde_json::from_str::<Value>(&body) {
            Ok(json) => (json["id"].clone(), ErrorCode::InvalidRequest),
            Err(_) => (Value::Null, ErrorCode::ParseError),
        };
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": error.to_string() } })
    }))
}

/// The editor, as any thread writes to it. If it has gone, our input ends too, so failures are left to that.
#[derive(Clone)]
pub struct Client(Arc<Mutex<dyn Write + Send>>);

impl Client {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(output)))
    }

    fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        write(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).ok();
    }

    pub fn send(&self, message: impl Into<Message>) {
        self.write(|mut output| message.into().write(&mut output));
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(Notification { method: method.into(), params });
    }

    /// For an answer with no id, which the library has no type for.
    pub fn send_json(&self, message: &Value) {
        let text = message.to_string();
        self.write(|output| {
            write!(output, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| output.flush())
        });
    }
}
