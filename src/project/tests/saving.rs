//! Write-back, where it meets the disk and the running game.

use super::*;
use crate::level::Value;

#[test]
fn saving_in_the_past_keeps_the_recorded_future() {
    let mut project = Project::new(GAP);
    project.jump();
    project.session.seek(30);
    project.tune("moon.field.strength=9.5");
    assert_eq!(project.session.unsaved().len(), 1);
    assert_eq!(project.session.save_tuning().unwrap(), [project.path("level.ron")]);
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
    project.session.save_tuning().unwrap();
    assert_eq!(project.read("level.ron"), edited.replace("strength: 20", "strength: 9"));
}

#[test]
fn a_broken_file_is_left_alone_and_the_tuning_kept() {
    let mut project = Project::new(GAP);
    project.tune("moon.field.strength=9");
    std::fs::write(project.path("level.ron"), &GAP[..100]).unwrap();
    assert!(project.session.save_tuning().unwrap_err().message.contains("not saved"));
    assert_eq!(project.read("level.ron"), GAP[..100]);
    std::fs::write(project.path("level.ron"), GAP).unwrap();
    project.session.save_tuning().unwrap();
    assert_eq!(project.read("level.ron"), GAP.replace("strength: 20", "strength: 9"));
}

#[test]
fn a_spawned_entity_is_saved_in_its_prefab() {
    let mut project = Project::new(BUSY);
    project.submit(Entry::Console("level:spawn('crate', { name = 'new', position = vec(0, 9, 0) })".into()));
    project.tune("new.bounce=0.75");
    project.tune("new.position=(0, 12, 0)");
    project.session.save_tuning().unwrap();
    assert_eq!(project.read("level.ron"), BUSY.replace("bounce: 0.1", "bounce: 0.75"));
    assert!(project.session.unsaved().is_empty());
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
    project.session.save_tuning().unwrap();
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
    assert!(project.session.save_tuning().unwrap_err().message.contains("read-only"));
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o664)).unwrap();
    project.session.save_tuning().unwrap();
    assert!(
        std::fs::symlink_metadata(&link).unwrap().is_symlink() && project.read("real.txt").contains("strength: 9)")
    );
    assert_eq!(std::fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 4);
}

#[test]
fn tuning_never_ends_without_a_warning() {
    let warnings = |project: &mut Project| -> Vec<String> {
        let warning =
            |notice| if let crate::project::Notice::Diagnostic(it) = notice { Some(it.message) } else { None };
        project.session.poll().into_iter().filter_map(warning).collect()
    };
    let mut project = Project::new(super::BUSY);
    project.tune("planet.field.strength=7");
    project.edit("level.ron", &super::BUSY.replace("strength: 12", "strength: 33"));
    assert!(warnings(&mut project)[0].contains("planet.field.strength=7 has ended"));

    project.ticks(10);
    project.submit(crate::runtime::Entry::Console("level:spawn('crate', { name = 'late' })".into()));
    project.ticks(10);
    project.tune("late.bounce=0.75");
    project.tune("ball.bounce=0.5");
    project.session.seek(5);
    project.session.resume(false);
    let said = warnings(&mut project);
    assert!(said.len() == 1 && said[0].contains("(prefab crate).bounce=0.75 has ended"), "{said:?}");

    project.session.save_tuning().unwrap();
    assert!(warnings(&mut project).is_empty());
}
