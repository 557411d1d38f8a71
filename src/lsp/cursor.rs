//! What is being written at a place in a level.

use crate::level::Kind;
use crate::level::schema::Property;
use crate::level::syntax::{Entry, Form, Node, Sort, Tokens};
use crate::names::{LevelText, Slot};
use std::ops::Range;

pub struct Cursor<'a> {
    pub at: At<'a>,
    /// The keys that lead here from the nearest entity, prefab or level. A list's item has an empty one.
    pub path: Vec<&'a str>,
    /// The innermost key of the schema on the way, and what holds it.
    pub property: Option<(&'static Property, Slot)>,
}

pub enum At<'a> {
    /// Between the brackets of `holder`. The word is empty if none is begun.
    Key {
        holder: &'a Node,
        slot: Slot,
        word: Range<usize>,
    },
    Value {
        node: Option<&'a Node>,
        slot: Slot,
    },
}

fn touches(range: &Range<usize>, offset: usize) -> bool {
    (range.start..=range.end).contains(&offset)
}

impl<'a> Cursor<'a> {
    /// `None` in a comment, and where the schema has nothing to say.
    pub fn find(level: &'a LevelText, offset: usize) -> Option<Self> {
        let (text, root) = (level.span.source.text.as_str(), &level.root);
        let mut cursor = Self { at: At::Value { node: None, slot: level.slot }, path: Vec::new(), property: None };
        if root.range.is_empty() {
            return last_token(text, level.span.range.start, offset).map(|_| cursor);
        }
        let (mut node, mut slot) = (Some(root).filter(|root| touches(&root.range, offset))?, level.slot);
        loop {
            cursor.at = At::Value { node: Some(node), slot };
            let Some(inside) = inside(node, text).filter(|inside| touches(inside, offset)) else { return Some(cursor) };
            if slot.is_entity() {
                cursor.path.clear();
            }
            let (holder, properties) = (node, slot.properties(node));
            let takes_keys =
                !properties.is_empty() || matches!(slot.kind, Kind::Map(_)) || !holder.entries().is_empty();
            let entry = holder.entries().iter().rfind(|entry| entry.key_range.start <= offset);
            let item = holder.items().iter().rfind(|item| item.range.start <= offset);
            let key_at = |word: Range<usize>| At::Key { holder, slot, word };
            match (entry, item) {
                (Some(entry), _) if touches(&entry.key_range, offset) => {
                    return Some(Self { at: key_at(entry.key_range.clone()), ..cursor });
                }
                (Some(entry), _) if touches(&entry.value.range, offset) && !entry.value.range.is_empty() => {
                    (node, slot) = (&entry.value, cursor.enter(entry, slot, properties)?);
                }
                (_, Some(item)) if touches(&item.range, offset) && takes_keys => {
                    return Some(Self { at: key_at(item.range.clone()), ..cursor });
                }
                (_, Some(item)) if touches(&item.range, offset) => {
                    cursor.path.push("");
                    (node, slot) = (item, slot.item(holder)?);
                }
                _ => {
                    let is_passed = |value: &Node| !value.range.is_empty() && value.range.end <= offset;
                    let from = entry.map(|it| if is_passed(&it.value) { it.value.range.end } else { it.key_range.end });
                    let from = from.or(item.map(|it| it.range.end));
                    let at = match (last_token(text, from.unwrap_or(inside.start), offset)?, entry) {
                        (Sort::Colon, Some(entry)) => {
                            At::Value { node: None, slot: cursor.enter(entry, slot, properties)? }
                        }
                        _ if takes_keys => key_at(offset..offset),
                        _ => At::Value { node: None, slot: slot.item(holder)? },
                    };
                    return Some(Self { at, ..cursor });
                }
            }
        }
    }

    fn enter(&mut self, entry: &'a Entry, slot: Slot, properties: &'static [Property]) -> Option<Slot> {
        self.path.push(&entry.key);
        if let Some(property) = properties.iter().find(|property| property.name == entry.key) {
            self.property = Some((property, slot));
        }
        slot.under(properties, &entry.key)
    }
}

/// What lies between a node's brackets, if it has any. One that is never closed reaches to its end.
fn inside(node: &Node, text: &str) -> Option<Range<usize>> {
    if !matches!(node.form, Form::List(_) | Form::Tuple(..) | Form::Keyed(..) | Form::Map(_)) {
        return None;
    }
    let opener = Tokens::new(text, node.range.clone()).find(|token| matches!(token.sort, Sort::Open(_)))?;
    let last = node.entries().last().map(|entry| &entry.value).or(node.items().last());
    let is_closed = text[opener.end..node.range.end].ends_with([')', ']', '}'])
        && last.is_none_or(|it| it.range.end < node.range.end);
    Some(opener.end..node.range.end - usize::from(is_closed))
}

/// The last token between two places, or `End` if there is none. `None` if the second place is in a comment.
fn last_token(text: &str, from: usize, offset: usize) -> Option<Sort> {
    let mut last = Sort::End;
    for token in Tokens::new(text, from.min(offset)..offset) {
        match token.sort {
            Sort::OpenComment => return None,
            Sort::Comment if token.end == offset && text[token.range()].starts_with("//") => return None,
            Sort::Comment => {}
            sort => last = sort,
        }
    }
    Some(last)
}
