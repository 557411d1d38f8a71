//! Unsaved edits outlast a crash.

use super::*;

fn reopened(project: &Project, folder: &std::path::Path) -> Session {
    let mut session = Session::open(disk(), &project.path("level.ron"), Vec::new());
    session.rescue_into(folder);
    session
}

/// Dropping a session tidies nothing away, so it stands for any way of ending.
fn crashed(folder: &std::path::Path) -> Project {
    let mut project = Project::new(GAP);
    project.session.rescue_into(folder);
    project.tune("moon.field.strength=9");
    project.tune("near.glow=1");
    assert!(reopened(&project, folder).leftover().is_none(), "a running game's edits are its own");
    assert!(std::fs::read_to_string(project.session.document.rescue.file().unwrap()).unwrap().contains("strength: 9"));
    project.session = Session::around(Runtime::empty());
    project
}

#[test]
fn they_are_offered_until_they_are_restored_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let project = crashed(folder.path());
    assert!(reopened(&Project::new(GAP), folder.path()).leftover().is_none(), "another project has none");
    reopened(&project, folder.path()).document.rescue.drop_leftover(false);

    let edited = GAP.replace("Two ledges", "A gap").replace("strength: 20", "strength: 15");
    std::fs::write(project.path("level.ron"), &edited).unwrap();
    let mut session = reopened(&project, folder.path());
    assert_eq!(session.leftover().unwrap().0, [project.path("level.ron")]);
    session.restore_leftover().unwrap();
    assert_eq!(session.unsaved(), ["near.glow=1"]);
    assert!(format!("{:?}", session.poll()).contains("left out: moon.field.strength=9"));
    drop(session);

    let mut session = reopened(&project, folder.path());
    session.restore_leftover().unwrap();
    assert!(session.leftover().is_none());
    session.save().unwrap();
    assert_eq!(project.read("level.ron"), edited.replace("(6, 1, 8))", "(6, 1, 8)), glow: 1"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn they_can_be_discarded_and_other_files_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let project = crashed(folder.path());
    for (name, text) in [("torn.unsaved", "PlumbUnsaved(format: 1, lev"), ("empty.unsaved", "")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    reopened(&project, folder.path()).document.rescue.drop_leftover(true);
    assert!(reopened(&project, folder.path()).leftover().is_none());
    assert_eq!((std::fs::read_dir(folder.path()).unwrap().count(), project.read("level.ron")), (2, GAP.into()));
}

#[test]
fn they_are_offered_at_the_title_screen_and_wait_there_for_their_level() {
    let folder = tempfile::tempdir().unwrap();
    let project = crashed(folder.path());
    std::fs::write(project.path("title.ron"), "Level()").unwrap();
    let mut session = Session::open(disk(), &project.path("title.ron"), Vec::new());
    session.rescue_into(folder.path());
    session.restore_leftover().unwrap();
    session.submit(Entry::Console("level:load('level.ron')".into())).unwrap();
    session.tick();
    assert_eq!(session.unsaved(), ["near.glow=1", "moon.field.strength=9"]);
}
