//! What a number or a quoted token means.

use std::borrow::Cow;

pub fn number(written: &str) -> Option<f64> {
    if let Ok(number) = written.parse() {
        return Some(number);
    }
    let plain = written.replace('_', "");
    let (sign, digits) = plain.strip_prefix('-').map_or((1.0, plain.trim_start_matches('+')), |rest| (-1.0, rest));
    let unsuffixed = |letters: &[char], sizes: &[&str]| {
        sizes.iter().find_map(|size| digits.strip_suffix(size)?.strip_suffix(letters))
    };
    let whole = unsuffixed(&['i', 'u'], &["8", "16", "32", "64", "128"]);
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    let size = match (radix, whole) {
        (Some((_, radix)), _) => u128::from_str_radix(whole.unwrap_or(digits).get(2..)?, radix).ok()? as f64,
        (None, Some(whole)) => whole.parse::<u128>().ok()? as f64,
        (None, None) => unsuffixed(&['f'], &["32", "64"]).unwrap_or(digits).parse().ok()?,
    };
    Some(sign * size)
}

/// A file saved with any line ends gives the same text.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// `written` has its quotes. `None` when it holds a backslash that starts no escape.
pub fn text(written: &str) -> Option<String> {
    let written = with_line_feeds(written);
    let inside = &written[written.find('"')? + 1..written.rfind('"')?];
    if written.starts_with('r') || !inside.contains('\\') {
        return Some(inside.into());
    }
    ron::from_str(&written).or_else(|_| ron::from_str(&with_bytes_as_letters(&written))).ok()
}

/// Levels of format 1 may write `é` as `\xe9`, where RON wants the bytes of its UTF-8.
fn with_bytes_as_letters(written: &str) -> String {
    let recode = |piece: &str| {
        let mut parts = piece.split("\\x");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            let (digits, rest) = part.split_at_checked(2).unwrap_or(("", part));
            text + "\\u{" + digits + "}" + rest
        })
    };
    written.split("\\\\").map(recode).collect::<Vec<_>>().join("\\\\")
}
