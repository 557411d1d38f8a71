//! The smallest change to RON text that gives one property a value.

use crate::diagnostic::text::{self, Encoding};
use crate::diagnostic::{Diagnostic, Source};
use crate::level::spell::spell;
use crate::level::syntax::{self, Form, Node};
use crate::level::value::{Key, axis};
use crate::level::{Kind, Value};
use std::ops::Range;

pub struct Splicer<'a> {
    pub text: &'a mut String,
    pub folder: &'a str,
    pub encoding: Encoding,
    pub is_brief: bool,
}

impl Splicer<'_> {
    /// Makes the entity or level written at `range` agree with `whole` about the property at `path`.
    pub fn put(mut self, range: Range<usize>, whole: &Value, kind: Kind, path: &[Key]) -> Result<(), Diagnostic> {
        let root = syntax::parse_span(&Source::new("", self.text.clone()).span(range))?;
        let (mut node, mut value, mut kind) = (&root, whole.clone(), kind);
        for (depth, step) in path.iter().enumerate() {
            let Some(inner) = written_part(node, &value, step) else {
                let Some(key) = self.key_in(node, &value, step) else { break };
                let entry = format!("{key}: {}", self.override_of(&value, kind, &path[depth..]));
                self.add_entry(node, &entry);
                return Ok(());
            };
            (node, (value, kind)) = (inner, part_of(&value, kind, step));
        }
        let mut spelt = self.spell(&value, kind);
        let old = &self.text[node.range.clone()];
        match (&node.form, &value) {
            (Form::Number(_), Value::Number(_)) if old.contains('.') && !spelt.contains('.') => spelt += ".0",
            (Form::Text(_), Value::Triple(color)) => spelt = hex(color.to_array()).unwrap_or(spelt),
            _ => {}
        }
        self.text.replace_range(node.range.clone(), &spelt);
        Ok(())
    }

    fn spell(&self, value: &Value, kind: Kind) -> String {
        self.encodable(spell(value, kind, self.folder, self.is_brief))
    }

    /// Only quoted text holds letters that an old encoding may lack, and there they can be escaped.
    fn encodable(&self, ron: String) -> String {
        let letter = |letter: char| match text::encode(&letter.to_string(), self.encoding) {
            Some(_) => letter.to_string(),
            None => letter.escape_unicode().to_string(),
        };
        if ron.is_ascii() { ron } else { ron.chars().map(letter).collect() }
    }

    /// How a new key is spelt between this node's brackets, if it can go there.
    fn key_in(&self, node: &Node, value: &Value, key: &str) -> Option<String> {
        let is_word = key.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let has_brackets = self.text[node.range.clone()].ends_with(')');
        match (&node.form, value) {
            (Form::Map(_), Value::Map(_) | Value::Record(_)) => Some(self.encodable(format!("{key:?}"))),
            (Form::Keyed(..), _) if is_word => Some(key.into()),
            (Form::Tuple(_, items), Value::Record(_)) if items.is_empty() && has_brackets => Some(key.into()),
            _ => None,
        }
    }

    /// The value under `path[0]`, with only the keys on the way. Prefabs and defaults fill in the others.
    fn override_of(&self, holder: &Value, kind: Kind, path: &[Key]) -> String {
        let (value, kind) = part_of(holder, kind, &path[0]);
        match (&value, path.get(1)) {
            (Value::Record(_), Some(key)) => format!("({key}: {})", self.override_of(&value, kind, &path[1..])),
            (Value::Map(_), Some(key)) => {
                self.encodable(format!("{{ {key:?}: {} }}", self.override_of(&value, kind, &path[1..])))
            }
            _ => self.spell(&value, kind),
        }
    }

    /// After the last entry: on a line of its own if the closing bracket has one, and otherwise beside it.
    fn add_entry(&mut self, node: &Node, entry: &str) {
        let close = node.range.end - 1;
        let Some(last) = node.entries().last() else {
            let is_tight_map = self.text[..=close].ends_with("{}");
            return self.text.insert_str(close, &if is_tight_map { format!(" {entry} ") } else { entry.into() });
        };
        let tail = Tail::scan(self.text, last.value.range.end..close);
        let Some(line_end) = tail.line_end else {
            return self.text.insert_str(tail.value_end, &format!(", {entry}"));
        };
        let line = &self.text[self.text[..last.key_range.start].rfind(['\r', '\n']).map_or(0, |at| at + 1)..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let newline = if self.text[line_end..].starts_with("\r\n") { "\r\n" } else { &self.text[line_end..=line_end] };
        let added = format!("{newline}{indent}{entry}{}", if tail.has_comma { "," } else { "" });
        self.text.insert_str(line_end, &added);
        if !tail.has_comma {
            self.text.insert(tail.value_end, ',');
        }
    }
}

fn part_of(value: &Value, kind: Kind, step: &str) -> (Value, Kind) {
    (value.at(&[step]).unwrap_or_default(), kind.part("", value, step).unwrap_or(Kind::Any))
}

fn written_part<'a>(node: &'a Node, value: &Value, step: &str) -> Option<&'a Node> {
    match (value, node.items()) {
        (Value::Triple(_), items) => items.get(axis(step)?),
        (Value::List(_), _) => node.part(step),
        (Value::Variant(..), [only]) => Some(only),
        // `Direction(0, -1, 0)` is its own triple.
        (Value::Variant(..), [_, _, _]) => Some(node),
        _ => node.entries().iter().find(|entry| entry.key == step).map(|entry| &entry.value),
    }
}

/// `"#ff8000"`, if that is exactly the colour.
fn hex(color: [f32; 3]) -> Option<String> {
    let bytes = color.map(|part| (part * 255.0).round() as u8);
    let [r, g, b] = bytes;
    (bytes.map(|byte| f32::from(byte) / 255.0) == color).then(|| format!("\"#{r:02x}{g:02x}{b:02x}\""))
}

/// What lies between the last value and the closing bracket.
struct Tail {
    /// Past the bracket of any `Some(..)` around the value.
    value_end: usize,
    has_comma: bool,
    /// The first line end after the value and its comma.
    line_end: Option<usize>,
}

impl Tail {
    fn scan(text: &str, range: Range<usize>) -> Self {
        let mut tail = Self { value_end: range.start, has_comma: false, line_end: None };
        let (bytes, mut at, mut depth) = (&text.as_bytes()[..range.end], range.start, 0);
        while at < range.end {
            match &bytes[at..] {
                [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 1),
                [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 1),
                _ if depth > 0 => {}
                [b'/', b'/', rest @ ..] => at += 1 + rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count(),
                [b')', ..] => tail = Self { value_end: at + 1, has_comma: false, line_end: None },
                [b',', ..] => (tail.has_comma, tail.line_end) = (true, None),
                [b'\r' | b'\n', ..] => tail.line_end = tail.line_end.or(Some(at)),
                _ => {}
            }
            at += 1;
        }
        tail
    }
}
