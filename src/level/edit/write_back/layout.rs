//! Where the brackets, commas and comments are, in RON that is known to be valid. The parser's tree has only values.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Space,
    Comment,
    Quoted,
    /// One letter of a word or a number, or one mark.
    Other,
}

/// What starts at a byte, and where that ends.
pub fn token(text: &str, at: usize) -> (Token, usize) {
    let (bytes, rest) = (text.as_bytes(), &text[at..]);
    let hashes = || rest[1..].bytes().take_while(|byte| *byte == b'#').count();
    match &bytes[at..] {
        [b'/', b'/', ..] => (Token::Comment, line_end(text, at)),
        [b'/', b'*', ..] => {
            let (mut end, mut depth) = (at + 2, 1);
            while depth > 0 && end < bytes.len() {
                (end, depth) = match &bytes[end..] {
                    [b'/', b'*', ..] => (end + 2, depth + 1),
                    [b'*', b'/', ..] => (end + 2, depth - 1),
                    _ => (end + 1, depth),
                };
            }
            (Token::Comment, end)
        }
        [b'"', ..] => {
            let mut end = at + 1;
            while end < bytes.len() && bytes[end] != b'"' {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            (Token::Quoted, (end + 1).min(bytes.len()))
        }
        [b'r', b'"' | b'#', ..] if rest[1 + hashes()..].starts_with('"') => {
            let (body, closing) = (2 + hashes(), format!("\"{}", "#".repeat(hashes())));
            (Token::Quoted, rest[body..].find(&closing).map_or(text.len(), |end| at + body + end + closing.len()))
        }
        _ => {
            let letter = rest.chars().next().unwrap_or(')');
            (if letter.is_whitespace() { Token::Space } else { Token::Other }, at + letter.len_utf8())
        }
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = (Token, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (kind, end) = (at < text.len()).then(|| token(text, at))?;
        Some((kind, &text[std::mem::replace(&mut at, end)..end]))
    })
}

/// The first byte from `at` that is no space and no comment.
fn skip_blank(text: &str, mut at: usize) -> usize {
    while let (Token::Space | Token::Comment, end) = token(text, at) {
        at = end;
    }
    at
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1)
}

/// Before the line's break.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end)
}

/// After the line's break.
pub fn next_line(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    (end + if text[end..].starts_with("\r\n") { 2 } else { 1 }).min(text.len())
}

/// The start of the line before the one that starts at `at`.
pub fn previous_line(text: &str, at: usize) -> Option<usize> {
    Some(line_start(text, at.checked_sub(if text[..at].ends_with("\r\n") { 2 } else { 1 })?))
}

/// The line that holds a byte, without its indentation and its break.
pub fn line(text: &str, at: usize) -> &str {
    text[line_start(text, at)..line_end(text, at)].trim()
}

pub fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub fn starts_line(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].trim().is_empty()
}

/// Where the line ends, if only spaces and comments come first.
pub fn blank_to_line_end(text: &str, mut at: usize) -> Option<usize> {
    while !text[at..].starts_with(['\r', '\n']) {
        let (Token::Space | Token::Comment, end) = token(text, at) else { return None };
        at = end;
    }
    Some(at)
}

pub fn has_comment(text: &str) -> bool {
    tokens(text).any(|(kind, _)| kind == Token::Comment)
}

/// Without whatever has no meaning, so that two spellings of one value can be compared.
pub fn squeezed(text: &str) -> String {
    let mut short = String::with_capacity(text.len());
    for (kind, piece) in tokens(text).filter(|(kind, _)| matches!(kind, Token::Quoted | Token::Other)) {
        if kind == Token::Other && [")", "]", "}"].contains(&piece) && short.ends_with(',') {
            short.pop();
        }
        short += piece;
    }
    short
}

/// One value of a list, or one key with its value.
#[derive(Clone)]
pub struct Item {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    pub comma: Option<usize>,
}

impl Item {
    pub fn at(text: &str, start: usize) -> Self {
        let (mut item, mut at, mut depth) = (Self { key: None, value: start..start, comma: None }, start, 0usize);
        while at < text.len() && item.comma.is_none() {
            let (kind, mut end) = token(text, at);
            match (kind, text.as_bytes()[at], depth) {
                (Token::Space | Token::Comment, ..) => {}
                (_, b')' | b']' | b'}', 0) => break,
                (_, b',', 0) => item.comma = Some(at),
                (_, b':', 0) => {
                    end = skip_blank(text, end);
                    item.key = Some(std::mem::replace(&mut item.value, end..end));
                }
                (_, byte, _) => {
                    depth = depth + usize::from(b"([{".contains(&byte)) - usize::from(b")]}".contains(&byte));
                    item.value.end = end;
                }
            }
            at = end;
        }
        item
    }

    pub fn start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.value).start
    }

    /// Past its comma.
    pub fn end(&self) -> usize {
        self.comma.map_or(self.value.end, |comma| comma + 1)
    }

    pub fn key_text(&self, text: &str) -> Option<String> {
        let written = &text[self.key.clone()?];
        Some(if written.ends_with(['"', '#']) { ron::from_str(written).ok()? } else { written.replacen("r#", "", 1) })
    }
}

pub struct Brackets {
    pub open: usize,
    pub close: usize,
    pub items: Vec<Item>,
}

impl Brackets {
    /// Those of the value that starts at a byte, inside any `Some(..)`. `None` for a value that has none.
    pub fn of(text: &str, start: usize) -> Option<Self> {
        let word = text[start..].split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let open = skip_blank(text, start + word.len());
        let brackets = text[open..].starts_with(['(', '[', '{']).then(|| Self::scan(text, open))?;
        match (word, brackets.items.first()) {
            ("Some", Some(inner)) => Self::of(text, inner.value.start),
            _ => Some(brackets),
        }
    }

    /// The text inside a value that is written `Some(..)`.
    pub fn inside_some(text: &str, value: Range<usize>) -> Option<Range<usize>> {
        let rest = text[value.clone()].strip_prefix("Some")?;
        let open = skip_blank(text, value.end - rest.len()).min(value.end);
        let is_wrapped = text[open..value.end].starts_with('(');
        is_wrapped.then(|| Self::scan(text, open).items.into_iter().next().map(|inner| inner.value))?
    }

    fn scan(text: &str, open: usize) -> Self {
        let (mut items, mut at) = (Vec::new(), skip_blank(text, open + 1));
        while at < text.len() && !text[at..].starts_with([')', ']', '}']) {
            let item = Item::at(text, at);
            at = skip_blank(text, item.end().max(at + 1));
            items.push(item);
        }
        Self { open, close: at, items }
    }

    pub fn find(&self, text: &str, key: &str) -> Option<usize> {
        self.items.iter().position(|item| item.key_text(text).as_deref() == Some(key))
    }

    /// The text of one key's value.
    pub fn value_of(&self, text: &str, key: &str) -> Option<Range<usize>> {
        self.find(text, key).map(|index| self.items[index].value.clone())
    }
}

/// Where the level starts, past comments and `#![enable(..)]`.
pub fn file_start(text: &str) -> Option<usize> {
    let mut at = skip_blank(text, 0);
    while text[at..].starts_with('#') {
        at = skip_blank(text, (Brackets::scan(text, at + text[at..].find('[')?).close + 1).min(text.len()));
    }
    Some(at)
}
