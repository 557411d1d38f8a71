//! Where each word, number and text of RON begins and ends.

use std::ops::Range;
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

impl Bracket {
    pub fn pair(self) -> (char, char) {
        [('(', ')'), ('[', ']'), ('{', '}')][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Open(Bracket),
    Close(Bracket),
    Colon,
    Comma,
    /// `..` or `..=`
    Dots,
    Word,
    Number,
    Text,
    /// Text with no closing quote. It is taken to end where its line's brackets and commas begin.
    OpenText,
    /// Between single quotes, or with a `b` before its quotes.
    OtherQuoted,
    Comment,
    OpenComment,
    /// One character that RON has no use for.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub sort: Sort,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
    /// Where the line ends whose quotes were last counted, so that a long line is not counted again and again.
    counted_to: usize,
}

fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t'..='\r' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}')
}

fn length_of(text: &str, is_part: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !is_part(letter)).unwrap_or(text.len())
}

fn line_length(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start, counted_to: 0 }
    }

    /// Passes over comments. At the end it gives `End`, again and again.
    pub fn next_code(&mut self) -> Token {
        let end = Token { sort: Sort::End, start: self.text.len(), end: self.text.len() };
        self.find(|token| token.sort != Sort::Comment).unwrap_or(end)
    }

    /// Text may span lines, so a lost quote would turn all that follows inside out. What follows gives it away.
    fn text(&mut self, rest: &str) -> (Sort, usize) {
        if let Some(length) = quoted_length(rest) {
            let after = &rest[length..];
            let follower = after.trim_start_matches(is_space);
            let is_followed_well = follower.is_empty() || follower.starts_with([',', ':', ')', ']', '}', '/']);
            if is_followed_well || (line_length(&rest[..length]) == length && !self.has_odd_quotes(after)) {
                return (Sort::Text, length);
            }
        }
        (Sort::OpenText, rest.find([',', ')', ']', '}', '\r', '\n']).unwrap_or(rest.len()))
    }

    fn has_odd_quotes(&mut self, rest: &str) -> bool {
        if self.at < self.counted_to {
            return false;
        }
        let line = &rest[..line_length(rest)];
        self.counted_to = self.text.len() - rest.len() + line.len();
        (line.matches('"').count() - line.matches("\\\"").count()) % 2 == 1
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let rest = self.text[self.at..].trim_start_matches(is_space);
        self.at = self.text.len() - rest.len();
        let (sort, length) = match rest.as_bytes() {
            [] => return None,
            [b'(', ..] => (Sort::Open(Bracket::Round), 1),
            [b'[', ..] => (Sort::Open(Bracket::Square), 1),
            [b'{', ..] => (Sort::Open(Bracket::Curly), 1),
            [b')', ..] => (Sort::Close(Bracket::Round), 1),
            [b']', ..] => (Sort::Close(Bracket::Square), 1),
            [b'}', ..] => (Sort::Close(Bracket::Curly), 1),
            [b':', ..] => (Sort::Colon, 1),
            [b',', ..] => (Sort::Comma, 1),
            [b'.', b'.', after @ ..] => (Sort::Dots, 2 + usize::from(after.starts_with(b"="))),
            [b'/', b'/', ..] => (Sort::Comment, line_length(rest)),
            [b'/', b'*', ..] => block_comment(rest),
            [b'"', ..] => self.text(rest),
            [b'0'..=b'9', ..]
            | [b'.', b'0'..=b'9', ..]
            | [b'+' | b'-', b'0'..=b'9', ..]
            | [b'+' | b'-', b'.', b'0'..=b'9', ..]
            | [b'+' | b'-', b'i', b'n', b'f', ..]
            | [b'+' | b'-', b'N', b'a', b'N', ..] => (Sort::Number, number_length(rest.as_bytes())),
            [b'\'', ..] => (Sort::OtherQuoted, other_quoted_length(rest)),
            [b'b', b'\'' | b'"', ..] => (Sort::OtherQuoted, 1 + other_quoted_length(&rest[1..])),
            [b'b', b'r', b'#' | b'"', ..] => (Sort::OtherQuoted, 1 + raw(&rest[1..]).1),
            [b'r', b'#' | b'"', ..] => raw(rest),
            _ => match rest.chars().next()? {
                first if first == '_' || is_xid_start(first) => (Sort::Word, length_of(rest, is_xid_continue)),
                other => (Sort::Stray, other.len_utf8()),
            },
        };
        self.at += length;
        Some(Token { sort, start: self.at - length, end: self.at })
    }
}

/// Up to and with the quote that matches the first byte.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// A lone apostrophe takes nothing from the lines after it.
fn other_quoted_length(text: &str) -> usize {
    const LONGEST: usize = 200;
    let near = &text[..text.floor_char_boundary(LONGEST)];
    let is_line_end = near.get(1..3).is_some_and(|letter| ["\n'", "\r'"].contains(&letter));
    if is_line_end { 3 } else { quoted_length(&near[..line_length(near)]).unwrap_or(1) }
}

/// Whatever starts with `r#` or `r"`.
fn raw(text: &str) -> (Sort, usize) {
    let hashes = length_of(&text[1..], |letter| letter == '#');
    let Some(inside) = text[1 + hashes..].strip_prefix('"') else {
        let name = length_of(&text[2..], |letter| is_xid_continue(letter) || ".+-".contains(letter));
        return if name > 0 { (Sort::Word, 2 + name) } else { (Sort::Word, 1) };
    };
    match inside.find(&format!("\"{}", &text[1..=hashes])) {
        Some(length) => (Sort::Text, length + 2 * hashes + 3),
        None => (Sort::OpenText, text.len()),
    }
}

fn block_comment(text: &str) -> (Sort, usize) {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match &text.as_bytes()[at..] {
            [] => return (Sort::OpenComment, at),
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    (Sort::Comment, at)
}

/// All that is run together with it, so that `2m` and `1.2.3` are each one mistake.
fn number_length(bytes: &[u8]) -> usize {
    let is_part = |at: &usize| match bytes[*at] {
        b'.' => bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    1 + (1..bytes.len()).take_while(is_part).count()
}
