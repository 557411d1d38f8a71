//! Showing a line of a level in the designer's text editor.
//!
//! An editor that runs `plumb lsp` on the project is asked through that, which works in a terminal too. Its server holds
//! a lock on a file that is named for the project, and looks beside it for a note of the line that is wanted.

use crate::diagnostic::{Problem, Span};
use crate::digest::Digest;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Editors with a window of their own, in the order in which they are looked for, and how each is told a place.
const EDITORS: [(&[&str], &str); 6] = [
    (&["code", "codium", "cursor"], "--goto {file}:{line}:{column}"),
    (&["zed", "zeditor", "subl"], "{file}:{line}:{column}"),
    (&["kate"], "--line {line} --column {column} {file}"),
    (&["notepad++"], "-n{line} -c{column} {file}"),
    (&["gedit", "gnome-text-editor", "xed", "gvim"], "+{line} {file}"),
    (&["rustrover", "idea"], "--line {line} {file}"),
];

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub path: String,
    /// From 1.
    pub line: usize,
    /// From the start of the line, as the protocol counts.
    pub utf16_offset: usize,
}

/// The lock for a folder. Its note has the same name, with another ending.
fn lock_path(folder: &Path) -> Option<PathBuf> {
    let name = Digest::default().text(&fs::canonicalize(folder).ok()?.to_string_lossy()).finish();
    Some(dirs::cache_dir()?.join(format!("plumb/editors/{name:016x}.lock")))
}

/// A language server's side.
pub struct Listener {
    _lock: File,
    note: PathBuf,
}

impl Listener {
    pub fn new(folder: &str) -> Option<Self> {
        let path = lock_path(Path::new(folder))?;
        fs::create_dir_all(path.parent()?).ok()?;
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(&path).ok()?;
        lock.lock_shared().ok()?;
        let note = path.with_extension("line");
        fs::remove_file(&note).ok();
        Some(Self { _lock: lock, note })
    }

    /// Of two editors on one project, the first to remove the note shows the line.
    pub fn wanted(&self) -> Option<Wanted> {
        let wanted = serde_json::from_slice(&fs::read(&self.note).ok()?).ok()?;
        fs::remove_file(&self.note).ok().map(|()| wanted)
    }
}

/// Returns at once. `PLUMB_EDITOR` comes first, then an editor that has the project open, then any that is known.
pub fn open_line(span: &Span) -> Result<(), Problem> {
    let file = std::path::absolute(&span.source.path).ok().filter(|file| file.is_file()).ok_or_else(|| {
        Problem::new(format!("`{}` is not on the disk", span.source.path), "`plumb new --tour` makes a copy to edit")
    })?;
    let hint = "set PLUMB_EDITOR to a command, as in `code --goto {file}:{line}:{column}`";
    if let Some(command) = std::env::var("PLUMB_EDITOR").ok().filter(|it| !it.trim().is_empty()) {
        return start(&words_of(&command), &file, span)
            .map_err(|error| Problem::new(format!("cannot run `{command}`: {error}"), hint));
    }
    if ask_listener(&file, span).is_some() {
        return Ok(());
    }
    let preferred =
        ["VISUAL", "EDITOR"].into_iter().filter_map(|name| words_of(&std::env::var(name).ok()?).into_iter().next());
    let known = EDITORS.iter().flat_map(|(names, _)| *names).map(|name| name.to_string());
    let mut commands = preferred.chain(known).filter_map(|program| {
        let name = Path::new(&program).file_stem()?.to_str()?.to_lowercase();
        let (_, arguments) = EDITORS.iter().find(|(names, _)| names.contains(&name.as_str()))?;
        Some([vec![program], words_of(arguments)].concat())
    });
    let has_started = commands.any(|command| start(&command, &file, span).is_ok());
    has_started.then_some(()).ok_or_else(|| Problem::new("no text editor was found", hint))
}

fn ask_listener(file: &Path, span: &Span) -> Option<()> {
    let is_held =
        |lock: &PathBuf| File::open(lock).is_ok_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)));
    let path = crate::project::path_text(file);
    let lock = Path::new(&path).ancestors().filter_map(lock_path).find(is_held)?;
    let utf16_offset = span.source.text[span.line_range().start..span.range.start].encode_utf16().count();
    let note = serde_json::to_vec(&Wanted { path, line: span.line(), utf16_offset }).ok()?;
    fs::write(lock.with_extension("line"), note).ok()
}

/// Double quotes keep a word with spaces together. No shell sees it, so a file's name cannot become a command.
fn words_of(command: &str) -> Vec<String> {
    let pieces = command.split('"').enumerate();
    let words =
        pieces.flat_map(|(index, piece)| if index % 2 == 0 { piece.split_whitespace().collect() } else { vec![piece] });
    words.map(String::from).collect()
}

fn arguments(words: &[String], file: &Path, span: &Span) -> Vec<String> {
    let file_last = (!words.iter().any(|word| word.contains("{file}"))).then(|| "{file}".to_owned());
    let fill = |word: &String| {
        let numbered = word.replace("{line}", &span.line().to_string()).replace("{column}", &span.column().to_string());
        numbered.replace("{file}", &file.to_string_lossy())
    };
    words.iter().chain(&file_last).map(fill).collect()
}

fn start(command: &[String], file: &Path, span: &Span) -> std::io::Result<()> {
    let (program, words) = command.split_first().ok_or(std::io::ErrorKind::NotFound)?;
    let spawn = |program: &str| {
        Command::new(program).args(arguments(words, file, span)).stdin(Stdio::null()).stdout(Stdio::null()).spawn()
    };
    // On Windows, `code` is a batch file, which is not found without its ending.
    let mut child =
        spawn(program).or_else(|error| if cfg!(windows) { spawn(&format!("{program}.cmd")) } else { Err(error) })?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Source;

    #[test]
    fn a_files_name_stays_one_argument_whatever_it_holds() {
        let span = Source::new("", "Level(\n  é(name: 1))").span(11..12);
        let words = words_of(r#""C:\My Tools\ed.exe" --at {file}:{line}:{column}"#);
        assert_eq!(words[0], r"C:\My Tools\ed.exe");
        assert_eq!(arguments(&words[1..], Path::new("/a b; {line}.ron"), &span), ["--at", "/a b; {line}.ron:2:4"]);
        assert_eq!(arguments(&["+{line}".into()], Path::new("/a.ron"), &span), ["+2", "/a.ron"]);
    }

    #[test]
    fn an_editor_is_asked_only_while_it_has_the_project_open() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("levels/a.ron");
        let span = Source::new("", "Level(\n 😀(name: 1))").span(12..13);
        assert_eq!(ask_listener(&file, &span), None);
        let Some(listener) = Listener::new(folder.path().to_str().unwrap()) else {
            return assert!(std::env::var_os("CI").is_none(), "there is no cache folder to listen in");
        };
        assert_eq!((listener.wanted(), ask_listener(&file, &span)), (None, Some(())));
        let path = crate::project::path_text(&file);
        assert_eq!([listener.wanted(), listener.wanted()], [Some(Wanted { path, line: 2, utf16_offset: 3 }), None]);
        fs::remove_file(lock_path(folder.path()).unwrap()).ok();
    }
}
