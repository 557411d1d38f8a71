//! A list to search, of what can be added to a level or of the levels to open.

use super::context::EditContext;
use super::fitting;
use super::grip::can_stand;
use super::prompt::typed_ahead;
use super::selection::Subject;
use super::theme::{FAINT, TEXT};
use crate::diagnostic::printable;
use crate::geometry::{Shape, Vec3};
use crate::level::load::project::PROJECT_FILE;
use crate::level::write_back::{Edit, Place, gives_key};
use crate::level::{EntityDef, Kind, Level, Record, Ties, Typed, Value, check, paths};
use crate::project::arrange::{Surface, rounded};
use crate::project::{find_files, root_among};
use egui::{Button, Key, Pos2, RichText, Ui};
use std::sync::{Arc, Weak};

const ROWS: usize = 12;
const PLANET: &str = "planet";
const CUT: &str = "cut";
/// New planets take these in turn, so that they can be told apart.
const PLANET_COLORS: [&str; 5] = ["#6cc45f", "#e9a0c8", "#ffb08a", "#b79cff", "#4fd1c5"];

/// Each with its sort and its keys.
const BUILT_IN: [(&str, &str, &str); 28] = [
    (
        PLANET,
        "ground",
        r#"(name: "planet", shape: Sphere(radius: 6), field: (source: Surface, strength: 12, range: 6))"#,
    ),
    ("player", "character", r#"(name: "hero", player: true, character: ())"#),
    ("coin", "trigger", r#"(tags: ["coin"], lift: 0.6, shape: Sphere(radius: 0.35), solid: false)"#),
    (
        "lift",
        "mover",
        r##"(name: "lift", shape: Box(size: (3, 0.4, 3)), color: "#ffc857", path: (keys: [(time: 0, wait: 1), (time: 4, position: (0, 5, 0), wait: 1)], curve: Smooth))"##,
    ),
    ("crate", "body", "(shape: Box(size: (1, 1, 1)), body: ())"),
    ("box", "shape", "(shape: Box(size: (2, 2, 2)))"),
    ("floor", "shape", r#"(name: "floor", shape: Box(size: (12, 1, 12)))"#),
    ("wall", "shape", r#"(name: "wall", shape: Box(size: (6, 3, 0.5)))"#),
    ("ramp", "shape", "(shape: Ramp(size: (2, 1, 4)))"),
    ("stairs", "shape", "(shape: Stairs(size: (2, 2, 4), steps: 8))"),
    // Sunk so that its floor is just clear of the ground's.
    (
        "room",
        "shape",
        r#"(name: "room", lift: -0.45, shape: Box(size: (13, 7, 13)), children: [(name: "inside", cuts: "..", shape: Box(size: (12, 6, 12)), light: (strength: 1, range: 16))])"#,
    ),
    ("doorway", CUT, r#"(name: "doorway", shape: Box(size: (2, 3, 1)))"#),
    ("tunnel", CUT, r#"(name: "tunnel", shape: Cylinder(radius: 1.5, height: 1))"#),
    ("cave", CUT, r#"(name: "cave", shape: Sphere(radius: 2.5))"#),
    ("pit", CUT, r#"(name: "pit", shape: Box(size: (2, 2, 2)))"#),
    ("sphere", "shape", "(shape: Sphere(radius: 1))"),
    ("cylinder", "shape", "(shape: Cylinder(radius: 1, height: 2))"),
    ("capsule", "shape", "(shape: Capsule(radius: 0.5, height: 2))"),
    ("cone", "shape", "(shape: Cone(radius: 1, height: 2))"),
    ("torus", "shape", "(shape: Torus(radius: 2, tube_radius: 0.5))"),
    ("tube", "shape", "(shape: Tube(points: [(-3, 0, 0), (0, 2, 0), (3, 0, 0)], radius: 0.7))"),
    ("water", "shape", "(shape: Sphere(radius: 4), water: ())"),
    ("trigger", "trigger", "(shape: Box(size: (3, 3, 3)), solid: false)"),
    ("point field", "field", "(field: (source: Point, priority: 1, range: 6))"),
    ("direction field", "field", "(field: (source: Direction(0, 1, 0), priority: 1, within: Box(size: (6, 6, 6))))"),
    (
        "spline field",
        "field",
        "(field: (source: Spline(points: [(-4, 0, 0), (0, 2, 0), (4, 0, 0)]), priority: 1, range: 4))",
    ),
    (
        "wind",
        "field",
        "(field: (source: Direction(0, 1, 0), strength: 15, within: Cylinder(radius: 2, height: 8), additive: true))",
    ),
    ("empty", "point", r#"(name: "point")"#),
];

#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub sort: &'static str,
    pub choice: Choice,
}

#[derive(Clone)]
pub enum Choice {
    /// Its keys.
    Entity(Value),
    /// Its path.
    Level(String),
}

/// Where the pointer was: on something, or else in space.
#[derive(Clone, Copy)]
pub struct Spot {
    pub surface: Option<Surface>,
    pub point: Vec3,
    pub step: f32,
    /// Away from the designer.
    pub ahead: Vec3,
}

pub struct Palette {
    pub spot: Spot,
    /// The level in which `spot` was found.
    pub level: Weak<Level>,
    at: Pos2,
    title: &'static str,
    items: Vec<Item>,
    search: String,
    /// Its place among those that match.
    highlighted: usize,
    is_new: bool,
}

pub fn levels(level: &Level) -> Vec<Item> {
    let root = &root_among(level.path(), &[]);
    let is_level = |path: &String| paths::file_name(path) != PROJECT_FILE && !level.included.contains(path);
    let files = if level.assets.storage().can_change() { find_files(root, ".ron") } else { Vec::new() };
    let item = |path: String| Item { name: paths::relative(root, &path), sort: "level", choice: Choice::Level(path) };
    files.into_iter().filter(is_level).map(item).collect()
}

pub fn things(level: &Level) -> Vec<Item> {
    let item = |name: &str, sort, ron: &str| {
        let keys = check::parse_value(ron, Kind::Record(EntityDef::schema), "", "").ok()?;
        Some(Item { name: name.into(), sort, choice: Choice::Entity(keys) })
    };
    // The level's own come before those of its kits.
    let mut prefabs: Vec<_> = level.prefabs.iter().collect();
    prefabs.sort_by_key(|(_, members)| members[0].origins[0].source.path != level.path());
    let mut all: Vec<Item> =
        prefabs.iter().filter_map(|(name, _)| item(name, "prefab", &format!("(prefab: {name:?})"))).collect();
    all.extend(BUILT_IN.iter().filter_map(|(name, sort, ron)| item(name, sort, ron)));
    let root = &root_among(level.path(), &[]);
    let endings = if level.assets.storage().can_change() { &[".glb", ".gltf", ".obj"][..] } else { &[] };
    for file in endings.iter().flat_map(|ending| find_files(root, ending)) {
        all.extend(item(&paths::relative(root, &file), "solid mesh", &format!("(shape: Mesh(file: {file:?}))")));
        all.extend(item(&paths::relative(root, &file), "model", &format!("(model: (file: {file:?}))")));
    }
    all
}

impl Palette {
    pub fn new(level: &Arc<Level>, title: &'static str, items: Vec<Item>, spot: Spot, at: Pos2) -> Self {
        Self {
            spot,
            level: Arc::downgrade(level),
            at,
            title,
            items,
            search: String::new(),
            highlighted: 0,
            is_new: true,
        }
    }

    /// `Some` once it has closed, with what was chosen.
    pub fn ui(&mut self, ui: &Ui, frame: egui::Frame) -> Option<Option<Item>> {
        let area = egui::Area::new(egui::Id::unique("palette"))
            .order(egui::Order::Foreground)
            .fixed_pos(self.at)
            .fade_in(false);
        let style = ui.style().clone();
        let shown = area.show(ui.ctx(), |ui| {
            ui.set_style(style);
            frame.show(ui, |ui| self.list(ui)).inner
        });
        let is_dismissed = ui.input(|input| {
            let is_outside = input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at));
            input.key_pressed(Key::Escape) || (input.pointer.any_pressed() && is_outside)
        });
        shown.inner.map(Some).or(is_dismissed.then_some(None))
    }

    fn list(&mut self, ui: &mut Ui) -> Option<Item> {
        ui.set_width(250.0);
        let pressed = |ui: &Ui, key| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
        let (step, is_entered) = (
            isize::from(pressed(ui, Key::ArrowDown)) - isize::from(pressed(ui, Key::ArrowUp)),
            pressed(ui, Key::Enter),
        );
        if self.is_new {
            self.search += &typed_ahead(ui);
        }
        let search =
            ui.add(egui::TextEdit::singleline(&mut self.search).hint_text(self.title).desired_width(f32::INFINITY));
        let search = search.accessible_name("Find what to add");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            search.request_focus();
        }
        let wanted = self.search.trim().to_lowercase();
        let mut found: Vec<&Item> = self
            .items
            .iter()
            .filter(|it| format!("{} {}", it.name.to_lowercase(), it.sort).contains(&wanted))
            .collect();
        found.sort_by_key(|it| (it.name.to_lowercase() != wanted, !it.name.to_lowercase().starts_with(&wanted)));
        self.highlighted = if search.changed() {
            0
        } else {
            self.highlighted.saturating_add_signed(step).min(found.len().saturating_sub(1))
        };
        let mut chosen = found.get(self.highlighted).copied().filter(|_| is_entered);
        let row = ui.spacing().interact_size.y;
        let height = (row + ui.spacing().item_spacing.y) * found.len().clamp(1, ROWS) as f32;
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(ui, |ui| {
            for (place, item) in found.iter().enumerate() {
                let button = Button::selectable(place == self.highlighted, printable(&item.name));
                let button = ui.add_sized(
                    [ui.available_width(), row],
                    button
                        .right_text(RichText::new(item.sort).color(if place == self.highlighted {
                            TEXT
                        } else {
                            FAINT
                        }))
                        .truncate(),
                );
                if place == self.highlighted && step != 0 {
                    button.scroll_to_me(None);
                }
                if button.accessible_name(format!("{} {}", item.name, item.sort)).clicked() {
                    chosen = Some(item);
                }
            }
            if found.is_empty() {
                ui.colored_label(FAINT, "Nothing has that name.");
            }
        });
        chosen.cloned()
    }
}

/// Adds it there, and selects it.
pub fn add(context: &mut EditContext, name: &str, sort: &str, mut keys: Value, mut spot: Spot) -> Option<()> {
    if sort == CUT {
        return add_cuts(context, name, &keys, spot);
    }
    let site = context.site();
    let (level, mut first) = (site.world.level.clone(), Vec::new());
    let prefab = level.prefabs.get(name).filter(|_| sort == "prefab");
    let mut def = prefab
        .map_or_else(|| EntityDef::from_value(&keys).ok(), |members| Some(EntityDef::clone(members[0].written())))?;
    let mut own: Vec<(&'static str, Value)> = Vec::new();
    // A prefab such as "planet" leaves its shape to its user.
    if def.shape.is_none() && crate::level::rules::entity_problems(&def).iter().any(|it| it.message.contains("shape")) {
        def.shape = Some(Shape::Sphere { radius: if def.field.is_some() { 6.0 } else { 0.5 } });
        own.push(("shape", def.shape.to_value()));
    }
    let is_wall = name == "wall" && prefab.is_none();
    if let Some(surface) =
        spot.surface.filter(|_| is_wall || matches!(def.shape, Some(Shape::Ramp { .. } | Shape::Stairs { .. })))
    {
        let (turn, rotation) = fitting::facing(&site, surface, spot.ahead);
        def.rotation = turn;
        own.extend((turn != Vec3::ZERO).then(|| ("rotation", turn.to_value())));
        if let (true, Some(Shape::Box { size })) = (is_wall, &mut def.shape) {
            let (middle, fitted) = fitting::wall(&site, site.snapped(surface, spot.step), rotation, *size);
            (*size, spot.surface, spot.step) = (fitted, Some(middle), 0.001);
            own.push(("shape", def.shape.to_value()));
        }
    }
    let free = def
        .name
        .as_ref()
        .map(|name| site.new_name(name))
        .filter(|free| prefab.is_none() || Some(free) != def.name.as_ref());
    own.extend(free.map(|name| ("name", Value::Text(name))));
    let standing =
        spot.surface.filter(|_| can_stand(&def)).and_then(|it| site.standing_keys(&def, it, spot.step, &mut first));
    let is_standing = standing.iter().flatten().any(|(key, value)| *key == "on" && *value != Value::None);
    let clearance =
        level.assets.geometry_of(&def).ok().flatten().filter(|_| def.is_solid()).map_or(0.0, |it| it.core + 4.0);
    let in_space = spot
        .surface
        .map_or(spot.point, |it| it.point + it.normal * clearance)
        .map(|part| rounded(part, spot.step.max(0.5)));
    let in_space = if level.entities.is_empty() { Vec3::ZERO } else { in_space };
    own.extend(
        standing
            .unwrap_or_else(|| vec![("position", Value::Triple(in_space))])
            .into_iter()
            .filter(|(key, value)| def.get(key).as_ref() != Some(value)),
    );
    keys.merge(Value::Record(own.into_iter().map(|(key, value)| (key.into(), value)).collect()));
    if !is_standing {
        keys.take("lift");
    }
    // Among planets the nearest pulls, wherever you are. Over a floor, a planet keeps to its range.
    let has_floor = level.settings.gravity != Vec3::ZERO
        && level.entities.iter().any(|it| it.def.shape.is_some() && it.def.is_solid());
    if name == PLANET && prefab.is_none() {
        let planets = level.entities.iter().filter(|it| it.def.field.is_some() && it.def.is_solid()).count();
        let color = format!("(color: {:?})", PLANET_COLORS[planets % PLANET_COLORS.len()]);
        keys.merge(check::parse_value(&color, Kind::Record(EntityDef::schema), "", "").ok()?);
    }
    if name == PLANET && prefab.is_none() && !has_floor {
        let mut field = keys.take("field")?;
        field.take("range");
        keys.merge(Value::Record(vec![("field".into(), field)]));
        if level.entities.iter().all(|it| it.def.field.is_none()) && !gives_key(&level.span, "ties") {
            first.push(Edit::new(Place::Level, "gravity", Value::Triple(Vec3::ZERO)));
            first.push(Edit::new(Place::Level, "ties", Ties::Nearest.to_value()));
        }
    }
    drop(site);
    let added =
        context.edit(&format!("added {name}"), |rewrite| rewrite.set(&first).and_then(|()| rewrite.add(keys)))?;
    context.select([Subject::Placed(added)]);
    // A room starts open, so that it can be furnished.
    if name == "room" && sort != "prefab" {
        context.toggle_hidden(&[added]);
    }
    Some(())
}

fn add_cuts(context: &mut EditContext, name: &str, keys: &Value, spot: Spot) -> Option<()> {
    let (site, shape, mut naming) = (context.site(), EntityDef::from_value(keys).ok()?.shape?, Vec::new());
    let cuts = spot.surface.and_then(|surface| fitting::cuts(&site, name, &shape, surface, spot.step, &mut naming));
    drop(site);
    let Some(cuts) = cuts else {
        return context
            .refuse("there is nothing there to cut", "point at a wall or a ground that is no part of a prefab");
    };
    let what = format!("added {name}");
    context.edit(&what, |rewrite| rewrite.set(&naming))?;
    context.select([]);
    for mut keys in cuts {
        keys.retain(|(_, value)| value.triple() != Some(Vec3::ZERO));
        keys.push(("name", Value::Text(context.site().new_name(name))));
        let keys = Value::Record(keys.into_iter().map(|(key, value)| (key.into(), value)).collect());
        let added = context.edit(&what, |rewrite| rewrite.add(keys))?;
        context.toggle(Subject::Placed(added));
    }
    Some(())
}
