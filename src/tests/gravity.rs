//! Gravity is finite, ignores the order of entities, turns with the world, and agrees with a plain scan.

use super::{Game, point, seeded};
use crate::geometry::{Mesh, Shape, Vec3, frame};
use crate::gravity::Subject;
use crate::level::{Falloff, FieldSource};
use parry3d::query::PointQuery;
use proptest::prelude::*;

const SOURCES: &[&str] = &[
    "Point",
    "Direction(1, -2, 0)",
    "Segment(from: (-3, 0, 0), to: (2, 1, 0))",
    "Surface",
    "Surface",
    "Spline(points: [(0, 0, 0), (0, 4, 0), (3, 5, 1), (1, 8, 0)])",
];
const SHAPES: &[&str] = &[
    "Sphere(radius: 2)",
    "Box(size: (2, 3, 4))",
    "Capsule(radius: 1, height: 5)",
    "Cylinder(radius: 3, height: 1)",
    "Cone(radius: 2, height: 3)",
    "Torus(radius: 3, tube_radius: 1)",
    "Mesh(file: \"ring.obj\", scale: (1, -2, 1))",
];
const REACHES: &[&str] = &[
    "",
    "range: 6",
    "range: 9, falloff: Linear",
    "range: 8, falloff: InverseSquare(radius: 2)",
    "within: Box(size: (12, 9, 14))",
    "range: 5, additive: true",
    "range: 7, within: Cylinder(radius: 8, height: 9), fade: 3",
];

fn field(reaches: &'static [&'static str]) -> impl Strategy<Value = String> {
    let keys = (prop::sample::select(SOURCES), prop::sample::select(SHAPES), prop::sample::select(reaches));
    (keys, point(9.0), point(180.0), -2..12i32, 0..3i32).prop_map(|((source, shape, reach), at, turn, strength, priority)| {
        format!("(parent: \"world\", position: {at}, rotation: {turn}, shape: {shape}, field: (source: {source}, strength: {strength}, priority: {priority}, {reach})),")
    })
}

fn game(fields: &[String], ties: &str, turn: Vec3) -> Game {
    let ring = Mesh::of_shape(&Shape::Torus { radius: 0.3, tube_radius: 0.1 });
    let corners = ring.positions.iter().map(|at| *at * 10.0).map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let obj: String = corners
        .chain(ring.triangles.iter().step_by(2).map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)))
        .collect();
    let down = frame::from_degrees(turn) * Vec3::NEG_Y;
    let level = format!(
        "Level(gravity: {down}, ties: {ties}, entities: [(name: \"world\", rotation: {turn}), {}])",
        fields.concat()
    );
    Game::new(&[("a.ron", &level), ("ring.obj", &obj)])
}

fn pull(game: &Game, at: Vec3) -> Vec3 {
    game.runtime.world().gravity_at(at, &|_, _| Vec3::ZERO).total()
}

/// The contract's rules with no index and no short cut, on parry's nearest points. `None` where rounding could decide.
fn scan(game: &Game, ties: &str, at: Vec3) -> Option<Vec3> {
    let world = game.runtime.world();
    let (mut holding, mut wind) = (Vec::new(), Vec3::ZERO);
    for entity in world.entities() {
        let (Some(field), object) = (&entity.def.field, &world.physics[entity.id]) else { continue };
        let (local, geometry) = (object.pose.inverse_transform_point(at), object.geometry.as_ref()?);
        let nearest_of = |points: &mut dyn Iterator<Item = Vec3>| {
            points.min_by(|a, b| a.distance_squared(local).total_cmp(&b.distance_squared(local)))
        };
        let nearest = match (&field.source, geometry.collider.as_trimesh(), &geometry.shape) {
            (FieldSource::Direction { direction }, ..) => local.reject_from(*direction),
            (FieldSource::Segment { from, to }, ..) => {
                parry3d::shape::Segment::new(*from, *to).project_local_point(local, true).point
            }
            (FieldSource::Spline { points, .. }, ..) => {
                let line = crate::geometry::Spline::new(points, false).polyline(1e-6);
                nearest_of(
                    &mut line.windows(2).map(|ends| crate::geometry::nearest_on_segment(local, [ends[0], ends[1]])),
                )?
            }
            (FieldSource::Surface, Some(mesh), _) => {
                nearest_of(&mut mesh.triangles().map(|triangle| triangle.project_local_point(local, true).point))?
            }
            (FieldSource::Surface, _, Shape::Torus { .. }) => {
                let core = (local * Vec3::new(1.0, 0.0, 1.0)).normalize() * 3.0;
                core + (local - core).normalize()
            }
            (FieldSource::Surface, ..) if geometry.collider.contains_local_point(local) => return None,
            (FieldSource::Surface, ..) => geometry.collider.project_local_point(local, true).point,
            _ => Vec3::ZERO,
        };
        let distance = nearest.distance(local);
        let room = field.within.as_ref().map_or(f32::MAX, |_| (Vec3::new(6.0, 4.5, 7.0) - local.abs()).min_element());
        let room = room.min(field.range.map_or(f32::MAX, |range| range - distance));
        if room.abs() < 1e-2 || distance < 0.1 {
            return None;
        }
        let share = match field.falloff {
            Falloff::Constant => 1.0,
            Falloff::Linear => 1.0 - distance / field.range?,
            Falloff::InverseSquare { radius } => (radius / distance).powi(2).min(1.0),
        };
        let direction =
            if let FieldSource::Direction { direction } = field.source { direction } else { nearest - local };
        let pull = object.pose.rotation * direction.normalize() * field.strength * share;
        match (room > 0.0, field.additive) {
            (true, true) => wind += pull,
            (true, false) => holding.push((field.priority, distance, pull)),
            _ => {}
        }
    }
    let top = holding.iter().map(|(priority, ..)| *priority).max();
    let tied = holding
        .iter()
        .filter(|(priority, ..)| Some(*priority) == top)
        .map(|(_, distance, pull)| (1.0 / (distance * distance), *pull));
    Some(
        wind + match ties {
            _ if top.is_none() => Vec3::NEG_Y,
            "Sum" => tied.map(|(_, pull)| pull).sum(),
            "Nearest" => tied.max_by(|a, b| a.0.total_cmp(&b.0))?.1,
            _ => {
                let direction: Vec3 = tied.clone().map(|(weight, pull)| pull.normalize_or_zero() * weight).sum();
                direction.normalize_or_zero() * tied.clone().map(|(weight, pull)| pull.length() * weight).sum::<f32>()
                    / tied.map(|(weight, _)| weight).sum::<f32>()
            }
        },
    )
}

fn ties() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["Sum", "Nearest", "Blend"][..])
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn it_is_finite_and_ignores_order(fields in prop::collection::vec(field(REACHES), 1..12), ties in ties(), points in prop::collection::vec(point(14.0), 40)) {
        let reversed: Vec<String> = fields.iter().rev().cloned().collect();
        let (one, other) = (game(&fields, ties, Vec3::ZERO), game(&reversed, ties, Vec3::ZERO));
        let poses: Vec<_> = one.runtime.world().fields.iter().map(|field| field.pose).collect();
        let singular = poses.iter().flat_map(|pose| [Vec3::ZERO, Vec3::Y * 1.5, Vec3::X * 3.0, Vec3::X * 2.0].map(|at| pose.transform_point(at)));
        for at in points.into_iter().chain(singular).chain([Vec3::splat(1e6)]) {
            prop_assert!(pull(&one, at).is_finite());
            prop_assert!(pull(&one, at).distance(pull(&other, at)) < 1e-5, "at {at}");
        }
    }

    #[test]
    fn it_turns_with_the_world(fields in prop::collection::vec(field(REACHES), 1..12), ties in ties(), turn in point(180.0), points in prop::collection::vec(point(14.0), 40)) {
        let (upright, turned, rotation) = (game(&fields, ties, Vec3::ZERO), game(&fields, ties, turn), frame::from_degrees(turn));
        for at in points {
            prop_assert!((rotation * pull(&upright, at)).distance(pull(&turned, rotation * at)) < 0.01, "at {at}");
        }
    }

    #[test]
    fn it_agrees_with_a_scan_even_after_fields_move(
        fields in prop::collection::vec(field(&REACHES[..6]), 1..25), ties in ties(), shift in point(6.0), points in prop::collection::vec(point(14.0), 30),
    ) {
        let mut game = game(&fields, ties, Vec3::ZERO);
        game.lua(&format!("local it = level:find('world') it.velocity = vec({}, {}, {}) * 12", shift.x, shift.y, shift.z));
        game.run(5);
        // One subject for all the points, so that each search starts from the hint of an unrelated one.
        let mut subject = Subject::default();
        for (at, expected) in points.into_iter().filter_map(|at| Some((at, scan(&game, ties, at)?))) {
            let found = game.runtime.world().fields.sample(at, &mut subject, &|_, _| Vec3::ZERO, None).total();
            // The scan's spline is 64 chords a span, each within a degree or so of the curve.
            let tolerance = if fields.concat().contains("Spline") { 0.3 } else { 0.01 };
            prop_assert!(found.distance(expected) < tolerance, "at {at}: {found} against {expected}");
        }
    }

    #[test]
    fn a_subject_that_wanders_among_many_fields_feels_what_a_newcomer_would(
        fields in prop::collection::vec(field(&REACHES[..6]), 40), ties in ties(), steps in prop::collection::vec(point(0.6), 120),
    ) {
        let fields: Vec<String> = fields.iter().enumerate().map(|(index, it)| it.replace("parent: \"world\"", &format!("name: \"f{index}\""))).collect();
        let (mut game, mut at) = (game(&fields, ties, Vec3::ZERO), Vec3::ZERO);
        let mut list = crate::gravity::Nearby::default();
        for (index, step) in steps.into_iter().enumerate() {
            at += step;
            let change = ["position = vec(1, 0, 0)", "field.range = 20", "field = nil"][index / 10 % 3];
            if index % 10 == 0 {
                game.lua(&format!("level:find('f{}').{change}", index / 10));
            }
            let world = game.runtime.world();
            let [wanderer, newcomer] = [Some(&mut list), None].map(|nearby| world.fields.sample(at, &mut Subject { nearby, ..Subject::default() }, &|_, _| Vec3::ZERO, None));
            prop_assert_eq!(wanderer, newcomer, "at {}", at);
        }
    }
}
