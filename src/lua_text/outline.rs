//! What is kept of a script's tree.

use super::tokens::Word;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Outline {
    /// False when the text is broken, or too long or deep to parse. The lists then hold what could be made out.
    pub is_whole: bool,
    pub calls: Vec<Call>,
    /// In the order of the text. A `function a.b()` is one too, and a `local` is not.
    pub assignments: Vec<Assignment>,
    /// Each `key = value` between braces.
    pub table_keys: Vec<Word>,
    /// Each place with a step in it, whether it is read, written or called.
    pub uses: Vec<Use>,
    /// Each `place == "text"`, or `~=`.
    pub comparisons: Vec<(Place, Word)>,
    /// Every use of a name that no `local` or parameter declares.
    pub globals: Vec<Word>,
    /// The local that the file returns.
    pub returned: Option<String>,
}

/// Where a name is declared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scope {
    #[default]
    Global,
    /// Outside any function.
    File,
    Function,
}

/// What a name that is never assigned again was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    Unknown,
    /// It is a parameter of the function of that name, counted from 0 after any `self`.
    Parameter(String, usize),
    /// The method of that name returned it.
    Result(String),
    /// It is the `self` of a function, which may be declared in a table, as in `function coin:spin()`.
    SelfOf { table: Option<String>, function: String },
}

/// A name and the steps from it, as in `self.state.count`. A step that only running could tell has no text.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub scope: Scope,
    pub source: Source,
    pub steps: Vec<Word>,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// A string, or a local that only ever holds that one.
    Text(Word),
    /// Text that is known only to start with this.
    Starting(String),
    /// Text whose gaps `format` fills.
    Template(Word),
    /// The two sides of an `or`, or of an `if`.
    Either(Box<[Value; 2]>),
    /// An item of a list has no key.
    Table(Vec<(Option<Word>, Value)>),
    Function,
}

#[derive(Debug)]
pub struct Call {
    /// What stands before the last dot or the colon. It has no steps in `require("x")`.
    pub receiver: Place,
    pub name: Word,
    pub has_colon: bool,
    pub arguments: Vec<Value>,
    pub is_in_function: bool,
    /// The name of the outermost function that it is in, if that is a table's.
    pub within: Option<String>,
    /// Whether it is in a function that is handed to `pcall` or to one of the file's own, and so may be meant to fail.
    pub is_protected: bool,
}

#[derive(Debug)]
pub struct Use {
    pub place: Place,
    /// Whether the last step is the name of a function that is called.
    pub is_called: bool,
    /// As for a call.
    pub is_protected: bool,
}

#[derive(Debug)]
pub struct Assignment {
    pub place: Place,
    pub value: Value,
    pub is_in_function: bool,
    /// As for a call.
    pub is_protected: bool,
}

impl Place {
    /// Whether it is that one name, with no steps from it.
    pub fn is(&self, name: &str) -> bool {
        matches!(&self.steps[..], [only] if only.text == name)
    }
}

impl Outline {
    /// Whether a variable of that name is ever assigned after it is declared. It may be wrong, but only toward yes.
    pub fn may_assign(&self, name: &str) -> bool {
        !self.is_whole || self.assignments.iter().any(|it| it.place.is(name))
    }

    /// Where a function first assigns the file-level local of that name.
    pub fn change_of_local(&self, name: &str) -> Option<Range<usize>> {
        let mut changes = self.assignments.iter().filter(|it| it.is_in_function && it.place.is(name));
        let outermost = changes.clone().find(|it| it.place.scope == Scope::File);
        outermost.or_else(|| changes.next()).map(|it| it.place.steps[0].range.clone())
    }

    /// Where a key of that name is first given a value: in `state` if anywhere, or else in any table.
    pub fn change_of_key(&self, name: &str) -> Option<Range<usize>> {
        let all = || self.assignments.iter().filter_map(|it| it.place.steps.split_last());
        let in_state = all().filter(|(_, holders)| holders.iter().any(|step| step.text == "state"));
        let others = all().filter(|(_, holders)| !holders.is_empty());
        let mut keys = in_state.chain(others).map(|(key, _)| key).chain(&self.table_keys);
        keys.find(|key| key.text == name).map(|key| key.range.clone())
    }

    /// The globals that are used within a range of the text.
    pub fn globals_in(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        self.globals.iter().filter(move |word| range.contains(&word.range.start)).map(|word| word.text.as_str())
    }
}
