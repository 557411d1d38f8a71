//! Asking why, over ten minutes of an ordinary level.

use crate::history::{TEN_MINUTES, play_tick};
use crate::measure::{side_by_side, wall_seconds};
use crate::report::{Target, figure, ratio, time};
use crate::scenes::{ordinary, running};
use plumb::bench::Game;

pub fn why() {
    let (files, late) = (ordinary("", ""), TEN_MINUTES - 595);
    let mut game = Game::new(&files);
    game.keep_history();
    for frame in 0..TEN_MINUTES {
        if frame == late {
            game.number("(function() level.state.late = 1 return 0 end)()");
        }
        play_tick(&mut game, frame);
    }
    let hash = game.hash();
    let [replay, rare, constant, moving, watched] = side_by_side(
        3,
        1,
        [
            &mut || assert_eq!(game.replay_past(), hash),
            &mut || assert_eq!(game.why("level.state.late"), [late]),
            &mut || assert_eq!(game.why("level.state.seconds"), [TEN_MINUTES]),
            &mut || assert!(game.why("hero.position").len() > 100),
            &mut || assert!(game.watch("hero.position.y") > 30_000),
        ],
    );
    ratio("why, of a value that changed once / the replay", [rare, replay], time, Target::AtMost(1.5));
    ratio("of one that a script changes in every tick / the replay", [constant, replay], time, Target::AtMost(1.5));
    ratio("of the player's position / the replay", [moving, replay], time, Target::AtMost(1.5));
    ratio("a watch of the player's height / the replay", [watched, replay], time, Target::AtMost(1.5));
    let wait = wall_seconds(|| assert_eq!(game.latest_change("level.state.late"), late));
    figure("until a change of 9.9 s ago is shown", wait, time, Target::AtMost(0.25));
    assert_eq!(game.hash(), hash, "a question changes nothing");

    let [mut asked, mut plain] = [(); 2].map(|()| running(&files));
    asked.keep_history();
    plain.keep_history();
    asked.why("hero.position");
    let costs = side_by_side(200, 50, [&mut || asked.tick(), &mut || plain.tick()]);
    ratio("play after a question / with none ever asked", costs, time, Target::AtMost(1.05));
}
