//! Meshes, clips, images and sounds, through the commands.

use std::fmt::Write;
use std::fs;
use std::process::Command;

const PUPPET: &[u8] = include_bytes!("fixtures/art/puppet.gltf");

/// Whether it succeeded, and both streams together.
fn plumb(files: &[(&str, &[u8])], arguments: &[&str]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(folder.path()).args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn check_points_at_a_misspelt_clip_gait_node_or_file() {
    for (keys, wrong, hint) in [
        (r#"model: (file: "a.gltf", animation: "wlak")"#, r#""wlak""#, "did you mean `walk`?"),
        (r#"character: (), model: (file: "a.gltf", clips: { "run": "Walk" })"#, r#""Walk""#, "did you mean `walk`?"),
        (r#"character: (), model: (file: "a.gltf", clips: { "rnu": "walk" })"#, r#""walk""#, "did you mean `run`?"),
        (r#"model: (file: "a.gltf", node: "bdy")"#, r#""bdy""#, "did you mean `body`?"),
        (r#"model: (file: "a.gltf", hide: ["bdy"])"#, r#"["bdy"]"#, "did you mean `body`?"),
        (r#"shape: Mesh(file: "a.gltf", node: "bdy")"#, r#""bdy""#, "did you mean `body`?"),
        (r#"sound: (file: "a.gltf")"#, r#""a.gltf""#, "export it as one of those"),
        (r#"emitter: (image: "a.gltf")"#, r#""a.gltf""#, "save it as one of those"),
    ] {
        let level = format!("Level(entities: [({keys})])");
        let (is_fine, said) = plumb(&[("a.ron", level.as_bytes()), ("a.gltf", PUPPET)], &["check", "a.ron"]);
        let place = format!("a.ron:1:{}", level.rfind(wrong).unwrap() + 1);
        assert!(!is_fine && said.contains(&place) && said.contains(hint) && said.contains("1 error"), "{said}");
    }
}

#[test]
#[cfg(feature = "window")]
fn check_finds_an_image_that_only_decoding_shows_to_be_damaged() {
    let files: [(&str, &[u8]); 2] =
        [("a.ron", br#"Level(sky: (image: "a.png"))"#), ("a.png", b"\x89PNG\r\n\x1a\n\0\0")];
    assert!(plumb(&files, &["run", "a.ron", "--ticks", "1"]).0);
    let (is_fine, said) = plumb(&files, &["check", "a.ron"]);
    assert!(!is_fine && said.contains("the image `a.png` is damaged") && said.contains("a.ron:1:20"), "{said}");
}

/// Large meshes meet bodies by a way of their own.
#[test]
fn bodies_glide_over_rest_on_and_never_pass_through_a_large_mesh() {
    const SIDE: usize = 104;
    let mut floor = String::new();
    for at in 0..SIDE * SIDE {
        writeln!(floor, "v {} 0 {}", (at % SIDE) as f32 * 0.25, (at / SIDE) as f32 * 0.25).unwrap();
    }
    for at in (1..SIDE * (SIDE - 1)).filter(|at| at % SIDE != 0) {
        writeln!(floor, "f {at} {} {} {}", at + SIDE, at + SIDE + 1, at + 1).unwrap();
    }
    let test = r#"test("bodies", [[Level(entities: [
        (shape: Mesh(file: "floor.obj"), friction: 0),
        (name: "ball", shape: Sphere(radius: 0.25), body: (), friction: 0, position: (1, 0.25, 3.1), velocity: (8, 0, 0)),
        (name: "puck", shape: Box(size: (0.6, 0.6, 0.6)), body: (), friction: 0, position: (1, 0.3, 6.1), velocity: (8, 0, 0)),
        (name: "ring", shape: Torus(radius: 0.5, tube_radius: 0.2), body: (), position: (9, 1, 15)),
        (name: "shot", shape: Sphere(radius: 0.1), body: (), position: (9, 9, 20), velocity: (0, -200, 0)),
    ])]], function(t)
        t:during(1.5, function()
            t:near(level:find("ball").velocity, vec(8, 0, 0), 0.2)
            t:near(level:find("puck").velocity, vec(8, 0, 0), 0.2)
        end)
        t:near(level:find("ring").position.y, 0.2, 0.02)
        t:near(level:find("shot").position.y, 0.1, 0.02)
    end)"#;
    let (is_fine, said) =
        plumb(&[("floor.obj", floor.as_bytes()), ("a.test.lua", test.as_bytes())], &["test", "--verify"]);
    assert!(is_fine && said.contains("1 passed"), "{said}");
}

#[test]
fn a_second_material_on_the_same_triangles_is_not_dropped_silently() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.ron", "Level(entities: [(shape: Mesh(file: \"a.obj\"))])"),
        ("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wall\nf 1 2 3\nusemtl moss\nf 2 3 1\n"),
        ("a.mtl", "newmtl wall\nKd 1 0 0\nnewmtl moss\nKd 0 1 0\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(&folder).arg("check").output();
    assert!(String::from_utf8(output.unwrap().stderr).unwrap().contains("given again with another material"));
}
