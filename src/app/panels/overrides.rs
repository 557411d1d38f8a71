//! Which of an entity's values are overridden, and by which task or switch.

use super::{BLUE, FAINT, live, widgets};
use crate::diagnostic::printable;
use crate::id::EntityId;
use crate::level::value::Key;
use crate::runtime::Runtime;
use crate::world::World;
use crate::world::components::overrides::{Holder, Override};
use egui::{Label, RichText, Ui};

pub struct Overridden {
    path: String,
    value: String,
    /// The switch, or the task's owner.
    entity: EntityId,
    holder: String,
}

impl Overridden {
    /// The one that shows comes first.
    pub fn all_on(runtime: &Runtime, world: &World, id: EntityId) -> Vec<Self> {
        let describe = |laid: &Override| {
            let (entity, holder) = match laid.holder {
                Holder::Switch(switch) => (switch, format!("the switch {}", world.label(switch))),
                Holder::Task(task) => {
                    let (owner, task) = runtime.scripts.task(task)?;
                    (owner, format!("the task {} of {}", task.name, world.label(owner)))
                }
            };
            let path = laid.path.trim_start_matches("local_").into();
            Some(Self { path, value: live::show(world, &laid.value), entity, holder })
        };
        let mut all: Vec<Self> = world.overrides.on(id).filter_map(describe).collect();
        all.reverse();
        all
    }

    /// Whether it is of this property, a part of it or the whole of it.
    pub fn touches(&self, path: &[Key]) -> bool {
        self.path.split('.').zip(path).all(|(own, other)| own == other)
    }

    pub fn sentence(&self) -> String {
        printable(&format!("{} is held at {} by {}.", self.path, self.value, self.holder)).into()
    }
}

/// Returns a holder that was clicked.
pub fn section(ui: &mut Ui, all: &[Overridden]) -> Option<EntityId> {
    if all.is_empty() {
        return None;
    }
    let mut clicked = None;
    widgets::section(ui, "Overrides", true, |ui| {
        for it in all {
            ui.add(Label::new(RichText::new(printable(&format!("{}: {}", it.path, it.value))).color(BLUE)).truncate());
            if ui.link(RichText::new(printable(&format!("held by {}", it.holder))).color(FAINT)).clicked() {
                clicked = Some(it.entity);
            }
        }
    });
    clicked
}
