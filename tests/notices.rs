//! Keeps `THIRD-PARTY.txt` complete, since every exported game carries it. `UPDATE_DOCS=1` writes it again.

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PLATFORMS: [&str; 6] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "x86_64-pc-windows-gnu",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
];

/// Those that ask no more of a game than a notice, the least demanding first. Any other needs a decision.
const ACCEPTED: [&str; 16] = [
    "MIT",
    "MIT-0",
    "0BSD",
    "Unlicense",
    "CC0-1.0",
    "ISC",
    "Zlib",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "Apache-2.0",
    "Unicode-3.0",
    "OFL-1.1",
    "Ubuntu-font-1.0",
    "MPL-2.0",
    "Apache-2.0 WITH LLVM-exception",
];

/// This is only needed to build, but what it builds is Luau.
const BUILT_IN: &str = "luau0-src";

const HEADING: &str = "\
Plumb is built with the Rust standard library (MIT licence, copyright the Rust Project
Developers) and with the libraries and fonts below, on one platform or another. Each is
unchanged, and its source is at https://crates.io/crates/NAME. Those under the Mozilla Public
License 2.0 may be had from there on the terms of that licence.
";

/// `None` when cargo would have to download other platforms' libraries, and may not.
fn cargo(arguments: &[&str]) -> Option<String> {
    let may_download = ["CI", "UPDATE_DOCS"].iter().any(|name| std::env::var_os(name).is_some());
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments).arg(if may_download {
        "--locked"
    } else {
        "--frozen"
    });
    let output = command.output().ok()?;
    assert!(output.status.success() || !may_download, "{}", String::from_utf8_lossy(&output.stderr));
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

/// The packages whose code ends up in the program.
fn libraries() -> Option<Vec<Value>> {
    let for_all = |flag| PLATFORMS.into_iter().flat_map(move |platform| [flag, platform]);
    let tree = ["tree", "--edges", "normal,no-proc-macro", "--prefix", "none"].into_iter().chain(for_all("--target"));
    let tree = cargo(&tree.collect::<Vec<_>>())?;
    let used: BTreeSet<_> = tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    let metadata = ["metadata", "--format-version", "1"].into_iter().chain(for_all("--filter-platform"));
    let metadata: Value = serde_json::from_str(&cargo(&metadata.collect::<Vec<_>>())?).unwrap();
    let is_used = |it: &&Value| {
        it["name"] == BUILT_IN || used.contains(&format!("{} v{}", text(&it["name"]), text(&it["version"])))
    };
    Some(metadata["packages"].as_array()?.iter().filter(is_used).filter(|it| it["name"] != "plumb").cloned().collect())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The licences that apply, after choosing wherever there is a choice.
fn chosen(package: &Value) -> Vec<&'static str> {
    let choose = |choices: &str| {
        let choices: Vec<&str> = choices.trim_matches(['(', ')']).split(" OR ").flat_map(|it| it.split('/')).collect();
        let accepted = ACCEPTED.into_iter().find(|licence| choices.iter().any(|choice| choice.trim() == *licence));
        accepted.unwrap_or_else(|| panic!("{} is under {}", package["name"], package["license"]))
    };
    text(&package["license"]).split(" AND ").map(choose).collect()
}

/// At any depth, since fonts and C libraries inside a package have their own.
fn licence_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy().to_lowercase();
        let is_code = [".a", ".rs", ".toml", ".py", ".json", ".html"].iter().any(|ending| name.ends_with(ending));
        let is_named_so = ["licen", "copying", "copyright", "notice"].iter().any(|word| name.contains(word));
        if path.is_dir() && !["tests", "test", "examples", "benches", "docs", ".github"].contains(&name.as_str()) {
            licence_files(&path, found);
        } else if path.is_file() && !is_code && (is_named_so || (folder.ends_with("fonts") && name.ends_with(".txt"))) {
            found.push(path);
        }
    }
}

fn notices_of(package: &Value, licences: &[&str]) -> Vec<String> {
    let (folder, mut files) = (Path::new(text(&package["manifest_path"])).parent().unwrap(), Vec::new());
    licence_files(folder, &mut files);
    files.sort();
    let read = |path| {
        String::from_utf8_lossy(&fs::read(path).unwrap()).lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    };
    let is_declined = |notice: &String| {
        let is_apache =
            notice.contains("TERMS AND CONDITIONS FOR USE") && !notice.contains("Permission is hereby granted");
        (is_apache && !licences.contains(&"Apache-2.0")) || notice.trim_start().starts_with("GNU ")
    };
    let mut notices: Vec<String> = files.into_iter().map(read).filter(|notice| !is_declined(notice)).collect();
    // meshoptimizer's notice is the last comment of its header.
    let header = fs::read_to_string(folder.join("vendor/src/meshoptimizer.h")).unwrap_or_default();
    notices.extend(
        header.rsplit_once("/**").map(|(_, notice)| notice.replace(" */", "").replace(" * ", "").replace(" *", "")),
    );
    if notices.is_empty() {
        let authors = package["authors"].as_array().unwrap().iter().map(|it| text(it).split(" <").next().unwrap());
        let authors =
            Some(authors.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()).unwrap_or("its authors".into());
        notices.push(format!(
            "By {authors}. It has no notice of its own; the terms of that licence stand elsewhere in this file."
        ));
    }
    notices
}

#[test]
fn every_library_s_notice_is_carried() {
    let Some(libraries) = libraries() else { return eprintln!("skipped: this test needs `cargo fetch`") };
    // By their words, so that one notice stands once however it is laid out.
    let mut notices: BTreeMap<String, (BTreeSet<String>, String)> = BTreeMap::new();
    for package in &libraries {
        let licences = chosen(package);
        for notice in notices_of(package, &licences) {
            let words = notice.split_whitespace().collect::<Vec<_>>().join(" ");
            let users = &mut notices.entry(words).or_insert((BTreeSet::new(), notice)).0;
            users.insert(format!("{} ({})", text(&package["name"]), licences.join(", ")));
        }
    }
    let sections: BTreeSet<String> = (notices.into_values())
        .map(|(users, notice)| {
            format!("\n{}\n{}\n\n{}\n", "=".repeat(80), Vec::from_iter(users).join("\n"), notice.trim_matches('\n'))
        })
        .collect();
    let expected = HEADING.to_owned() + &String::from_iter(sections);
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("THIRD-PARTY.txt");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &expected).unwrap();
    }
    let found = fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    assert!(found == expected, "THIRD-PARTY.txt is out of date: run `UPDATE_DOCS=1 cargo test --test notices`");
    for owed in [
        "Roblox",
        "Ubuntu Font Licence",
        "SIL OPEN FONT LICENSE",
        "Mozilla Public License",
        "Daan Leijen",
        "Kapoulkine",
    ] {
        assert!(found.to_lowercase().contains(&owed.to_lowercase()), "{owed}");
    }
}
