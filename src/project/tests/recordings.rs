//! Saving runs, and reading them back.

use super::*;
use crate::project::read_recording;

fn eventful() -> Project {
    let mut project = Project::new(BUSY);
    project.submit(Entry::Stick([0.25, 1.0]));
    project.ticks(70);
    project.tune("planet.field.strength=7.5");
    project.submit(Entry::Action("jump".into(), true));
    project.ticks(30);
    project.edit("crate.lua", &CRATE.replace("1.5", "0.5 --[[ ½ ]]"));
    project.ticks(30);
    project.session.seek(80);
    project.submit(Entry::Console("level:find(\"ball\"):impulse(vec(0, 5, 0))".into()));
    project.ticks(10);
    project.submit(Entry::Look([12.5, -3.0]));
    project.submit(Entry::Action("jump".into(), false));
    project.ticks(60);
    project
}

#[test]
fn a_project_can_be_moved_with_its_recordings() {
    let mut project = eventful();
    project.session.save_recording(&project.path("runs/a.replay")).unwrap();
    assert!(project.session.save_recording(&project.path("level.ron")).is_err());
    assert!(!project.read("runs/a.replay").contains(&project.path("")));
    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::rename(project.path(""), elsewhere.path().join("moved")).unwrap();
    let recording = read_recording(&path_text(&elsewhere.path().join("moved/runs/a.replay"))).unwrap();
    assert_eq!(replay(recording).unwrap().hash(), project.runtime().hash());
}

#[test]
fn a_changed_level_differs_where_the_change_first_matters() {
    let mut project = Project::new(GAP);
    project.jump();
    let mut difference = |from, to| {
        std::fs::write(project.path("level.ron"), GAP.replace(from, to)).unwrap();
        replay(project.session.recording().unwrap()).err().unwrap()
    };
    let higher = difference("character: ()", "character: (jump_speed: 7)");
    assert!(higher.message.ends_with("at tick 43") && higher.hint.contains("level.ron` has changed"), "{higher:?}");
    assert!(difference("\"far\",", "\"far\", glow: 1,").message.ends_with("at tick 0"));
}

#[test]
fn a_file_cut_anywhere_is_a_shorter_run() {
    let mut project = eventful();
    let path = project.path("a.replay");
    project.session.save_recording(&path).unwrap();
    let text = project.read("a.replay");
    for length in (text.find('\n').unwrap()..text.len()).step_by(7) {
        let recording = Recording::read(&path, &text.as_bytes()[..length]).unwrap();
        // The edited script is only embedded once it has been edited.
        std::fs::write(project.path("crate.lua"), CRATE).unwrap();
        let ticks = recording.ticks();
        assert_eq!(recording.has_ended, length + 1 == text.len());
        assert_eq!(replay(recording).unwrap().frame(), ticks);
    }
    let as_windows_saves_it = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let recording = Recording::read(&path, as_windows_saves_it.as_bytes()).unwrap();
    assert_eq!(replay(recording).unwrap().hash(), project.runtime().hash());
}

#[cfg(unix)]
#[test]
fn a_level_with_a_tab_or_a_line_feed_in_its_name_replays() {
    let project = Project::new(GAP);
    let (level, path) = (project.path("a\tb\nc.ron"), project.path("runs/a.replay"));
    std::fs::write(&level, GAP).unwrap();
    let mut session = Session::open(disk(), &level, Vec::new());
    session.record(Some(&path)).unwrap();
    session.tick();
    session.finish_recording();
    assert_eq!(replay(read_recording(&path).unwrap()).unwrap().frame(), 1);
}

#[test]
fn an_older_recording_still_plays_a_level_inside_it_that_is_not_utf_8() {
    use base64::Engine;
    let level = base64::prelude::BASE64_STANDARD.encode(b"Level(entities: [(name: \"caf\xe9\")])");
    let text = format!("PlumbRecording(format:2,level:\"a.ron\",set:[])\nFirst(\"a.ron\",Base64(\"{level}\"))\n");
    assert!(replay(Recording::read("a.replay", text.as_bytes()).unwrap()).unwrap().world().find("café").is_some());
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let project = Project::new(GAP);
    let play = |lines: &str| {
        let text = format!("PlumbRecording(format:1,level:\"level.ron\",set:[])\n{lines}\n");
        Recording::read(&project.path("a.replay"), text.as_bytes()).and_then(replay).err().unwrap()
    };
    let damaged =
        ["Stick(0,NaN,0)", "Cut(9)", "Ticks(\"A\")", "Patch(\"x\",0,0,Text(\"\"))", "Tune(0,(1,0),[],\"1\")", "?"];
    for line in damaged {
        assert_eq!(play(line).span.unwrap().line(), 2, "{line}");
    }
    let refused = ["Tune(0,(9,9),[\"glow\"],\"1\")", "Tune(0,(1,0),[\"glow\"],\"NaN\")", "Reload(0,\"gone.ron\")"];
    for line in refused {
        assert!(play(line).notes[0].contains("refused"), "{line}");
    }
    let message = |text: &str| Recording::read("a", text.as_bytes()).err().unwrap().message;
    assert!(message("PlumbRecording(format:4,worlds:[])").contains("in format 4"));
    assert!(message("").contains("not a recording") && message(GAP).contains("not a recording"));
}

#[test]
fn recording_never_replaces_another_kind_of_file() {
    let mut project = Project::new(GAP);
    assert!(project.session.record(Some(&project.path("level.ron"))).is_err());
    assert_eq!(project.read("level.ron"), GAP);
}
