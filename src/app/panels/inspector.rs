//! The panel on the right: choosing an entity, its properties, and undo and save.

use super::fields::Fields;
use super::{FAINT, GOLD, Panels, RED, TEXT, live};
use crate::diagnostic::printable;
use crate::id::EntityId;
use crate::project::Session;
use crate::world::World;
use egui::{Button, RichText, ScrollArea, TextEdit, Ui};

const LIST_ROWS: usize = 8;

#[derive(Default)]
pub struct Inspector {
    pub selected: Option<EntityId>,
    pub wants_search: bool,
    search: String,
    is_listing: bool,
}

impl Inspector {
    /// What is selected, or else the player, or else the level.
    pub fn subject(&self, world: &World) -> EntityId {
        let exists = |id: &EntityId| *id == EntityId::LEVEL || world.get(*id).is_some();
        self.selected.filter(exists).or(world.player()).unwrap_or(EntityId::LEVEL)
    }

    /// By name, tag or prefab. An exact name comes first.
    fn matches(&self, world: &World) -> Vec<EntityId> {
        let wanted = self.search.trim().to_lowercase();
        let holds = |text: &str| text.to_lowercase().contains(&wanted);
        let is_found = |entity: &&crate::world::Entity| {
            let def = &entity.def;
            let own_name = world.placement(entity.id).and_then(|it| it.own_name.as_ref());
            wanted.is_empty()
                || def.name.iter().chain(own_name).chain(&def.prefab).chain(&def.tags).any(|text| holds(text))
        };
        let mut found: Vec<EntityId> = world.entities().filter(is_found).map(|entity| entity.id).collect();
        let exact = world.find(self.search.trim());
        found.sort_unstable_by_key(|id| (Some(*id) != exact, world[*id].def.name.is_none(), *id));
        if holds("level") {
            found.insert(if wanted.is_empty() || wanted == "level" { 0 } else { found.len() }, EntityId::LEVEL);
        }
        found
    }

    fn chooser(&mut self, ui: &mut Ui, world: &World) {
        let search = TextEdit::singleline(&mut self.search).hint_text("Click an entity, or search (Ctrl+F)");
        let search = ui.add(search.desired_width(f32::INFINITY)).accessible_name("Search");
        if std::mem::take(&mut self.wants_search) {
            search.request_focus();
            self.search.clear();
        }
        self.is_listing |= search.has_focus();
        if !self.is_listing {
            return;
        }
        let found = self.matches(world);
        let is_entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let mut chosen = found.first().copied().filter(|_| is_entered);
        let row = ui.spacing().interact_size.y;
        let list = ScrollArea::vertical().id_salt("list").max_height(row * LIST_ROWS as f32).auto_shrink([false, true]);
        let list = list.show_rows(ui, row, found.len(), |ui, rows| {
            for id in &found[rows] {
                let item = Button::selectable(*id == self.subject(world), printable(&world.label(*id)));
                let item = item.right_text(RichText::new(traits(world, *id)).color(FAINT)).truncate();
                if ui.add_sized([ui.available_width(), row], item).accessible_name(world.label(*id)).clicked() {
                    chosen = Some(*id);
                }
            }
        });
        if found.is_empty() {
            ui.colored_label(FAINT, "Nothing has that name, tag or prefab.");
        }
        let is_on_list = ui.rect_contains_pointer(list.inner_rect.expand(12.0));
        if chosen.is_some() || (!search.has_focus() && !is_on_list) {
            (self.selected, self.is_listing) = (chosen.or(self.selected), false);
            self.search.clear();
        }
    }
}

/// Its most telling keys, as in "field, script".
fn traits(world: &World, id: EntityId) -> String {
    let Some(def) = world.get(id).map(|entity| &entity.def) else { return "gravity, camera, sky".into() };
    let keys = [
        ("player", def.player),
        ("field", def.field.is_some()),
        ("body", def.body.is_some()),
        ("path", def.path.is_some()),
        ("water", def.water.is_some()),
        ("script", def.script.is_some()),
    ];
    keys.iter().filter(|(_, is_there)| *is_there).map(|(key, _)| *key).collect::<Vec<_>>().join(", ")
}

impl Panels {
    pub(super) fn inspector(&mut self, ui: &mut Ui, session: &mut Session) {
        egui::Panel::bottom("saving")
            .frame(egui::Frame::new())
            .resizable(false)
            .show(ui, |ui| self.saving(ui, session));
        let Some(runtime) = &session.runtime else { return };
        let world = runtime.world();
        self.inspector.chooser(ui, &world);
        let mut id = self.inspector.subject(&world);
        heading(ui, &world, id);
        let mut fields = Fields::new(&world, id);
        let subject = id;
        ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, |ui| {
            ui.push_id(subject, |ui| fields.main_keys(ui));
            id = live::gravity(ui, runtime, subject).unwrap_or(id);
            self.plot.ui(ui, runtime);
            live::readings(ui, runtime, subject);
            live::state(ui, runtime, subject);
            ui.push_id((subject, "more"), |ui| fields.other_keys(ui));
        });
        let wishes = fields.wishes;
        drop(world);
        for wish in wishes {
            match wish {
                Ok(change) => self.edits.tune(session, subject, change),
                Err(problem) => self.edits.refusal = Some(problem.to_string()),
            }
        }
        if id != subject {
            self.inspector.selected = Some(id);
        }
    }

    fn saving(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.add_space(6.0);
        self.edits.refusal.iter().for_each(|refusal| drop(ui.colored_label(RED, printable(refusal))));
        ui.horizontal(|ui| {
            let undo = ui.add_enabled(self.edits.next_undo().is_some(), Button::new("Undo"));
            if undo.on_hover_text(format!("{} (Ctrl+Z)", self.edits.next_undo().unwrap_or(""))).clicked() {
                self.edits.undo(session);
            }
            let redo = ui.add_enabled(self.edits.next_redo().is_some(), Button::new("Redo"));
            if redo.on_hover_text(format!("{} (Ctrl+Y)", self.edits.next_redo().unwrap_or(""))).clicked() {
                self.edits.redo(session);
            }
            let unsaved = session.unsaved_settings();
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let save = ui.add_enabled(!unsaved.is_empty(), Button::new("Save"));
                if save.on_hover_text("Write the tuned values into the level's text (Ctrl+S)").clicked() {
                    self.edits.save_soon();
                }
                if !unsaved.is_empty() {
                    ui.colored_label(GOLD, format!("{} unsaved", unsaved.len())).on_hover_text(unsaved.join("\n"));
                }
            });
        });
    }
}

fn heading(ui: &mut Ui, world: &World, id: EntityId) {
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        ui.add(egui::Label::new(RichText::new(printable(&world.label(id))).size(19.0).color(TEXT)).truncate());
        let span = world.placement(id).map_or(&world.level.span, |placement| &placement.origins[0]);
        let place = format!("{}:{}", crate::level::paths::file_name(&span.source.path), span.line());
        let prefab = world.get(id).and_then(|entity| entity.def.prefab.as_ref());
        let text = prefab.map_or(place.clone(), |prefab| format!("{place}, prefab {prefab}"));
        ui.add(egui::Label::new(RichText::new(printable(&text)).color(FAINT)).truncate());
    });
}
