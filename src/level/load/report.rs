//! What is found wrong while a level is read.

use crate::diagnostic::{Diagnostic, Source, Span};
use std::ops::Range;
use std::sync::Arc;

/// More than this is noise, and each costs a search of the text.
const MOST_REPORTED: usize = 100;

#[derive(Default)]
pub struct Report {
    found: Vec<Diagnostic>,
    /// Lines with a syntax error. Anything else that seems wrong with them may only follow from it.
    broken_lines: Vec<(Arc<Source>, Range<usize>)>,
    /// How much has been left out for that reason. It counts toward the limit, since it costs as much.
    left_out: usize,
}

impl Report {
    pub fn add(&mut self, diagnostic: impl FnOnce() -> Diagnostic) {
        if self.found.iter().filter(|known| known.is_error).count() + self.left_out < MOST_REPORTED {
            let diagnostic = diagnostic();
            // A slip in a prefab is one error, however many entities use it.
            let same = |known: &Diagnostic| {
                let place =
                    |it: &Diagnostic| it.span.as_ref().map(|span| (Arc::as_ptr(&span.source), span.range.clone()));
                known.message == diagnostic.message && place(known) == place(&diagnostic)
            };
            if diagnostic.span.as_ref().is_some_and(|span| self.is_broken(&span.source, &span.range)) {
                self.left_out += 1;
            } else if (diagnostic.is_error || self.found.len() < MOST_REPORTED) && !self.found.iter().any(same) {
                self.found.push(diagnostic);
            }
        }
    }

    pub fn add_syntax_errors(&mut self, source: &Arc<Source>, errors: Vec<Diagnostic>, lines: Vec<Range<usize>>) {
        for error in errors {
            self.add(|| error);
        }
        self.broken_lines.extend(lines.into_iter().map(|line| (source.clone(), line)));
    }

    /// Whether a range touches a line with a syntax error.
    pub fn is_broken(&self, source: &Arc<Source>, range: &Range<usize>) -> bool {
        let mut lines = self.broken_lines.iter().filter(|(own, _)| Arc::ptr_eq(own, source));
        lines.any(|(_, line)| line.start <= range.end && range.start <= line.end)
    }

    pub fn has_error_in(&self, whole: &Span) -> bool {
        let mut spans = self.found.iter().filter(|it| it.is_error).filter_map(|it| it.span.as_ref());
        self.is_broken(&whole.source, &whole.range)
            || spans.any(|span| span.source.path == whole.source.path && whole.range.contains(&span.range.start))
    }

    pub fn has_errors(&self) -> bool {
        self.found.iter().any(|diagnostic| diagnostic.is_error)
    }

    /// By file, and then by place.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_cached_key(|it| it.span.as_ref().map(|span| (span.source.path.clone(), span.range.start)));
        self.found
    }
}
