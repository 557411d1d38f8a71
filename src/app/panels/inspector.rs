//! The panel on the right: choosing an entity, and its properties.

use super::fields::{Fields, Rows, Sheet};
use super::overrides::{self, Overridden};
use super::plot::Plot;
use super::{FAINT, GOLD, TEXT, live, switch, tasks};
use crate::diagnostic::printable;
use crate::editor::{Action, EditContext, Pending, Selection, Subject, users};
use crate::id::EntityId;
use crate::level::load::placement::owners;
use crate::level::value::Key;
use crate::level::write_back::Place;
use crate::level::{Level, paths};
use crate::project::arrange::Site;
use crate::world::World;
use egui::{Button, RichText, ScrollArea, TextEdit, Ui};
use std::sync::Arc;

const LIST_ROWS: usize = 8;

#[derive(Default)]
pub struct Inspector {
    pub wants_search: bool,
    /// A property whose value is to be found from a jump's margin.
    pub to_solve: Option<(crate::level::edit::diff::Change, crate::level::Kind)>,
    search: String,
    is_listing: bool,
    rows: Rows,
    /// The subject's text as it is saved, and what that was found for.
    saved: Option<(Arc<Level>, Place)>,
    saved_for: Option<(Place, u64, bool)>,
    /// The property that is being dragged.
    dragged: Option<Vec<Key>>,
}

impl Inspector {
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

    fn chooser(&mut self, ui: &mut Ui, world: &World, current: EntityId) -> Option<EntityId> {
        let search = TextEdit::singleline(&mut self.search).hint_text("Click an entity, or search (Ctrl+F)");
        let search = ui.add(search.desired_width(f32::INFINITY)).accessible_name("Search");
        if std::mem::take(&mut self.wants_search) {
            search.request_focus();
            self.search.clear();
        }
        self.is_listing |= search.has_focus();
        if !self.is_listing {
            return None;
        }
        let found = self.matches(world);
        let is_entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let mut chosen = if is_entered { found.first().copied() } else { None };
        let row = ui.spacing().interact_size.y;
        let list = ScrollArea::vertical().id_salt("list").max_height(row * LIST_ROWS as f32).auto_shrink([false, true]);
        let list = list.show_rows(ui, row, found.len(), |ui, rows| {
            for id in &found[rows] {
                let item = Button::selectable(*id == current, printable(&world.label(*id)));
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
            self.is_listing = false;
            self.search.clear();
        }
        chosen
    }

    pub fn ui(&mut self, ui: &mut Ui, context: &mut EditContext, plot: &Plot) -> Option<Action> {
        let site = context.site();
        let chosen = self.chooser(ui, &site.world, context.selection.subject(&site.world).id(&site.world));
        let chosen = chosen.map(|id| Subject::of(&site.world, id));
        drop(site);
        if chosen.is_some() {
            context.select(chosen);
        }
        let subject = context.selection.subject(&context.site().world);
        let place = context.selection.place(&context.site().world, subject, "");
        let wanted = place.clone().map(|place| (place, context.session.edit_count(), context.session.has_unsaved()));
        let is_same_place = self.saved_for.as_ref().map(|it| &it.0) == place.as_ref();
        if self.saved_for != wanted && !(is_same_place && context.session.is_editing()) {
            (self.saved, self.saved_for) =
                (place.as_ref().and_then(|place| context.session.saved_place(place)), wanted);
        }

        let mut edits_prefab = context.selection.edits_prefab;
        let opens_text = heading(ui, &context.site().world, subject, context.selection, place.as_ref());
        if context.selection.preview.recording().is_none() {
            scope(ui, &context.site(), subject, &mut edits_prefab);
        }
        let action = switch::bar(ui, context);
        let (site, runtime) = (context.site(), context.session.runtime.as_ref()?);
        let (world, id) = (&*site.world, subject.id(&site.world));
        let overridden = &Overridden::all_on(runtime, world, id);
        let sheet = Sheet { world, selection: context.selection, subject, saved: self.saved.as_ref(), overridden };
        let (mut cleared, mut of_tasks) = (None, None);
        let (mut fields, mut linked) = (Fields::new(sheet, &mut self.rows), None);
        ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, |ui| {
            if id != EntityId::LEVEL && world.get(id).is_none() {
                live::despawned(ui, world, id, "It has despawned.");
            }
            ui.push_id((id, edits_prefab), |ui| fields.main_keys(ui));
            ui.push_id((id, edits_prefab, "more"), |ui| fields.other_keys(ui));
            if id == EntityId::LEVEL || world.get(id).is_some() {
                linked = overrides::section(ui, overridden);
                of_tasks = tasks::section(ui, runtime, id);
                linked = live::gravity(ui, runtime, id).or(linked);
                plot.ui(ui, runtime);
                live::readings(ui, runtime, id);
                live::state(ui, runtime, id);
            }
            if id == EntityId::LEVEL {
                live::all_despawned(ui, &runtime.world());
            }
            if id == EntityId::LEVEL && live::progress(ui, runtime) {
                cleared = Some(runtime.scripts.saved().clone());
            }
        });
        self.to_solve = fields.to_solve;
        let (wishes, linked) = (fields.wishes, linked.map(|id| Subject::of(world, id)));
        drop(site);
        if let Some(old) = cleared {
            let [new, old] = [Default::default(), old].map(crate::runtime::Entry::Saved);
            let done = context.session.edit_live("cleared the saved progress", new, old, false);
            context.mind(done);
        }
        match of_tasks {
            Some(tasks::Wish::Open(line)) => _ = context.mind(crate::open_line::open_line(&line)),
            Some(tasks::Wish::StartAfresh) => {
                let started = context.session.start_afresh(&[id]);
                context.mind(started);
            }
            None => {}
        }
        for wish in wishes {
            match wish {
                Ok(changes) => {
                    let path = &changes[0].path;
                    let continues = self.dragged.replace(path.clone()).as_ref() == Some(path);
                    context.make_or_ask(Pending::Tune(changes), continues);
                }
                Err(problem) => _ = context.mind(Err::<(), _>(problem)),
            }
        }
        self.dragged.take_if(|_| !ui.input(|input| input.pointer.any_down()));
        if edits_prefab != context.selection.edits_prefab {
            context.select(
                context
                    .selection
                    .all()
                    .chain(context.selection.last().is_none().then_some(subject))
                    .collect::<Vec<_>>(),
            );
            context.selection.edits_prefab = edits_prefab;
        }
        if linked.is_some() {
            context.select(linked);
        }
        action.or(opens_text.then_some(Action::OpenText))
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
        ("switch", def.switch.is_some()),
        ("script", !def.script.is_empty()),
    ];
    keys.iter().filter(|(_, is_there)| *is_there).map(|(key, _)| *key).collect::<Vec<_>>().join(", ")
}

/// Returns whether the link to its text was clicked.
fn heading(ui: &mut Ui, world: &World, subject: Subject, selection: &Selection, place: Option<&Place>) -> bool {
    ui.add_space(2.0);
    let name = match subject {
        Subject::Placed(index) => world.level.entities[index].label(),
        _ => world.label(subject.id(world)),
    };
    let others = selection.all().count().checked_sub(1).filter(|count| *count > 0);
    let name = others.map_or(name.clone(), |count| format!("{name} and {count} more"));
    let row = ui.horizontal(|ui| {
        ui.add(egui::Label::new(RichText::new(printable(&name)).size(19.0).color(TEXT)).truncate());
        let span = place?.span(&world.level);
        let line = format!("{}:{}", paths::file_name(&span.source.path), span.line());
        Some(ui.link(RichText::new(printable(&line)).color(FAINT)).on_hover_text("Open this line (Ctrl+E)").clicked())
    });
    row.inner == Some(true)
}

/// Says whose text an edit goes into, and lets the designer choose.
fn scope(ui: &mut Ui, site: &Site, subject: Subject, edits_prefab: &mut bool) {
    let list = site.list();
    let copies = match subject {
        Subject::Placed(index) => {
            owners(list, index).filter_map(|at| list[at].def.copies.as_ref()).map(|it| it.count()).product()
        }
        _ => 1,
    };
    let own = if copies > 1 { format!("These {copies} copies") } else { "This one".into() };
    let Some((name, place)) = subject.prefab(&site.world) else {
        if copies > 1 {
            ui.colored_label(FAINT, format!("{own} share one text."));
        }
        return;
    };
    let file = paths::file_name(&place.span(&site.world.level).source.path);
    ui.horizontal(|ui| {
        ui.colored_label(FAINT, "Edit");
        if let Subject::Spawned(_) = subject {
            ui.colored_label(GOLD, printable(&format!("its prefab {name}, since a script made it")));
        } else {
            ui.selectable_value(edits_prefab, false, own);
            ui.selectable_value(edits_prefab, true, printable(&format!("Prefab {name}")));
        }
    });
    if *edits_prefab || matches!(subject, Subject::Spawned(_)) {
        let is_kit = place.span(&site.world.level).source.path != site.world.level.path();
        let beyond = if is_kit { format!(", and every level that includes {file}") } else { String::new() };
        ui.colored_label(
            GOLD,
            printable(&format!("Changes all {} in this level{beyond}.", users(site, &place).count())),
        );
    }
}
