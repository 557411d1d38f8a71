//! Write-back, where it meets the disk and the running game.

use super::*;
use crate::level::Value;
use crate::level::files::assets::Contents;
use crate::project::Watcher;
use std::collections::BTreeMap;

#[test]
fn saving_in_the_past_keeps_the_recorded_future() {
    let mut project = Project::new(GAP);
    project.jump();
    project.session.seek(30);
    project.tune("moon.field.strength=9.5");
    assert_eq!(project.session.unsaved().len(), 1);
    assert_eq!(project.session.save().unwrap(), [project.path("level.ron")]);
    assert_eq!(project.read("level.ron"), GAP.replace("strength: 20", "strength: 9.5"));
    assert!(project.session.unsaved().is_empty() && project.world().tuning.is_empty());
    assert_eq!(project.session.timeline().unwrap().range(project.runtime()), 0..=150);
}

#[test]
fn an_edit_made_meanwhile_is_kept() {
    let mut project = Project::new(GAP);
    project.tune("moon.field.strength=9");
    project.tune("near.shape.size.x=7");
    // The watcher has not told of this. It moves every byte, and has its own idea of one tuned value.
    let edited = format!("// Mine.\n{}", GAP.replace("(6, 1, 8)", "(5, 1, 8)"));
    std::fs::write(project.path("level.ron"), &edited).unwrap();
    project.session.save().unwrap();
    assert_eq!(project.read("level.ron"), edited.replace("strength: 20", "strength: 9"));
}

#[test]
fn a_broken_file_is_left_alone_and_the_tuning_kept() {
    let mut project = Project::new(GAP);
    project.tune("moon.field.strength=9");
    std::fs::write(project.path("level.ron"), &GAP[..100]).unwrap();
    assert!(project.session.save().unwrap_err().message.contains("not saved"));
    assert_eq!(project.read("level.ron"), GAP[..100]);
    std::fs::write(project.path("level.ron"), GAP).unwrap();
    project.session.save().unwrap();
    assert_eq!(project.read("level.ron"), GAP.replace("strength: 20", "strength: 9"));
}

#[test]
fn a_spawned_entity_is_saved_in_its_prefab() {
    let mut project = Project::new(BUSY);
    project.submit(Entry::Console("level:spawn('crate', { name = 'new', position = vec(0, 9, 0) })".into()));
    project.tune("new.bounce=0.75");
    project.session.save().unwrap();
    assert_eq!(project.read("level.ron"), BUSY.replace("bounce: 0.1", "bounce: 0.75"));
    assert!(project.session.unsaved().is_empty());

    // Once the file is put back, nothing is left to bring the value back, or to save it again.
    project.ticks(5);
    project.edit("level.ron", BUSY);
    project.session.seek(2);
    project.ticks(5);
    assert_eq!(project.value("new.bounce"), Some(Value::Number(0.1)));
    assert_eq!((project.session.save().unwrap(), project.read("level.ron")), (Vec::new(), BUSY.into()));
}

#[test]
fn tuning_outlasts_a_visit_to_another_level() {
    let mut project = Project::new(GAP);
    let travel = |project: &mut Project, to: &str| {
        project.submit(Entry::Console(format!("level:after(0, 'go') level.state.to = '{to}'")));
        project.ticks(3);
    };
    let script = "return { go = function() level:load(level.state.to) end }";
    let level = GAP.replace("Level(", "Level(script: \"go.lua\",");
    std::fs::write(project.path("go.lua"), script).unwrap();
    std::fs::write(project.path("other.ron"), "Level(script: \"go.lua\")").unwrap();
    project.edit("level.ron", &level);
    project.tune("moon.field.strength=9");
    travel(&mut project, "other.ron");
    assert_eq!(project.value("moon.field.strength"), None);
    travel(&mut project, "level.ron");
    assert_eq!(project.value("moon.field.strength"), Some(Value::Number(9.0)));
    travel(&mut project, "other.ron");
    project.session.save().unwrap();
    assert_eq!(project.read("level.ron"), level.replace("strength: 20", "strength: 9"));
    project.session.seek(0);
    assert_eq!(project.value("moon.field.strength"), Some(Value::Number(9.0)));
    project.ticks(2);
    assert_eq!(replay(project.session.recording().unwrap()).unwrap().hash(), project.runtime().hash());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::PermissionsExt;
    let mut project = Project::new(GAP);
    let (link, real) = (project.path("level.ron"), project.path("real.txt"));
    std::fs::rename(&link, &real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    project.tune("moon.field.strength=9");
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o444)).unwrap();
    assert!(project.session.save().unwrap_err().message.contains("read-only"));
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o664)).unwrap();
    project.session.save().unwrap();
    assert!(
        std::fs::symlink_metadata(&link).unwrap().is_symlink() && project.read("real.txt").contains("strength: 9)")
    );
    assert_eq!(std::fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 4);
}

#[test]
fn an_edit_never_ends_without_a_warning() {
    let mut project = Project::new(BUSY);
    project.tune("planet.field.strength=7");
    project.tune("ball.bounce=0.5");
    project.edit("level.ron", &BUSY.replace("strength: 12", "strength: 33"));
    assert!(project.warnings()[0].contains("planet.field.strength=7"));
    assert_eq!(project.session.unsaved(), ["ball.bounce=0.5"]);

    // Each edit fits the new text by itself, and one of them then names nothing.
    project.tune("hero.on=disc");
    let without_disc: String = BUSY.split_inclusive('\n').filter(|line| !line.contains("disc")).collect();
    project.edit("level.ron", &without_disc);
    assert!(matches!(&project.warnings()[..], [only] if only.contains("hero.on=\"disc\"")));
    assert_eq!((project.session.unsaved(), &project.session.errors[..]), (vec!["ball.bounce=0.5".into()], &[][..]));
}

#[test]
fn the_text_may_name_what_only_the_window_has_added() {
    let mut project = Project::new(GAP);
    let rock = crate::level::check::parse_value("(name: \"rock\", shape: Sphere(radius: 2))", ENTITY, "", "").unwrap();
    project.session.edit("added", |rewrite| rewrite.add(rock)).unwrap();
    project.edit("level.ron", &GAP.replace("\"hero\",", "\"hero\", on: \"rock\","));
    assert!((project.position("hero").y - 2.9).abs() < 0.02);
    project.session.save().unwrap();
    assert!(project.read("level.ron").contains("on: \"rock\"") && project.read("level.ron").contains("name: \"rock\""));
}

const ENTITY: crate::level::Kind =
    crate::level::Kind::Record(<crate::level::EntityDef as crate::level::Record>::schema);

#[test]
fn undo_reaches_past_a_save_and_past_a_text_editor() {
    let mut project = Project::new(GAP);
    project.tune("moon.field.strength=9");
    project.tune("near.glow=1");
    project.session.save().unwrap();
    let theirs = |text: &str| text.replace("Two ledges", "A gap").replace("glow: 1", "glow: 2");
    project.edit("level.ron", &theirs(&project.read("level.ron")));
    project.session.undo().unwrap();
    assert_eq!(project.session.unsaved(), ["near.glow=1"]);
    project.session.undo().unwrap();
    // What has been undone can be redone after another save from outside.
    project.edit("level.ron", &project.read("level.ron").replace("too strong", "just right"));
    project.session.redo().unwrap();
    project.session.redo().unwrap();
    assert!(project.session.unsaved().is_empty() && project.session.next_redo().is_none());
}

#[test]
fn a_save_read_just_before_our_own_does_not_take_it_back() {
    let mut project = Project::new(GAP);
    let early =
        Prepared::new(project.session.path(), Vec::new(), project.world().level.assets.clone(), Default::default());
    project.tune("moon.field.strength=9");
    project.session.save().unwrap();
    project.session.commit(early);
    assert_eq!(project.value("moon.field.strength"), Some(Value::Number(9.0)));
}

#[test]
fn what_set_gave_is_saved_but_not_asked_about() {
    let project = Project::new(GAP);
    let mut session = Session::open(disk(), &project.path("level.ron"), vec!["moon.field.strength=9".parse().unwrap()]);
    session.adopt_settings();
    assert!(session.has_unsaved() && !session.document.has_unsaved_work());
    session.save().unwrap();
    assert_eq!(project.read("level.ron"), GAP.replace("strength: 20", "strength: 9"));
}

#[test]
fn a_watcher_with_no_events_sees_a_folder_replaced() {
    let project = Project::new(GAP);
    let (mut watcher, file) = (Watcher::with_events(false), project.path("in/a.ron"));
    crate::project::create_file(&file, b"old").unwrap();
    let known = [(file.clone(), Ok(b"old"[..].into()))].into();
    assert_eq!(watcher.changes(&known), []);
    std::fs::rename(project.path("in"), project.path("out")).unwrap();
    crate::project::create_file(&file, b"new").unwrap();
    assert_eq!(next_changes(&mut watcher, &known), [(file, Ok(b"new"[..].into()))]);
}

fn next_changes(watcher: &mut Watcher, known: &BTreeMap<String, Contents>) -> Vec<(String, Contents)> {
    (0..50).map(|_| watcher.changes(known)).find(|changes| !changes.is_empty()).unwrap_or_default()
}

/// A file that is too large stands for any that cannot be read: its size and time stay as they are.
#[test]
fn a_watcher_tries_again_after_a_read_that_failed() {
    let project = Project::new(GAP);
    let (mut watcher, file) = (Watcher::with_events(false), project.path("level.ron"));
    let large = std::fs::File::create(&file).unwrap();
    large.set_len(100 << 20).and_then(|()| large.set_modified(std::time::UNIX_EPOCH)).unwrap();
    let known = [(file, Ok(GAP.as_bytes().into()))].into();
    for _ in 0..2 {
        assert!(matches!(&next_changes(&mut watcher, &known)[..], [(_, Err(_))]));
    }
}

#[test]
fn undo_takes_back_a_stale_editor_that_overwrote_the_saved_edits() {
    let mut project = Project::new(GAP);
    for name in ["a", "b", "c"] {
        let thing = crate::level::load::check::parse_value(&format!("(name: {name:?})"), ENTITY, "", "").unwrap();
        project.session.edit(name, |rewrite| rewrite.add(thing)).unwrap();
        project.session.finish_edit();
    }
    project.session.save().unwrap();
    let ours = project.read("level.ron");
    project.edit("level.ron", &GAP.replace("Two ledges", "A gap"));
    let things = |project: &Project| ["a", "b", "c"].iter().filter_map(|name| project.world().find(name)).count();
    assert_eq!((things(&project), project.session.next_undo()), (0, Some("saved level.ron outside")));
    for (is_undo, expected) in [(true, 3), (true, 2), (false, 3), (false, 0), (true, 3)] {
        if is_undo { project.session.undo() } else { project.session.redo() }.unwrap();
        assert_eq!(things(&project), expected);
    }
    project.session.save().unwrap();
    assert_eq!(project.read("level.ron"), ours);
}

#[test]
fn a_triple_that_both_sides_changed_is_one_sides_whole() {
    let mut project = Project::new(GAP);
    project.tune("far.position=(0, 4, -25)");
    project.edit("level.ron", &GAP.replace("(0, -0.5, -20)", "(7, -0.5, -20)"));
    assert_eq!(project.position("far"), Vec3::new(7.0, -0.5, -20.0));
    assert!(project.warnings()[0].contains("far.position="));
    project.session.undo().unwrap();
    assert_eq!(project.position("far"), Vec3::new(0.0, 4.0, -25.0));
}

#[test]
fn a_file_is_read_again_only_while_its_time_could_hide_a_change() {
    let at = |ms: u64| std::time::UNIX_EPOCH + std::time::Duration::from_millis(ms);
    let is_read = |saved, now| crate::project::disk::watcher::may_change_unseen(Some((9, Some(at(saved)))), at(now));
    // FAT counts in steps of two seconds, and NTFS in steps of up to 16 ms.
    assert!(is_read(10_000, 11_999) && !is_read(10_000, 12_001));
    assert!(is_read(10_123, 10_139) && !is_read(10_123, 10_223));
}

#[test]
fn another_level_opens_and_a_copy_is_saved_and_the_run_still_replays() {
    let mut project = Project::new(GAP);
    project.jump();
    project.tune("moon.field.strength=9");
    assert!(project.session.open_level(&project.path("new.ron")).is_err());
    std::fs::write(project.path("new.ron"), BUSY).unwrap();
    project.session.seek(30);
    project.session.open_level(&project.path("new.ron")).unwrap();
    assert!(project.position("hero").distance(Vec3::Y * 6.9) < 0.02 && project.value("near.glow").is_none());
    project.ticks(5);
    project.session.open_level(&project.path("level.ron")).unwrap();
    assert_eq!(project.session.unsaved(), ["moon.field.strength=9"]);

    assert!(project.session.save_as(&project.path("new.ron")).is_err());
    project.session.save_as(&project.path("copy.ron")).unwrap();
    let files = ["level.ron", "new.ron", "copy.ron"].map(|name| project.read(name));
    assert_eq!(files, [GAP, BUSY, &GAP.replace("strength: 20", "strength: 9")]);
    assert!(project.session.path() == project.path("copy.ron") && !project.session.has_unsaved());
    project.ticks(5);
    assert_eq!(replay(project.session.recording().unwrap()).unwrap().hash(), project.runtime().hash());
}
