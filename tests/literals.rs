//! What `plumb check` says of the literal names in scripts, and of things far from the origin.

use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

const LEVEL: &str = r#"Level(
    script: "../scripts/game.lua",
    actions: { "spin": ["F"] },
    params: { "arena": 1, "door1": 2 },
    prefabs: { "coin": (tags: ["enemy"], model: (file: "../puppet.gltf"), children: [(name: "glint")]) },
    entities: [(name: "door", prefab: "coin", script: "../scripts/door.lua")],
)"#;
/// It shares the level's script, and is not among what is checked.
const OTHER: &str = r#"Level(script: "../scripts/game.lua", prefabs: { "bat": () }, entities: [(name: "boss")])"#;

fn findings(folder: &Path, paths: &[&str]) -> Vec<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
    let output = command.current_dir(folder).args(["check", "--json"]).args(paths).output().unwrap();
    let found: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let line = |it: &Value| ["severity", "file", "message", "hint"].map(|key| it[key].as_str().unwrap()).join(": ");
    found.iter().map(line).collect()
}

fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// With `code` in a function of the level's script.
fn check(code: &str) -> String {
    let game = format!("local game = {{}}\nfunction game:ring(n, other)\n{code}\nend\nreturn game");
    let door = "local base = require('./base')\nreturn setmetatable({ shut = base.open }, { __index = base })";
    let folder = project(&[
        ("levels/a.ron", LEVEL),
        ("levels/b.ron", OTHER),
        ("levels/kit.ron", "Level(prefabs: { \"tree\": () })"),
        ("scripts/game.lua", &game),
        ("scripts/door.lua", door),
        ("scripts/base.lua", "local base = {} function base:open() self:after(1, 'shut') end return base"),
    ]);
    for name in ["puppet.gltf", "tone.ogg"] {
        fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/art").join(name), folder.path().join(name))
            .unwrap();
    }
    findings(folder.path(), &["levels/a.ron"]).join("\n").replace(" scripts/game.lua:", "")
}

#[test]
fn a_name_that_nothing_has_is_reported() {
    let cases = [
        (
            "level:load('../levels/c.ron')",
            "error: cannot read `levels/c.ron`: there is no such file: did you mean `a.ron`?",
        ),
        (
            "level:load('../Levels/b.ron')",
            "error: cannot read `Levels/b.ron`: there is no such file: letter case matters: did you mean `levels`?",
        ),
        ("level:spawn(n and 'bat' or 'con')", "error: there is no prefab `con`: did you mean `coin`?"),
        ("local NAME = 'con' self:spawn(NAME)", "error: there is no prefab `con`: did you mean `coin`?"),
        (
            "level:spawn('tree')",
            "warning: no level that runs this script has the prefab `tree`: it is in `levels/kit.ron`: add that to `include`",
        ),
        (
            "level:spawn('bat', { script = 'dor.lua' })",
            "error: cannot read `scripts/dor.lua`: there is no such file: did you mean `door.lua`?",
        ),
        ("require('./bass')", "error: cannot read `scripts/bass.lua`: there is no such file: did you mean `base.lua`?"),
        ("level:spawn(if n then 'bat' else 'con')", "error: there is no prefab `con`: did you mean `coin`?"),
        ("self:after(1, 'rign')", "error: this script has no function `rign`: did you mean `ring`?"),
        ("level:every(1, 'open')", "error: the level's script has no function `open`: choose from `ring`"),
        ("self:cancel('rign')", "warning: this script has no function `rign`: did you mean `ring`?"),
        ("level:find('door'):send('opn')", "error: no script has a function `opn`: did you mean `open`?"),
        ("print(level:find('dor'))", "warning: nothing makes an entity named `dor`: did you mean `door`?"),
        (
            "print(level:find('door/glnt'))",
            "warning: nothing makes an entity named `door/glnt`: did you mean `door/glint`?",
        ),
        (
            "level:spawn('bat', { name = 'bat' .. n }) level:find('bos')",
            "warning: nothing makes an entity named `bos`: did you mean `boss`?",
        ),
        (
            "level:play_sound('../tune.ogg')",
            "error: cannot read `tune.ogg`: there is no such file: did you mean `tone.ogg`?",
        ),
        ("other:animate('wlak')", "error: there is no clip named `wlak`: did you mean `walk`?"),
    ];
    for (code, expected) in cases {
        assert_eq!(check(code), expected, "{code}");
    }
    let entities = [
        "level:find('door').script = 'dor.lua'",
        "local it = self:spawn('bat') it.script = 'dor.lua'",
        "end function game:on_touch(it) it.script = 'dor.lua'",
    ];
    for code in entities {
        assert!(check(code).contains("did you mean `door.lua`?"), "{code}");
    }
    assert!(check("other:play_sound('door.lua')").starts_with("error: the sound `scripts/door.lua` is not"));
}

#[test]
fn a_misspelt_name_of_any_sort_is_reported_with_the_one_that_was_meant() {
    let cases = [
        ("level:held('croch')", "error: there is no action `croch`", "crouch"),
        ("end function game:on_action(it) print(it == 'spinn')", "warning: there is no action `spinn`", "spin"),
        ("other:has_tag('enemey')", "warning: nothing has the tag `enemey`", "enemy"),
        ("level:tagged('enemys')", "warning: nothing has the tag `enemys`", "enemy"),
        ("other:child('glnit')", "warning: nothing has a child named `glnit`", "glint"),
        ("print(self.params.arina)", "warning: nothing gives a param `arina`", "arena"),
        ("print(level.params['arnea'] or 2)", "warning: nothing gives a param `arnea`", "arena"),
        ("level:tween('camera.distanse', 3, 1)", "error: `camera` has no part `distanse`", "distance"),
        ("other:tween('postion.y', 3, 1)", "error: an entity has no property `postion`", "position"),
        ("level:override('sky.strs', 0) wait()", "error: `sky` has no part `strs`", "stars"),
        ("self.graviti = n", "error: the level has no property `graviti`", "gravity"),
        ("print(level.player.field.strenght)", "error: `field` has no part `strenght`", "strength"),
        ("level:find('door'):despwan()", "error: an entity has no method `despwan`", "despawn"),
        ("self:rign()", "error: the level has no method `rign`", "ring"),
        ("level.gravity:lenght()", "error: `gravity` has no method `lenght`", "length"),
        ("print(level.player.mode == 'walkin')", "warning: `walkin` is not a mode", "walking"),
        ("print(other.name == 'dorr')", "warning: nothing makes an entity named `dorr`", "door"),
        ("self.state.count = self.state.cuont", "warning: no script sets `state.cuont`", "count"),
    ];
    for (code, start, meant) in cases {
        assert_eq!(check(code), format!("{start}: did you mean `{meant}`?"), "{code}");
    }
}

#[test]
fn a_name_that_some_run_could_have_raises_no_alarm() {
    let cases = [
        "level:find('boss') level:spawn('bat') level:find('door/glint') other:send('shut')",
        "level:spawn('coin', { name = 'prize' }) level:find('prize/glint')",
        "level:spawn('bat', { name = 'bat' .. n }) level:find('bat7')",
        "level:spawn('bat', other) level:find('anything')",
        "-- level:spawn('no')\nprint(\"level:find('no')\", ('text'):find('no'), other:find('no'))",
        "other:play_sound('../tone.ogg') other:animate('wave')",
        "end function game:play_sound(name) self:play_sound('coin') level:play_sound('coin')",
        "pcall(function() level:spawn('no') print(level.nothing) end)",
        "print(other:has_tag('pickup'), self.params.speed or 1, self.params.door2, other:child('2'), other.name == 'Ann')",
        "other.tags = { 'enemey' } other:has_tag('enemey') level:spawn('bat', { params = { arina = 1 } }) print(other.params.arina)",
        "other:tween('path.keys.1.position.x', 1, 1) other:tween('shape.radius', 1, 1) level:tween('params.arena', 1, 1)",
        "print(level.player.magnet.attached_to.up.x, level.player.mode:upper(), level.player.shape.variant)",
        "end game.SPEED = 3 function game:b() print(self.SPEED, level:find('door').shut, self.state.carried) self.state.arrived = 1",
        "end local Bag = {} function Bag:find() self.colour = 1 end function game:b() print(Bag:find().colour)",
        "other.script = 'no' local it = level:find('door') it = {} it.script = 'no'",
        "end local function refused(f) assert(not pcall(f)) end function game:b() refused(function() level:spawn('no') end)",
        "local level = other; level:load('no')",
        "local name = 'no'; name = 'bat'; level:spawn(name) level:spawn('no' .. n)",
        "end function game:spawn() self:spawn('no')",
        "end for _, key in { 'a' } do game[key] = print end function game:b() self:after(1, 'a')",
    ];
    for code in cases {
        assert_eq!(check(code), "", "{code}");
    }
}

#[test]
fn the_scripts_of_one_entity_share_their_functions_and_declared_params() {
    let folder = project(&[
        ("a.ron", "Level(entities: [(script: [\"walk.lua\", \"hurt.lua\"])])"),
        ("hurt.lua", "param('damage', { default = 1 }) return { flash = function() level:button('move_left') end }"),
        (
            "walk.lua",
            "param('speed', { default = 1 })
            return { on_tick = function(self) self:flash() self:after(self.params.damage, 'flash') print(self.params.pace) end }",
        ),
    ]);
    let expected = "warning: walk.lua: this script declares no param `pace`: choose from `damage`, `speed`";
    assert_eq!(findings(folder.path(), &[]), [expected]);
}

#[test]
fn what_only_a_function_names_is_checked_too() {
    let folder = project(&[
        ("a.ron", "Level(script: \"game.lua\", prefabs: { \"bat\": () })"),
        (
            "game.lua",
            "return { on_tick = function() require('./late') level:spawn('bat', { script = 'bat.lua' }) end }",
        ),
        ("late.lua", "level:spawn('bat', { model = { file = 'bat.obj' } })\nreturn require('./later')"),
        ("later.lua", "return { 1 2 }"),
        ("bat.lua", "return {"),
        ("bat.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
    ]);
    let mut found = findings(folder.path(), &["a.ron"]);
    found.sort();
    let starts = ["error: bat.lua: ", "error: later.lua: ", "warning: late.lua: `bat.obj`: "];
    assert!(found.len() == 3 && found.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{found:#?}");
    assert!(found[2].contains("gone.mtl"), "{found:#?}");
}

#[test]
fn a_require_with_dots_is_followed() {
    let folder = project(&[
        ("a.ron", "Level(script: \"game.lua\")"),
        (
            "game.lua",
            "local game = table.clone(require 'lib.base')
            function game:on_start() self:greet() require 'json.min' require 'lib.lmue' end return game",
        ),
        ("lib/base.lua", "return { greet = function() end }"),
        ("lib/lume.lua", "return {}"),
        ("json.min.lua", "return {}"),
    ]);
    let expected = "error: game.lua: cannot read `lib/lmue.lua`: there is no such file: did you mean `lume.lua`?";
    assert_eq!(findings(folder.path(), &[]), [expected]);
}

#[test]
fn a_font_that_is_cut_short_is_refused() {
    // Its heading promises one table, which is not there.
    let folder = project(&[("a.ron", "Level(font: \"a.ttf\")"), ("a.ttf", "\0\x01\0\0\0\x01\0\0\0\0\0\0")]);
    let found = findings(folder.path(), &["a.ron"]);
    assert!(found.len() == 1 && found[0].contains("it is cut short"), "{found:?}");
}

#[test]
fn a_test_may_name_what_is_in_a_level_that_its_own_loads() {
    let folder = project(&[
        ("title.ron", "Level(script: \"title.lua\")"),
        ("title.lua", "return { on_start = function() level:load('game.ron') end }"),
        ("game.ron", "Level(script: \"game.lua\", prefabs: { \"bat\": () }, entities: [(name: \"boss\")])"),
        ("game.lua", "return { win = function() end }"),
        (
            "a.test.lua",
            "test('a', 'title.ron', function() level:send('win') level:spawn('bat') level:find('boss') end)",
        ),
    ]);
    assert_eq!(findings(folder.path(), &["a.test.lua"]), [""; 0]);
}

#[test]
fn the_shipped_levels_raise_no_alarm() {
    assert_eq!(findings(Path::new(env!("CARGO_MANIFEST_DIR")), &["levels", "tests/levels"]), [""; 0]);
}

/// Between 512 and 1,024 m, positions are 2⁻¹⁴ m apart. Half of that, 240 times a second, is 0.73 cm/s.
#[test]
fn what_moves_far_from_the_origin_gets_a_warning_and_drifts_no_more_than_it_says() {
    let level = |x: u32| {
        let ball = format!(
            "(name: \"ball\", shape: Sphere(radius: 1), body: (), position: ({x}, 0, 0), velocity: (0.025, 0, 0))"
        );
        project(&[("main.ron", &format!("Level(gravity: (0, 0, 0), entities: [{ball}, (position: (90000, 0, 0))])"))])
    };
    let warning = "warning: main.ron: this is 600 m from the origin, where a speed can be 0.7 cm/s off: \
        keep what moves within 512 m of it on each axis";
    for (x, expected, worst) in [(500, &[][..], 0.0037), (600, &[warning], 0.0074)] {
        let folder = level(x);
        assert_eq!(findings(folder.path(), &[]), expected);
        let output = Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(&folder).args(["run", "--json"]).output();
        let end: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        let speed = (end["entities"]["ball"]["position"][0].as_f64().unwrap() - f64::from(x)) / 10.0;
        assert!((speed - 0.025).abs() < worst, "{speed} at {x}");
    }
}
