//! Every bad file in `tests/errors` gives the message in the `.txt` file beside it.
//!
//! A level is checked. A script is run, on an entity of `LEVEL`. With `UPDATE_ERRORS=1` the messages are written anew,
//! to be read through before they are committed.

use std::fs;
use std::path::Path;
use std::process::Command;

const LEVEL: &str = r#"Level(
    prefabs: { "thing": (script: "SCRIPT"), "rock": (shape: Sphere(radius: 1)) },
    entities: [(name: "thing", prefab: "thing", shape: Sphere(radius: 1), body: (), field: (source: Point))],
)"#;

/// The count of steps stops a runaway script, unless the machine is so slow that the clock gets there first.
const CLOCK_FOR_COUNT: [(&str, &str); 2] = [
    ("0.75 s of the processor's time", "5 million steps"),
    (
        "look for something slow that is done many times, such as a pattern search of a long text",
        "look for a loop that never ends, or spread the work over several ticks",
    ),
];

#[test]
fn bad_files_give_their_messages() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/errors");
    let folder = tempfile::tempdir().unwrap();
    let mut names: Vec<String> =
        fs::read_dir(&cases).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| !name.ends_with(".txt"));
    for name in &names {
        fs::copy(cases.join(name), folder.path().join(name)).unwrap();
    }
    let mut wrong = Vec::new();
    for name in &names {
        fs::write(folder.path().join("level.ron"), LEVEL.replace("SCRIPT", name)).unwrap();
        let arguments =
            if name.ends_with(".ron") { vec!["check", name] } else { vec!["run", "level.ron", "--ticks", "5"] };
        let output =
            Command::new(env!("CARGO_BIN_EXE_plumb")).current_dir(folder.path()).args(arguments).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let said = CLOCK_FOR_COUNT.iter().fold(said, |said, (clock, count)| said.replace(clock, count));
        let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with("ran to tick")).collect();
        let found = format!("{}\nexit status {:?}\n", lines.join("\n"), output.status.code().unwrap_or(-1));
        let expected = cases.join(name).with_extension("txt");
        if std::env::var_os("UPDATE_ERRORS").is_some() {
            fs::write(&expected, &found).unwrap();
        }
        if fs::read_to_string(expected).unwrap_or_default().replace("\r\n", "\n") != found {
            wrong.push(format!("{name} gave:\n{found}"));
        }
    }
    assert!(names.len() > 50 && wrong.is_empty(), "{}", wrong.join("\n"));
}
