//! Any edit of a level without scripts, applied at tick 0, gives what loading the new text gives.

use super::{Game, seeded};
use crate::geometry::frame;
use crate::id::EntityId;
use crate::level::Value;
use crate::world::World;
use proptest::prelude::*;

/// For each key, the ways that it may be written. Every combination is valid.
const KEYS: &[&[&str]] = &[
    &["", "position: (1, 2, 3),", "position: (0, 1.2, 0),", "position: (-7, 0.5, 4),", "position: (9, -6, -2),"],
    &["", "", "rotation: (0, 90, 0),", "rotation: (20, -35, 70),"],
    &[
        "shape: Box(size: (6, 0.5, 6)),",
        "shape: Sphere(radius: 1),",
        "shape: Sphere(radius: 2.5),",
        "shape: Torus(radius: 3, tube_radius: 0.5),",
    ],
    &["", "", "prefab: \"lamp\",", "prefab: \"well\","],
    &[
        "",
        "",
        "field: (source: Point, range: 9),",
        "field: (source: Direction(1, 0, 0), priority: 2, cycle: (on: 1, off: 1, delay: 1)),",
        "field: None,",
    ],
    &[
        "",
        "tags: [\"a\"], solid: false,",
        "friction: 1, params: { \"n\": 1, \"v\": (1, 2, 3) },",
        "params: { \"n\": 2 }, water: (),",
    ],
    &[
        "",
        "",
        "velocity: (1, 0, 0),",
        "spin: (0, 30, 0),",
        "body: (),",
        "body: (mass: 3), velocity: (0, 2, 0), player: true, magnet: (),",
        "body: (), mode: Still,",
        "character: (),",
        "character: (height: 3), player: true,",
        "character: (), mode: Flying,",
        "path: (keys: [(time: 0), (time: 2, position: (0, 3, 0))]),",
        "path: (time: 1, keys: [(time: 0, position: (1, 0, 0)), (time: 4, rotation: (0, 90, 0))]), spin: (5, 0, 0),",
        "follow: (owner: \"anchor\", local_offset: (0, 2, 0)),",
    ],
];
/// Not `Nearest`, which jumps between two fields at the same place on the least rounding.
const SETTINGS: &[&str] = &["", "gravity: (0, 0, 0),", "gravity: (3, 0, 0), ties: Blend, tick_rate: 30,"];
const LAMPS: &[&str] = &[
    "[(name: \"bulb\", position: (0, 2, 0)), (position: (0, 3, 0))]",
    "[(position: (1, 0, 0), shape: Sphere(radius: 0.2))]",
    "[]",
];

#[derive(Clone, Debug)]
struct Sketch {
    name: Option<usize>,
    /// The entity with this name, if it comes earlier.
    parent: Option<usize>,
    keys: Vec<usize>,
}

fn sketch() -> impl Strategy<Value = Sketch> {
    let keys: Vec<_> = KEYS.iter().map(|ways| 0..ways.len()).collect();
    (prop::option::of(0..6usize), prop::option::of(0..6usize), keys).prop_map(|(name, parent, keys)| Sketch {
        name,
        parent,
        keys,
    })
}

fn text(sketches: &[Sketch], [settings, lamp]: [usize; 2]) -> String {
    let (mut names, mut entities) = (Vec::new(), String::new());
    for sketch in sketches {
        let parent =
            sketch.parent.filter(|parent| names.contains(parent)).map(|parent| format!("parent: \"e{parent}\","));
        let name = sketch.name.filter(|name| !names.contains(name));
        names.extend(name);
        let keys: String = KEYS.iter().zip(&sketch.keys).map(|(ways, way)| ways[*way]).collect();
        entities += &format!(
            "({}{}{keys}),\n",
            name.map_or(String::new(), |name| format!("name: \"e{name}\",")),
            parent.unwrap_or_default()
        );
    }
    let prefabs =
        format!("\"lamp\": (children: {}), \"well\": (field: (source: Point, strength: {lamp}))", LAMPS[lamp]);
    format!(
        "Level({} prefabs: {{ {prefabs} }}, entities: [(name: \"anchor\", position: ({settings}, 9, 0)),\n{entities}])",
        SETTINGS[settings]
    )
}

/// A value with each entity in it replaced by its place in the level's list, since ids depend on history.
fn portable(game: &Game, owner: EntityId, value: Value) -> Value {
    let world = game.runtime.world();
    match value {
        Value::Entity(name) => Value::Number(
            world.placed().iter().position(|id| Some(*id) == world.resolve(owner, &name)).map_or(-1.0, |at| at as f64),
        ),
        other => other,
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn an_edit_at_tick_0_is_like_loading_the_new_text(
        old in prop::collection::vec(sketch(), 0..6),
        donors in prop::collection::vec((0..5u8, any::<prop::sample::Index>(), 0..KEYS.len(), sketch()), 1..5),
        settings in [[0..3usize, 0..3], [0..3, 0..3]],
    ) {
        let mut new = old.clone();
        for (operation, place, key, donor) in donors {
            let at = place.index(new.len().max(1));
            match operation {
                _ if new.is_empty() || operation == 0 => new.insert(at, donor),
                1 => drop(new.remove(at)),
                2 => new.swap(0, at),
                3 => (new[at].name, new[at].parent) = (donor.name, donor.parent),
                _ => new[at].keys[key] = donor.keys[key],
            }
        }
        let (old, new) = (text(&old, settings[0]), text(&new, settings[1]));
        let (mut edited, fresh) = (Game::of(&old), Game::of(&new));
        edited.save("a.ron", &new);

        let ids = [&edited, &fresh].map(|game| game.runtime.world().placed().to_vec());
        prop_assert_eq!(edited.runtime.world().count(), fresh.runtime.world().count(), "{}\n{}", old, new);
        for (&a, &b) in ids[0].iter().zip(&ids[1]).chain([(&EntityId::LEVEL, &EntityId::LEVEL)]) {
            for key in World::property_names(a) {
                let is_same = match (portable(&edited, a, edited.read(a, key)), portable(&fresh, b, fresh.read(b, key))) {
                    (Value::Triple(a), Value::Triple(b)) if key.ends_with("rotation") => frame::from_degrees(a).dot(frame::from_degrees(b)).abs() > 0.99999,
                    (Value::Triple(a), Value::Triple(b)) => a.distance(b) < 1e-3,
                    (a, b) => a == b,
                };
                let label = fresh.runtime.world().describe(b);
                prop_assert!(is_same, "`{key}` of {label}: {:?} against {:?}\n{old}\n{new}", edited.read(a, key), fresh.read(b, key));
            }
        }
        edited.run(3);
    }
}
