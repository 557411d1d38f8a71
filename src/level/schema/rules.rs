//! What must hold between the keys of one entity.

use super::Typed;
use super::defs::{Copies, EntityDef, Falloff, Field, FieldSource, Joint, Mode, Path};
use crate::diagnostic::Problem;
use crate::geometry::{Shape, Vec3};
use crate::level::{Keys, keys};

/// Nearest points visit every span of a curve, and a tube has hundreds of triangles for each.
const MOST_CURVE_POINTS: usize = 2000;

/// Each problem's path names the key at fault.
pub fn entity_problems(def: &EntityDef) -> Vec<Problem> {
    problems_under(def, Keys::ALL)
}

/// The problems that a change of these keys can have brought.
#[inline]
pub fn problems_under(def: &EntityDef, keys: Keys) -> Vec<Problem> {
    let mut found = Vec::new();
    let mut rule = |reads: Keys, problem: fn(&EntityDef) -> Option<Problem>| {
        if keys.meets(reads) {
            found.extend(problem(def));
        }
    };
    rule(keys![shape], |def| shape_problem(def.shape.as_ref()?, "shape"));
    rule(keys![field, shape, script], |def| field_problem(def, def.field.as_ref()?));
    rule(keys![joints, body, name], EntityDef::joint_problem);
    rule(keys![copies, on], copies_problem);
    rule(keys![path], |def| path_problem(def.path.as_ref()?));
    rule(keys![mode, character, body, spin, path, follow], |def| mode_problem(def, def.mode?));
    if keys.meets(keys![body, character, shape, water, hollow, magnet, name, on, parent, model, cuts, follow]) {
        found.splice(..0, clashes(def));
    }
    found
}

/// Whether some key of it needs a `shape`, and it has none.
pub fn lacks_shape(def: &EntityDef) -> bool {
    let shaped = EntityDef { shape: Some(Shape::Sphere { radius: 1.0 }), ..def.clone() };
    def.shape.is_none() && entity_problems(&shaped).len() < entity_problems(def).len()
}

/// Keys that need each other, or rule each other out.
fn clashes(def: &EntityDef) -> Vec<Problem> {
    let mut found = Vec::new();
    let mut unless = |holds: bool, path: &str, message: &str, hint: &str| {
        if !holds {
            found.push(Problem::new(message, hint).about(path));
        }
    };
    let (has_body, has_character) = (def.body.is_some(), def.character.is_some());
    let add_shape = "add one, as in `shape: Sphere(radius: 1)`";
    unless(
        !(has_body && has_character),
        "body",
        "an entity cannot be both a body and a character",
        "remove one of them",
    );
    unless(
        def.body.is_none_or(|body| body.compound) || has_character || def.shape.is_some(),
        "body",
        "a body needs a shape",
        add_shape,
    );
    unless(def.water.is_none() || def.shape.is_some(), "water", "water needs a shape", add_shape);
    unless(!(has_body && def.hollow), "hollow", "a body cannot be hollow", "remove `hollow` or `body`");
    let can_cling = def.magnet.is_none() || has_body || has_character;
    unless(
        can_cling,
        "magnet",
        "a magnet needs a body or a character",
        "add `body: ()`; what it clings to needs no magnet",
    );
    unless(def.name.as_deref() != Some(""), "name", "a name cannot be empty", "leave `name` out, or write one");
    let one_frame = "`on` attaches it already: remove `parent`";
    unless(def.on.is_none() || def.parent.is_none(), "on", "an entity cannot have both `on` and `parent`", one_frame);
    if def.cuts.is_some() {
        let key = if def.on.is_some() { "on" } else { "parent" };
        let is_attached = def.on.is_some() || def.parent.is_some();
        let hint = format!("`cuts` attaches it already: remove `{key}`");
        unless(!is_attached, "cuts", &format!("an entity cannot have both `cuts` and `{key}`"), &hint);
        unless(def.shape.is_some() || def.copies.is_some(), "cuts", "a cut needs a shape", add_shape);
        let moves_itself = has_body || has_character || def.follow.is_some();
        let hint = "move it with `path`, `spin` or a script";
        unless(!moves_itself, "cuts", "a cut goes with what it cuts, so it cannot fall, walk or follow", hint);
    }
    if let Some(character) = &def.character {
        let fits = character.height >= character.radius * 2.0;
        unless(
            fits,
            "character.height",
            "a character cannot be wider than it is tall",
            "make `height` at least twice `radius`",
        );
    }
    if let Some(model) = &def.model {
        unless(is_scale(model.scale), "model.scale", "a scale cannot be zero", "use 1 for the file's own size");
    }
    found
}

/// Keys that do nothing as they stand. A script may yet put them to use, so an entity that has one is left alone.
pub fn idle_key(def: &EntityDef) -> Option<Problem> {
    let is_actor = def.body.is_some() || def.character.is_some();
    let is_moved = def.path.is_some() || def.follow.is_some() || def.spin.is_some() || def.velocity != Vec3::ZERO;
    match () {
        _ if !def.script.is_empty() || def.mode.is_some() => None,
        _ if def.player && !is_actor && !is_moved => Some(
            Problem::new("input cannot move this player", "add `character: ()` to walk, or `body: ()` to roll")
                .about("player"),
        ),
        _ if def.body.is_some() && def.path.is_some() && !def.player => Some(
            Problem::new(
                "a body falls, and does not follow its path",
                "remove `body` for a platform, or say which is meant with `mode`",
            )
            .about("path"),
        ),
        _ if def.spin.is_some() && !def.joints.0.is_empty() => {
            Some(Problem::new("a body is not turned by its `spin`", "give its hinge a `motor`").about("spin"))
        }
        _ => def.joints.0.iter().find_map(|(name, Joint { keys, .. })| {
            let is_at_origin = keys.to.is_none() && keys.anchor == Vec3::ZERO && def.parent.is_none();
            let message = "this is tied to the middle of the world, which is out of its reach";
            let problem = Problem::new(message, "say where it hangs from, with `to` or `anchor`");
            (is_at_origin && def.position.length() > keys.length? * 2.0)
                .then(|| problem.about(format!("joints.{name}")))
        }),
    }
}

/// Says what the entity lacks, if it cannot take `mode`.
pub fn mode_problem(def: &EntityDef, mode: Mode) -> Option<Problem> {
    let (lacks, example) = match mode {
        Mode::Walking | Mode::Swimming | Mode::Spider if def.character.is_none() => ("`character`", "character: ()"),
        Mode::Falling | Mode::Flying if def.character.is_none() && def.body.is_none() => {
            ("`character` or `body`", "body: ()")
        }
        Mode::Rolling if def.body.is_none() => ("`body`", "body: ()"),
        Mode::Rotating if def.spin.is_none() => ("`spin`", "spin: (0, 90, 0)"),
        Mode::Interpolating | Mode::MovingBrush if def.path.is_none() => {
            ("`path`", "path: (keys: [(time: 0), (time: 2, position: (0, 3, 0))])")
        }
        Mode::Trailer if def.follow.is_none() => ("`follow`", "follow: (owner: \"hero\")"),
        _ => return None,
    };
    let message = format!("the mode {} needs {lacks}, which this entity lacks", mode.to_value().to_ron(""));
    Some(Problem::new(message, format!("give it `{example}`")).about("mode"))
}

fn is_scale(scale: Vec3) -> bool {
    scale.abs().min_element() >= 1e-6
}

pub fn shape_problem(shape: &Shape, path: &str) -> Option<Problem> {
    let (part, problem) = match shape {
        Shape::Capsule { radius, height } if *height < radius * 2.0 => {
            ("height", Problem::new("a capsule's height includes its caps", "make `height` at least twice `radius`"))
        }
        Shape::Torus { radius, tube_radius } if tube_radius > radius => {
            ("tube_radius", Problem::new("this torus has no hole", "make `tube_radius` smaller than `radius`"))
        }
        Shape::Tube { points, .. } => ("points", curve_problem(points)?),
        Shape::Mesh { scale, .. } if !is_scale(*scale) => {
            ("scale", Problem::new("a scale cannot be zero", "use 1 for the file's own size"))
        }
        _ => return None,
    };
    Some(problem.about(format!("{path}.{part}")))
}

fn curve_problem(points: &[Vec3]) -> Option<Problem> {
    if points.len() > MOST_CURVE_POINTS {
        return Some(Problem::new(format!("a curve has at most {MOST_CURVE_POINTS} points"), "split it in two"));
    }
    let has_length = points.iter().any(|point| point.distance(points[0]) > 1e-3);
    (!has_length).then(|| Problem::new("a curve needs two different points", "write it like `[(0, 0, 0), (4, 0, 0)]`"))
}

pub fn copies_problem(def: &EntityDef) -> Option<Problem> {
    match def.copies.as_ref()? {
        Copies::Curve { points, .. } => curve_problem(points).map(|problem| problem.about("copies.points")),
        Copies::Scatter { .. } if def.on.is_none() => {
            Some(Problem::new("a scatter needs a ground", "name one, as in `on: \"home\"`").about("copies"))
        }
        _ => None,
    }
}

fn field_problem(def: &EntityDef, field: &Field) -> Option<Problem> {
    let problem = |path, message, hint| Some(Problem::new(message, hint).about(path));
    let of_source = match &field.source {
        FieldSource::Surface if def.shape.is_none() => problem(
            "field.source",
            "`Surface` pulls to the entity's shape, and it has none",
            "add a `shape`, or use `Point`",
        ),
        FieldSource::Script { .. } if def.script.is_empty() => {
            problem("field.source", "`Script` calls the entity's script, and it has none", "add `script: \"name.lua\"`")
        }
        FieldSource::Spline { points, .. } => curve_problem(points).map(|problem| problem.about("field.source.points")),
        _ => None,
    };
    of_source.or_else(|| match &field.within {
        _ if field.falloff == Falloff::Linear && field.range.is_none() => {
            problem("field.falloff", "`Linear` falls to nothing at `range`, and this field has none", "add `range: 20`")
        }
        Some(Shape::Mesh { .. }) => {
            problem("field.within", "a mesh cannot bound a field", "use another shape, or `Surface` with a `range`")
        }
        within => shape_problem(within.as_ref()?, "field.within"),
    })
}

fn path_problem(path: &Path) -> Option<Problem> {
    if path.keys.is_empty() {
        return Some(
            Problem::new("a path needs a key", "write it like `[(time: 0), (time: 2, position: (0, 3, 0))]`")
                .about("path.keys"),
        );
    }
    (1..).zip(path.keys.windows(2)).find_map(|(place, pair)| {
        let (key, next) = (&pair[0], &pair[1]);
        let (problem, at) = if next.time <= key.time {
            let hint = format!("the key before is at {} s, so this one must be later", key.time);
            (Problem::new("a path's keys must be in time order", hint), format!("{}.time", place + 1))
        } else if key.time + key.wait >= next.time {
            let hint = format!("the next key is {} s later, so wait less than that", next.time - key.time);
            (Problem::new("this wait leaves no time to travel", hint), format!("{place}.wait"))
        } else {
            return None;
        };
        Some(problem.about(format!("path.keys.{at}")))
    })
}
