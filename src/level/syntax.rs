//! RON text as a tree in which every value knows its place.

use super::scan;
use super::value::list_index;
use crate::diagnostic::{Diagnostic, Problem, Source, Span, text};
use ron2::ast::{self, Expr, StructBody};
use ron2::error::ErrorKind;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// Above this many bytes, a file is parsed in pieces.
const LONG_TEXT: usize = 16 << 10;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub form: Form,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub enum Form {
    #[default]
    None,
    Bool(bool),
    Number(f64),
    Text(String),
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

    pub fn part(&self, step: &str) -> Option<&Node> {
        let keyed = self.entries().iter().find(|entry| entry.key == step).map(|entry| &entry.value);
        keyed.or_else(|| self.items().get(list_index(step)?))
    }

    /// Follows `path` as far as it is written. Returns the last node, and how many steps led to it.
    pub fn descend(&self, path: &[&str]) -> (&Node, usize) {
        match path.split_first().and_then(|(step, rest)| Some(self.part(step)?.descend(rest))) {
            Some((node, depth)) => (node, depth + 1),
            None => (self, 0),
        }
    }
}

pub fn parse(source: &Arc<Source>) -> Result<Node, Diagnostic> {
    let in_pieces = (source.text.len() > LONG_TEXT).then(|| parse_in_pieces(source)).flatten();
    in_pieces.map_or_else(|| parse_span(&source.span(0..source.text.len())), Ok)
}

/// The same tree as parsing it whole, for a fraction of the memory. `None` leaves any error to be found that way.
fn parse_in_pieces(source: &Arc<Source>) -> Option<Node> {
    let text = tolerate(&source.text);
    let read = |piece: &str, offset| Reader { source, offset }.node(ast::parse_document(piece).ok()?.value?).ok();
    let lists = scan::top_lists(&text)?;
    let mut outline = text.as_bytes().to_vec();
    lists.iter().for_each(|list| outline[list.range.start + 1..list.range.end - 1].fill(b' '));
    let mut root = read(std::str::from_utf8(&outline).ok()?, 0)?;
    let Form::Keyed(_, entries) = &mut root.form else { return None };
    for list in lists {
        let at = entries.binary_search_by_key(&list.range.start, |entry| entry.value.range.start).ok()?;
        let items = list.items.into_iter().map(|item| read(&text[item.clone()], item.start));
        entries[at].value.form = Form::List(items.collect::<Option<_>>()?);
    }
    Some(root)
}

/// Ranges in the result count from the start of the file, not of the span.
pub fn parse_span(span: &Span) -> Result<Node, Diagnostic> {
    let text = tolerate(span.text());
    let reader = Reader { source: &span.source, offset: span.range.start };
    let document = ast::parse_document(&text).map_err(|error| reader.explain(&error))?;
    let empty = || Problem::new("the file holds no level", "the smallest is `Level(entities: [])`");
    reader.node(document.value.ok_or_else(|| empty().at(span.source.span(0..0)))?)
}

/// Mends what people type and RON refuses, without moving any byte: lone CRs, backslashes in paths, and `.5`.
fn tolerate(text: &str) -> Cow<'_, str> {
    let has_bare_point = text.match_indices('.').any(|(at, _)| scan::is_bare_point(text.as_bytes(), at));
    if !has_bare_point && !text.contains(['\\', '\r']) {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n')) {
        bytes[at] = b'\n';
    }
    for (end, _) in text.match_indices('"') {
        let extension = text[text.floor_char_boundary(end.saturating_sub(5))..end].to_ascii_lowercase();
        if [".ron", ".lua", ".glb", ".gltf", ".obj"].iter().any(|known| extension.ends_with(known)) {
            let start = text[..end].rfind(['"', '\n']).unwrap_or(end);
            bytes[start..end].iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
        }
    }
    if has_bare_point {
        // This only makes it one token. Its value is read from the source.
        scan::bare_points(&bytes).into_iter().for_each(|at| bytes[at] = b'0');
    }
    String::from_utf8(bytes).map_or(text.into(), Cow::Owned)
}

/// Whether `text` holds something like `0,5`.
pub fn has_decimal_comma(text: &str) -> bool {
    text.as_bytes().windows(3).any(|three| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit())
}

pub const DECIMAL_COMMA_HINT: &str = "if this is a decimal comma, write a point: `0.5`, not `0,5`";

struct Reader<'a> {
    source: &'a Arc<Source>,
    offset: usize,
}

impl Reader<'_> {
    fn range(&self, span: &ron2::error::Span) -> Range<usize> {
        span.start_offset + self.offset..span.end_offset + self.offset
    }

    fn node(&self, expr: Expr) -> Result<Node, Diagnostic> {
        let range = self.range(expr.span());
        let refuse = |message: &str, hint: &str| Problem::new(message, hint).at(self.source.span(range.clone()));
        let form = match expr {
            Expr::Unit(_) => Form::Tuple(None, Vec::new()),
            Expr::Bool(flag) => Form::Bool(flag.value),
            Expr::Number(_) => Form::Number(
                read_number(&self.source.text[range.clone()])
                    .ok_or_else(|| refuse("this is not a number", "write it like `1.5`"))?,
            ),
            Expr::String(text) => Form::Text(text.value.replace("\r\n", "\n")),
            Expr::Char(_) | Expr::Byte(_) | Expr::Bytes(_) => {
                return Err(refuse("text goes between double quotes", "write it like \"this\""));
            }
            Expr::Option(option) => match option.value {
                Some(inner) => return self.node(inner.expr),
                None => Form::None,
            },
            Expr::Seq(list) => Form::List(self.nodes(list.items.into_iter().map(|item| item.expr))?),
            Expr::Tuple(tuple) => Form::Tuple(None, self.nodes(tuple.elements.into_iter().map(|item| item.expr))?),
            Expr::AnonStruct(keyed) => Form::Keyed(None, self.entries(keyed.fields)?),
            Expr::Struct(named) => {
                let name = Some(named.name.name.into_owned());
                match named.body {
                    None => Form::Tuple(name, Vec::new()),
                    Some(StructBody::Tuple(body)) => {
                        Form::Tuple(name, self.nodes(body.elements.into_iter().map(|item| item.expr))?)
                    }
                    Some(StructBody::Fields(body)) => Form::Keyed(name, self.entries(body.fields)?),
                }
            }
            Expr::Map(map) => Form::Map(gather(map.entries.into_iter().map(|entry| self.map_entry(entry)))?),
            Expr::Error(broken) => return Err(self.explain(&broken.error)),
        };
        Ok(Node { form, range })
    }

    fn nodes<'e>(&self, exprs: impl Iterator<Item = Expr<'e>>) -> Result<Vec<Node>, Diagnostic> {
        gather(exprs.map(|expr| self.node(expr)))
    }

    fn entries(&self, fields: Vec<ast::StructField>) -> Result<Vec<Entry>, Diagnostic> {
        let entry = |field: ast::StructField| {
            let key_range = self.range(&field.name.span);
            Ok(Entry { key: field.name.name.into_owned(), key_range, value: self.node(field.value)? })
        };
        gather(fields.into_iter().map(entry))
    }

    fn map_entry(&self, entry: ast::MapEntry) -> Result<Entry, Diagnostic> {
        let Node { form, range } = self.node(entry.key)?;
        match form {
            Form::Text(key) | Form::Tuple(Some(key), _) => {
                Ok(Entry { key, key_range: range, value: self.node(entry.value)? })
            }
            _ => Err(Problem::new("a key must be text", "put it between double quotes").at(self.source.span(range))),
        }
    }

    fn explain(&self, error: &ron2::error::Error) -> Diagnostic {
        let text = self.source.text.as_str();
        let mut span = self.source.span(self.range(error.span()));
        if span.range.start >= text.trim_end().len() {
            let end = text.trim_end().len();
            span = self.source.span(end.saturating_sub(1)..end);
            return Problem::new("the file ends too soon", "a bracket or a quote before this is never closed").at(span);
        }
        let line = span.line_range();
        let lookalike =
            text[line.clone()].char_indices().find_map(|(at, letter)| Some((at, text::lookalike_hint(letter)?)));
        if let Some((at, hint)) = lookalike.filter(|(at, _)| line.start + at <= span.range.end) {
            let span = self.source.span(line.start + at..line.start + at + 1);
            return Problem::new(format!("`{}` has no meaning here", span.text()), hint).at(span);
        }
        let (before, rest) = text.split_at(span.range.start);
        let around = self.source.span(span.range.start.saturating_sub(2)..span.range.start + 2);
        let hint = match error.kind() {
            _ if has_decimal_comma(around.text()) => DECIMAL_COMMA_HINT,
            _ if rest.starts_with('=') => "keys take a colon: `radius: 2`",
            _ if rest.starts_with(';') => "values are separated by commas",
            _ if rest.starts_with('\'') => "text goes between double quotes",
            _ if rest.starts_with("--") || rest.starts_with('#') => "a comment starts with `//`",
            _ if rest.starts_with("<<<<<<<") => "this is a merge conflict: keep one side and delete the markers",
            ErrorKind::ExceededRecursionLimit => "brackets nest at most 128 deep",
            ErrorKind::InvalidEscape(_) => "write `/` in paths, or `\\\\` for a backslash",
            ErrorKind::ExpectedStringEnd => "close it with a double quote",
            ErrorKind::UnclosedBlockComment => "close it with `*/`",
            ErrorKind::TrailingCharacters => "the level has already ended: is there a `)` too many above?",
            _ if rest.starts_with([')', ']', '}']) => {
                "this closes something that is unfinished, or the wrong kind of bracket"
            }
            _ if !before.trim_end().ends_with([',', '(', '[', '{', ':']) => {
                "is a comma or a colon missing before this?"
            }
            _ => "check the brackets and commas just before this",
        };
        Problem::new(error.kind().to_string(), hint).at(span)
    }
}

/// `collect` would keep the parser's own, far larger, buffer.
fn gather<T>(items: impl Iterator<Item = Result<T, Diagnostic>>) -> Result<Vec<T>, Diagnostic> {
    let mut gathered = Vec::with_capacity(items.size_hint().0);
    for item in items {
        gathered.push(item?);
    }
    Ok(gathered)
}

fn read_number(raw: &str) -> Option<f64> {
    raw.parse().ok().or_else(|| {
        let plain = raw.replace('_', "");
        let (sign, digits) = plain.strip_prefix('-').map_or((1.0, plain.trim_start_matches('+')), |rest| (-1.0, rest));
        let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
        let size = match radix {
            Some((_, radix)) => u64::from_str_radix(&digits[2..], radix).ok()? as f64,
            None => digits.trim_end_matches("f32").trim_end_matches("f64").parse().ok()?,
        };
        Some(sign * size)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const LEVEL: &str = r#"#![enable(implicit_some)]
        Level(include: [], name: "a [b, c]", // so, [no list
            entities: [ // first
                (name: "é \"x\", ]", tags: ["a", "b"], params: { "k": [1, 2] }),
                Some(1) , // last
            ],
            more: [1, 2])
    "#;

    fn both_ways(text: &str) -> [Option<String>; 2] {
        let source = Source::new("level.ron", text);
        let whole = parse_span(&source.span(0..source.text.len())).ok();
        [parse_in_pieces(&source), whole].map(|tree| tree.map(|tree| format!("{tree:?}")))
    }

    #[test]
    fn a_level_with_comments_and_awkward_text_parses_in_pieces() {
        let [in_pieces, whole] = both_ways(LEVEL);
        assert!(whole.is_some());
        assert_eq!(in_pieces, whole);
    }

    #[test]
    fn a_point_needs_a_digit_on_one_side_only_and_text_is_left_alone() {
        let text = "[.5, -.25, 40., /* \" /* 1. */ */ 2., // \"\n \"a 1. \\\" .5\", r#\"\" 3. \"#, 7.]";
        let list = parse(&Source::new("level.ron", text)).unwrap();
        let items: Vec<String> = list.items().iter().map(|item| format!("{:?}", item.form)).collect();
        let expected =
            r#"Number(0.5) Number(-0.25) Number(40.0) Number(2.0) Text("a 1. \" .5") Text("\" 3. ") Number(7.0)"#;
        assert_eq!(items.join(" "), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pieces_never_give_another_tree(edits in prop::collection::vec((0..200usize, r#"[\[\](){},"'/*#r\\\n 1]{0,2}"#), 1..4)) {
            let mut letters: Vec<String> = LEVEL.chars().map(String::from).collect();
            edits.into_iter().for_each(|(at, new)| letters[at + 20] = new);
            let [in_pieces, whole] = both_ways(&letters.concat());
            prop_assert!(in_pieces.is_none() || in_pieces == whole);
        }
    }
}
