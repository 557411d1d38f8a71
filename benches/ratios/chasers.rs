//! Walkers that chase the player with `go_to`, against the same walkers steered straight.

use crate::measure::seconds;
use crate::report::{Target, note, ratio, time};
use crate::scenes::{lines, script, spiral, triple};
use plumb::bench::Game;

const RADIUS: f32 = 25.0;
const TICKS: usize = 1200;

const STRAIGHT: &str = "function script:on_tick() self:steer((level.player.position - self.position):normalized()) end";
const FINDING: &str = "function script:on_start()
    self.state.answers = 0
    while true do
        wait(self:go_to(level.player))
        self.state.answers = self.state.answers + 1
        wait(0.2)
    end
end";

/// With `is_shut_in`, the player runs about on top of a tower.
fn game(chaser: &str, is_shut_in: bool) -> Game {
    let on_planet = |way| format!("on: \"planet\", position: {}", triple(way * RADIUS));
    let obstacles = lines(spiral(200).enumerate(), |(index, way)| {
        let shape = ["Box(size: (3.5, 2, 0.6))", "Cylinder(radius: 0.9, height: 2)"][index % 2];
        format!("(shape: {shape}, rotation: (0, {}, 0), {}),", index * 37 % 180, on_planet(way))
    });
    let walkers = lines(spiral(100), |way| {
        format!("(character: (ground_speed: 4.5), script: \"chase.lua\", tags: [\"chaser\"], {}),", on_planet(way))
    });
    let tower = format!("(shape: Cylinder(radius: 4, height: 6), position: (0, {RADIUS}, 0)),");
    let (tower, height) = if is_shut_in { (tower.as_str(), RADIUS + 4.0) } else { ("", RADIUS + 3.0) };
    let level = format!(
        "Level(gravity: (0, 0, 0), entities: [
            (name: \"planet\", shape: Sphere(radius: {RADIUS}), field: (source: Surface, strength: 20)),
            (player: true, character: (), position: (0, {height}, 0), script: \"run.lua\"), {tower} {obstacles} {walkers}])"
    );
    let run = script("function script:on_hit_wall() self:jump() end");
    Game::new(&[("level.ron", level), ("chase.lua", script(chaser)), ("run.lua", run)])
}

/// The seconds of each tick. The run is always the same, so the least of three leaves out the machine's own pauses.
fn ticks(chaser: &str, is_shut_in: bool) -> (Vec<f64>, Game) {
    let (mut least, mut last) = (vec![f64::MAX; TICKS], None);
    for _ in 0..3 {
        let mut game = game(chaser, is_shut_in);
        game.hold_stick(0.0, if is_shut_in { 0.3 } else { 1.0 });
        for least in &mut least {
            game.look(if is_shut_in { 3.0 } else { 0.2 });
            *least = least.min(seconds(|| game.tick()));
        }
        last = Some(game);
    }
    (least, last.expect("it has run"))
}

pub fn chasing() {
    for (what, is_shut_in) in [("100 chasers", false), ("100 chasers with no way", true)] {
        let ((finding, mut game), (straight, _)) = (ticks(FINDING, is_shut_in), ticks(STRAIGHT, is_shut_in));
        let [mean, straight] = [&finding, &straight].map(|ticks| ticks.iter().sum::<f64>() / TICKS as f64);
        ratio(&format!("{what} / steered straight"), [mean, straight], time, Target::AtMost(2.0));
        let worst = finding.into_iter().fold(0.0, f64::max);
        ratio(&format!("{what}: worst tick / mean"), [worst, mean], time, Target::AtMost(5.0));
        let mut count = |test: &str| {
            game.number(&format!(
                "(function() local n = 0 for _, it in ipairs(level:tagged('chaser')) do
                    if {test} then n = n + 1 end
                end return n end)()"
            ))
        };
        let (near, answered) = (count("it.position:dot(level.player.position) > 0"), count("it.state.answers > 0"));
        note(format!("after 20 s, {near} are on the player's half of the planet, and {answered} have had an answer"));
        // Half of them start there, and the player is the faster.
        assert!(if is_shut_in { answered } else { near } > 70.0, "the chasers have not done their work");
    }
}
