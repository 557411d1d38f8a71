//! A planet with twenty craters: dragging one, and walking among them.

use crate::measure::side_by_side;
use crate::report::{Target, note, ratio, time};
use crate::scenes::{after, lines, spiral, triple};
use glamx::Vec3;
use plumb::bench::Game;

const RADIUS: f32 = 10.0;

/// Its top is at the origin, and has the first crater. Each is 4 m across and 1 m deep.
fn planet(craters: usize, player: Vec3) -> Vec<(&'static str, String)> {
    let others = spiral(20).filter(|way| way.y < 0.9);
    let ways = [Vec3::Y].into_iter().chain(others).take(craters).enumerate();
    let cuts = lines(ways, |(number, way)| {
        format!(
            "(name: \"cut {number}\", cuts: \"planet\", position: {}, shape: Sphere(radius: 2.5)),",
            triple(way * (RADIUS + 1.5))
        )
    });
    let level = format!(
        "Level(gravity: (0, 0, 0), entities: [
            (name: \"planet\", position: (0, -{RADIUS}, 0), shape: Sphere(radius: {RADIUS}), field: (source: Surface)),
            (player: true, character: (), on: \"planet\", position: {}), {cuts}
        ])",
        triple(player)
    );
    vec![("level.ron", level)]
}

pub fn dragging_and_walking() {
    // As in the window, which cuts on every core.
    plumb::bench::set_thread_count(0);
    #[cfg(feature = "window")]
    crate::editing::drag_in("of one of 20 cuts in a planet", &planet(20, Vec3::X * RADIUS), "cut 0", 2.0);

    let mut games = [0, 1, 20].map(|craters| {
        let mut game = after(30, Game::new(&planet(craters, Vec3::X * RADIUS)));
        game.hold_stick(0.0, 1.0);
        game
    });
    let [whole, one, twenty] = games.each_mut();
    // A round is about a lap, so that each has its share of craters.
    let [whole, one, twenty] = side_by_side(21, 700, [&mut || whole.tick(), &mut || one.tick(), &mut || twenty.tick()]);
    for game in &mut games {
        assert!(game.number("level.player.velocity:length()") > 1.0, "the player is still walking");
    }
    ratio("a tick of walking round a planet with 20 craters / with none", [twenty, whole], time, Target::AtMost(1.5));
    note(format!("with one crater, which the walk does not come near, {}", time(one)));
}
