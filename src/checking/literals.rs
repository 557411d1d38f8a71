//! The literal names in scripts, held to what the project has. A name that any run could make is left alone.

use super::properties::{check_properties, path_problem};
use super::slips::slip;
use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::level::controls::DEFAULT_BINDINGS;
use crate::level::{Assets, Kind};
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
    let found = checked.filter_map(|mention| script.check(mention, assets));
    let mut found: Vec<_> = found.chain(check_properties(project, file)).take(MOST_REPORTED).collect();
    found.sort_by_key(|it| it.span.as_ref().map(|span| span.range.start));
    found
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
        mention
            .in_lua
            .as_ref()
            .is_some_and(|it| (it.is_sure || it.is_compared) && !it.call.as_ref().is_some_and(is_own))
    }

    fn check(&self, mention: &Mention, assets: &Assets) -> Option<Diagnostic> {
        let (name, in_lua, mut range) = (mention.text.as_str(), mention.in_lua.as_ref()?, mention.range.clone());
        let near = |message| slip(name, self.project.known(mention.named), message);
        let (problem, is_error) = match mention.named {
            Named::Tag => (near(format!("nothing has the tag `{name}`"))?, false),
            Named::Action
                if in_lua.call.as_deref() == Some("button") && DEFAULT_BINDINGS.iter().any(|it| it.0 == name) =>
            {
                return None;
            }
            Named::Action if in_lua.is_sure && self.knows_its_levels() => (self.action(name)?, !in_lua.is_compared),
            Named::Action => (near(format!("there is no action `{name}`"))?, false),
            // Other things than entities have a `name`.
            Named::Entity if in_lua.is_compared => {
                let (message, known) =
                    (self.entity(name)?.message.clone(), self.stages.iter().flat_map(|it| it.entity_names(None)));
                let known: Vec<String> = known.collect();
                (slip(name, known.iter().map(String::as_str), message)?, false)
            }
            _ if in_lua.is_compared => return None,
            Named::Param => (self.param(mention)?, false),
            Named::Child if self.knows_its_levels() => (self.child(mention)?, false),
            Named::Path => {
                let (problem, step) = path_problem(self.project.holders(self.file, in_lua.receiver), name)?;
                if self.file.source.text[range.clone()] == *name {
                    range = range.start + step.start..range.start + step.end;
                }
                (problem, true)
            }
            _ if let Kind::File(wanted) = mention.slot.kind => match wanted.check(assets, &mention.text) {
                Ok(warning) => (warning?, false),
                // A `require` may mean either of two files.
                Err(_)
                    if self
                        .file
                        .mentions
                        .iter()
                        .any(|it| it.range == range && it.text != name && assets.bytes(&it.text).is_ok()) =>
                {
                    return None;
                }
                Err(error) => (error, true),
            },
            Named::Method => self.method(mention)?,
            Named::Prefab if self.knows_its_levels() => self.prefab(&mention.text)?,
            Named::Entity if self.knows_its_levels() => (self.entity(&mention.text)?, false),
            _ => return None,
        };
        Some(Diagnostic { is_error, ..problem.at(self.file.source.span(range)) })
    }

    fn knows_its_levels(&self) -> bool {
        let tests = self.project.family(self.file.path());
        let is_computed = |path| self.project.files.get(path).is_some_and(|it| it.has_computed_level);
        !self.stages.is_empty() && !tests.iter().any(is_computed)
    }

    fn action(&self, name: &str) -> Option<Problem> {
        let known = self.project.known(Named::Action);
        if known.contains(name) {
            return None;
        }
        let message = format!("there is no action `{name}`");
        let hint = format!("{}; a level declares its own under `actions`", suggest(name, known.iter().copied()));
        slip(name, known, message.clone()).or(Some(Problem::new(message, hint)))
    }

    fn param(&self, mention: &Mention) -> Option<Problem> {
        let (name, given) = (mention.text.as_str(), self.project.params(self.file, mention));
        // A param may be left out here and given elsewhere, to another entity with this script.
        if self.project.known(Named::Param).contains(name) {
            return None;
        }
        let known: BTreeSet<&str> = given.iter().map(|(_, it)| it.text.as_str()).collect();
        let is_own = mention.in_lua.as_ref()?.receiver == Receiver::This;
        if is_own && self.file.mentions.iter().any(|it| it.slot.holder == "param") {
            return Some(Problem::new(format!("this script declares no param `{name}`"), suggest(name, known)));
        }
        slip(name, known, format!("nothing gives a param `{name}`"))
    }

    fn child(&self, mention: &Mention) -> Option<Problem> {
        let name = mention.text.as_str();
        let is_copy = name.parse::<usize>().is_ok();
        let scripts = self.project.lua_in(&self.stages);
        let may_be_spawned = scripts.iter().flat_map(|it| &it.spawned_prefixes).any(|it| name.starts_with(it));
        if is_copy || may_be_spawned || self.project.known(Named::Entity).contains(name) {
            return None;
        }
        let known: BTreeSet<&str> =
            self.project.children(self.file, mention).iter().filter_map(|it| it.name()).collect();
        Some(Problem::new(format!("nothing has a child named `{name}`"), suggest(name, known)))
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
        let known = || holders.iter().flat_map(|script| script.methods()).map(|method| method.text.as_str());
        // With no level that runs it, a script may be the base of some that are not here.
        let is_placed = !self.stages.is_empty() || (in_lua.receiver == Receiver::This && !self.file.is_test());
        if !is_placed || holders.iter().any(|it| it.has_computed_keys()) || known().any(|it| it == name) {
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
