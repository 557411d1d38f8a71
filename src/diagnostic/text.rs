//! Text in whatever encoding an editor saved it, and back again.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8 {
        mark: bool,
    },
    Utf16 {
        mark: bool,
        big_endian: bool,
    },
    /// What Windows calls ANSI, in western Europe and the Americas.
    Windows1252,
}

pub fn encoding_of(bytes: &[u8]) -> Encoding {
    split_mark(bytes).0
}

fn split_mark(bytes: &[u8]) -> (Encoding, &[u8]) {
    match bytes {
        [0xef, 0xbb, 0xbf, body @ ..] => (Encoding::Utf8 { mark: true }, body),
        [first @ 0xff, 0xfe, body @ ..] | [first @ 0xfe, 0xff, body @ ..] => {
            (Encoding::Utf16 { mark: true, big_endian: *first == 0xfe }, body)
        }
        [first @ 1..=127, 0, ..] | [first @ 0, 1..=127, ..] => {
            (Encoding::Utf16 { mark: false, big_endian: *first == 0 }, bytes)
        }
        _ if std::str::from_utf8(bytes).is_ok() => (Encoding::Utf8 { mark: false }, bytes),
        _ => (Encoding::Windows1252, bytes),
    }
}

/// Line ends are kept, so that `encode` gives the same bytes back.
pub fn decode(bytes: &[u8]) -> (String, Encoding) {
    let (encoding, body) = split_mark(bytes);
    let (decoder, body) = match encoding {
        Encoding::Utf8 { .. } => (UTF_8, body),
        // A shell's `echo >>` leaves half a letter at the end.
        Encoding::Utf16 { big_endian, .. } => (if big_endian { UTF_16BE } else { UTF_16LE }, &body[..body.len() & !1]),
        Encoding::Windows1252 => (WINDOWS_1252, body),
    };
    (decoder.decode_without_bom_handling(body).0.into_owned(), encoding)
}

/// `None` when the encoding has no way to write one of the letters.
pub fn encode(text: &str, encoding: Encoding) -> Option<Cow<'_, [u8]>> {
    let marked = |mark: bool| if mark { format!("\u{feff}{text}") } else { text.to_owned() };
    match encoding {
        Encoding::Utf8 { mark: false } => Some(text.as_bytes().into()),
        Encoding::Utf8 { mark } => Some(marked(mark).into_bytes().into()),
        // The library reads UTF-16, and does not write it.
        Encoding::Utf16 { mark, big_endian } => {
            let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
            Some(marked(mark).encode_utf16().flat_map(bytes).collect())
        }
        Encoding::Windows1252 => {
            let (bytes, _, lacks_a_letter) = WINDOWS_1252.encode(text);
            (!lacks_a_letter).then_some(bytes)
        }
    }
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

    #[test]
    fn each_encoding_is_read_and_written_back_byte_for_byte() {
        let files: [&[u8]; 7] = [
            b"a\xc3\xa9\xe2\x82\xac\r\n",
            b"\xef\xbb\xbfa\xc3\xa9\xe2\x82\xac\r\n",
            b"a\xe9\x80\r\n",
            b"\xff\xfea\0\xe9\0\xac\x20\r\0\n\0",
            b"\xfe\xff\0a\0\xe9\x20\xac\0\r\0\n",
            b"a\0\xe9\0\xac\x20\r\0\n\0",
            b"\0a\0\xe9\x20\xac\0\r\0\n",
        ];
        for bytes in files {
            let (text, encoding) = decode(bytes);
            assert_eq!((text.as_str(), encode(&text, encoding).as_deref()), ("aé€\r\n", Some(bytes)));
        }
    }

    #[test]
    fn no_byte_of_windows_text_is_lost_and_no_letter_is_made_up() {
        let bytes: Vec<u8> = (1..=255).collect();
        let (text, encoding) = decode(&bytes);
        assert_eq!(encode(&text, encoding), Some(bytes.into()));
        assert_eq!(encode("ł", encoding), None);
    }
}
