//! Whatever is saved during a run, and however it ends, its recording plays.

use super::*;
use crate::project::read_recording;
use std::time::{Duration, SystemTime};

const SCRIPT: &str = r#"local game = {}
function game:on_tick()
    self.state.sum = (self.state.sum or 0) + 1
end
function game:spill()
    self:spawn("crate", { position = vec(math.random(), 4, 0) })
end
return game
"#;

/// Each file, as it is when `number` is typed into it.
fn file(name: &str, number: u32) -> String {
    match name {
        "game.lua" => SCRIPT.replace("+ 1", &format!("+ {number}")),
        "crate.lua" => format!("return {{ on_tick = function(self) self.state.n = {number} end }}"),
        "floor.obj" => format!("v -9 0 -9\nv 9 0.{number} -9\nv 9 0 9\nv -9 0 9\nf 1 3 2\nf 1 4 3\n"),
        _ => format!(
            r#"Level(script: "game.lua",
                prefabs: {{ "crate": (shape: Box(size: (1, 1, 1)), body: (), script: "crate.lua") }},
                entities: [
                    (name: "floor", shape: Mesh(file: "floor.obj"), glow: {number}),
                    (name: "hero", player: true, character: (), position: (3, 1.5, 0)),
                    (shape: Box(size: (1, 1, 1)), body: (can_sleep: false), position: (0, 1, 0), rotation: (10, 20, 0)),
                ])"#
        ),
    }
}

#[test]
fn any_run_of_saves_loads_and_kills_replays() {
    const FILES: [&str; 5] = ["a.ron", "b.ron", "game.lua", "crate.lua", "floor.obj"];
    for seed in 0..16 {
        let (folder, mut dice) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let path = |name: &str| path_text(&folder.path().join(name));
        let save = |name: &str, text: &str| std::fs::write(path(name), text).unwrap();
        let mut numbers = [1; FILES.len()];
        for name in FILES {
            save(name, &file(name, 1));
        }
        let mut session = Session::open(disk(), &path("a.ron"), Vec::new());
        session.keep_history(HISTORY_BUDGET);
        session.record(Some(&path("run.replay"))).unwrap();
        session.watch(|| {});
        for _ in 0..dice.usize(4..30) {
            let chosen = dice.usize(..FILES.len());
            let mut console = |line: &str| drop(session.submit(Entry::Console(line.into())));
            match dice.usize(..12) {
                0..3 => {
                    numbers[chosen] += dice.u32(..2);
                    save(FILES[chosen], &file(FILES[chosen], numbers[chosen]));
                }
                3 => save(FILES[chosen], ["", "Level(entities: [("][dice.usize(..2)]),
                4 => console(&format!("level:load({:?})", FILES[dice.usize(..2)])),
                5 => console("level:send('spill')"),
                6 => drop(session.submit(Entry::Restart)),
                7 => drop(session.submit(Entry::Stick([dice.f32(), dice.f32()]))),
                8 => session.seek(dice.u64(..60)),
                _ => std::thread::sleep(Duration::from_millis(dice.u64(..80))),
            }
            for _ in 0..dice.usize(..12) {
                session.poll();
                session.tick();
            }
        }
        let is_killed = dice.bool();
        session.tick();
        if !is_killed {
            session.finish_recording();
        }
        let frame = session.runtime.as_ref().unwrap().frame();
        drop(session);
        // A busy machine may have held this thread up for longer than a living run goes without writing.
        std::fs::File::options()
            .append(true)
            .open(path("run.replay"))
            .unwrap()
            .set_modified(SystemTime::now())
            .unwrap();
        let played = replay(read_recording(&path("run.replay")).unwrap());
        let played = played.unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
        assert!(is_killed || played.frame() == frame, "seed {seed}");
    }
}

#[test]
fn a_level_that_does_not_load_leaves_an_older_recording_alone() {
    let mut project = Project::new(GAP);
    project.jump();
    project.session.save_recording(&project.path("old.replay")).unwrap();
    let before = project.read("old.replay");
    let mut session = Session::open(disk(), &project.path("mistyped.ron"), Vec::new());
    session.record(Some(&project.path("old.replay"))).unwrap();
    session.finish_recording();
    assert_eq!(project.read("old.replay"), before);
}

#[test]
fn a_killed_run_still_notices_a_later_edit() {
    let project = Project::new(GAP);
    let mut session = Session::open(disk(), &project.path("level.ron"), Vec::new());
    session.record(Some(&project.path("run.replay"))).unwrap();
    drop(session);
    std::fs::write(project.path("level.ron"), GAP.replace("(0, 0.9, 0)", "(0, 5, 0)")).unwrap();
    let level = std::fs::File::options().append(true).open(project.path("level.ron")).unwrap();
    assert!(replay(read_recording(&project.path("run.replay")).unwrap()).is_ok(), "it was saved as the run died");
    level.set_modified(SystemTime::now() + Duration::from_secs(600)).unwrap();
    assert!(
        replay(read_recording(&project.path("run.replay")).unwrap()).is_err_and(|it| it.hint.contains("has changed"))
    );
}
