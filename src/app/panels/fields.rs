//! A row for every property, made from the schema. Nothing here knows any property by name, except to order them.

use super::overrides::Overridden;
use super::questions::offer_why;
use super::{BLUE, FAINT, GOLD, TEXT, choosers, widgets};
use crate::diagnostic::{Problem, printable};
use crate::editor::parts::{example, script_changes};
use crate::editor::{Selection, Subject, blank};
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::schema::{Choice, Property, SIGNED, Schema};
use crate::level::value::Key;
use crate::level::write_back::Place;
use crate::level::{EntityDef, FileType, Kind, Level, Record, ScriptList, Settings, Typed, Value};
use crate::level::{check, params, paths, sets, spell};
use crate::world::World;
use egui::{RichText, Ui};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Where the controls start, in points from the panel's edge.
const COLUMN: f32 = 128.0;
/// The level's structure, which only its text can change.
const HIDDEN: [&str; 6] = ["children", "include", "prefabs", "entities", "version", "prefab"];
/// These hold what is tuned most, so they come first. The rest keep the schema's order.
const FIRST: [&str; 12] = [
    "switch",
    "script",
    "params",
    "copies",
    "field",
    "gravity",
    "ties",
    "character",
    "magnet",
    "body",
    "path",
    "shape",
];
/// A longer list starts folded, and shows only so many items.
const SHORT_LIST: usize = 4;
const LONGEST_LIST: usize = 200;

/// Where the rows' values come from.
pub struct Sheet<'a> {
    pub world: &'a World,
    pub selection: &'a Selection,
    pub subject: Subject,
    /// Its text on the disk, if it has any.
    pub saved: Option<&'a (Arc<Level>, Place)>,
    pub overridden: &'a [Overridden],
}

/// Which keys are above **More properties**. No row changes sides through the inspector's own edits, or a save.
#[derive(Default)]
pub struct Rows {
    made_for: Option<(String, EntityId, bool)>,
    main: BTreeSet<&'static str>,
    touched: BTreeSet<Key>,
}

pub struct Fields<'a> {
    /// What the designer has asked for in this frame, checked as a file's text would be.
    pub wishes: Vec<Result<Vec<Change>, Problem>>,
    pub to_solve: Option<(Change, Kind)>,
    sheet: Sheet<'a>,
    rows: &'a mut Rows,
    world: &'a World,
    id: EntityId,
    path: Vec<Key>,
    left: f32,
}

impl Sheet<'_> {
    /// As its text has it, or as the switch that is being recorded sets it.
    fn value(&self, key: &str) -> Value {
        let id = self.subject.id(self.world);
        let mut value = match self.selection.place(self.world, self.subject, key) {
            Some(place) => place.value(&self.world.level, &[key]),
            None => self.world.authored(id, &[key]).unwrap_or_default(),
        };
        for change in self.selection.preview.recorded(id).filter(|change| change.path[0] == key) {
            value.put(&change.steps()[1..], change.value.clone());
        }
        value
    }

    fn scripts(&self) -> ScriptList {
        ScriptList::from_value(&self.value("script")).unwrap_or_default()
    }

    /// `None` for what is in no file yet.
    fn saved(&self, path: &[&str]) -> Option<Value> {
        let [own, shown] = [path[0], ""].map(|key| self.selection.place(self.world, self.subject, key));
        self.saved.filter(|_| own == shown).map(|(level, place)| place.value(level, path))
    }
}

/// One property's place in the schema.
#[derive(Clone, Copy)]
struct About<'a> {
    name: &'a str,
    kind: Kind,
    unit: &'static str,
    doc: &'a str,
    /// It can be left out, as a declared param or an item of a list can though its kind does not say so.
    is_optional: bool,
}

impl From<&Property> for About<'static> {
    fn from(&Property { name, kind, unit, doc }: &Property) -> Self {
        Self { name, kind, unit, doc, is_optional: matches!(kind, Kind::Optional(_)) }
    }
}

impl<'a> Fields<'a> {
    pub fn new(sheet: Sheet<'a>, rows: &'a mut Rows) -> Self {
        let (world, id) = (sheet.world, sheet.subject.id(sheet.world));
        let made_for = Some((world.level.path().to_owned(), id, sheet.selection.edits_prefab));
        if rows.made_for != made_for {
            *rows = Rows { made_for, ..Rows::default() };
        }
        Self { wishes: Vec::new(), to_solve: None, sheet, rows, world, id, path: Vec::new(), left: 0.0 }
    }

    fn schema(&self) -> &'static Schema {
        if self.id == EntityId::LEVEL { Settings::schema() } else { EntityDef::schema() }
    }

    /// The keys that its text gives.
    pub fn main_keys(&mut self, ui: &mut Ui) {
        self.keys(ui, true);
    }

    pub fn other_keys(&mut self, ui: &mut Ui) {
        widgets::section(ui, "More properties", false, |ui| self.keys(ui, false));
    }

    fn keys(&mut self, ui: &mut Ui, wants_main: bool) {
        self.left = ui.max_rect().left();
        let defaults = (self.schema().defaults)();
        let keys = self.schema().properties.iter().filter(|key| !HIDDEN.contains(&key.name));
        let mut keys: Vec<(&Property, Value)> = keys.map(|key| (key, self.sheet.value(key.name))).collect();
        keys.sort_by_key(|(key, _)| FIRST.iter().position(|first| *first == key.name).unwrap_or(FIRST.len()));
        let is_standing = self.id != EntityId::LEVEL && self.sheet.value("on") != Value::None;
        for (key, value) in keys {
            let is_given = match key.name {
                "name" => false,
                "gravity" | "ties" | "position" | "rotation" | "script" | "enabled" => true,
                "camera" | "sky" if self.sheet.selection.preview.recording().is_some() => true,
                "params" if !params::declared(&self.world.level.assets, &self.sheet.scripts()).is_empty() => {
                    self.rows.main.insert(key.name);
                    true
                }
                "lift" | "upright" => is_standing,
                _ => Some(&value) != defaults.part(key.name),
            };
            if is_given && !self.rows.touched.contains(key.name) {
                self.rows.main.insert(key.name);
            }
            if self.rows.main.contains(key.name) == wants_main {
                self.property(ui, key.into(), &value);
            }
        }
    }

    fn steps(&self) -> Vec<&str> {
        self.path.iter().map(|step| &**step).collect()
    }

    fn is_in_sets(&self) -> bool {
        self.path.len() == 3 && self.path[..2] == ["switch", "sets"]
    }

    fn folder(&self) -> &str {
        let place = self.sheet.selection.place(self.world, self.sheet.subject, "").unwrap_or(Place::Level);
        paths::folder(&place.span(&self.world.level).source.path)
    }

    fn wish_text(&mut self, ron: &str, kind: Kind) {
        let value = check::parse_value(ron, kind, self.path.last().map_or("", |name| name), self.folder());
        self.rows.touched.insert(self.path[0].clone());
        let value = value.map(|value| if self.is_in_sets() { sets::stored(value) } else { value });
        self.wishes.push(value.map(|value| vec![Change { path: self.path.clone(), value }]));
    }

    /// Takes a key out of its map, or gives it `None`.
    fn wish_none(&mut self) {
        self.rows.touched.insert(self.path[0].clone());
        self.wishes.push(Ok(vec![Change { path: self.path.clone(), value: Value::None }]));
    }

    fn wish(&mut self, value: &Value, kind: Kind) {
        if *value == Value::None && self.path[0] == "params" {
            return self.wish_none();
        }
        self.wish_text(&spell::in_full(value, self.folder()), kind);
    }

    fn property(&mut self, ui: &mut Ui, about: About, value: &Value) {
        self.path.push(about.name.to_owned().into());
        ui.push_id(about.name, |ui| match (about.kind.required(), value) {
            _ if self.path == ["script"] => self.scripts(ui, about, value),
            (_, Value::Record(_) | Value::Map(_) | Value::List(_)) => self.group(ui, about, value),
            (kind, _) => {
                // The key of an entry of `sets` is too long for the column, and has a line to itself.
                if self.is_in_sets() {
                    ui.horizontal(|ui| {
                        self.remove_button(ui);
                        self.label(ui, about, value);
                    });
                }
                ui.horizontal(|ui| {
                    if self.is_in_sets() {
                        ui.add_space(self.left + COLUMN - ui.cursor().left());
                    } else {
                        self.label(ui, about, value);
                    }
                    self.control(ui, about, value);
                });
                if let (Kind::Choice(choice), Value::Variant(name, _)) = (kind, value) {
                    let parts = choice().variants.iter().filter(|it| it.name == name).flat_map(|it| it.parts);
                    self.indented(ui, parts.map(About::from), value);
                }
            }
        });
        self.path.pop();
    }

    /// A row to add one from a list, and under it a row for each.
    fn scripts(&mut self, ui: &mut Ui, about: About, value: &Value) {
        let (level, old) = (&self.world.level, self.sheet.scripts());
        let mut new = old.to_vec();
        ui.horizontal(|ui| {
            self.label(ui, about, value);
            if let Some(Value::File(path)) = choosers::file(ui, "Add a script", "Add…", level, FileType::Script, false)
                && !new.contains(&path)
            {
                new.push(path);
            }
        });
        for path in old.iter() {
            ui.horizontal(|ui| {
                ui.add_space(ui.spacing().indent);
                let name = printable(paths::file_name(path));
                if ui.small_button("−").accessible_name(format!("Remove {name}")).clicked() {
                    new.retain(|other| other != path);
                }
                ui.add(egui::Label::new(name).truncate()).on_hover_text(printable(path));
            });
        }
        if new != *old {
            self.wishes.push(Ok(script_changes(level, &old, &new, &self.sheet.value("params"))));
        }
    }

    fn indented<'p>(&mut self, ui: &mut Ui, parts: impl Iterator<Item = About<'p>>, value: &Value) {
        let parts: Vec<About> = parts.collect();
        if !parts.is_empty() {
            ui.indent("parts", |ui| {
                for part in parts.iter() {
                    self.property(ui, *part, value.part(part.name).unwrap_or(&Value::None));
                }
            });
        }
    }

    /// For an entry of a switch's `sets`.
    fn remove_button(&mut self, ui: &mut Ui) {
        let ["switch", "sets", key] = self.steps()[..] else { return };
        let level = &self.world.level;
        let place = self.sheet.selection.place(self.world, self.sheet.subject, "switch");
        let prefab = place.and_then(|it| it.placement(level)?.written().prefab.clone());
        let is_own = prefab.is_none_or(|name| Place::Prefab(name, 0).value(level, &self.steps()) == Value::None);
        let button = ui.add_enabled(is_own, egui::Button::new("−").small()).accessible_name(format!("Remove {key}"));
        if button.on_disabled_hover_text("Its prefab sets this. Edit the prefab to remove it").clicked() {
            self.wish_none();
        }
    }

    /// The name, in gold while it is not saved and in blue while it is overridden. Its menu goes back to the file's
    /// value, or removes it.
    fn label(&mut self, ui: &mut Ui, about: About, value: &Value) {
        let written = self.sheet.saved(&self.steps()).unwrap_or_else(|| value.clone());
        let is_tuned = written != *value;
        let held = self.sheet.overridden.iter().find(|it| it.touches(&self.path));
        let marks = [if is_tuned { " •" } else { "" }, if held.is_some() { " ⏶" } else { "" }].concat();
        let text = RichText::new(format!("{}{marks}", printable(about.name)));
        let text = text.color(if held.is_some() {
            BLUE
        } else if is_tuned {
            GOLD
        } else if *value == Value::None {
            FAINT
        } else {
            TEXT
        });
        let column = if self.is_in_sets() { 2.0 * COLUMN } else { COLUMN };
        let size = egui::vec2((self.left + column - ui.cursor().left() - 6.0).max(30.0), ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(egui::Label::new(text).truncate().show_tooltip_when_elided(false).sense(egui::Sense::click()))
        });
        offer_why(ui, label.response.rect, self.id, &self.steps());
        let in_file = || spell::briefly(&written, about.kind, self.folder());
        let label = label.inner.on_hover_ui(|ui| {
            ui.monospace(printable(&format!("{}.{}", self.world.label(self.id), self.path.join("."))));
            (!about.doc.is_empty()).then(|| ui.label(about.doc.trim()));
            if let Some(held) = held {
                ui.colored_label(BLUE, held.sentence());
            }
            let live =
                self.world.authored(self.id, &self.steps()).filter(|live| live != value && self.path[0] != "name");
            if let Some(live) = live
                && !matches!(value, Value::Record(_) | Value::Map(_))
            {
                ui.colored_label(
                    FAINT,
                    printable(&format!("This one has {} now.", spell::briefly(&live, about.kind, self.folder()))),
                );
            }
            is_tuned.then(|| {
                ui.colored_label(GOLD, format!("Not saved. The file has {}. Right-click to go back.", in_file()))
            });
        });
        label.context_menu(|ui| {
            if ui.add_enabled(written != *value, egui::Button::new("Back to the file's value")).clicked() {
                self.wish(&written, about.kind);
            }
            if matches!(value, Value::Number(_) | Value::Triple(_)) && ui.button("Solve for a jump's margin…").clicked()
            {
                self.to_solve = Some((Change { path: self.path.clone(), value: value.clone() }, about.kind));
            }
            if (about.is_optional || matches!(about.kind, Kind::Any)) && ui.button("Set to None").clicked() {
                self.wish(&Value::None, about.kind);
            }
        });
    }

    fn control(&mut self, ui: &mut Ui, About { kind, unit, is_optional, .. }: About, value: &Value) {
        let name = self.path.join(".");
        let written = self.sheet.saved(&self.steps()).unwrap_or_default();
        let new = match (kind.required(), value) {
            (Kind::Choice(choice), _) => return self.choice(ui, kind, choice(), value),
            (Kind::Entity, _) | (_, Value::Entity(_)) => {
                choosers::entity(ui, &name, value, self.world, self.id, is_optional)
            }
            (Kind::File(wanted), _) => {
                let shown = if let Value::File(path) = value { paths::file_name(path) } else { "None" };
                choosers::file(ui, &name, shown, &self.world.level, wanted, is_optional).unwrap_or(value.clone())
            }
            (Kind::Text, _) | (_, Value::Text(_)) => self.text(ui, is_optional, value),
            (_, Value::Bool(flag)) => {
                let mut flag = *flag;
                ui.add(egui::Checkbox::without_text(&mut flag)).accessible_name(name);
                Value::Bool(flag)
            }
            (inner, Value::Number(number)) => {
                let limits = if let Kind::Number(limits) | Kind::Whole(limits) = inner { limits } else { SIGNED };
                Value::Number(widgets::number(ui, &name, *number, limits, unit, matches!(inner, Kind::Whole(_))))
            }
            (Kind::Color, Value::Triple(color)) => Value::Triple(widgets::color(ui, &name, *color, written.triple())),
            (_, Value::Triple(triple)) => Value::Triple(widgets::triple(ui, &name, *triple, unit)),
            _ => {
                let is_added = ui.button("Add").accessible_name(format!("Add {name}")).clicked();
                widgets::text(ui, &name, "", "None, or type it in RON").inspect(|ron| self.wish_text(ron, kind));
                let mut new = if is_added { example(kind) } else { Value::None };
                leave_names_blank(&mut new);
                new
            }
        };
        if new != *value {
            self.wish(&new, kind);
        }
    }

    fn text(&self, ui: &mut Ui, is_optional: bool, value: &Value) -> Value {
        let shown = if let Value::Text(text) = value { &**text } else { "" };
        match widgets::text(ui, &self.path.join("."), shown, if is_optional { "None" } else { "" }) {
            None => value.clone(),
            Some(text) if text.is_empty() && is_optional => Value::None,
            Some(text) => Value::Text(text.into()),
        }
    }

    fn choice(&mut self, ui: &mut Ui, kind: Kind, choice: &Choice, value: &Value) {
        let shown = if let Value::Variant(name, _) = value { name } else { "None" };
        let none = matches!(kind, Kind::Optional(_)).then_some(("None", "Leave it out.", ""));
        let list = egui::ComboBox::from_id_salt("choice").selected_text(shown).height(400.0).show_ui(ui, |ui| {
            for (name, doc, example) in
                none.into_iter().chain(choice.variants.iter().map(|it| (it.name, it.doc, it.example)))
            {
                if ui.selectable_label(name == shown, name).on_hover_text(doc.trim()).clicked() && name != shown {
                    self.wish_text(if example.is_empty() { name } else { example }, kind);
                    if let Some(Ok(changes)) = self.wishes.last_mut() {
                        leave_names_blank(&mut changes[0].value);
                    }
                }
            }
        });
        list.response.accessible_name(self.path.join("."));
    }

    /// A record, a map or a list: a row that folds, over its parts.
    fn group(&mut self, ui: &mut Ui, about: About, value: &Value) {
        let items = if let Value::List(items) = value { &items[..] } else { &[] };
        let is_open = items.len() <= SHORT_LIST && (self.path.len() <= 2 || !items.is_empty());
        let fold = egui::collapsing_header::CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.scope_id().with("fold"),
            is_open,
        );
        let inner = if let Kind::List(inner) | Kind::Map(inner) = about.kind.required() { *inner } else { Kind::Any };
        let name = self.path.join(".");
        let header = fold.show_header(ui, |ui| {
            self.remove_button(ui);
            self.label(ui, about, value);
            match value {
                Value::List(_) => {
                    if ui.small_button("+").accessible_name(format!("Add to {name}")).clicked() {
                        let mut item = items.last().cloned().unwrap_or_else(|| example(inner));
                        if matches!(item, Value::Entity(_)) {
                            item = blank();
                        }
                        // A path's next key has to come later.
                        let [time, wait] = ["time", "wait"].map(|key| item.part(key).and_then(Value::number));
                        time.zip(wait).and_then(|(time, wait)| item.put(&["time"], Value::Number(time + wait + 1.0)));
                        self.wish(&Value::List([items, &[item]].concat()), about.kind);
                    }
                    if !items.is_empty() && ui.small_button("−").accessible_name(format!("Shorten {name}")).clicked()
                    {
                        self.wish(&Value::List(items[..items.len() - 1].to_vec()), about.kind);
                    }
                }
                Value::Map(_) => self.new_key(ui, inner),
                _ => {}
            }
        });
        header.body_unindented(|ui| match (about.kind.required(), value) {
            (Kind::Record(schema), _) => self.indented(ui, schema().properties.iter().map(About::from), value),
            (_, Value::List(_)) => {
                let names: Vec<String> = (1..=items.len().min(LONGEST_LIST)).map(|place| place.to_string()).collect();
                let item = About { kind: inner, is_optional: false, ..about };
                self.indented(ui, names.iter().map(|name| About { name, ..item }), value);
            }
            _ => self.entries(ui, About { kind: inner, ..about }, value),
        });
    }

    /// The rows of a map, each like `item`. Declared params come first, in their scripts' order, given or not.
    fn entries(&mut self, ui: &mut Ui, item: About, map: &Value) {
        let (mut declared, mut shown) = (Vec::new(), map.clone());
        if self.path == ["params"] {
            declared = params::declared(&self.world.level.assets, &self.sheet.scripts());
        }
        let mut rows = Vec::new();
        for param in &declared {
            let (name, doc) = (&*param.name, &*param.about);
            rows.push(About { name, kind: param.kind, unit: "", doc, is_optional: param.is_optional });
        }
        for (name, value) in map.parts().iter().filter(|(name, _)| declared.iter().all(|it| *it.name != **name)) {
            let kind = item.kind.under(name).unwrap_or(Kind::Any);
            rows.push(About { name, kind, is_optional: matches!(kind, Kind::Optional(_)), ..item });
            shown.put(&[name], sets::meant(value));
        }
        self.indented(ui, rows.into_iter(), &shown);
    }

    fn new_key(&mut self, ui: &mut Ui, kind: Kind) {
        let Some(typed) = widgets::text(ui, &format!("Add to {}", self.path.join(".")), "", "add name: value") else {
            return;
        };
        let Some((key, ron)) = typed.split_once([':', '=']) else {
            return self.wishes.push(Err(Problem::new(format!("`{typed}` has no value"), "write it like `power: 12`")));
        };
        self.path.push(key.trim().trim_matches('"').to_owned().into());
        match kind.under(&self.path[self.path.len() - 1]) {
            Ok(kind) => self.wish_text(ron.trim(), kind),
            Err(problem) => self.wishes.push(Err(problem)),
        }
        self.path.pop();
    }
}

/// An example names entities that this level does not have. Of a list of them, one is left to be clicked.
fn leave_names_blank(value: &mut Value) {
    match value {
        Value::Entity(_) => *value = blank(),
        Value::List(items) if matches!(items[..], [Value::Entity(_), ..]) => *items = vec![blank()],
        Value::Record(parts) | Value::Variant(_, parts) => {
            for (_, part) in parts {
                leave_names_blank(part);
            }
        }
        _ => {}
    }
}
