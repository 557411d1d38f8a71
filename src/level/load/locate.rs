//! Points a problem with a key at the text that gave it.

use super::syntax;
use crate::diagnostic::{Diagnostic, Problem, Span};

/// Trees are large and errors are rare, so the text is parsed again rather than kept.
pub fn locate(origins: &[Span], problem: Problem) -> Diagnostic {
    let path: Vec<&str> = problem.path.split('.').collect();
    let mut best = (origins[0].clone(), 0);
    for origin in origins {
        let Ok(root) = syntax::parse_span(origin) else { continue };
        let (node, depth) = root.descend(&path);
        if depth > best.1 {
            best = (origin.source.span(node.range.clone()), depth);
        }
    }
    problem.at(best.0)
}
