//! Takes each cutter's shape out of the entity that it cuts.

use super::placement::{Level, Placement};
use super::report::Report;
use super::scripts::Scripts;
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::level::{EntityDef, Mode};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Why an entity with these keys cannot be cut. `name` is what the cutter calls it.
pub fn target_problem(target: &EntityDef, name: &str) -> Option<Problem> {
    let (message, hint) = if target.copies.is_some() {
        ("stands for several copies", format!("cut one, as in `{name}/1`, or all with a child that has `cuts: \"..\"`"))
    } else if target.character.is_some() {
        ("is a character, which is always a capsule", "cut something else".into())
    } else if target.shape.is_none() {
        ("has no shape to cut", "give it a `shape`".into())
    } else if target.cuts.is_some() {
        ("is a cut itself", "cut what it cuts, or fill part of its hole with a shape".into())
    } else {
        return None;
    };
    Some(Problem::new(format!("`{name}` {message}"), hint).about("cuts"))
}

pub fn nothing_left(name: &str) -> Problem {
    Problem::new(format!("this cut leaves nothing of `{name}`"), "make the cut smaller, or move it").about("cuts")
}

/// Gives each entity what its `cutters` leave of it. Returns those whose geometry that changed.
pub(super) fn apply(list: &mut [Placement], cutters: &[usize], report: &mut Report) -> Vec<usize> {
    let was_cut = |index: &usize| list[*index].geometry.as_ref().is_some_and(|it| it.cut.is_some());
    let mut targets: BTreeMap<usize, Vec<usize>> = (0..list.len()).filter(was_cut).map(|at| (at, Vec::new())).collect();
    let name = |cutter: &Placement| cutter.def.cuts.clone().unwrap_or_default().0;
    for &index in cutters {
        let cutter = &list[index];
        let Some((target, shape)) = cutter.parent.zip(cutter.geometry.as_ref()) else { continue };
        let is_open = || shape.closed().err().map(|problem| problem.about("shape"));
        match target_problem(&list[target].def, &name(cutter)).or_else(is_open) {
            Some(problem) => report.add(|| cutter.locate(problem)),
            None if cutter.def.enabled => targets.entry(target).or_default().push(index),
            None => {}
        }
    }
    let mut changed = Vec::new();
    for (target, cutters) in targets {
        let Some(before) = list[target].geometry.clone() else { continue };
        let placed = cutters
            .iter()
            .map(|at| &list[*at])
            .filter_map(|Placement { def, geometry, .. }| Some((def.pose(), geometry.clone()?)));
        let last = &list[cutters.last().copied().unwrap_or(target)];
        match before.without(placed.collect()).and_then(|left| left.ok_or_else(|| nothing_left(&name(last)))) {
            Ok(left) if Arc::ptr_eq(&left, &before) => {}
            Ok(left) => {
                list[target].geometry = Some(left);
                changed.push(target);
            }
            Err(problem) => report.add(|| last.locate(problem.about("cuts"))),
        }
    }
    changed
}

/// For a cutter that lies clear of what it cuts, and that nothing will move.
pub(super) fn miss(level: &Level, scripts: &Scripts, index: usize) -> Option<Problem> {
    let (list, Placement { def, parent, .. }) = (&level.entities, &level.entities[index]);
    let (name, cut) = (def.cuts.as_ref()?, list[(*parent)?].geometry.as_ref()?.cut.as_ref()?);
    let own = cut.cutters.iter().position(|(pose, _)| *pose == def.pose())?;
    let may_move = || {
        let is_named = |own: &str| {
            let is_set =
                |it: &Placement| it.def.switch.iter().flat_map(|it| &it.sets.0).any(|(key, _)| key.contains(own));
            list.iter().any(is_set) || scripts.may_say(own)
        };
        let mut names = [&def.name, &list[index].own_name].into_iter().flatten().chain(&def.tags);
        def.first_mode() != Mode::Still
            || def.velocity != Vec3::ZERO
            || def.switch.is_some()
            || !def.script.is_empty()
            || names.any(|it| is_named(it))
    };
    let hint = format!("its `position` is from the middle of `{}`", name.0);
    (cut.is_missed_by(own) && !may_move())
        .then(|| Problem::new(format!("this cut misses `{}`", name.0), hint).about("position"))
}
