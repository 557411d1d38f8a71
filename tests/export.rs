//! `plumb export`, short of opening the game's window. `.ci/export` plays one.
#![cfg(feature = "window")]

#[path = "support/commands.rs"]
mod commands;

use commands::{expect, project, run};
use std::fs;
use std::io::Read;
use std::path::Path;

/// What export looks for in another platform's `plumb`. A small file that has it keeps these tests quick.
const MARK: &str = concat!("\0This is Plumb ", env!("CARGO_PKG_VERSION"), ", with its window\0");

fn entry(game: &Path, name: &str) -> String {
    let mut text = String::new();
    zip::ZipArchive::new(fs::File::open(game).unwrap())
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

#[test]
fn a_game_holds_what_it_can_reach_and_nothing_else() {
    let place = project(&[
        ("plumb", MARK),
        ("art/rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("art/LICENSE", "Rocks by their maker"),
        ("art/other.obj", "private"),
        ("moons/plumb.ron", r#"Project(name: "Moons", title: "title.ron", files: ["extra"])"#),
        ("moons/title.ron", r#"Level(script: "title.lua")"#),
        ("moons/title.lua", r#"return { go = function(self, n) self:load("levels/world" .. n .. ".ron") end }"#),
        ("moons/levels/main.ron", "Level()"),
        ("moons/levels/world1.ron", r#"Level(entities: [(model: (file: "..\..\art\rock.obj"))])"#),
        ("moons/levels/draft.ron", "private, and broken"),
        ("moons/levels/main.test.lua", "-- private"),
        ("moons/extra/bonus.ron", "Level()"),
        ("moons/extra/notes.txt", "private"),
        ("moons/.env", "private"),
    ]);
    let said = expect(
        place.path(),
        &["export", "moons", "--out", "dist/game", "--runtime", "plumb", "--list"],
        0,
        "exported Moons",
    );
    let inside = "art/rock.obj moons/extra/bonus.ron moons/levels/main.ron moons/levels/world1.ron moons/plumb.ron moons/title.lua moons/title.ron exported";
    assert!(said.replace('\n', " ").starts_with(inside) && said.contains("    moons/levels/draft.ron"), "{said}");
    let game = place.path().join("dist/game");
    let (bytes, folder) = (fs::read(&game).unwrap(), place.path().file_name().unwrap().to_str().unwrap());
    let text = String::from_utf8_lossy(&bytes);
    assert!(
        text.starts_with(MARK)
            && !text.contains(folder)
            && !text[..text.find("This game runs on").unwrap()].contains("private")
    );
    assert!(!text[text.find("files/art").unwrap()..].contains("private"));
    assert!(entry(&game, "game.json").contains(r#""level": "moons/title.ron""#));
    assert!(entry(&game, "LICENSES.txt").starts_with("art/LICENSE\n\nRocks by their maker"));

    // From another folder, and over the earlier export, it comes out the same.
    expect(
        &place.path().join("moons/levels"),
        &["export", "..", "--out", "../../dist/game", "--runtime", "../../plumb"],
        0,
        "",
    );
    assert!(fs::read(&game).unwrap() == bytes);
}

#[test]
fn an_error_in_anything_that_would_go_in_stops_it() {
    let place = tempfile::tempdir().unwrap();
    let absolute = format!("Level(include: [{:?}])", place.path().join("kit.ron"));
    fs::write(place.path().join("kit.ron"), "Level()").unwrap();
    for (file, text, message) in [
        ("next.ron", "Level(gravty: 1)", "next.ron:1:7"),
        ("later.lua", "return {", "later.lua:1"),
        ("rock.obj", "f 1 2 3", "rock.obj"),
        ("logo.png", "no picture", "logo.png"),
        ("plumb.ron", r#"Project(files: ["gone.ogg"])"#, "plumb.ron:1:17"),
        ("next.ron", &absolute, "on this machine only"),
    ] {
        let script = r#"return { go = function(self) self:load("next.ron") print("rock.obj", "logo.png") require("./later") end }"#;
        let mut files = vec![("plumb", MARK), ("main.ron", r#"Level(script: "a.lua")"#), ("a.lua", script)];
        files.extend([("next.ron", "Level()"), ("later.lua", "return {}"), (file, text)]);
        let game = project(&files);
        expect(game.path(), &["export", "--out", "game", "--runtime", "plumb"], 2, message);
        assert!(!game.path().join("game").exists());
    }
}

#[test]
fn only_a_fit_runtime_is_taken_and_only_a_game_is_replaced() {
    let (old, bare) = (MARK.replace(env!("CARGO_PKG_VERSION"), "0.0.1"), MARK.replace("its", "no"));
    let place = project(&[("main.ron", "Level()"), ("plumb", MARK), ("old", &old), ("bare", &bare)]);
    let export = |out, runtime, status, text| {
        expect(place.path(), &["export", "--out", out, "--runtime", runtime], status, text)
    };
    export("game", "plumb", 0, "1 file");
    for (runtime, reason) in [
        ("gone", "no such file"),
        ("main.ron", "not a Plumb"),
        ("old", "it is Plumb 0.0.1"),
        ("bare", "with no window"),
        ("game", "a game already"),
    ] {
        export("other", runtime, 2, reason);
    }
    for out in ["main.ron", "plumb", "."] {
        export(out, "plumb", 2, "left as it is");
    }
}

#[test]
fn a_game_for_windows_is_an_exe_with_no_console() {
    let place = project(&[("main.ron", "Level()")]);
    // The header's place is at 0x3c, and the subsystem is 0x5c into it: 3 has a console, and 2 has none.
    let mut program =
        [b"MZ", &[0; 0x3a][..], &[0x40, 0, 0, 0], b"PE\0\0", &[0; 0x58], &[3, 0], MARK.as_bytes()].concat();
    fs::write(place.path().join("plumb.exe"), &program).unwrap();
    expect(place.path(), &["export", "--out", "game-1.0", "--runtime", "plumb.exe"], 0, "game-1.0.exe");
    program[0x40 + 0x5c] = 2;
    assert!(fs::read(place.path().join("game-1.0.exe")).unwrap().starts_with(&program));
}

#[test]
fn the_exported_tour_has_its_notices_and_no_commands() {
    let place = tempfile::tempdir().unwrap();
    expect(place.path(), &["new", "tour", "--tour"], 0, "Started");
    let said = expect(place.path(), &["export", "tour", "--out", "game.exe", "--list"], 0, "levels/tour/spire.ron\n");
    assert!(
        !said.contains(".test.lua") && !said.contains("warning") && !said.contains("\nscripts/autopilot.lua"),
        "{said}"
    );
    let game = place.path().join("game.exe");
    let (status, notices) = run(&game, place.path(), &["--licenses"]);
    assert!(status == 0 && notices.contains("Roblox") && notices.contains("MIT License"));
    assert_eq!(run(&game, place.path(), &["new", "other"]).0, 2);
}
