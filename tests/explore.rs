//! `plumb explore`, and the same search in the window.

#[path = "support/commands.rs"]
mod commands;
#[cfg(feature = "window")]
#[path = "support/window.rs"]
mod window;

use commands::{expect, project};
use serde_json::Value;

/// The floor has no rim. A jump lifts the hero's head to 3.6 m, and the second coin is far above that.
const LEVEL: &str = r##"Level(
    camera: (distance: 14, pitch: 50),
    prefabs: { "coin": (tags: ["coin"], shape: Sphere(radius: 0.4), solid: false, script: "coin.lua") },
    entities: [
        (name: "floor", shape: Box(size: (12, 1, 12)), position: (0, -0.5, 0), color: "#803030"),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0)),
        (name: "low", prefab: "coin", position: (4, 1, -4)),
        (name: "high", prefab: "coin", position: (-4, 9, -4)),
    ],
)"##;
const COIN: &str = "return { on_touch = function(self) print('got ' .. self.name) self:despawn() end }";

fn game() -> tempfile::TempDir {
    project(&[("main.ron", LEVEL), ("coin.lua", COIN)])
}

fn json(said: &str) -> Value {
    serde_json::from_str(said.lines().find(|line| line.starts_with('{')).unwrap()).unwrap()
}

#[test]
fn a_route_becomes_a_test_that_passes_and_replaces_nothing() {
    let game = game();
    let arguments = ["explore", "--goal", "low", "--test", "tests/low.test.lua", "--json"];
    let said = expect(game.path(), &arguments, 0, "\"reached\":true");
    assert!(!said.contains("got low"), "what was only tried prints nothing");
    // 5.7 m at 6 m/s, less the two radii, and a moment to get up to speed.
    assert!((0.8..1.5).contains(&json(&said)["seconds"].as_f64().unwrap()), "{said}");
    expect(game.path(), &["test", "--verify"], 0, "1 passed");
    expect(game.path(), &["test", "--set", "low.position.x=-4"], 1, "1 failed");
    expect(game.path(), &arguments, 2, "exists");
}

#[test]
fn it_says_what_its_answer_leaves_out() {
    let game = game();
    let arguments = ["explore", "--goal", "low", "--set", "low.position.x=-4", "--test", "low.test.lua"];
    expect(game.path(), &arguments, 0, "does not keep what `--set` gave");
    expect(game.path(), &["test", "--set", "low.position.x=-4"], 0, "1 passed");
    let later =
        "return { on_touch = function(self) level:spawn('coin', { position = vec(0, 50, 0) }) self:despawn() end }";
    let game = project(&[("main.ron", LEVEL), ("coin.lua", later)]);
    expect(game.path(), &["explore", "--all", "coin", "--ticks", "3000"], 1, "are spawned during play");
}

#[test]
fn findings_fail_the_command_and_are_the_same_on_any_number_of_threads() {
    let game = game();
    let on = |jobs| ["explore", "--all", "coin", "--survey", "--ticks", "15000", "--json", "--jobs", jobs];
    let found = json(&expect(game.path(), &on("1"), 1, "escapes"));
    assert_eq!(found["unreached"], serde_json::json!(["high"]));
    assert_eq!(found["traps"], serde_json::json!([]));
    let edge = found["escapes"][0]["position"].as_array().unwrap().iter().map(|it| it.as_f64().unwrap().abs());
    assert!((4.0..7.0).contains(&edge.fold(0.0, f64::max)), "{found}");
    assert_eq!(json(&expect(game.path(), &on("3"), 1, "escapes")), found);
}

#[test]
fn a_miss_says_how_near_it_came_and_a_slip_gets_a_hint() {
    let game = game();
    expect(game.path(), &["explore", "--goal", "high", "--ticks", "3000"], 1, "the player came within");
    expect(game.path(), &["explore", "--goal", "hihg"], 2, "did you mean `high`");
    expect(game.path(), &["explore", "--all", "coins"], 2, "did you mean `coin`");
    expect(game.path(), &["explore", "--without", "jmup"], 2, "did you mean `jump`");
}

#[test]
fn a_survey_that_was_too_short_is_undecided_and_one_that_was_long_enough_is_clean() {
    let room = "Level(entities: [(shape: Box(size: (12, 9, 12)), hollow: true, position: (0, 4.5, 0)),
        (player: true, character: (), position: (0, 0.9, 0))])";
    let game = project(&[("main.ron", room)]);
    let said = expect(game.path(), &["explore", "--ticks", "500"], 1, "go on with --ticks");
    assert!(said.contains("undecided") && !said.contains("no trap"), "{said}");
    expect(game.path(), &["explore", "--ticks", "25000"], 0, "no trap or escape");
}

#[test]
fn a_loop_of_searches_is_stopped_at_its_line_even_if_it_catches_that() {
    for (call, line) in [("t:reach(done)", "a.test.lua:3"), ("pcall(t.reach, t, done)", "a.test.lua:2")] {
        let test = format!(
            "local function done() return true end\ntest('a', 'main.ron', function(t)\nwhile true do {call} end end)"
        );
        let game = project(&[("main.ron", LEVEL), ("coin.lua", COIN), ("a.test.lua", &test)]);
        assert!(expect(game.path(), &["test"], 1, "a loop that never ends").contains(line), "{call}");
    }
}

#[cfg(unix)]
#[test]
fn a_route_s_test_loads_a_level_with_a_tab_or_a_newline_in_its_name() {
    for name in ["a\tb.ron", "a\nb.ron"] {
        let game = project(&[(name, LEVEL), ("coin.lua", COIN)]);
        expect(game.path(), &["explore", name, "--goal", "low", "--test", "tests/low.test.lua"], 0, "reached");
        expect(game.path(), &["test"], 0, "1 passed");
    }
}

/// A jump of 6 m/s rises 18/g metres, so a head at 1.8 m reaches a coin's underside at 4.1 m while g is below 7.8.
#[test]
fn a_sweep_gives_the_gravity_under_which_a_level_can_be_finished() {
    let level = LEVEL.replace("(-4, 9, -4)", "(0, 4.5, 0)").replace("character: ()", "character: (jump_speed: 6)");
    let test = "test('up', 'main.ron', function(t) t:reach(level:find('high'), { ticks = 1500 }) end)";
    let game = project(&[("main.ron", &level), ("coin.lua", COIN), ("main.test.lua", test)]);
    let sweep = ["sweep", "main.test.lua", "gravity.y", "-12", "-6", "--steps", "3", "--precision", "0.2", "--json"];
    let ranges = json(&expect(game.path(), &sweep, 0, "ranges"))["ranges"].clone();
    assert!((ranges[0]["from"].as_f64().unwrap() + 18.0 / 2.3).abs() < 0.4 && ranges[0]["to"] == -6.0, "{ranges}");
}

#[cfg(feature = "window")]
fn is_painted([red, green, blue]: [u8; 3]) -> bool {
    green > 110 && green > red.saturating_add(50) && green > blue.saturating_add(20)
}

#[cfg(feature = "window")]
#[test]
fn the_window_plays_a_finding_s_command() {
    let game = game();
    let found = json(&expect(game.path(), &["explore", "--goal", "low", "--json"], 0, "command"));
    let command: Vec<&str> = found["command"].as_str().unwrap().split(' ').skip(1).collect();
    expect(game.path(), &["play", "--route", "1:6+jmup"], 2, "did you mean `jump`");
    expect(game.path(), &["play", "--route", "up"], 2, "not a route");
    let Some(mut window) = window::Window::open(game.path(), &command, [320, 200]) else { return };
    window.expect("got low");
}

#[cfg(feature = "window")]
#[test]
fn f10_paints_the_ground_and_paints_again_after_a_save() {
    let game = game();
    let Some(mut window) = window::Window::open(game.path(), &["play", "--size", "480x300"], [480, 300]) else {
        return;
    };
    window.tap("F10");
    window.wait_until("painted ground", |window| window.share(is_painted) > 0.1);
    let penned = LEVEL.replace("character: ()", "character: (ground_speed: 0, jump_speed: 0)");
    std::fs::write(game.path().join("main.ron"), penned).unwrap();
    window.wait_until("the paint to go", |window| window.share(is_painted) < 0.02);
}

/// A closed hall, whose far end is behind a door.
fn hall(door: &str, things: &str) -> tempfile::TempDir {
    let level = format!(
        r#"Level(entities: [(shape: Box(size: (6, 8, 24)), hollow: true, position: (0, 4, -6)),
        (player: true, character: (), position: (0, 0.9, 0)),
        (name: "star", shape: Sphere(radius: 0.5), solid: false, position: (0, 1, 4)),
        (name: "door", shape: Box(size: (6, 8, 0.5)), {door}), {things}])"#
    );
    project(&[("main.ron", &level)])
}

#[test]
fn a_switch_that_shuts_the_player_in_is_a_trap_with_a_goal_or_without() {
    let plate =
        |z: i32, keys: &str| format!("(shape: Box(size: (1, 0.2, 1)), position: (2, 0.1, {z}), switch: ({keys})),");
    let (open, shut) = ("position: (0, 12, -6)", "position: (0, 4, -6)");
    let (shuts, opens) = (r#"seconds: 3, sets: { "door.position.y": 4 }"#, r#"sets: { "door.enabled": false }"#);
    for (door, things, is_trap) in [
        // The door is slow enough to run back under, for one who knows.
        (open, plate(-9, &format!("hold: None, {shuts}")), true),
        (open, plate(-9, &format!("toggle: true, {shuts}")), false),
        (open, plate(-9, &format!("hold: 5, {shuts}")), false),
        (shut, plate(-2, &format!("hold: 4, {opens}")), true),
        (shut, plate(-2, &format!("hold: 4, {opens}")) + &plate(-10, &format!("hold: 4, {opens}")), false),
        (shut, plate(-2, &format!("hold: None, {opens}")), false),
    ] {
        let game = hall(door, &things);
        for goal in [&[][..], &["--goal", "star"]] {
            let arguments = [&["explore", "--survey", "--ticks", "150000", "--json"], goal].concat();
            let found = json(&expect(game.path(), &arguments, is_trap.into(), "traps"));
            let traps = found["traps"].as_array().unwrap();
            let is_behind_the_door = |trap: &Value| trap["position"][2].as_f64().unwrap() < -6.0;
            assert!(traps.len() == usize::from(is_trap) && traps.iter().all(is_behind_the_door), "{things}: {found}");
        }
    }
}

/// A try that touches the lock, and then the well, wins. That must not clear the well for one who goes there first.
#[test]
fn a_key_that_is_lost_before_its_door_is_opened_is_a_trap_on_every_seed() {
    let thing = |name: &str, z: i32| {
        format!(
            r#"(name: "{name}", shape: Sphere(radius: 0.5), solid: false, position: (0, 1, {z}), script: "it.lua"),"#
        )
    };
    let game = hall("position: (0, 4, 2)", &(thing("lock", 1).replace("(0, 1,", "(0, 2.6,") + &thing("well", -4)));
    let script = "return { on_touch = function(self)
        if self.name == 'well' then level.state.is_lost = true
        elseif not level.state.is_lost then level:find('door').solid = false end
    end }";
    std::fs::write(game.path().join("it.lua"), script).unwrap();
    for seed in ["0", "1", "2", "3"] {
        let arguments = ["explore", "--goal", "star", "--survey", "--ticks", "100000", "--seed", seed];
        expect(game.path(), &arguments, 1, "after what this route changes");
    }
}
