//! The properties, methods and keys of `state` that a script names with a dot, a colon or a path.

use super::slips::slip;
use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::level::Kind;
use crate::level::value::snake_case;
use crate::lua_text::{Place, Source, Use, Value, Word};
use crate::names::{FileText, Holder, Named, Project, Receiver, receiver, starts_at_an_entity};
use crate::reference::{self, Owner};
use crate::script::properties::convert::VARIANT;
use std::collections::BTreeSet;

/// The tables that a script keeps its own data in.
const KEPT: [&str; 2] = ["state", "saved"];

pub fn check_properties<'a>(project: &'a Project, file: &'a FileText) -> impl Iterator<Item = Diagnostic> + 'a {
    let is_attached = project.mentions_of(Named::File, file.path()).any(|(_, it)| it.slot.key == "script");
    let scripts = || project.files.values().map(|it| &it.outline);
    let assigned = scripts().flat_map(|it| &it.assignments).flat_map(|it| &it.place.steps);
    let written = assigned.chain(scripts().flat_map(|it| &it.table_keys)).map(|key| key.text.as_str()).collect();
    let script = Script { project, file, is_attached, written };

    let outline = &file.outline;
    let compared: Vec<_> = outline.comparisons.iter().filter_map(|(place, text)| script.choice(place, text)).collect();
    let unprotected = outline.uses.iter().filter(|it| !it.is_protected);
    unprotected.filter_map(move |it| script.member(it).or_else(|| script.kept_key(&it.place))).chain(compared)
}

/// What is wrong with a path such as `camera.distance`, from the likeliest of `roots`, and where in its text.
pub fn path_problem(roots: &[Holder], path: &str) -> Option<(Problem, std::ops::Range<usize>)> {
    let steps: Vec<&str> = path.split('.').collect();
    let (taken, holder) = furthest(roots, &steps)?;
    let (step, parts) = (steps.get(taken)?, holder.parts());
    if matches!(holder, Holder::Value(_, Kind::Any)) {
        return None;
    }
    let start = steps[..taken].iter().map(|step| step.len() + 1).sum();
    Some((no_part(holder, step, parts.iter().map(|(name, _)| *name)), start..start + step.len()))
}

fn furthest(roots: &[Holder], steps: &[&str]) -> Option<(usize, Holder)> {
    roots.iter().rev().map(|root| root.follow(steps.iter().copied())).max_by_key(|(taken, _)| *taken)
}

fn no_part<'a>(holder: Holder, step: &str, known: impl IntoIterator<Item = &'a str>) -> Problem {
    let what = if matches!(holder, Holder::Value(..)) { "part" } else { "property" };
    Problem::new(format!("{} has no {what} `{step}`", holder.noun()), suggest(step, known))
}

struct Script<'a> {
    project: &'a Project,
    file: &'a FileText,
    /// Whether a `script` key names it, so that the table which it returns is an entity's or the level's.
    is_attached: bool,
    /// Every key that any Lua of the project assigns or puts between braces.
    written: BTreeSet<&'a str>,
}

impl Script<'_> {
    /// What a place starts at, if that is surely an entity or the level.
    fn roots(&self, place: &Place) -> Option<&'static [Holder]> {
        let is_sure = match (receiver(place, 1), &place.source) {
            (Receiver::Level, _) => true,
            (Receiver::This, Source::SelfOf { table, function }) => {
                let is_returned = table.is_some() && *table == self.file.outline.returned;
                reference::callback(function).is_some() || (self.is_attached && is_returned)
            }
            (_, Source::Result(method)) if self.written.contains(method.as_str()) => false,
            _ => return starts_at_an_entity(place).then_some(&[Holder::Entity]),
        };
        is_sure.then(|| self.project.holders(self.file, receiver(place, 1)))
    }

    fn member(&self, Use { place, is_called, .. }: &Use) -> Option<Diagnostic> {
        let (roots, words) = (self.roots(place)?, &place.steps[1..]);
        let steps: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let (taken, holder) = furthest(roots, &steps)?;
        let word = words.get(taken).filter(|word| !word.text.is_empty())?;
        let is_call = *is_called && taken + 1 == words.len();
        let functions = |owner| reference::functions(owner).into_iter().map(|function| function.name);
        let mut known: BTreeSet<&str> = holder.parts().into_iter().map(|(name, _)| name).collect();
        match holder {
            Holder::Entity | Holder::Level => {
                let whose = if taken == 0 { receiver(place, 1) } else { Receiver::Other };
                let owner = |it: &Holder| if matches!(it, Holder::Level) { Owner::Level } else { Owner::Entity };
                known.extend(if taken == 0 { roots } else { &[Holder::Entity] }.iter().map(owner).flat_map(functions));
                known.extend(KEPT);
                if known.contains(word.text.as_str()) || self.own_names(whose)?.contains(&word.text.as_str()) {
                    return None;
                }
                let scripts = self.project.scripts_behind(self.file, whose).into_iter();
                known.extend(scripts.flat_map(|script| script.functions()).map(|name| name.text.as_str()));
            }
            _ if holder.is_vector() => known.extend(functions(Owner::Vector)),
            // A variant with no parts is read as text, which has methods.
            Holder::Value(_, Kind::Choice(_)) if !is_call => known.extend([VARIANT]),
            Holder::Value(_, Kind::Record(_)) => {}
            Holder::Value(..) => return None,
        }
        if known.contains(word.text.as_str()) {
            return None;
        }
        let mut problem = no_part(holder, &word.text, known);
        if is_call {
            problem.message = format!("{} has no method `{}`", holder.noun(), word.text);
        }
        Some(problem.at(self.file.source.span(word.range.clone())))
    }

    /// The keys that a receiver's scripts may add to what is built in. `None` if only running could tell.
    fn own_names(&self, receiver: Receiver) -> Option<Vec<&str>> {
        let scripts = self.project.scripts_behind(self.file, receiver);
        // With no level that runs it, a script may be the base of some that are not here.
        let is_placed = !self.project.stages_of(self.file.path(), None).is_empty();
        if !is_placed || scripts.iter().any(|script| script.has_computed_keys()) {
            return None;
        }
        let mut names = Vec::new();
        for outline in scripts.iter().map(|script| &script.outline) {
            for assignment in &outline.assignments {
                let is_function = matches!(assignment.value, Value::Function);
                if let [_, key] = &assignment.place.steps[..]
                    && (is_function || !is_handle(&assignment.place))
                {
                    names.push(key.text.as_str());
                }
            }
            names.extend(outline.table_keys.iter().map(|key| key.text.as_str()));
        }
        Some(names)
    }

    /// A key of `state` or `saved` that is read and never written. A level may be handed keys, so only a slip counts.
    fn kept_key(&self, place: &Place) -> Option<Diagnostic> {
        let (table, key) = kept_key_of(place).filter(|(_, key)| !self.written.contains(key.text.as_str()))?;
        let assignments = self.project.files.values().flat_map(|file| &file.outline.assignments);
        let known = assignments.filter_map(|it| kept_key_of(&it.place)).map(|(_, key)| key.text.as_str());
        let problem = slip(&key.text, known, format!("no script sets `{table}.{}`", key.text))?;
        Some(problem.at(self.file.source.span(key.range.clone())).warning())
    }

    /// A comparison such as `self.mode == "walking"`, with a word that is none of the choices.
    fn choice(&self, place: &Place, text: &Word) -> Option<Diagnostic> {
        let steps: Vec<&str> = place.steps[1..].iter().map(|word| word.text.as_str()).collect();
        let (taken, Holder::Value(_, Kind::Choice(choice))) = furthest(self.roots(place)?, &steps)? else {
            return None;
        };
        let known: Vec<String> = choice().variants.iter().map(|variant| snake_case(variant.name)).collect();
        (taken == steps.len() && !known.contains(&text.text)).then(|| {
            let hint = suggest(&text.text, known.iter().map(String::as_str));
            let problem = Problem::new(format!("`{}` is not {}", text.text, choice().noun), hint);
            problem.at(self.file.source.span(text.range.clone())).warning()
        })
    }
}

/// Whether it may start at an entity or the level, to which an assignment adds no key.
fn is_handle(place: &Place) -> bool {
    receiver(place, 1) != Receiver::Other || starts_at_an_entity(place)
}

fn kept_key_of(place: &Place) -> Option<(&str, &Word)> {
    let [table, key] = place.steps.get(1..)?.array_windows().find(|[table, _]| KEPT.contains(&table.text.as_str()))?;
    Some((&table.text, key))
}
