//! The wording of syntax errors.

use super::tokens::{Bracket, Sort, Token};
use crate::diagnostic::text::lookalike_hint;
use crate::diagnostic::{Diagnostic, Hint, Problem, Span};

pub const DEEPEST_BRACKETS: usize = 128;
pub const DECIMAL_COMMA_HINT: &str = "if this is a decimal comma, write a point: `0.5`, not `0,5`";

/// Whether `text` holds something like `0,5`.
pub fn has_decimal_comma(text: &str) -> bool {
    text.as_bytes().windows(3).any(|three| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit())
}

#[derive(Clone, Copy)]
pub enum Fault {
    Empty,
    /// The token has no place anywhere, or is not what it looks like.
    Unreadable,
    NoValue,
    NoComma,
    NoKey,
    NoColon,
    SpareComma,
    KeyNotText,
    KeyQuoted,
    KeyAmongValues,
    NeverClosed(Bracket),
    /// The text ends within the bracket that opens there.
    EndsWithin(Token),
    ClosesNothing,
    ShouldClose(Bracket),
    TooDeep,
    AfterTheEnd,
}

/// `whole` is the text that is being read.
pub fn explain(fault: Fault, token: Token, whole: &Span) -> Diagnostic {
    let source = &whole.source;
    let mut span = source.span(token.range());
    let shown: String = span.text().chars().take_while(|letter| !"\r\n".contains(*letter)).take(40).collect();
    let problem = match fault {
        Fault::Empty => Problem::new("the file holds no level", "the smallest is `Level(entities: [])`"),
        Fault::Unreadable => unreadable(token.sort, &shown, &source.text[token.start..whole.range.end]),
        Fault::NoValue => Problem::new("a value is missing", "write one after this"),
        Fault::NoComma => {
            Problem::new(format!("`{shown}` is not expected here"), "is a comma or a colon missing before this?")
        }
        Fault::NoKey if has_decimal_comma(source.span(token.start.saturating_sub(2)..token.start + 1).text()) => {
            Problem::new(format!("`{shown}` has no key"), DECIMAL_COMMA_HINT)
        }
        Fault::NoKey => Problem::new("this value has no key", "its neighbours have keys, so write `key: value`"),
        Fault::NoColon => Problem::new(format!("`{shown}` has no value"), "put a colon and a value after it"),
        Fault::SpareComma => Problem::new("there is nothing before this comma", "delete it, or write a value"),
        Fault::KeyNotText => Problem::new("a key must be text", "put it between double quotes"),
        Fault::KeyQuoted => {
            Problem::new("a key between round brackets has no quotes", "delete them, or use `{` and `}`")
        }
        Fault::KeyAmongValues => {
            Problem::new("this key is among values that have none", "is there a bracket too many or too few before it?")
        }
        Fault::NeverClosed(bracket) => {
            Problem::new(format!("this `{shown}` is never closed"), format!("add its `{}`", bracket.pair().1))
        }
        Fault::EndsWithin(opener) => {
            let (opener, end) = (source.span(opener.range()), whole.range.start + whole.text().trim_end().len());
            span = source.span(end.saturating_sub(1)..end);
            let hint = format!("the `{}` on line {} is never closed", opener.text(), opener.line());
            Problem::new("the file ends too soon", hint)
        }
        Fault::ClosesNothing => {
            Problem::new(format!("this `{shown}` closes nothing"), "delete it, or add what opens it")
        }
        Fault::ShouldClose(bracket) => {
            let (open, close) = bracket.pair();
            Problem::new(format!("`{shown}` cannot close a `{open}`"), Hint::did_you_mean(&close.to_string()))
        }
        Fault::TooDeep => {
            Problem::new(format!("brackets nest at most {DEEPEST_BRACKETS} deep"), "are some never closed?")
        }
        Fault::AfterTheEnd => Problem::new("the level has already ended", "is there a `)` too many above?"),
    };
    problem.at(span)
}

pub fn bad_escape() -> Problem {
    Problem::new("this text has a `\\` that starts no escape", "write `/` in paths, or `\\\\` for a backslash")
}

/// `rest` runs from the token to the end of the text.
fn unreadable(sort: Sort, shown: &str, rest: &str) -> Problem {
    match sort {
        Sort::Number => Problem::new(format!("`{shown}` is not a number"), "write it like `1.5`, with no unit"),
        Sort::Text => bad_escape(),
        Sort::OpenText => {
            let curly = shown.chars().filter(|letter| "“”„".contains(*letter)).find_map(lookalike_hint);
            Problem::new("this text never ends", curly.unwrap_or("close it with a double quote"))
        }
        Sort::OtherQuoted => Problem::new("text goes between double quotes", "write it like \"this\""),
        Sort::OpenComment => Problem::new("this comment never ends", "close it with `*/`"),
        _ => {
            let hint = match rest.chars().next() {
                _ if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| rest.starts_with(marker)) => {
                    "this is a merge conflict: keep one side and delete the markers"
                }
                Some('=') => "keys take a colon: `radius: 2`",
                Some(';') => "values are separated by commas",
                Some('#') if rest[1..].starts_with(|it: char| it.is_ascii_hexdigit()) => {
                    "a colour goes between double quotes, and a comment starts with `//`"
                }
                _ if rest.starts_with("--") || rest.starts_with('#') => "a comment starts with `//`",
                Some(':') => "a colon stands between a key and its value",
                Some('+' | '-' | '*' | '/') => "a level has no arithmetic: write the result",
                other => other.and_then(lookalike_hint).unwrap_or("delete it, or put it between double quotes"),
            };
            Problem::new(format!("`{shown}` has no meaning here"), hint)
        }
    }
}
