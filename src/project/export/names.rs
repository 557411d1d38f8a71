//! The names of files that a script may come up with as it runs.

use crate::level::{FileType, paths};
use crate::lua_text::{string_of, tokens};
use full_moon::tokenizer::{InterpolatedStringKind, Symbol, TokenType};
use std::collections::BTreeSet;

/// Whether a script can use such a file. No other is taken on a script's word.
pub fn is_game_file(path: &str) -> bool {
    FileType::of(path).is_some()
        && !path.to_lowercase().ends_with(".test.lua")
        && !paths::file_name(path).starts_with('.')
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Text(String),
    /// Something that only the running script knows.
    Gap,
}

impl Piece {
    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Text that a script puts together, such as `"../levels/" .. number .. ".ron"`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pieces: Vec<Piece>,
    /// Whether its own text shows that it is a path. If not, only known words fill its gaps, until they name a folder.
    is_path: bool,
}

/// All the text that a game's scripts have to make names from.
#[derive(Default)]
pub struct Names {
    /// Text that stands by itself, in a script or in a level's `params`.
    pub words: BTreeSet<String>,
    pub patterns: BTreeSet<Pattern>,
}

/// The operands of a run of `..`, as far as it has been read, within one pair of brackets.
#[derive(Default)]
struct Chain {
    pieces: Vec<Piece>,
    /// The last token was `..`.
    is_joining: bool,
    is_after_require: bool,
    /// The brackets are those of `require`, which adds the ending itself.
    is_required: bool,
}

impl Pattern {
    fn new(pieces: Vec<Piece>) -> Self {
        let has_folder = |piece: &Piece| matches!(piece, Piece::Text(text) if text.contains('/') && text != "/");
        let has_ending = matches!(pieces.last(), Some(Piece::Text(text)) if is_game_file(&format!("a{text}")));
        Self { is_path: has_ending || pieces.iter().any(has_folder), pieces }
    }

    /// The folder that its text begins with, if that ends in a name.
    pub fn folder(&self) -> Option<&str> {
        let Some(Piece::Text(start)) = self.pieces.first() else { return None };
        Some(&start[..start.rfind('/')?]).filter(|folder| !folder.is_empty() && !folder.ends_with('.'))
    }

    /// A gap stands for one of `words`, or for anything within the name of one file or folder.
    pub fn matches(&self, path: &str, words: &BTreeSet<String>) -> bool {
        [path, &format!("./{path}")].into_iter().any(|path| {
            let mut rests = BTreeSet::from([path]);
            for piece in &self.pieces {
                let mut next = BTreeSet::new();
                for rest in rests {
                    if let Piece::Text(text) = piece {
                        next.extend(rest.strip_prefix(text));
                        continue;
                    }
                    let passed = &path[..path.len() - rest.len()];
                    let is_path = self.is_path || passed.trim_start_matches(['.', '/']).contains('/');
                    for cut in (0..=rest.len()).filter(|cut| rest.is_char_boundary(*cut)) {
                        let is_within_name = !rest[..cut].contains('/') && !rest.starts_with("../");
                        if (is_path && is_within_name) || words.contains(&rest[..cut]) {
                            next.insert(&rest[cut..]);
                        }
                    }
                }
                rests = next;
            }
            rests.contains("")
        })
    }
}

impl Names {
    pub fn add_word(&mut self, word: &str) {
        let word = word.replace('\\', "/");
        let mut pieces = format_pieces(&word);
        if word.ends_with('/') {
            pieces.push(Piece::Gap);
        }
        if pieces.contains(&Piece::Gap) {
            self.patterns.insert(Pattern::new(pieces));
        }
        self.words.insert(word);
    }

    /// Tokens are enough to follow a chain of `..`, and unlike a tree they can be had of any script.
    pub fn add_script(&mut self, script: &str) {
        use InterpolatedStringKind::{Begin, End, Middle};
        use Symbol::*;
        let (mut chain, mut outer) = (Chain::default(), Vec::new());
        for token in tokens(script).flatten().filter(|token| !token.token_type().is_trivia()) {
            let follows_require = std::mem::take(&mut chain.is_after_require);
            let (closes, opens) = match token.token_type() {
                TokenType::InterpolatedString { kind, .. } => {
                    (matches!(kind, Middle | End), matches!(kind, Begin | Middle))
                }
                TokenType::Symbol { symbol: LeftParen | LeftBracket | LeftBrace } => (false, true),
                TokenType::Symbol { symbol: RightParen | RightBracket | RightBrace } => (true, false),
                _ => (false, false),
            };
            if closes {
                self.add_chain(&mut chain);
                chain = outer.pop().unwrap_or_default();
            }
            match (string_of(&token), token.token_type()) {
                (Some(string), _) if follows_require => self.add_required(&string.text),
                (Some(string), _) => {
                    if !std::mem::replace(&mut chain.is_joining, opens) && !closes {
                        self.add_chain(&mut chain);
                    }
                    chain.pieces.push(Piece::Text(string.text.replace('\\', "/")));
                    chain.pieces.extend(opens.then_some(Piece::Gap));
                }
                (None, TokenType::Symbol { symbol: TwoDots }) => chain.is_joining = true,
                (None, TokenType::Symbol { symbol })
                    if !opens
                        && !closes
                        && !matches!(symbol, Dot | Colon | Plus | Minus | Star | Slash | Percent | Hash) =>
                {
                    self.add_chain(&mut chain);
                }
                _ => {
                    if chain.is_joining || chain.pieces.last() != Some(&Piece::Gap) {
                        if !chain.is_joining {
                            self.add_chain(&mut chain);
                        }
                        chain.pieces.push(Piece::Gap);
                    }
                    chain.is_joining = false;
                    chain.is_after_require = token.to_string() == "require";
                }
            }
            if opens {
                outer.push(std::mem::replace(&mut chain, Chain { is_required: follows_require, ..Chain::default() }));
            }
        }
        self.add_chain(&mut chain);
    }

    fn add_required(&mut self, name: &str) {
        let (usual, exact) = paths::required(name);
        for word in [usual].into_iter().chain(exact) {
            self.add_word(&word);
        }
    }

    fn add_chain(&mut self, chain: &mut Chain) {
        let (pieces, ending) = (std::mem::take(&mut chain.pieces), if chain.is_required { ".lua" } else { "" });
        if let Some(word) = pieces.iter().map(Piece::text).collect::<Option<String>>() {
            self.add_word(&word);
            if chain.is_required {
                self.add_required(&word);
            }
        } else {
            let mut pattern =
                Pattern::new(pieces.iter().flat_map(|it| it.text().map_or(vec![Piece::Gap], format_pieces)).collect());
            if chain.is_required && !pattern.is_path {
                let in_folders =
                    |piece: &Piece| piece.text().map_or(Piece::Gap, |it| Piece::Text(it.replace('.', "/")));
                let mut dotted = Pattern::new(pattern.pieces.iter().map(in_folders).collect());
                dotted.pieces.push(Piece::Text(ending.into()));
                self.patterns.insert(dotted);
            }
            pattern.pieces.push(Piece::Text(ending.into()));
            self.patterns.insert(pattern);
        }
    }
}

/// Text as `string.format` reads it, with a gap for each `%d`, `%02d`, `%s` and the like.
fn format_pieces(text: &str) -> Vec<Piece> {
    let mut parts = text.split('%');
    let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().into())];
    for part in parts {
        let letter = part.trim_start_matches(|flag: char| flag.is_ascii_digit() || flag == '.');
        match letter.strip_prefix(['d', 'i', 's', 'f', 'g', 'x', 'X', 'c', '*']) {
            Some(rest) => pieces.extend([Piece::Gap, Piece::Text(rest.into())]),
            None => pieces.push(Piece::Text(format!("%{part}"))),
        }
    }
    pieces
}
