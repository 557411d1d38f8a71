//! `--set`: tuning that is applied before the level starts.

use super::Runtime;
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::{check, paths};

/// A property path, and its value in RON.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub property: String,
    pub value: String,
}

impl std::str::FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (property, value) = text.split_once('=').ok_or("write it like `moon.field.strength=4`")?;
        Ok(Self { property: property.trim().into(), value: value.trim().into() })
    }
}

impl Setting {
    /// The error for one that applies to none of the tests' levels.
    pub fn unused(&self) -> Diagnostic {
        Problem::new(format!("`--set {}` applies to no test's level", self.property), "check the entity's name").into()
    }
}

impl Runtime {
    /// Whether the entity that a setting names is in this level.
    pub fn has_subject(&self, setting: &Setting) -> bool {
        self.world().find_property(&setting.property).is_ok()
    }

    pub fn read_setting(&self, setting: &Setting) -> Result<(EntityId, Change), Problem> {
        let world = self.world();
        let (id, path) = world.find_property(&setting.property)?;
        let kind = world.kind_of(id, &path.iter().map(String::as_str).collect::<Vec<_>>())?;
        let value = check::parse_value(
            &setting.value,
            kind,
            path.last().map_or("", String::as_str),
            paths::folder(world.level.path()),
        )?;
        Ok((id, Change { path: path.into_iter().map(Into::into).collect(), value }))
    }

    /// Call between `prepare` and starting the scripts.
    pub fn apply_setting(&mut self, setting: &Setting) -> Result<(), Diagnostic> {
        let tuned =
            self.read_setting(setting).map_err(Diagnostic::from).and_then(|(id, change)| self.scripts.tune(id, change));
        tuned.map_err(|error| error.note(format!("in `--set {}={}`", setting.property, setting.value)))
    }
}
