//! Rewrites a function's statements, so that each can be passed over or entered on the way to a wait.

use super::TaskFunction;
use super::expressions::RESULTS;
use super::liveness::Flow;
use super::output::{Code, Loop, Output, Piece, code};
use super::scopes::{VARARGS, Variable, span};
use crate::diagnostic::Problem;
use full_moon::ast::{self, Block, Expression, LastStmt, Stmt, Var};
use full_moon::tokenizer::TokenReference;
use full_moon::visitors::Visitor;
use std::ops::Range;

impl Visitor for Output<'_> {
    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        let (brackets, end) = (span(body.parameters_parentheses()), span(body.end_token()));
        if !self.has_wait(&(brackets.end..end.start)) || brackets.start < self.done {
            return;
        }
        self.verbatim(&self.source[self.done..body.return_type().map_or(brackets.end, |it| span(it).end)]);
        self.function = Some(brackets.start);
        let parameters = self.scopes.parameters[&brackets.start].clone();
        let names: Vec<&str> = parameters.iter().map(|it| &*self.scopes.variables[*it].name).collect();
        let varargs = if names.last() == Some(&VARARGS) { "local __varargs = __pack(...);" } else { "" };
        self.text(&format!(" local __r = __enter({}); {varargs}", names.join(", ")));
        self.block(body.block());
        self.go_to_line_of(end.start);
        self.text("return __finish()");
        let first = self.flow.iter().find(|it| !matches!(it, Flow::Read(_) | Flow::Write(_) | Flow::Label(_)));
        let returns_before =
            |at: usize| self.scopes.exits.range(brackets.end..at).any(|(_, exit)| exit.leaves == brackets.start);
        let unavoidable = first.and_then(|it| if let Flow::Wait(number) = it { Some(*number) } else { None });
        let unavoidable = unavoidable.filter(|number| !returns_before(self.result.waits[number - 1].range.start));
        self.end_function();
        let (range, steps) = (brackets.start..end.end, super::pairing::steps(self, body.block()));
        let declared = parameters.iter().map(|it| &self.scopes.variables[*it]);
        let parameters = declared.map(|it| (!it.is_assigned && it.name != VARARGS).then(|| it.name.clone())).collect();
        self.result.functions.push(TaskFunction {
            line: self.line_of(range.start),
            range,
            parameters,
            unavoidable,
            steps,
        });
        self.done = end.start;
    }
}

impl Output<'_> {
    fn variables<'t>(&self, names: impl IntoIterator<Item = &'t TokenReference>) -> Vec<Variable> {
        names.into_iter().filter_map(|name| self.variable_at(span(name).start)).collect()
    }

    /// All of a block's locals are declared at its top, where no guard hides them.
    fn declare_locals(&mut self, block: &Block) {
        for statement in block.stmts() {
            match statement {
                Stmt::LocalAssignment(local) => self.declare(&self.variables(local.names())),
                Stmt::LocalFunction(local) => self.declare(&self.variables([local.name()])),
                _ => {}
            }
        }
    }

    fn block(&mut self, block: &Block) {
        self.declare_locals(block);
        self.statements(block);
    }

    fn statements(&mut self, block: &Block) {
        for statement in block.stmts() {
            self.go_to_line_of(span(statement).start);
            self.text("do");
            self.statement(statement);
            self.text("end");
        }
        let Some(last) = block.last_stmt() else { return };
        self.go_to_line_of(span(last).start);
        if let LastStmt::Return(exit) = last {
            let values = self.list(exit.returns());
            self.guarded(code!["return __finish(", values, ")"]);
        } else {
            self.guarded(code![span(last)]);
        }
        // Where a `break` or a `continue` may go has been noted.
        self.flow.push(Flow::Return);
    }

    fn statement(&mut self, statement: &Stmt) {
        let range = span(statement);
        match statement {
            Stmt::LocalAssignment(local) => {
                let values = if local.expressions().is_empty() { code!["nil"] } else { self.list(local.expressions()) };
                self.assign(&self.variables(local.names()), values);
            }
            Stmt::LocalFunction(local) => {
                self.assign(&self.variables([local.name()]), code!["function", span(local.body())])
            }
            Stmt::Assignment(assignment) => self.assignment(assignment, range),
            Stmt::ConstAssignment(_) | Stmt::ConstFunction(_) => {
                self.result
                    .errors
                    .push((Problem::new("a function that waits cannot have a `const`", "use `local`"), range));
            }
            _ if !self.has_wait(&range) => self.guarded(code![range]),
            Stmt::CompoundAssignment(update) => {
                let (target, operator) =
                    (self.place(update.lhs(), true), update.compound_operator().token().token().to_string());
                let old = self.add_variable(&self.source[span(update.lhs())]);
                self.assign(&[old], target.clone());
                let value = self.value(update.rhs());
                self.guarded(code![target, " = ", old, " ", operator.trim_end_matches('='), " (", value, ")"]);
            }
            Stmt::FunctionCall(call) => {
                let rest = self.chain(call.prefix(), &call.suffixes().collect::<Vec<_>>());
                if !matches!(&rest[..], [Piece::Text(text)] if text == RESULTS) {
                    self.guarded(rest);
                }
            }
            Stmt::Do(inner) => self.block(inner.block()),
            Stmt::If(choice) => {
                let others = choice.else_if().into_iter().flatten().map(|it| (it.condition(), it.block()));
                let arms: Vec<_> = [(choice.condition(), choice.block())].into_iter().chain(others).collect();
                self.choose(&arms, &Self::block, choice.else_block());
            }
            Stmt::While(node) => self.in_loop(range, false, |this| {
                let test = this.value(node.condition());
                this.leave_if(code!["not (", test, ")"], span(node).start);
                this.block(node.block());
            }),
            Stmt::Repeat(node) => self.repeat(node, range),
            Stmt::NumericFor(node) => self.numeric_for(node, range),
            Stmt::GenericFor(node) => self.generic_for(node, range),
            _ => self.guarded(code![range]),
        }
    }

    fn assignment(&mut self, assignment: &ast::Assignment, range: Range<usize>) {
        let mut targets = Vec::new();
        for target in assignment.variables() {
            targets.push(self.place(target, self.has_wait(&(span(target).end..range.end))));
        }
        let values = self.list(assignment.expressions());
        self.guarded(code![targets.join(&Piece::Text(", ".into())), " = ", values]);
        let names =
            assignment.variables().iter().filter_map(|it| if let Var::Name(name) = it { Some(name) } else { None });
        self.flow.extend(self.variables(names).into_iter().map(Flow::Write));
    }

    /// Writes a loop that only a `break` ends. On the way to a later wait, it is passed over.
    fn in_loop(&mut self, range: Range<usize>, is_repeat: bool, body: impl FnOnce(&mut Self)) {
        let (top, end) = (self.label(), self.label());
        let next_round = if is_repeat { self.label() } else { top };
        self.loops.insert(range.start, Loop { next_round, end, is_repeat });
        self.text(&format!("while __r <= {} do", self.last_wait(range.end)));
        self.flow.push(Flow::Label(top));
        body(self);
        self.flow.extend([Flow::Goto(top), Flow::Label(end)]);
        self.text("end");
    }

    /// `start` is the loop's.
    fn leave_if(&mut self, test: Code, start: usize) {
        self.write(code!["if __r == 0 and (", test, ") then break end"]);
        self.flow.push(Flow::MayGoto(self.loops[&start].end));
    }

    fn repeat(&mut self, node: &ast::Repeat, range: Range<usize>) {
        self.in_loop(range.clone(), true, |this| {
            this.declare_locals(node.block());
            this.text("local __break; repeat");
            this.statements(node.block());
            this.text("until true if __break then break end");
            this.flow.push(Flow::Label(this.loops[&range.start].next_round));
            let test = this.value(node.until());
            this.leave_if(test, range.start);
        });
    }

    fn numeric_for(&mut self, node: &ast::NumericFor, range: Range<usize>) {
        let (name, counter) = (node.index_variable().token().to_string(), self.variables([node.index_variable()]));
        let [next, limit, step] =
            ["next", "last", "step of"].map(|role| self.add_variable(&format!("the {role} {name}")));
        let bounds = self.list([node.start(), node.end()].into_iter().chain(node.step()));
        // The nil keeps a call at the end of the list to one value.
        self.assign(
            &[next, limit, step],
            code!["__range(", bounds, if node.step().is_some() { ", nil)" } else { ", 1)" }],
        );
        // A bound that is written as a number follows a save.
        let limit = if let Expression::Number(number) = node.end() {
            code![&*number.token().to_string()]
        } else {
            code![limit]
        };
        self.in_loop(range.clone(), false, |this| {
            let test = code![
                "not (",
                step,
                " > 0 and ",
                next,
                " <= ",
                limit.clone(),
                " or ",
                step,
                " <= 0 and ",
                limit,
                " <= ",
                next,
                ")"
            ];
            this.leave_if(test, range.start);
            this.declare(&counter);
            this.assign(&[counter[0], next], code![next, ", ", next, " + ", step]);
            this.block(node.block());
        });
    }

    fn generic_for(&mut self, node: &ast::GenericFor, range: Range<usize>) {
        let (names, first) = (
            self.variables(node.names()),
            node.names().iter().map(|it| it.token().to_string()).collect::<Vec<_>>().join(", "),
        );
        let state = ["iterator", "table", "place"]
            .map(|role| self.add_variable(&format!("the {role} of the loop over {first}")));
        let given = self.list(node.expressions());
        self.assign(&state, code!["__each(", given, ")"]);
        self.in_loop(range.clone(), false, |this| {
            this.declare(&names);
            this.assign(
                &[&state[2..], &names].concat(),
                code!["__next(", state[0], ", ", state[1], ", ", state[2], ")"],
            );
            this.leave_if(code![names[0], " == nil"], range.start);
            this.block(node.block());
        });
    }
}
