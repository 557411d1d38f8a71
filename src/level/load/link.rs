//! Ties a level together: names to entities, paths to meshes, and copies to their places.

use super::placement::{DEEPEST, Level, Placement, Role, family};
use super::report::Report;
use super::scripts::Scripts;
use crate::diagnostic::{Problem, closest, suggest};
use crate::geometry::{Geometry, Vec3};
use crate::level::art::{Depth, Findings};
use crate::level::names::{self, Names};
use crate::level::{Assets, Copies, EntityDef, Mode, copies, rules};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Each guess looks at every tag.
const MOST_TAGS_GUESSED: usize = 20;

/// An index into a list of entities, and the key that leads to it.
type Link = Option<(usize, &'static str)>;

pub fn link(level: &mut Level, report: &mut Report) {
    link_anew(level, &|_| true, report);
}

/// Only the entities that are `is_new` have yet to be given their meshes.
pub fn link_anew(level: &mut Level, is_new: &dyn Fn(usize) -> bool, report: &mut Report) {
    super::params::complete(level, is_new, report);
    let names = Names::of(&level.entities);
    super::switches::check(level, &names, report);
    names::mentions(&*level.settings, |path, name| {
        if names.find(name).is_none() {
            report.add(|| level.locate(names.unknown(name).about(path)));
        }
    });
    let art = Findings::of_settings(&level.assets, &level.settings, Depth::Quick);
    for warning in art.warnings {
        report.add(|| level.locate(warning).warning());
    }
    let font = level.settings.font.as_ref().and_then(|font| crate::level::fonts::check(&level.assets, font).err());
    for problem in crate::level::controls::problems(&level.settings)
        .into_iter()
        .chain(art.errors)
        .chain(font.map(|it| it.about("font")))
    {
        report.add(|| level.locate(problem));
    }
    let parents = find_parents(&level.entities, &names, true, report);
    finish_list(&mut level.entities, parents, &level.assets, is_new, report);
    for members in level.prefabs.values_mut() {
        let parents = find_parents(members, &Names::of(members), false, report);
        finish_list(members, parents, &level.assets, &|_| true, report);
    }
    warn_of_idle_keys(level, report);
    super::switches::warn_of_idle_moves(level, report);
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
    let scripts = Scripts::of(level);
    for (index, entity) in level.entities.iter().enumerate() {
        if let Some(problem) = rules::idle_key(&entity.def) {
            report.add(|| entity.locate(problem).warning());
        }
        let is_empty = entity.def.body.is_some_and(|body| body.compound) && entity.def.shape.is_none();
        let surface =
            [("grip", entity.def.grip != 1.0), ("surface_velocity", entity.def.surface_velocity != Vec3::ZERO)];
        if let Some((key, _)) = surface.into_iter().find(|(_, is_given)| *is_given && is_part(&level.entities, index)) {
            let problem =
                Problem::new(format!("a part of a compound body has no `{key}` of its own"), "give it to the body");
            report.add(|| entity.locate(problem.about(key)).warning());
        }
        if let Some(problem) = super::cuts::miss(level, &scripts, index) {
            report.add(|| entity.locate(problem).warning());
        }
        if is_empty && level.entities.iter().all(|other| other.parent != Some(index)) {
            let problem = Problem::new("this compound body has no shape and no parts", "add a `shape`, or `children`");
            report.add(|| entity.locate(problem.about("body")).warning());
        }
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

/// Whether an entity starts fixed in a compound body.
fn is_part(list: &[Placement], index: usize) -> bool {
    let outer = |at: &usize| if list[*at].def.first_mode() == Mode::Still { list[*at].parent } else { None };
    std::iter::successors(outer(&index), outer).any(|at| list[at].def.body.is_some_and(|body| body.compound))
}

/// A prefab may name entities that only some of the levels that include it have, so only a level's own are held to it.
/// Each parent comes with whether it is all that the entity names.
fn find_parents(list: &[Placement], names: &Names, is_level: bool, report: &mut Report) -> Vec<(Link, bool)> {
    for &(index, first) in names.clashes.iter().filter(|(index, _)| is_level || list[*index].def.name.is_none()) {
        let (entity, other) = (&list[index], &list[first].origins[0]);
        report.add(|| {
            let problem = match (&entity.def.name, &entity.own_name) {
                (None, Some(name)) => Problem::new(format!("two children are named `{name}`"), "rename one"),
                (name, _) => Problem::new(
                    format!("two entities are named `{}`", name.as_deref().unwrap_or_default()),
                    format!("the other is at {}:{}; rename one, or use `tags`", other.source.path, other.line()),
                ),
            };
            entity.locate(problem.about("name"))
        });
    }
    let mut parents: Vec<Link> = (0..list.len()).map(|at| Some((names::written_under(list, at)?, "parent"))).collect();
    // What each entity takes its place from: its parent, or the owner that it follows.
    let mut leaders = vec![None; list.len()];
    let mut names_only_parent = vec![true; list.len()];
    for (index, entity) in list.iter().enumerate() {
        let resolve = |name: &str| match is_level {
            true => names.resolve(index, name),
            false => names.nearby(index, name),
        };
        let mut followed = None;
        let mut follow = |path: &str, name: &str| match (resolve(name), path) {
            (Some(parent), "parent" | "on" | "cuts") => {
                parents[index] = entity.def.attachment().map(|(key, _)| (parent, key));
            }
            (Some(owner), "follow.owner") => followed = Some((owner, "follow.owner")),
            (None, _) if is_level => report.add(|| entity.locate(names.unknown(name).about(path))),
            _ => {}
        };
        if entity.names_only_parent {
            if let Some((key, name)) = entity.def.attachment() {
                follow(key, &name.0);
            }
        } else {
            names::mentions(&*entity.def, |path, name| {
                names_only_parent[index] &= matches!(path, "parent" | "on" | "cuts");
                follow(path, name);
            });
        }
        leaders[index] = followed.or(parents[index]);
    }
    let broken = break_chains(list, &mut parents, report);
    for index in broken {
        leaders[index] = None;
    }
    for index in break_chains(list, &mut leaders, report) {
        parents[index] = None;
    }
    parents.into_iter().zip(names_only_parent).collect()
}

/// Cuts each cycle, and each chain where it gets too long. Returns whose links were cut.
fn break_chains(list: &[Placement], links: &mut [Link], report: &mut Report) -> Vec<usize> {
    const UNSEEN: usize = usize::MAX;
    const ON_THE_WAY: usize = usize::MAX - 1;
    let (mut depths, mut cut, mut way) = (vec![UNSEEN; list.len()], Vec::new(), Vec::new());
    let mut sever = |links: &mut [Link], index: usize, problem: Problem| {
        let key = links[index].take().map_or("parent", |(_, key)| key);
        report.add(|| list[index].locate(problem.about(key)));
        cut.push(index);
    };
    for start in 0..list.len() {
        while depths[start] == UNSEEN {
            let mut next = Some(start);
            while let Some(at) = next.filter(|at| depths[*at] == UNSEEN) {
                depths[at] = ON_THE_WAY;
                way.push(at);
                next = links[at].map(|(above, _)| above);
            }
            if let Some(again) = next.filter(|at| depths[*at] == ON_THE_WAY) {
                let hint = match links[again] {
                    Some((_, "on")) => "what it stands on stands on it, or is attached to it: remove one link",
                    _ => "its parents or owners form a cycle: remove one link",
                };
                sever(links, again, Problem::new("this entity takes its place from itself", hint));
                for at in way.drain(..) {
                    depths[at] = UNSEEN;
                }
            }
            while let Some(at) = way.pop() {
                depths[at] = links[at].map_or(0, |(above, _)| depths[above] + 1);
                if depths[at] > DEEPEST {
                    let message = format!("parents and owners nest at most {DEEPEST} deep");
                    sever(links, at, Problem::new(message, "attach this one higher up the chain"));
                    depths[at] = 0;
                }
            }
        }
    }
    cut
}

fn finish_list(
    list: &mut [Placement],
    parents: Vec<(Link, bool)>,
    assets: &Assets,
    is_new: &dyn Fn(usize) -> bool,
    report: &mut Report,
) {
    let mut last = None;
    for (index, (entity, &(parent, is_all))) in list.iter_mut().zip(&parents).enumerate() {
        (entity.parent, entity.names_only_parent) = (parent.map(|(parent, _)| parent), is_all);
        load_meshes(assets, entity, is_new(index), &mut last, report);
    }
    let linked_by = |index: usize, wanted: &str| parents[index].0.filter(|(_, key)| *key == wanted).map(|(to, _)| to);
    let lay = |list: &mut [Placement], index: usize, is_ground_new: bool, report: &mut Report| {
        let Some(copies) = &list[index].def.copies else { return };
        if is_ground_new || is_new(index) || matches!(copies, Copies::Scatter { clear, .. } if *clear > 0.0) {
            lay_copies(list, index, linked_by(index, "on"), report);
        }
    };
    // Cutters are laid out first, since all else may stand on what they leave.
    let cutters: Vec<usize> = (0..list.len()).filter(|index| linked_by(*index, "cuts").is_some()).collect();
    for &index in &cutters {
        lay(list, index, false, report);
    }
    let recut = super::cuts::apply(list, &cutters, report);
    for index in 0..list.len() {
        let ground = linked_by(index, "on");
        if let Some(ground) = ground.filter(|at| list[*at].def.shape.is_none() && list[*at].def.character.is_none())
            && !is_refused(&list[ground], report)
        {
            report.add(|| list[index].locate(shapeless(&list[index], &list[ground]).about("on")));
        }
        lay(list, index, ground.is_some_and(|ground| is_new(ground) || recut.contains(&ground)), report);
    }
    warn_of_twin_scatters(list, report);
}

/// Whether an entity's own text has an error. Its shape may then be missing, which is no fault of what stands on it.
fn is_refused(entity: &Placement, report: &Report) -> bool {
    entity.origins.iter().any(|origin| report.has_error_in(origin))
}

fn shapeless(entity: &Placement, ground: &Placement) -> Problem {
    let name = entity.def.on.as_ref().map_or("", |name| &name.0);
    let hint = match ground.role {
        Role::Holder(_) => format!("it stands for several copies: name one of them, as in `{name}/1`"),
        _ => "give it a `shape`, or attach this with `parent`".into(),
    };
    Problem::new(format!("`{name}` has no shape to stand on"), hint)
}

fn lay_copies(list: &mut [Placement], holder: usize, ground: Option<usize>, report: &mut Report) {
    let shape = ground.and_then(|ground| list[ground].geometry.clone());
    let others = || shape.iter().flat_map(|shape| copies::taken_ground(list, holder, shape)).collect();
    let lacks_ground = shape.is_none() && ground.is_some_and(|ground| is_refused(&list[ground], report));
    if lacks_ground || rules::copies_problem(&list[holder].def).is_some() {
        return;
    }
    match copies::lay(&list[holder].def, shape.as_deref(), others) {
        Ok(spots) => {
            let range = family(list, holder);
            for (copy, spot) in list[range].iter_mut().filter(|it| it.owner == Some(holder)).zip(spots) {
                if (copy.def.position, copy.def.rotation) != (spot.position, spot.rotation) {
                    let def = Arc::make_mut(&mut copy.def);
                    (def.position, def.rotation) = (spot.position, spot.rotation);
                }
            }
        }
        Err(problem) => report.add(|| list[holder].locate(problem)),
    }
}

fn warn_of_twin_scatters(list: &[Placement], report: &mut Report) {
    let mut seen = BTreeSet::new();
    for entity in list {
        if let (Some(Copies::Scatter { seed, clear, .. }), Some(ground)) = (&entity.def.copies, entity.parent)
            && !seen.insert((ground, *seed))
            && *clear == 0.0
        {
            let message = "another scatter on this ground has the same `seed`, and so the same places";
            let problem = Problem::new(message, "give this one another, as in `seed: 1`");
            report.add(|| entity.locate(problem.about("copies")).warning());
        }
    }
}

/// `last` is the entity that was given a shape before this one, which in a long run of copies is the same shape.
fn load_meshes(assets: &Assets, entity: &mut Placement, is_new: bool, last: &mut Option<Shaped>, report: &mut Report) {
    let def = &entity.def;
    let Findings { errors, warnings } = Findings::of_entity(assets, def, Depth::Quick);
    let is_sound =
        is_new && errors.is_empty() && def.shape.as_ref().is_none_or(|it| rules::shape_problem(it, "").is_none());
    for warning in warnings {
        report.add(|| entity.locate(warning).warning());
    }
    for error in errors {
        report.add(|| entity.locate(error));
    }
    let is_alike = |(other, _): &&Shaped| {
        (&other.shape, other.hollow, other.body, other.character) == (&def.shape, def.hollow, def.body, def.character)
    };
    if is_sound {
        match last.as_ref().filter(is_alike).map_or_else(|| assets.geometry_of(def), |(_, same)| Ok(same.clone())) {
            Ok(geometry) => (entity.geometry, *last) = (geometry.clone(), Some((def.clone(), geometry))),
            Err(problem) => report.add(|| entity.locate(problem.about("shape"))),
        }
    }
}

type Shaped = (Arc<EntityDef>, Option<Arc<Geometry>>);
