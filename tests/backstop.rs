//! The clock that backs up the count of a script's steps is the processor's.

#[path = "support/commands.rs"]
mod commands;

use commands::{expect, project};

fn level_with(on_tick: &str) -> tempfile::TempDir {
    let script = format!("return {{ on_tick = function() {on_tick} end }}");
    project(&[("main.ron", r#"Level(script: "it.lua")"#), ("it.lua", &script)])
}

#[test]
fn a_few_steps_that_each_take_long_are_stopped_and_the_limit_is_named() {
    let folder = level_with("local text = ('a'):rep(2e7) while true do local _ = utf8.len(text) end");
    let said = expect(folder.path(), &["run"], 1, "0.75 s of the processor's time");
    assert!(said.contains("it.lua:1") && !said.contains("never ends"), "{said}");
}

#[cfg(unix)]
#[test]
fn time_spent_waiting_does_not_count() {
    let folder = level_with("local sum = 0 for n = 1, 1e6 do sum = sum + n end print(sum)");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_plumb"));
    command.current_dir(folder.path()).args(["run", "--ticks", "30"]).stdout(std::process::Stdio::piped());
    let mut game = command.spawn().unwrap();
    // Nearly all of its time is in the callback, so that is where it is stopped.
    std::io::Read::read_exact(game.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let stall = format!("for n in 1 2; do kill -STOP {0}; sleep 1; kill -CONT {0}; sleep 0.03; done", game.id());
    std::process::Command::new("sh").args(["-c", &stall]).status().unwrap();
    assert!(game.wait_with_output().unwrap().status.success());
}
