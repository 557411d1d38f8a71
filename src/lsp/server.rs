//! The loop that takes the editor's messages and sends each to its answer.

use super::diagnostics::{Checker, Document};
use super::positions::{Lines, path_of, uri_of};
use super::question::{Abilities, Question};
use super::transport::{self, Client};
use super::workspace::Workspace;
use super::{completion, hover, navigation, outline};
use crate::open_line::Listener;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How soon a line that the game's window asks for is shown.
const LISTEN_EVERY: Duration = Duration::from_millis(150);
/// How soon a file that another program has saved is noticed. Not every editor tells us.
const RESCAN_EVERY: Duration = Duration::from_secs(2);

type Refusal = (ErrorCode, String);

/// Serves one editor until it says `exit` or goes. Returns whether it had asked for a shutdown first.
pub fn serve(mut input: impl BufRead + Send + 'static, output: impl Write + Send + 'static) -> bool {
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        std::iter::from_fn(|| transport::read(&mut input)).try_for_each(|it| sender.send(it).ok())
    });
    let mut server = Server::new(Client::new(output));
    loop {
        // Everything that has come is answered before the text is checked, so a burst of typing is checked once.
        let message = messages.try_recv().or_else(|_| {
            catch_unwind(AssertUnwindSafe(|| server.catch_up())).ok();
            messages.recv_timeout(LISTEN_EVERY)
        });
        match message {
            Err(RecvTimeoutError::Timeout) | Ok(Ok(Message::Response(_))) => {}
            Err(RecvTimeoutError::Disconnected) => return server.is_shut_down,
            Ok(Err(refusal)) => server.client.send_json(&refusal),
            Ok(Ok(Message::Notification(notice))) if notice.method == "exit" => return server.is_shut_down,
            Ok(Ok(Message::Notification(notice))) => drop(catch_unwind(AssertUnwindSafe(|| server.take(&notice)))),
            Ok(Ok(Message::Request(request))) => {
                let answer = catch_unwind(AssertUnwindSafe(|| server.answer(&request)));
                server.client.send(match answer.unwrap_or(Err((ErrorCode::InternalError, "Plumb has a bug".into()))) {
                    Ok(result) => Response { id: request.id, response_result: Ok(result) },
                    Err((code, message)) => Response::new_err(request.id, code as i32, message),
                });
            }
        }
    }
}

struct Server {
    client: Client,
    workspace: Workspace,
    checker: Checker,
    /// `None` until the editor has introduced itself.
    abilities: Option<Abilities>,
    is_shut_down: bool,
    is_checked: bool,
    last_edited: String,
    rescanned: Instant,
    /// By the top folder of each open project.
    listeners: BTreeMap<String, Option<Listener>>,
}

impl Server {
    fn new(client: Client) -> Self {
        Self {
            checker: Checker::start(client.clone()),
            client,
            workspace: Workspace::default(),
            abilities: None,
            is_shut_down: false,
            is_checked: true,
            last_edited: String::new(),
            rescanned: Instant::now(),
            listeners: BTreeMap::new(),
        }
    }

    fn take(&mut self, Notification { method, params }: &Notification) {
        match method.as_str() {
            _ if self.abilities.is_none() => return,
            "textDocument/didOpen" | "textDocument/didChange" => {
                self.last_edited = self.workspace.edit(params).unwrap_or_default();
                if let Some(live) = self.workspace.last_project_of(&self.last_edited) {
                    let (root, project) = (live.root.clone(), live.project.clone());
                    let document = Document { path: self.last_edited.clone(), root, project };
                    self.checker.begin(self.workspace.buffers.clone(), document);
                }
            }
            "textDocument/didClose" => {
                let path = params["textDocument"]["uri"].as_str().and_then(path_of);
                self.workspace.buffers.0.remove(&path.unwrap_or_default());
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.rescan(),
            _ => return,
        }
        self.is_checked = false;
    }

    fn rescan(&mut self) {
        self.workspace.rescan();
        (self.rescanned, self.is_checked) = (Instant::now(), false);
    }

    fn open_documents(&mut self) -> Vec<Document> {
        let mut paths: Vec<String> = self.workspace.buffers.0.keys().cloned().collect();
        paths.sort_by_key(|path| *path != self.last_edited);
        let document = |path: String| {
            let (live, _) = self.workspace.project_of(&path);
            Document { root: live.root.clone(), project: live.project.clone(), path }
        };
        paths.into_iter().map(document).collect()
    }

    /// Does what no message asks for.
    fn catch_up(&mut self) {
        if self.is_checked && self.rescanned.elapsed() > RESCAN_EVERY {
            self.rescan();
        }
        if !std::mem::replace(&mut self.is_checked, true) && !self.is_shut_down {
            let documents = self.open_documents();
            if self.abilities.is_some_and(|it| it.showing_documents) {
                for root in documents.iter().map(|it| &it.root).chain(&self.workspace.folders) {
                    self.listeners.entry(root.clone()).or_insert_with(|| Listener::new(root));
                }
            }
            self.checker.check(self.workspace.buffers.clone(), documents);
        }
        for wanted in self.listeners.values().flatten().filter_map(Listener::wanted) {
            let position = json!({ "line": wanted.line.saturating_sub(1), "character": wanted.utf16_offset });
            let uri = path_of(&uri_of(&wanted.path)).map(|path| self.workspace.buffers.uri(&path));
            let params = json!({ "uri": uri, "takeFocus": true, "selection": { "start": position, "end": position } });
            let id = format!("show {:?}", Instant::now());
            self.client.send(Request { id: id.into(), method: "window/showDocument".into(), params });
        }
    }

    fn answer(&mut self, Request { method, params, .. }: &Request) -> Result<Value, Refusal> {
        let abilities = match self.abilities {
            _ if self.is_shut_down => return Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            _ if method == "initialize" => return Ok(self.initialize(params)),
            None => return Err((ErrorCode::ServerNotInitialized, "send `initialize` first".into())),
            Some(abilities) => abilities,
        };
        let answer: fn(&Question) -> Result<Option<Value>, String> = match method.as_str() {
            "shutdown" => {
                self.is_shut_down = true;
                return Ok(Value::Null);
            }
            "workspace/symbol" => {
                let projects = self.open_documents().into_iter().map(|it| (it.root, it.project)).collect();
                return Ok(outline::search(&projects, &self.workspace.buffers, params["query"].as_str().unwrap_or("")));
            }
            "textDocument/codeAction" => return Ok(self.checker.fixes(&self.workspace.buffers, params).into()),
            "textDocument/completion" => |it| Ok(completion::complete(it)),
            "textDocument/hover" => |it| Ok(hover::hover(it)),
            "textDocument/definition" => |it| Ok(navigation::definition(it)),
            "textDocument/references" => |it| Ok(navigation::references(it)),
            "textDocument/prepareRename" => |it| Ok(navigation::prepare_rename(it)),
            "textDocument/rename" => navigation::rename,
            "textDocument/documentSymbol" => |it| Ok(Some(outline::symbols(it))),
            "textDocument/foldingRange" => |it| Ok(outline::folds(it)),
            "textDocument/documentColor" => |it| Ok(Some(outline::colors(it))),
            "textDocument/colorPresentation" => |it| Ok(outline::color_spellings(it)),
            _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not served"))),
        };
        let uri =
            params["textDocument"]["uri"].as_str().ok_or((ErrorCode::InvalidParams, "no document is named".into()))?;
        // A rename that missed a new file would break it.
        if method == "textDocument/rename" {
            self.rescan();
        }
        let Some(path) = path_of(uri).filter(|path| crate::level::paths::is_text(path)) else { return Ok(Value::Null) };
        let (live, buffers) = self.workspace.project_of(&path);
        let Some(file) = live.project.files.get(&path) else { return Ok(Value::Null) };
        let lines = Lines::new(&file.source.text);
        let question = Question { live, buffers, project: &live.project, file, lines, params, abilities };
        answer(&question).map(Value::from).map_err(|reason| (ErrorCode::RequestFailed, reason))
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let able = &params["capabilities"];
        self.abilities = Some(Abilities {
            snippets: able["textDocument"]["completion"]["completionItem"]["snippetSupport"] == true,
            showing_documents: able["window"]["showDocument"]["support"] == true,
        });
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        self.workspace.folders = folders.chain([&params["rootUri"]]).filter_map(|uri| path_of(uri.as_str()?)).collect();
        self.is_checked = false;
        json!({
            "serverInfo": { "name": "plumb", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": ["\"", "/", "."] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "foldingRangeProvider": true,
                "colorProvider": true,
            },
        })
    }
}
