//! Ramps, stairs and cuts, against what their shapes' own distances say.

use super::*;
use crate::geometry::frame;
use crate::tests::point;
use proptest::prelude::*;

/// How far triangles may lie from the surface that they stand for, twice over.
const FACETS: f32 = 0.025;

fn solid(shape: Shape) -> Arc<Geometry> {
    Arc::new(Geometry::new(&shape, None, Build::Scenery).unwrap())
}

fn block(x: f32, y: f32, z: f32) -> Arc<Geometry> {
    solid(Shape::Box { size: Vec3::new(x, y, z) })
}

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::from_translation(Vec3::new(x, y, z))
}

fn triangles(geometry: &Geometry) -> Vec<[Vec3; 3]> {
    geometry.cut.as_ref().unwrap().faces().map(|face| face.corners).collect()
}

fn volume(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| f64::from(a.dot(b.cross(*c)))).sum::<f64>() as f32 / 6.0
}

/// 1 inside a closed surface and 0 outside. A hole makes it a fraction.
fn winding_number(triangles: &[[Vec3; 3]], point: Vec3) -> f64 {
    let solid_angle = |corners: &[Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| (corner - point).as_dvec3().normalize());
        2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.iter().map(solid_angle).sum::<f64>() / (4.0 * std::f64::consts::PI)
}

/// Sizes and places are often whole half metres, so that faces coincide.
fn shape(scale: f32) -> impl Strategy<Value = Shape> {
    (0..9, [2..6u8, 2..6, 2..6]).prop_map(move |(kind, halves)| {
        let size = Vec3::from(halves.map(f32::from)) * 0.5 * scale;
        let (radius, height) = (size.x / 2.0, size.y);
        match kind {
            0 => Shape::Sphere { radius },
            1 => Shape::Ramp { size },
            2 => Shape::Stairs { size, steps: halves[0].into() },
            3 => Shape::Capsule { radius, height: height + size.x },
            4 => Shape::Cylinder { radius, height },
            5 => Shape::Cone { radius, height },
            6 => Shape::Torus { radius: size.x * 0.6, tube_radius: size.x * 0.25 },
            7 => Shape::Tube { points: vec![-size, Vec3::X * scale, size], radius: 0.4 * scale, closed: false },
            _ => Shape::Box { size },
        }
    })
}

fn cutter() -> impl Strategy<Value = (Pose, Shape)> {
    (point(2.0), point(180.0), any::<bool>(), shape(1.0)).prop_map(|(place, degrees, is_square, shape)| {
        let (place, degrees) =
            if is_square { ((place * 4.0).round() / 4.0, (degrees / 90.0).round() * 90.0) } else { (place, degrees) };
        (Pose::from_parts(place, frame::from_degrees(degrees)), shape)
    })
}

fn built(cutters: &[(Pose, Shape)]) -> Vec<Part> {
    cutters.iter().map(|(pose, shape)| (*pose, solid(shape.clone()))).collect()
}

proptest! {
    #![proptest_config(crate::tests::seeded(32))]

    #[test]
    fn a_cut_shape_is_what_the_distances_of_its_parts_say(
        whole in shape(2.0),
        cutters in prop::collection::vec(cutter(), 1..5),
        points in prop::collection::vec(point(3.0), 24),
    ) {
        let (whole, cutters) = (solid(whole), built(&cutters));
        // Exact in its sign, and never more than the true distance.
        let bound = |point: Vec3| {
            let depths = cutters.iter().map(|(pose, it)| -it.signed_distance(pose.inverse_transform_point(point)));
            depths.fold(whole.signed_distance(point), f32::max)
        };
        let Some(left) = whole.without(cutters.clone()).unwrap() else {
            prop_assert!(points.iter().all(|point| bound(*point) > -FACETS));
            return Ok(());
        };
        let surface = triangles(&left);
        for corner in surface.as_flattened().iter().step_by(23) {
            prop_assert!(bound(*corner).abs() < FACETS, "{corner} is {} off the surface", bound(*corner));
        }
        for point in points.into_iter().filter(|point| bound(*point).abs() > FACETS) {
            let (is_inside, gap) = (bound(point) < 0.0, left.nearest(point, &mut 0));
            prop_assert!((winding_number(&surface, point) - f64::from(is_inside)).abs() < 1e-3);
            prop_assert_eq!((left.contains(point), gap.distance < 0.0), (is_inside, is_inside));
            prop_assert!(gap.distance.abs() > bound(point).abs() - FACETS && bound(gap.point).abs() < FACETS);
            prop_assert!((gap.point + gap.normal * gap.distance).distance(point) < 1e-3);
            let scanned = surface.iter().map(|it| Piece::Triangle(*it).gap_to_point(point).distance).fold(f32::MAX, f32::min);
            prop_assert!(gap.distance.abs() < scanned + FACETS);

            let mut nearest_piece = f32::MAX;
            left.pieces(&Aabb::from_half_extents(point, Vec3::splat(scanned + FACETS)), |piece| {
                nearest_piece = nearest_piece.min(piece.gap_to_point(point).distance);
            });
            prop_assert!(is_inside || (nearest_piece - scanned).abs() < FACETS, "{nearest_piece} against {scanned}");
        }
    }

    #[test]
    fn the_triangles_do_not_depend_on_what_was_cut_before(
        whole in shape(2.0),
        cutters in prop::collection::vec(cutter(), 2..5),
        by in point(1.0),
    ) {
        let (used, mut parts) = (solid(whole.clone()), built(&cutters));
        parts[0].0.translation += by;
        let _kept = used.without(parts.clone());
        parts[0].0 = cutters[0].0;
        let [again, fresh] = [used.without(parts), solid(whole).without(built(&cutters))];
        prop_assert!(again.unwrap().map(|it| triangles(&it)) == fresh.unwrap().map(|it| triangles(&it)));
    }

    #[test]
    fn ramps_and_stairs_are_as_far_as_their_triangles(size in point(3.0), steps in 0..6u32, from in point(2.5)) {
        let size = size.abs() + 0.5;
        let shape = if steps == 0 { Shape::Ramp { size } } else { Shape::Stairs { size, steps } };
        let mesh = Mesh::of_shape(&shape);
        let surface: Vec<[Vec3; 3]> = mesh.triangles.iter().map(|it| it.map(|at| mesh.positions[at as usize])).collect();
        let share = if steps == 0 { 0.5 } else { (steps + 1) as f32 / (2 * steps) as f32 };
        prop_assert!((volume(&surface) - size.element_product() * share).abs() < 1e-4);
        let scanned = surface.iter().map(|it| Piece::Triangle(*it).gap_to_point(from).distance).fold(f32::MAX, f32::min);
        let sign = if winding_number(&surface, from) > 0.5 { -1.0 } else { 1.0 };
        prop_assert!((solid(shape).signed_distance(from) - scanned * sign).abs() < 1e-4);
    }
}

#[test]
fn faces_that_coincide_leave_no_film() {
    // None of these tenths is exact in binary. Two cutters meet each other, and both faces and the foot of the wall.
    let halves = [at(-0.3, -0.9, 0.0), at(0.3, -0.9, 0.0)].map(|pose| (pose, block(0.6, 2.2, 0.3)));
    let wall = block(20.0, 4.0, 0.3).without(halves.into()).unwrap().unwrap();
    let doorway = Aabb::new(Vec3::new(-0.599, -2.1, -1.0), Vec3::new(0.599, 0.199, 1.0));
    let middles = triangles(&wall).into_iter().map(|[a, b, c]| (a + b + c) / 3.0);
    assert_eq!(middles.filter(|middle| doorway.contains_local_point(*middle)).count(), 0);
    assert!((volume(&triangles(&wall)) - (80.0 - 1.2 * 2.2) * 0.3).abs() < 1e-3);
    assert!(block(0.3, 0.7, 1.1).without(vec![(Pose::IDENTITY, block(0.3, 0.7, 1.1))]).unwrap().is_none());
}

#[test]
fn a_planet_stays_exact_away_from_its_crater_and_in_it() {
    let crater = (at(0.0, 11.0, 0.0), solid(Shape::Sphere { radius: 4.0 }));
    let planet = solid(Shape::Sphere { radius: 10.0 }).without(vec![crater]).unwrap().unwrap();
    let mut pieces = Vec::new();
    planet.pieces(&Aabb::from_half_extents(Vec3::X * 11.0, Vec3::splat(1.5)), |piece| pieces.push(piece));
    assert!(matches!(pieces[..], [Piece::Round { radius: 10.0, .. }]));
    let gap = planet.nearest(Vec3::new(2.0, 9.0, 0.0), &mut 0);
    assert!(gap.normal.distance(Vec3::new(-1.0, 1.0, 0.0).normalize()) < 1e-6);
    assert!((gap.distance - (4.0 - 8f32.sqrt())).abs() < 1e-6);
}

#[test]
fn a_cut_body_has_the_mass_of_what_is_left() {
    let whole = Arc::new(Geometry::new(&Shape::Box { size: Vec3::splat(2.0) }, None, Build::Body).unwrap());
    let cup = whole.without(vec![(at(0.0, 0.5, 0.0), block(1.0, 1.0, 1.0))]).unwrap().unwrap();
    assert!((cup.collider.mass_properties(1.0).mass() - 7.0).abs() < 0.01);
    assert!(cup.centre.distance(Vec3::Y * (-0.5 / 7.0)) < 0.002);
}

#[test]
fn a_cut_in_a_shell_is_a_hole_with_no_walls() {
    let shell = Arc::new(Geometry::new(&Shape::Box { size: Vec3::splat(4.0) }, None, Build::Hollow).unwrap());
    let left = shell.without(vec![(at(2.0, 0.0, 0.0), block(1.0, 1.0, 1.0))]).unwrap().unwrap();
    let area: f32 = triangles(&left).iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert!((area - 95.0).abs() < 1e-3);
}

/// Every platform must make these very triangles, or a recording would play differently on it.
#[test]
fn the_triangles_are_the_same_on_every_platform() {
    let turned = Pose::from_parts(Vec3::new(0.3, 1.1, -0.7), frame::from_degrees(Vec3::new(20.0, 30.0, 70.0)));
    let tunnel = (turned, solid(Shape::Cylinder { radius: 1.0, height: 9.0 }));
    let cutters =
        vec![tunnel, (at(0.0, 3.0, 0.0), solid(Shape::Sphere { radius: 1.7 })), (turned, block(3.0, 1.0, 2.5))];
    let left = solid(Shape::Sphere { radius: 3.0 }).without(cutters).unwrap().unwrap();
    let mut digest = crate::digest::Digest::default();
    for corner in triangles(&left).as_flattened() {
        digest.vector(*corner);
    }
    assert_eq!(digest.finish(), 6_281_613_174_460_099_799);
}

#[test]
fn a_heap_of_solids_cuts_as_one_and_a_mesh_that_is_inside_out_is_not_closed() {
    use crate::geometry::boolean::{Closed, faces};
    let cube = |size: f32| Mesh::of_shape(&Shape::Box { size: Vec3::splat(size) });
    let (mut heap, Mesh { positions, triangles, .. }) = (cube(2.0), cube(2.0));
    heap.triangles.extend(triangles.iter().map(|it| it.map(|at| at + positions.len() as u32)));
    heap.positions.extend(positions.iter().map(|at| *at + Vec3::ONE));
    let cutter = (Pose::IDENTITY, Arc::new(Closed::new(heap).unwrap()));
    let left = Closed::new(cube(6.0)).unwrap().without(&[cutter], true);
    assert!((volume(&faces(&left).map(|it| it.corners).collect::<Vec<_>>()) - (216.0 - 15.0)).abs() < 0.01);

    let mut inside_out = cube(2.0);
    inside_out.triangles.iter_mut().for_each(|it| it.swap(0, 1));
    assert!(Closed::new(inside_out).is_none());
}
