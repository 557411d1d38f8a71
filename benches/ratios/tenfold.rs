//! Ten times as much of one thing should take about ten times as long.

use crate::heap;
use crate::measure::{median, seconds};
use crate::report::{Target, megabytes, ratio, time};
use crate::scenes::{Files, after, lines, script, triple};
use glamx::Vec3;
use plumb::bench::{Game, run_test};

/// `work` is given the count, and returns the seconds that matter.
fn compare(what: &str, count: usize, work: impl Fn(usize) -> f64) {
    let rounds: Vec<[f64; 2]> = (0..5).map(|_| [work(count * 10), work(count)]).collect();
    let costs = [0, 1].map(|side| median(rounds.iter().map(|round| round[side]).collect()));
    ratio(&format!("{} {what} / {count}", count * 10), costs, time, Target::AtMost(12.0));
}

fn grid(index: usize, height: f32) -> String {
    triple(Vec3::new((index % 100) as f32 * 3.0, height, (index / 100) as f32 * 3.0))
}

fn level(keys: &str, entities: String, functions: &str) -> Files {
    vec![("level.ron", format!("Level({keys} entities: [{entities}])")), ("it.lua", script(functions))]
}

pub fn each() {
    compare("characters loaded", 1000, |count| {
        let characters = lines(0..count, |index| format!("(character: (), position: {}),", grid(index, 0.9)));
        let files = level("", characters + "(shape: Box(size: (900, 1, 900)), position: (0, -0.5, 0))", "");
        seconds(|| assert_eq!(Game::new(&files).characters().len(), count))
    });
    compare("trailers spawned", 1000, |count| {
        let prefabs = r#"prefabs: { "tail": (follow: (owner: "dog", offset: (0, 1, 0))) },"#;
        let mut game = Game::new(&level(prefabs, "(name: \"dog\")".into(), ""));
        let line = format!("local it for _ = 1, {count} do it = level:spawn('tail') end return it.position.y");
        seconds(|| assert_eq!(game.number(&line), 1.0))
    });
    compare("solids that a script moves, with riders", 100, |count| {
        let pair = |index| {
            let (deck, rider) = (grid(index, -0.5), grid(index, 0.9));
            format!(
                "(shape: Box(size: (2, 1, 2)), script: \"it.lua\", position: {deck}), (character: (), position: {rider}),"
            )
        };
        let rise = "function script:on_tick() self.position = self.position + vec(0, 0.01, 0) end";
        let mut game = after(5, Game::new(&level("", lines(0..count, pair), rise)));
        let took = seconds(|| (0..60).for_each(|_| game.tick()));
        assert!(game.characters().iter().all(|rider| rider.y > 1.5), "the riders have been carried up");
        took
    });
    compare("calls of level:tagged, among as many entities", 2000, |count| {
        let entity = |index| format!("(tags: [\"{}\"]),", if index < 5 { "few" } else { "many" });
        let mut game = Game::new(&level("", lines(0..count, entity), ""));
        let line = format!("local sum = 0 for _ = 1, {count} do sum = sum + #level:tagged('few') end return sum");
        seconds(|| assert_eq!(game.number(&line), count as f64 * 5.0))
    });
    compare("ticks of a test with 200 crates in a trigger", 3600, |ticks| {
        seconds(|| run_test(&crates_in_a_trigger(ticks)))
    });
    let peaks = [36_000, 3600].map(|ticks| heap::counted(|| (run_test(&crates_in_a_trigger(ticks)), heap::peak()).1));
    ratio("the most memory that those two took", peaks, megabytes, Target::AtMost(1.1));
}

fn crates_in_a_trigger(ticks: usize) -> Files {
    let crates =
        lines(0..200, |index| format!("(shape: Box(size: (1, 1, 1)), body: (), position: {}),", grid(index, 0.5)));
    let level = format!(
        "Level(entities: [(shape: Box(size: (900, 1, 900)), position: (0, -0.5, 0)),
        (name: \"zone\", shape: Box(size: (900, 9, 900)), solid: false), {crates}])"
    );
    let test =
        format!("test('', 'level.ron', function(t) t:ticks({ticks}) t:equal(#level:find('zone').touching, 200) end)");
    vec![("a.test.lua", test), ("level.ron", level)]
}
