//! What each name of a script means, and where its waits, loops and exits are.

use crate::diagnostic::Problem;
use crate::lua_text::tokens::range_of;
use full_moon::ast::{self, Expression, LastStmt, Prefix, Suffix, Var};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;
use full_moon::visitors::Visitor;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A place in `Scopes::variables`.
pub type Variable = usize;
pub const VARARGS: &str = "...";

/// From a node's first token to its last.
pub fn span(node: &impl Node) -> Range<usize> {
    let ranges = node.tokens().map(|token| range_of(token.token()));
    ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end)).unwrap_or_default()
}

pub struct Declared {
    pub name: String,
    /// Where its name is written. 0 for a parameter.
    pub at: usize,
    /// Where the function that declares it starts. `None` at file level.
    pub function: Option<usize>,
    /// Whether moving its declaration to the top of its block could hide something of the same name.
    pub shadows: bool,
    pub is_assigned: bool,
    /// Whether it is declared as a function.
    pub is_function: bool,
}

pub struct Use {
    pub length: usize,
    /// `None` for a global.
    pub variable: Option<Variable>,
    pub is_read: bool,
}

/// A `return`, a `break` or a `continue`.
pub struct Exit {
    pub word: &'static str,
    /// Where the function or the loop that it leaves starts.
    pub leaves: usize,
    /// Its last token.
    pub last: Range<usize>,
}

#[derive(Default)]
pub struct Scopes {
    pub variables: Vec<Declared>,
    /// These two by where each starts.
    pub uses: BTreeMap<usize, Use>,
    pub exits: BTreeMap<usize, Exit>,
    pub globals: BTreeSet<String>,
    /// Each call of `wait` or `wait_any`, by where it ends, which is the order in which they run. With where it starts.
    pub waits: BTreeMap<usize, usize>,
    /// The parameters of each function, by where it starts.
    pub parameters: BTreeMap<usize, Vec<Variable>>,
    pub errors: Vec<(Problem, Range<usize>)>,
    visible: Vec<Variable>,
    /// How many were visible when each open block began.
    blocks: Vec<usize>,
    /// The names that a block which is yet to come begins with, by its address.
    pending: BTreeMap<usize, Vec<TokenReference>>,
    /// The bodies of `repeat`, whose locals last through `until`.
    repeats: BTreeSet<usize>,
    is_method: bool,
    functions: Vec<usize>,
    loops: Vec<usize>,
}

fn address(block: &ast::Block) -> usize {
    std::ptr::from_ref(block).addr()
}

impl Scopes {
    fn find(&self, name: &str) -> Option<Variable> {
        self.visible.iter().copied().rfind(|it| self.variables[*it].name == name)
    }

    fn declare_named(&mut self, name: String, is_function: bool) -> Variable {
        let (shadows, function) = (self.find(&name).is_some(), self.functions.last().copied());
        self.visible.push(self.variables.len());
        self.variables.push(Declared { name, at: 0, function, shadows, is_assigned: false, is_function });
        self.variables.len() - 1
    }

    fn declare(&mut self, name: &TokenReference, is_function: bool) -> Variable {
        let variable = self.declare_named(name.token().to_string(), is_function);
        let range = range_of(name.token());
        self.variables[variable].at = range.start;
        self.uses.insert(range.start, Use { length: range.len(), variable: Some(variable), is_read: false });
        variable
    }

    fn note_use(&mut self, name: &TokenReference, is_read: bool) {
        let (range, name) = (range_of(name.token()), name.token().to_string());
        let variable = self.find(&name);
        match variable {
            Some(variable) => self.variables[variable].is_assigned |= !is_read,
            None => _ = self.globals.insert(name),
        }
        self.uses.entry(range.start).or_insert(Use { length: range.len(), variable, is_read });
    }

    fn is_wait(&self, name: &TokenReference) -> bool {
        let name = name.token().to_string();
        matches!(&*name, "wait" | "wait_any") && self.find(&name).is_none()
    }

    fn note_chain(&mut self, prefix: &Prefix, first: Option<&Suffix>) {
        let (Prefix::Name(name), Some(call @ Suffix::Call(ast::Call::AnonymousCall(_)))) = (prefix, first) else {
            return;
        };
        let (at, mut refuse) = (range_of(name.token()), None);
        match self.functions.len() {
            _ if !self.is_wait(name) => {}
            0 => refuse = Some(("a file cannot wait while it loads", "wait inside a function, such as `on_start`")),
            1 => _ = self.waits.insert(span(call).end, at.start),
            _ => {
                let hint = "it could not survive a save or a rewind, in `pcall` or a sort either: move the wait out of it, \
                    or make it a file-level function and write `wait(that())`";
                refuse = Some(("a function inside another cannot wait", hint));
            }
        }
        self.errors.extend(refuse.map(|(message, hint)| (Problem::new(message, hint), at)));
    }

    fn close_block(&mut self) {
        self.visible.truncate(self.blocks.pop().unwrap_or_default());
    }

    fn begin_loop<'a>(
        &mut self,
        keyword: &TokenReference,
        body: &ast::Block,
        names: impl IntoIterator<Item = &'a TokenReference>,
    ) {
        self.loops.push(range_of(keyword.token()).start);
        self.pending.insert(address(body), names.into_iter().cloned().collect());
    }
}

impl Visitor for Scopes {
    fn visit_block(&mut self, block: &ast::Block) {
        self.blocks.push(self.visible.len());
        for name in self.pending.remove(&address(block)).unwrap_or_default() {
            self.declare(&name, false);
        }
    }

    fn visit_block_end(&mut self, block: &ast::Block) {
        if !self.repeats.remove(&address(block)) {
            self.close_block();
        }
    }

    fn visit_numeric_for(&mut self, node: &ast::NumericFor) {
        self.begin_loop(node.for_token(), node.block(), [node.index_variable()]);
    }

    fn visit_generic_for(&mut self, node: &ast::GenericFor) {
        self.begin_loop(node.for_token(), node.block(), node.names());
    }

    fn visit_while(&mut self, node: &ast::While) {
        self.begin_loop(node.while_token(), node.block(), []);
    }

    fn visit_repeat(&mut self, node: &ast::Repeat) {
        self.begin_loop(node.repeat_token(), node.block(), []);
        self.repeats.insert(address(node.block()));
    }

    fn visit_stmt_end(&mut self, statement: &ast::Stmt) {
        use ast::Stmt::*;
        if matches!(statement, NumericFor(_) | GenericFor(_) | While(_) | Repeat(_)) {
            self.loops.pop();
        }
        if matches!(statement, Repeat(_)) {
            self.close_block();
        }
    }

    fn visit_last_stmt(&mut self, last: &LastStmt) {
        let (word, leaves) = match last {
            LastStmt::Return(_) => ("return", self.functions.last()),
            LastStmt::Break(_) => ("break", self.loops.last()),
            _ => ("continue", self.loops.last()),
        };
        let token =
            last.tokens().map(|token| range_of(token.token())).max_by_key(|range| range.end).unwrap_or_default();
        self.exits.extend(leaves.map(|leaves| (span(last).start, Exit { word, leaves: *leaves, last: token })));
    }

    fn visit_function_declaration(&mut self, node: &ast::FunctionDeclaration) {
        let names = node.name().names();
        self.is_method = node.name().method_name().is_some();
        if let Some(first) = names.iter().next() {
            self.note_use(first, self.is_method || names.len() > 1);
        }
    }

    fn visit_local_function(&mut self, node: &ast::LocalFunction) {
        self.declare(node.name(), true);
    }

    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        let start = span(body.parameters_parentheses()).start;
        self.functions.push(start);
        self.blocks.push(self.visible.len());
        let mut parameters = Vec::new();
        if std::mem::take(&mut self.is_method) {
            parameters.push(self.declare_named("self".into(), false));
        }
        for parameter in body.parameters() {
            if let ast::Parameter::Name(name) | ast::Parameter::Ellipsis(name) = parameter {
                parameters.push(self.declare_named(name.token().to_string(), false));
            }
        }
        self.parameters.insert(start, parameters);
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.functions.pop();
        self.close_block();
    }

    fn visit_local_assignment_end(&mut self, node: &ast::LocalAssignment) {
        let mut values = node.expressions().iter();
        for name in node.names() {
            self.declare(name, matches!(values.next(), Some(Expression::Function(_))));
        }
    }

    fn visit_assignment(&mut self, node: &ast::Assignment) {
        for target in node.variables() {
            if let Var::Name(name) = target {
                self.note_use(name, false);
            }
        }
    }

    fn visit_compound_assignment(&mut self, node: &ast::CompoundAssignment) {
        if let Var::Name(name) = node.lhs() {
            self.note_use(name, true);
            self.note_use(name, false);
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.note_chain(call.prefix(), call.suffixes().next());
    }

    fn visit_var(&mut self, variable: &Var) {
        match variable {
            Var::Name(name) => self.note_use(name, true),
            Var::Expression(chain) => self.note_chain(chain.prefix(), chain.suffixes().next()),
            _ => {}
        }
    }

    fn visit_prefix(&mut self, prefix: &Prefix) {
        if let Prefix::Name(name) = prefix {
            self.note_use(name, true);
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        if let Expression::Symbol(symbol) = expression
            && symbol.token().to_string() == VARARGS
        {
            self.note_use(symbol, true);
        }
    }
}
