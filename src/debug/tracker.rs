//! Counts the statements of a run, and knows which call each belongs to.

use crate::id::TaskId;
use crate::level::Text;
use crate::lua_text::StatementLines;
use crate::script::host::Host;
use crate::script::tasks;
use crate::script::vm::frames::Instruction;
use crate::script::vm::module::Module;
use std::path::PathBuf;
use std::rc::Rc;

/// A moment of a run. It is the same however often the run is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The tick, with the entries that come before it. 0 is the launch.
    pub tick: u64,
    /// How many statements have begun in it, and how many writes there have been since the last.
    statements: u32,
    writes: u32,
}

impl Position {
    pub fn before(tick: u64) -> Self {
        Self { tick, statements: 0, writes: 0 }
    }

    pub fn after(tick: u64) -> Self {
        Self { tick, statements: u32::MAX, writes: 0 }
    }

    /// Later than anything in the tick, its end included.
    pub fn beyond(tick: u64) -> Self {
        Self { writes: 1, ..Self::after(tick) }
    }
}

/// One call of a function. A task's lasts through its waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    /// By its first statement.
    Plain(Position),
    Task(TaskId),
}

pub struct File {
    pub name: Text,
    /// With links followed, so that it is the same however an editor spells it.
    pub path: PathBuf,
    pub lines: StatementLines,
    /// The version that `lines` is of.
    module: Rc<Module>,
}

/// A function on Lua's stack.
struct Open {
    depth: i32,
    file: Option<Rc<File>>,
    /// `None` until its first statement.
    call: Option<Call>,
    /// Of its last instruction, and of the statement that this is part of.
    line: usize,
    statement: usize,
    statement_began: Position,
    /// Whether another statement of this call has come before.
    has_earlier: bool,
}

#[derive(Default)]
pub struct Tracker {
    pub position: Position,
    /// The scripts' stack, and the test's.
    stacks: [Vec<Open>; 2],
    current: usize,
    /// For each open scope, the stacks' heights and the current one as it began.
    scopes: Vec<([usize; 2], usize)>,
    files: Vec<Rc<File>>,
    /// The statement of the last instruction, which is where an error was raised: when it began, and its line.
    pub last_statement: (Position, usize),
}

pub fn canonical(path: &str) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

impl Tracker {
    /// For a run that is played again from between two ticks.
    pub fn reset(&mut self) {
        *self = Self { files: std::mem::take(&mut self.files), ..Self::default() };
    }

    pub fn begin_scope(&mut self) {
        self.scopes.push((self.stacks.each_ref().map(Vec::len), self.current));
    }

    /// The functions that the engine has called in the scope have returned.
    pub fn end_scope(&mut self) {
        let Some((heights, current)) = self.scopes.pop() else { return };
        self.current = current;
        for (stack, height) in self.stacks.iter_mut().zip(heights) {
            stack.truncate(height);
        }
    }

    /// The test has asked for a tick, and waits for it.
    pub fn leave_test(&mut self) {
        self.current = 0;
    }

    pub fn note_write(&mut self) {
        self.position.writes += 1;
    }

    /// Returns the file and the line, if this is the first instruction of a statement.
    pub fn note_instruction(&mut self, host: &Host, instruction: &Instruction) -> Option<(Rc<File>, usize)> {
        self.current = usize::from(instruction.is_in_test);
        while self.stacks[self.current].pop_if(|open| open.depth > instruction.depth).is_some() {}
        if self.stacks[self.current].last().is_none_or(|open| open.depth < instruction.depth) {
            let (depth, file, statement_began) = (instruction.depth, self.file(host, instruction.file), self.position);
            let open = Open { depth, file, call: None, line: 0, statement: 0, statement_began, has_earlier: false };
            self.stacks[self.current].push(open);
        }
        let open = self.stacks[self.current].last_mut()?;
        self.last_statement = (open.statement_began, open.statement);
        if std::mem::replace(&mut open.line, instruction.line) == instruction.line {
            return None;
        }
        let (file, task) = (open.file.clone()?, tasks::running_at(host, instruction.depth));
        let statement = file.lines.start_of(instruction.line)?;
        if std::mem::replace(&mut open.statement, statement) == statement {
            return None;
        }
        if host.turn.resuming.get().is_some() || (task.is_some() && instruction.is_on_the_way_to_a_wait()) {
            // The statement that waited goes on, and is not begun again.
            (open.call, open.has_earlier) = (task.map(Call::Task), true);
            return None;
        }
        self.position = Position { statements: self.position.statements + 1, writes: 0, ..self.position };
        open.has_earlier |= open.call.is_some();
        open.call = task.map(Call::Task).or(open.call).or(Some(Call::Plain(self.position)));
        open.statement_began = self.position;
        self.last_statement = (self.position, statement);
        Some((file, statement))
    }

    pub fn file(&mut self, host: &Host, name: &str) -> Option<Rc<File>> {
        let module = host.vm.module_or_test(name)?;
        if let Some(file) = self.files.iter().find(|file| Rc::ptr_eq(&file.module, &module)) {
            return Some(file.clone());
        }
        let lines = StatementLines::of(&module.source.text);
        self.files.retain(|file| &*file.name != name);
        self.files.push(Rc::new(File { name: name.into(), path: canonical(name), lines, module }));
        self.files.last().cloned()
    }

    /// The calls that are running, innermost first.
    pub fn calls(&self) -> impl Iterator<Item = Call> {
        self.stacks[self.current].iter().rev().filter_map(|open| open.call)
    }

    pub fn has_ended(&self, host: &Host, call: Call) -> bool {
        match call {
            Call::Task(task) => !tasks::is_running(host, task),
            Call::Plain(_) => self.stacks.iter().flatten().all(|open| open.call != Some(call)),
        }
    }

    /// The call whose last statement a step back goes to. `None` for any.
    pub fn call_to_step_back_in(&self) -> Option<Call> {
        let open = self.stacks[self.current].last()?;
        if open.has_earlier || self.position.writes > 0 { open.call } else { self.calls().nth(1) }
    }
}
