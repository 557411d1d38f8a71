//! What can be added to a level, and the levels that can be opened.

use crate::diagnostic::Source;
use crate::level::load::project::PROJECT_FILE;
use crate::level::{Assets, EntityDef, FileType, Kind, Level, Record, Value, check, paths, syntax};
use crate::project::{kit_files, project_files, root_among};
use std::sync::Arc;

pub const PLANET: &str = "planet";
pub const CUT: &str = "cut";
/// In a project's folder.
pub const KIT: &str = "kit/kit.ron";

/// Each with its sort and its keys.
const BUILT_IN: &[(&str, &str, &str)] = &[
    (
        PLANET,
        "ground",
        r#"(name: "planet", shape: Sphere(radius: 6), field: (source: Surface, strength: 12, range: 6))"#,
    ),
    ("player", "character", r#"(name: "hero", player: true, character: ())"#),
    (
        "lift",
        "mover",
        r##"(name: "lift", shape: Box(size: (3, 0.4, 3)), color: "#ffc857", path: (keys: [(time: 0, wait: 1), (time: 4, position: (0, 5, 0), wait: 1)], curve: Smooth))"##,
    ),
    ("crate", "body", "(shape: Box(size: (1, 1, 1)), body: ())"),
    ("box", "shape", "(shape: Box(size: (2, 2, 2)))"),
    ("floor", "shape", r#"(name: "floor", shape: Box(size: (12, 1, 12)))"#),
    ("wall", "shape", r#"(name: "wall", shape: Box(size: (6, 3, 0.5)))"#),
    ("ramp", "shape", r#"(name: "ramp", shape: Ramp(size: (2, 1, 4)))"#),
    ("stairs", "shape", r#"(name: "stairs", shape: Stairs(size: (2, 2, 4), steps: 8))"#),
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
    ("switch", "trigger", r#"(name: "switch", shape: Box(size: (3, 3, 3)), solid: false, switch: ())"#),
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
    /// What it is, or the file that it comes from.
    pub sort: String,
    /// Shown on hover.
    pub about: String,
    pub choice: Choice,
}

#[derive(Clone)]
pub enum Choice {
    /// Its keys.
    Entity(Value),
    /// The prefab with the item's name, which the level has unless it is from another file.
    Prefab(Option<String>),
    /// The same, of the kit, which has yet to be copied into this folder.
    KitPiece(String),
    /// Its path.
    Level(String),
}

/// The files of one type in a level's project, by their paths. The built-in tour has only those that it has read.
pub fn files(level: &Level, wanted: FileType) -> Vec<String> {
    let mut all = match level.assets.storage().can_change() {
        true => project_files(&root_among(level.path(), &[])),
        false => level.assets.files().into_keys().collect(),
    };
    all.retain(|path| {
        let is_for_tools = paths::file_name(path) == PROJECT_FILE || path.ends_with(".test.lua");
        !is_for_tools && FileType::of(path).is_some_and(|own| own == wanted || wanted == FileType::Any)
    });
    // A file of any type is most often the next level.
    all.sort_by_key(|path| FileType::of(path) != Some(FileType::Level));
    all
}

pub fn levels(level: &Level) -> Vec<Item> {
    let root = &root_among(level.path(), &[]);
    let item = |path: String| Item {
        name: paths::relative(root, &path),
        sort: "level".into(),
        about: String::new(),
        choice: Choice::Level(path),
    };
    files(level, FileType::Level).into_iter().filter(|path| !level.included.contains(path)).map(item).collect()
}

/// The comment on the lines above a byte.
fn comment_above(text: &str, at: usize) -> String {
    let before = text[..at].rsplit_once('\n').map_or("", |(lines, _)| lines);
    let mut lines: Vec<&str> =
        before.lines().rev().map_while(|it| it.trim().strip_prefix("//")).map(str::trim).collect();
    lines.reverse();
    lines.join(" ")
}

/// The prefabs that a file declares, and whether it has entities too. One that does not parse has none.
fn prefabs_in(source: &Arc<Source>, sort: &str) -> (Vec<Item>, bool) {
    let Ok(root) = syntax::parse(source) else { return (Vec::new(), false) };
    let item = |entry: &syntax::Entry| Item {
        name: entry.key.clone(),
        sort: sort.into(),
        about: comment_above(&source.text, entry.key_range.start),
        choice: Choice::Prefab(Some(source.path.clone())),
    };
    let items = root.part("prefabs").into_iter().flat_map(syntax::Node::entries).map(item).collect();
    (items, root.part("entities").is_some_and(|list| !list.items().is_empty()))
}

/// Those of the project's other files: of the ones that have only prefabs, and of its levels.
fn other_prefabs(level: &Level, root: &str) -> [Vec<Item>; 2] {
    // The level's own assets would go on watching every file that is read here.
    let (assets, mut found) = (Assets::new(level.assets.storage().clone()), [Vec::new(), Vec::new()]);
    for path in files(level, FileType::Level) {
        if path != level.path()
            && !level.included.contains(&path)
            && let Ok(source) = assets.source(&path)
            && source.text.contains("prefabs")
        {
            let (items, has_entities) = prefabs_in(&source, &paths::relative(root, &path));
            found[usize::from(has_entities)].extend(items);
        }
    }
    found
}

/// The pieces of the built-in kit, for a project that has none.
fn kit_to_copy(level: &Level, root: &str) -> Vec<Item> {
    let storage = level.assets.storage();
    if !storage.can_change() || storage.read(&paths::join(root, KIT)).is_ok() {
        return Vec::new();
    }
    let text = kit_files().into_iter().find(|(path, _)| path == KIT).map(|(_, bytes)| bytes).unwrap_or_default();
    let (items, _) = prefabs_in(&Source::new(KIT, String::from_utf8_lossy(text)), "copies the kit in");
    items.into_iter().map(|item| Item { choice: Choice::KitPiece(root.into()), ..item }).collect()
}

pub fn things(level: &Level) -> Vec<Item> {
    let item = |name: &str, sort: &str, ron: &str| {
        let keys = check::parse_value(ron, Kind::Record(EntityDef::schema), "", "").ok()?;
        Some(Item { name: name.into(), sort: sort.into(), about: String::new(), choice: Choice::Entity(keys) })
    };
    // The level's own come before those of its kits.
    let mut prefabs: Vec<_> = level.prefabs.iter().map(|(name, members)| (name, &members[0].origins[0])).collect();
    prefabs.sort_by_key(|(_, text)| text.source.path != level.path());
    let mut all = Vec::new();
    for (name, text) in prefabs {
        let about = comment_above(&text.source.text, text.range.start);
        all.push(Item { name: name.to_string(), sort: "prefab".into(), about, choice: Choice::Prefab(None) });
    }
    let root = &root_among(level.path(), &[]);
    let ([of_kits, of_levels], is_new) =
        (other_prefabs(level, root), |it: &Item| !level.prefabs.contains_key(&*it.name));
    all.extend(of_kits.into_iter().filter(is_new));
    all.extend(BUILT_IN.iter().filter_map(|(name, sort, ron)| item(name, sort, ron)));
    all.extend(kit_to_copy(level, root).into_iter().chain(of_levels).filter(is_new));
    for file in files(level, FileType::Mesh) {
        all.extend(item(&paths::relative(root, &file), "solid mesh", &format!("(shape: Mesh(file: {file:?}))")));
        all.extend(item(&paths::relative(root, &file), "model", &format!("(model: (file: {file:?}))")));
    }
    all
}
