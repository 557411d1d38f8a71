//! Joints, compound bodies and cargo, through a save.

use super::{Game, assert_near};

const DOOR: &str = r#"Level(entities: [
    (name: "post", position: (0, 5, 0)),
    (name: "flap", position: (1, 5, 0), shape: Box(size: (2, 0.1, 1)), body: (damping: 2),
        joints: { "pin": Hinge(to: "post", at: (-1, 0, 0), axis: (0, 0, 1), limits: (min: -30)) }),
])"#;

#[test]
fn a_hinge_keeps_its_zero_through_a_save_and_takes_new_limits() {
    let mut game = Game::of(DOOR);
    game.run(180);
    assert_near(game.position("flap"), (0.866, 4.5, 0.0), 0.01);
    game.edit("a.ron", "min: -30", "min: -60");
    game.edit("a.ron", "(2, 0.1, 1)", "(2, 0.2, 3)");
    assert_near(game.position("flap"), (0.866, 4.5, 0.0), 0.01);
    game.run(180);
    assert_near(game.position("flap"), (0.5, 4.134, 0.0), 0.01);
}

#[test]
fn a_save_leaves_a_joint_as_a_fresh_start_would() {
    let edits = [
        ("(1, 5, 0)", "(4, 7, 0)"),
        ("(0, 5, 0)", "(0, 9, 0)"),
        ("(-1, 0, 0)", "(-0.5, 0, 0)"),
        ("to: \"post\", ", ""),
        ("\"pin\"", "\"peg\""),
        ("Hinge(to: \"post\", at: (-1, 0, 0), axis: (0, 0, 1), limits: (min: -30))", "Fixed()"),
        (
            "(name: \"post\", position: (0, 5, 0)),",
            "(name: \"other\"), (name: \"post\", position: (0, 5, 0), rotation: (0, 40, 0)),",
        ),
    ];
    for ticks in [0, 120] {
        for (from, to) in edits {
            let (mut saved, mut fresh) = (Game::of(DOOR), Game::of(&DOOR.replacen(from, to, 1)));
            saved.run(ticks);
            saved.edit("a.ron", from, to);
            saved.run(300);
            fresh.run(300);
            assert!(saved.position("flap").distance(fresh.position("flap")) < 0.01, "{to} after {ticks} ticks");
        }
    }
}

#[test]
fn a_joint_that_a_save_adds_brings_a_fallen_body_back() {
    let mut game =
        Game::of(r#"Level(entities: [(name: "sign", position: (0, 3, 0), shape: Sphere(radius: 1), body: ())])"#);
    game.run(120);
    game.edit("a.ron", "body: ()", r#"body: (), joints: { "nail": Fixed() }"#);
    game.run(30);
    assert_near(game.position("sign"), (0.0, 3.0, 0.0), 0.01);
}

#[test]
fn a_broken_joint_stays_broken_until_its_text_changes() {
    let mut game = Game::of(
        r#"Level(entities: [(name: "load", shape: Sphere(radius: 1), body: (mass: 10), joints: { "glue": Fixed(breaks_at: 50) })])"#,
    );
    game.run(60);
    game.edit("a.ron", "radius: 1", "radius: 2");
    assert_eq!(game.lua("level:find('load').joints.glue == nil"), "true");
    game.edit("a.ron", "breaks_at: 50", "breaks_at: 500");
    game.run(60);
    assert_near(game.position("load"), (0.0, 0.0, 0.0), 0.01);
}

#[test]
fn a_floor_that_a_save_moves_takes_its_bodies_along() {
    for shape in ["Box(size: (9, 0.1, 9))", "Cylinder(radius: 5, height: 0.1)"] {
        let mut game = Game::of(&format!(
            r#"Level(entities: [
                (position: (0, -0.05, 0), shape: {shape}),
                (name: "ball", position: (2, 0.5, 0), shape: Sphere(radius: 0.5), body: (), player: true),
                (position: (-2, 0.5, 0), shape: Box(size: (1, 1, 1)), body: ()),
                (name: "upper", position: (-2, 1.5, 0), shape: Box(size: (1, 1, 1)), body: ()),
            ])"#
        ));
        game.run(180);
        game.edit("a.ron", "(0, -0.05, 0)", "(10, 2.95, 0)");
        game.run(60);
        assert_near(game.position("ball"), (12.0, 3.5, 0.0), 0.02);
        assert_near(game.position("upper"), (8.0, 4.5, 0.0), 0.02);
    }
}

#[test]
fn a_compound_body_follows_the_text_of_its_parts() {
    let mut game = Game::of(
        r#"Level(entities: [
            (position: (0, -0.5, 0), shape: Box(size: (9, 1, 9))),
            (name: "stool", position: (0, 1, 0), shape: Box(size: (1, 0.2, 1)), body: (compound: true), children: [
                (position: (0, -0.5, 0), shape: Box(size: (1.2, 1, 1.2))),
            ]),
        ])"#,
    );
    let steps = [
        ("(0, -0.5, 0), shape: Box(size: (1.2", "(0, -0.2, 0), shape: Box(size: (1.2", 0.7),
        ("(1.2, 1, 1.2)", "(1.2, 0.6, 1.2)", 0.5),
        ("(1, 0.2, 1)", "(1, 0.3, 1)", 0.5),
        ("compound: true", "compound: false", 0.15),
    ];
    for (from, to, height) in steps {
        game.run(120);
        game.edit("a.ron", from, to);
        game.run(120);
        assert_near(game.position("stool"), (0.0, height, 0.0), 0.02);
    }
}

#[test]
fn a_save_that_moves_a_side_on_start_moves_its_plane() {
    let mut game = Game::of(
        r#"Level(gravity: (0, 0, 0), entities: [(name: "hero", character: (plane: (0, 0, 1)), position: (0, 0, 1))])"#,
    );
    game.run(5);
    game.edit("a.ron", "position: (0, 0, 1)", "position: (0, 0, 4)");
    game.run(5);
    assert_near(game.position("hero"), (0.0, 0.0, 4.0), 1e-3);
}

#[test]
fn a_save_that_moves_a_wheel_moves_it_on_the_car_wherever_that_has_got_to() {
    let mut game = Game::of(
        r#"Level(gravity: (0, 0, 0), entities: [
            (name: "car", shape: Box(size: (2, 0.3, 3)), body: (damping: 0), velocity: (0, 0, 6)),
            (name: "wheel", position: (1.6, 0, 0), shape: Sphere(radius: 0.5), body: (damping: 0), velocity: (0, 0, 6),
                joints: { "axle": Hinge(to: "car", axis: (1, 0, 0)) }),
        ])"#,
    );
    game.run(60);
    game.edit("a.ron", "(1.6, 0, 0)", "(1.7, 0, 0)");
    game.run(60);
    assert_near(game.position("car"), (0.0, 0.0, 12.0), 0.02);
    assert_near(game.position("wheel"), (1.7, 0.0, 12.0), 0.02);
}
