//! A walker's way through a save and a rewind, and against the shortest way among random walls.

use super::{Game, seeded};
use crate::geometry::Vec3;
use proptest::prelude::*;

const SCRIPT: &str = "return { on_start = function(self) self.state.arrived = wait(self:go_to(vec(0, 0.9, -12))) end }";

fn game(walls: &str) -> Game {
    let level = format!(
        "Level(entities: [(shape: Box(size: (40, 1, 40)), position: (0, -0.5, 0)),
            (name: \"walker\", character: (), position: (0, 0.9, 12), script: \"go.lua\"), {walls}])"
    );
    Game::new(&[("a.ron", &level), ("go.lua", SCRIPT)])
}

/// Runs until the walker has its answer. Returns that, and the metres that it has walked.
fn finish(game: &mut Game) -> (String, f32) {
    let mut length = 0.0;
    for _ in 0..150 {
        for _ in 0..6 {
            let before = game.position("walker");
            game.run(1);
            length += before.distance(game.position("walker"));
        }
        if game.runtime.world().journeys.iter().next().is_none() {
            break;
        }
    }
    (game.lua("level:find('walker').state.arrived"), length)
}

const LONG_WALL: &str = "(shape: Box(size: (30, 2, 1)), position: (0, 1, 0)),";

#[test]
fn a_save_that_opens_a_way_is_followed_at_once() {
    let mut game = game(LONG_WALL);
    game.run(30);
    game.edit("a.ron", "(30, 2, 1)", "(0.5, 2, 1)");
    let straight = game.position("walker").distance(Vec3::new(0.0, 0.9, -12.0));
    let (answer, length) = finish(&mut game);
    assert_eq!(answer, "true");
    assert!(length < straight * 1.1, "it walked {length} m, where {straight} would do");
}

#[test]
fn a_save_that_shuts_the_way_is_given_up_on() {
    let mut game = game(LONG_WALL);
    game.run(30);
    game.edit("a.ron", "(30, 2, 1)", "(50, 2, 1)");
    assert_eq!(finish(&mut game).0, "false");
    let world = game.runtime.world();
    let (_, [stop, _]) = world.journeys.failures().next().expect("the overlay has something to show");
    assert!(stop.z < 2.0, "the nearest that it could get is by the wall, not {stop}");
}

#[test]
fn a_rewind_in_mid_search_gives_the_same_way() {
    let mut game = game(LONG_WALL);
    game.run(1);
    assert!(game.runtime.world().journeys.iter().all(|(_, journey)| journey.search_size().is_some()));
    let snapshot = game.runtime.snapshot();
    game.run(120);
    let first = (game.runtime.hash(), game.position("walker"));
    game.runtime.restore(&snapshot);
    game.run(120);
    assert_eq!((game.runtime.hash(), game.position("walker")), first);
}

/// A rectangle on the floor: its centre and its half size, along X and Z.
type Wall = ([f32; 2], [f32; 2]);

fn crosses(from: [f32; 2], to: [f32; 2], (centre, half): Wall) -> bool {
    let (mut enters, mut leaves) = (0.0f32, 1.0f32);
    for axis in 0..2 {
        let [a, b] = [-1.0, 1.0].map(|side| (centre[axis] + side * half[axis] - from[axis]) / (to[axis] - from[axis]));
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    enters < leaves
}

/// The shortest way from the start to the goal that keeps `room` from every wall. It only turns at their corners.
fn shortest(walls: &[Wall], room: f32) -> f32 {
    let grown: Vec<Wall> = walls.iter().map(|(centre, half)| (*centre, half.map(|it| it + room))).collect();
    let mut points = vec![[0.0, 12.0], [0.0, -12.0]];
    for ([x, z], [across, along]) in &grown {
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        points.extend(corners.map(|[a, b]| [x + a * (across + 1e-3), z + b * (along + 1e-3)]));
    }
    let mut costs = vec![f32::INFINITY; points.len()];
    let mut open = vec![0];
    costs[0] = 0.0;
    while let Some(from) = open.pop() {
        for to in 0..points.len() {
            let cost = costs[from] + (points[to][0] - points[from][0]).hypot(points[to][1] - points[from][1]);
            if cost < costs[to] && !grown.iter().any(|wall| crosses(points[from], points[to], *wall)) {
                costs[to] = cost;
                open.insert(0, to);
            }
        }
    }
    costs[1]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_way_among_walls_is_within_a_quarter_of_the_shortest(
        walls in prop::collection::vec((-9.0..9.0f32, -6.5..6.5f32, 1.0..4.5f32, any::<bool>()), 4..16),
    ) {
        let wall = |&(x, z, half, is_across)| ([x, z], if is_across { [half, 0.2] } else { [0.2, half] });
        let walls: Vec<Wall> = walls.iter().map(wall).collect();
        let text = |([x, z], [a, b]): &Wall| format!("(shape: Box(size: ({}, 2, {})), position: ({x}, 1, {z})),", a * 2.0, b * 2.0);
        let (answer, length) = finish(&mut game(&walls.iter().map(text).collect::<String>()));
        prop_assert_eq!(answer, "true");
        // It stops 1 m short. A gap with under 5 cm to spare on each side need not be found.
        let best = shortest(&walls, 0.45) - 1.0;
        prop_assert!(length <= best * 1.25, "it walked {length} m, where {best} would do");
    }
}
