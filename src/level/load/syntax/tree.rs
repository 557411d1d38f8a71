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
    /// Text with a backslash that starts no escape, as it is written. Only a key that is a file takes it.
    Backslashed(String),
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

    /// The text as a file's path, in which a backslash parts two names: `"art\new.glb"` holds no line feed.
    /// `source` is the text that the node was read from, if any.
    pub fn as_path<'a>(&'a self, source: &'a str) -> Option<&'a str> {
        let (Form::Text(text) | Form::Backslashed(text)) = &self.form else { return None };
        let written = source.get(self.range.clone()).and_then(|it| it.strip_prefix('"')?.strip_suffix('"'));
        Some(written.filter(|it| !it.contains("\\\"") && !it.contains("\\u{")).unwrap_or(text))
    }

    pub fn part(&self, step: &str) -> Option<&Node> {
        let keyed = self.entries().iter().find(|entry| entry.key == step).map(|entry| &entry.value);
        keyed.or_else(|| self.items().get(list_index(step)?))
    }

    /// Follows `path` as far as it is written. Returns the last node, and how many steps led to it.
    pub fn descend(&self, path: &[&str]) -> (&Node, usize) {
        // A key of the designer's may hold dots, and so be several steps.
        match (1..=path.len()).rev().find_map(|steps| Some((self.part(&path[..steps].join("."))?, steps))) {
            Some((part, steps)) => {
                let (node, depth) = part.descend(&path[steps..]);
                (node, depth + steps)
            }
            None => (self, 0),
        }
    }
}
