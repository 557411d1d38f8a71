//! Lua's errors, as diagnostics with a line, a traceback and a hint.

use crate::diagnostic::{Diagnostic, Hint, Problem, Source, Span, closest, text};
use crate::lua_text;
use std::sync::Arc;

const MOST_FRAMES: usize = 8;
const TRACEBACK: &str = "\nstack traceback:";

/// An error that already knows its place.
#[derive(Debug)]
pub struct Located(pub Diagnostic);

impl std::fmt::Display for Located {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.0.message, self.0.hint)
    }
}

impl std::error::Error for Located {}

impl From<Located> for mlua::Error {
    fn from(located: Located) -> Self {
        mlua::Error::external(located)
    }
}

/// A problem with the traceback of the running Lua, for errors that are not raised by a binding.
#[expect(clippy::arc_with_non_send_sync, reason = "mlua's type asks for an `Arc`")]
pub fn here(lua: &mlua::Lua, problem: Problem) -> mlua::Error {
    let traceback = lua.traceback(None, 0).map(|text| text.to_string_lossy()).unwrap_or_default();
    mlua::Error::CallbackError { traceback, cause: Arc::new(problem.into()) }
}

fn root(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } | mlua::Error::WithContext { cause, .. } => root(cause),
        _ => error,
    }
}

/// What went wrong, and the innermost traceback.
pub fn problem_of(error: &mlua::Error) -> (Problem, Option<String>) {
    match error {
        mlua::Error::CallbackError { traceback, cause } => {
            let (problem, inner) = problem_of(cause);
            (problem, inner.or(Some(traceback.clone())))
        }
        mlua::Error::WithContext { cause, .. } => problem_of(cause),
        mlua::Error::RuntimeError(text) => {
            let (message, traceback) = text
                .rsplit_once(TRACEBACK)
                .map_or((text.as_str(), None), |(message, rest)| (message, Some(rest.into())));
            (Problem::new(message, ""), traceback)
        }
        mlua::Error::MemoryError(text) => (super::budget::out_of_memory(), Some(text.clone())),
        mlua::Error::BadArgument { pos, cause, .. } => {
            (Problem::new(format!("argument {pos} is of the wrong kind: {cause}"), ""), None)
        }
        other => match (other.downcast_ref::<Problem>(), other.downcast_ref::<Located>()) {
            (Some(problem), _) => (problem.clone(), None),
            (_, Some(Located(diagnostic))) => (Problem::new(&diagnostic.message, &diagnostic.hint), None),
            _ => (Problem::new(other.to_string(), ""), None),
        },
    }
}

/// Whether Lua has stumbled over a nil.
pub fn is_about_nil(error: &mlua::Error) -> bool {
    let (problem, _) = problem_of(error);
    problem.hint.is_empty() && problem.message.contains("nil")
}

pub fn syntax_error(source: &Arc<Source>, error: &mlua::Error) -> mlua::Error {
    let text = if let mlua::Error::SyntaxError { message, .. } = error { message.clone() } else { error.to_string() };
    let numbered = text
        .trim_start_matches(':')
        .split_once(": ")
        .and_then(|(line, message)| Some((line.parse::<usize>().ok()?, message)));
    let (line, message) = numbered.unwrap_or((1, &text));
    let mut span = source.line_span(line.min(source.text.trim_end().lines().count()));
    let code = code_of(&span);
    let lookalike = code.char_indices().find_map(|(at, letter)| Some((at, text::lookalike_hint(letter)?)));
    let hint = match lookalike.filter(|_| message.contains("Unicode") || message.contains('\u{1b}')) {
        Some((at, hint)) => {
            span = source.span(span.range.start + at..span.range.start + at + 1);
            hint
        }
        None => syntax_hint(&code, message),
    };
    Located(Problem::new(message, hint).at(span)).into()
}

/// A line with its comments and strings blanked, even those that began on an earlier one.
fn code_of(line: &Span) -> String {
    lua_text::code_only(&line.source.text[..line.range.end]).split_off(line.range.start)
}

fn syntax_hint(code: &str, message: &str) -> &'static str {
    let has_word =
        |word: &str| code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|own| own == word);
    match () {
        _ if has_word("goto") || code.trim_start().starts_with("::") => {
            "this Lua has no `goto`: use `break`, `return` or an `if`"
        }
        _ if code.contains("<const>") => "this Lua has no `<const>`: a plain `local` does the same here",
        _ if code.contains("<close>") => "this Lua has no `<close>`: use a plain `local`",
        _ if code.contains("!=") => "Lua writes `~=` for not equal",
        _ if code.contains("&&") || code.contains("||") || code.contains('!') => "Lua writes `and`, `or` and `not`",
        _ if code.trim_start().starts_with("//") => "a Lua comment starts with `--`",
        _ if code.contains("<<") || code.contains(">>") => {
            "this Lua has no shift operators: use `bit32.lshift` or `bit32.rshift`"
        }
        _ if code.contains(['&', '|']) || code.replace("~=", "").contains('~') => {
            "this Lua has no bit operators: use `bit32.band`, `bit32.bor`, `bit32.bxor` or `bit32.bnot`"
        }
        _ if message.contains("<eof>") && message.contains("Expected 'end'") => "a block is never closed: add an `end`",
        _ if message.contains("Expected <eof>") => "there is an `end` too many, or something after the `return`",
        _ if message.contains("Expected 'then'") && message.contains("'='") => "compare with `==`",
        _ if message.contains("Malformed string") => "close the quote on the same line",
        _ => "check this line and the end of the one before",
    }
}

/// Libraries and functions that people reach for, and what to do in their place.
const ABSENT: [(&[&str], &str); 5] = [
    (&["os"], "scripts have no clock or system: use `level.time`"),
    (
        &["io", "dofile", "loadfile", "package"],
        "scripts cannot reach files: use `require` for code and `params` for data",
    ),
    (
        &["load", "loadstring", "getfenv", "setfenv", "debug", "_G", "collectgarbage"],
        "scripts are sandboxed, and this is not available",
    ),
    (&["coroutine", "sleep", "task"], "write `wait(seconds)`, which survives a save and a rewind"),
    (&["Vector3", "vec3", "vector"], "a vector is made with `vec(x, y, z)`"),
];

fn runtime_problem(message: &str, line: Option<&Span>) -> Problem {
    let outline = line.map(|line| (lua_text::outline(&line.source.text), &line.range));
    let words = || outline.iter().flat_map(|(outline, range)| outline.globals_in((*range).clone()));
    let absent =
        words().find_map(|word| ABSENT.iter().find(|(names, _)| names.contains(&word)).map(|(_, hint)| (word, *hint)));
    let misspelt = words().filter(|word| word.len() > 3).find_map(|word| {
        Some((word, closest(word, ["level", "self", "print", "math", "require"]).filter(|it| *it != word)?))
    });
    let hint = match (absent, misspelt) {
        _ if message.contains("readonly table")
            && line.is_some_and(|line| line.source.path.ends_with(".test.lua") && code_of(line).contains("state")) =>
        {
            return Problem::new("a test only reads `state`", "change it through the script, with `send`");
        }
        _ if message.contains("readonly table") => {
            let hint = "file-level tables and built-ins could not survive a reload or a rewind, and an entity's lists are copies: keep changing data in `self.state`, or assign a whole new list";
            return Problem::new("this table is read-only", hint);
        }
        _ if message.contains("stack overflow") => {
            return Problem::new(
                "functions have called each other too deeply",
                "look for one that calls itself without end",
            );
        }
        (Some((word, hint)), _) if message.contains("nil") => {
            return Problem::new(format!("there is no `{word}` here"), hint).about(word);
        }
        (_, Some((word, meant))) if message.contains("nil") && message.contains("attempt to") => {
            return Problem::new(message, Hint::did_you_mean(meant)).about(word);
        }
        _ if message.contains("attempt to index nil") => {
            "what is before the dot is nil: a name that `find` did not find, or a key that was never set"
        }
        _ if message.contains("attempt to call a nil") || message.contains("missing method") => {
            "check the function's spelling, and that it is defined above"
        }
        _ if message.contains("nil") && message.contains("attempt to") => {
            "one of these values is nil: give it a starting value, in `on_start` or `params`"
        }
        _ if message.contains("arithmetic") && message.contains("vector") => {
            "vectors add to vectors, and multiply or divide by numbers"
        }
        _ if message.contains("to 'vec'") => "a vector takes three numbers: `vec(1, 2, 3)`",
        _ => "it failed here",
    };
    Problem::new(message, hint)
}

/// The texts that an error may name. The first of a name is the one that is meant.
pub struct Sources(pub Vec<Arc<Source>>);

impl Sources {
    /// The source and line that `text` starts with, as in `coin.lua:12: ...`, and the rest of it.
    fn place<'t>(&self, text: &'t str) -> Option<(Span, &'t str)> {
        self.0.iter().find_map(|source| {
            let rest = text.strip_prefix(source.path.as_str())?.strip_prefix(':')?;
            let (line, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
            Some((source.line_span(line.parse().ok()?), rest.trim_start_matches([':', ' '])))
        })
    }

    /// `callback` is the first line of the one that was called, for an error that has no line of its own.
    pub fn explain(&self, error: &mlua::Error, callback: Option<Option<Span>>) -> Diagnostic {
        if let Some(Located(diagnostic)) = root(error).downcast_ref() {
            return diagnostic.clone();
        }
        let (mut problem, traceback) = problem_of(error);
        let frames: Vec<(Span, &str)> = traceback
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(|line| self.place(line.trim()))
            .take(MOST_FRAMES + 1)
            .collect();
        let mut span = frames.first().map(|(span, _)| span.clone());
        if problem.hint.is_empty() {
            let own = self.place(&problem.message);
            let message = own.as_ref().map_or(problem.message.as_str(), |(_, message)| message);
            let message = message
                .strip_prefix("[plumb]:")
                .and_then(|rest| rest.split_once(": "))
                .map_or(message, |(_, message)| message);
            span = own.as_ref().map(|(span, _)| span.clone()).or(span);
            problem = runtime_problem(
                if message.starts_with("table: 0x") { "a table was raised as an error" } else { message },
                span.as_ref(),
            );
        }
        let span = span.or_else(|| callback.clone().flatten());
        let span = span.map(|line| line.find_word(&problem.path).filter(|_| !problem.path.is_empty()).unwrap_or(line));
        let mut diagnostic = Diagnostic { span, ..problem.into() };
        if callback.is_some() || frames.len() > 1 {
            let frame = |(span, name): &(Span, &str)| {
                format!("\n  {}:{} {}", span.source.path, span.line(), if name.contains('\'') { name } else { "" })
                    .trim_end()
                    .to_owned()
            };
            let more = if frames.len() > MOST_FRAMES { "\n  ..." } else { "" };
            diagnostic.notes.extend((!frames.is_empty()).then(|| {
                format!("traceback:{}{more}", frames.iter().take(MOST_FRAMES).map(frame).collect::<String>())
            }));
        }
        diagnostic
    }
}
