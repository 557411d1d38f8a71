//! Reads the sounds and clips that scripts name as a level loads, so that no tick waits for a file, and a save that
//! names a missing one is refused while the game plays.

use super::vm::module::{Module, Modules};
use crate::diagnostic::{Diagnostic, Problem, closest, suggest};
use crate::level::{EntityDef, Level, paths};
use crate::lua_text::{self, Call, Value, Word};
use std::collections::BTreeSet;
use std::rc::Rc;

pub fn art_findings(level: &Level, modules: &Modules) -> Vec<Diagnostic> {
    let loaded: Vec<Rc<Module>> = modules.loaded.borrow().values().cloned().collect();
    let mut found: Vec<Diagnostic> = Vec::new();
    for method in ["play_sound", "animate"] {
        let users = || loaded.iter().filter(|module| module.source.text.contains(method));
        // A game's own function of that name takes the place of ours.
        let defines = |module: &Rc<Module>| {
            let outline = lua_text::outline(&module.source.text);
            let assigned = outline.assignments.iter().filter_map(|assignment| assignment.place.steps.last());
            assigned.chain(&outline.table_keys).any(|key| key.text == method)
        };
        if users().any(defines) {
            continue;
        }
        for module in users() {
            let outline = lua_text::outline(&module.source.text);
            for call in outline.calls.iter().filter(|it| it.has_colon && !it.is_protected && it.name.text == method) {
                let Some(Value::Text(name)) = call.arguments.first() else { continue };
                let finding =
                    if method == "animate" { clip(level, module, call, name) } else { sound(level, module, name) };
                found.extend(finding.map(|it| Diagnostic { span: Some(module.source.span(name.range.clone())), ..it }));
            }
        }
    }
    for problem in level.assets.spoiled() {
        if found.iter().all(|known| known.message != problem.message) {
            found.push(Diagnostic::from(problem).warning());
        }
    }
    found
}

fn sound(level: &Level, module: &Module, file: &Word) -> Option<Diagnostic> {
    match level.assets.sound(&paths::join(paths::folder(module.path()), &file.text)) {
        Ok(sound) => sound.warning().map(|warning| Diagnostic::from(warning).warning()),
        Err(problem) => Some(problem.into()),
    }
}

/// A script may give a model that the text does not, so only a near miss is an error.
fn clip(level: &Level, module: &Module, call: &Call, name: &Word) -> Option<Diagnostic> {
    let defs = || level.entities.iter().chain(level.prefabs.values().flatten()).map(|placement| &placement.def);
    let is_user = |def: &EntityDef| def.script.iter().any(|path| path == module.path());
    let only_users = call.receiver.is("self") && defs().any(|def| is_user(def));
    let models = defs().filter(|def| !only_users || is_user(def)).filter_map(|def| def.model.as_deref());
    let files: BTreeSet<_> = models.map(|model| (&model.file, model.selection())).collect();
    let rigs: Vec<_> = files.iter().filter_map(|(file, part)| level.assets.mesh_file(file, part).rig.clone()).collect();
    let clips = || rigs.iter().flat_map(|rig| &rig.clips).map(|clip| &*clip.name);
    if rigs.is_empty() || clips().any(|known| known == name.text) {
        return None;
    }
    let finding =
        Diagnostic::from(Problem::new(format!("there is no clip named `{}`", name.text), suggest(&name.text, clips())));
    Some(if closest(&name.text, clips()).is_some() { finding } else { finding.warning() })
}
