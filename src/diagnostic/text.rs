//! A file's bytes as text, and back again.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says. A byte that is neither becomes U+FFFD, and line ends are kept.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// `text` with the byte-order mark and the encoding of the `old` file that it replaces.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(old).unwrap_or((UTF_8, 0));
    if encoding == UTF_8 {
        return [&old[..mark], text.as_bytes()].concat();
    }
    // The library reads UTF-16, and does not write it.
    let bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    old[..mark].iter().copied().chain(text.encode_utf16().flat_map(bytes)).collect()
}

/// Names the cause when a word processor or a web page has changed a character.
pub fn lookalike_hint(letter: char) -> Option<&'static str> {
    match letter {
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => Some("this is a curly quote: type a straight one, \""),
        '−' | '–' | '—' => Some("this is a typographic dash: type a plain minus, -"),
        '\u{a0}' | '\u{202f}' | '\u{3000}' => Some("this is a non-breaking or wide space: type a plain one"),
        '\u{200b}' | '\u{feff}' => Some("there is an invisible character here: delete it"),
        '\u{1b}' => Some("this is a terminal's colour code: copy the text again without colours"),
        '，' | '（' | '）' | '：' => Some("this is full-width punctuation: type the plain kind"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Source;

    #[test]
    fn each_encoding_is_read_and_written_back_byte_for_byte() {
        let files: [&[u8]; 4] = [
            b"a\xc3\xa9\xe2\x82\xac\r\n",
            b"\xef\xbb\xbfa\xc3\xa9\xe2\x82\xac\r\n",
            b"\xff\xfea\0\xe9\0\xac\x20\r\0\n\0",
            b"\xfe\xff\0a\0\xe9\x20\xac\0\r\0\n",
        ];
        for bytes in files {
            assert_eq!(Source::decode("a", bytes).unwrap().text, "aé€\r\n");
            assert_eq!(encode_like(bytes, "aé€\r\n"), bytes);
        }
    }

    #[test]
    fn any_other_is_refused_at_its_line_with_the_way_to_convert() {
        for (bytes, line, from) in [(&b"caf\xc3\xa9\n// Ren\xe9\n"[..], 2, "WINDOWS-1252"), (b"a\0\n\0", 1, "UTF-16LE")]
        {
            let error = crate::diagnostic::Diagnostic::from(Source::decode("a", bytes).unwrap_err());
            assert!(error.span.unwrap().line() == line && error.hint.contains(&format!("iconv -f {from} -t UTF-8")));
        }
    }
}
