//! Searching the tour.

use crate::measure::{median, wall_seconds};
use crate::report::{Target, count, figure, note, ratio, time, times};
use plumb::bench::{Game, reach, ticks_until_test_sets};
use std::path::{Path, PathBuf};

const LEVELS: [&str; 7] = ["planets", "shapes", "ferry", "flip", "ocean", "toys", "spire"];
const SEEDS: u64 = 10;

fn in_tour(name: &str, ending: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("levels/tour/{name}{ending}"))
}

/// The goal is the star's being taken, and no hint says where that is or what it takes.
/// `PLUMB_FIRST_SEED` gives seeds that the search was not tuned on.
pub fn tour() {
    let first = std::env::var("PLUMB_FIRST_SEED").map_or(0, |seed| seed.parse().expect("a whole number"));
    let (mut in_ticks, mut in_all) = (0.0, 0.0);
    for name in LEVELS {
        let by_hand = ticks_until_test_sets(&in_tour(name, ".test.lua"), "has_star") as f64;
        let mut runs = Vec::new();
        in_all += wall_seconds(|| {
            runs.extend((first..first + SEEDS).map(|seed| reach(&in_tour(name, ".ron"), "level.state.has_star", seed)))
        });
        in_ticks += runs.iter().map(|run| run.seconds_in_ticks).sum::<f64>();
        let routes: Vec<f64> = runs.iter().filter_map(|run| Some(run.route_ticks? as f64 / by_hand)).collect();
        let ticks: Vec<f64> = runs.iter().map(|run| run.ticks as f64).collect();
        let most = |all: &[f64]| all.iter().copied().fold(0.0, f64::max);
        figure(
            &format!("{name}: seeds that found the star"),
            routes.len() as f64,
            count,
            Target::AtLeast(SEEDS as f64),
        );
        figure("  ticks at the median", median(ticks.clone()), count, Target::AtMost(50e3));
        figure("  ticks at worst", most(&ticks), count, Target::AtMost(300e3));
        figure("  the longest route / the test's", most(&routes), times, Target::AtMost(1.25));
        note(format!("the median route is {} the test's {}", times(median(routes)), time(by_hand / 60.0)));
    }
    figure("the share of the time that went to ticks", in_ticks / in_all, count, Target::AtLeast(0.8));
}

pub fn threads() {
    let games = LEVELS.map(|name| Game::open(&in_tour(name, ".ron")));
    let (mut seconds, mut ticks) = ([0.0; 2], [0; 2]);
    for game in &games {
        for side in 0..2 {
            seconds[side] += wall_seconds(|| ticks[side] += game.survey(100_000, side + 1));
        }
    }
    assert_eq!(ticks[0], ticks[1], "the number of threads changes nothing");
    ratio("100,000 ticks of each level on one thread / on two", seconds, time, Target::AtLeast(1.7));
}
