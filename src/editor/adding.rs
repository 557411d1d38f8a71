//! Adds something to the level, fitted to where it is put.

use super::catalog::{CUT, KIT, PLANET};
use super::context::EditContext;
use super::fitting;
use super::grip::can_stand;
use super::parts::missing_params;
use super::selection::{Pending, Subject};
use crate::diagnostic::Problem;
use crate::geometry::{Shape, Vec3};
use crate::level::write_back::{Edit, Place, gives_key};
use crate::level::{Assets, EntityDef, Kind, Level, Record, Ties, Typed, Value, check, params, paths};
use crate::project::arrange::{Surface, rounded};
use crate::project::{create_file, kit_files};

/// New planets take these in turn, so that they can be told apart.
const PLANET_COLORS: [&str; 5] = ["#6cc45f", "#e9a0c8", "#ffb08a", "#b79cff", "#4fd1c5"];

/// Where the pointer was: on something, or else in space.
#[derive(Clone, Copy)]
pub struct Spot {
    pub surface: Option<Surface>,
    pub point: Vec3,
    pub step: f32,
    /// Away from the designer.
    pub ahead: Vec3,
}

/// Copies the kit into the project at `root` first. A file that is there already is kept.
pub fn add_from_new_kit(context: &mut EditContext, name: &str, root: &str, spot: Spot) -> Option<()> {
    // Its prefabs come last, so that a copy which fails half way is offered again.
    let mut files = kit_files();
    files.sort_by_key(|(path, _)| path == KIT);
    for (path, bytes) in files.into_iter().map(|(path, bytes)| (paths::join(root, &path), bytes)) {
        if !std::path::Path::new(&path).exists() {
            context.mind(create_file(&path, bytes))?;
        }
    }
    let file = paths::join(root, KIT);
    context.session.remark(format!("copied the kit into {}", paths::folder(&file)));
    add_prefab(context, name, Some(&file), spot)
}

/// `file` declares it, if the level does not have it yet.
pub fn add_prefab(context: &mut EditContext, name: &str, file: Option<&str>, spot: Spot) -> Option<()> {
    if let Some(file) = file {
        let assets = Assets::new(context.session.level()?.assets.storage().clone());
        let source = context.mind(Level::load(&assets, file).map_err(|mut errors| {
            let error = errors.swap_remove(errors.iter().position(|it| it.is_error).unwrap_or(0));
            Problem::new(format!("`{file}` has an error: {}", error.message), "mend that first")
        }))?;
        context.edit(&format!("added {name}"), |rewrite| rewrite.bring_prefab(&source, name))?;
    }
    add(context, name, "prefab", Value::Record(vec![("prefab".into(), Value::Text(name.into()))]), spot)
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
    // A prefab such as "planet", or one that is only a look, leaves its shape to its user.
    let is_bare = prefab.is_some_and(|members| members.len() == 1) && !crate::view::scene::is_drawn(&def);
    let has_look = def.color.is_some() || def.pattern != EntityDef::default().pattern;
    if crate::level::rules::lacks_shape(&def) || (is_bare && has_look && def.shape.is_none()) {
        def.shape = Some(Shape::Sphere { radius: if def.field.is_some() { 6.0 } else { 0.5 } });
        own.push(("shape", def.shape.to_value()));
    }
    let params = missing_params(&level, &def.script, &def.params.to_value());
    if !params.is_empty() {
        own.push(("params", Value::Map(params)));
    }
    let is_wall = name == "wall" && prefab.is_none();
    // What is long, flat or sloping is turned to the view, unless it has a turn of its own.
    let has_sides = match def.shape {
        Some(Shape::Box { size }) => size.x != size.z && def.rotation == Vec3::ZERO,
        Some(Shape::Ramp { .. } | Shape::Stairs { .. }) => true,
        _ => false,
    };
    if let (true, Some(surface)) = (has_sides, spot.surface) {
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
    context.make_or_ask(Pending::Add { what: format!("added {name}"), first, keys }, false)?;
    if let Some((question, _)) = &mut context.selection.pending {
        let mut required = params::declared(&level.assets, &def.script).into_iter().filter(|it| !it.is_optional);
        if let Some(param) = required.find(|it| matches!(it.kind, Kind::Entity | Kind::List(Kind::Entity))) {
            *question =
                format!("Click the {name}'s `{}`. {}", param.name, param.about).trim_end_matches(['.', ' ']).into();
        }
    }
    // A room starts open, so that it can be furnished.
    if name == "room" && sort != "prefab" {
        context.toggle_hidden(&context.selection.placed());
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
