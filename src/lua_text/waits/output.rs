//! The new text as it is written, with a note of what it reads and writes.

use super::liveness::{Flow, Label, live_at_waits};
use super::scopes::{Scopes, VARARGS, Variable};
use super::{Local, Rewritten, Wait};
use crate::diagnostic::Problem;
use std::collections::BTreeMap;
use std::ops::Range;

/// Stands in the text for the variables that a wait keeps, until those are known.
const KEPT: char = '\0';

#[derive(Clone)]
pub enum Piece {
    /// Part of the script, which goes on its own line if that has not been passed.
    Source(Range<usize>),
    Text(String),
    Read(Variable),
}

/// An expression that is yet to be written.
pub type Code = Vec<Piece>;

/// Joins texts and codes into one.
macro_rules! code {
    ($($part:expr),* $(,)?) => { [$($crate::lua_text::waits::output::IntoCode::into_code($part)),*].concat() };
}

pub(super) use code;

pub trait IntoCode {
    fn into_code(self) -> Code;
}

impl IntoCode for Code {
    fn into_code(self) -> Code {
        self
    }
}

impl IntoCode for &str {
    fn into_code(self) -> Code {
        vec![Piece::Text(self.into())]
    }
}

impl IntoCode for Range<usize> {
    fn into_code(self) -> Code {
        vec![Piece::Source(self)]
    }
}

impl IntoCode for Variable {
    fn into_code(self) -> Code {
        vec![Piece::Read(self)]
    }
}

/// A loop that has a wait in it.
pub struct Loop {
    pub next_round: Label,
    pub end: Label,
    /// A `repeat`'s body lies in a loop of its own, so that `continue` reaches its `until`. `break` must leave both.
    pub is_repeat: bool,
}

pub struct Output<'a> {
    pub source: &'a str,
    pub scopes: Scopes,
    pub result: Rewritten,
    /// Where the function that is being rewritten starts.
    pub function: Option<usize>,
    pub flow: Vec<Flow>,
    /// By where each starts.
    pub loops: BTreeMap<usize, Loop>,
    /// How much of the source has been dealt with, between functions.
    pub done: usize,
    /// What each variable that the rewrite has added holds.
    added: Vec<String>,
    labels: usize,
    line_starts: Vec<usize>,
    line: usize,
    kept: BTreeMap<usize, Vec<Variable>>,
}

impl<'a> Output<'a> {
    pub fn new(source: &'a str, mut scopes: Scopes) -> Self {
        let line_starts = [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let result = Rewritten { errors: std::mem::take(&mut scopes.errors), ..Rewritten::default() };
        let (flow, loops, added, kept) = Default::default();
        Self {
            source,
            scopes,
            result,
            function: None,
            flow,
            loops,
            done: 0,
            added,
            labels: 0,
            line_starts,
            line: 1,
            kept,
        }
    }

    pub fn line_of(&self, at: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= at)
    }

    pub fn has_wait(&self, range: &Range<usize>) -> bool {
        self.scopes.waits.range(range.start + 1..).next().is_some_and(|(end, _)| *end <= range.end)
    }

    /// The number of the last wait that ends by this place.
    pub fn last_wait(&self, at: usize) -> usize {
        self.scopes.waits.range(..=at).count()
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    pub fn is_own(&self, variable: Variable) -> bool {
        self.scopes.variables.get(variable).is_none_or(|it| it.function.is_some() && it.function == self.function)
    }

    pub fn is_added(&self, variable: Variable) -> bool {
        variable >= self.scopes.variables.len()
    }

    /// The variable that the name at this place means.
    pub fn variable_at(&self, at: usize) -> Option<Variable> {
        self.scopes.uses.get(&at)?.variable
    }

    pub fn name(&self, variable: Variable) -> String {
        let Some(declared) = self.scopes.variables.get(variable) else { return format!("__{variable}") };
        let is_parameter = declared.function.is_some_and(|it| self.scopes.parameters[&it].contains(&variable));
        match &*declared.name {
            VARARGS => "__varargs".into(),
            name if !is_parameter && (declared.shadows || self.scopes.globals.contains(name)) => {
                format!("{name}__{variable}")
            }
            name => name.into(),
        }
    }

    pub fn names(&self, variables: &[Variable]) -> String {
        variables.iter().map(|it| self.name(*it)).collect::<Vec<_>>().join(", ")
    }

    /// Declares a variable of the rewrite's own. `holds` names it in a message, and from one save to the next.
    pub fn add_variable(&mut self, holds: &str) -> Variable {
        self.added.push(holds.split_whitespace().collect::<Vec<_>>().join(" "));
        let variable = self.scopes.variables.len() + self.added.len() - 1;
        self.declare(&[variable]);
        variable
    }

    pub fn declare(&mut self, variables: &[Variable]) {
        if !variables.is_empty() {
            self.text(&format!("local {};", self.names(variables)));
            self.flow.extend(variables.iter().map(|it| Flow::Write(*it)));
        }
    }

    pub fn text(&mut self, text: &str) {
        self.verbatim(text);
        self.result.text.push(' ');
    }

    pub fn verbatim(&mut self, text: &str) {
        self.line += text.matches('\n').count();
        self.result.text.push_str(&text.replace(KEPT, "\u{1}"));
    }

    pub fn go_to_line_of(&mut self, at: usize) {
        self.verbatim(&"\n".repeat(self.line_of(at).saturating_sub(self.line)));
    }

    pub fn write(&mut self, code: Code) {
        for piece in code {
            match piece {
                Piece::Source(range) => self.copy(range),
                Piece::Text(text) => self.verbatim(&text),
                Piece::Read(variable) => {
                    self.flow.push(Flow::Read(variable));
                    self.verbatim(&self.name(variable));
                }
            }
        }
        self.text("");
    }

    /// Writes a statement that is passed over on the way to a wait.
    pub fn guarded(&mut self, code: Code) {
        self.write(code!["if __r == 0 then ", code, " end"]);
    }

    pub fn assign(&mut self, variables: &[Variable], code: Code) {
        self.guarded(code![&*self.names(variables), " = ", code]);
        self.flow.extend(variables.iter().map(|it| Flow::Write(*it)));
    }

    /// Copies part of the function that has no wait in it, with its variables' new names and its exits rewritten.
    fn copy(&mut self, range: Range<usize>) {
        self.go_to_line_of(range.start);
        // By where each starts: how many bytes it replaces, and with what.
        let mut edits = BTreeMap::new();
        for (&at, used) in self.scopes.uses.range(range.clone()) {
            let Some(variable) = used.variable.filter(|it| self.is_own(*it)) else { continue };
            // One that is declared within this part does not outlast it.
            if used.is_read && !range.contains(&self.scopes.variables[variable].at) {
                self.flow.push(Flow::Read(variable));
            }
            let is_varargs = self.scopes.variables[variable].name == VARARGS;
            edits
                .insert(at, (used.length, if is_varargs { "__unpack(__varargs)".into() } else { self.name(variable) }));
        }
        for (&at, exit) in self.scopes.exits.range(range.clone()) {
            match (exit.word, self.loops.get(&exit.leaves)) {
                ("return", _) if Some(exit.leaves) == self.function => {
                    edits.insert(at, (exit.word.len(), "return __finish(".into()));
                    edits
                        .entry(exit.last.start)
                        .or_insert((exit.last.len(), self.source[exit.last.clone()].into()))
                        .1
                        .push(')');
                }
                ("break", Some(left)) => {
                    self.flow.push(Flow::MayGoto(left.end));
                    edits.extend(left.is_repeat.then(|| (at, (0, "__break = true ".into()))));
                }
                ("continue", Some(left)) => self.flow.push(Flow::MayGoto(left.next_round)),
                _ => {}
            }
        }
        let (source, mut next) = (self.source, range.start);
        for (at, (length, text)) in edits {
            self.verbatim(&source[next..at]);
            self.verbatim(&text);
            next = at + length;
        }
        self.verbatim(&source[next..range.end]);
    }

    /// Writes the wait whose call lies at `range`. `call` starts it, and says whether it must be waited for.
    pub fn wait(&mut self, range: Range<usize>, call: Code) {
        let (number, function) = (self.result.waits.len() + 1, self.result.functions.len());
        self.write(code!["if __r == 0 then if ", call]);
        self.flow.push(Flow::Wait(number));
        self.result.text.push_str(&format!(
            "then return __suspend({number}{KEPT}) end elseif __r == {number} then __r = 0 {KEPT} end "
        ));
        self.result.waits.push(Wait { line: self.line_of(range.start), range, function, locals: Vec::new() });
    }

    /// Works out what each of the function's waits keeps, now that all of it has been written.
    pub fn end_function(&mut self) {
        for (number, live) in live_at_waits(&std::mem::take(&mut self.flow)) {
            for &variable in &live {
                let local = match self.scopes.variables.get(variable) {
                    Some(declared) => Local { name: declared.name.clone(), is_own: true },
                    None => Local { name: self.added[variable - self.scopes.variables.len()].clone(), is_own: false },
                };
                let wait = &mut self.result.waits[number - 1];
                if self.scopes.variables.get(variable).is_some_and(|it| it.is_function && !it.is_assigned) {
                    let message = format!("`{}` is a function, and is used after this wait", local.name);
                    let hint =
                        "a function could not survive a save or a rewind: declare it after the wait, or at file level";
                    self.result.errors.push((Problem::new(message, hint), wait.range.clone()));
                }
                wait.locals.push(local);
            }
            self.kept.insert(number, live.into_iter().collect());
        }
    }

    pub fn finish(mut self) -> Rewritten {
        self.verbatim(&self.source[self.done..]);
        let mut text = String::new();
        for (index, piece) in self.result.text.split(KEPT).enumerate() {
            match self.kept.get(&index.div_ceil(2)).filter(|kept| !kept.is_empty()).map(|kept| self.names(kept)) {
                Some(names) if index % 2 == 1 => text.extend([", ", &names]),
                Some(names) => text.extend([&names, " = __restore()"]),
                None => {}
            }
            text.push_str(piece);
        }
        Rewritten { text, ..self.result }
    }
}
