//! Text in whatever encoding an editor saved it, and back again.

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

/// Bytes 0x80 to 0x9f of Windows-1252. The rest are their own code points.
const HIGH_CONTROLS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Line ends are kept, so that `encode` gives the same bytes back.
pub fn decode(bytes: &[u8]) -> (String, Encoding) {
    let utf16 = |body: &[u8], mark, big_endian| {
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let units: Vec<u16> = body.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        (String::from_utf16_lossy(&units), Encoding::Utf16 { mark, big_endian })
    };
    match bytes {
        [0xef, 0xbb, 0xbf, body @ ..] => (String::from_utf8_lossy(body).into(), Encoding::Utf8 { mark: true }),
        [0xff, 0xfe, body @ ..] => utf16(body, true, false),
        [0xfe, 0xff, body @ ..] => utf16(body, true, true),
        [1..=127, 0, ..] => utf16(bytes, false, false),
        [0, 1..=127, ..] => utf16(bytes, false, true),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => (text.into(), Encoding::Utf8 { mark: false }),
            Err(_) => (bytes.iter().map(|&byte| windows_letter(byte)).collect(), Encoding::Windows1252),
        },
    }
}

/// `None` when the encoding has no way to write one of the letters.
pub fn encode(text: &str, encoding: Encoding) -> Option<Vec<u8>> {
    let marked = |mark: bool| if mark { format!("\u{feff}{text}") } else { text.to_owned() };
    match encoding {
        Encoding::Utf8 { mark } => Some(marked(mark).into_bytes()),
        Encoding::Utf16 { mark, big_endian } => {
            let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
            Some(marked(mark).encode_utf16().flat_map(bytes).collect())
        }
        Encoding::Windows1252 => {
            let byte = |letter: char| match letter {
                '\0'..='\x7f' => Some(letter as u8),
                _ => (0x80..=0xff).find(|&byte| windows_letter(byte) == letter),
            };
            text.chars().map(byte).collect()
        }
    }
}

fn windows_letter(byte: u8) -> char {
    let special = byte.checked_sub(0x80).and_then(|index| HIGH_CONTROLS.chars().nth(index.into()));
    special.unwrap_or(byte.into())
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
