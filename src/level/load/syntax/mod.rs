//! RON text as a tree in which every value knows its place.
//!
//! The `ron` crate keeps no places and stops at the first mistake, so it reads only escapes here. A test holds all
//! the rest to what it reads.

mod faults;
mod parser;
mod scalars;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

pub use faults::{DECIMAL_COMMA_HINT, bad_escape, has_decimal_comma};
pub use parser::{Parsed, parse as parse_despite_errors};
pub use tokens::{Sort, Tokens};
pub use tree::{Entry, Form, Node};

use crate::diagnostic::{Diagnostic, Source, Span};
use std::sync::Arc;

pub fn parse(source: &Arc<Source>) -> Result<Node, Diagnostic> {
    parse_span(&source.span(0..source.text.len()))
}

/// Ranges in the result count from the start of the file, not of the span.
pub fn parse_span(span: &Span) -> Result<Node, Diagnostic> {
    let Parsed { root, errors, .. } = parse_despite_errors(span);
    errors.into_iter().next().map_or(Ok(root), Err)
}
