//! From tokens to a tree. After a mistake it goes on, so that the rest of a half-written file still means something.

use super::faults::{self, DEEPEST_BRACKETS, Fault};
use super::scalars;
use super::tokens::{Bracket, Sort, Token, Tokens};
use super::tree::{Entry, Form, Node};
use crate::diagnostic::{Diagnostic, Span};
use std::ops::Range;

/// Text with more mistakes than this is not RON, and is read no further.
const MOST_FAULTS: usize = 1000;

pub struct Parsed {
    pub root: Node,
    /// Without those that only follow from an earlier one.
    pub errors: Vec<Diagnostic>,
    /// The lines that hold a mistake. What the tree says of them is a guess.
    pub broken_lines: Vec<Range<usize>>,
    /// Whether the rest of the text was given up.
    pub is_cut_short: bool,
}

impl Parsed {
    pub fn is_broken_in(&self, range: &Range<usize>) -> bool {
        self.broken_lines.iter().any(|line| line.start <= range.end && range.start <= line.end)
    }
}

pub fn parse(span: &Span) -> Parsed {
    let mut first = Parser::new(span, None);
    first.document();
    let Some(unclosed) = first.start_again_with else { return first.parsed };
    drop(first);
    let mut second = Parser::new(span, Some(unclosed));
    second.document();
    second.parsed
}

/// For each kind of bracket, how many more open than close.
type Balance = [isize; 3];

fn weigh(balance: &mut Balance, token: Token) {
    match token.sort {
        Sort::Open(bracket) => balance[bracket as usize] += 1,
        Sort::Close(bracket) => balance[bracket as usize] -= 1,
        _ => {}
    }
}

struct Parser<'a> {
    whole: &'a Span,
    tokens: Tokens<'a>,
    last: Token,
    token: Token,
    next: Token,
    open: Vec<Bracket>,
    /// Of all that has been taken from `tokens`. `None` once the whole text has been weighed.
    balance: Option<Balance>,
    /// A bracket may have been lost well before the first mistake shows, so a second reading looks for where.
    start_again_with: Option<Balance>,
    /// What is still to be accounted for, in the second reading.
    unclosed: Balance,
    /// Of the line that `token` is on. Kept only while a bracket is to be accounted for.
    indent: usize,
    /// From a mistake until a whole item has been read well, further mistakes are likely to be the same one.
    is_lost: bool,
    faults: usize,
    parsed: Parsed,
}

/// What has been read between two brackets. Sound text fills only one of the lists.
struct Group {
    opener: Token,
    bracket: Bracket,
    indent: usize,
    items: Vec<Node>,
    entries: Vec<Entry>,
}

fn is_bare_word(node: &Node) -> bool {
    matches!(&node.form, Form::Tuple(Some(word), _) if word.len() == node.range.len())
}

impl<'a> Parser<'a> {
    fn new(whole: &'a Span, unclosed: Option<Balance>) -> Self {
        let tokens = Tokens::new(&whole.source.text, whole.range.clone());
        let start = Token { sort: Sort::Comma, start: whole.range.start, end: whole.range.start };
        let mut parser = Self {
            whole,
            last: start,
            token: start,
            next: start,
            tokens,
            open: Vec::new(),
            balance: unclosed.is_none().then_some([0; 3]),
            start_again_with: None,
            unclosed: unclosed.unwrap_or_default(),
            indent: 0,
            is_lost: false,
            faults: 0,
            parsed: Parsed { root: Node::default(), errors: Vec::new(), broken_lines: Vec::new(), is_cut_short: false },
        };
        parser.advance();
        parser.advance();
        parser
    }

    fn text(&self, token: Token) -> &'a str {
        &self.whole.source.text[token.range()]
    }

    fn word(&self, token: Token) -> String {
        self.text(token).trim_start_matches("r#").into()
    }

    fn advance(&mut self) -> Token {
        (self.last, self.token, self.next) = (self.token, self.next, self.tokens.next_code());
        if let Some(balance) = &mut self.balance {
            weigh(balance, self.next);
        } else if self.unclosed != [0; 3] {
            self.indent = self.own_indent().unwrap_or(self.indent);
        }
        self.last
    }

    /// `None` unless the token is the first on its line.
    fn own_indent(&self) -> Option<usize> {
        let gap = &self.whole.source.text[self.last.end..self.token.start];
        gap.rfind(['\r', '\n']).map(|at| gap.len() - at - 1)
    }

    /// Whether the token starts a line that is at least `by` less indented than the one that opens the group.
    fn is_dedented(&self, group: &Group, by: usize) -> bool {
        group.indent > 0 && self.own_indent().is_some_and(|indent| indent + by <= group.indent)
    }

    fn give_up(&mut self) {
        let end = self.whole.range.end;
        self.tokens = Tokens::new(&self.whole.source.text, end..end);
        (self.token, self.next, self.parsed.is_cut_short) = (self.tokens.next_code(), self.tokens.next_code(), true);
    }

    fn fault(&mut self, fault: Fault, token: Token) {
        if self.parsed.is_cut_short {
            return;
        }
        if let Some(mut balance) = self.balance.take() {
            for token in self.tokens.clone() {
                weigh(&mut balance, token);
            }
            if balance != [0; 3] {
                self.start_again_with = Some(balance);
                return self.give_up();
            }
        }
        let is_on_new_line = !self.parsed.is_broken_in(&(token.start..token.start));
        if is_on_new_line {
            self.parsed.broken_lines.push(self.whole.source.span(token.range()).line_range());
        }
        let ends_reading = matches!(fault, Fault::TooDeep) || token.sort == Sort::OpenComment;
        if (is_on_new_line && !self.is_lost) || ends_reading {
            self.parsed.errors.push(faults::explain(fault, token, self.whole));
        }
        (self.is_lost, self.faults) = (true, self.faults + 1);
        if ends_reading || self.faults >= MOST_FAULTS {
            self.give_up();
        }
    }

    fn skip(&mut self, fault: Fault) {
        let token = self.advance();
        self.fault(fault, token);
    }

    fn document(&mut self) {
        // `#![enable(...)]`. Whatever it may enable is allowed without it.
        while self.text(self.token) == "#" && self.text(self.next) == "!" {
            while !matches!(self.advance().sort, Sort::Close(Bracket::Square) | Sort::End) {}
        }
        while !matches!(self.token.sort, Sort::End) && !self.is_at_value() {
            self.skip(if let Sort::Close(_) = self.token.sort { Fault::ClosesNothing } else { Fault::Unreadable });
        }
        if self.token.sort != Sort::End {
            self.parsed.root = self.value();
        } else if self.faults == 0 {
            self.fault(
                Fault::Empty,
                Token { end: self.whole.range.start, start: self.whole.range.start, ..self.token },
            );
        }
        if self.token.sort != Sort::End {
            self.is_lost = false;
            self.skip(if let Sort::Stray | Sort::OpenComment = self.token.sort {
                Fault::Unreadable
            } else {
                Fault::AfterTheEnd
            });
            self.parsed.is_cut_short |= self.token.sort != Sort::End;
        }
    }

    fn is_at_value(&self) -> bool {
        use Sort::*;
        matches!(self.token.sort, Open(_) | Dots | Word | Number | Text | OpenText | OtherQuoted)
    }

    /// Call only where `is_at_value`.
    fn value(&mut self) -> Node {
        let first = self.token;
        let form = match first.sort {
            Sort::Open(bracket) => return self.group(None, bracket),
            Sort::Dots => return self.range(None),
            Sort::Word if self.next.sort == Sort::Open(Bracket::Round) && !self.is_left_unfinished() => {
                self.advance();
                return self.group(Some(first), Bracket::Round);
            }
            Sort::Word => match self.text(first) {
                "true" => Some(Form::Bool(true)),
                "false" => Some(Form::Bool(false)),
                "None" => Some(Form::None),
                word @ ("inf" | "inff32" | "inff64" | "NaN" | "NaNf32" | "NaNf64") => {
                    scalars::number(word).map(Form::Number)
                }
                _ => Some(Form::Tuple(Some(self.word(first)), Vec::new())),
            },
            Sort::Number => scalars::number(self.text(first)).map(Form::Number),
            Sort::Text => {
                let (written, inside) = (self.text(first), first.start + 1..first.end - 1);
                let as_written = || Form::Backslashed(self.whole.source.text[inside].into());
                Some(scalars::text(written).map_or_else(as_written, Form::Text))
            }
            Sort::OtherQuoted if self.text(first).starts_with('b') => {
                ron::from_str::<u8>(self.text(first)).ok().map(|byte| Form::Number(byte.into()))
            }
            Sort::OtherQuoted => ron::from_str::<char>(self.text(first)).ok().map(|letter| Form::Text(letter.into())),
            _ => None,
        };
        self.advance();
        let form = form.unwrap_or_else(|| {
            self.fault(Fault::Unreadable, first);
            match self.text(first).strip_prefix('"') {
                Some(unclosed) if first.sort == Sort::OpenText => Form::Text(unclosed.into()),
                _ => Form::None,
            }
        });
        let node = Node { form, range: first.range() };
        if self.token.sort == Sort::Dots && matches!(node.form, Form::Number(_)) {
            self.range(Some(node))
        } else {
            node
        }
    }

    /// Whether a word ends its line while a bracket is still to be closed, so that the next line's `(` is not its own.
    fn is_left_unfinished(&self) -> bool {
        self.unclosed[Bracket::Round as usize] > 0
            && self.whole.source.text[self.token.end..self.next.start].contains(['\r', '\n'])
    }

    /// `1..5` is `(start: 1, end: 5)`.
    fn range(&mut self, start: Option<Node>) -> Node {
        let dots = self.advance();
        let first = start.as_ref().map_or(dots.start, |start| start.range.start);
        let end = (self.token.sort == Sort::Number && self.next.sort != Sort::Dots).then(|| self.value());
        let entry = |key: &str, value: Node| Entry { key: key.into(), key_range: value.range.clone(), value };
        let entries: Vec<Entry> =
            [("start", start), ("end", end)].into_iter().filter_map(|(key, it)| Some(entry(key, it?))).collect();
        let form = if entries.is_empty() { Form::Tuple(None, Vec::new()) } else { Form::Keyed(None, entries) };
        Node { form, range: first..self.last.end }
    }

    fn group(&mut self, name: Option<Token>, bracket: Bracket) -> Node {
        let indent = self.indent;
        let mut group = Group { opener: self.advance(), bracket, indent, items: Vec::new(), entries: Vec::new() };
        self.open.push(bracket);
        if self.open.len() > DEEPEST_BRACKETS {
            self.fault(Fault::TooDeep, group.opener);
        }
        let end = loop {
            if let Some(end) = self.end_of(&group) {
                break end;
            }
            self.item(&mut group);
        };
        self.open.pop();
        let Group { opener, mut items, mut entries, .. } = group;
        let range = name.unwrap_or(opener).start..end;
        let is_some = name.is_some_and(|name| self.text(name) == "Some");
        if is_some && items.len() == 1 {
            return items.remove(0);
        }
        items.shrink_to_fit();
        entries.shrink_to_fit();
        let name = if is_some { None } else { name.map(|name| self.word(name)) };
        let form = match bracket {
            Bracket::Square => Form::List(items),
            Bracket::Curly => Form::Map(entries),
            Bracket::Round if entries.is_empty() => Form::Tuple(name, items),
            Bracket::Round => Form::Keyed(name, entries),
        };
        Node { form, range }
    }

    /// Where the group ends, if it ends here. One that lacks its bracket reaches up to whatever comes next.
    fn end_of(&mut self, group: &Group) -> Option<usize> {
        let (own, token) = (group.bracket, self.token);
        let may_lack_closer = self.unclosed[own as usize] > 0;
        let lacks_closer = match token.sort {
            Sort::End => {
                self.fault(Fault::EndsWithin(group.opener), self.last);
                return Some(token.start);
            }
            Sort::Close(bracket) if bracket == own => {
                let is_spare = self.open.len() == 1 && self.unclosed[own as usize] < 0 && self.next.sort != Sort::End;
                let is_outer = may_lack_closer && self.is_dedented(group, 1);
                if !is_spare && !is_outer {
                    return Some(self.advance().end);
                }
                !is_spare
            }
            Sort::Close(bracket) if may_lack_closer && self.unclosed[bracket as usize] < 0 => {
                self.unclosed[own as usize] -= 1;
                self.unclosed[bracket as usize] += 1;
                self.skip(Fault::ShouldClose(own));
                return Some(token.end);
            }
            Sort::Close(bracket) => may_lack_closer && self.open.contains(&bracket),
            _ => may_lack_closer && (self.is_dedented(group, 0) || self.cannot_continue(group)),
        };
        if lacks_closer {
            self.unclosed[own as usize] -= 1;
            self.fault(Fault::NeverClosed(own), group.opener);
        }
        lacks_closer.then_some(token.start)
    }

    /// A key among values, or a bracket where a key should be.
    fn cannot_continue(&self, group: &Group) -> bool {
        match self.token.sort {
            Sort::Word if self.next.sort == Sort::Colon => {
                group.bracket == Bracket::Square || group.items.last().is_some_and(|last| !is_bare_word(last))
            }
            Sort::Open(_) => !group.entries.is_empty() && self.last.sort == Sort::Comma,
            _ => false,
        }
    }

    /// Reads an item and its comma, or passes over one token that cannot start one.
    fn item(&mut self, group: &mut Group) {
        match self.token.sort {
            Sort::Comma => return self.skip(Fault::SpareComma),
            Sort::Close(bracket) => {
                self.unclosed[bracket as usize] += isize::from(self.unclosed[bracket as usize] < 0);
                return self.skip(Fault::ClosesNothing);
            }
            _ if !self.is_at_value() => return self.skip(Fault::Unreadable),
            _ => {}
        }
        let (first, faults) = (self.token, self.faults);
        if self.last.sort != Sort::Comma && self.last.start != group.opener.start {
            self.fault(Fault::NoComma, first);
        }
        if first.sort == Sort::Word && (self.next.sort == Sort::Colon || self.text(self.next) == "=") {
            self.advance();
            self.entry(group, self.word(first), first.range());
        } else if self.token.sort != Sort::End {
            match (self.value(), self.token.sort == Sort::Colon) {
                (Node { form: Form::Text(key), range }, true) => {
                    if group.bracket == Bracket::Round {
                        self.fault(Fault::KeyQuoted, first);
                    }
                    self.entry(group, key, range);
                }
                (Node { range, form }, true) => {
                    self.fault(
                        if let Form::Backslashed(_) = form { Fault::Unreadable } else { Fault::KeyNotText },
                        first,
                    );
                    self.entry(group, String::new(), range);
                }
                (Node { form: Form::Tuple(Some(key), _), range }, false)
                    if group.bracket == Bracket::Round && range == first.range() && self.is_at_value_of_a_key() =>
                {
                    self.entry(group, key, range);
                }
                (Node { form: Form::Text(key), range }, false)
                    if group.bracket == Bracket::Curly && self.is_at_value_of_a_key() =>
                {
                    self.entry(group, key, range);
                }
                (node, false) if group.bracket == Bracket::Curly || !group.entries.is_empty() => {
                    self.keyless(group, node)
                }
                (node, false) => group.items.push(node),
            }
        }
        if self.token.sort == Sort::Comma {
            self.advance();
        }
        self.is_lost &= self.faults > faults;
    }

    /// Whether what was just read is a key that has lost its colon.
    fn is_at_value_of_a_key(&self) -> bool {
        self.is_at_value() && self.own_indent().is_none() && self.next.sort != Sort::Colon
    }

    /// The key has been read.
    fn entry(&mut self, group: &mut Group, key: String, key_range: Range<usize>) {
        let is_misplaced = group.bracket == Bracket::Square || !group.items.iter().all(is_bare_word);
        if is_misplaced {
            self.fault(Fault::KeyAmongValues, Token { sort: Sort::Word, start: key_range.start, end: key_range.end });
        } else {
            for node in std::mem::take(&mut group.items) {
                self.keyless(group, node);
            }
        }
        match self.token.sort {
            Sort::Colon => drop(self.advance()),
            Sort::Stray => {}
            _ => self.fault(Fault::NoComma, self.token),
        }
        let colon = self.last;
        while matches!(self.token.sort, Sort::Stray | Sort::Colon | Sort::OpenComment) {
            self.skip(Fault::Unreadable);
        }
        let is_next_key = self.next.sort == Sort::Colon && !matches!(self.token.sort, Sort::Open(_));
        let is_next_item = self.unclosed[group.bracket as usize] > 0 && self.is_dedented(group, 0);
        let value = if self.is_at_value() && !is_next_key && !is_next_item {
            self.value()
        } else {
            self.fault(Fault::NoValue, colon);
            Node { form: Form::None, range: colon.end..colon.end }
        };
        if !is_misplaced {
            group.entries.push(Entry { key, key_range, value });
        }
    }

    /// A lone word among keys is a key that is still being typed.
    fn keyless(&mut self, group: &mut Group, node: Node) {
        let token = Token { sort: Sort::Word, start: node.range.start, end: node.range.end };
        let is_key = is_bare_word(&node) || (group.bracket == Bracket::Curly && matches!(node.form, Form::Text(_)));
        match node.form {
            Form::Tuple(Some(key), _) | Form::Text(key) if is_key => {
                self.fault(Fault::NoColon, token);
                let value = Node { form: Form::None, range: token.end..token.end };
                group.entries.push(Entry { key, key_range: node.range, value });
            }
            _ => self.fault(Fault::NoKey, token),
        }
    }
}
