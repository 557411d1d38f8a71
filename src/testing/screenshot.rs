//! `t:screenshot`. Drawing is above this module in the code map, so the program hands in the function that does it.

use crate::diagnostic::Diagnostic;
use crate::runtime::Runtime;
use std::path::Path;
use std::sync::Mutex;

/// Writes a picture, and returns what there is to say about it. `None` when this machine cannot draw.
pub type Camera = fn(&Runtime, &Path) -> Option<Result<Vec<Diagnostic>, Diagnostic>>;

/// Tests run side by side, and some graphics drivers cannot.
static CAMERA: Mutex<Option<Camera>> = Mutex::new(None);

pub fn provide_camera(camera: Camera) {
    CAMERA.lock().unwrap_or_else(|it| it.into_inner()).replace(camera);
}

/// Returns the lines to print.
pub fn take(runtime: &Runtime, file: &str) -> Result<Vec<String>, Diagnostic> {
    let camera = CAMERA.lock().unwrap_or_else(|it| it.into_inner());
    let skipped = |reason| Ok(vec![format!("skipped the screenshot {file}: {reason}")]);
    match camera.map(|take| take(runtime, Path::new(file))) {
        None => skipped("this build leaves out the `window` feature"),
        Some(None) => skipped("there is no graphics adapter"),
        Some(Some(warnings)) => Ok(warnings?.iter().map(|it| format!("warning: {}", it.message)).collect()),
    }
}
