//! Where the camera is, from geometry.

use super::*;
use crate::geometry::{Quat, frame};
use crate::view::camera::{Free, Gimbal};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Level with the player's centre, and 10 m behind.
const LEVEL_CAMERA: &str = "camera: (distance: 10, pitch: 0, height: 0),";

fn degrees_between(a: Quat, b: Quat) -> f32 {
    frame::scaled_axis(a * b.inverse()).length().to_degrees()
}

#[test]
fn it_rests_where_the_level_says() {
    let mut rig = Rig::new("camera: (distance: 10, pitch: 30, height: 2, fov: 45),", FLOOR);
    let camera = rig.ticks(60);
    assert_near(camera.position - rig.position("hero"), Vec3::new(0.0, 2.0 + 5.0, 75f32.sqrt()), 0.01);
    assert_near(camera.rotation * Vec3::NEG_Z, Vec3::new(0.0, -0.5, -0.75f32.sqrt()), 1e-4);
    assert_eq!(camera.fov, 45.0);
}

#[test]
fn a_lap_over_both_poles_neither_rolls_nor_jerks() {
    let planet = r#"(shape: Sphere(radius: 6), field: (source: Point)),
        (name: "hero", player: true, character: (), position: (0, 6.9, 0))"#;
    let mut rig = Rig::new("", planet);
    rig.submit(Entry::Stick([0.0, 1.0]));
    let (mut last, mut lowest) = (rig.ticks(0), f32::MAX);
    for _ in 0..480 {
        let camera = rig.ticks(1);
        assert_near(camera.rotation * Vec3::X, Vec3::X, 0.01);
        // Up itself turns by 6 m/s over 6.9 m, which is 0.83° a tick.
        assert!(degrees_between(camera.rotation, last.rotation) < 1.1);
        let up = rig.position("hero").normalize();
        assert!((camera.rotation * Vec3::NEG_Z).dot(up) < -0.2, "it has sunk behind the horizon");
        (last, lowest) = (camera, lowest.min(up.y));
    }
    assert!(lowest < -0.99);
}

#[test]
fn it_eases_through_an_exact_reversal_of_gravity() {
    let mut rig = Rig::new("", &format!("{FLOOR} (position: (0, 12, 0), shape: Box(size: (200, 1, 200)))"));
    rig.lua("level.gravity = vec(0, 9.81, 0)");
    let mut last = rig.ticks(0);
    for tick in 0..240 {
        let camera = rig.ticks(1);
        // The player turns over at 9° a tick, from the first.
        assert!(degrees_between(camera.rotation, last.rotation) < if tick == 0 { 1.0 } else { 7.5 });
        last = camera;
    }
    let (sin, cos) = 22f32.to_radians().sin_cos();
    assert!(((last.rotation * Vec3::Y).y + cos).abs() < 0.01 && ((last.rotation * Vec3::NEG_Z).y - sin).abs() < 0.01);
}

#[test]
fn a_wall_brings_it_in_at_once_and_it_draws_back_slowly() {
    let mut rig = Rig::new(
        LEVEL_CAMERA,
        &format!(r#"{FLOOR} (name: "wall", position: (0, 0, 50), shape: Box(size: (9, 9, 1)))"#),
    );
    rig.lua("level:find('wall').position = vec(0, 0, 4.5)");
    assert!((3.6..3.8).contains(&rig.ticks(1).position.z));
    rig.lua("level:find('wall').visible = false");
    assert!(rig.ticks(1).position.z < 4.2);
    assert!(rig.ticks(240).position.z > 9.99);
}

#[test]
fn backed_against_a_wall_it_rises_over_the_head_without_a_jump() {
    let mut rig = Rig::new("", &format!("{FLOOR} (position: (0, 0, 12.5), shape: Box(size: (90, 90, 1)))"));
    rig.submit(Entry::Stick([0.0, -0.5]));
    let mut last = rig.ticks(0);
    for _ in 0..300 {
        let camera = rig.ticks(1);
        assert!(camera.position.distance(rig.position("hero")) > 2.0 && camera.position.z < 11.8);
        assert!(degrees_between(camera.rotation, last.rotation) < 4.0);
        last = camera;
    }
    assert!(rig.position("hero").z > 11.58 && (last.rotation * Vec3::X).x > 0.999);
    rig.submit(Entry::Stick([0.0, 1.0]));
    assert_near(rig.ticks(300).rotation * Vec3::NEG_Z, Vec3::new(0.0, -0.3746, -0.9272), 0.01);
}

#[test]
fn in_a_closet_it_looks_in_from_outside() {
    let closet = r#"(shape: Box(size: (1.2, 2.2, 1.2)), hollow: true), (name: "hero", player: true, character: ())"#;
    let mut rig = Rig::new("", closet);
    assert!(rig.ticks(60).position.distance(rig.position("hero")) > 2.0);
}

#[test]
fn between_planets_it_keeps_the_landing_in_view() {
    for (gap, jump_speed, aside) in [(4.0, 10, 0.0), (14.0, 18, 0.0), (8.0, 14, 4.0), (8.0, 14, -4.0)] {
        let centre = Vec3::new(0.0, 9.0 + gap + 6.0, aside);
        let planets = format!(
            r#"(shape: Sphere(radius: 9), field: (source: Surface, strength: 18)),
            (position: (0, {}, {aside}), shape: Sphere(radius: 6), field: (source: Surface, strength: 18)),
            (name: "hero", player: true, character: (jump_speed: {jump_speed}), position: (0, 9.9, 0))"#,
            centre.y
        );
        let mut rig = Rig::new("gravity: (0, 0, 0), ties: Nearest,", &planets);
        rig.submit(Entry::Action("jump".into(), true));
        let mut flight = vec![rig.ticks(1)];
        while rig.position("hero").distance(centre) > 6.92 {
            flight.push(rig.ticks(1));
            assert!(flight.len() < 300);
        }
        let normal = (rig.position("hero") - centre).normalize();
        for camera in &flight[flight.len() / 2..] {
            let to_landing = (centre + normal * 6.0 - camera.position).normalize();
            assert!(frame::angle_between(to_landing, camera.rotation * Vec3::NEG_Z).to_degrees() < 30.0, "{gap}");
        }
        // The shortest hop takes a third of a second, which is less than the camera's ease.
        let over_horizon = (flight[flight.len() - 1].position - centre).dot(normal) - 6.0;
        assert!(over_horizon > 0.0 || gap == 4.0, "across {gap} m, the landing is beyond the horizon");
        flight.extend((0..180).map(|_| rig.ticks(1)));
        assert!(flight.windows(2).all(|pair| degrees_between(pair[0].rotation, pair[1].rotation) < 8.0));
        let up = (rig.position("hero") - centre).normalize();
        let pitch = (flight[flight.len() - 1].rotation * Vec3::Z).dot(up).asin().to_degrees();
        assert!((pitch - 22.0).abs() < 0.1, "it has come back only to {pitch}°");
    }
}

#[test]
fn a_jump_that_stays_in_its_field_does_not_turn_it() {
    let mut rig = Rig::new("", &format!("{FLOOR} (position: (0, 0, -8), shape: Box(size: (9, 2, 9)))"));
    let start = rig.ticks(5);
    rig.submit(Entry::Stick([0.0, 1.0]));
    rig.submit(Entry::Action("jump".into(), true));
    for _ in 0..90 {
        assert!(degrees_between(rig.ticks(1).rotation, start.rotation) < 0.01);
    }
}

#[test]
fn it_cuts_on_a_teleport_a_rewind_and_a_restart() {
    let mut rig = Rig::new(LEVEL_CAMERA, &format!("{FLOOR} (position: (50, 0, 4.5), shape: Box(size: (9, 9, 1)))"));
    let (start, snapshot) = (rig.ticks(5), rig.runtime.snapshot());
    let go_to = |rig: &mut Rig, x: f32| {
        rig.lua(&format!("level.player.position = vec({x}, 0.91, 0)"));
        rig.ticks(1).position
    };
    assert!(go_to(&mut rig, 50.0).z < 4.0);
    assert_near(go_to(&mut rig, 20.0), start.position + Vec3::X * 20.0, 0.02);

    go_to(&mut rig, 50.0);
    rig.runtime.restore(&snapshot);
    assert_near(rig.show(1.0, [0.0; 2]).position, start.position, 0.02);

    rig.lua("level.gravity = vec(9, 0, 0)");
    rig.ticks(30);
    rig.lua("level:restart()");
    assert!(degrees_between(rig.ticks(1).rotation, start.rotation) < 0.01);
}

#[test]
fn a_look_shows_before_its_tick_and_only_once() {
    let mut rig = Rig::new(LEVEL_CAMERA, FLOOR);
    let early = rig.show(0.5, [90.0, -30.0]);
    assert_near(early.rotation * Vec3::NEG_Z, Vec3::new(0.75f32.sqrt(), -0.5, 0.0), 1e-4);
    rig.submit(Entry::Look([90.0, -30.0]));
    rig.view.director.looked([90.0, -30.0]);
    rig.runtime.tick();
    for alpha in [0.0, 0.5, 1.0] {
        assert!(degrees_between(rig.show(alpha, [0.0; 2]).rotation, early.rotation) < 0.01);
    }
}

#[test]
fn a_script_takes_it_over_and_gives_it_back_with_no_jump() {
    let mut rig = Rig::new(LEVEL_CAMERA, &format!(r#"{FLOOR} (name: "crane", position: (20, 0.91, 0))"#));
    let start = rig.ticks(5);
    let glide = |rig: &mut Rig| {
        (0..90).fold(rig.ticks(0), |last, _| {
            let camera = rig.ticks(1);
            assert!(
                camera.position.distance(last.position) < 0.6 && degrees_between(camera.rotation, last.rotation) < 2.5
            );
            camera
        })
    };
    rig.lua("level.camera.from = level:find('crane'); level.camera.look_at = level.player");
    let taken = glide(&mut rig);
    assert_near(taken.position, rig.position("crane"), 1e-4);
    assert_near(taken.rotation * Vec3::NEG_Z, Vec3::NEG_X, 0.01);
    rig.lua("level:find('crane'):despawn()");
    assert_near(glide(&mut rig).position, start.position, 0.01);
}

#[test]
fn with_no_player_it_frames_all_that_is_drawn() {
    let balls = r#"(name: "a", position: (900, 0, 0), shape: Sphere(radius: 5)),
        (name: "b", position: (1000, 40, 0), shape: Sphere(radius: 5)),
        (shape: Sphere(radius: 9000), solid: false)"#;
    let mut rig = Rig::new("", balls);
    let camera = rig.ticks(0);
    let on_screen = |name| {
        let seen = camera.rotation.inverse() * (rig.position(name) - camera.position);
        seen.truncate() / -seen.z / 30f32.to_radians().tan() / glamx::Vec2::new(2.0, 1.0)
    };
    let (a, b) = (on_screen("a"), on_screen("b"));
    assert!(a.abs().max(b.abs()).max_element() < 1.0 && a.distance(b) > 1.0, "{a} {b}");

    let direction = crate::view::camera::direction_through(&camera, [0.5 + 0.5 * a.x, 0.5 - 0.5 * a.y], 2.0);
    assert_near(direction, (rig.position("a") - camera.position).normalize(), 1e-4);
}

#[test]
fn a_model_is_framed_by_its_own_size() {
    let rig = Rig::new("", r#"(position: (5, 0, 0), model: (file: "triangle.obj", scale: (-40, 20, 1)))"#);
    let bounds = crate::view::camera::bounds(&rig.runtime.world());
    assert_near(bounds.mins, Vec3::new(-35.5, -0.5, -0.5), 1e-4);
    assert_near(bounds.maxs, Vec3::new(5.5, 20.5, 0.5), 1e-4);
}

#[test]
fn the_free_camera_flies_where_it_looks_and_never_tips_over() {
    let mut free = Free::new(Camera::default());
    free.fly(Vec3::Z, [90.0, 0.0], 0.1);
    assert_near(free.camera.position.normalize(), Vec3::X, 1e-4);
    free.fly(Vec3::ZERO, [0.0, 500.0], 0.1);
    assert!((free.camera.rotation * Vec3::NEG_Z).y > 0.999 && (free.camera.rotation * Vec3::Y).y > 0.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn its_up_comes_to_any_up_without_a_snap(ups in prop::collection::vec([-1..=1, -1..=1, -1..=1], 1..6), ease in 0.2f32..1.0) {
        let (mut gimbal, mut up, mut heading) = (Gimbal::new(Vec3::Y, Vec3::NEG_Z), Vec3::Y, Vec3::NEG_Z);
        let mut last = gimbal.frame(heading);
        let ups = ups.iter().map(|up| (Some(Vec3::from(up.map(|part| part as f32))), 10));
        for (next, ticks) in ups.chain([(None, 360)]) {
            let next = next.unwrap_or(up).normalize_or(-up);
            (heading, up) = (frame::turn_toward(up, next, f32::MAX, heading) * heading, next);
            for _ in 0..ticks {
                gimbal.step(up, heading, ease, DT);
                // A spring of stiffness 2.5 / ease, held half a turn out, pulls at half that times the stiffness.
                prop_assert!(degrees_between(gimbal.frame(heading), last) < 90.0 * 2.5 / ease * DT);
                last = gimbal.frame(heading);
            }
        }
        prop_assert!((last * Vec3::Y).distance(up) < 0.01);
    }

    #[test]
    fn it_stays_inside_a_small_room(moves in prop::collection::vec((-180f32..180.0, -60f32..60.0, any::<bool>()), 12)) {
        let room = r#"(shape: Box(size: (8, 3, 6)), hollow: true),
            (name: "hero", player: true, character: (), position: (0, -0.5, 0))"#;
        let mut rig = Rig::new("", room);
        rig.submit(Entry::Stick([0.0, 1.0]));
        for (right, up, is_jumping) in moves {
            rig.submit(Entry::Look([right, up]));
            rig.submit(Entry::Action("jump".into(), is_jumping));
            for _ in 0..20 {
                let position = rig.ticks(1).position;
                prop_assert!((Vec3::new(4.0, 1.5, 3.0) - position.abs()).min_element() > 0.2, "{position}");
            }
        }
    }
}
