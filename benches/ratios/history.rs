//! Rewinding an ordinary level, and looking ahead in it.

use crate::editing::FRAME;
use crate::heap;
use crate::measure::{median, percentile, seconds};
use crate::report::{Target, figure, megabytes, note, time};
use crate::scenes::ordinary;
use plumb::bench::Game;

pub const TEN_MINUTES: u64 = 36_000;
const TRAIL_TICKS: u64 = 240;

/// The mouse and the stick move in every tick, and there is a jump every two seconds.
pub fn play_tick(game: &mut Game, frame: u64) {
    game.look((frame as f32 * 0.013).sin());
    game.hold_stick((frame as f32 * 0.02).sin() * 0.5, 0.8);
    game.hold("jump", frame % 120 < 20);
    game.tick();
}

pub fn rewind() {
    let files = ordinary("", "");
    let mut hashes = Vec::with_capacity(400);
    let (mut game, bytes) = heap::counted(|| {
        let mut game = Game::new(&files);
        game.keep_history();
        for frame in 0..TEN_MINUTES {
            hashes.extend((frame % 97 == 1).then(|| (frame, game.hash())));
            play_tick(&mut game, frame);
        }
        (game, heap::peak())
    });
    figure("an ordinary level with ten minutes of history", bytes, megabytes, Target::AtMost(64e6));

    let mut seeks = Vec::new();
    for (frame, hash) in (0..hashes.len()).map(|turn| hashes[turn * 157 % hashes.len()]) {
        seeks.push(seconds(|| assert_eq!(game.seek(frame), frame, "it is still kept")));
        assert_eq!(game.hash(), hash, "frame {frame} is as it was");
    }
    let what = format!("the slowest of {} seeks all over it, each exact", seeks.len());
    figure(&what, percentile(seeks.clone(), 100), time, Target::AtMost(0.05));
    note(format!("median {}", time(median(seeks))));

    game.seek(TEN_MINUTES / 2);
    let (mut trail, mut waits) = (game.trail(TRAIL_TICKS), Vec::new());
    for step in 0..40 {
        let (before, mut saved) = (trail.clone(), files.clone());
        saved[0].1 =
            files[0].1.replace("character: ()", &format!("character: (jump_speed: {})", 4.0 + step as f32 / 32.0));
        waits.push(seconds(|| {
            match step {
                ..20 => game.reload(&saved),
                _ => game.tune(&format!("planet.field.strength={}", step / 2 + step % 2 * 10)),
            }
            trail = game.trail(TRAIL_TICKS);
        }));
        assert!(trail.len() > TRAIL_TICKS as usize && trail != before, "the whole trail follows edit {step}");
    }
    figure(
        "from an edit to a new 4 s trail, the slowest of 40",
        percentile(waits.clone(), 100),
        time,
        Target::AtMost(2.0 * FRAME),
    );
    note(format!("median {}", time(median(waits))));
}
