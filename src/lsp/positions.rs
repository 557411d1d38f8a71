//! Between our paths and byte offsets, and the protocol's URIs, lines and UTF-16 columns.

use crate::level::paths;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use std::cell::Cell;
use std::ops::Range;

/// `None` for a document that is not a file.
pub fn path_of(uri: &str) -> Option<String> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8_lossy();
    let local = rest.strip_prefix("//localhost/").or(rest.strip_prefix("///"));
    let path = local.map_or(rest.to_string(), |local| format!("/{local}"));
    Some(match path.as_bytes() {
        // Editors differ on the case of a drive.
        [b'/', drive, b':', ..] if cfg!(windows) => {
            paths::join("", &format!("{}{}", drive.to_ascii_uppercase() as char, &path[2..]))
        }
        _ => paths::join("", &path),
    })
}

pub fn uri_of(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');
    let start = if path.starts_with("//") {
        ""
    } else if path.starts_with('/') {
        "//"
    } else {
        "///"
    };
    format!("file:{start}{}", utf8_percent_encode(path, ESCAPED))
}

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The last offset that was asked for, and its column, so that a level on one line is not counted over and over.
    last: Cell<(usize, usize)>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect();
        Self { text, starts, last: Cell::default() }
    }

    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    pub fn position(&self, offset: usize) -> Value {
        let offset = self.text.floor_char_boundary(offset);
        let (line, (last, last_column)) = (self.line(offset), self.last.get());
        let width = |range: Range<usize>| self.text[range].encode_utf16().count();
        let column = match self.line(last) == line {
            true if last <= offset => last_column + width(last..offset),
            true => last_column - width(offset..last),
            false => width(self.starts[line]..offset),
        };
        self.last.set((offset, column));
        json!({ "line": line, "character": column })
    }

    pub fn range(&self, range: &Range<usize>) -> Value {
        json!({ "start": self.position(range.start), "end": self.position(range.end) })
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let (line, mut column) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let Some(start) = self.starts.get(line as usize) else { return Some(self.text.len()) };
        let is_past = |letter: char| {
            let left = column.checked_sub(letter.len_utf16() as u64);
            column = left.unwrap_or(0);
            left.is_none() || letter == '\r' || letter == '\n'
        };
        Some(self.text[*start..].find(is_past).map_or(self.text.len(), |at| start + at))
    }

    pub fn offsets(&self, range: &Value) -> Option<Range<usize>> {
        let (start, end) = (self.offset(&range["start"])?, self.offset(&range["end"])?);
        Some(start.min(end)..start.max(end))
    }
}
