//! Which statement each line belongs to, so that a debugger stops once for a statement of several lines.

use super::depth::with_stack_for;
use super::tokens::with_line_feeds;
use full_moon::LuaVersion;
use full_moon::ast::{Block, ElseIf, FunctionBody, LastStmt, LocalAssignment, Stmt};
use full_moon::node::Node;
use full_moon::visitors::Visitor;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// For each line that has code of a function's, the line on which that statement starts. The `end` of a function
/// stands for its return. What a file does as it loads is left out.
#[derive(Default)]
pub struct StatementLines {
    starts: BTreeMap<usize, usize>,
    /// How many functions the visit is inside.
    depth: usize,
    /// Each open block's locals so far, and its last line. The parameters of a function wait for its block.
    blocks: Vec<(Vec<String>, usize)>,
    parameters: Vec<String>,
    /// Each local that hides another of its own block, and the lines on which it does.
    declared_again: Vec<(String, RangeInclusive<usize>)>,
}

impl StatementLines {
    pub fn of(text: &str) -> Self {
        let (text, mut lines) = (&*with_line_feeds(text), Self::default());
        if text.len() <= super::LONGEST_PARSED {
            with_stack_for(text, || lines.visit_ast(full_moon::parse_fallible(text, LuaVersion::luau()).ast()));
        }
        lines
    }

    pub fn start_of(&self, line: usize) -> Option<usize> {
        self.starts.get(&line).copied()
    }

    /// The statement on this line, or else the next.
    pub fn at_or_after(&self, line: usize) -> Option<usize> {
        self.starts.range(line..).next().map(|(_, start)| *start)
    }

    /// How many locals of this name hide an earlier one of the same block, as in `local size = size or 1`.
    pub fn times_declared_again(&self, name: &str, line: usize) -> usize {
        self.declared_again.iter().filter(|(own, lines)| own == name && lines.contains(&line)).count()
    }

    fn add(&mut self, first: usize, last: usize) {
        if self.depth > 0 {
            self.starts.extend((first..=last).map(|line| (line, first)));
        }
    }
}

fn lines_of(node: &impl Node) -> RangeInclusive<usize> {
    let lines = node.tokens().map(|token| token.token().start_position().line());
    let (first, last) = lines.fold((usize::MAX, 0), |(first, last), line| (first.min(line), last.max(line)));
    first..=last
}

impl Visitor for StatementLines {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let (first, last) = lines_of(statement).into_inner();
        // Of a statement with a block, only what is not in the block.
        match statement {
            Stmt::Do(_) => {}
            Stmt::If(it) => self.add(first, *lines_of(it.then_token()).end()),
            Stmt::While(it) => self.add(first, *lines_of(it.do_token()).end()),
            Stmt::NumericFor(it) => self.add(first, *lines_of(it.do_token()).end()),
            Stmt::GenericFor(it) => self.add(first, *lines_of(it.do_token()).end()),
            Stmt::Repeat(it) => self.add(*lines_of(it.until_token()).start(), last),
            _ => self.add(first, last),
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.blocks.push((std::mem::take(&mut self.parameters), *lines_of(block).end()));
    }

    fn visit_block_end(&mut self, _: &Block) {
        self.blocks.pop();
    }

    fn visit_local_assignment_end(&mut self, local: &LocalAssignment) {
        let Some((names, last)) = self.blocks.last_mut() else { return };
        for name in local.names().iter().map(|name| name.token().to_string()) {
            if names.contains(&name) {
                self.declared_again.push((name.clone(), lines_of(local).end() + 1..=*last + 1));
            }
            names.push(name);
        }
    }

    fn visit_else_if(&mut self, arm: &ElseIf) {
        self.add(*lines_of(arm.else_if_token()).start(), *lines_of(arm.then_token()).end());
    }

    fn visit_last_stmt(&mut self, statement: &LastStmt) {
        let (first, last) = lines_of(statement).into_inner();
        self.add(first, last);
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        let (first, last) = lines_of(body).into_inner();
        // The statement that this function is written in has claimed its lines.
        for line in first + 1..last {
            self.starts.remove(&line);
        }
        self.depth += 1;
        self.parameters = body.parameters().iter().map(|parameter| parameter.to_string().trim().into()).collect();
        self.starts.entry(last).or_insert(last);
    }

    fn visit_function_body_end(&mut self, _: &FunctionBody) {
        self.depth -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_belongs_to_the_statement_that_it_is_part_of() {
        let text = "local m = {}\nfunction m:go()\n  print(1,\n    2)\n  -- no code\n  if a then\n    b()\n  elseif c then\n  end\nend\nreturn m";
        let lines = StatementLines::of(text);
        let starts: Vec<usize> = (1..=11).map(|line| lines.start_of(line).unwrap_or(0)).collect();
        assert_eq!(starts, [0, 0, 3, 3, 0, 6, 7, 8, 0, 10, 0]);
        assert_eq!([2, 4, 5, 11].map(|line| lines.at_or_after(line)), [Some(3), Some(3), Some(6), None]);
    }
}
