//! The headless commands: their output, their exit status, and files as people save them.

use serde_json::{Value, json};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

struct Said {
    status: i32,
    out: String,
    err: String,
}

impl Said {
    fn json(&self) -> Value {
        serde_json::from_str(self.out.lines().last().unwrap_or_else(|| panic!("{}", self.err))).unwrap()
    }
}

fn project(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn plumb(folder: &TempDir, arguments: &[&str]) -> Said {
    let output = Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(folder).args(arguments).output().unwrap();
    Said {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

const LEVEL: &str = r#"// A planet that rains crates.
Level(
    script: "my scripts/pluie été.lua",
    prefabs: { "crate": (shape: Box(size: (1, 1, 1)), body: ()) },
    entities: [
        (name: "planète", shape: Sphere(radius: 5), field: (source: Point, strength: 10.0, range: 40)),
        (name: "hero", position: (0, 6, 0), character: (), player: true),
    ],
)
"#;

const SCRIPT: &str = r#"-- Drops a crate from a random place.
local rain = {}

function rain:on_start()
    self:every(0.1, "drop")
end

function rain:drop()
    local angle = math.random() * 6
    self.state[level:spawn("crate", { position = vec(math.sin(angle), math.random(), math.cos(angle)) * 9 })] = "é"
    for crate in pairs(self.state) do
        crate:impulse(vec(math.random(), 0, 0))
    end
    level.player:steer(vec(math.cos(angle), 0, 1))
end

return rain
"#;

fn rain(level: &[u8], script: &[u8]) -> TempDir {
    project(&[("level.ron", level), ("my scripts/pluie été.lua", script)])
}

fn hash(folder: &TempDir) -> Value {
    plumb(folder, &["run", "level.ron", "--ticks", "120", "--json"]).json()["hash"].clone()
}

#[test]
fn ten_processes_give_one_hash_wherever_the_project_is_kept() {
    let hashes: Vec<Value> = (0..10).map(|_| hash(&rain(LEVEL.as_bytes(), SCRIPT.as_bytes()))).collect();
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
    assert_ne!(hash(&rain(LEVEL.replace("Level(", "Level(seed: 1,").as_bytes(), SCRIPT.as_bytes())), hashes[0]);
    assert_ne!(hash(&rain(LEVEL.as_bytes(), SCRIPT.replace("\"é\"", "\"e\"").as_bytes())), hashes[0]);
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver; 6] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| text.replace("    ", "\t").into(),
        &|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes),
        &|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    let clean = hash(&rain(LEVEL.as_bytes(), SCRIPT.as_bytes()));
    for (index, save) in savers.iter().enumerate() {
        assert_eq!(hash(&rain(&save(LEVEL), &save(SCRIPT))), clean, "saver {index}");
    }
    let typings = [
        ("my scripts/", "my scripts\\"),
        ("my scripts/", ".\\\\my scripts\\\\"),
        ("Level(", "("),
        ("Level(", "#![enable(implicit_some)]\nLevel(version: 1,"),
        ("(0, 6, 0)", "[0.0, +6, -0]"),
        ("10.0", "1e1"),
        ("range: 40", "range: Some(40.), /* far */ within: None"),
        ("character: ()", "character: Character(height: 1.8)"),
    ];
    for (from, to) in typings {
        assert_eq!(hash(&rain(LEVEL.replace(from, to).as_bytes(), SCRIPT.as_bytes())), clean, "{to}");
    }
}

#[test]
fn json_holds_names_with_direction_marks_and_control_characters() {
    let folder = project(&[("a.ron", br#"Level(entities: [(name: "a\u{202a}\u{85}\u{7f}b")])"#)]);
    let said = plumb(&folder, &["run", "a.ron", "--ticks", "1", "--json"]).json();
    assert!(said["entities"]["a\u{202a}\u{85}\u{7f}b"].is_object(), "{said}");
}

#[test]
fn run_reports_in_json_and_takes_settings() {
    let folder =
        project(&[("a.ron", br#"Level(entities: [(name: "a.\"b\"", shape: Sphere(radius: 1), body: ()), ()])"#)]);
    let said = plumb(
        &folder,
        &["run", "a.ron", "--ticks", "30", "--json", "--set", "gravity=(0, 0, 0)", "--set", "a.\"b\".velocity.x=2"],
    )
    .json();
    assert_eq!((&said["tick"], said["entities"].as_object().unwrap().len()), (&json!(30), 1));
    let entity = &said["entities"]["a.\"b\""];
    assert_eq!((&entity["velocity"], &entity["mode"]), (&json!([2.0, 0.0, 0.0]), &json!("falling")));
    assert!((entity["position"][0].as_f64().unwrap() - 1.0).abs() < 1e-4);
    for (setting, fragment) in [
        ("a.\"b\".body.mas=2", "did you mean `mass`"),
        ("gravity=1,5", "decimal comma"),
        ("nobody.solid=true", "no entity"),
    ] {
        let said = plumb(&folder, &["run", "a.ron", "--set", setting]);
        assert!(said.status == 2 && said.err.contains(fragment), "{}", said.err);
    }
}

#[test]
fn probe_says_which_field_won_and_why() {
    let level = br#"Level(entities: [
        (name: "room", field: (source: Direction(0, 0, 1), strength: 3, priority: 2, within: Box(size: (4, 4, 4)))),
        (name: "sun", position: (9, 0, 0), field: (source: Point)),
        (name: "far", position: (-1, 50, 0), field: (source: Point, range: 10)),
    ])"#;
    let folder = project(&[("a.ron", level)]);
    let said = plumb(&folder, &["probe", "a.ron", "-1", "0", "0"]).out;
    let lines: Vec<&str> = said.lines().collect();
    assert!(lines[0].contains("is (0, 0, 3)") && lines[1].contains("`room`") && lines[1].contains("wins"), "{said}");
    assert!(lines[2].contains("outranked by priority 2") && lines[3].contains("50.00 m away"), "{said}");
    assert_eq!(plumb(&folder, &["probe", "a.ron", "9", "5", "0", "--json"]).json()["winner"], "sun");
}

const TESTS: &str = r#"
test("passes <&\"\27[31m>", "Level()", function() print("said\27[2J") end)
test("fails", "Level(entities: [(name: \"a\")])", function(t)
    t:ticks(7)
    t:near(level:find("a").position, vec(0, 2, 0), 0.5)
end)
test("third", "Level()", function() end)
"#;

#[test]
fn a_failed_check_names_its_line_tick_and_values() {
    let folder = project(&[("tests/a.test.lua", TESTS.as_bytes())]);
    let said = plumb(&folder, &["test", "--junit", "out/report.xml"]);
    assert_eq!((said.status, said.out.lines().last()), (1, Some("2 passed, 1 failed")));
    for fragment in ["tests/a.test.lua:5:5", "at tick 7", "expected vec(0, 2, 0) within 0.5, got vec(0, 0, 0)"] {
        assert!(said.err.contains(fragment), "{}", said.err);
    }
    assert!(said.out.contains("plumb play --test tests/a.test.lua --filter fails"));
    let report = fs::read_to_string(folder.path().join("out/report.xml")).unwrap();
    assert!(
        report.contains(r#"name="passes &lt;&amp;&quot;\u{1b}[31m&gt;""#) && report.contains("failures=\"1\""),
        "{report}"
    );
    assert!(![&said.out, &said.err, &report].iter().any(|text| text.contains('\u{1b}')));
}

#[test]
fn filters_and_shards_choose_tests() {
    let folder = project(&[("a.test.lua", TESTS.as_bytes())]);
    let last = |arguments: &[&str]| {
        let said = plumb(&folder, &[&["test"], arguments].concat());
        (said.status, said.out.lines().last().unwrap_or_default().to_owned())
    };
    assert_eq!(last(&["--filter", "third"]), (0, "1 passed, 0 failed".into()));
    assert_eq!(last(&["--shard", "1/2"]), (0, "2 passed, 0 failed".into()));
    assert_eq!(last(&["--shard", "2/2"]), (1, "0 passed, 1 failed".into()));
    assert_eq!(last(&["--filter", "absent"]).0, 2);
    assert_eq!(plumb(&project(&[]), &["test"]).status, 2);
}

#[test]
fn verify_names_the_first_tick_and_entity_that_differ() {
    // A table whose keys are tables is walked in the order of their addresses, which no snapshot holds.
    let script = b"local it = {}\nfunction it:on_tick() if level.tick == 4 then
        local set, order = {}, {}
        for n = 1, 200 do set[{}] = n end
        for _, n in pairs(set) do table.insert(order, n) end
        self.state.order = order
    end end\nreturn it";
    let test =
        br#"test("leaks", 'Level(entities: [(), (name: "leaky", script: "it.lua")])', function(t) t:ticks(9) end)"#;
    let folder = project(&[("it.lua", script), ("a.test.lua", test)]);
    assert_eq!(plumb(&folder, &["test"]).status, 0);
    let said = plumb(&folder, &["test", "--verify"]);
    assert!(
        said.status == 1 && said.err.contains("tick 4 came out differently") && said.err.contains("`leaky`"),
        "{}",
        said.err
    );
}

#[test]
fn check_reports_levels_and_scripts_together_in_json() {
    let level = "Level(script: \"a.lua\", entities: [\n  (name: \"é\", solidd: true),\n  (shape: Sphere(radius: -1))])";
    let said = plumb(&project(&[("a.ron", level.as_bytes()), ("a.lua", b"\nreturn {{")]), &["check", "--json"]);
    let place = |it: &Value| {
        (it["file"].as_str().unwrap().to_owned(), it["line"].as_u64().unwrap(), it["column"].as_u64().unwrap())
    };
    let places: Vec<_> = said.json().as_array().unwrap().iter().map(place).collect();
    assert_eq!(
        (said.status, places),
        (2, vec![("a.ron".into(), 2, 15), ("a.ron".into(), 3, 26), ("a.lua".into(), 2, 1)])
    );
}

#[test]
fn limits_are_refused_and_includes_cannot_multiply() {
    let layer = |depth: usize| {
        format!("Level(include: [\"{0}.ron\", \"./{0}.ron\"], entities: [(name: \"e{depth}\")])", depth + 1)
    };
    let folder = project(&[("60.ron", b"Level()"), ("zero.ron", br#"Level(script: "huge.lua")"#)]);
    for depth in 0..60 {
        fs::write(folder.path().join(format!("{depth}.ron")), layer(depth)).unwrap();
    }
    assert_eq!(
        plumb(&folder, &["run", "0.ron", "--ticks", "0", "--json"]).json()["entities"].as_object().unwrap().len(),
        60
    );

    fs::File::create(folder.path().join("huge.lua")).unwrap().set_len(65 << 20).unwrap();
    assert!(plumb(&folder, &["check", "zero.ron"]).err.contains("larger than 64 MB"));
    #[cfg(unix)]
    {
        fs::remove_file(folder.path().join("huge.lua")).unwrap();
        assert!(Command::new("mkfifo").arg(folder.path().join("huge.lua")).status().unwrap().success());
        assert!(plumb(&folder, &["check", "zero.ron"]).err.contains("not a regular file"));
    }
}
