//! Every way of changing an entity leads to the same world.

use crate::geometry::Vec3;
use crate::hashes::Hashes;
use crate::level::diff::Change;
use crate::level::value::Key;
use crate::level::{EntityDef, Keys, Record, Typed, Value};
use crate::runtime::Entry;
use crate::script::{Act, Data};
use crate::tests::{Game, seeded};
use crate::world::World;
use proptest::prelude::*;
use std::cell::RefCell;

const LEVEL: &str = r#"Level(entities: [
    (shape: Box(size: (30, 1, 30)), position: (0, -0.5, 0), magnetic_cycle: (on: 0.1, off: 0.1)),
    (name: "hero", character: (), player: true, magnet: (), position: (0, 1, 0), emitter: ()),
    (shape: Box(size: (1, 1, 1)), body: (compound: true), position: (2, 0.5, 0), children: [
        (shape: Sphere(radius: 0.5), position: (0, 1, 0)),
    ]),
    (shape: Sphere(radius: 0.5), body: (), magnet: (), position: (4, 1.6, 0)),
    (shape: Box(size: (2, 1, 2)), position: (4, 0.5, 0), spin: (0, 30, 0),
        path: (keys: [(time: 0), (time: 1, position: (0, 1, 0))])),
    (position: (1, 2, 0), field: (source: Point, range: 4, cycle: (on: 0.1, off: 0.1))),
    (field: (source: Direction(1, 0, 0), additive: true, within: Sphere(radius: 3), fade: 1)),
    (shape: Box(size: (9, 2, 9)), water: ()),
    (shape: Sphere(radius: 0.2), follow: (owner: "hero")),
])"#;

fn plain_paths(value: &Value) -> Vec<Vec<String>> {
    let under = |(key, part): &(Key, Value)| {
        plain_paths(part).into_iter().map(|rest| [vec![key.to_string()], rest].concat()).collect::<Vec<_>>()
    };
    if value.has_parts() { value.parts().iter().flat_map(under).collect() } else { vec![Vec::new()] }
}

fn hash_after_ticks(world: &RefCell<World>) -> u64 {
    for _ in 0..2 {
        world.borrow_mut().begin_tick();
        World::step(world, &|_, _| Vec3::ZERO, &|_| {});
    }
    let mut hashes = Hashes::default();
    world.borrow().digest(&mut hashes);
    hashes.whole()
}

/// The text of a level in which each of `WRITES` has the number at its place.
fn yard(numbers: &[f64]) -> String {
    let [count, radius, friction, strength, speed, lift, ground_speed, buoyancy, glow] = numbers else {
        unreachable!()
    };
    format!(
        r#"Level(entities: [
            (name: "floor", shape: Box(size: (60, 1, 60)), position: (0, -0.5, 0), friction: {friction}),
            (name: "gem", shape: Sphere(radius: 0.3), solid: false, script: "gem.lua", position: (9, 1, 9),
                copies: Line(count: {count}, to: (19, 1, 9)), glow: {glow}),
            (name: "moon", shape: Sphere(radius: {radius}), position: (0, 20, 0),
                field: (source: Point, range: 30, additive: true, strength: {strength})),
            (name: "tree", shape: Box(size: (1, 1, 1)), on: "moon", position: (0, 9, 0), lift: {lift}),
            (name: "ferry", shape: Box(size: (2, 1, 2)), position: (-9, 1, 0),
                path: (speed: {speed}, keys: [(time: 0), (time: 9, position: (0, 0, 9))])),
            (name: "hero", player: true, character: (ground_speed: {ground_speed}), position: (0, 0.9, 0)),
            (name: "crate", shape: Box(size: (1, 1, 1)), body: (), position: (5, 0.5, 0), velocity: (3, 0, 0)),
            (name: "pool", shape: Box(size: (6, 4, 6)), position: (6, 0, 0), water: (buoyancy: {buoyancy})),
        ])"#
    )
}

const WRITES: [(&str, &str); 9] = [
    ("gem", "copies.count"),
    ("moon", "shape.radius"),
    ("floor", "friction"),
    ("moon", "field.strength"),
    ("ferry", "path.speed"),
    ("tree", "lift"),
    ("hero", "character.ground_speed"),
    ("pool", "water.buoyancy"),
    ("gem", "glow"),
];

#[derive(Clone, Copy, Debug)]
enum Route {
    Script,
    Test,
    Tween,
    Tuning,
    Save,
}

/// Each entity's name, keys, pose and `state`, once the writes have been made and a few ticks have passed.
fn outcome(route: Route, writes: &[(usize, u8)]) -> Vec<String> {
    let mut numbers = [2.0; WRITES.len()];
    let gem = "return { on_start = function(self) self.state.started = level.tick end }";
    let mut game = Game::new(&[("a.ron", &yard(&numbers)), ("gem.lua", gem)]);
    game.runtime.submit(Entry::Stick([0.0, 1.0])).unwrap();
    game.run(3);
    for &(which, number) in writes {
        let ((name, path), number) = (WRITES[which], f64::from(number));
        let (target, steps) = (game.id(name), path.split('.'));
        numbers[which] = number;
        let entry = match route {
            Route::Script => Entry::Console(format!("level:find('{name}').{path} = {number}")),
            Route::Tween => Entry::Console(format!("level:find('{name}'):tween('{path}', {number}, 0)")),
            Route::Test => {
                let path = steps.map(String::from).collect();
                Entry::Act(Act::Write { target, path, value: Data::Number(number), folder: String::new() })
            }
            Route::Tuning => {
                Entry::Tune(target, Change { path: steps.map(Key::from).collect(), value: Value::Number(number) })
            }
            Route::Save => {
                game.save("a.ron", &yard(&numbers));
                Entry::Stick([0.0, 1.0])
            }
        };
        game.runtime.submit(entry).unwrap();
        game.run(2);
    }
    let world = game.runtime.world().clone();
    let describe = |entity: &crate::world::Entity| {
        let (keys, state) = (world.whole_def(entity).to_value().to_ron(""), game.runtime.scripts.state(entity.id));
        format!("{keys} {:?} {state:?}", world.pose(entity.id))
    };
    let mut all: Vec<String> = world.entities().map(describe).collect();
    all.sort();
    all
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_route_makes_the_same_world(writes in prop::collection::vec((0..WRITES.len(), 1..6u8), 1..10)) {
        let by_script = outcome(Route::Script, &writes);
        let copies = writes.iter().rfind(|(which, _)| *which == 0).map_or(2, |(_, count)| usize::from(*count));
        prop_assert_eq!(by_script.iter().filter(|it| it.contains("started")).count(), copies);
        for route in [Route::Test, Route::Tween, Route::Tuning, Route::Save] {
            prop_assert_eq!(&outcome(route, &writes), &by_script, "{:?}", route);
        }
    }

    /// This holds each component's `KEYS`, and each rule's, to the truth.
    #[test]
    fn telling_every_component_adds_nothing(number in prop::sample::select(&[0.0, 0.25, 1.0, 3.0][..]), flag: bool, skip in 2..6usize) {
        let start = Game::of(LEVEL).runtime.world().clone();
        let [some, all] = [(); 2].map(|()| RefCell::new(start.clone()));
        let values = [Value::Number(number), Value::Bool(flag), Value::Triple(Vec3::splat(number as f32))];
        let mut writes = 0;
        for entity in start.entities() {
            for path in plain_paths(&entity.def.to_value()).into_iter().step_by(skip) {
                let (id, path) = (entity.id, path.iter().map(String::as_str).collect::<Vec<_>>());
                let mut def = EntityDef::clone(&all.borrow()[id].def);
                let Ok(kind) = def.kind_at(&path) else { continue };
                let Some(value) = values.iter().find(|value| kind.plainly_takes(value)) else { continue };
                def.set_at(&path, value).unwrap();
                let (cause, world) = (super::Cause::Script(&path), &mut *all.borrow_mut());
                let checked = world.check(&super::Proposal::of(id, &def, Keys::ALL));
                let geometry = checked.and_then(|()| world.geometry_for(id, &def, Keys::ALL));
                prop_assert_eq!(some.borrow_mut().write_key(id, &path, value, cause).is_ok(), geometry.is_ok());
                if let Ok(geometry) = geometry {
                    world.apply(super::Update { id, def: def.into(), keys: Keys::ALL, cause, geometry, parent: None });
                    writes += 1;
                }
                let all = RefCell::new(world.clone());
                prop_assert_eq!(hash_after_ticks(&some), hash_after_ticks(&all), "{:?}", path);
                *world = all.into_inner();
            }
        }
        prop_assert!(writes > 20);
    }
}
