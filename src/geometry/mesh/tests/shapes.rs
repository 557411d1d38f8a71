//! Tessellated shapes against their formulae.

use super::*;
use crate::geometry::{Shape, Spline};
use std::f32::consts::{PI, TAU};

fn assert_closed_and_outward(mesh: &Mesh) {
    assert_sound(mesh);
    let bits = |point: Vec3| point.to_array().map(f32::to_bits);
    let edges = corners(mesh).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).map(|(a, b)| (bits(a), bits(b)));
    let mut forward: Vec<_> = edges.collect();
    let mut backward: Vec<_> = forward.iter().map(|&(a, b)| (b, a)).collect();
    forward.sort_unstable();
    backward.sort_unstable();
    assert!(forward == backward, "an edge has a face on one side only");
    for (triangle, area) in mesh.triangles.iter().zip(areas(mesh)) {
        assert!(triangle.iter().all(|corner| mesh.normals[*corner as usize].dot(area.normalize()) > 0.9));
    }
}

#[test]
fn shapes_are_closed_and_hold_their_volume() {
    let ball = 4.0 / 3.0 * PI * 8.0;
    let tube = |points: Vec<Vec3>| Shape::Tube { points, radius: 2.0, closed: false };
    for (shape, volume) in [
        (Shape::Sphere { radius: 2.0 }, ball),
        (Shape::Box { size: Vec3::new(1.0, 2.0, 3.0) }, 6.0),
        (Shape::Capsule { radius: 2.0, height: 7.0 }, ball + PI * 12.0),
        (Shape::Capsule { radius: 2.0, height: 4.0 }, ball),
        (Shape::Cylinder { radius: 2.0, height: 3.0 }, PI * 12.0),
        (Shape::Cone { radius: 2.0, height: 3.0 }, PI * 4.0),
        (Shape::Torus { radius: 5.0, tube_radius: 2.0 }, TAU * 5.0 * PI * 4.0),
        (Shape::Torus { radius: 2.0, tube_radius: 2.0 }, TAU * 2.0 * PI * 4.0),
        (tube(vec![Vec3::ZERO, Vec3::new(1.0, 2.0, 2.0)]), ball + PI * 12.0),
        (tube(vec![Vec3::ONE]), ball),
    ] {
        let mesh = Mesh::of_shape(&shape);
        assert_closed_and_outward(&mesh);
        let found: f32 = corners(&mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        let area: f32 = areas(&mesh).map(Vec3::length).sum();
        assert!((volume - found).abs() < area * 0.01, "{shape:?} holds {found}, not {volume}");
    }
}

#[test]
fn a_sphere_strays_by_a_centimetre_at_most() {
    for radius in [0.1, 1.0, 12.0, 60.0] {
        let mesh = Mesh::of_shape(&Shape::Sphere { radius });
        assert!(mesh.positions.iter().all(|position| (position.length() / radius - 1.0).abs() < 1e-5));
        assert!(corners(&mesh).all(|[a, _, c]| radius - a.midpoint(c).length() < 0.0101));
    }
}

#[test]
fn a_knotted_tube_follows_its_spline_with_no_twisted_seam() {
    let knot = |t: f32| {
        let [(sin, cos), (sin2, cos2)] = [libm::sincosf(t), libm::sincosf(2.0 * t)];
        Vec3::new(sin + 2.0 * sin2, cos - 2.0 * cos2, -libm::sinf(3.0 * t)) * 4.0
    };
    let points: Vec<Vec3> = (0..18).map(|step| knot(TAU * step as f32 / 18.0)).collect();
    for closed in [false, true] {
        let spline = Spline::new(&points, closed);
        let mesh = Mesh::of_shape(&Shape::Tube { points: points.clone(), radius: 0.8, closed });
        assert_closed_and_outward(&mesh);
        for middle in corners(&mesh).map(|[a, b, c]| (a + b + c) / 3.0) {
            assert!((spline.nearest(middle).distance(middle) - 0.8).abs() < 0.0125);
        }
    }
}
