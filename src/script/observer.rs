//! Tells whoever is asking about a run what happens in it, as it happens. With no observer, each hook costs one test.

pub use super::happening::{Happening, Scope};
use super::host::Host;
pub use super::host::Observer;
use super::turn::Caller;
use super::vm::frames::{self, Instruction};
use std::rc::Rc;

/// Ends a scope when it is dropped.
#[must_use]
pub struct OpenScope(Option<Rc<Host>>);

impl Drop for OpenScope {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(host) = &self.0 {
            host.tell_observer(&Happening::ScopeEnds);
        }
    }
}

impl Host {
    #[inline(always)]
    pub fn observe<'a>(&self, happening: impl FnOnce() -> Happening<'a>) {
        if self.observation.is_on.get() && self.is_in_the_run() {
            self.tell_observer(&happening());
        }
    }

    #[inline(always)]
    pub fn scope(&self, scope: impl FnOnce() -> Scope) -> OpenScope {
        if !self.observation.is_on.get() || !self.is_in_the_run() {
            return OpenScope(None);
        }
        self.tell_observer(&Happening::ScopeBegins(scope()));
        OpenScope(Some(self.shared()))
    }

    /// Call while no Lua runs.
    pub fn set_observer(&self, observer: Option<Rc<dyn Observer>>) {
        frames::allow_stepping(&self.vm.lua.upgrade());
        self.observation.switch(observer.is_some());
        self.observation.observer.replace(observer);
    }

    /// Has the observer told of each instruction of the designer's Lua, or no longer.
    pub fn set_stepping(&self, is_on: bool) {
        /// The clock starts again after this many instructions, so that it stops only what is slow without the observer.
        const UNTIMED: u32 = 4096;
        let (host, count) = (Rc::downgrade(&self.shared()), std::cell::Cell::new(0));
        let stepper = move |instruction: &Instruction| {
            if let Some(host) = host.upgrade() {
                host.observe(|| Happening::Instruction(instruction));
                count.set((count.get() + 1) % UNTIMED);
                if count.get() == 0 {
                    host.budget.off_the_clock(|| ());
                }
            }
        };
        frames::set_stepping(&self.vm.lua.upgrade(), if is_on { Some(Rc::new(stepper)) } else { None });
    }

    /// Whether the running code runs in every replay. A file loads when a machine first needs it.
    fn is_in_the_run(&self) -> bool {
        matches!(self.caller(), Caller::Script | Caller::Field | Caller::Test)
    }

    #[cold]
    fn tell_observer(&self, happening: &Happening) {
        let Some(observer) = self.observation.observer.borrow().clone() else { return };
        let was_on = self.observation.switch(false);
        observer.see(self, happening);
        self.observation.switch(was_on);
    }
}
