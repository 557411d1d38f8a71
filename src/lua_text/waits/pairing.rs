//! Finds, after a save, which of a function's new waits each old one has become.

use super::TaskFunction;
use super::output::Output;
use super::scopes::span;
use crate::lua_text::tokens::tokens;
use full_moon::ast::{self, Block};
use full_moon::tokenizer::TokenType;
use full_moon::visitors::Visitor;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use std::collections::BTreeSet;

/// A statement's tokens, up to where the next statement starts or a wait ends.
pub struct Step {
    text: String,
    /// The same, with every number and string alike.
    shape: String,
    /// The number of the wait that it ends with.
    wait: Option<usize>,
}

fn is_value(token: &TokenType) -> bool {
    matches!(token, TokenType::Number { .. } | TokenType::StringLiteral { .. })
}

pub fn is_literal(text: &str) -> bool {
    let mut all = tokens(text).flatten().filter(|token| !matches!(token.token_type(), TokenType::Eof));
    matches!(text, "nil" | "true" | "false")
        || (all.next().is_some_and(|it| is_value(it.token_type())) && all.next().is_none())
}

pub fn steps(output: &Output, body: &Block) -> Vec<Step> {
    struct Bounds(BTreeSet<usize>);
    impl Visitor for Bounds {
        fn visit_stmt(&mut self, statement: &ast::Stmt) {
            self.0.extend([span(statement).start, span(statement).end]);
        }
    }
    let range = span(body);
    let mut bounds = Bounds(output.scopes.waits.range(range.start..=range.end).map(|(end, _)| *end).collect());
    full_moon::visitors::Visit::visit(body, &mut bounds);
    bounds.0.extend([range.start, range.end]);
    let step = |(&start, &end): (&usize, &usize)| {
        let words = tokens(&output.source[start..end]).flatten().filter(|token| !token.token_type().is_trivia());
        let (text, shape): (String, String) = words
            .map(|token| {
                (
                    token.to_string() + " ",
                    if is_value(token.token_type()) { "0 ".into() } else { token.to_string() + " " },
                )
            })
            .unzip();
        let wait = output.scopes.waits.contains_key(&end).then(|| output.last_wait(end));
        (wait.is_some() || !text.trim().is_empty()).then_some(Step { text, shape, wait })
    };
    bounds.0.iter().zip(bounds.0.iter().skip(1)).filter_map(step).collect()
}

/// The number of the wait in `new` that the one in `old` has become. Statements are matched by their text, what is left
/// between those by its shape, and what is still left by order, if it has as many waits as before.
pub fn pair(old: &TaskFunction, new: &TaskFunction, wait: usize) -> Option<usize> {
    let (mut old, mut new) = (&old.steps[..], &new.steps[..]);
    for by_shape in [false, true] {
        let at = old.iter().position(|step| step.wait == Some(wait))?;
        let [was, now] = [old, new].map(|steps| {
            steps
                .iter()
                .map(|step| (if by_shape { &step.shape } else { &step.text }, step.wait.is_some()))
                .collect::<Vec<_>>()
        });
        let changes = capture_diff_slices(Algorithm::Myers, &was, &now);
        let (tag, from, to) = changes.iter().map(|it| it.as_tag_tuple()).find(|(_, from, _)| from.contains(&at))?;
        if tag == DiffTag::Equal {
            return new[to.start + at - from.start].wait;
        }
        (old, new) = (&old[from], &new[to]);
    }
    let [was, now] = [old, new].map(|steps| steps.iter().filter_map(|step| step.wait).collect::<Vec<_>>());
    was.iter().position(|it| *it == wait).filter(|_| was.len() == now.len()).map(|place| now[place])
}
