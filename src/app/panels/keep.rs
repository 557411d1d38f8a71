//! Keeps the run so far, as a recording or as a test.

use crate::diagnostic::{Diagnostic, Problem};
use crate::level::paths;
use crate::project::{Notice, Session, create_file, root_among};
use crate::runtime::recording::ENDING;
use crate::testing::capture::Capture;
use std::thread::JoinHandle;

#[derive(Default)]
pub struct Keeper {
    writing: Option<JoinHandle<Result<Vec<Notice>, Diagnostic>>>,
}

/// Such as `tests/moon-2.test.lua`: the first free name, in a folder at the project's root.
fn free_path(level: &str, folder: &str, ending: &str) -> String {
    let root = root_among(level, &[]);
    let name = paths::file_name(level).trim_end_matches(".ron");
    let mut candidates = (1..).map(|number| paths::join(&root, &format!("{folder}/{name}-{number}{ending}")));
    candidates.find(|path| std::fs::symlink_metadata(path).is_err()).unwrap_or_default()
}

pub fn save_recording(session: &mut Session, notices: &mut Vec<Notice>) {
    let path = free_path(&session.path(), "recordings", ENDING);
    notices.push(match session.save_recording(&path) {
        Ok(()) => Notice::Remark(format!("saved the recording {path}")),
        Err(problem) => Notice::Diagnostic(Diagnostic::from(problem).warning()),
    });
}

impl Keeper {
    pub fn is_busy(&self) -> bool {
        self.writing.is_some()
    }

    /// The run is played twice more to make it, so that is done on another thread.
    pub fn save_test(&mut self, session: &mut Session, notices: &mut Vec<Notice>) {
        if self.is_busy() {
            return;
        }
        let started = Capture::of(session).and_then(|capture| {
            let write = move || {
                let path = free_path(capture.level(), "tests", ".test.lua");
                let test = capture.to_test(&path)?;
                create_file(&path, test.text.as_bytes())?;
                let saved = [vec![format!("saved the test {path}, which passes")], test.remarks].concat();
                Ok(vec![Notice::Remark(saved.join("\n"))])
            };
            let thread = std::thread::Builder::new().stack_size(crate::script::STACK).spawn(write);
            thread.map_err(|error| Problem::new(format!("cannot start writing: {error}"), "try again").into())
        });
        self.writing = started.map_err(|error| notices.push(Notice::Diagnostic(error.warning()))).ok();
    }

    pub fn poll(&mut self, waits: bool, notices: &mut Vec<Notice>) {
        if let Some(thread) = self.writing.take_if(|thread| waits || thread.is_finished()) {
            let fault = || Err(Problem::new("the test could not be written", "this is a fault in Plumb").into());
            let result = thread.join().unwrap_or_else(|_| fault());
            notices.extend(result.unwrap_or_else(|error| vec![Notice::Diagnostic(error.warning())]));
        }
    }
}
