//! Ties a level together: names to entities, and paths to meshes.

use super::art::{Depth, Findings};
use super::report::Report;
use super::{Assets, DEEPEST, EntityDef, Level, Placement, Record, Text, Typed, Value, rules};
use crate::diagnostic::{Problem, closest, suggest};
use std::collections::{BTreeMap, BTreeSet};

/// Each guess looks at every tag.
const MOST_TAGS_GUESSED: usize = 20;

pub fn link(level: &mut Level, report: &mut Report) {
    let mut names = BTreeMap::new();
    for (index, entity) in level.entities.iter().enumerate() {
        let Some(name) = &entity.def.name else { continue };
        let first = *names.entry(name.clone()).or_insert(index);
        if first != index {
            report.add(|| {
                let other = &level.entities[first].origins[0];
                let hint = format!("the other is at {}:{}; rename one, or use `tags`", other.source.path, other.line());
                entity.locate(Problem::new(format!("two entities are named `{name}`"), hint).about("name"))
            });
        }
    }
    for key in ["params", "camera"] {
        for (path, name) in mentions(key, &level.settings.get(key).unwrap_or_default()) {
            if !names.contains_key(&name) {
                report.add(|| level.locate(unknown(&name, names.keys()).about(path)));
            }
        }
    }
    let art = Findings::of_settings(&level.assets, &level.settings, Depth::Quick);
    for warning in art.warnings {
        report.add(|| level.locate(warning).warning());
    }
    let font = level.settings.font.as_ref().and_then(|font| super::fonts::check(&level.assets, font).err());
    for problem in
        super::controls::problems(&level.settings).into_iter().chain(art.errors).chain(font.map(|it| it.about("font")))
    {
        report.add(|| level.locate(problem));
    }
    link_list(&mut level.entities, &names, true, report);
    for members in level.prefabs.values_mut() {
        link_list(members, &names, false, report);
    }
    for entity in level.entities.iter_mut().chain(level.prefabs.values_mut().flatten()) {
        load_meshes(&level.assets, entity, report);
    }
    warn_of_idle_keys(level, report);
    let mut players = level.entities.iter().filter(|entity| entity.def.player);
    if let Some(second) = players.nth(1) {
        let problem = Problem::new(
            "the level has more than one player",
            "input steers them all, and the camera follows the first",
        );
        report.add(|| second.locate(problem.about("player")).warning());
    }
}

fn warn_of_idle_keys(level: &Level, report: &mut Report) {
    let all = || level.entities.iter().chain(level.prefabs.values().flatten());
    let tags =
        std::cell::LazyCell::new(|| all().flat_map(|it| &it.def.tags).map(|tag| &**tag).collect::<BTreeSet<_>>());
    for entity in &level.entities {
        rules::idle_key(&entity.def).into_iter().for_each(|problem| report.add(|| entity.locate(problem).warning()));
    }
    // A script may give a tag that the text does not, so only a near miss counts.
    let affected =
        all().flat_map(|entity| entity.def.field.iter().flat_map(|it| &it.affects).map(move |tag| (entity, tag)));
    for (entity, tag) in affected.filter(|(_, tag)| !tags.contains(&***tag)).take(MOST_TAGS_GUESSED) {
        if closest(tag, tags.iter().copied()).is_some() {
            let problem = Problem::new(format!("nothing has the tag `{tag}`"), suggest(tag, tags.iter().copied()));
            report.add(|| entity.locate(problem.about("field.affects")).warning());
        }
    }
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a Text>) -> Problem {
    Problem::new(format!("there is no entity named `{name}`"), suggest(name, known.map(|name| &**name)))
}

fn mentions(key: &str, value: &Value) -> Vec<(String, Text)> {
    let mut found = Vec::new();
    value.visit(key, &mut |path, part| {
        if let Value::Entity(name) = part {
            found.push((path.to_owned(), name.clone()));
        }
    });
    found
}

/// Every entity that `def` names, with the path that names it.
fn entity_mentions(def: &EntityDef) -> Vec<(String, Text)> {
    let mut found = if def.params.0.is_empty() { Vec::new() } else { mentions("params", &def.params.to_value()) };
    found.extend(mentions("joints", &def.joints.to_value()));
    found.extend(def.parent.iter().map(|parent| ("parent".into(), parent.0.clone())));
    found.extend(def.follow.iter().map(|follow| ("follow.owner".into(), follow.owner.0.clone())));
    found
}

/// A prefab may name entities that only some of the levels that include it have, so only a level's own are held to it.
fn link_list(list: &mut [Placement], names: &BTreeMap<Text, usize>, is_level: bool, report: &mut Report) {
    let mut members = BTreeMap::new();
    for (index, entity) in list.iter().enumerate() {
        let Some((owner, name)) = entity.owner.zip(entity.own_name.clone()) else { continue };
        if members.insert((owner, name.clone()), index).is_some() && entity.def.name.is_none() {
            report.add(|| {
                entity.locate(Problem::new(format!("two children are named `{name}`"), "rename one").about("name"))
            });
        }
    }
    // What each entity takes its place from: its parent, or the owner that it follows.
    let mut leaders: Vec<Option<(usize, &str)>> = list.iter().map(|entity| Some((entity.parent?, "parent"))).collect();
    for index in 0..list.len() {
        for (path, name) in entity_mentions(&list[index].def) {
            let mut owners = std::iter::successors(Some(index), |inner| list[*inner].owner);
            let nearby = owners.find_map(|owner| members.get(&(owner, name.clone())));
            match (nearby.or(names.get(&name).filter(|_| is_level)), path.as_str()) {
                (Some(&parent), "parent") => {
                    list[index].parent = Some(parent);
                    leaders[index] = Some((parent, "parent"));
                }
                (Some(&owner), "follow.owner") => leaders[index] = Some((owner, "follow.owner")),
                (None, _) if is_level => report.add(|| list[index].locate(unknown(&name, names.keys()).about(path))),
                _ => {}
            }
        }
    }
    let parents: Vec<_> = list.iter().map(|entity| Some((entity.parent?, "parent"))).collect();
    for mut links in [parents, leaders] {
        for index in 0..list.len() {
            let Some((_, path)) = links[index] else { continue };
            let above = || std::iter::successors(links[index], |(at, _)| links[*at]).take(DEEPEST + 1);
            let problem = if above().any(|(at, _)| at == index) {
                Problem::new(
                    "this entity takes its place from itself",
                    "its parents or owners form a cycle: remove one link",
                )
            } else if above().count() > DEEPEST {
                Problem::new(
                    format!("parents and owners nest at most {DEEPEST} deep"),
                    "shorten the chain, or break its cycle",
                )
            } else {
                continue;
            };
            report.add(|| list[index].locate(problem.about(path)));
            (links[index], list[index].parent) = (None, None);
        }
    }
}

fn load_meshes(assets: &Assets, entity: &mut Placement, report: &mut Report) {
    let def = entity.def.clone();
    let Findings { errors, warnings } = Findings::of_entity(assets, &def, Depth::Quick);
    let is_sound = errors.is_empty() && def.shape.as_ref().is_none_or(|it| rules::shape_problem(it, "").is_none());
    for warning in warnings {
        report.add(|| entity.locate(warning).warning());
    }
    for error in errors {
        report.add(|| entity.locate(error));
    }
    if is_sound {
        match assets.geometry_of(&def) {
            Ok(geometry) => entity.geometry = geometry,
            Err(problem) => report.add(|| entity.locate(problem.about("shape"))),
        }
    }
}
