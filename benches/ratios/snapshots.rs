//! Taking a snapshot, going back to one, and hashing.

use crate::heap;
use crate::measure::{median, seconds, side_by_side};
use crate::ordinary::props;
use crate::report::{Target, figure, ratio, time};
use crate::scenes::{after, check_running, ordinary, running};
use plumb::bench::Game;
use std::path::Path;

pub fn verifying() {
    let (mut with, mut without) = (running(&ordinary("", &props())), running(&ordinary("", "")));
    let costs = side_by_side(100, 20, [&mut || with.tick_twice(), &mut || without.tick_twice()]);
    check_running(&mut with);
    ratio("a tick under --verify with 10,000 idle props / without", costs, time, Target::AtMost(3.0));
}

/// Each is taken, and gone back to, a tick after the last, as a search or `--verify` would.
pub fn of_the_tour() {
    let level = Path::new(env!("CARGO_MANIFEST_DIR")).join("levels/tour/planets.ron");
    let [mut plain, mut game] = [(); 2].map(|()| after(400, Game::open(&level)));
    plain.hold_stick(0.3, 1.0);
    game.hold_stick(0.3, 1.0);
    let mut samples = [const { Vec::new() }; 3];
    for _ in 0..2000 {
        samples[0].push(seconds(|| plain.tick()));
        let mut moment = None;
        samples[1].push(seconds(|| moment = Some(game.snapshot())));
        game.tick();
        samples[2].push(seconds(|| game.restore(moment.as_ref().expect("it was taken"))));
        game.tick();
    }
    assert_eq!(plain.hash(), game.hash());
    let [tick, taking, restoring] = samples.map(median);
    ratio("a snapshot of the tour's first level / a tick", [taking, tick], time, Target::AtMost(1.0));
    ratio("going back to it / a tick", [restoring, tick], time, Target::AtMost(1.0));
    let (kept, estimate) = heap::counted(|| {
        let moments: Vec<_> = (0..500).map(|_| (game.tick(), game.snapshot()).1).collect();
        (heap::live() / 500.0, moments[499].unshared_bytes(&moments[498]) as f64)
    });
    let kilobytes = |bytes: f64| format!("{:.1} KB", bytes / 1e3);
    figure("the memory of each of 500, a tick apart", kept, kilobytes, Target::AtMost(40e3));
    crate::report::note(format!("Plumb's own estimate is {}", kilobytes(estimate)));
}
