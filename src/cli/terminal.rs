//! Writing to the terminal. Results go to standard output, and everything about them to standard error.

use crate::diagnostic::{Diagnostic, Problem, printable, printable_json};
use crate::project::Notice;
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static HAS_LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Reports the first failure to write to standard output. A reader that has gone, as `head` does, is not one.
pub fn note_written(result: std::io::Result<()>) {
    if let Err(error) = result
        && error.kind() != ErrorKind::BrokenPipe
        && !HAS_LOST_OUTPUT.swap(true, Ordering::Relaxed)
    {
        diagnostic(&Problem::new(format!("cannot write to standard output: {error}"), "is the disk full?").into());
    }
}

/// Whether some of the results could not be written, so that the command must not end as a success.
pub fn has_lost_output() -> bool {
    HAS_LOST_OUTPUT.load(Ordering::Relaxed)
}

pub fn line(text: &str) {
    note_written(writeln!(std::io::stdout(), "{}", printable(text)));
}

pub fn json(value: &serde_json::Value) {
    line(&printable_json(value));
}

/// Starts a line with a word in green or red.
pub fn verdict(word: &str, is_good: bool, rest: &str) {
    let color = if is_good { "\x1b[32m" } else { "\x1b[1;31m" };
    note_written(writeln!(anstream::stdout(), "{color}{word}\x1b[0m{}", printable(rest).replace('\n', "\\n")));
}

pub fn remark(text: &str) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

pub fn diagnostic(diagnostic: &Diagnostic) {
    let colored = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    anstream::stderr().write_all((diagnostic.render(colored) + "\n\n").as_bytes()).ok();
}

pub fn diagnostics(all: &[Diagnostic]) {
    for one in all {
        diagnostic(one);
    }
}

pub fn lines(all: &[String]) {
    for text in all {
        line(text);
    }
}

pub fn notice(notice: &Notice) {
    match notice {
        Notice::Print(text) => line(text),
        Notice::Diagnostic(it) => diagnostic(it),
        Notice::Reloaded(text) | Notice::Remark(text) => remark(text),
    }
}

/// `text` as one word of a shell command.
pub fn quoted(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "/._-=:".contains(letter));
    match (is_plain, cfg!(windows)) {
        (true, _) => text.into(),
        (_, true) => format!("\"{}\"", text.replace('"', "\"\"")),
        _ => format!("'{}'", text.replace('\'', "'\\''")),
    }
}

/// `count` of a thing, as in "1 error" or "2 errors".
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
