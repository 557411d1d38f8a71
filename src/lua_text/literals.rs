//! Calls whose arguments are written out in full, so that they can be read without running them.

use super::tokens::{Word, range_of, string_of, tokens};
use full_moon::tokenizer::{Token, TokenType};
use std::iter::Peekable;
use std::ops::Range;

const DEEPEST: usize = 16;

pub struct Literal {
    pub kind: LiteralKind,
    pub range: Range<usize>,
}

pub enum LiteralKind {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    Vector(Vec<Literal>),
    List(Vec<Literal>),
    Keyed(Vec<(Word, Literal)>),
}

/// The error is the range of the first thing that is not a literal.
type Read<T> = Result<T, Range<usize>>;

/// Each call of a global function outside any function: the range of its name, and its arguments.
pub fn literal_calls(text: &str, name: &str) -> Vec<(Range<usize>, Read<Vec<Literal>>)> {
    if !text.match_indices(name).any(|(at, _)| text[at + name.len()..].trim_start().starts_with('(')) {
        return Vec::new();
    }
    let outline = super::outline(text);
    let is_global = |word: &Word| word.text == name && outline.globals.contains(word);
    let calls = outline.calls.iter().filter(|call| !call.is_in_function && is_global(&call.name));
    let mut reader = Reader(tokens(text).flatten().filter(|token| !token.token_type().is_trivia()).peekable());
    let mut names: Vec<Range<usize>> = calls.map(|call| call.name.range.clone()).collect();
    names.sort_by_key(|range| range.start);
    let read = |name: Range<usize>| {
        while reader.0.next_if(|token| range_of(token).start < name.end).is_some() {}
        (name, reader.expect("(").and_then(|_| reader.items(")", 0)).map(|(items, _)| items))
    };
    names.into_iter().map(read).collect()
}

struct Reader<T: Iterator<Item = Token>>(Peekable<T>);

impl<T: Iterator<Item = Token>> Reader<T> {
    /// Takes the next token if it is that one, and gives where it ends.
    fn take(&mut self, symbol: &str) -> Option<usize> {
        self.0.next_if(|token| token.to_string() == symbol).map(|token| range_of(&token).end)
    }

    fn expect(&mut self, symbol: &str) -> Read<usize> {
        self.take(symbol).ok_or_else(|| self.0.peek().map_or(0..0, range_of))
    }

    /// Reads what `item` does, up to `close`, and gives where that ends.
    fn until(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<usize> {
        loop {
            if let Some(end) = self.take(close) {
                return Ok(end);
            }
            item(self)?;
            if self.take(",").or_else(|| self.take(";")).is_none() {
                return self.expect(close);
            }
        }
    }

    fn items(&mut self, close: &str, depth: usize) -> Read<(Vec<Literal>, usize)> {
        let mut items = Vec::new();
        let end = self.until(close, |reader| reader.value(depth).map(|item| items.push(item)))?;
        Ok((items, end))
    }

    fn value(&mut self, depth: usize) -> Read<Literal> {
        let token = self.0.next().ok_or(0..0)?;
        let (mut range, written) = (range_of(&token), token.to_string());
        let kind = match (token.token_type(), written.as_str()) {
            _ if depth > DEEPEST => return Err(range),
            (TokenType::Number { .. }, _) => {
                LiteralKind::Number(written.replace('_', "").parse().or(Err(range.clone()))?)
            }
            (TokenType::StringLiteral { .. }, _) => LiteralKind::Text(string_of(&token).unwrap_or_default().text),
            (_, "nil") => LiteralKind::Nil,
            (_, "true" | "false") => LiteralKind::Bool(written == "true"),
            (_, "-") => match self.value(depth + 1)? {
                Literal { kind: LiteralKind::Number(number), range: rest } => {
                    range.end = rest.end;
                    LiteralKind::Number(-number)
                }
                _ => return Err(range),
            },
            (_, "vec") => {
                self.expect("(")?;
                let (parts, end) = self.items(")", depth + 1)?;
                range.end = end;
                LiteralKind::Vector(parts)
            }
            (_, "{") => {
                let (kind, end) = self.table(depth + 1)?;
                range.end = end;
                kind
            }
            _ => return Err(range),
        };
        Ok(Literal { kind, range })
    }

    fn table(&mut self, depth: usize) -> Read<(LiteralKind, usize)> {
        let is_key = |token: &Token| matches!(token.token_type(), TokenType::Identifier { identifier } if identifier.as_str() != "vec");
        if !self.0.peek().is_some_and(is_key) {
            return self.items("}", depth).map(|(items, end)| (LiteralKind::List(items), end));
        }
        let mut entries = Vec::new();
        let end = self.until("}", |reader| {
            let key = reader.0.next().ok_or(0..0)?;
            let key = Word { text: key.to_string(), range: range_of(&key) };
            reader.expect("=").or(Err(key.range.clone()))?;
            reader.value(depth).map(|value| entries.push((key, value)))
        })?;
        Ok((LiteralKind::Keyed(entries), end))
    }
}
