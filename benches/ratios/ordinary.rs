//! An ordinary level, and what scripts add to a tick.

use crate::crates::landed_floor;
use crate::measure::side_by_side;
use crate::report::{Target, note, ratio, time, times};
use crate::scenes::{check_running, lines, ordinary, running, script, small_planet, spiral, triple};
use glamx::Vec3;
use plumb::bench::Game;

pub fn against_floor() {
    let planet = small_planet();
    let (mut game, mut floor) = (running(&ordinary("", "")), landed_floor(&planet));
    let costs = side_by_side(200, 50, [&mut || game.tick(), &mut || floor.tick()]);
    check_running(&mut game);
    planet.check_landed(&game.awake());
    planet.check_landed(&floor.awake());
    ratio("an ordinary level / the floor with its 20 crates", costs, time, Target::AtMost(2.0));
    note(format!("{} real time", times(1.0 / 60.0 / costs[0])));
}

/// Half are solid and half are triggers, in shells round the ordinary level.
pub fn props() -> String {
    lines(spiral(10_000).enumerate(), |(index, way)| {
        let place = triple(way * (22.0 + (index % 7) as f32 * 5.0));
        format!("(shape: Box(size: (1, 1, 1)), solid: {}, script: \"ring.lua\", position: {place}),", index % 2 == 0)
    })
}

pub fn idle_props() {
    let (mut with, mut without) = (running(&ordinary("", &props())), running(&ordinary("", "")));
    let costs = side_by_side(200, 50, [&mut || with.tick(), &mut || without.tick()]);
    check_running(&mut with);
    ratio("an ordinary level with 10,000 idle props / without", costs, time, Target::AtMost(1.2));
}

/// The whole tick is timed, so keeping the triggers' places up to date counts too.
pub fn ticking_scripts() {
    let bubbles = lines(0..1000, |index| {
        let place = triple(Vec3::new((index % 32) as f32, 0.0, (index / 32) as f32) * 2.0);
        format!(
            "(name: \"b{index}\", shape: Sphere(radius: 0.3), solid: false, script: \"rise.lua\", position: {place}),"
        )
    });
    let mut game = Game::new(&[
        ("level.ron", format!("Level(entities: [{bubbles}])")),
        ("rise.lua", script("function script:on_tick(dt) self.position = self.position + vec(0, dt, 0) end")),
    ]);
    let lua = mlua::Lua::new();
    let empty: mlua::Function = lua.load("return function() end").eval().expect("it is valid Lua");
    let mut calls = || (0..1000).for_each(|_| empty.call::<()>(()).expect("it does nothing"));
    let costs = side_by_side(120, 10, [&mut || game.tick(), &mut calls]);
    let risen = game.number("level:find('b999').position.y");
    assert!((risen - 20.0).abs() < 0.01, "it rose {risen} m in 20 s");
    ratio("1,000 scripts that move their entity / 1,000 empty calls", costs, time, Target::AtMost(8.0));
}
