//! What a script's text says, without running it. Every answer comes from a Lua parser, and broken text gets one too.

mod depth;
mod gather;
mod outline;
#[cfg(test)]
mod tests;
mod tokens;

pub use outline::{Call, Outline, Place, Scope, Source, Value};
pub use tokens::{Word, code_only, mentions, on_one_line, string_of, tokens};

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The parser's tree takes some hundred times its text. Longer scripts are tables of data, with little to ask about.
const LONGEST_PARSED: usize = 512 << 10;
/// In bytes of text.
const MOST_REMEMBERED: usize = 4 << 20;

/// The calls, assignments and globals of a script. Every test and reload asks again, so answers are remembered.
pub fn outline(text: &str) -> Arc<Outline> {
    static KNOWN: Mutex<BTreeMap<String, Arc<Outline>>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if text.len() > LONGEST_PARSED {
        return Arc::default();
    }
    if let Some(outline) = known().get(text) {
        return outline.clone();
    }
    let outline = Arc::new(depth::with_stack_for(text, || gather::outline(text)).unwrap_or_default());
    let mut known = known();
    if known.keys().map(String::len).sum::<usize>() > MOST_REMEMBERED {
        known.clear();
    }
    known.insert(text.into(), outline.clone());
    outline
}
