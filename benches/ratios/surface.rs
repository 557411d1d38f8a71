//! The nearest point of a large mesh.

use crate::measure::side_by_side;
use crate::report::{Target, note, ratio, time, times};
use crate::scenes::{obj, sheet, spiral};
use glamx::Vec3;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;
use plumb::bench::Surface;
use std::f32::consts::{PI, TAU};
use std::hint::black_box;

/// As far as a magnet reaches by default, in metres.
const RAY_LENGTH: f32 = 7.0;

/// `height` above a lumpy asteroid, about 40 m across.
fn above(longitude: f32, latitude: f32, height: f32) -> Vec3 {
    let up = Vec3::new(latitude.sin() * longitude.cos(), latitude.cos(), latitude.sin() * longitude.sin());
    up * (20.0 + (up.x * 7.0).sin() * (up.y * 5.0).cos() * 1.5 + (up.z * 19.0).sin() * 0.3 + height)
}

pub fn nearest() {
    let asteroid = sheet(226, |across, along| above(across * TAU, along * PI, 0.0));
    let mut surface = Surface::new(&obj(&asteroid));
    let mesh = TriMesh::new(asteroid.0, asteroid.1).expect("it has triangles");
    // A character's centre, at a run.
    let walk: Vec<Vec3> = (0..1200).map(|tick| tick as f32 * 0.005).map(|at| above(at, 1.5 + at.sin(), 0.9)).collect();

    for (tick, point) in walk.iter().enumerate() {
        let found = surface.nearest(*point).distance(*point);
        if tick % 12 == 0 {
            let distances = mesh.triangles().map(|triangle| triangle.distance_to_local_point(*point, true));
            let truth = distances.fold(f32::MAX, f32::min);
            assert!((found - truth).abs() < 1e-5, "at {point} the surface is {truth} m away, not {found}");
        }
    }

    let directions: Vec<Vec3> = spiral(361).collect();
    let by_rays = |point: Vec3| {
        let hits = directions.iter().filter_map(|way| mesh.cast_local_ray(&Ray::new(point, *way), RAY_LENGTH, true));
        hits.fold(f32::MAX, f32::min)
    };
    let [mut first, mut second, mut third] = [(); 3].map(|()| walk.iter().copied().cycle());
    let [ours, rays, cold] = side_by_side(
        24,
        200,
        [
            &mut || _ = black_box(first.next().map(|point| surface.nearest(point))),
            &mut || _ = black_box(second.next().map(by_rays)),
            &mut || _ = black_box(third.next().map(|point| mesh.project_local_point(point, false))),
        ],
    );
    ratio("361 rays / the exact nearest point, 102,000 triangles", [rays, ours], time, Target::AtLeast(100.0));
    note(format!("parry's own query is {} faster than the rays", times(rays / cold)));
}
