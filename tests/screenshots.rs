//! `plumb run --screenshot`. Frames are checked for what must be in them, loosely enough for any driver.

use std::path::Path;

/// The exit status and standard error.
fn plumb(folder: &Path, level: &str, arguments: &[&str]) -> (i32, String) {
    std::fs::write(folder.join("main.ron"), level).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_plumb"));
    let output = command.current_dir(folder).args(arguments).env_remove("DISPLAY").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn bad_arguments_are_refused_with_an_example() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, hint) in [
        (&["run", "--screenshot", "main.ron"][..], "must end in .png"),
        (&["run", "--screenshot", "a.png", "--size", "0x9"], "1280x720"),
        (&["run", "--screenshot", "a.png", "--camera", "-1,NaN,2"], "three numbers"),
        (&["run", "--overlays"], "--screenshot"),
    ] {
        let (status, said) = plumb(folder.path(), "Level()", arguments);
        assert!(status == 2 && said.contains(hint), "{said}");
    }
}

#[test]
#[cfg(not(feature = "window"))]
fn a_build_with_no_window_says_how_to_get_one() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [&["play"][..], &["run", "--screenshot", "a.png"]] {
        let (status, said) = plumb(folder.path(), "Level()", arguments);
        assert!(status == 2 && said.contains("--features window"), "{said}");
    }
}

#[cfg(feature = "window")]
mod frames {
    use image::RgbImage;

    const SIZE: [f32; 2] = [320.0, 180.0];

    /// `None`, after saying so, on a machine with no adapter.
    fn shoot(level: &str, script: &str, more: &[&str]) -> Option<RgbImage> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("game.lua"), format!("return {{ on_start = function() {script} end }}"))
            .unwrap();
        let level =
            format!("Level(script: \"game.lua\", sky: (color: \"#000000\", haze: \"#000000\", stars: 0), {level})");
        let arguments = [&["run", "--ticks", "30", "--screenshot", "new/a.png", "--size", "320x180"], more].concat();
        let (status, said) = super::plumb(folder.path(), &level, &arguments);
        if said.contains("no graphics adapter was found") && std::env::var_os("CI").is_none() {
            eprintln!("skipped: {said}");
            return None;
        }
        assert_eq!(status, 0, "{said}");
        Some(image::open(folder.path().join("new/a.png")).unwrap().into_rgb8())
    }

    /// How many pixels are mostly red, green or blue, and their middle as shares of the width and height.
    fn patch(picture: &RgbImage, part: usize) -> (f32, [f32; 2]) {
        let leads = |pixel: &[u8; 3]| (0..3).all(|other| other == part || pixel[part] / 2 > pixel[other].max(20));
        let found: Vec<_> = picture.enumerate_pixels().filter(|it| leads(&it.2.0)).map(|(x, y, _)| [x, y]).collect();
        let middle =
            |axis: usize| found.iter().map(|at| at[axis] as f32).sum::<f32>() / found.len() as f32 / SIZE[axis];
        (found.len() as f32, [middle(0), middle(1)])
    }

    #[test]
    fn a_player_under_a_planet_is_upright_with_the_hud_above() {
        let level = r##"entities: [
            (shape: Sphere(radius: 30), field: (source: Point), color: "#00ff00"),
            (player: true, character: (), position: (0, -30.9, 0), color: "#ff0000"),
        ]"##;
        let script = r##"level:show("score", "888", { at = "top_right", size = 2, color = "#0000ff" })"##;
        let Some(picture) = shoot(level, script, &[]) else { return };
        let (hero, planet) = (patch(&picture, 0), patch(&picture, 1));
        assert!(hero.0 > 20.0 && (hero.1[0] - 0.5).abs() < 0.02 && (0.5..0.7).contains(&hero.1[1]), "{hero:?}");
        assert!(planet.0 > 0.25 * SIZE[0] * SIZE[1] && planet.1[1] > 0.65, "{planet:?}");
        let is_text =
            |(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| *x > 240 && *y < 50 && pixel[2] > 200 && pixel[1] < 60;
        assert!(picture.enumerate_pixels().filter(is_text).count() > 100);
    }

    #[test]
    fn a_placed_camera_sees_a_ball_at_its_true_size_and_overlays_show_its_range() {
        let level = r##"gravity: (0, 0, 0), entities: [
            (position: (-50, 0, 0), shape: Sphere(radius: 3), color: "#ff0000", field: (source: Point, strength: -9, range: 9)),
            (position: (-40, 5, 0), shape: Box(size: (2, 2, 2)), color: "#00ff00"),
        ]"##;
        let aim = ["--camera", "-50,0,20", "--look-at", "-50,0,0"];
        let Some(plain) = shoot(level, "", &aim) else { return };
        let in_pixels = |radius: f32| (radius / 20.0).asin().tan() / 30f32.to_radians().tan() * SIZE[1] / 2.0;
        let (ball, cube) = (patch(&plain, 0), patch(&plain, 1));
        assert!((ball.0 / (std::f32::consts::PI * in_pixels(3.0).powi(2)) - 1.0).abs() < 0.1, "{ball:?}");
        assert!(cube.1[0] > 0.7 && cube.1[1] < 0.35, "{cube:?}");

        let overlaid = shoot(level, "", &[&aim[..], &["--overlays"]].concat()).unwrap();
        let rightmost = |picture: &RgbImage| {
            let lit = picture.enumerate_pixels().filter(|(_, y, pixel)| *y > 80 && pixel[0] > 70);
            lit.map(|(x, ..)| x as f32 - SIZE[0] / 2.0).fold(0.0, f32::max)
        };
        assert!((rightmost(&plain) - in_pixels(3.0)).abs() < 3.0);
        assert!((rightmost(&overlaid) - in_pixels(9.0)).abs() < 6.0, "{}", rightmost(&overlaid));
    }

    #[test]
    fn with_no_player_the_whole_level_shows() {
        let level = r##"entities: [
            (position: (500, 0, 0), shape: Sphere(radius: 9), color: "#ff0000"),
            (position: (600, 0, 0), shape: Sphere(radius: 9), color: "#00ff00"),
        ]"##;
        let Some(picture) = shoot(level, "", &[]) else { return };
        let (left, right) = (patch(&picture, 0), patch(&picture, 1));
        assert!(left.0 > 200.0 && right.0 > 200.0 && left.1[0] < 0.4 && right.1[0] > 0.6, "{left:?} {right:?}");
    }
}
