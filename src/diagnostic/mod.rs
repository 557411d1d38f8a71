//! A message with its file, span and hint.

mod suggest;
pub mod text;

pub use suggest::{Hint, closest, suggest};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// The decoded text of a file.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub path: String,
    pub text: String,
    /// 1, unless the text is a level written inside a test file.
    pub first_line: usize,
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), first_line: 1 })
    }

    /// Refuses a file that is neither UTF-8 nor what its byte-order mark says, at the first byte that is not.
    pub fn decode(path: &str, bytes: &[u8]) -> Result<Arc<Self>, Problem> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(path, text);
        let (at, cause, from) = match (source.text.find('\0'), is_malformed) {
            (Some(at), _) => (at, "a zero byte, as UTF-16 with no byte-order mark does", "UTF-16LE"),
            (None, true) => (source.text.find('\u{fffd}').unwrap_or(0), "a byte that is not UTF-8", "WINDOWS-1252"),
            (None, false) => return Ok(source),
        };
        let hint = format!("save the file as UTF-8 from an editor, or convert it with `iconv -f {from} -t UTF-8`");
        let mut problem = Problem::new(format!("this line holds {cause}"), hint);
        problem.span = Some(source.span(at..at + 1));
        Err(problem)
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        Span { source: self.clone(), range: start..self.text.ceil_char_boundary(range.end.max(start)) }
    }

    /// A line, counted from 1, without its indentation.
    pub fn line_span(self: &Arc<Self>, line: usize) -> Span {
        let start: usize = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let text = self.text[start..].lines().next().unwrap_or("");
        self.span(start + text.len() - text.trim_start().len()..start + text.trim_end().len())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn line(&self) -> usize {
        self.source.first_line + self.source.text[..self.range.start].matches('\n').count()
    }

    pub fn column(&self) -> usize {
        self.source.text[self.line_range().start..self.range.start].chars().count() + 1
    }

    /// The first place where `word` stands alone within this span.
    pub fn find_word(&self, word: &str) -> Option<Span> {
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let text = self.text();
        let alone = |at: &usize| !text[..*at].ends_with(in_word) && !text[at + word.len()..].starts_with(in_word);
        let start = self.range.start + text.match_indices(word).map(|(at, _)| at).find(alone)?;
        Some(self.source.span(start..start + word.len()))
    }

    pub fn line_range(&self) -> Range<usize> {
        let text = &self.source.text;
        let start = text[..self.range.start].rfind('\n').map_or(0, |at| at + 1);
        let length = text[self.range.start..].find(['\r', '\n']).unwrap_or(text.len() - self.range.start);
        start..self.range.start + length
    }
}

/// What is wrong and what to do about it, before it is known where it was written.
/// It is boxed, since every read and write of a property returns a result that may hold one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problem(Box<Fault>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fault {
    pub message: String,
    pub hint: String,
    /// As in [`Hint`].
    pub replacement: Option<Box<str>>,
    /// The property at fault, such as `field.range`.
    pub path: String,
    /// For a fault inside a file, its place there, which is shown in place of the line that names the file.
    pub span: Option<Span>,
}

impl std::ops::Deref for Problem {
    type Target = Fault;

    fn deref(&self) -> &Fault {
        &self.0
    }
}

impl std::ops::DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut Fault {
        &mut self.0
    }
}

impl Problem {
    #[cold]
    pub fn new(message: impl Into<String>, hint: impl Into<Hint>) -> Self {
        let Hint { text: hint, replacement } = hint.into();
        Self(Box::new(Fault { message: message.into(), hint, replacement, ..Fault::default() }))
    }

    pub fn about(mut self, path: impl Into<String>) -> Self {
        self.path = path.into();
        self
    }

    /// Puts words such as a file's name ahead of the message.
    pub fn within(mut self, place: impl std::fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    pub fn at(self, span: Span) -> Diagnostic {
        let diagnostic = Diagnostic::from(self);
        Diagnostic { span: diagnostic.span.or(Some(span)), ..diagnostic }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.message, self.hint)
    }
}

impl std::error::Error for Problem {}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub hint: String,
    /// As in [`Hint`].
    pub replacement: Option<Box<str>>,
    pub span: Option<Span>,
    pub notes: Vec<String>,
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        let Fault { message, hint, replacement, span, .. } = *problem.0;
        Self { is_error: true, message, hint, replacement, span, notes: Vec::new() }
    }
}

impl Diagnostic {
    pub fn warning(mut self) -> Self {
        self.is_error = false;
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// With the paths in its words made relative to a folder that they are in.
    pub fn seen_from(mut self, folder: &str) -> Self {
        for text in [&mut self.message, &mut self.hint].into_iter().chain(&mut self.notes) {
            *text = text.replace(&format!("{folder}/"), if folder.len() > 1 { "" } else { "/" });
        }
        self
    }

    pub fn render(&self, colored: bool) -> String {
        let level = if self.is_error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(span) = &self.span {
            let line = span.line_range();
            let marked = span.range.start - line.start..span.range.end.min(line.end) - line.start;
            let snippet = Snippet::source(&span.source.text[line]).line_start(span.line());
            let mark = AnnotationKind::Primary.span(marked).label(printable(&self.hint));
            group = group.element(snippet.path(printable(&span.source.path)).annotation(mark));
        } else if !self.hint.is_empty() {
            group = group.element(Level::HELP.message(printable(&self.hint)));
        }
        let group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(printable(note))));
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(200).render(&[group])
    }

    pub fn to_json(&self) -> serde_json::Value {
        let span = self.span.as_ref();
        serde_json::json!({
            "severity": if self.is_error { "error" } else { "warning" },
            "file": span.map(|span| &span.source.path),
            "line": span.map(Span::line),
            "column": span.map(Span::column),
            "length": span.map(|span| span.text().lines().next().unwrap_or("").chars().count()),
            "message": self.message,
            "hint": self.hint,
            "notes": self.notes,
        })
    }
}

/// Spells out control characters, so that a level's text cannot drive the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    spell_hidden(text, |letter| letter.escape_unicode().collect())
}

/// The same for JSON, in its own escapes.
pub fn printable_json(value: &serde_json::Value) -> String {
    spell_hidden(&value.to_string(), |letter| format!("\\u{:04x}", u32::from(letter))).into_owned()
}

fn spell_hidden(text: &str, escape: fn(char) -> String) -> Cow<'_, str> {
    let hidden = |letter: char| {
        (letter.is_control() && letter != '\n' && letter != '\t')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(hidden) {
        return text.into();
    }
    let spell = |letter: char| if hidden(letter) { escape(letter) } else { String::from(letter) };
    text.chars().map(spell).collect::<String>().into()
}
