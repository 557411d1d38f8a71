//! What is drawn of joints, and of a magnet's window.

use super::*;
use crate::render::Geometry;

fn places(rig: &Rig, is_it: fn(&Geometry) -> bool) -> Vec<Vec3> {
    rig.view.scene.instances.iter().filter(|it| is_it(&it.geometry)).map(|it| it.pose.translation).collect()
}

fn hung(joint: &str) -> Rig {
    let body = "shape: Box(size: (1, 1, 1)), body: (), position: (4, 0, 0)";
    Rig::new("", &format!(r#"(name: "bob", {body}, joints: {{ "j": {joint} }})"#))
}

#[test]
fn a_rope_is_straight_when_taut_and_sags_when_slack() {
    let is_strand = |it: &Geometry| matches!(it, Geometry::Capsule);
    assert_eq!(places(&hung("Rope()"), is_strand), [Vec3::X * 2.0]);
    assert_eq!(places(&hung("Rope(visible: false)"), is_strand), []);
    let rig = hung("Rope(length: 4.5)");
    let strands = rig.view.scene.instances.iter().filter(|it| is_strand(&it.geometry));
    assert!((strands.map(|it| it.scale.y - it.scale.x).sum::<f32>() - 4.5).abs() < 0.1);
    assert!(places(&rig, is_strand).iter().all(|place| place.y < 0.0));
}

#[test]
fn a_spring_coils_round_its_line() {
    let coil = places(&hung("Spring()"), |it| matches!(it, Geometry::Capsule));
    assert!(coil.iter().all(|place| (0.0..4.0).contains(&place.x) && place.with_x(0.0).length() < 0.2));
    assert!(coil.iter().any(|place| place.y > 0.1) && coil.iter().any(|place| place.z < -0.1));
}

#[test]
fn the_overlays_mark_every_kind_where_it_grips() {
    for kind in ["Hinge", "Slider", "Ball", "Fixed", "Rope", "Spring"] {
        let mut rig = hung(&format!("{kind}(at: (0, 30, 0))"));
        rig.view.overlays.is_on = true;
        rig.show(1.0, [0.0; 2]);
        let at_grip =
            rig.view.scene.lines.iter().filter(|it| it.on_top && it.from.distance(Vec3::new(4.0, 30.0, 0.0)) < 1.0);
        assert!(at_grip.count() > 2, "{kind}");
    }
}

#[test]
fn a_magnet_s_sparks_go_out_as_its_window_closes() {
    let ball = r#"(position: (0, -0.5, 0), shape: Box(size: (9, 1, 9))),
        (name: "ball", position: (0, 0.5, 0), shape: Sphere(radius: 0.5), body: (), player: true, magnet: (window: 1))"#;
    let mut rig = Rig::new("", ball);
    let mut sparks_after = |ticks, line: &str| {
        rig.lua(line);
        rig.ticks(ticks);
        places(&rig, |it| matches!(it, Geometry::Sphere)).len() - 1
    };
    assert_eq!(sparks_after(10, "print()"), 16);
    assert_eq!(sparks_after(32, "level.player.velocity = vec(0, 20, 0)"), 8);
    assert_eq!(sparks_after(40, "print()"), 0);
}
