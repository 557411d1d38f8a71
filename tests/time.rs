//! `plumb run --replay`, `--record` and `plumb sweep`, from the command line.

use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

fn plumb(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// The exit status, standard output and standard error.
fn run(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = plumb(folder, arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn last_json(text: &str) -> Value {
    serde_json::from_str(text.lines().last().unwrap()).unwrap()
}

/// Its hashes are of another kind, and of the physics of its day.
#[test]
fn a_recording_in_format_1_plays_to_its_end() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let (status, out, err) = run(&fixture, "run --replay runs/a.replay --json");
    assert!(status == 0 && err.contains("cannot be compared") && !err.contains("matches"), "{err}");
    assert_eq!(last_json(&out)["tick"], 150, "the tick of its last line");
}

#[test]
fn a_killed_run_replays_with_its_reloads() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let level =
        |pull| format!("Level(gravity: (0, {pull}, 0), entities: [(name: \"a\", shape: Sphere(radius: 1), body: ())])");
    std::fs::write(folder.join("a.ron"), level(-1)).unwrap();
    let arguments = "run a.ron --watch --record runs/a.replay --set a.velocity.x=2";
    let mut child = plumb(folder, arguments).stderr(Stdio::piped()).spawn().unwrap();
    let mut remarks = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(remarks.next().unwrap().unwrap().starts_with("watching"));
    std::fs::write(folder.join("a.ron"), level(50)).unwrap();
    let started = Instant::now();
    let has_gone_on =
        |text: String| text.split_once("Reload(").is_some_and(|(_, rest)| rest.matches("Hash(").count() > 1);
    while !has_gone_on(std::fs::read_to_string(folder.join("runs/a.replay")).unwrap())
        && started.elapsed().as_secs() < 60
    {
        std::thread::sleep(Duration::from_millis(50));
    }
    child.kill().and_then(|()| child.wait()).unwrap();

    let (status, out, err) = run(&folder.join("runs"), "run --replay a.replay --json");
    assert_eq!(status, 0, "{err}");
    let velocity = &last_json(&out)["entities"]["a"]["velocity"];
    assert!(velocity[0] == 2.0 && velocity[1].as_f64().unwrap() > 0.0, "{velocity}");

    let (status, _, err) = run(folder, "run a.ron --replay runs/a.replay --set a.velocity.x=3");
    assert!(status == 1 && err.contains("at tick 1\n"), "{err}");
    for file in ["a.ron", "missing.replay", "runs"] {
        assert_eq!(run(folder, &format!("run --replay {file}")).0, 2);
    }
}

/// In a second, a body falls half of `strength` metres.
const DROP: &str = r#"test("drop", [[Level(entities: [
    (name: "moon", field: (source: Direction(0, -1, 0))),
    (name: "ball", shape: Sphere(radius: 1), body: ()),
])]], function(t)
    t:wait(1)
    local fallen = -level:find("ball").position.y
    assert((fallen > 2 and fallen < 3) or (fallen > 6 and fallen < 8), "missed both")
end)
"#;

#[test]
fn a_sweep_reports_each_range() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("drop.test.lua"), DROP).unwrap();
    let (status, out, _) = run(folder, "sweep drop.test.lua moon.field.strength -2 20 --json");
    let ranges = last_json(&out)["ranges"].as_array().unwrap().clone();
    let edges: Vec<f64> = ranges.iter().flat_map(|it| [&it["from"], &it["to"]]).filter_map(Value::as_f64).collect();
    assert_eq!((status, edges.len()), (0, 4));
    // Stepping overshoots the exact fall by under half a percent.
    assert!(
        edges.iter().zip([4.0, 6.0, 12.0, 16.0]).all(|(found, exact)| (found / exact - 1.0).abs() < 0.01),
        "{edges:?}"
    );

    let (_, out, _) = run(folder, "sweep drop.test.lua moon.field.strength 20 2");
    let strip = out.lines().find(|line| line.contains('█')).unwrap();
    assert_eq!(strip.matches("·█").count(), 2, "{out}");
    assert_eq!(run(folder, "sweep drop.test.lua moon.field.strength 7 8").0, 1);
    for (property, hint) in
        [("mon.field.strength", "`moon`"), ("moon.field.strenght", "`strength`"), ("moon.position", ".y")]
    {
        let (status, _, err) = run(folder, &format!("sweep drop.test.lua {property} 2 20"));
        assert!(status == 2 && err.contains(hint), "{err}");
    }
}
