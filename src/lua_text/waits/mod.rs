//! Rewrites each function that has a `wait` in it into one that can be entered at any wait, so that what is left of it
//! between ticks is plain data: which wait, and the locals that are used later.
//!
//! The function keeps its shape and every line its number. `__r` holds the number of the wait that it is being taken
//! to, or 0 once it is there, and each statement is guarded by that:
//!
//! ```lua
//! if __r == 0 then
//!     if __wait(seconds) then return __suspend(3, self, phase) end
//! elseif __r == 3 then
//!     __r = 0; self, phase = __restore()
//! end
//! ```

mod expressions;
mod liveness;
mod output;
mod pairing;
mod scopes;
mod statements;

pub use pairing::pair;

use super::depth::with_stack_for;
use super::tokens::with_line_feeds;
use crate::diagnostic::Problem;
use full_moon::LuaVersion;
use full_moon::visitors::Visitor;
use std::ops::Range;

/// A script with its waits rewritten.
#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    /// In the order of the text. The first is number 1.
    pub waits: Vec<Wait>,
    pub functions: Vec<TaskFunction>,
    /// Each with the bytes at fault.
    pub errors: Vec<(Problem, Range<usize>)>,
}

pub struct Wait {
    /// The whole call.
    pub range: Range<usize>,
    pub line: usize,
    /// Its place in `functions`.
    pub function: usize,
    /// What is kept across it, in the order in which `__suspend` is given it.
    pub locals: Vec<Local>,
}

#[derive(Clone, PartialEq)]
pub struct Local {
    /// As a designer would know it: a name, or the text of an expression that has been worked out.
    pub name: String,
    /// Whether the designer declared it.
    pub is_own: bool,
}

pub struct TaskFunction {
    /// From its parameters to its `end`.
    pub range: Range<usize>,
    pub line: usize,
    /// `None` for one that is assigned to, and so may no longer be its argument.
    pub parameters: Vec<Option<String>>,
    /// The number of its first wait, if every call comes to that.
    pub unavoidable: Option<usize>,
    /// Its statements in order, without what is inside a block or a wait.
    steps: Vec<pairing::Step>,
}

/// `None` for a script that has no wait, or cannot be parsed.
pub(super) fn rewrite(text: &str) -> Option<Rewritten> {
    let text = &*with_line_feeds(text);
    with_stack_for(text, || {
        let ast = full_moon::parse_fallible(text, LuaVersion::luau()).into_result().ok()?;
        let mut scopes = scopes::Scopes::default();
        scopes.visit_ast(&ast);
        if scopes.waits.is_empty() && scopes.errors.is_empty() {
            return None;
        }
        let mut output = output::Output::new(text, scopes);
        output.visit_ast(&ast);
        Some(output.finish())
    })?
}
