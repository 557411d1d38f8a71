//! Quick looks at a level's text, ahead of the parser.

use std::ops::Range;

/// A list that is the value of one of the level's own keys.
pub struct List {
    /// Brackets included.
    pub range: Range<usize>,
    /// What lies between its commas, comments included. A blank after the last comma is left out.
    pub items: Vec<Range<usize>>,
}

/// Where a long level's lists can be cut, so that their items are parsed one at a time: the parser's tree takes over a
/// hundred times the memory of its text. Anything unusual makes this give up, which leaves the text to be parsed whole.
pub fn top_lists(text: &str) -> Option<Vec<List>> {
    let (mut lists, mut open) = (Vec::new(), None::<List>);
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
    let (mut item_start, mut is_blank) = (0, true);
    while let Some(&byte) = bytes.get(at) {
        match (byte, depth, &mut open) {
            (b'/', ..) if bytes.get(at + 1) == Some(&b'/') => at += text[at..].find('\n')?,
            (b'/' | b'\'', ..) | (b'#', 1.., _) => return None,
            (b'"', ..) if at > 0 && bytes[at - 1].is_ascii_alphabetic() => return None,
            (b'"', ..) => (at, is_blank) = (closing_quote(bytes, at)?, false),
            (b'[', 1, _) => {
                open = Some(List { range: at..at, items: Vec::new() });
                (depth, item_start, is_blank) = (2, at + 1, true);
            }
            (b',', 2, Some(list)) => {
                list.items.push(item_start..at);
                (item_start, is_blank) = (at + 1, true);
            }
            (b']', 2, Some(list)) => {
                list.items.extend((!is_blank).then_some(item_start..at));
                (list.range.end, depth) = (at + 1, 1);
                lists.extend(open.take());
            }
            (b')' | b'}', 2, Some(_)) => return None,
            (b'(' | b'[' | b'{', ..) => (depth, is_blank) = (depth + 1, false),
            (b')' | b']' | b'}', ..) => depth = depth.checked_sub(1)?,
            _ => is_blank &= matches!(byte, b' ' | b'\t' | b'\r' | b'\n'),
        }
        at += 1;
    }
    Some(lists)
}

/// Whether the point at `at` is that of `.5` or `5.`, which RON allows and the parser does not.
pub fn is_bare_point(bytes: &[u8], at: usize) -> bool {
    let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| bytes.get(at).copied().unwrap_or(b' '));
    let is_apart = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'.';
    (before.is_ascii_digit() && is_apart(after)) || (after.is_ascii_digit() && is_apart(before))
}

/// Every such point outside text and comments.
pub fn bare_points(bytes: &[u8]) -> Vec<usize> {
    let find = |from: usize, end: &[u8]| bytes[from..].windows(end.len()).position(|it| it == end).map(|at| from + at);
    let (mut found, mut at, mut comments) = (Vec::new(), 0, 0usize);
    while at < bytes.len() {
        match (&bytes[at..], comments) {
            ([b'/', b'*', ..], _) => (at, comments) = (at + 1, comments + 1),
            ([b'*', b'/', ..], 1..) => (at, comments) = (at + 1, comments - 1),
            (_, 1..) => {}
            ([b'/', b'/', ..], _) => at = find(at, b"\n").unwrap_or(bytes.len()),
            ([b'"', ..], _) => {
                let hashes = bytes[..at].iter().rev().take_while(|byte| **byte == b'#').count();
                let end = match bytes[..at - hashes].last() {
                    Some(b'r') => find(at + 1, &[b"\"", &bytes[at - hashes..at]].concat()),
                    _ => closing_quote(bytes, at),
                };
                at = end.unwrap_or(bytes.len());
            }
            ([b'.', ..], _) if is_bare_point(bytes, at) => found.push(at),
            _ => {}
        }
        at += 1;
    }
    found
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += 1;
        match bytes.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 1,
            _ => {}
        }
    }
}
