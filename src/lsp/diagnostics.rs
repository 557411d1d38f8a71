//! The messages of `check` for the open files, found on a thread of their own so that a slow mesh delays no answer.

use super::buffers::{Buffers, LiveAssets};
use super::fixes::{self, Fix};
use super::positions::{Lines, path_of};
use super::transport::Client;
use super::workspace::LONGEST_FOLLOWED;
use crate::checking::{check_file, check_literals};
use crate::diagnostic::{Diagnostic, Problem, Source, printable};
use crate::level::paths::is_lua;
use crate::names::{LevelText, Project, Stage};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

/// An open file.
pub struct Document {
    pub path: String,
    /// The top folder of its project.
    pub root: String,
    pub project: Arc<Project>,
}

struct Job {
    buffers: Buffers,
    /// The last to be edited is first.
    documents: Vec<Document>,
    /// The projects are out of date, so nothing is published. What is found is kept for the job that follows.
    is_head_start: bool,
}

/// What the editor has been told of a file.
#[derive(Default, PartialEq)]
struct Told {
    /// Of the text that it is about, if that is open.
    serial: Option<u64>,
    messages: Vec<(Value, Option<Fix>)>,
}

type AllTold = Arc<Mutex<BTreeMap<String, Told>>>;

pub struct Checker {
    jobs: Sender<Job>,
    told: AllTold,
}

impl Checker {
    pub fn start(client: Client) -> Self {
        let ((jobs, waiting), told) = (mpsc::channel(), AllTold::default());
        let worker = Worker { client, told: told.clone(), checked: BTreeMap::new(), named_in_lua: BTreeMap::new() };
        let thread = std::thread::Builder::new().stack_size(crate::script::STACK);
        thread.spawn(move || worker.run(&waiting)).expect("a thread can be started");
        Self { jobs, told }
    }

    pub fn check(&self, buffers: Buffers, documents: Vec<Document>) {
        self.jobs.send(Job { buffers, documents, is_head_start: false }).ok();
    }

    /// Starts checking a file that has just changed, while its names are still being read.
    pub fn begin(&self, buffers: Buffers, document: Document) {
        self.jobs.send(Job { buffers, documents: vec![document], is_head_start: true }).ok();
    }

    /// The quick fixes on the lines that a request names, unless the text has changed since they were found.
    pub fn fixes(&self, buffers: &Buffers, params: &Value) -> Option<Value> {
        let uri = params["textDocument"]["uri"].as_str()?;
        let (path, told) = (path_of(uri)?, self.told.lock().unwrap_or_else(PoisonError::into_inner));
        let told = told.get(&path).filter(|told| told.serial == buffers.0.get(&path).map(|it| it.serial));
        let line = |range: &Value, end: &str| range[end]["line"].as_u64();
        let lines = line(&params["range"], "start")..=line(&params["range"], "end");
        let near =
            told.iter().flat_map(|told| &told.messages).filter(|it| lines.contains(&line(&it.0["range"], "start")));
        let action = |(message, fix): &(Value, Option<Fix>)| {
            let Fix { range, text } = fix.as_ref()?;
            let edit = json!({ "changes": { uri: [{ "range": range, "newText": text }] } });
            let title = format!("Change to `{text}`");
            Some(
                json!({ "title": title, "kind": "quickfix", "isPreferred": true, "diagnostics": [message], "edit": edit }),
            )
        };
        Some(near.filter_map(action).collect())
    }
}

/// What was last found in a level or a test, and the files that it came from.
struct Checked {
    assets: LiveAssets,
    found: Option<Vec<Diagnostic>>,
}

struct Worker {
    client: Client,
    told: AllTold,
    checked: BTreeMap<String, Checked>,
    /// The files that scripts name, for each project.
    named_in_lua: BTreeMap<String, LiveAssets>,
}

impl Worker {
    fn run(mut self, waiting: &Receiver<Job>) {
        let mut newer = None;
        while let Some(job) = newer.take().or_else(|| waiting.recv().ok()) {
            let job = waiting.try_iter().last().unwrap_or(job);
            let subjects: Vec<BTreeSet<String>> = job.documents.iter().map(subjects_of).collect();
            if job.is_head_start {
                for subject in &subjects[0] {
                    self.check(subject, &job.documents[0].root, &job.buffers);
                }
                continue;
            }
            self.checked.retain(|path, _| subjects.iter().any(|it| it.contains(path)));
            self.named_in_lua.retain(|root, _| job.documents.iter().any(|it| it.root == *root));
            for (index, (document, own)) in job.documents.iter().zip(&subjects).enumerate() {
                for subject in own {
                    self.check(subject, &document.root, &job.buffers);
                }
                // The file that is being typed in does not wait for the others.
                if index == 0 && subjects.len() > 1 {
                    self.publish(&job, &subjects[..1]);
                }
                newer = waiting.try_iter().last();
                if newer.is_some() {
                    break;
                }
            }
            if newer.is_none() || subjects.len() == 1 {
                self.publish(&job, &subjects);
            }
        }
    }

    fn check(&mut self, path: &str, root: &str, buffers: &Buffers) {
        let new = || Checked { assets: LiveAssets::new(root), found: None };
        let Checked { assets, found } = self.checked.entry(path.into()).or_insert_with(new);
        if assets.refresh(buffers).is_empty() && found.is_some() {
            return;
        }
        let at_top = |message: String, hint: &str| {
            vec![Problem::new(message, hint).at(Source::new(path, "").span(0..0)).warning()]
        };
        let is_too_long = assets.assets.bytes(path).is_ok_and(|bytes| bytes.len() > LONGEST_FOLLOWED);
        *found = Some(if is_too_long {
            at_top(
                format!("this is larger than {} MB, and is not checked as you type", LONGEST_FOLLOWED >> 20),
                "run `plumb check`",
            )
        } else {
            let checked = catch_unwind(AssertUnwindSafe(|| check_file(&assets.assets, path, &[]).found));
            checked.unwrap_or_else(|_| at_top("checking this met a bug in Plumb".into(), "`plumb check` shows it"))
        });
    }

    /// Tells the editor of the first documents, as many as have `subjects`. If that is all, of closed files too.
    fn publish(&mut self, job: &Job, subjects: &[BTreeSet<String>]) {
        let mut found = BTreeMap::<String, Vec<Diagnostic>>::new();
        let mut scripts = BTreeMap::new();
        for (document, subjects) in job.documents.iter().zip(subjects) {
            found.entry(document.path.clone()).or_default();
            for (subject, checked) in subjects.iter().filter_map(|it| Some((it, self.checked.get(it)?))) {
                for diagnostic in checked.found.iter().flatten() {
                    let (path, diagnostic) =
                        placed(diagnostic.clone().seen_from(&document.root), subject, &checked.assets);
                    add(&mut found, path, diagnostic);
                }
            }
            let stages: Vec<&Stage> =
                document.project.stages.iter().filter(|it| subjects.contains(it.path())).collect();
            let run = stages.iter().flat_map(|stage| &stage.scripts).chain(subjects).chain([&document.path]);
            scripts
                .extend(run.filter(|path| is_lua(path) && !subjects.is_empty()).map(|path| (path.clone(), document)));
        }
        for (path, Document { root, project, .. }) in scripts {
            let named = self.named_in_lua.entry(root.clone()).or_insert_with(|| LiveAssets::new(root));
            named.refresh(&job.buffers);
            let literals =
                project.files.get(&path).map_or(Vec::new(), |file| check_literals(project, file, &named.assets));
            for diagnostic in literals {
                add(&mut found, path.clone(), diagnostic.seen_from(root));
            }
        }

        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        if subjects.len() < job.documents.len() {
            found.retain(|path, _| *path == job.documents[0].path);
        } else {
            for path in told.keys() {
                found.entry(path.clone()).or_default();
            }
        }
        for (path, diagnostics) in found {
            let buffer = job.buffers.0.get(&path);
            let now = Told { serial: buffer.map(|it| it.serial), messages: to_protocol(&diagnostics) };
            if *told.get(&path).unwrap_or(&Told::default()) != now {
                let messages: Vec<&Value> = now.messages.iter().map(|(message, _)| message).collect();
                let mut params = json!({ "uri": job.buffers.uri(&path), "diagnostics": messages });
                if let Some(buffer) = buffer {
                    params["version"] = buffer.version.into();
                }
                self.client.notify("textDocument/publishDiagnostics", params);
                told.insert(path, now);
            }
        }
    }
}

/// Several checks may find the same thing.
fn add(found: &mut BTreeMap<String, Vec<Diagnostic>>, path: String, diagnostic: Diagnostic) {
    let known = found.entry(path).or_default();
    if !known.contains(&diagnostic) {
        known.push(diagnostic);
    }
}

/// The levels and tests whose check covers a file. As for the command, an included level is checked where it is included.
fn subjects_of(Document { path, root, project }: &Document) -> BTreeSet<String> {
    let itself = BTreeSet::from([path.clone()]);
    if project.files.get(path).is_none_or(|file| file.is_test()) {
        return itself;
    }
    if !project.files.values().flat_map(|file| &file.levels).any(LevelText::is_ours) {
        return BTreeSet::new();
    }
    let includes = |stage: &Stage, path: &str| stage.levels[1..].iter().any(|(file, _)| file.path() == path);
    let is_outermost = |stage: &Stage| {
        let mut others = project.stages.iter().filter(|other| !is_lua(other.path()));
        stage.levels[0].0.levels[0].is_project
            || !others.any(|other| includes(other, stage.path()) && !includes(stage, other.path()))
    };
    let mut subjects = BTreeSet::new();
    for stage in project.stages_of(path, (!is_lua(path)).then_some(0)) {
        if stage.tests.contains(path) {
            let tests = stage.tests.iter().filter(|it| project.files.get(*it).is_some_and(|file| file.is_test()));
            subjects.extend(tests.filter(|test| project.with_required(test).contains(path)).cloned());
        } else if !is_lua(stage.path()) && is_outermost(stage) {
            subjects.insert(stage.path().into());
        }
    }
    // An editor's own settings are Lua too.
    let is_hidden = is_lua(path) && path.strip_prefix(root).is_some_and(|inner| inner.contains("/."));
    if subjects.is_empty() && !is_hidden { itself } else { subjects }
}

/// The file to show a message in. One with no place in a real file goes to the top of what was checked.
fn placed(diagnostic: Diagnostic, subject: &str, assets: &LiveAssets) -> (String, Diagnostic) {
    match diagnostic.span.as_ref().map(|span| span.source.path.clone()) {
        Some(path) if assets.has_read(&path) => (path, diagnostic),
        _ => (subject.into(), Diagnostic { span: None, ..diagnostic }),
    }
}

fn to_protocol(diagnostics: &[Diagnostic]) -> Vec<(Value, Option<Fix>)> {
    let mut lines = BTreeMap::new();
    let mut messages = Vec::new();
    for diagnostic in diagnostics {
        let (mut range, mut fix) = (Lines::new("").range(&(0..0)), None);
        if let Some(span) = &diagnostic.span {
            let lines = lines.entry(Arc::as_ptr(&span.source)).or_insert_with(|| Lines::new(&span.source.text));
            let in_file = |range: &std::ops::Range<usize>| {
                let mut range = lines.range(range);
                for end in ["start", "end"] {
                    range[end]["line"] =
                        range[end]["line"].as_u64().map(|it| it + span.source.first_line as u64 - 1).into();
                }
                range
            };
            range = in_file(&(span.range.start..span.range.end.min(span.line_range().end)));
            let correction = diagnostic.replacement.as_ref().and_then(|meant| fixes::correction(span, meant));
            fix = correction.map(|(range, text)| Fix { range: in_file(&range), text });
        }
        let parts = [&diagnostic.message, &diagnostic.hint].into_iter().chain(&diagnostic.notes);
        let text = parts.filter(|part| !part.is_empty()).map(|part| printable(part)).collect::<Vec<_>>().join("\n");
        let severity = if diagnostic.is_error { 1 } else { 2 };
        messages.push((json!({ "range": range, "severity": severity, "source": "plumb", "message": text }), fix));
    }
    messages
}
