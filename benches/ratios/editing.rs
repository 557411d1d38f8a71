//! How long a designer waits, through real files, the real watcher and the real command.

use crate::measure::{median, percentile, wall_seconds};
use crate::memory::town;
use crate::report::{Target, figure, note, time};
use crate::scenes::{hills, lines, obj, ordinary, write_to};
use plumb::bench::Game;
use std::process::Command;
use std::time::{Duration, Instant};

pub const FRAME: f64 = 1.0 / 60.0;

pub fn test_start() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut files = ordinary("", "");
    files.push(("one.test.lua", "test('it starts', 'level.ron', function(t) t:ticks(1) end)".into()));
    write_to(folder.path(), &files);
    let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
    command.arg("test").arg(folder.path());
    let runs = (0..30).map(|_| wall_seconds(|| assert!(command.output().is_ok_and(|output| output.status.success()))));
    figure(
        "`plumb test`, one tick of an ordinary level, start to exit",
        median(runs.collect()),
        time,
        Target::AtMost(0.02),
    );
}

/// Plays at 60 frames a second, as the window does, until a save has been applied and a tick has run with it.
/// The first frame is due after `wait`. Returns the seconds of work in the longest.
fn play_until_reloaded(game: &mut Game, wait: f64) -> f64 {
    let (start, mut longest) = (Instant::now(), 0.0f64);
    for frame in 0..3600 {
        std::thread::sleep(Duration::from_secs_f64(wait + f64::from(frame) * FRAME).saturating_sub(start.elapsed()));
        let mut has_reloaded = false;
        longest = longest.max(wall_seconds(|| {
            has_reloaded = game.poll();
            game.tick();
        }));
        if has_reloaded {
            return longest;
        }
    }
    panic!("the save was never applied");
}

fn idle(game: &mut Game, frames: usize) {
    for _ in 0..frames {
        game.poll();
        game.tick();
        std::thread::sleep(Duration::from_secs_f64(FRAME));
    }
}

pub fn save_to_effect() {
    let (folder, files) = (tempfile::tempdir().expect("a temporary folder"), town(1000));
    write_to(folder.path(), &files);
    let (level, draft) = (folder.path().join("level.ron"), folder.path().join("draft"));
    let mut game = Game::watching(&level);
    game.keep_history();
    idle(&mut game, 30);
    let mut waits = Vec::new();
    for strength in 2..102 {
        let text = files[0].1.replacen("strength: 1,", &format!("strength: {strength},"), 1);
        waits.push(wall_seconds(|| {
            // Editors save in place or by rename, at any moment of a frame.
            match strength % 2 {
                0 => std::fs::write(&level, text),
                _ => std::fs::write(&draft, text).and_then(|()| std::fs::rename(&draft, &level)),
            }
            .expect("a temporary folder");
            play_until_reloaded(&mut game, FRAME * f64::from(strength % 25) / 25.0);
        }));
        assert_eq!(game.number("level:find('e1').field.strength"), f64::from(strength));
        idle(&mut game, 3);
    }
    let what = "save to effect, 1,000 entities, 95th percentile of 100";
    figure(what, percentile(waits.clone(), 95), time, Target::AtMost(0.05));
    note(format!("median {}", time(median(waits))));
}

pub fn changed_mesh() {
    let (folder, mut ground) = (tempfile::tempdir().expect("a temporary folder"), hills(500));
    let crates = lines(0..20, |x| format!("(shape: Box(size: (1, 1, 1)), body: (), position: ({}, 2, 5)),", x * 2));
    let level = format!(
        "Level(entities: [(shape: Mesh(file: \"hills.obj\")), (character: (), player: true, position: (0, 1, 0)), {crates}])"
    );
    write_to(folder.path(), &vec![("level.ron", level), ("hills.obj", obj(&ground))]);
    let mut game = Game::watching(&folder.path().join("level.ron"));
    game.keep_history();
    idle(&mut game, 120);
    let (mut longest, mut waits) = (0.0f64, Vec::new());
    let height = "level:raycast(vec(50, 10, 50), vec(0, -1, 0), 20).point.y";
    for _ in 0..3 {
        let before = game.number(height);
        for point in ground.0.iter_mut() {
            point.y -= 0.1;
        }
        write_to(folder.path(), &vec![("hills.obj", obj(&ground))]);
        waits.push(wall_seconds(|| longest = longest.max(play_until_reloaded(&mut game, 0.0))));
        assert!((before - game.number(height) - 0.1).abs() < 1e-3, "the ground has sunk");
    }
    figure("longest frame while 500,000 changed triangles load", longest, time, Target::AtMost(FRAME));
    note(format!("they appear after {}", time(median(waits))));
}

#[cfg(not(feature = "window"))]
pub fn drag() {
    note("skipped: this needs the `window` feature");
}

#[cfg(feature = "window")]
pub fn drag() {
    let added = r#"(name: "held", on: "e0", position: (0, 61, 0), shape: Box(size: (1, 1, 1))),
        (player: true, character: (), on: "e0", position: (9, 61, 0)),"#;
    let mut written = town(10_000);
    written[0].1 = written[0].1.replacen("(name: \"e5000\"", &format!("{added} (name: \"e5000\""), 1);
    drag_in("among 10,000 entities", &written, "held", 8.0);
    let planet = r#"(name: "e0", position: (0, -60, 0), shape: Sphere(radius: 60), field: (source: Surface))"#;
    let posts = r#"(on: "e0", shape: Cylinder(radius: 0.1, height: 0.3), solid: false, copies: Scatter(count: 10000))"#;
    let copies = vec![("level.ron", format!("Level(entities: [{planet}, {added} {posts}])"))];
    drag_in("among 10,000 copies", &copies, "held", 8.0);
}

/// `held` is at the origin. Whole frames, with the outline and the inspector open, from the pointer's event to the GPU's batches.
#[cfg(feature = "window")]
pub fn drag_in(scene: &str, files: &crate::scenes::Files, held: &str, points_a_frame: f32) {
    use crate::measure::seconds;
    let folder = tempfile::tempdir().expect("a temporary folder");
    write_to(folder.path(), files);
    for (is_paused, state) in [(true, "paused"), (false, "running")] {
        let eye = [-6.0, 30.0, -10.0].into();
        let mut designer = plumb::bench::Designer::open(&folder.path().join("level.ron"), eye, is_paused);
        let idle = median((0..30).map(|_| seconds(|| designer.frame())).collect());
        designer.hold_button(true);
        designer.frame();
        // A drag begins only once the pointer has gone further than a click may.
        designer.move_pointer([8.0, 0.0]);
        designer.frame();
        let mut step = || {
            let before = designer.position(held);
            designer.move_pointer([points_a_frame, 0.0]);
            let taken = seconds(|| designer.frame());
            assert_ne!(designer.position(held), before, "every frame moves it");
            taken
        };
        let frames: Vec<f64> = (0..60).map(|_| step()).collect();
        let what = format!("a frame of a drag {scene}, {state}, 95th percentile of 60");
        figure(&what, percentile(frames.clone(), 95), time, Target::AtMost(FRAME));
        designer.hold_button(false);
        let dropped = seconds(|| designer.frame()).max(seconds(|| designer.frame()));
        note(format!(
            "median {}, and {} with no drag; letting go takes {}",
            time(median(frames)),
            time(idle),
            time(dropped)
        ));
    }
}
