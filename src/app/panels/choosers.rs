//! Choosing one of the project's files, or one of the level's entities.

use super::FAINT;
use crate::diagnostic::printable;
use crate::editor::{blank, catalog};
use crate::id::EntityId;
use crate::level::{FileType, Level, Value, paths};
use crate::project::root_among;
use crate::world::World;
use egui::{ComboBox, Ui};
use std::sync::Arc;

const LONGEST_LIST: usize = 1000;

/// Returns the path that was chosen, or `Value::None` if `is_optional` and that was.
pub fn file(ui: &mut Ui, name: &str, shown: &str, level: &Level, wanted: FileType, is_optional: bool) -> Option<Value> {
    let (mut chosen, id) = (None, ui.scope_id().with("files"));
    let list = ComboBox::from_id_salt(name).selected_text(printable(shown)).height(400.0);
    let list = list.width(ui.available_width() - 4.0).truncate().show_ui(ui, |ui| {
        // The folders are read once each time that the list opens.
        let read = || Arc::new((root_among(level.path(), &[]), catalog::files(level, wanted)));
        let found = ui.data(|data| data.get_temp(id)).unwrap_or_else(read);
        ui.data_mut(|data| data.insert_temp(id, found.clone()));
        let (root, files) = &*found;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        if is_optional && ui.selectable_label(false, "None").clicked() {
            chosen = Some(Value::None);
        }
        for path in files.iter().take(LONGEST_LIST) {
            if ui.selectable_label(false, printable(&paths::relative(root, path))).clicked() {
                chosen = Some(Value::File(path.clone()));
            }
        }
        if files.is_empty() {
            ui.colored_label(FAINT, "The project's folder has no such file.");
        }
    });
    if list.inner.is_none() {
        ui.data_mut(|data| data.remove::<Arc<(String, Vec<String>)>>(id));
    }
    list.response.accessible_name(name);
    chosen
}

/// Returns the entity that was chosen for a property of `owner`, or a blank if it is to be clicked in the view.
pub fn entity(ui: &mut Ui, name: &str, value: &Value, world: &World, owner: EntityId, is_optional: bool) -> Value {
    let mut chosen = value.clone();
    let label = |name: &str| world.resolve(owner, name).map_or(name.into(), |id| world.label(id));
    let shown = if let Value::Entity(name) = value { label(name) } else { "None".into() };
    let pick = ui.button("Pick").on_hover_text("Click it in the view or the outline");
    if pick.accessible_name(format!("Pick {name}")).clicked() {
        chosen = blank();
    }
    let list = ComboBox::from_id_salt("entity").selected_text(printable(&shown));
    let list = list.width(ui.available_width() - 4.0).truncate().show_ui(ui, |ui| {
        if is_optional {
            ui.selectable_value(&mut chosen, Value::None, "None");
        }
        for name in world.entities().filter_map(|entity| entity.def.name.as_ref()).take(LONGEST_LIST) {
            ui.selectable_value(&mut chosen, Value::Entity(name.clone()), printable(name));
        }
    });
    list.response.accessible_name(name);
    chosen
}
