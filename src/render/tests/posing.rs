//! Poses and stretches, against where geometry says that they must be.

use super::*;
use crate::geometry::mesh::{Layer, Posture};
use std::f32::consts::FRAC_1_SQRT_2;

/// The file's first clip at that time, in red.
fn posed(file: &Maker, time: f32, mut scene: Scene) -> (Scene, crate::geometry::mesh::Rig) {
    let (rig, mut posture) = (file.load().rig.unwrap(), Posture::default());
    rig.pose([Layer { clip: Some(0), time, share: 1.0 }], &mut posture);
    let deform = scene.deforms.add(Some(&posture));
    scene.instances.push(Instance { deform, ..thing(Geometry::Mesh(rig.mesh.clone()), [0.0; 3], [1.0; 3], Vec3::X) });
    (scene, rig)
}

#[test]
fn a_skin_covers_the_outline_that_its_joints_give_and_casts_that_shadow() {
    let Some(mut studio) = studio() else { return };
    let mut file = Maker::hinged_card();
    file.clip("lean", (2, "rotation"), "LINEAR", [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]]);
    // After a third of a quarter turn about the origin, the top corners have moved and the bottom ones have not.
    let turned = |x: f32| Quat::from_rotation_z(30_f32.to_radians()) * Vec3::new(x, 1.0, 0.0);
    let outline = [Vec3::new(-1.0, -1.0, 0.0), Vec3::new(1.0, -1.0, 0.0), turned(1.0), turned(-1.0)];
    let depth = |at: Vec3| {
        let edge = |i: usize| (outline[(i + 1) % 4] - outline[i]).normalize().cross(at - outline[i]).z;
        (0..4).map(edge).fold(f32::MAX, f32::min)
    };
    let samples = || (0..900).map(|at| Vec3::new((at % 30) as f32, (at / 30) as f32, 15.0) * 0.12 - 1.8);
    let samples = || samples().filter(|at| depth(*at).abs() > 0.1);

    let (mut scene, _rig) = posed(&file, 2.0 / 3.0, stage([0.0, 0.0, 4.0], Vec::new()));
    let picture = studio.shoot(&scene);
    assert!(samples().all(|at| (hue(picture.at(at)) == Some(0)) == (depth(at) > 0.0)));

    // Moved towards the sun and out of view, it leaves the same outline on a wall.
    (scene.sun.direction, scene.instances[0].pose.translation) = (Vec3::NEG_Z, Vec3::Z * 9.0);
    scene.instances.push(thing(Geometry::Box, [0.0, 0.0, -0.5], [9.0, 9.0, 1.0], GREY));
    let picture = studio.shoot(&scene);
    let lit = picture.brightness(Vec3::new(2.2, 0.0, 0.0));
    assert!(samples().all(|at| (picture.brightness(at) < 0.85 * lit) == (depth(at) > 0.0)));
}

#[test]
fn a_morph_target_carries_a_mesh_into_view_from_far_outside_it() {
    let Some(mut studio) = studio() else { return };
    let mut file = Maker::card();
    let offsets = file.floats([[80.0, 0.0, 0.0]; 4]);
    file.primitive()["targets"] = serde_json::json!([{}, {}, {}, {}, {}, {"POSITION": offsets}]);
    file.clip("slide", (0, "weights"), "LINEAR", std::array::from_fn::<_, 12, _>(|key| [f32::from(key == 11)]));
    let (mut scene, _rig) = posed(&file, 1.0, stage([0.0, 0.0, 4.0], Vec::new()));
    scene.instances[0].pose.translation.x = -39.0;
    let picture = studio.shoot(&scene);
    assert_eq!([-0.1, 0.1, 1.9, 2.1].map(|x| hue(picture.at(Vec3::X * x))), [None, Some(0), Some(0), None]);
}

#[test]
fn a_stretch_is_along_the_world_s_axes_however_the_shape_is_turned() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 6.0], vec![thing(Geometry::Box, [0.0; 3], [2.0, 2.0, 0.01], Vec3::X)]);
    let deform = scene.deforms.add(None).unwrap();
    scene.deforms.stretch(deform, glamx::Mat3::from_diagonal(Vec3::new(2.0, 0.5, 1.0)));
    (scene.instances[0].deform, scene.instances[0].pose.rotation) =
        (Some(deform), Quat::from_rotation_z(45_f32.to_radians()));
    let picture = studio.shoot(&scene);
    // A diamond that reaches 2.83 m across and 0.71 m up.
    let covers =
        [[2.5, 0.0], [0.0, 0.6], [0.0, 0.8], [1.6, 0.45]].map(|[x, y]| hue(picture.at(Vec3::new(x, y, 0.0))).is_some());
    assert_eq!(covers, [true, true, false, false]);
}
