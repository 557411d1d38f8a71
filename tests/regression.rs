//! Runs the project's own Lua tests through the `plumb` command.

use std::process::Command;

fn passes(arguments: &[&str]) {
    let output = Command::new(env!("CARGO_BIN_EXE_plumb"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .arg("test")
        .args(arguments)
        .output()
        .unwrap();
    let results = String::from_utf8_lossy(&output.stdout);
    let failures: Vec<&str> = results.lines().filter(|line| !line.starts_with("ok")).collect();
    assert!(output.status.success(), "{}\n{}", String::from_utf8_lossy(&output.stderr), failures.join("\n"));
}

#[test]
fn the_shipped_levels() {
    passes(&["--verify", "levels"]);
}

#[test]
fn the_rules_of_movement_gravity_and_scripts() {
    passes(&["--verify", "tests/levels"]);
}

#[test]
fn the_soak() {
    passes(&["tests/soak"]);
}
