//! The tree that RON text is read into.

use crate::level::value::list_index;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub form: Form,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub enum Form {
    /// `None`, or in text with a syntax error, a value that is missing or could not be read.
    #[default]
    None,
    Bool(bool),
    Number(f64),
    Text(String),
    /// `[a, b]`
    List(Vec<Node>),
    /// `(a, b)` or `Name(a, b)`; a bare `Name` has no items.
    Tuple(Option<String>, Vec<Node>),
    /// `(key: a)` or `Name(key: a)`
    Keyed(Option<String>, Vec<Entry>),
    /// `{ "key": a }`
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_range: Range<usize>,
    pub value: Node,
}

impl From<Form> for Node {
    fn from(form: Form) -> Self {
        Self { form, range: 0..0 }
    }
}

impl Node {
    pub fn entries(&self) -> &[Entry] {
        if let Form::Keyed(_, entries) | Form::Map(entries) = &self.form { entries } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Form::List(items) | Form::Tuple(_, items) = &self.form { items } else { &[] }
    }

    pub fn part(&self, step: &str) -> Option<&Node> {
        let keyed = self.entries().iter().find(|entry| entry.key == step).map(|entry| &entry.value);
        keyed.or_else(|| self.items().get(list_index(step)?))
    }

    /// Follows `path` as far as it is written. Returns the last node, and how many steps led to it.
    pub fn descend(&self, path: &[&str]) -> (&Node, usize) {
        match path.split_first().and_then(|(step, rest)| Some(self.part(step)?.descend(rest))) {
            Some((node, depth)) => (node, depth + 1),
            None => (self, 0),
        }
    }
}
