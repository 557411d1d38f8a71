//! What a script's text says, without running it. Every answer comes from a Lua parser, and broken text gets one too.

mod depth;
mod gather;
mod literals;
mod outline;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
pub mod waits;

pub use literals::{Literal, LiteralKind, literal_calls};
pub use outline::{Call, Outline, Place, Scope, Source, Use, Value};
pub use statements::StatementLines;
pub use tokens::{Word, code_only, mentions, on_one_line, string_of, tokens};

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The parser's tree takes some hundred times its text. Longer scripts are tables of data, with little to ask about.
const LONGEST_PARSED: usize = 512 << 10;
/// In bytes of text.
const MOST_REMEMBERED: usize = 4 << 20;

/// Every test and reload asks about the same texts again, so answers are remembered.
type Known<T> = Mutex<BTreeMap<String, T>>;

fn remembered<T: Clone>(known: &Known<T>, text: &str, work_out: impl FnOnce() -> T) -> T {
    let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(answer) = known().get(text) {
        return answer.clone();
    }
    let (answer, mut known) = (work_out(), known());
    if known.keys().map(String::len).sum::<usize>() > MOST_REMEMBERED {
        known.clear();
    }
    known.insert(text.into(), answer.clone());
    answer
}

/// The calls, assignments and globals of a script.
pub fn outline(text: &str) -> Arc<Outline> {
    static KNOWN: Known<Arc<Outline>> = Mutex::new(BTreeMap::new());
    if text.len() > LONGEST_PARSED {
        return Arc::default();
    }
    remembered(&KNOWN, text, || Arc::new(depth::with_stack_for(text, || gather::outline(text)).unwrap_or_default()))
}

/// A script with each function that waits made one that can be entered at any wait. `None` if there is none.
pub fn with_waits_rewritten(text: &str) -> Option<Arc<waits::Rewritten>> {
    static KNOWN: Known<Option<Arc<waits::Rewritten>>> = Mutex::new(BTreeMap::new());
    if text.len() > LONGEST_PARSED || !text.contains("wait") {
        return None;
    }
    remembered(&KNOWN, text, || waits::rewrite(text).map(Arc::new))
}
