//! `plumb why`, `run --print`, and the causes at the end of failed checks and of replays that differ.

#[path = "support/commands.rs"]
mod commands;

use commands::{expect, plumb, project};
use serde_json::{Value, json};
use std::path::Path;

/// The hero falls 5 m onto the floor, through the rock and onto the plate.
const LEVEL: &str = r#"Level(
    script: "game.lua",
    gravity: (0, -10, 0),
    actions: { "use": ["E"] },
    entities: [
        (name: "hero", position: (0, 5.9, 0), character: (), player: true),
        (name: "rock", position: (0, 3, 0), shape: Sphere(radius: 0.5), solid: false, script: "rock.lua"),
        (name: "plate", position: (0, -0.5, 0), shape: Box(size: (9, 1, 9)), switch: (delay: 0.5)),
        (name: "gem", position: (20, 0, 0), tags: ["gem"], glow: 0.25),
        (name: "gone", switch: (when: Gone("gem"))),
        (name: "both", switch: (when: All(["plate", "gone"]), seconds: 0.5, sets: { "door.position.y": 4 })),
        (name: "door", position: (30, 0, 0), shape: Box(size: (1, 1, 1))),
    ],
)"#;

const ROCK: &str = r#"local rock = {}
function rock:on_touch()
    self:after(0.5, "crack")
end
function rock:crack()
    self:tween("opacity", 0, 0.25)
    level:send("give", "red")
    wait(level, "opened")
    level:find("gem"):despawn()
end
return rock"#;

const GAME: &str = r#"local game = {}
function game:on_start()
    self.state.keys = {}
    self.state.keys.red = false
end
function game:give(colour)
    self.state.keys[colour] = true
end
function game:on_action(name, pressed)
    if name == "use" and pressed then self:emit("opened") end
end
return game"#;

const TEST: &str = r#"test("the door opens", "main.ron", function(t)
    local rock = level:find("rock")
    t:ticks(120)
    t:tap("use")
    t:ticks(60)
    rock.glow = 1
end)
test("no key", "main.ron", function(t)
    t:ticks(120)
    t:equal(level.state.keys.red, false)
end)
test("no glow", "main.ron", function(t)
    local gem = level:find("gem")
    t:during(0.1, function()
        assert(gem.glow == 0)
    end)
end)"#;

fn game() -> tempfile::TempDir {
    project(&[("main.ron", LEVEL), ("rock.lua", ROCK), ("game.lua", GAME), ("a.test.lua", TEST)])
}

fn json_of(folder: &Path, arguments: &[&str]) -> Value {
    let said = expect(folder, &[arguments, &["--json"]].concat(), 0, "{");
    serde_json::from_str(said.lines().find(|line| line.starts_with('{')).unwrap()).unwrap()
}

fn changes(folder: &Path, property: &str) -> Vec<Value> {
    json_of(folder, &["why", property, "--test", "a.test.lua"])["changes"].as_array().unwrap().clone()
}

/// Each cause's kind, with its name or else its entity.
fn causes(change: &Value) -> Vec<String> {
    let words = |it: &Value| format!("{} {}", it["by"], it.get("name").unwrap_or(&it["entity"])).replace('"', "");
    change["because"].as_array().unwrap().iter().map(words).collect()
}

/// The capsule's foot, 5 m up, meets the top of the rock after a fall of 1.5 m.
fn tick_of_touch(change: &Value) -> u64 {
    let tick = change["because"].as_array().unwrap().last().unwrap()["tick"].as_u64().unwrap();
    assert!((tick as f64 - (2.0 * 1.5 / 10.0_f64).sqrt() * 60.0).abs() <= 1.5, "{tick}");
    tick
}

#[test]
fn a_change_leads_back_through_a_call_and_a_timer_to_the_touch() {
    let folder = game();
    let changes = changes(folder.path(), "level.state.keys.red");
    let start = json!({ "tick": 0, "old": null, "new": false, "by": "script", "entity": "level", "file": "game.lua", "line": 4,
        "because": [{ "tick": 0, "by": "start", "entity": "level" }] });
    let touch = tick_of_touch(&changes[1]);
    let given = json!({ "tick": touch + 30, "old": false, "new": true, "by": "script", "entity": "level", "file": "game.lua", "line": 7,
        "because": [
            { "tick": touch + 30, "by": "call", "name": "give", "entity": "rock", "file": "rock.lua", "line": 7 },
            { "tick": touch, "by": "timer", "name": "crack", "entity": "rock", "file": "rock.lua", "line": 3 },
            { "tick": touch, "by": "event", "name": "touch", "entity": "rock", "other": "hero" },
        ] });
    assert_eq!(changes, [start, given]);
    let words = format!("tick {}: false -> true, by the script of level, at game.lua:7", touch + 30);
    expect(folder.path(), &["why", "level.state.keys.red"], 0, &words);
    expect(folder.path(), &["why", "level.state.keys.red"], 0, &format!("because in tick {touch} hero touched rock"));
}

#[test]
fn a_tween_is_one_item_from_the_line_that_began_it() {
    let changes = changes(game().path(), "rock.opacity");
    let began = tick_of_touch(&changes[0]) + 30;
    let keys = ["by", "line", "tick", "until", "old", "new"].map(|key| changes[0][key].clone());
    assert_eq!((json!(keys), changes.len()), (json!(["tween", 6, began + 1, began + 15, 1, 0]), 1));
}

#[test]
fn a_change_leads_back_through_switches_and_a_wait_to_the_press() {
    let folder = game();
    let door = changes(folder.path(), "door.position.y");
    let keys = ["by", "entity", "tick", "until", "new"].map(|key| door[0][key].clone());
    assert_eq!((json!(keys), door.len()), (json!(["switch", "both", 122, 151, 4]), 1));
    assert_eq!(causes(&door[0]), ["switch gone", "script rock", "wait rock", "event opened", "call emit", "input use"]);
    let plate = changes(folder.path(), "plate.switch.on");
    assert_eq!((causes(&plate[0]), &plate[0]["because"][0]["other"]), (vec!["event touch".into()], &json!("hero")));
    assert_eq!(plate[0]["tick"].as_u64().unwrap() - plate[0]["because"][0]["tick"].as_u64().unwrap(), 30);
    let gem = changes(folder.path(), "gem.alive");
    assert_eq!(json!([gem[0]["tick"], gem[0]["new"], gem[0]["line"]]), json!([121, false, 9]));
}

#[test]
fn physics_and_the_test_are_causes() {
    let folder = game();
    let grounded = changes(folder.path(), "level.player.grounded");
    assert_eq!((&grounded[0]["by"], grounded.len()), (&json!("physics"), 1));
    assert_eq!(causes(&grounded[0]), ["event landed"]);
    // A fall of 5 m takes a second.
    assert!(grounded[0]["tick"].as_u64().unwrap().abs_diff(60) <= 1);
    let glow = changes(folder.path(), "rock.glow");
    assert_eq!(json!([glow[0]["by"], glow[0]["tick"], glow[0]["line"]]), json!(["test", 181, 6]));
}

#[test]
fn a_value_that_never_changed_says_where_it_was_set_and_a_slip_gets_a_suggestion() {
    let folder = game();
    let why = |arguments: &[&str], status, text| {
        drop(expect(folder.path(), &[&["why"], arguments, &["--ticks", "9"]].concat(), status, text))
    };
    why(&["gem.glow"], 0, "`gem.glow` never changes: it is 0.25, as written at main.ron:9");
    why(&["gem.glow", "--set", "gem.glow=1"], 0, "it is 1, from `--set`");
    why(&["gem.opacity"], 0, "it is 1, which is left unsaid at main.ron:9");
    why(&["gem.glwo"], 2, "did you mean `glow`?");
    why(&["gme.glow"], 2, "did you mean `gem`?");
    why(&["level.state.kyes.red"], 2, "did you mean `keys`?");
    why(&["level.stat.keys"], 2, "did you mean `state`?");
    why(&["gem"], 2, "is an entity, not a property");
    why(&["gem."], 2, "does not name a value");
}

#[test]
fn print_writes_each_change_and_leaves_the_run_as_it_was() {
    let folder = game();
    let run = |more: &[&str]| plumb(folder.path(), &[&["run", "--ticks", "99"], more].concat());
    let (plain, printed) = (run(&[]), run(&["--print", "level.tick >= 7 and hero.alive"]));
    assert_eq!(printed, (0, format!("0: false\n7: true\n{}", plain.1)));
    let both = run(&["--print", "level.tick > 97", "--print", "-gem.glow"]).1;
    assert!(both.starts_with("0: false  -- level.tick > 97\n0: -0.25  -- -gem.glow\n98: true"), "{both}");
    for writer in
        ["hero:despawn()", "math.random()", "level:give('blue')", "rawset(level.state, 'x', 1)", "rock:crack()"]
    {
        let (status, said) = run(&["--print", writer]);
        assert!(status == 2 && said.ends_with(&plain.1), "{writer}: {said}");
    }
    expect(folder.path(), &["run", "--print", "hero.glow = 1"], 2, "is not an expression");
    expect(folder.path(), &["run", "--ticks", "1", "--print", "hreo.glow"], 2, "did you mean `hero`?");
    let state = json_of(folder.path(), &["run", "--ticks", "99", "--state"]);
    assert_eq!(
        [&state["state"], &state["entities"]["rock"]["state"]],
        [&json!({ "keys": { "red": true } }), &json!({})]
    );
}

#[test]
fn a_failed_check_ends_with_the_last_change_of_its_value() {
    let folder = game();
    let said = expect(folder.path(), &["test", "--filter", "no key"], 1, "`level.state.keys.red` last changed in tick");
    assert!(said.contains("at game.lua:7") && said.contains("hero touched rock"), "{said}");
    expect(
        folder.path(),
        &["test", "--filter", "no glow"],
        1,
        "`gem.glow` never changes: it is 0.25, as written at main.ron:9",
    );
}

#[test]
fn a_replay_that_differs_names_the_value() {
    let folder = game();
    expect(folder.path(), &["run", "--watch", "--ticks", "75", "--record", "a.replay"], 0, "");
    expect(folder.path(), &["why", "level.state.keys.red", "--replay", "a.replay"], 0, "hero touched rock");
    expect(folder.path(), &["run", "--replay", "a.replay", "--print", "level.tick == 75"], 0, "75: true");
    expect(
        folder.path(),
        &["run", "--replay", "a.replay", "--set", "level.gravity=(0,-9,0)"],
        1,
        "`hero.position` was vec(0, ",
    );
    std::fs::write(folder.path().join("game.lua"), GAME.replace("[colour] = true", "[colour] = 1")).unwrap();
    let said = expect(
        folder.path(),
        &["run", "--replay", "a.replay"],
        1,
        "`level.state.keys.red` was true in the recording, and is 1",
    );
    assert!(said.contains("false -> 1, by the script of level, at game.lua:7"), "{said}");
}

#[test]
fn a_wait_for_a_menu_leads_back_to_the_choice() {
    let script = "return { on_start = function(self)\n self.state.item = wait(level:menu('m', { 'Yes', 'No' }))\nend }";
    let test = "test('no', 'main.ron', function(t)\n t:ticks(4) t:choose('No')\n t:equal(level.state.item, 'Yes') end)";
    let folder = project(&[("main.ron", "Level(script: \"a.lua\")"), ("a.lua", script), ("a.test.lua", test)]);
    assert_eq!(causes(&changes(folder.path(), "level.state.item")[0]), ["wait level", "input No"]);
    expect(folder.path(), &["test"], 1, "because in tick 5 the player chose \"No\"");
}
