//! The last change of the value that a failed check was about.

use super::subject::Subject;
use super::why::why;
use crate::diagnostic::Span;
use crate::id::EntityId;
use crate::level::Value;
use crate::lua_text;
use crate::runtime::{PastRun, Runtime};
use crate::world::World;

/// A check names at most this many values that are worth telling of: what it got, and what it expected.
const MOST_SUBJECTS: usize = 2;

/// A note for each value that the statement at `check` reads. `variables` are those there that hold entities.
pub fn last_change_of_checked(runtime: &Runtime, check: &Span, variables: &[(String, EntityId)]) -> Vec<String> {
    let subjects = subjects_in(&runtime.world(), statement_at(check), variables);
    if subjects.is_empty() {
        return Vec::new();
    }
    let Some(past) = PastRun::of(runtime) else { return Vec::new() };
    let note = |subject| Some(why(&past, subject, &mut |_, _| true)?.last_change());
    subjects.iter().take(MOST_SUBJECTS).filter_map(note).collect()
}

/// From the start of a line to where its brackets close.
fn statement_at(span: &Span) -> &str {
    let (rest, mut depth) = (&span.source.text[span.line_range().start..], 0);
    let closes = |(_, letter): &(usize, char)| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        *letter == '\n' && depth <= 0
    };
    &rest[..lua_text::code_only(rest).char_indices().find(closes).map_or(rest.len(), |(end, _)| end)]
}

/// Each run of keys that starts at `level`, at `level:find("name")`, or at a variable that holds an entity.
fn subjects_in(world: &World, code: &str, variables: &[(String, EntityId)]) -> Vec<Subject> {
    let tokens = lua_text::tokens(code).flatten().filter(|token| !token.token_type().is_trivia());
    let words: Vec<String> = tokens.map(|token| token.to_string()).collect();
    let words: Vec<&str> = words.iter().map(|word| word.trim_matches(['"', '\''])).collect();
    let mut subjects = Vec::new();
    for start in (0..words.len()).filter(|start| *start == 0 || ![".", ":"].contains(&words[start - 1])) {
        let (id, mut rest) = match &words[start..] {
            ["level", ":", "find", "(", name, ")", rest @ ..] => {
                (world.find(name).or_else(|| world.placed_as(name)), rest)
            }
            ["level", rest @ ..] => (Some(EntityId::LEVEL), rest),
            [name, rest @ ..] => (variables.iter().rfind(|(own, _)| own == name).map(|(_, id)| *id), rest),
            [] => continue,
        };
        let (Some(mut id), mut path) = (id, Vec::new()) else { continue };
        loop {
            let (key, after) = match rest {
                [".", key, after @ ..] => (*key, after),
                ["[", key, "]", after @ ..] if key.parse::<f64>().is_ok() => (*key, after),
                _ => break,
            };
            // As in `level.player.position`.
            if let Ok(Value::Entity(name)) = world.read(id, &path, &|_, _| Default::default())
                && let Some(named) = world.resolve(id, &name)
            {
                (id, path) = (named, Vec::new());
            }
            path.push(key);
            rest = after;
        }
        let is_value = |key: &&str| ["state", "saved"].contains(key) || World::property_names(id).any(|it| it == *key);
        let is_clock = id == EntityId::LEVEL && matches!(path[..], ["tick" | "time"]);
        if path.first().is_some_and(is_value) && !is_clock {
            let subject = Subject::of(world, id, path.into_iter().map(String::from).collect());
            if !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
    }
    subjects
}
