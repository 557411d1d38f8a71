//! What tasks, `state` and switches cost.

use crate::measure::side_by_side;
use crate::report::{Target, ratio, time};
use crate::scenes::{after, check_running, lines, ordinary, running, script, spiral, triple};
use plumb::bench::Game;

fn scripted(count: usize, functions: &str) -> Game {
    let entities = lines(0..count, |index| format!("(name: \"e{index}\", script: \"it.lua\"),"));
    after(5, Game::new(&[("level.ron", format!("Level(entities: [{entities}])")), ("it.lua", script(functions))]))
}

/// Whole ticks are timed.
pub fn tasks() {
    let [mut empty, mut asleep, mut waking] = [
        "function script:on_tick() end",
        "function script:on_start() wait(1000) end",
        "function script:on_start() for n = 1, 1e9 do wait() if n == 400 then self.state.n = n end end end",
    ]
    .map(|functions| scripted(2000, functions));
    let [nothing, sleep, wake] =
        side_by_side(40, 10, [&mut || empty.tick(), &mut || asleep.tick(), &mut || waking.tick()]);
    assert_eq!(waking.number("level:find('e1999').state.n"), 400.0);
    ratio("2,000 sleeping tasks / 2,000 empty callbacks", [sleep, nothing], time, Target::AtMost(0.1));
    ratio("2,000 tasks that wake in every tick / 2,000 empty callbacks", [wake, nothing], time, Target::AtMost(10.0));
}

pub fn state() {
    for (what, body) in [("reading", "local _ = self.state.n"), ("writing", "self.state.n += 1")] {
        let [mut large, mut small] = [1000, 0].map(|rows| {
            let fill = format!(
                "self.state.n = 0 self.state.rows = {{}} for i = 1, {rows} do self.state.rows[i] = {{ i = i }} end"
            );
            scripted(50, &format!("function script:on_start() {fill} end function script:on_tick() {body} end"))
        });
        let costs = side_by_side(60, 20, [&mut || large.tick(), &mut || small.tick()]);
        assert_eq!(large.number("#level:find('e49').state.rows"), 1000.0);
        ratio(&format!("{what} a counter beside 1,000 rows / alone"), costs, time, Target::AtMost(3.0));
    }
}

/// A quarter each are touched, pressed, wait for a tag and wait for another switch. None is near the player.
pub fn switches() {
    let mut games = [true, false].map(|has_switches| {
        let entities = lines(spiral(1000).enumerate(), |(index, way)| {
            let when = ["Touched", "Pressed(\"magnet\")", "Gone(\"kept\")", "All([\"s0\"])"][index % 4];
            let switch = format!("switch: (when: {when}, sets: {{ \"self.glow\": 1 }})");
            let keys = format!("shape: Sphere(radius: 0.5), solid: false, position: {}", triple(way * 200.0));
            if has_switches {
                format!("(name: \"s{index}\", tags: [\"kept\"], {keys}, {switch}),")
            } else {
                String::new()
            }
        });
        running(&ordinary("", &entities))
    });
    let [with, without] = &mut games;
    let costs = side_by_side(200, 50, [&mut || with.tick(), &mut || without.tick()]);
    check_running(with);
    ratio("an ordinary level with 1,000 idle switches / without", costs, time, Target::AtMost(1.1));
}
