//! What a script pays to read or write a property.

use crate::measure::side_by_side;
use crate::report::{Target, figure, note, time, times};
use crate::scenes::{after, lines, script, triple};
use glamx::Vec3;
use plumb::bench::Game;

/// Each with a value to write, which is different in every tick.
const PROPERTIES: [(&str, &str); 12] = [
    ("position", "vec(1, n, 3)"),
    ("velocity", "vec(0, n, 0)"),
    ("rotation", "vec(10, n, 30)"),
    ("glow", "n"),
    ("color", "vec(1, n, 0)"),
    ("visible", "n > 0.5"),
    ("friction", "n"),
    ("params.k", "n"),
    ("state.n", "n"),
    ("field.strength", "n"),
    ("collide.world", "n > 0.5"),
    ("path.speed", "n"),
];

/// 1,000 triggers, each with only the keys that the property needs.
fn game(property: &str, body: &str) -> Game {
    let keys = match property.split('.').next() {
        Some("field") => "field: (source: Point, range: 0.5)",
        Some("path") => "mode: Still, path: (keys: [(time: 0), (time: 1, position: (0, 1, 0))])",
        Some("params") => "params: { \"k\": 0.37 }",
        _ => "glow: 0.37, color: (1, 0.37, 0), rotation: (10, 20, 30)",
    };
    let entities = lines(0..1000, |index| {
        let place = triple(Vec3::new((index % 32) as f32, 0.0, (index / 32) as f32) * 2.0);
        format!("(shape: Sphere(radius: 0.3), solid: false, script: \"it.lua\", position: {place}, {keys}),")
    });
    let start = if property == "state.n" { "function script:on_start() self.state.n = 0.37 end" } else { "" };
    let level = format!("Level(script: \"clock.lua\", entities: [{entities}])");
    let functions = format!("{start} function script:on_tick(n) {body} end");
    // The tick rate is what every `on_tick` is told of, so changing it gives each tick a new value for nothing.
    let clock = script("function script:on_tick() self.tick_rate = 60 + self.tick % 7 end");
    after(10, Game::new(&[("level.ron", level), ("it.lua", script(&functions)), ("clock.lua", clock)]))
}

/// Whole ticks are timed, so what a write causes later in its tick counts too.
pub fn each() {
    for (property, value) in PROPERTIES {
        let bodies = [
            String::new(),
            format!("local _ = self.{property}"),
            format!("self.{property} = {}", value.replace("0.5", "0.016")),
        ];
        let [mut empty, mut reading, mut writing] = bodies.map(|body| game(property, &body));
        let [nothing, read, write] =
            side_by_side(40, 7, [&mut || empty.tick(), &mut || reading.tick(), &mut || writing.tick()]);
        figure(&format!("reading `{property}` / an empty on_tick"), read / nothing, times, Target::AtMost(5.0));
        figure(&format!("writing `{property}` / an empty on_tick"), write / nothing, times, Target::AtMost(5.0));
        note(format!("{} and {} against {}", time(read / 1e3), time(write / 1e3), time(nothing / 1e3)));
        assert!([&mut empty, &mut reading, &mut writing].map(|game| game.number("level.tick")) == [290.0; 3]);
    }
}
