//! Writing to the terminal. Results go to standard output, and everything about them to standard error.

use crate::diagnostic::{Diagnostic, printable};
use crate::project::Notice;
use std::io::{IsTerminal, Write};

fn wants_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A reader that has gone, as `head` does, is no reason to panic.
pub fn line(text: &str) {
    writeln!(std::io::stdout(), "{}", printable(text)).ok();
}

/// Starts a line with a word in green or red.
pub fn verdict(word: &str, is_good: bool, rest: &str) {
    let (on, off) = if wants_color(&std::io::stdout()) {
        (if is_good { "\x1b[32m" } else { "\x1b[1;31m" }, "\x1b[0m")
    } else {
        ("", "")
    };
    writeln!(std::io::stdout(), "{on}{word}{off}{}", printable(rest).replace('\n', "\\n")).ok();
}

pub fn remark(text: &str) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

pub fn diagnostic(diagnostic: &Diagnostic) {
    writeln!(std::io::stderr(), "{}\n", diagnostic.render(wants_color(&std::io::stderr()))).ok();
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
