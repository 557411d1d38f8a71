//! "Did you mean" as an edit.

use crate::diagnostic::Span;
use serde_json::Value;
use std::ops::Range;

#[derive(PartialEq)]
pub struct Fix {
    pub range: Value,
    pub text: String,
}

/// A span may be a whole level, and what is meant is near its start.
const LONGEST_SEARCHED: usize = 400;

/// The part of a span to replace, and with what. A span may be a list or a path, so the part most like `meant` is taken.
pub fn correction(span: &Span, meant: &str) -> Option<(Range<usize>, String)> {
    let text = &span.text()[..span.text().floor_char_boundary(LONGEST_SEARCHED)];
    let ways_to_cut: [fn(char) -> bool; 3] = [
        |letter| letter == '"',
        |letter| "\"/\\".contains(letter),
        |letter| !letter.is_alphanumeric() && letter != '_',
    ];
    let parts =
        ways_to_cut.into_iter().flat_map(|cut| text.split(cut)).filter(|part| !part.is_empty() && *part != meant);
    let wrong = parts.min_by_key(|part| strsim::osa_distance(&part.to_lowercase(), &meant.to_lowercase()))?;
    let start = span.range.start + (wrong.as_ptr().addr() - text.as_ptr().addr());
    let spelt = if meant.contains(['"', '\\']) { meant.escape_debug().to_string() } else { meant.into() };
    Some((start..start + wrong.len(), spelt))
}
