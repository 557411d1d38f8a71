//! Talks to the real `plumb lsp`, as an editor does.

// The tests and the benchmark each use their own part of this.
#![allow(dead_code)]

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    folder: PathBuf,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    count: i32,
    /// The version that each open file has reached, by URI.
    versions: BTreeMap<String, i32>,
    /// The last that was published for each URI.
    published: BTreeMap<String, Value>,
}

impl Client {
    pub fn start(folder: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            // An answer with no id is passed over, since the library has no type for it.
            std::iter::from_fn(|| Message::read(&mut output).transpose())
                .flatten()
                .try_for_each(|it| sender.send(it).ok())
        });
        let (versions, published) = Default::default();
        let mut client = Self { folder: folder.into(), server, input, messages, count: 0, versions, published };
        let able = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
        client.request("initialize", json!({ "rootUri": client.uri(""), "capabilities": able })).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b' ').add(b'%');
        let path = self.folder.join(name).to_string_lossy().replace('\\', "/");
        let escaped = percent_encoding::utf8_percent_encode(&path, ESCAPED).to_string();
        format!("file:///{}", escaped.trim_start_matches('/'))
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification { method: method.into(), params }).write(&mut self.input).unwrap();
    }

    fn receive(&mut self) -> Option<Response> {
        match self.messages.recv_timeout(PATIENCE).expect("the server has ended, or does not answer") {
            Message::Response(response) => return Some(response),
            Message::Notification(notice) => {
                drop(self.published.insert(notice.params["uri"].as_str()?.into(), notice.params))
            }
            Message::Request(_) => {}
        }
        None
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.count += 1;
        Message::from(Request { id: self.count.into(), method: method.into(), params }).write(&mut self.input).unwrap();
        loop {
            if let Some(response) = self.receive().filter(|response| response.id == self.count.into()) {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// A request of `textDocument/` about a file. `params` has whatever else it takes.
    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Result<Value, String> {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Opens a file with this text, or gives it this text if it is open.
    pub fn set(&mut self, name: &str, text: &str) {
        let uri = self.uri(name);
        if self.versions.contains_key(&uri) {
            return self.change(name, json!({ "text": text }));
        }
        self.versions.insert(uri.clone(), 1);
        self.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "version": 1, "text": text } }));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        let uri = self.uri(name);
        let version = *self.versions.entry(uri.clone()).and_modify(|version| *version += 1).or_default();
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [change] });
        self.notify("textDocument/didChange", params);
    }

    /// Waits until the messages for a file's newest text have come, and are as wanted.
    pub fn messages_when(&mut self, name: &str, is_wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let uri = self.uri(name);
        loop {
            let newest = self.published.get(&uri).filter(|it| it["version"] == json!(self.versions.get(&uri)));
            if let Some(messages) = newest.and_then(|it| it["diagnostics"].as_array()).filter(|it| is_wanted(it)) {
                return messages.clone();
            }
            self.receive();
        }
    }

    pub fn messages(&mut self, name: &str) -> Vec<Value> {
        self.messages_when(name, |_| true)
    }

    /// Its exit status.
    pub fn end(mut self) -> Option<i32> {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

/// The protocol's position of a place in some text, counted here on our own.
pub fn position(text: &str, offset: usize) -> Value {
    let before = text[..offset].replace("\r\n", "\n");
    let line = before.rsplit(['\r', '\n']).next().unwrap();
    json!({ "line": before.matches(['\r', '\n']).count(), "character": line.encode_utf16().count() })
}
