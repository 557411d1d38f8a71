//! Play that becomes a test.

use super::*;
use crate::testing::capture::{Capture, Captured};
use crate::testing::{self, Options};

fn capture(project: &mut Project) -> Captured {
    let path = project.path("tests/long_jump.test.lua");
    let captured = Capture::of(&mut project.session).unwrap().to_test(&path).unwrap();
    crate::project::create_file(&path, captured.text.as_bytes()).unwrap();
    println!("{}", captured.text);
    captured
}

fn run(project: &Project, settings: &[&str]) -> Result<(), Diagnostic> {
    let (tests, _) = testing::plan(&disk(), &project.path("tests/long_jump.test.lua")).unwrap();
    let options = Options { settings: settings.iter().map(|it| it.parse().unwrap()).collect(), ..Options::default() };
    tests[0].run(&options).result.map_err(|failure| failure.diagnostics[0].clone())
}

#[test]
fn it_passes_as_written_and_fails_when_the_jump_no_longer_lands() {
    let mut project = Project::new(&GAP.replace("strength: 20", "strength: 10"));
    project.jump();
    let Captured { text, remarks } = capture(&mut project);
    assert!(text.contains("t:move(0, 1)\n    t:ticks(42)\n    t:press(\"jump\")\n") && remarks.is_empty());
    assert_eq!(run(&project, &[]), Ok(()));
    assert_eq!(run(&project, &["moon.field.strength=10.2"]), Ok(()));
    let failure = run(&project, &["moon.field.strength=20"]).unwrap_err();
    assert!(failure.span.unwrap().text().starts_with("expect(t, \"landed\", \"far\""), "{}", failure.message);
}

#[test]
fn unsaved_tuning_is_set_by_the_test_and_said() {
    let mut project = Project::new(GAP);
    let tunings = [
        "moon.field.strength=10",
        "moon.field.source=Direction(0, -2, 0)",
        "near.shape=Cylinder(radius: 4, height: 1)",
        "near.params={\"a b\": [1, 2], \"end\": Entity(\"far\"), \"say\": \"\\\"]]\\n\"}",
        "far.position.x=0.5",
        "far.magnetic_cycle=(on: 1, off: 1)",
        "level.ties=Nearest",
    ];
    for setting in tunings {
        project.tune(setting);
    }
    project.jump();
    let Captured { text, remarks } = capture(&mut project);
    assert!(text.contains("level:find(\"moon\").field.strength = 10\n") && text.contains("\"landed\", \"far\""));
    // Each of the three params is an edit of its own.
    assert_eq!(remarks.len(), tunings.len() + 2);
    assert_eq!(run(&project, &[]), Ok(()));
}

#[test]
fn a_run_that_its_own_edits_changed_says_so() {
    let mut project = Project::new(GAP);
    project.jump();
    project.edit("level.ron", &GAP.replace("strength: 20", "strength: 10"));
    assert!(capture(&mut project).remarks[0].contains("m from where it did in play"));
    assert_eq!(run(&project, &[]), Ok(()));
}

#[test]
fn looking_around_and_console_lines_are_played_exactly() {
    let mut project = Project::new(BUSY);
    project.submit(Entry::Console("level.player.position".into()));
    project.submit(Entry::Console("level.player.position = vec(7, 0, 0)".into()));
    for tick in 0..300u16 {
        if tick % 50 < 30 && tick % 7 != 0 {
            project.submit(Entry::Look([f32::from(tick % 11) / 3.0, 0.1]));
        }
        project.submit(Entry::Action("jump".into(), tick % 90 > 60));
        project.submit(Entry::Stick([f32::from(tick / 100) / 3.0, 1.0]));
        project.ticks(1);
    }
    let end = project.position("hero");
    let Captured { text, remarks } = capture(&mut project);
    assert!(text.contains("turn(t, {") && text.contains("t:equal(level.state.count, 16)") && remarks.is_empty());
    let exact = format!("t:equal(level.player.position, vec({}, {}, {}))\nend)\n", end.x, end.y, end.z);
    std::fs::write(project.path("tests/long_jump.test.lua"), text.replace("end)\n", &exact)).unwrap();
    assert_eq!(run(&project, &[]), Ok(()));
}
