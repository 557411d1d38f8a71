//! Poses, against the formulae of the glTF specification.

use super::*;
use crate::geometry::mesh::Rig;
use std::f32::consts::FRAC_1_SQRT_2;

/// Where the card's top right corner goes, which is (1, 1, 0) at rest.
fn corner(rig: &Rig, layers: &[(usize, f32, f32)]) -> Vec3 {
    let mut posture = Posture::default();
    rig.pose(layers.iter().map(|&(clip, time, share)| Layer { clip: Some(clip), time, share }), &mut posture);
    let at = rig.mesh.positions.iter().position(|position| *position == Vec3::new(1.0, 1.0, 0.0)).unwrap();
    let detail = rig.mesh.details[at];
    let morphs = &rig.mesh.morphs[detail.morphs[0] as usize..detail.morphs[1] as usize];
    let offset: Vec3 = morphs.iter().map(|morph| morph.position * posture.weights[morph.weight as usize]).sum();
    let moved = posture.bones[usize::from(detail.bones[0])].transform_point3(rig.mesh.positions[at] + offset);
    assert!(crate::geometry::BoundingVolume::loosened(&posture.bounds.unwrap(), 1e-4).contains_local_point(moved));
    moved
}

#[track_caller]
fn assert_at(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 1e-4), "{actual} is not {expected:?}");
}

#[test]
fn each_interpolation_follows_its_formula() {
    let mut file = Maker::card();
    let along_z = |z: f32| [0.0, 0.0, z];
    file.clip("step", (0, "translation"), "STEP", [1.0, 5.0].map(along_z));
    file.clip("line", (0, "translation"), "LINEAR", [1.0, 5.0].map(along_z));
    // z = t³ - t + 1, whose slope is -1 at the start and 11 at the end.
    file.clip("cubic", (0, "translation"), "CUBICSPLINE", [99.0, 1.0, -1.0, 11.0, 7.0, 99.0].map(along_z));
    let rig = file.load().rig.unwrap();
    for (time, heights) in [(0.0, [1.0; 3]), (0.5, [1.0, 2.0, 0.625]), (1.5, [1.0, 4.0, 2.875]), (9.0, [5.0, 5.0, 7.0])]
    {
        for (clip, z) in heights.into_iter().enumerate() {
            assert_at(corner(&rig, &[(clip, time, 1.0)]), [1.0, 1.0, z]);
        }
    }
    assert_eq!(rig.clips[0].seconds, 2.0);
}

#[test]
fn a_joint_turns_at_a_steady_pace_the_short_way_round_and_blends() {
    let mut file = Maker::hinged_card();
    let rest = [0.0, 0.0, 0.0, 1.0];
    file.clip("bow", (2, "rotation"), "LINEAR", [rest, [-FRAC_1_SQRT_2, 0.0, 0.0, -FRAC_1_SQRT_2]]);
    file.clip("rise", (1, "translation"), "STEP", [[0.0, 3.0, 0.0]; 2]);
    let rig = file.load().rig.unwrap();
    let (sin, cos) = libm::sincosf(22.5_f32.to_radians());
    assert_at(corner(&rig, &[(0, 0.5, 1.0)]), [1.0, cos, sin]);
    assert_at(corner(&rig, &[(0, 2.0, 1.0), (1, 0.0, 0.5)]), [1.0, 2.0 + FRAC_1_SQRT_2, FRAC_1_SQRT_2]);
}

#[test]
fn morph_weights_and_scales_are_animated_and_what_starts_as_nothing_is_kept() {
    let mut file = Maker::card();
    let offsets = file.floats([[0.0, 0.0, 4.0]; 4]);
    file.primitive()["targets"] = serde_json::json!([{}, {"POSITION": offsets}]);
    file.clip("", (0, "weights"), "LINEAR", [[9.0], [0.0], [9.0], [1.0]]);
    assert_at(corner(&file.load().rig.unwrap(), &[(0, 0.5, 1.0)]), [1.0, 1.0, 1.0]);

    file.0["nodes"][0]["scale"] = serde_json::json!([0, 0, 0]);
    file.clip("grow", (0, "scale"), "LINEAR", [[0.0; 3], [4.0; 3]]);
    let rig = file.load().rig.unwrap();
    assert_at(corner(&rig, &[(1, 1.0, 1.0)]), [2.0, 2.0, 0.0]);
    assert_eq!(Rig::find_clip(Some(&rig), "1"), Ok(0));
    assert_eq!(Rig::find_clip(Some(&rig), "gorw").unwrap_err().hint, "did you mean `grow`?");
}
