//! What the inspector shows that cannot be edited: why gravity is what it is, readings, and a script's state.

use super::questions::{Ask, ask, offer_why};
use super::{FAINT, GREEN, TEXT, widgets};
use crate::diagnostic::printable;
use crate::id::EntityId;
use crate::level::Value;
use crate::runtime::Runtime;
use crate::script::Data;
use crate::world::{World, id_reference};
use egui::{Label, RichText, Ui};

const MOST_FIELDS: usize = 6;
const MOST_STATE_ROWS: usize = 100;
const MOST_DESPAWNED_ROWS: usize = 100;
/// Where values start, in points from the panel's edge.
const COLUMN: f32 = 128.0;

/// The gravity where an entity is, and what its own field does to the player. Returns a field that was clicked.
pub fn gravity(ui: &mut Ui, runtime: &Runtime, id: EntityId) -> Option<EntityId> {
    let world = runtime.world();
    let entity = world.get(id)?;
    let player = world.player().filter(|player| *player != id && entity.def.field.is_some());
    let on_player = player.and_then(|player| {
        let verdicts = runtime.scripts.with_fields(|scripted| world.explain_pull(player, scripted));
        Some((player, verdicts.into_iter().find(|verdict| verdict.id == id)?))
    });
    let (pull, verdicts) = runtime.scripts.with_fields(|it| (world.pull_on(id, it), world.explain_pull(id, it)));
    let magnet = world.attached_to(id);
    let body = |ui: &mut Ui| {
        let total = format!(
            "{:.2} m/s² {} {}, along {}",
            pull.total().length(),
            if entity.is_actor() { "on" } else { "at" },
            world.label(id),
            short(pull.total().normalize_or_zero())
        );
        ui.add(Label::new(printable(&total)).truncate());
        let mut clicked = None;
        let mut row = |ui: &mut Ui, source: EntityId, counts: bool, reason: &str| {
            ui.horizontal(|ui| {
                let name = RichText::new(printable(&world.label(source))).color(if counts { GREEN } else { FAINT });
                let link = ui.link(name).accessible_name(format!("Inspect {}", world.label(source)));
                clicked = clicked.or(link.clicked().then_some(source));
                ui.add(Label::new(RichText::new(printable(reason)).color(FAINT)).truncate());
            });
        };
        if let Some(source) = magnet {
            row(ui, source, true, "its magnet holds it here, in place of all fields");
        }
        for verdict in verdicts.iter().filter(|verdict| verdict.id != id).take(MOST_FIELDS) {
            row(ui, verdict.id, verdict.counts && magnet.is_none(), &verdict.reason);
        }
        if pull.winner.is_none() {
            row(ui, EntityId::LEVEL, true, "its own gravity: no field settles it here");
        }
        if let Some((player, verdict)) = &on_player {
            ui.colored_label(FAINT, "Its own field, at the player:");
            row(ui, *player, verdict.counts, &verdict.reason);
        }
        clicked
    };
    widgets::section(ui, "Gravity", true, body).flatten()
}

fn short(triple: crate::geometry::Vec3) -> String {
    let [x, y, z] = triple.to_array().map(|part| (part * 100.0).round() / 100.0 + 0.0);
    format!("({x}, {y}, {z})")
}

pub fn show(world: &World, value: &Value) -> String {
    match value {
        Value::Triple(triple) => short(*triple),
        Value::Number(number) => ((number * 1000.0).round() / 1000.0).to_string(),
        Value::List(items) if items.is_empty() => "nothing".into(),
        Value::List(items) => items.iter().take(8).map(|item| show(world, item)).collect::<Vec<_>>().join(", "),
        Value::Entity(name) => {
            let id = world.resolve(EntityId::LEVEL, name).filter(|id| id_reference(*id) == *name);
            id.map_or(name.to_string(), |id| world.label(id))
        }
        other => other.to_ron(""),
    }
}

pub fn row(ui: &mut Ui, name: &str, value: &str) -> egui::Response {
    let label = ui.horizontal(|ui| {
        let left = ui.cursor().left();
        let label = ui.colored_label(FAINT, printable(name));
        ui.add_space((left + COLUMN - ui.cursor().left()).max(0.0));
        let value: String = printable(value).chars().take(300).collect();
        ui.add(Label::new(RichText::new(value).color(TEXT)).truncate());
        label
    });
    label.inner
}

/// A row that offers "Why?".
fn value_row(ui: &mut Ui, name: &str, value: &str, id: EntityId, path: &[&str]) -> egui::Response {
    let (corner, height) = (ui.cursor().left_top(), ui.spacing().interact_size.y);
    let label = row(ui, name, value);
    offer_why(ui, egui::Rect::from_min_size(corner, egui::vec2(COLUMN - 6.0, height)), id, path);
    label
}

pub fn despawned(ui: &mut Ui, world: &World, id: EntityId, text: &str) {
    ui.horizontal(|ui| {
        if ui.small_button("Why?").accessible_name(format!("Why has {} despawned?", world.label(id))).clicked() {
            ask(ui, Ask::Why(id, vec!["alive".into()]));
        }
        ui.add(Label::new(printable(text)).truncate());
    });
}

/// The newest of those that the world still remembers. The outline has all of the level's own.
pub fn all_despawned(ui: &mut Ui, world: &World) {
    if world.all_despawned().next().is_some() {
        widgets::section(ui, "Despawned", false, |ui| {
            for id in world.all_despawned().rev().take(MOST_DESPAWNED_ROWS) {
                despawned(ui, world, id, &world.label(id));
            }
        });
    }
}

pub fn readings(ui: &mut Ui, runtime: &Runtime, id: EntityId) {
    let world = runtime.world();
    let now = [("position", "m"), ("velocity", "m/s"), ("rotation", "°"), ("mode", "")];
    let now = if id == EntityId::LEVEL { &[][..] } else { &now };
    let now = now.iter().map(|(name, unit)| (*name, *unit, "As it is now."));
    let is_telling = |name: &str| !name.starts_with("local_") && name != "alive" && name != "gravity";
    let readings = World::readings(id).map(|it| &it.property).filter(|it| is_telling(it.name));
    widgets::section(ui, "Live values", true, |ui| {
        for (name, unit, doc) in now.chain(readings.map(|it| (it.name, it.unit, it.doc))) {
            let path: Vec<&str> = name.split('.').collect();
            let value = runtime.scripts.with_fields(|scripted| world.read(id, &path, scripted)).unwrap_or_default();
            value_row(ui, name, format!("{} {unit}", show(&world, &value)).trim_end(), id, &path).on_hover_text(doc);
        }
    });
}

pub fn state(ui: &mut Ui, runtime: &Runtime, id: EntityId) {
    let world = runtime.world();
    if id != EntityId::LEVEL && world[id].def.script.is_empty() {
        return;
    }
    widgets::section(ui, "Script state", true, |ui| table(ui, &world, id, "state", &runtime.scripts.state(id)));
}

/// Returns whether the designer wants it cleared.
pub fn progress(ui: &mut Ui, runtime: &Runtime) -> bool {
    let saved = runtime.scripts.saved();
    let body = |ui: &mut Ui| {
        table(ui, &runtime.world(), EntityId::LEVEL, "saved", saved.data());
        ui.button("Clear").on_hover_text("Play on as a new player would. Undo brings it back").clicked()
    };
    !saved.is_empty() && widgets::section(ui, "Saved progress", true, body) == Some(true)
}

fn table(ui: &mut Ui, world: &World, id: EntityId, root: &str, data: &Data) {
    let mut room = MOST_STATE_ROWS;
    entries(ui, world, id, &[root], data, &mut room);
    if room == MOST_STATE_ROWS {
        ui.colored_label(FAINT, "empty");
    }
}

/// A short table that is inside another has its own rows too, indented, so that each value can be asked about.
fn entries(ui: &mut Ui, world: &World, id: EntityId, path: &[&str], data: &Data, room: &mut usize) {
    const LONGEST_UNFOLDED: usize = 12;
    let Data::Table(all) = data else { return };
    for (key, value) in all {
        let Some(left) = room.checked_sub(1) else { return };
        *room = left;
        let [shown_key, text] = [key, value].map(|data| data.show(&|id| world.label(id)));
        let name = if let Data::Text(name) = key { name } else { &shown_key };
        let is_unfolded = matches!(value, Data::Table(inner) if (1..=LONGEST_UNFOLDED).contains(&inner.len()));
        // A path can name only text and numbers, so any other key asks about its whole table.
        let has_path = matches!(key, Data::Text(_) | Data::Number(_));
        let inner = if has_path { [path, &[name]].concat() } else { path.to_vec() };
        let label = "    ".repeat(path.len() - 1) + name;
        value_row(ui, &label, if is_unfolded && has_path { "" } else { &text }, id, &inner);
        if is_unfolded && has_path {
            entries(ui, world, id, &inner, value, room);
        }
    }
}
