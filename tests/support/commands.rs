//! Runs the real binary on small projects, with a home of its own.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::Path;
use std::process::Command;

/// A new folder that holds these files.
pub fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The exit status, and both streams together. Except on Windows, saved progress goes below `folder`.
pub fn run(program: &Path, folder: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .args(arguments)
        .env("XDG_DATA_HOME", folder.join(".data"))
        .env("HOME", folder.join(".data"));
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn plumb(folder: &Path, arguments: &[&str]) -> (i32, String) {
    run(Path::new(env!("CARGO_BIN_EXE_plumb")), folder, arguments)
}

#[track_caller]
pub fn expect(folder: &Path, arguments: &[&str], status: i32, text: &str) -> String {
    let (found, said) = plumb(folder, arguments);
    assert!(found == status && said.contains(text), "{arguments:?} gave {found}:\n{said}");
    said
}
