//! How a run begins. What the player has saved comes in here, ahead of every `on_start`.

use super::{Runtime, Setting};
use crate::diagnostic::Diagnostic;
use crate::level::Level;
use crate::script::Saved;
use crate::script::observer::Scope;
use std::sync::Arc;

#[derive(Clone)]
pub struct Launch {
    pub level: Arc<Level>,
    pub settings: Vec<Setting>,
    pub saved: Saved,
}

impl Runtime {
    /// Returns the runtime at tick 0, after every `on_start`, and the level's warnings.
    pub fn launched(launch: &Launch) -> Result<(Self, Vec<Diagnostic>), Vec<Diagnostic>> {
        let mut runtime = Self::empty();
        let warnings = runtime.launch(launch)?;
        runtime.launch = Some(Arc::new(launch.clone()));
        Ok((runtime, warnings))
    }

    /// Begins anew in this runtime. The frame and the journal stay as they are.
    pub fn launch(&mut self, Launch { level, settings, saved }: &Launch) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let warnings = self.prepare(level.clone())?;
        settings.iter().try_for_each(|setting| self.apply_setting(setting)).map_err(|error| vec![error])?;
        self.scripts.set_saved(saved.clone());
        let _scope = self.scripts.host.scope(|| Scope::Launch);
        self.scripts.start();
        Ok(warnings)
    }
}
