//! A file's text while it is being changed. What goes in takes the layout of its neighbours.

use super::layout::{self, Brackets, Token};
use crate::level::patch::{FilePatch, Splice};
use crate::level::paths;
use std::ops::Range;

/// A file's indentation is taken from among this many of its first lines.
const LINES_FOR_TAB: usize = 100;

pub struct Draft {
    pub text: String,
    /// From the text that it began with.
    pub patch: FilePatch,
    /// What its paths are relative to.
    pub folder: String,
    /// One step of indentation.
    pub tab: String,
    newline: &'static str,
}

impl Draft {
    pub fn new(path: &str, text: &str) -> Self {
        let first_break = &text[layout::line_end(text, 0)..];
        let newline = ["\r\n", "\r"].into_iter().find(|it| first_break.starts_with(it)).unwrap_or("\n");
        let is_code =
            |line: &&str| line.trim_start().starts_with(|letter: char| letter.is_alphabetic() || letter == '(');
        let indents = text.split(['\r', '\n']).filter(is_code).take(LINES_FOR_TAB).map(|line| layout::indent(line, 0));
        let tab = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("    ").into();
        Self { text: text.into(), patch: FilePatch::default(), folder: paths::folder(path).into(), tab, newline }
    }

    /// A copy of one value, to work on before it is inserted somewhere.
    pub fn excerpt(&self, range: Range<usize>) -> Self {
        let (folder, tab) = (self.folder.clone(), self.tab.clone());
        Self { text: lifted(&self.text, range), patch: FilePatch::default(), folder, tab, newline: "\n" }
    }

    /// Lines of `new` end in `\n`, and are indented from the line that it starts on.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        let next_line = format!("{}{}", self.newline, layout::indent(&self.text, range.start));
        let mut laid = String::new();
        for (kind, piece) in layout::tokens(new) {
            match kind {
                Token::Quoted => laid += piece,
                _ => {
                    if piece == "\n" && laid.ends_with(&next_line) {
                        laid.truncate(laid.len() - (next_line.len() - self.newline.len()));
                    }
                    laid += &piece.replace('\n', &next_line);
                }
            }
        }
        self.replace_exactly(range, &laid);
    }

    fn replace_exactly(&mut self, range: Range<usize>, new: &str) {
        self.patch.push(Splice(range.start, self.text[range.clone()].into(), new.into()));
        self.text.replace_range(range, new);
    }

    /// Puts an item at that place among others, and returns where it starts. `is_tall` opens empty brackets out.
    pub fn insert(&mut self, brackets: &Brackets, index: usize, item: &str, is_tall: bool) -> usize {
        let text = &self.text;
        let Some(neighbour) = brackets.items.get(index.saturating_sub(1)) else {
            return self.insert_first(brackets, item, is_tall);
        };
        let own_line = if layout::starts_line(text, neighbour.start()) {
            layout::blank_to_line_end(text, neighbour.end())
        } else {
            None
        };
        let line_break = format!("{}{}", self.newline, layout::indent(text, neighbour.start()));
        let gap = brackets.items.windows(2).map(|pair| &text[pair[0].end()..pair[1].start()]).find(|gap| gap.len() < 2);
        let comma = if gap == Some("") { "," } else { ", " };
        let (at, before, after) = match (own_line, index) {
            (Some(_), 0) => {
                (layout::blank_to_line_end(text, brackets.open + 1).unwrap_or(brackets.open + 1), &*line_break, ",")
            }
            (Some(end), _) => (end, &*line_break, if neighbour.comma.is_some() { "," } else { "" }),
            (None, 0) => (neighbour.start(), "", comma),
            (None, _) => (neighbour.value.end, comma, ""),
        };
        self.replace_exactly(at..at, &[before, after].concat());
        let start = at + before.len();
        self.replace(start..start, item);
        if own_line.is_some() && index > 0 && neighbour.comma.is_none() {
            self.replace_exactly(neighbour.value.end..neighbour.value.end, ",");
            return start + 1;
        }
        start
    }

    fn insert_first(&mut self, &Brackets { open, close, .. }: &Brackets, item: &str, is_tall: bool) -> usize {
        let outer = format!("{}{}", self.newline, layout::indent(&self.text, open));
        let inner = format!("{outer}{}", self.tab);
        let last = self.text[..close].trim_end().len();
        let (at, before, after) = match self.text[last..close].contains(['\r', '\n']) {
            true => (layout::line_end(&self.text, last), inner, ",".into()),
            false if is_tall => (close, inner, format!(",{outer}")),
            false if &self.text[open..=close] == "{}" => (close, " ".into(), " ".into()),
            false => (close, String::new(), String::new()),
        };
        self.replace_exactly(at..at, &format!("{before}{after}"));
        self.replace(at + before.len()..at + before.len(), item);
        at + before.len()
    }

    /// Takes an item out, with the comments that are its own if `name` is given. Those before it stay where they are.
    pub fn remove(&mut self, brackets: &mut Brackets, index: usize, name: Option<&str>) {
        let item = brackets.items.remove(index);
        let previous = index.checked_sub(1).map(|before| &mut brackets.items[before]);
        let text = &self.text;
        let line_end = layout::blank_to_line_end(text, item.end());
        let after_previous =
            previous.as_ref().map(|it| it.end()).filter(|end| text[*end..item.start()].trim().is_empty());
        let range = match line_end {
            Some(end)
                if layout::starts_line(text, item.start())
                    && (name.is_some() || text[item.end()..end].trim().is_empty()) =>
            {
                let start = name
                    .map_or(layout::line_start(text, item.start()), |name| own_comments(text, item.start(), end, name));
                with_spare_blank_line(text, start..layout::next_line(text, end))
            }
            _ if line_end.is_some() || item.comma.is_none() => after_previous.unwrap_or(item.start())..item.end(),
            _ => item.start()..text.len() - text[item.end()..].trim_start_matches([' ', '\t']).len(),
        };
        self.replace_exactly(range, "");
        if item.comma.is_none()
            && let Some(comma) = previous.and_then(|it| it.comma.take())
        {
            self.replace_exactly(comma..comma + 1, "");
        }
        // A list of entities stays open, for the next one.
        if name.is_none() {
            self.close_if_empty(brackets);
        }
    }

    pub fn close_if_empty(&mut self, brackets: &Brackets) {
        let inside = self.text[brackets.open + 1..].trim_start();
        if brackets.items.is_empty() && inside.starts_with([')', ']', '}']) {
            self.replace_exactly(brackets.open + 1..self.text.len() - inside.len(), "");
        }
    }

    /// Gives the item that starts at a byte these comments, if it has a line of its own. Returns where it then starts.
    pub fn annotate(&mut self, start: usize, Comments { above, beside }: &Comments) -> usize {
        let end = layout::Item::at(&self.text, start).end();
        if layout::starts_line(&self.text, start)
            && let Some(line_end) = layout::blank_to_line_end(&self.text, end)
        {
            let length = self.text.len();
            self.replace(line_end..line_end, beside);
            let grown = self.text.len() - length;
            self.replace(start..start, above);
            return start + self.text.len() - length - grown;
        }
        start
    }
}

/// Those that belong to one item.
#[derive(Default)]
pub struct Comments {
    above: String,
    beside: String,
}

impl Comments {
    pub fn of(text: &str, item: &layout::Item, name: &str) -> Self {
        if !layout::starts_line(text, item.start()) {
            return Self::default();
        }
        layout::blank_to_line_end(text, item.end()).map_or_else(Self::default, |end| {
            let lines = text[own_comments(text, item.start(), end, name)..item.start()].split(['\r', '\n']);
            let above = lines.map(str::trim).filter(|line| !line.is_empty()).map(|line| format!("{line}\n")).collect();
            Self { above, beside: text[item.end()..end].trim_end().into() }
        })
    }
}

/// A value's text as `Draft::replace` takes it.
pub fn lifted(text: &str, range: Range<usize>) -> String {
    let (mut flush, margin) = (String::new(), format!("\n{}", layout::indent(text, range.start)));
    let mut plain = String::new();
    for (kind, piece) in layout::tokens(&text[range]).chain([(Token::Quoted, "")]) {
        if kind == Token::Quoted {
            flush += &std::mem::take(&mut plain).replace("\r\n", "\n").replace('\r', "\n").replace(&margin, "\n");
        }
        *(if kind == Token::Quoted { &mut flush } else { &mut plain }) += piece;
    }
    flush
}

/// The start of the lines that an item takes along. A comment that opens a paragraph of several items is about them all,
/// unless it names this one. An entity that has been commented out is nobody's.
fn own_comments(text: &str, start: usize, end: usize, name: &str) -> usize {
    let is_remark = |line: &str| line.strip_prefix("//").is_some_and(|said| !said.trim_start().starts_with(['(', ')']));
    let (own, mut top) = (layout::line_start(text, start), layout::line_start(text, start));
    while let Some(above) = layout::previous_line(text, top).filter(|above| is_remark(layout::line(text, *above))) {
        top = above;
    }
    let next = layout::line(text, layout::next_line(text, end));
    let is_alone = next.is_empty() || next.starts_with([']', '}', '/']);
    let is_named =
        text[top..own].split(|letter: char| !letter.is_alphanumeric()).any(|word| !word.is_empty() && word == name);
    if is_alone || is_named || !opens_paragraph(text, top) { top } else { own }
}

fn opens_paragraph(text: &str, line: usize) -> bool {
    let above = layout::previous_line(text, line).map_or("", |above| layout::line(text, above));
    above.is_empty() || above.ends_with(['[', '{', '('])
}

/// Whole lines, and a blank one too if they were all of their paragraph.
fn with_spare_blank_line(text: &str, lines: Range<usize>) -> Range<usize> {
    let blank_above = layout::previous_line(text, lines.start).filter(|above| layout::line(text, *above).is_empty());
    match (layout::line(text, lines.end), blank_above) {
        ("", _) if opens_paragraph(text, lines.start) => lines.start..layout::next_line(text, lines.end),
        (next, Some(above)) if next.starts_with([']', '}', ')']) => above..lines.end,
        _ => lines,
    }
}
