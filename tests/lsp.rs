//! `plumb lsp`, through its protocol. A `§` in a text is the cursor. `.ci/editors` drives it from a real editor.

#[path = "support/language_client.rs"]
mod language_client;

use language_client::{Client, position};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

const KIT: &str = r##"Level(prefabs: {
    "planet": (shape: Sphere(radius: 8), field: (source: Surface, strength: 12, range: 10), color: "#ff8000"),
    "moon": (prefab: "planet", field: (strength: 4), tags: ["small"]),
    "post": (script: "../scripts/post.lua", model: (file: "../art/puppet.gltf"), children: [(name: "lamp"), (name: "moth", follow: (owner: "lamp"))]),
})"##;
const MAIN: &str = r#"// The first level,
// of two.
Level(
    include: ["kit.ron"],
    script: "../scripts/game.lua",
    actions: { "dash": ["Q"] },
    entities: [
        (name: "héro 😀", tags: ["fast"]), (name: "home", prefab: "moon", field: (range: 3)),
        (name: "gate", prefab: "post", parent: "home"),
        (
            parent: "gate/lamp",
            color: (1, 0.5, 0),
        ),
    ],
)"#;
const GAME: &str = r#"local game = {}
local HOME = "home"
function game:on_start()
    print("home", level:find(HOME), level:find('gate/lamp'))
    level:spawn("moon", { name = "extra" })
    self:after(1, "ring")
end
function game:ring() end
return game"#;
const FILES: [(&str, &str); 12] = [
    ("levels/kit.ron", KIT),
    ("levels/main.ron", MAIN),
    ("levels/second.ron", r#"Level(include: ["kit.ron"], script: "../scripts/game.lua", entities: [(name: "home")])"#),
    ("levels/apart.ron", r#"Level(prefabs: { "moon": () }, entities: [(name: "home", prefab: "moon")])"#),
    ("scripts/game.lua", GAME),
    ("scripts/post.lua", "return { on_start = function(self) print(self:child('lamp')) end }"),
    (
        "tests/a.test.lua",
        "test('a', [[\nLevel(include: [\"../levels/kit.ron\"], entities: [(prefab: \"moon\")])]], function(t) end)",
    ),
    ("art/rock.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 3 2\n"),
    ("art/puppet.gltf", include_str!("fixtures/art/puppet.gltf")),
    ("art/ding.ogg", ""),
    ("art/round.ttf", ""),
    ("plumb.ron", "Project(name: \"Game\")"),
];

struct Editor {
    client: Client,
    folder: tempfile::TempDir,
}

impl Editor {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("my gamé ").tempdir().unwrap();
        for (name, text) in FILES {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { client: Client::start(folder.path()), folder }
    }

    /// Gives a file the text, and asks at its cursor.
    fn ask(&mut self, method: &str, name: &str, marked: &str, mut params: Value) -> Result<Value, String> {
        self.client.set(name, &marked.replace('§', ""));
        params["position"] = position(marked, marked.find('§').unwrap_or(0));
        self.client.ask(method, name, params)
    }

    /// Asks in a file as it is saved, with the cursor where `marked` has it.
    fn ask_at(&mut self, method: &str, name: &str, marked: &str, params: Value) -> Result<Value, String> {
        let (text, plain) = (self.read(name), marked.replace('§', ""));
        assert!(text.contains(&plain), "{plain}");
        self.ask(method, name, &text.replacen(&plain, marked, 1), params)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn name_of(&self, uri: &str) -> &'static str {
        FILES.iter().map(|(name, _)| *name).find(|name| self.client.uri(name) == uri).unwrap_or_else(|| panic!("{uri}"))
    }

    /// What each completion would make of the text, by label.
    fn completions(&mut self, name: &str, marked: &str) -> BTreeMap<String, String> {
        let answer = self.ask("completion", name, marked, json!({})).unwrap();
        let items = answer["items"].as_array().into_iter().flatten();
        let made = |item: &Value| apply(&marked.replace('§', ""), &[item["textEdit"].clone()]);
        items.map(|item| (item["label"].as_str().unwrap().into(), made(item))).collect()
    }

    /// Each as `file:line text`.
    fn places(&mut self, method: &str, name: &str, marked: &str) -> Vec<String> {
        let answer = self.ask_at(method, name, marked, json!({ "context": { "includeDeclaration": true } })).unwrap();
        let place = |it: &Value| {
            let (name, range) = (self.name_of(it["uri"].as_str().unwrap()), &it["range"]);
            format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, text_of(&self.read(name), range))
        };
        answer.as_array().into_iter().flatten().map(place).collect()
    }

    /// The files that it changes, with their new text.
    fn rename(&mut self, name: &str, marked: &str, new: &str) -> Result<BTreeMap<&'static str, String>, String> {
        let answer = self.ask_at("rename", name, marked, json!({ "newName": new }))?;
        let changes = answer["changes"].as_object().unwrap().iter().map(|(uri, edits)| (self.name_of(uri), edits));
        Ok(changes.map(|(name, edits)| (name, apply(&self.read(name), edits.as_array().unwrap()))).collect())
    }
}

fn offset(text: &str, wanted: &Value) -> usize {
    let mut places = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
    places.find(|at| position(text, *at) == *wanted).unwrap_or_else(|| panic!("{wanted} is not in {text}"))
}

fn text_of<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

fn apply(text: &str, edits: &[Value]) -> String {
    let mut new = text.to_owned();
    for edit in edits.iter().rev() {
        let range = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
        new.replace_range(range, edit["newText"].as_str().unwrap());
    }
    new
}

fn in_entity(keys: &str) -> String {
    MAIN.replace("(name: \"gate\"", &format!("({keys}\n        (name: \"gate\""))
}

#[test]
fn messages_follow_unsaved_text_past_a_syntax_error_with_any_letters_and_line_ends() {
    let mut editor = Editor::new();
    for line_end in ["\n", "\r\n", "\r"] {
        let text =
            MAIN.replace("[\"Q\"]", "[\"Q\"").replace("prefab: \"moon\"", "prefab: \"mon\"").replace('\n', line_end);
        editor.client.set("levels/main.ron", &text);
        let messages = editor.client.messages("levels/main.ron");
        let marked: Vec<&str> = messages.iter().map(|it| text_of(&text, &it["range"])).collect();
        assert_eq!(marked, ["[", "\"mon\""]);
        assert_eq!(messages[1]["message"], "there is no prefab `mon`\ndid you mean `moon`?");

        let at = position(&text, text.find("mon\"").unwrap() + 1);
        editor.client.change("levels/main.ron", json!({ "range": { "start": at, "end": at }, "text": "o" }));
        assert_eq!(editor.client.messages("levels/main.ron").len(), 1);
    }
    assert_eq!(editor.client.end(), Some(0));
}

#[test]
fn did_you_mean_is_a_fix() {
    let mut editor = Editor::new();
    let slips = [
        ("levels/main.ron", "color:", "colour:"),
        ("levels/main.ron", "\"moon\"", "\"Moon\""),
        ("levels/main.ron", "gate/lamp", "gate/lmp"),
        ("levels/main.ron", "scripts/game.lua", "scripts/gme.lua"),
        ("levels/main.ron", "scripts/game.lua", "Scripts/game.lua"),
        ("levels/main.ron", "[\"Q\"]", "[\"Q\")"),
        ("levels/kit.ron", "Surface", "Surfce"),
        ("scripts/game.lua", "\"moon\"", "\"mon\""),
        ("scripts/game.lua", "\"ring\"", "\"rign\""),
        ("scripts/game.lua", "on_start", "onStart"),
        ("tests/a.test.lua", "prefab:", "prefb:"),
        ("plumb.ron", "name", "nmae"),
    ];
    for (name, right, wrong) in slips {
        let sound = editor.read(name);
        let text = sound.replacen(right, wrong, 1);
        editor.client.set(name, &text);
        let range = editor.client.messages(name).first().unwrap_or_else(|| panic!("{wrong}"))["range"].clone();
        let actions = editor.client.ask("codeAction", name, json!({ "range": range })).unwrap();
        let edits =
            actions[0]["edit"]["changes"][editor.client.uri(name)].as_array().unwrap_or_else(|| panic!("{wrong}"));
        assert_eq!(apply(&text, edits), sound);
        editor.client.set(name, &sound);
        assert_eq!(editor.client.messages(name), [] as [Value; 0]);
    }
}

#[test]
fn a_change_to_one_file_shows_in_those_that_use_it() {
    let mut editor = Editor::new();
    editor.client.set("levels/main.ron", MAIN);
    editor.client.set("levels/kit.ron", &KIT.replace("\"post\":", "\"pole\":"));
    editor
        .client
        .messages_when("levels/main.ron", |it| it.iter().any(|it| it["message"].to_string().contains("`post`")));
    editor
        .client
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.client.uri("levels/kit.ron") } }));
    editor.client.messages_when("levels/main.ron", <[_]>::is_empty);
    // Nobody tells the server of this one.
    fs::remove_file(editor.folder.path().join("scripts/game.lua")).unwrap();
    let messages = editor.client.messages_when("levels/main.ron", |it| !it.is_empty());
    assert!(messages[0]["message"].as_str().unwrap().starts_with("cannot read `scripts/game.lua`"));
}

#[test]
fn the_files_of_other_programs_are_left_alone() {
    let mut editor = Editor::new();
    editor.client.set(".nvim.lua", "vim.lsp.enable('plumb')");
    assert_eq!(editor.client.messages(".nvim.lua"), [] as [Value; 0]);
    let elsewhere = tempfile::tempdir().unwrap();
    let mut client = Client::start(elsewhere.path());
    for (name, text) in [("window.ron", "Window(width: 3)"), ("init.lua", "print(os.time())")] {
        client.set(name, text);
        assert_eq!(client.messages(name), [] as [Value; 0]);
    }
}

#[test]
fn half_written_levels_are_completed() {
    let mut editor = Editor::new();
    let cases = [
        ("§),", "position", "position: ($0)),"),
        ("name: \"a\", sha§", "shape", "name: \"a\", shape: "),
        ("po§sition: (1, 2, 3)),", "solid", "solid: (1, 2, 3)),"),
        ("shape: §", "Torus", "shape: Torus(radius: ${1:3}, tube_radius: ${2:1})"),
        ("shape: Sp§(radius: 2)),", "Sphere", "shape: Sphere(radius: 2)),"),
        ("shape: Cylinder(radius: 1, §", "height", "shape: Cylinder(radius: 1, height: "),
        ("field: (source: Point, §)),", "strength", "field: (source: Point, strength: )),"),
        ("path: (keys: [(time: 0), (§", "time", "path: (keys: [(time: 0), (time: "),
        ("on: \"§\"),", "home", "on: \"home\"),"),
        ("copies: Ring(count: 2, §)),", "radius", "copies: Ring(count: 2, radius: )),"),
        (
            "name: \"gem\", copies: Ring(count: 2), parent: \"§\"),",
            "gem/1",
            "name: \"gem\", copies: Ring(count: 2), parent: \"gem/1\"),",
        ),
        ("joints: { \"a\": Hinge(to: \"§", "gate", "joints: { \"a\": Hinge(to: \"gate"),
        ("joints: { \"a\": Hinge(motor: (§", "speed", "joints: { \"a\": Hinge(motor: (speed: "),
        ("solid: §),", "false", "solid: false),"),
        ("prefab: \"pl§", "planet", "prefab: \"planet"),
        ("prefab: §),", "post", "prefab: \"post\"),"),
        ("name: \"é😀\", parent: \"§\"),", "gate/moth", "name: \"é😀\", parent: \"gate/moth\"),"),
        ("params: { \"k\": Entity(\"h§),", "héro 😀", "params: { \"k\": Entity(\"héro 😀),"),
        ("children: [(name: \"a\"), (parent: \"§\")]),", "a", "children: [(name: \"a\"), (parent: \"a\")]),"),
        ("field: (affects: [§", "small", "field: (affects: [\"small\""),
        ("script: \"§\"),", "../scripts/post.lua", "script: \"../scripts/post.lua\"),"),
        ("prefab: \"post\", model: (clips: {§})),", "run", "prefab: \"post\", model: (clips: {\"run\"})),"),
        (
            "prefab: \"post\", model: (clips: { \"run\": \"w§",
            "walk",
            "prefab: \"post\", model: (clips: { \"run\": \"walk",
        ),
        ("model: (file: \"../a§\")),", "../art/rock.obj", "model: (file: \"../art/rock.obj\")),"),
    ];
    for (keys, label, made) in cases {
        let offered = editor.completions("levels/main.ron", &in_entity(keys));
        assert_eq!(offered.get(label), Some(&in_entity(made)), "{keys}: {:?}", offered.keys());
    }
    let mut labels = |name: &str, marked: &str| editor.completions(name, marked).into_keys().collect::<Vec<_>>();
    assert_eq!(labels("levels/main.ron", &in_entity("shape: Cone(radius: 1, §)),")), ["height"]);
    assert_eq!(
        labels("levels/main.ron", &in_entity("script: \"§\"),")),
        ["../scripts/game.lua", "../scripts/post.lua"]
    );
    assert_eq!(labels("levels/main.ron", &in_entity("// so §")), [""; 0]);
    assert_eq!(labels("levels/main.ron", &in_entity("sound: (file: §)),")), ["../art/ding.ogg"]);
    assert_eq!(labels("levels/new.ron", "Level(font: §)"), ["../art/round.ttf"]);
    assert_eq!(labels("levels/new.ron", "§"), ["Level"]);
    assert!(labels("levels/main.ron", &MAIN.replace("\"Q\"", "\"§\"")).contains(&"PadWest".into()));
    assert!(labels("levels/main.ron", &MAIN.replace("\"dash\"", "\"§\"")).contains(&"move_left".into()));
    assert!(labels("plumb.ron", "Project(§").contains(&"start".into()));
    assert!(labels("plumb.ron", "Project(defaults: (§").contains(&"gravity".into()));
    assert!(labels("plumb.ron", "Project(start: \"§\")").contains(&"levels/main.ron".into()));
}

#[test]
fn names_are_completed_in_scripts_and_tests() {
    let mut editor = Editor::new();
    let mut labels = |name: &str, marked: &str| editor.completions(name, marked).into_keys().collect::<Vec<_>>();
    let line = |code: &str| GAME.replace("    self:after", &format!("    {code}\n    self:after"));
    assert_eq!(labels("scripts/game.lua", &line("level:spawn(\"§")), ["moon", "planet", "post"]);
    assert_eq!(labels("scripts/game.lua", &line("self:every(1, 'r§')")), ["on_start", "ring"]);
    assert_eq!(labels("scripts/game.lua", &line("level:tagged(\"§\")")), ["fast", "small"]);
    assert!(labels("scripts/game.lua", &line("local it = level:find(\"§\")")).contains(&"extra".into()));
    assert_eq!(labels("scripts/game.lua", &line("level:play_sound(\"§\")")), ["../art/ding.ogg"]);
    assert!(labels("scripts/post.lua", "return { f = function(self) self:animate('§') end }").contains(&"wave".into()));
    assert_eq!(labels("scripts/game.lua", &line("level:show('a', 'b', { font = '§' })")), ["../art/round.ttf"]);
    assert!(labels("scripts/game.lua", &line("level:held('§')")).contains(&"dash".into()));
    assert!(labels("scripts/game.lua", &line("level:load(\"§\")")).contains(&"../levels/second.ron".into()));
    assert_eq!(labels("scripts/post.lua", "return { f = function(self) self:child('§') end }"), ["lamp", "moth"]);
    assert_eq!(
        labels("tests/a.test.lua", "test('a', '../levels/main.ron', function(t) t:tap('§') end)"),
        ["crouch", "dash", "jump", "magnet"]
    );
    assert!(
        labels("tests/a.test.lua", "test('a', [[Level(entities: [(§)])]], function() end)").contains(&"shape".into())
    );
}

#[test]
fn paths_params_and_events_are_completed() {
    let mut editor = Editor::new();
    let line = |code: &str| GAME.replace("    self:after", &format!("    {code}\n    self:after"));
    let cases = [
        ("level:tween('§', 1, 1)", "camera", "level:tween('camera', 1, 1)"),
        ("self:tween('camera.d§i', 1, 1)", "distance", "self:tween('camera.distance', 1, 1)"),
        ("other:tween(\"field.§", "strength", "other:tween(\"field.strength"),
        ("other:tween('position.§')", "y", "other:tween('position.y')"),
        ("level:override('sky.§')", "stars", "level:override('sky.stars')"),
        ("other:emit('spun') wait_any(1, { other, '§' })", "spun", "other:emit('spun') wait_any(1, { other, 'spun' })"),
        ("wait(other, '§')", "touch", "wait(other, 'touch')"),
        ("self.params.pace = 1 print(self.params.§)", "pace", "self.params.pace = 1 print(self.params.pace)"),
    ];
    for (code, label, made) in cases {
        let offered = editor.completions("scripts/game.lua", &line(code));
        assert_eq!(offered.get(label), Some(&line(made)), "{code}: {:?}", offered.keys());
    }
    editor.completions("scripts/post.lua", "param('worth', { default = 1 })§ return {}");
    let offered = editor.completions("levels/main.ron", &in_entity("prefab: \"post\", params: { § }),"));
    assert_eq!(offered.into_keys().collect::<Vec<_>>(), ["worth"]);
    let said =
        editor.ask("hover", "levels/main.ron", &in_entity("prefab: \"post\", params: { \"wo§rth\": 2 }),"), json!({}));
    assert!(said.unwrap()["contents"]["value"].as_str().unwrap().contains("`param('worth', { default = 1 })"));
}

#[test]
fn a_param_s_text_is_an_entity_or_a_file_only_if_it_is_declared_so() {
    let mut editor = Editor::new();
    let script =
        "param('to', { kind = 'entities' }) param('next', { kind = 'file' }) param('say', { default = '' })§ return {}";
    editor.completions("scripts/post.lua", script);
    let mut labels = |params: &str| {
        let level = in_entity(&format!("prefab: \"post\", params: {{ {params} }}),"));
        editor.completions("levels/main.ron", &level).into_keys().collect::<Vec<_>>()
    };
    assert!(labels(r#""to": ["§"]"#).contains(&"home".into()));
    assert!(labels(r#""next": "§""#).contains(&"second.ron".into()));
    assert_eq!(labels(r#""say": "§""#), [""; 0]);

    let level =
        r#"Level(entities: [(name: "pad", script: "../scripts/post.lua", params: { "say": "pad", "to": ["pad"] })])"#;
    let answer = editor
        .ask("rename", "levels/apart.ron", &level.replacen("pad", "p§ad", 1), json!({ "newName": "lid" }))
        .unwrap();
    let edits = answer["changes"].as_object().unwrap().values().next().unwrap().as_array().unwrap();
    assert_eq!(apply(level, edits), level.replacen("pad", "lid", 1).replace(r#"["pad"]"#, r#"["lid"]"#));
}

#[test]
fn what_a_switch_names_is_completed_and_follows_a_rename() {
    let mut editor = Editor::new();
    let switch = |keys: &str| in_entity(&format!("switch: ({keys})),"));
    let cases = [
        (r#"sets: { § }"#, "gate/lamp", r#"sets: { "gate/lamp." }"#),
        (r#"sets: { "le§" }"#, "level", r#"sets: { "level." }"#),
        (r#"sets: { "level.camera.§" }"#, "fov", r#"sets: { "level.camera.fov" }"#),
        (
            r#"sets: { "home.glow": 1, "gate.po§.y": 2 }"#,
            "position",
            r#"sets: { "home.glow": 1, "gate.position.y": 2 }"#,
        ),
        (r#"sets: { "level.ties": § }"#, "Nearest", r#"sets: { "level.ties": Nearest }"#),
        (r#"sets: { "level.camera.from": "§" }"#, "gate", r#"sets: { "level.camera.from": "gate" }"#),
        (r#"when: Gone("§")"#, "small", r#"when: Gone("small")"#),
        (r#"when: Pressed("§")"#, "dash", r#"when: Pressed("dash")"#),
        (r#"when: All(["§"])"#, "home", r#"when: All(["home"])"#),
        (r#"by: ["§"]"#, "fast", r#"by: ["fast"]"#),
    ];
    for (keys, label, made) in cases {
        let offered = editor.completions("levels/main.ron", &switch(keys));
        assert_eq!(offered.get(label), Some(&switch(made)), "{keys}: {:?}", offered.keys());
    }
    let offered = editor.completions("levels/main.ron", &switch(r#"sets: { "self.§" }"#));
    assert!(offered.contains_key("enabled") && !offered.contains_key("script") && !offered.contains_key("grounded"));

    let wired = r#"Level(entities: [(name: "door"), (switch: (when: Not("door"), sets: { "door.position.y": 4 }))])"#;
    let marked = wired.replace("door.", "do§or.");
    let answer = editor.ask("rename", "levels/apart.ron", &marked, json!({ "newName": "lid" })).unwrap();
    let edits = answer["changes"].as_object().unwrap().values().next().unwrap().as_array().unwrap();
    assert_eq!(apply(wired, edits), wired.replace("door", "lid"));
}

#[test]
fn hover_gives_meaning_unit_default_and_prefab() {
    let mut editor = Editor::new();
    let cases = [
        (
            "ran§ge: 3",
            &["**range**", "(m)", "Default: `None`", "Overrides `field.range: 10` of the prefab `planet`"][..],
        ),
        (
            "fi§eld",
            &["`field.strength: 4`, from the prefab `moon`", "`field.source: Surface`, from the prefab `planet`"],
        ),
        ("\"mo§on\"", &["`levels/kit.ron:3`", "`shape: Sphere(radius: 8)`, from the prefab `planet`"]),
        ("da§sh", &["**actions**"]),
    ];
    for (marked, expected) in cases {
        let answer = editor.ask_at("hover", "levels/main.ron", marked, json!({})).unwrap();
        let said = answer["contents"]["value"].as_str().unwrap_or_default();
        assert!(expected.iter().all(|part| said.contains(part)) && !said.contains("strength: 12"), "{marked}: {said}");
    }
    let shape = editor.ask_at("hover", "levels/kit.ron", "Sph§ere", json!({})).unwrap();
    assert!(shape["contents"]["value"].as_str().unwrap().contains("A ball.\n\n- **radius**"), "{shape}");
}

#[test]
fn names_lead_to_where_they_are_given_and_used() {
    let mut editor = Editor::new();
    let definitions = [
        ("levels/main.ron", "\"mo§on\"", &["levels/kit.ron:3 moon"][..]),
        ("levels/main.ron", "ga§te/lamp", &["levels/main.ron:9 gate"]),
        ("levels/main.ron", "gate/la§mp", &["levels/kit.ron:4 lamp"]),
        ("levels/main.ron", "k§it.ron", &["levels/kit.ron:1 "]),
        ("levels/main.ron", "ga§me.lua", &["scripts/game.lua:1 "]),
        ("scripts/game.lua", "HOME = \"§home", &["levels/main.ron:8 home", "levels/second.ron:1 home"]),
        ("scripts/game.lua", "\"ri§ng", &["scripts/game.lua:8 ring"]),
    ];
    for (name, marked, expected) in definitions {
        assert_eq!(editor.places("definition", name, marked), expected);
    }
    let moons =
        ["levels/kit.ron:3 moon", "levels/main.ron:8 moon", "scripts/game.lua:5 moon", "tests/a.test.lua:2 moon"];
    assert_eq!(editor.places("references", "levels/kit.ron", "\"m§oon"), moons);
}

#[test]
fn a_rename_changes_all_that_is_tied_to_a_name_and_nothing_else() {
    let mut editor = Editor::new();
    let renamed = editor.rename("levels/main.ron", "name: \"ho§me", "nést").unwrap();
    assert_eq!(
        renamed.keys().copied().collect::<Vec<_>>(),
        ["levels/main.ron", "levels/second.ron", "scripts/game.lua"]
    );
    assert_eq!(renamed["levels/main.ron"], MAIN.replace("home", "nést"));
    assert_eq!(renamed["scripts/game.lua"], GAME.replacen("\"home\"", "\"nést\"", 1));

    let renamed = editor.rename("scripts/game.lua", "gate/l§amp", "bulb").unwrap();
    let names = ["levels/kit.ron", "levels/main.ron", "scripts/game.lua", "scripts/post.lua"];
    assert_eq!(renamed, BTreeMap::from(names.map(|name| (name, editor.read(name).replace("lamp", "bulb")))));

    assert!(editor.rename("levels/main.ron", "name: \"ho§me", "gate").unwrap_err().contains("already taken"));
    assert!(editor.rename("levels/kit.ron", "\"mo§on", "planet").unwrap_err().contains("already taken"));
    assert!(editor.rename("levels/kit.ron", "\"mo§on", "a\"b").is_err());
}

#[test]
fn renaming_an_action_follows_it_into_on_action() {
    let forms = [
        "local game = {} function game:on_action(name) print(name == 'dash') end function game:ring(name) print(name == \"dash\") end return game",
        "local game = {} game.on_action = function(self, it) print('dash' ~= it) end return game",
        "return { on_action = function(self, it) print(it == 'dash') end }",
    ];
    for script in forms {
        let mut editor = Editor::new();
        fs::write(editor.folder.path().join("scripts/game.lua"), script).unwrap();
        let renamed = editor.rename("levels/main.ron", "\"da§sh", "sprint").unwrap();
        assert_eq!(renamed["scripts/game.lua"], script.replace("'dash'", "'sprint'"));
    }
}

#[test]
fn a_rename_reaches_into_a_test_level_that_is_filled_in() {
    let level = r#"[[Level(include: ["../levels/kit.ron"], entities: [(position: (%d, 0, 0), prefab: "post")])]]"#;
    for form in ["(@):format(1)", "string.format(@, 1)", "TEXT:format(1)"] {
        let mut editor = Editor::new();
        let constant = if form.contains('@') { "" } else { "local TEXT = (@)" };
        let test = format!("{constant} test('b', {form}, function(t) end)").replace('@', level);
        fs::write(editor.folder.path().join("tests/a.test.lua"), &test).unwrap();
        let renamed = editor.rename("levels/kit.ron", "\"po§st\":", "pole").unwrap();
        assert_eq!(renamed["tests/a.test.lua"], test.replace("post", "pole"));
    }
}

#[test]
fn a_level_has_an_outline_folds_and_swatches() {
    let mut editor = Editor::new();
    let symbols = editor.ask_at("documentSymbol", "levels/kit.ron", "§", json!({})).unwrap();
    assert_eq!(
        [&symbols[0]["name"], &symbols[1]["detail"], &symbols[2]["children"][1]["name"]],
        ["planet", "planet", "moth"]
    );
    let folds = editor.ask_at("foldingRange", "levels/main.ron", "§", json!({})).unwrap();
    let folds: Vec<_> = folds
        .as_array()
        .unwrap()
        .iter()
        .map(|it| ["startLine", "endLine"].map(|end| it[end].as_u64().unwrap()))
        .collect();
    assert_eq!(folds, [[0, 1], [2, 13], [6, 12], [9, 11]]);
    for (name, written, picked) in
        [("levels/kit.ron", "\"#ff8000\"", "\"#0000ff\""), ("levels/main.ron", "(1, 0.5, 0)", "(0, 0, 1)")]
    {
        let swatch = editor.ask_at("documentColor", name, "§", json!({})).unwrap()[0].clone();
        assert_eq!(text_of(&editor.read(name), &swatch["range"]), written);
        assert!((swatch["color"]["green"].as_f64().unwrap() - 0.5).abs() < 1.0 / 255.0);
        let params = json!({ "range": swatch["range"], "color": { "red": 0, "green": 0, "blue": 1, "alpha": 1 } });
        assert_eq!(editor.client.ask("colorPresentation", name, params).unwrap()[0]["label"], picked);
    }
}

#[test]
fn broken_messages_and_huge_files_do_not_end_it() {
    let mut editor = Editor::new();
    let framed = |body: &[u8]| [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
    let broken = [
        framed(b"{ not json"),
        framed(b"\xff\xfe"),
        framed(b"[]"),
        framed(&[b'['; 100_000]),
        framed(br#"{"method": "textDocument/didChange", "params": 7}"#),
        b"Content-Length: 99999999999999\r\n\r\n".into(),
        b"Content-Length: x\r\n\r\n".into(),
        b"Content-Length: 2\r\n\r\n{\"too\": \"long\"}".into(),
        b"no header at all\n".into(),
    ];
    for bytes in broken {
        editor.client.send_bytes(&bytes);
        assert!(editor.ask_at("hover", "levels/main.ron", "col§or", json!({})).unwrap().is_object());
    }
    assert!(editor.client.request("no/such", json!({})).is_err());
    assert!(editor.client.request("textDocument/hover", json!([1])).is_err());
    let far = json!({ "position": { "line": 4_000_000_000u64, "character": 4_000_000_000u64 } });
    assert!(editor.client.ask("completion", "levels/main.ron", far).is_ok());

    editor.client.set("levels/main.ron", &format!("Level(entities: [{}])", "(),".repeat(6 << 20)));
    assert!(editor.client.messages("levels/main.ron")[0]["message"].to_string().contains("run `plumb check`"));
    for (name, piece) in [("levels/main.ron", "["), ("scripts/game.lua", "(")] {
        editor.ask("completion", name, &format!("x = {}§", piece.repeat(100_000)), json!({})).unwrap();
        assert!(!editor.client.messages(name).is_empty());
    }
    assert_eq!(editor.client.end(), Some(0));
}

/// A panic in an answer comes back as an error, and one in a check as a message that speaks of a bug.
#[test]
fn any_place_in_any_cut_of_the_shipped_files_gets_an_answer() {
    let folder = tempfile::tempdir().unwrap();
    let mut new = std::process::Command::new(env!("CARGO_BIN_EXE_plumb"));
    assert!(new.args(["new", "--tour"]).arg(folder.path()).output().unwrap().status.success());
    let mut names = Vec::new();
    for inner in ["levels/tour", "levels/examples", "scripts"] {
        let files =
            fs::read_dir(folder.path().join(inner)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
        names.extend(
            files.filter(|name| name.ends_with(".ron") || name.ends_with(".lua")).map(|name| format!("{inner}/{name}")),
        );
    }
    names.sort();
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below.max(1)
    };
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    let (mut client, mut answered) = (Client::start(folder.path()), 0);
    for name in &names {
        let whole = fs::read_to_string(folder.path().join(name)).unwrap();
        for _ in 0..rounds {
            let start = whole.floor_char_boundary(random(whole.len()));
            let length = [1, 10, 100, whole.len()][random(4)];
            let end = whole.floor_char_boundary(start + random(length + 1));
            let text =
                [&whole[..start], ["", "", "é😀", "\"", "(", "\r\n", "r#", "/*"][random(8)], &whole[end..]].concat();
            client.set(name, &text);
            for round in 0..12 {
                let at = if round < 4 { start.saturating_sub(round) } else { random(text.len() + 1) };
                let params = json!({ "position": position(&text, text.floor_char_boundary(at)), "newName": "fresh" });
                let others =
                    ["definition", "references", "prepareRename", "documentSymbol", "foldingRange", "documentColor"];
                for method in ["completion", "hover", others[round % 6]] {
                    let answer = client
                        .ask(method, name, params.clone())
                        .unwrap_or_else(|it| panic!("{it}: {method} {params}\n{text}"));
                    answered += usize::from(answer.is_object());
                }
            }
            assert!(!json!(client.messages(name)).to_string().contains("bug in Plumb"), "{text}");
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri(name) } }));
    }
    assert!(answered > names.len() * rounds, "{answered}");
}
