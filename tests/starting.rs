//! A designer's first minutes, far from the checkout: `plumb new`, the default level and the built-in tour.

#[path = "support/commands.rs"]
mod commands;

use commands::{expect, plumb};
use std::fs;
use std::path::Path;

#[test]
fn a_new_project_checks_runs_and_passes_with_no_arguments() {
    let place = tempfile::tempdir().unwrap();
    expect(place.path(), &["new", "games/my gäme"], 0, "plumb play");
    let game = place.path().join("games/my gäme");
    expect(&game, &["check"], 0, "0 errors, 0 warnings");
    expect(&game, &["test", "--verify"], 0, " 0 failed");
    let inside = expect(&game, &["run", "--json"], 0, "\"mode\":\"walking\"");
    assert_eq!(plumb(place.path(), &["run", "games/my gäme", "--json"]).1, inside);
    assert_eq!(fs::read_to_string(game.join(".luals/plumb.lua")).unwrap(), plumb(&game, &["definitions"]).1);
    // The tests must be able to fail: with a weak jump, the moon is out of reach.
    let weakened = ["test", "--set", "hero.character.jump_speed=3"];
    let said = expect(&game, &weakened, 1, "FAIL tests/main.test.lua: the level can be won");
    assert!(said.contains("FAIL tests/main.test.lua: there is a way to win"), "{said}");
}

#[test]
fn new_overwrites_nothing() {
    let place = tempfile::tempdir().unwrap();
    let here = place.path();
    fs::create_dir(here.join("scripts")).unwrap();
    fs::write(here.join("scripts/game.lua"), "mine").unwrap();
    fs::write(here.join("README.md"), "mine").unwrap();
    expect(here, &["new", "."], 2, "game.lua` already exists");
    assert!(!here.join("levels").exists());

    fs::rename(here.join("scripts/game.lua"), here.join("scripts/old.lua")).unwrap();
    expect(here, &["new", "."], 0, "kept your own README.md");
    for file in ["README.md", "scripts/old.lua"] {
        assert_eq!(fs::read_to_string(here.join(file)).unwrap(), "mine");
    }
}

#[test]
fn new_takes_back_a_project_that_it_cannot_finish() {
    let place = tempfile::tempdir().unwrap();
    fs::write(place.path().join("tests"), "a file where a folder should go").unwrap();
    expect(place.path(), &["new", "."], 2, "cannot write");
    fs::remove_file(place.path().join("tests")).unwrap();
    expect(place.path(), &["new", "."], 0, "Started");
}

#[test]
fn with_no_default_level_the_error_says_what_to_do() {
    let place = tempfile::tempdir().unwrap();
    expect(place.path(), &["run"], 2, "plumb new");
    fs::write(place.path().join("cave.ron"), "Level()").unwrap();
    expect(place.path(), &["run"], 2, "such as `cave.ron`");
    fs::write(place.path().join("main.ron"), "Level()").unwrap();
    expect(place.path(), &["run"], 0, "ran to tick 600");
}

#[test]
fn the_built_in_tour_is_the_checkout_s_and_a_copy_takes_its_place() {
    let place = tempfile::tempdir().unwrap();
    let tour = ["run", "--tour", "--ticks", "30", "--json"];
    let built_in = expect(place.path(), &tour, 0, "\"tick\":30");
    assert_eq!(plumb(Path::new(env!("CARGO_MANIFEST_DIR")), &tour).1, built_in);
    let watched = expect(place.path(), &[&tour[..], &["--watch"]].concat(), 0, &built_in);
    assert!(!watched.contains("error"), "{watched}");

    expect(place.path(), &["new", "copy", "--tour"], 0, "Started");
    let copy = place.path().join("copy");
    expect(&copy, &["check"], 0, "0 errors");
    assert_eq!(plumb(&copy, &["run", "--ticks", "30", "--json"]).1, built_in);
    fs::write(copy.join("levels/tour/planets.ron"), "Level(entities: [(name: \"edited\")])").unwrap();
    expect(&copy.join("scripts"), &tour, 0, "edited");
}

#[test]
fn definitions_replace_only_older_definitions() {
    let place = tempfile::tempdir().unwrap();
    let file = place.path().join(".luals/plumb.lua");
    expect(place.path(), &["definitions", "--write"], 0, "wrote");
    fs::write(&file, "---@meta plumb\n-- older").unwrap();
    expect(place.path(), &["definitions", "--write"], 0, "wrote");
    assert!(fs::read_to_string(&file).unwrap().contains("---@field jump_speed number"));
    fs::write(&file, "mine").unwrap();
    expect(place.path(), &["definitions", "--write"], 2, "not written by Plumb");
    assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        expect(Path::new("."), &["completions", shell], 0, "junit");
    }
}

#[test]
fn each_new_project_is_named_for_its_folder_and_keeps_its_own_progress() {
    let place = tempfile::tempdir().unwrap();
    let mut files = std::collections::BTreeSet::new();
    for (arguments, name) in [
        (&["new", "a/moon-hop"][..], "Moon hop"),
        (&["new", "b/moon-hop"], "Moon hop"),
        (&["new", "NAME's ID, été"], "NAME's ID, été"),
        (&["new", "c", "--tour"], "The Plumb Tour"),
        (&["new", "d", "--tour"], "The Plumb Tour"),
    ] {
        expect(place.path(), arguments, 0, "Started");
        let test = "test('it', 'Level()', function() print('[' .. level.game .. ']') end)";
        let file = format!("{}/{}a.test.lua", arguments[1], if arguments.len() > 2 { "levels/tour/" } else { "" });
        fs::write(place.path().join(&file), test).unwrap();
        expect(place.path(), &["test", &file], 0, &format!("[{name}]"));
        assert!(files.insert(expect(place.path(), &["saved", arguments[1], "--path"], 0, "progress.json")));
    }
}
