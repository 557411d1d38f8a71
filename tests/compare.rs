//! `plumb margins` and `plumb compare`.

#[path = "support/commands.rs"]
mod commands;

use commands::{expect, plumb, project};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// A jump of 6 m/s rises 1.83 m and covers 7.34 m. The gap is 5 m, and the ledge is 2.5 m high.
const LEVEL: &str = r#"Level(entities: [
    (name: "hero", player: true, character: (jump_speed: 6), position: (0, 0.9, 0)),
    (name: "near", shape: Box(size: (4, 1, 12)), position: (0, -0.5, 0)),
    (name: "far", shape: Box(size: (4, 1, 20)), position: (0, -0.5, -21)),
    (name: "ledge", shape: Box(size: (4, 2.5, 3)), position: (0, 1.25, 7.5)),
    (name: "gem", shape: Sphere(radius: 0.3), solid: false, position: (0, 1, -2), script: "gem.lua", params: { "worth": 1 }),
])"#;
const GEM: &str = "return { on_touch = function(self) level.state.score = 10 self:despawn() end }";
const TESTS: &str = r#"test("the gap", "main.ron", function(t)
    t:move(0, 1) t:ticks(50) t:press("jump") t:ticks(100)
    assert(level.player.position.y > 0, "it fell")
end)
test("standing", "main.ron", function(t) t:ticks(5) end)"#;

fn game() -> tempfile::TempDir {
    project(&[("main.ron", LEVEL), ("gem.lua", GEM), ("main.test.lua", TESTS)])
}

#[track_caller]
fn say(folder: &Path, line: &str, status: i32, text: &str) -> String {
    expect(folder, &line.split(' ').collect::<Vec<_>>(), status, text)
}

#[track_caller]
fn answer(folder: &Path, line: &str, status: i32) -> Value {
    serde_json::from_str(say(folder, &format!("{line} --json"), status, "{").lines().next().unwrap()).unwrap()
}

fn edit(folder: &Path, file: &str, old: &str, new: &str) {
    let text = std::fs::read_to_string(folder.join(file)).unwrap();
    assert!(text.contains(old));
    std::fs::write(folder.join(file), text.replace(old, new)).unwrap();
}

fn git(folder: &Path, line: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
    let output = command.args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_test_and_a_recording_of_the_same_input_have_the_same_margins() {
    let game = game();
    let measured = answer(game.path(), "margins --test main.test.lua --filter gap --jobs 1", 0);
    let jump = &measured["jumps"][0];
    assert!(jump["tick"] == 50 && jump["lands_on"] == "far", "{measured}");
    // The 2.34 m to spare take 0.39 s to run, and the grace and the capsule's width add 0.1 to 0.3 s.
    assert!((0.49..0.69).contains(&jump["seconds"].as_f64().unwrap()), "{measured}");
    let input = "PlumbRecording(format:1,level:\"main.ron\",set:[])\nStick(0,0.0,1.0)\nPress(50,\"jump\")";
    std::fs::write(game.path().join("a.replay"), format!("{input}\nTicks(\"{}\")\n", "AAA".repeat(150))).unwrap();
    assert_eq!(answer(game.path(), "margins --replay a.replay --jobs 3", 0), measured);
    // A metre more of gap takes ten ticks to run.
    let wider = answer(game.path(), "margins --replay a.replay --set far.position.z=-22", 0);
    assert_eq!(wider["jumps"][0]["earliest"].as_u64().unwrap(), jump["earliest"].as_u64().unwrap() + 10);
    say(game.path(), "margins --test main.test.lua --set far.position.z=-40", 1, "jump at tick 50 never lands");
    say(game.path(), "margins --test main.test.lua --filter standing", 0, "no press of `jump`");
    say(game.path(), "margins --test main.test.lua --action jmup", 2, "did you mean `jump`");
}

#[test]
fn a_setting_is_compared_with_the_files_as_they_are() {
    let game = game();
    let found = answer(game.path(), "compare --set hero.character.jump_speed=6.6", 0);
    let (gap, standing) = (&found["tests"][0], &found["tests"][1]);
    assert_eq!(gap["differs"], json!({ "tick": 51, "entity": "hero", "property": "position" }));
    // A tenth more of 7.34 m takes 0.12 s to run.
    let gain = gap["jumps"][0]["after"].as_f64().unwrap() - gap["jumps"][0]["before"].as_f64().unwrap();
    assert!((gain - 0.122).abs() < 0.02 && gap["after"] == "pass" && standing["differs"].is_null(), "{found}");
    let said = say(game.path(), "compare --set hero.character.jump_speed=4", 1, "1 broke, 1 the same");
    assert!(said.contains("main.test.lua:3: it fell") && said.contains("no longer lands"), "{said}");
    // The run is the same to the last bit, and only its margin tells.
    let said = say(game.path(), "compare --set far.position.z=-21.5", 0, "onto far is tighter");
    assert!(!said.contains("differs"), "{said}");
    say(game.path(), "compare --set hero.positon.z=1", 2, "did you mean `position`");
    say(game.path(), "why hero.glow --test main.test.lua --set heroo.glow=1", 2, "applies to no test's level");
    say(game.path(), "compare --set heroo.position.z=1", 2, "applies to no test's level");
    say(game.path(), "compare --set far.position.z=-22 --action jmup", 2, "did you mean `jump`");
}

#[test]
fn the_first_difference_is_what_happened_and_not_what_was_edited() {
    let before = game();
    for (file, old, new, expected) in [
        ("main.ron", "\"worth\": 1", "\"worth\": 2", None),
        ("main.ron", "entities: [", "entities: [(shape: Sphere(radius: 1), position: (50, 0, 0)),", None),
        ("main.ron", "(0, 1, -2)", "(0, 9, -2)", Some(("hero", "touch"))),
        ("gem.lua", "= 10", "= 11", Some(("level", "state.score"))),
        ("gem.lua", "self:despawn()", "", Some(("gem", "alive"))),
        ("gem.lua", "self:despawn()", "self:despawn() level:find('far').glow = 1", Some(("far", "glow"))),
    ] {
        let after = game();
        edit(after.path(), file, old, new);
        let against = before.path().to_str().unwrap();
        let (_, said) = plumb(after.path(), &["compare", "--against", against, "--no-margins", "--json"]);
        let differs = &serde_json::from_str::<Value>(&said).unwrap()["tests"][0]["differs"];
        assert_eq!(differs["entity"].as_str().zip(differs["property"].as_str()), expected, "{new}");
    }
}

#[test]
fn a_revision_is_read_without_touching_the_working_tree() {
    let files = [("game/main.ron", LEVEL), ("game/gem.lua", GEM), ("game/main.test.lua", TESTS)];
    let repository = project(&files);
    let (root, folder) = (repository.path(), &repository.path().join("game"));
    if Command::new("git").arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "CI needs git");
        return eprintln!("skipped: there is no git");
    }
    say(folder, "compare", 2, "not a git repository");
    git(root, "init");
    say(folder, "compare", 2, "a new repository needs a first one");
    git(root, "add .");
    git(root, "commit -m first");
    say(folder, "compare", 0, "2 tests, against HEAD: 2 the same");
    edit(folder, "main.ron", "jump_speed: 6", "jump_speed: 4");
    edit(folder, "main.test.lua", "\"standing\"", "\"idling\"");
    let state = || [git(root, "status --porcelain --ignored"), git(root, "diff"), git(root, "reflog")];
    let untouched = state();
    say(folder, "compare --no-margins", 1, "1 broke, 1 added, 1 removed");
    say(root, "compare game --no-margins", 1, "broke: game/main.test.lua: the gap");
    say(folder, "compare --against nowhere", 2, "there is no revision or folder `nowhere`");
    assert_eq!(state(), untouched);
    git(root, "commit -a -m second");
    say(folder, "compare --no-margins", 0, "1 still failing");
    say(folder, "compare --no-margins --against HEAD~1", 1, "1 broke");

    let without_git =
        Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(folder).arg("compare").env("PATH", "").output();
    assert!(String::from_utf8_lossy(&without_git.unwrap().stderr).contains("there is no git"));
}

#[test]
fn exploring_names_what_only_one_version_reaches_and_admits_doubt() {
    let game = game();
    // At 8 m/s a jump rises 3.3 m and covers 9.8 m, and the gap is now 19 m.
    let compare = "compare --no-margins --explore --set hero.character.jump_speed=8 --set far.position.z=-35";
    let found = answer(game.path(), &format!("{compare} --ticks 60000"), 0);
    assert!(found["gained"] == json!(["ledge"]) && found["lost"] == json!(["far"]), "{found}");
    say(game.path(), &format!("{compare} --ticks 300"), 0, "undecided, since");
}

#[test]
fn explore_tells_a_jump_for_a_person_from_one_for_a_machine() {
    let game = game();
    let tightest = |z: i32| {
        answer(game.path(), &format!("explore --goal gem --set gem.position.z=-22 --set far.position.z={z}"), 0)["tightest"].take()
    };
    assert!(tightest(-21)["seconds"].as_f64().unwrap() > 0.45);
    assert!(tightest(-24)["seconds"].as_f64().unwrap() < 0.2);
    assert!(tightest(-16).is_null());
}
