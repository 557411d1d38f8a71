//! Loading, allocations in a tick, and memory over a long session.

use crate::crates::landed_floor;
use crate::heap;
use crate::measure::{median, seconds};
use crate::report::{Target, count, figure, megabytes, note, ratio, time};
use crate::scenes::{Files, Planet, after, check_running, lines, ordinary, running, script, small_planet, triple};
use glamx::Vec3;
use plumb::bench::Game;
use std::collections::BTreeMap;

/// Of every ten named entities, one is a body, one has a field, two are scripted triggers and the rest are scenery.
pub fn town(entities: usize) -> Files {
    let side = (entities as f32).sqrt().ceil() as usize;
    let list = lines(0..entities, |index| {
        let place = triple(Vec3::new((index % side) as f32, 0.25, (index / side) as f32) * 2.0);
        let keys = match index % 10 {
            _ if index == 0 => &format!("shape: Box(size: ({0}, 0.01, {0}))", side * 5),
            0 => "prefab: \"crate\"",
            1 => "field: (source: Point, strength: 1, range: 0.9)",
            2 | 3 => "prefab: \"coin\", params: { \"worth\": 5 }",
            4..7 => "shape: Box(size: (1, 2, 1)), rotation: (0, 30, 0)",
            _ => "shape: Cylinder(radius: 0.4, height: 3), tags: [\"tree\"]",
        };
        format!("(name: \"e{index}\", position: {place}, {keys}),")
    });
    let prefabs = r#""crate": (shape: Box(size: (0.8, 0.8, 0.8)), body: ()),
        "coin": (shape: Sphere(radius: 0.3), solid: false, script: "coin.lua")"#;
    vec![
        ("level.ron", format!("Level(prefabs: {{ {prefabs} }}, entities: [\n{list}])")),
        ("coin.lua", script("function script:on_start() self.state.worth = self.params.worth end")),
    ]
}

/// From the text to the end of the first tick.
pub fn loading() {
    let towns = [100_000, 10_000].map(town);
    let load = |files: &Files| after(1, Game::new(files));
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..9 {
        for (files, samples) in towns.iter().zip(&mut samples) {
            let mut game = None;
            samples.push(seconds(|| game = Some(load(files))));
        }
    }
    let [large, small] = towns.each_ref().map(|files| {
        heap::counted(|| {
            let _game = load(files);
            [heap::live(), heap::peak()]
        })
    });
    ratio("loading 100,000 entities / 10,000: time", samples.map(median), time, Target::AtMost(12.0));
    ratio("memory kept", [large[0], small[0]], megabytes, Target::AtMost(12.0));
    ratio("memory at its peak", [large[1], small[1]], megabytes, Target::AtMost(12.0));
}

pub fn steady_tick() {
    let crates = Planet::with_crates(1000);
    count_allocations("an ordinary level", after(1200, running(&ordinary("", ""))), &small_planet(), 240);
    count_allocations("1,000 crates", after(600, crates.game()), &crates, 20);
}

/// Rapier regrows its list of changed bodies in every tick, inside whichever function sets the forces. The floor
/// allocates nothing else outside the step, so its count there is rapier's share of ours.
fn count_allocations(what: &str, mut game: Game, planet: &Planet, ticks: usize) {
    let mut floor = landed_floor(planet);
    let all = heap::allocations(|| (0..ticks).for_each(|_| game.tick()));
    let bare = heap::allocations(|| (0..ticks).for_each(|_| floor.tick()));
    let ours = all.iter().flatten().count() as f64 - bare.iter().flatten().count() as f64;
    figure(&format!("{what}: our own allocations in {ticks} ticks"), ours, count, Target::AtMost(0.0));
    let [total, bare] = [all.len(), bare.len()].map(|total| total as f64 / ticks as f64);
    note(format!("with rapier's, {total:.1} a tick; the floor makes {bare:.1}"));
    let mut culprits = BTreeMap::<&str, usize>::new();
    for function in all.iter().flatten().filter(|_| ours > 0.0) {
        *culprits.entry(function).or_default() += 1;
    }
    for (function, total) in culprits.iter() {
        note(format!("{total} in {function}"));
    }
}

/// Ten sparks a second each live for two. The saves change the level and a script by turns.
pub fn hour_of_play() {
    const RELOADS: usize = 1000;
    let version = |number: usize| {
        let mut files = ordinary(
            r#""spark": (shape: Sphere(radius: 0.1), body: (), collide: (actors: false), script: "spark.lua"),"#,
            &format!(r#"(name: "fountain", script: "fountain.lua", params: {{ "version": {} }}),"#, number / 2),
        );
        let fountain = "function script:on_start() self:every(0.1, 'spray') end
            function script:spray()
                self.state.sprayed = (self.state.sprayed or 0) + 1
                level:spawn('spark', { position = vec(-12, 0, 0), velocity = vec(-4, math.random(), math.random()) })
            end";
        let spark = format!(
            "function script:on_start() self.state.from = {{ version = {} }} self:after(2, 'fade') end
            function script:fade() self:despawn() end",
            number.div_ceil(2)
        );
        files.extend([("fountain.lua", script(fountain)), ("spark.lua", script(&spark))]);
        files
    };
    let mut held = Vec::with_capacity(RELOADS);
    let mut game = heap::counted(|| {
        let mut game = running(&version(0));
        for number in 1..=RELOADS {
            for _ in 0..60 * 3600 / RELOADS {
                game.tick();
            }
            game.reload(&version(number));
            held.push(heap::live());
        }
        game
    });
    check_running(&mut game);
    let most = |tenth: usize| held[tenth * RELOADS / 10..][..RELOADS / 10].iter().copied().fold(0.0, f64::max);
    ratio("memory in the last tenth of an hour / the second", [most(9), most(1)], megabytes, Target::AtMost(1.1));
    note(format!("by tenths: {}", (0..10).map(most).map(megabytes).collect::<Vec<_>>().join(", ")));
    note(format!("{} spawns and {RELOADS} reloads", game.number("level:find('fountain').state.sprayed")));
}
