//! What goes into the scene.

mod art;

use super::*;
use crate::render::{Geometry, Instance, srgb};

fn instances(entities: &str) -> Vec<Instance> {
    Rig::new("", entities).view.scene.instances
}

#[test]
fn a_trigger_shows_if_it_has_a_look_or_is_small() {
    for (keys, is_shown) in [
        ("shape: Sphere(radius: 3)", false),
        ("shape: Sphere(radius: 0.3)", true),
        ("shape: Sphere(radius: 0.3), visible: false", false),
        ("shape: Sphere(radius: 3), color: \"#ff0000\"", true),
        ("shape: Sphere(radius: 3), glow: 1", true),
        ("shape: Sphere(radius: 3), opacity: 0.2", true),
        ("shape: Sphere(radius: 3), water: ()", true),
        ("shape: Sphere(radius: 3), model: (file: \"triangle.obj\")", true),
    ] {
        assert_eq!(instances(&format!("(solid: false, {keys})")).len(), usize::from(is_shown), "{keys}");
    }
}

#[test]
fn a_model_is_placed_in_its_entitys_frame() {
    let model = r#"model: (file: "triangle.obj", position: (1, 0, 0), scale: (2, 3, 4))"#;
    let drawn = instances(&format!("(position: (0, 5, 0), rotation: (0, 90, 0), shape: Sphere(radius: 1), {model})"));
    assert!(matches!(drawn[..], [Instance { geometry: Geometry::Mesh(_), .. }]));
    assert_near(drawn[0].pose.translation, Vec3::new(0.0, 5.0, -1.0), 1e-5);
    assert_eq!(drawn[0].scale, Vec3::new(2.0, 3.0, 4.0));
}

#[test]
fn a_default_colour_outlasts_other_edits() {
    let before = instances(r#"(name: "moon", shape: Sphere(radius: 1))"#);
    let after =
        instances(r#"(shape: Box(size: (1, 1, 1))), (name: "moon", position: (9, 0, 0), shape: Sphere(radius: 2))"#);
    assert_eq!(before[0].color, after[1].color);
}

#[test]
fn writes_and_reloads_show_in_the_next_frame() {
    let mut rig = Rig::new("", r#"(name: "a", shape: Sphere(radius: 1), model: (file: "triangle.obj"))"#);
    for green in [0.25, 0.5] {
        rig.lua(&format!("level:find('a').color = vec(1, {green}, 0)"));
        rig.show(1.0, [0.0; 2]);
        assert_eq!(rig.view.scene.instances[0].color, srgb(1.0, green, 0.0));
    }
    let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
    let assets = rig.runtime.world().level.assets.with_changes([("triangle.obj".into(), Ok(square[..].into()))]);
    rig.submit(Entry::Reload(Level::load(&assets, "level.ron").unwrap()));
    rig.show(1.0, [0.0; 2]);
    assert!(matches!(&rig.view.scene.instances[0].geometry, Geometry::Mesh(mesh) if mesh.triangles.len() == 2));
}

#[test]
fn motion_is_drawn_between_ticks_and_a_teleport_is_not() {
    let mut rig = Rig::new("", r#"(name: "a", shape: Sphere(radius: 1), velocity: (60, 0, 0))"#);
    rig.ticks(3);
    rig.show(0.25, [0.0; 2]);
    assert_near(rig.view.scene.instances[0].pose.translation, Vec3::X * 2.25, 1e-4);
    rig.lua("level:find('a').position = vec(0, 50, 0)");
    rig.show(0.25, [0.0; 2]);
    assert_eq!(rig.view.scene.instances[0].pose.translation, Vec3::Y * 50.0);
}

#[test]
fn a_shell_is_seen_from_the_side_that_the_player_is_on() {
    let tube = "shape: Tube(points: [(0, 0, -20), (0, 0, 20)], radius: 5)";
    for shell in ["shape: Sphere(radius: 5), hollow: true", tube] {
        for (height, is_inside) in [(0, true), (30, false)] {
            let drawn = instances(&format!("({shell}), (player: true, character: (), position: (0, {height}, 0))"));
            assert_eq!(drawn[0].inside_out, is_inside, "{shell} at {height}");
        }
    }
}

#[test]
fn the_shadow_falls_along_gravity_and_ends_just_past_the_floor() {
    let wall = "(position: (10, 0, 0), shape: Box(size: (2, 50, 50))), (player: true, character: ())";
    let shadows = Rig::new("gravity: (5, 0, 0),", wall).view.scene.drop_shadows;
    assert_near(shadows[0].down, Vec3::X, 1e-5);
    assert!((10.0..11.0).contains(&shadows[0].reach));
}

#[test]
fn the_figure_crouches_and_squashes_on_landing() {
    let mut rig = Rig::new("", FLOOR);
    let mut top_after = |entry: Option<Entry>, ticks| {
        if let Some(entry) = entry {
            rig.submit(entry);
        }
        rig.ticks(ticks);
        rig.view.scene.instances.iter().map(|part| part.pose.translation.y).fold(0.0, f32::max)
    };
    let standing = top_after(None, 30);
    assert!((1.6..2.1).contains(&standing));
    assert!((0.8..1.2).contains(&top_after(Some(Entry::Action("crouch".into(), true)), 30)));
    top_after(Some(Entry::Action("crouch".into(), false)), 30);
    top_after(Some(Entry::Action("jump".into(), true)), 30);
    assert!((0..60).map(|_| top_after(None, 1)).fold(f32::MAX, f32::min) < standing - 0.15);
    assert!((top_after(None, 60) - standing).abs() < 0.03);
}

#[test]
fn an_engaged_magnet_shows_a_sign_on_the_surface() {
    let mut rig = Rig::new("", &FLOOR.replace("character: ()", "character: (), magnet: ()"));
    rig.ticks(5);
    let rings = |rig: &Rig| {
        rig.view.scene.instances.iter().filter(|it| it.glow == 1.0).map(|it| it.pose.translation).collect::<Vec<_>>()
    };
    assert!(rings(&rig).iter().all(|it| it.length() > 0.3), "until then, only the sparks round the player glow");
    rig.submit(Entry::Action("magnet".into(), true));
    rig.ticks(1);
    assert_near(rings(&rig)[0], Vec3::ZERO, 0.1);
}
