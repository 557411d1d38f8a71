//! The questions that need only a script's tokens, and so have an answer at any length or depth.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, StringLiteralQuoteType, Token, TokenType};
use std::borrow::Cow;
use std::ops::Range;

/// A name, or the value of a string, and where it is written. A string's range leaves out its quotes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    pub range: Range<usize>,
}

/// Old Macs end their lines with CR alone.
pub(super) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() }
}

/// Comments and spaces included. `None` stands for something that Lua has no token for.
pub fn tokens(text: &str) -> impl Iterator<Item = Option<Token>> + use<> {
    let mut lexer = Lexer::new_lazy(&with_line_feeds(text), LuaVersion::luau());
    std::iter::from_fn(move || match lexer.process_next()? {
        LexerResult::Ok(token) | LexerResult::Recovered(token, _) => Some(Some(token)),
        LexerResult::Fatal(_) => Some(None),
    })
}

pub(super) fn range_of(token: &Token) -> Range<usize> {
    token.start_position().bytes()..token.end_position().bytes()
}

/// `None` unless the token is a string, or a piece of an interpolated one.
pub fn string_of(token: &Token) -> Option<Word> {
    let (written, opening, is_long) = match token.token_type() {
        TokenType::StringLiteral { literal, quote_type: StringLiteralQuoteType::Brackets, multi_line_depth } => {
            (literal.as_str(), multi_line_depth + 2, true)
        }
        TokenType::StringLiteral { literal, .. } | TokenType::InterpolatedString { literal, .. } => {
            (literal.as_str(), 1, false)
        }
        _ => return None,
    };
    let text = if is_long {
        let lines = written.replace("\r\n", "\n");
        lines.strip_prefix('\n').unwrap_or(&lines).into()
    } else {
        unescape(written)
    };
    let whole = range_of(token);
    let start = whole.end.min(whole.start + opening);
    Some(Word { text, range: start..whole.end.min(start + written.len()) })
}

/// The parser leaves escapes as they are written.
fn unescape(mut rest: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let Some(first) = escape.chars().next() else { return String::from_utf8_lossy(&bytes).into() };
        rest = &escape[first.len_utf8()..];
        let mut letter = None;
        match first {
            '0'..='9' => {
                let (digits, after) = escape.split_at(escape.bytes().take(3).take_while(u8::is_ascii_digit).count());
                bytes.extend(digits.parse::<u8>());
                rest = after;
            }
            'x' => {
                let (digits, after) = rest.split_at_checked(2).unwrap_or(("", rest));
                bytes.extend(u8::from_str_radix(digits, 16));
                rest = after;
            }
            'u' => {
                let (digits, after) = rest.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(("", rest));
                letter = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
                rest = after;
            }
            'z' => rest = rest.trim_ascii_start(),
            '\r' => (letter, rest) = (Some('\n'), rest.strip_prefix('\n').unwrap_or(rest)),
            _ => letter = Some("abtnvfr".find(first).map_or(first, |at| char::from(7 + at as u8))),
        }
        bytes.extend(letter.map(String::from).unwrap_or_default().bytes());
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into()
}

/// The text with its comments, and the insides of its strings, turned to spaces. No byte moves.
pub fn code_only(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for token in tokens(text).flatten() {
        let blank = match string_of(&token) {
            Some(string) => string.range,
            None if token.token_type().is_trivia() => range_of(&token),
            None => continue,
        };
        for byte in bytes[blank].iter_mut().filter(|byte| !b"\r\n".contains(byte)) {
            *byte = b' ';
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

/// How often `name` stands in the code as a name or a whole string, and how often it is a part of anything else.
pub fn mentions(text: &str, name: &str) -> (usize, usize) {
    let (mut whole, mut partial) = (0, 0);
    for token in tokens(text).flatten() {
        let written = &text[range_of(&token)];
        if written == name || string_of(&token).is_some_and(|string| string.text == name) {
            whole += 1;
        } else if written.contains(name) {
            partial += 1;
        }
    }
    (whole, partial)
}

/// The same code with no comments, and one space between tokens. `None` if some of it is not Lua.
pub fn on_one_line(text: &str) -> Option<String> {
    let mut line = String::new();
    for token in tokens(text) {
        let token = token?;
        match (token.token_type(), string_of(&token)) {
            (TokenType::StringLiteral { quote_type: StringLiteralQuoteType::Brackets, .. }, Some(string)) => {
                line += &format!("{:?} ", string.text);
            }
            (kind, _) if kind.is_trivia() => {}
            // Luau reads an attribute's name with its `@`.
            _ if &text[range_of(&token)] == "@" => line.push('@'),
            _ => line.extend([&text[range_of(&token)], " "]),
        }
    }
    Some(line)
}
