//! The literal names in scripts, held to what the project has. A name that any run could make is left alone.

use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::level::Assets;
use crate::level::Kind;
use crate::names::{FileText, Mention, Named, Project, Receiver, Stage};
use std::collections::BTreeSet;

/// Each looks at every name that it might be a slip for.
const MOST_REPORTED: usize = 100;

/// What would stop the script is an error. What would only do nothing is a warning.
pub fn check_literals(project: &Project, file: &FileText, assets: &Assets) -> Vec<Diagnostic> {
    let script = Script { project, file, stages: project.stages_of(file.path(), None) };
    let mut seen = BTreeSet::new();
    let checked =
        file.mentions.iter().filter(|it| !it.is_definition && script.is_sure(it) && seen.insert(it.range.start));
    checked.filter_map(|mention| script.check(mention, assets)).take(MOST_REPORTED).collect()
}

struct Script<'a> {
    project: &'a Project,
    file: &'a FileText,
    /// Where it runs.
    stages: Vec<&'a Stage>,
}

impl Script<'_> {
    /// A script's own function wins over one of ours with the same name, and its arguments mean what it likes.
    fn is_sure(&self, mention: &Mention) -> bool {
        let is_own = |call: &String| {
            let holders = self.project.method_holders(self.file, mention);
            holders.iter().flat_map(|script| script.methods()).any(|method| method.text == *call)
        };
        mention.in_lua.as_ref().is_some_and(|it| it.is_sure && !it.call.as_ref().is_some_and(is_own))
    }

    fn check(&self, mention: &Mention, assets: &Assets) -> Option<Diagnostic> {
        let (problem, is_error) = match mention.named {
            _ if let Kind::File(wanted) = mention.slot.kind => match wanted.check(assets, &mention.text) {
                Ok(warning) => (warning?, false),
                Err(error) => (error, true),
            },
            Named::Method => self.method(mention)?,
            Named::Prefab if self.knows_its_levels() => self.prefab(&mention.text)?,
            Named::Entity if self.knows_its_levels() => (self.entity(&mention.text)?, false),
            _ => return None,
        };
        Some(Diagnostic { is_error, ..problem.at(self.file.source.span(mention.range.clone())) })
    }

    fn knows_its_levels(&self) -> bool {
        let tests = self.project.family(self.file.path());
        let is_computed = |path| self.project.files.get(path).is_some_and(|it| it.has_computed_level);
        !self.stages.is_empty() && !tests.iter().any(is_computed)
    }

    fn prefab(&self, name: &str) -> Option<(Problem, bool)> {
        let stages = self.project.stages_reached(self.file);
        if stages.iter().any(|stage| stage.prefab(name).is_some()) {
            return None;
        }
        // The call may be meant for levels that are still to include it.
        if let Some(elsewhere) = self.project.stages.iter().find_map(|stage| stage.prefab(name)) {
            let hint = format!("it is in `{}`: add that to `include`", elsewhere.level.span.source.path);
            return Some((
                Problem::new(format!("no level that runs this script has the prefab `{name}`"), hint),
                false,
            ));
        }
        let known: BTreeSet<&str> = stages
            .iter()
            .flat_map(|stage| stage.texts())
            .flat_map(|level| level.prefabs.keys().map(String::as_str))
            .collect();
        Some((Problem::new(format!("there is no prefab `{name}`"), suggest(name, known)), true))
    }

    fn entity(&self, name: &str) -> Option<Problem> {
        let stages = self.project.stages_reached(self.file);
        if stages.iter().any(|stage| stage.entity(name, None).1) {
            return None;
        }
        let scripts = self.project.lua_in(&stages);
        let given = scripts.iter().flat_map(|script| &script.mentions);
        let mut spawned: BTreeSet<&str> = given
            .filter(|it| it.is_definition && it.named == Named::Entity && it.in_lua.is_some())
            .map(|it| it.text.as_str())
            .collect();
        let is_spawned =
            |own: &&str| name.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let mut prefixes = scripts.iter().flat_map(|script| &script.spawned_prefixes);
        if spawned.iter().any(is_spawned) || prefixes.any(|prefix| name.starts_with(prefix)) {
            return None;
        }
        let written: Vec<String> = stages.iter().flat_map(|stage| stage.entity_names(None)).collect();
        spawned.extend(written.iter().map(String::as_str));
        Some(Problem::new(format!("nothing makes an entity named `{name}`"), suggest(name, spawned)))
    }

    fn method(&self, mention: &Mention) -> Option<(Problem, bool)> {
        let (name, in_lua) = (mention.text.as_str(), mention.in_lua.as_ref()?);
        let holders = self.project.method_holders(self.file, mention);
        let is_unknowable = |script: &&FileText| {
            let is_computed = |place: &[crate::lua_text::Word]| matches!(place, [table, key] if key.text.is_empty() && Some(&table.text) == script.outline.returned.as_ref());
            !script.outline.is_whole || script.outline.assignments.iter().any(|it| is_computed(&it.place.steps))
        };
        let known = || holders.iter().flat_map(|script| script.methods()).map(|method| method.text.as_str());
        // With no level that runs it, a script may be the base of some that are not here.
        let is_placed = !self.stages.is_empty() || (in_lua.receiver == Receiver::This && !self.file.is_test());
        if !is_placed || holders.iter().any(is_unknowable) || known().any(|it| it == name) {
            return None;
        }
        let message = match in_lua.receiver {
            Receiver::This => format!("this script has no function `{name}`"),
            Receiver::Level => format!("the level's script has no function `{name}`"),
            Receiver::Other => format!("no script has a function `{name}`"),
        };
        let functions: BTreeSet<&str> =
            holders.iter().flat_map(|script| script.functions()).map(|it| it.text.as_str()).collect();
        Some((Problem::new(message, suggest(name, functions)), in_lua.call.as_deref() != Some("cancel")))
    }
}
