//! Holds each entity's `params` to what its scripts declare, and fills in the defaults.

use super::locate::locate;
use super::placement::{Level, Placement, Role};
use super::report::Report;
use crate::diagnostic::{Problem, Span};
use crate::level::params::Completion;
use crate::level::{Assets, Params, paths};
use std::sync::Arc;

pub fn complete(level: &mut Level, is_new: &dyn Fn(usize) -> bool, report: &mut Report) {
    let settings = &level.settings;
    if let Some(params) = completed(&level.assets, &settings.script, &settings.params, &level.origins(), true, report) {
        Arc::make_mut(&mut level.settings).params = params;
    }
    for (_, entity) in level.entities.iter_mut().enumerate().filter(|(index, _)| is_new(*index)) {
        complete_entity(&level.assets, entity, true, report);
    }
    for member in level.prefabs.values_mut().flatten() {
        complete_entity(&level.assets, member, false, report);
    }
}

fn complete_entity(assets: &Assets, entity: &mut Placement, must_be_whole: bool, report: &mut Report) {
    let def = if let Role::Holder(whole) = &mut entity.role { whole } else { &mut entity.def };
    // A param that has been refused would be reported as missing too.
    let must_be_whole =
        must_be_whole && !def.script.is_empty() && !entity.origins.iter().any(|origin| report.has_error_in(origin));
    if let Some(params) = completed(assets, &def.script, &def.params, &entity.origins, must_be_whole, report) {
        Arc::make_mut(def).params = params;
    }
}

fn completed(
    assets: &Assets,
    scripts: &[String],
    given: &Params,
    origins: &[Span],
    must_be_whole: bool,
    report: &mut Report,
) -> Option<Params> {
    let folder_of = |name: &str| {
        let written = locate(origins, Problem::new("", "").about(format!("params.{name}"))).span;
        written.map(|span| paths::folder(&span.source.path).to_owned()).unwrap_or_default()
    };
    let completion = Completion { assets, folder_of: &folder_of, known: &Params::default(), must_be_whole };
    let (params, problems) = completion.of(scripts, given);
    for problem in problems {
        report.add(|| locate(origins, problem));
    }
    params
}
