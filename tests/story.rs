//! The story of `docs/tuning.md`, on that page's level, in the real window.
#![cfg(feature = "window")]

#[path = "support/window.rs"]
mod window;

use std::fs;
use std::path::Path;
use std::process::Command;
use window::Window;

const SIZE: [usize; 2] = [960, 540];
/// Where things are in a window of that size.
const TIMELINE_START: [usize; 2] = [10, 525];
const STRENGTH_SLIDER: [usize; 2] = [795, 142];

const REPORTER: &str = r#"local hero = {}
function hero:on_landed(other) print("landed on " .. other.name) end
function hero:on_action(name, pressed) print(name .. " " .. tostring(pressed)) end
return hero
"#;

fn level() -> String {
    let page = include_str!("../docs/tuning.md").replace("\r\n", "\n");
    let level = page.split_once("```ron leap.ron\n").unwrap().1.split_once("```").unwrap().0;
    level.replace("player: true,", "player: true, script: \"hero.lua\",")
}

fn plumb(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The topmost row of the gold trail, left of the inspector.
fn top_of_trail(window: &Window) -> Option<usize> {
    let is_gold = |[red, green, blue]: [u8; 3]| red > 240 && (195..225).contains(&green) && blue < 75;
    window.pixels().chunks(SIZE[0]).position(|row| row[..600].iter().any(|pixel| is_gold(*pixel)))
}

#[test]
fn a_missed_jump_is_rewound_tuned_saved_and_kept_as_a_test() {
    let project = tempfile::tempdir().unwrap();
    let (folder, file) = (project.path(), project.path().join("leap.ron"));
    fs::write(&file, level()).unwrap();
    fs::write(folder.join("hero.lua"), REPORTER).unwrap();
    let Some(mut window) = Window::open(folder, &["play", "leap.ron", "--size", "960x540"], SIZE) else { return };

    // Both keys go down during a pause, so that they count from the same tick however slow the frames are.
    window.act("key p");
    window.xdotool(&["keydown", "w", "keydown", "space", "key", "p"]);
    assert_eq!(window.expect("landed on "), "moon");
    window.xdotool(&["keyup", "w", "keyup", "space"]);
    window.expect("jump false");
    window.act("key p");

    // The first mark is the hero entering the field, and the second is the jump.
    window.drag(1, [300, TIMELINE_START[1]], TIMELINE_START);
    window.act("key shift+period shift+period");
    let missed = top_of_trail(&window).expect("a trail");

    window.act("mousemove 40 440 click 1");
    window.drag(1, STRENGTH_SLIDER, [STRENGTH_SLIDER[0] - 24, STRENGTH_SLIDER[1]]);
    let strength = window.output().rsplit_once("tuned moon.field.strength=").expect("tuning").1.to_owned();
    let strength = strength.lines().next().unwrap();
    assert!((6.0..9.5).contains(&strength.parse::<f32>().unwrap()), "{strength}");
    assert!(top_of_trail(&window).unwrap() + 20 < missed, "a jump goes higher in weaker gravity");
    assert_eq!(fs::read_to_string(&file).unwrap(), level());

    window.tap("ctrl+s");
    window.expect("saved leap.ron");
    assert_eq!(fs::read_to_string(&file).unwrap(), level().replace("strength: 20", &format!("strength: {strength}")));
    window.tap("shift+p");
    assert_eq!(window.expect("landed on "), "far");
    window.tap("F9");
    window.expect("saved the test tests/leap-1.test.lua");
    window.tap("F8");
    let recording = window.expect("saved the recording ");
    drop(window);

    for arguments in [&["test", "--verify"][..], &["run", "--replay", &recording]] {
        let (status, said) = plumb(folder, arguments);
        assert_eq!(status, 0, "{said}");
    }
    fs::write(&file, level()).unwrap();
    let (status, said) = plumb(folder, &["test"]);
    assert!(status == 1 && said.contains("far"), "{said}");
}
