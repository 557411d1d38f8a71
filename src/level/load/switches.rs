//! Checks a level's switches: what they set, what they depend on, and whether they can ever go on.

use super::placement::{DEEPEST, Level, Placement};
use super::report::Report;
use super::scripts::Scripts;
use super::standing::Footing;
use crate::diagnostic::{Diagnostic, Problem, closest, suggest};
use crate::level::names::Names;
use crate::level::params::Completion;
use crate::level::sets::{self, ITSELF, LEVEL, Target};
use crate::level::{Condition, EntityDef, Record, Settings, Switch, Value, art, paths, rules};
use std::collections::{BTreeMap, BTreeSet};

/// Those that depend on each other in no loop, each after all that it depends on. `inputs` gives each one's.
pub fn in_order<T: Copy + Ord>(inputs: &BTreeMap<T, Vec<T>>) -> Vec<T> {
    let (mut missing, mut users) = (BTreeMap::new(), BTreeMap::<T, Vec<T>>::new());
    for (id, own) in inputs {
        for input in own.iter().filter(|input| inputs.contains_key(input)) {
            users.entry(*input).or_default().push(*id);
            *missing.entry(*id).or_insert(0) += 1;
        }
    }
    let mut order: Vec<T> = inputs.keys().copied().filter(|id| !missing.contains_key(id)).collect();
    for next in 0.. {
        let Some(done) = order.get(next) else { break };
        for user in users.remove(done).unwrap_or_default() {
            let left = missing.entry(user).and_modify(|left| *left -= 1).or_default();
            order.extend((*left == 0).then_some(user));
        }
    }
    order
}

pub fn loop_of_switches() -> Problem {
    let hint = "remove one link; to keep a switch on once it is on, give it `hold: None`";
    Problem::new("this switch depends on itself", hint).about("switch.when")
}

pub fn not_a_switch(name: &str) -> Problem {
    Problem::new(format!("`{name}` has no switch"), "give it `switch: ()`, or name another").about("switch.when")
}

/// Why a condition can never hold in a level with these settings.
pub fn action_problem(switch: &Switch, settings: &Settings) -> Option<Problem> {
    let Condition::Pressed { action } = &switch.when else { return None };
    let hint = match closest(action, settings.action_names()) {
        Some(_) => suggest(action, settings.action_names()),
        None => format!("add it to the level, as in `actions: {{ \"{action}\": [\"E\"] }}`").into(),
    };
    let problem = || Problem::new(format!("there is no action `{action}`"), hint).about("switch.when");
    settings.action_names().all(|known| known != &**action).then(problem)
}

pub(super) fn check(level: &Level, names: &Names, report: &mut Report) {
    let order = check_list(level, &level.entities, names, true, report);
    for members in level.prefabs.values().filter(|members| switches(members).next().is_some()) {
        check_list(level, members, &Names::of(members), false, report);
    }
    if !order.is_empty() && !report.has_errors() {
        warn_of_dead_switches(level, names, &order, report);
    }
}

fn switches(list: &[Placement]) -> impl Iterator<Item = (usize, &Switch)> {
    list.iter().enumerate().filter_map(|(index, entity)| Some((index, entity.def.switch.as_deref()?)))
}

/// The entity that an entry of a switch's `sets` names.
pub fn target_of(names: &Names, switch: usize, target: &Target) -> Option<usize> {
    names.resolve(switch, target.name).or((target.name == ITSELF).then_some(switch))
}

/// Returns the switches, each after those that it depends on. A prefab may name what only a level has.
fn check_list(level: &Level, list: &[Placement], names: &Names, is_level: bool, report: &mut Report) -> Vec<usize> {
    let mut inputs = BTreeMap::new();
    for (index, switch) in switches(list) {
        for (key, value) in &switch.sets.0 {
            let Ok(target) = Target::of(key) else { continue };
            let flickers = switch.follows_at_once() && (target.path, value) == ("enabled", &Value::Bool(false));
            let problem = match target_of(names, index, &target) {
                _ if target.name == LEVEL => setting_problem(level, &target, value).filter(|_| is_level),
                Some(other) if flickers && above(list, names, index).any(|at| at == other) => Some(flicker()),
                Some(other) => key_problem(level, list[other].written(), &target, value).filter(|_| is_level),
                None if is_level => {
                    let unknown = || list[index].locate(names.unknown(target.name).about(format!("switch.sets.{key}")));
                    report.add(|| at_name(unknown(), key, target.name));
                    None
                }
                None => None,
            };
            if let Some(problem) = problem {
                report.add(|| list[index].locate(problem.about(format!("switch.sets.{key}"))));
            }
        }
        let mut refuse = |problem: Problem| report.add(|| list[index].locate(problem));
        let own: &mut Vec<usize> = inputs.entry(index).or_default();
        for (name, input) in switch.when.inputs().iter().filter_map(|it| Some((&it.0, names.resolve(index, &it.0)?))) {
            own.push(input);
            if list[input].def.switch.is_none() {
                refuse(not_a_switch(name));
            }
        }
        if let Some(problem) = action_problem(switch, &level.settings)
            && is_level
        {
            refuse(problem);
        }
    }
    let order = in_order(&inputs);
    for index in &order {
        inputs.remove(index);
    }
    // What is left is in a loop or depends on one, so following its inputs leads into a loop.
    let next = |at: &usize| inputs[at].iter().copied().find(|input| inputs.contains_key(input));
    if let Some(index) = std::iter::successors(inputs.keys().next().copied(), next).nth(inputs.len()) {
        report.add(|| list[index].locate(loop_of_switches()));
    }
    order
}

/// Moves the mark from an entry's value to the name that its key starts with.
fn at_name(mut error: Diagnostic, key: &str, name: &str) -> Diagnostic {
    if let Some(span) = &mut error.span
        && let Some(start) = span.source.text[..span.range.start].rfind(key)
    {
        span.range = start..start + name.len();
    }
    error
}

/// An entity, and those that it is attached to or written under.
fn above<'a>(list: &'a [Placement], names: &'a Names, index: usize) -> impl Iterator<Item = usize> {
    let parent = |at: usize| names.resolve(at, &list[at].def.attachment()?.1.0);
    std::iter::successors(Some(index), move |at| parent(*at).or(list[*at].owner)).take(DEEPEST + 1)
}

fn flicker() -> Problem {
    let hint = "give it `hold: None` to work once, or some seconds of `hold` to come back";
    Problem::new("this switch disables itself, and so would go on and off in every tick", hint)
}

fn setting_problem(level: &Level, target: &Target, value: &Value) -> Option<Problem> {
    let mut settings = Settings::clone(&level.settings);
    let art = |settings: &Settings| art::Findings::of_settings(&level.assets, settings, art::Depth::Quick).refusal();
    settings.put(&target.steps(), sets::meant(value)).and_then(|()| art(&settings)).err()
}

fn key_problem(level: &Level, def: &EntityDef, target: &Target, value: &Value) -> Option<Problem> {
    let mut new = def.clone();
    let art = |def: &EntityDef| art::Findings::of_entity(&level.assets, def, art::Depth::Quick).refusal();
    let refusal = new.put(&target.steps(), sets::meant(value)).and_then(|()| art(&new)).err();
    let folder_of = |_: &str| paths::folder(level.path()).to_owned();
    let params = Completion { assets: &level.assets, folder_of: &folder_of, known: &def.params, must_be_whole: false };
    let mut problems = rules::problems_under(&new, EntityDef::key(target.steps()[0]));
    if target.steps()[0] == "params" {
        problems.extend(params.of(&new.script, &new.params).1);
    }
    refusal.or(problems.into_iter().next())
}

/// What has `on` stands at the ground's nearest point, so a `position` straight above its own changes nothing.
pub(super) fn warn_of_idle_moves(level: &Level, report: &mut Report) {
    let (list, names) = (&level.entities, std::cell::LazyCell::new(|| Names::of(&level.entities)));
    for (index, (key, value)) in switches(list).flat_map(|(at, it)| it.sets.0.iter().map(move |entry| (at, entry))) {
        let stays = || {
            let target = Target::of(key).ok().filter(|it| it.path.starts_with("position"))?;
            let moved = &list[target_of(&names, index, &target)?];
            let (ground, mut new) = (list[moved.parent?].geometry.as_ref()?, EntityDef::clone(&moved.def));
            new.put(&target.steps(), sets::meant(value)).ok()?;
            let [from, to] = [moved.def.position, new.position].map(|at| Footing::nearest(ground, at).point);
            (new.on.is_some() && new.position != moved.def.position && from.distance(to) < 1e-3).then_some(target.name)
        };
        if let Some(name) = stays() {
            let message = format!("`{name}` has `on`, so this leaves it where it stands");
            let problem = Problem::new(message, format!("to raise it, set `{name}.lift`"));
            report.add(|| list[index].locate(problem.about(format!("switch.sets.{key}"))).warning());
        }
    }
}

/// Scripts can do anything, so each of these holds only while none could be the answer.
fn warn_of_dead_switches(level: &Level, names: &Names, order: &[usize], report: &mut Report) {
    let list = &level.entities;
    let all = || list.iter().chain(level.prefabs.values().flatten());
    let has_scripts = !level.settings.script.is_empty() || list.iter().any(|it| !it.def.script.is_empty());
    let tags: BTreeSet<&str> = all().flat_map(|it| &it.def.tags).map(|tag| &**tag).collect();
    let mut set = BTreeSet::new();
    for (index, switch) in switches(list) {
        let targets = switch.sets.0.iter().filter_map(|(key, _)| Target::of(key).ok());
        set.extend(targets.filter_map(|it| Some((target_of(names, index, &it)?, it.path.split('.').next()?))));
    }
    let (above, scripts) = (|index: usize| above(list, names, index), Scripts::of(level));
    let may_change = |index: usize, key: &str| {
        above(index).any(|at| set.contains(&(at, key)))
            || [".", "\"", "'"].iter().any(|mark| scripts.may_say(&format!("{mark}{key}")))
    };
    let lost_tag = |tag: &str| {
        let hint = if tags.is_empty() {
            format!("give something `tags: [\"{tag}\"]`").into()
        } else {
            suggest(tag, tags.iter().copied())
        };
        let is_lost = !tags.contains(tag) && (!scripts.may_say(tag) || closest(tag, tags.iter().copied()).is_some());
        is_lost.then(|| Problem::new(format!("nothing has the tag `{tag}`"), hint))
    };
    let never = |why: &str, hint: &str| Some(Problem::new(format!("this switch can never go on: {why}"), hint));
    for &index in order {
        let Some((def, switch)) = list[index].def.switch.as_deref().map(|it| (&list[index].def, it)) else { continue };
        let is_touched = switch.when.needs_a_touch();
        let negates = |name: &str, other: &str| {
            let when = names.resolve(index, name).and_then(|at| Some((at, &list[at].def.switch.as_ref()?.when)));
            let is_prompt = |at: usize| list[at].def.switch.as_deref().is_some_and(Switch::follows_at_once);
            matches!(when, Some((at, Condition::Not { switch })) if is_prompt(at) && names.resolve(at, &switch.0) == names.resolve(index, other))
        };
        let of_condition = match &switch.when {
            _ if !def.enabled && !may_change(index, "enabled") => {
                never("nothing enables it", "remove `enabled: false`")
            }
            _ if is_touched && def.shape.is_none() && def.character.is_none() && !may_change(index, "shape") => {
                never("it has no shape to touch", "add a `shape`, or another `when`")
            }
            Condition::Manual if !has_scripts => never("no script sets it", "give it another `when`"),
            Condition::Gone { tag } if !tags.contains(&**tag) => lost_tag(tag),
            Condition::Gone { tag }
                if switch.hold.is_none()
                    && def.enabled
                    && let Some(hidden) =
                        (0..list.len()).find(|at| list[*at].def.has_tag(tag) && !list[*at].def.enabled) =>
            {
                let message = format!("`{}` starts disabled, and so counts as gone", list[hidden].label());
                Some(Problem::new(message, "start this switch disabled too, and enable the two together"))
            }
            Condition::Gone { tag } if !has_scripts => {
                let stays = |at: &usize| {
                    list[*at].def.has_tag(tag)
                        && above(*at).all(|it| list[it].def.enabled)
                        && !may_change(*at, "enabled")
                        && !may_change(*at, "tags")
                };
                (0..list.len()).find(stays).and_then(|at| {
                    never(
                        &format!("nothing takes `{}` away", list[at].label()),
                        "make it a pickup, such as the kit's `coin`",
                    )
                })
            }
            Condition::Any { switches } if switches.is_empty() => never("it names no switch", "name one"),
            Condition::All { switches } if switches.iter().any(|a| switches.iter().any(|b| negates(&a.0, &b.0))) => {
                never("it needs a switch to be both on and off", "remove one of the two")
            }
            _ => None,
        };
        let of_keys = match () {
            _ if !is_touched && !switch.by.is_empty() => Some(("switch.by", "`by` does nothing under this `when`")),
            _ if switch.toggle && switch.hold != Some(0.0) => {
                Some(("switch.hold", "`hold` does nothing with `toggle`"))
            }
            _ => None,
        };
        let found = [
            of_condition.map(|problem| problem.about("switch.when")),
            switch.by.iter().find_map(|tag| lost_tag(tag)).map(|problem| problem.about("switch.by")),
            of_keys.map(|(key, message)| Problem::new(message, "leave it out").about(key)),
        ];
        for problem in found.into_iter().flatten() {
            report.add(|| list[index].locate(problem).warning());
        }
    }
}
