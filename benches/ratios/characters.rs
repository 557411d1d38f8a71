//! Characters walking over hills, against rapier's own controller.

use crate::measure::side_by_side;
use crate::report::{Target, note, ratio, time};
use crate::scenes::{GRAVITY, hill_height, hills, lines, obj, script, triple};
use plumb::bench::Game;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;

const SPEED: f32 = 6.0;
const DT: f32 = 1.0 / 60.0;
const START: f32 = -90.0;
const ROUNDS: usize = 120;
const TICKS: usize = 10;

/// Only the controller's own work: no step, and no colliders for the characters to find each other by.
struct Controlled {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    /// Each one's place and falling speed.
    walkers: Vec<(Vector, f32)>,
}

impl Controlled {
    fn new((points, triangles): (Vec<Vector>, Vec<[u32; 3]>), starts: &[Vector]) -> Self {
        let mut world = PhysicsWorld::new();
        let ground = ColliderBuilder::trimesh_with_flags(points, triangles, TriMeshFlags::FIX_INTERNAL_EDGES);
        world.insert_collider(ground.expect("it has triangles"), None);
        world.step();
        let step = CharacterLength::Absolute(0.4);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.01),
            autostep: Some(CharacterAutostep { max_height: step, ..Default::default() }),
            snap_to_ground: Some(step),
            max_slope_climb_angle: 50f32.to_radians(),
            min_slope_slide_angle: 50f32.to_radians(),
            ..Default::default()
        };
        Self { world, controller, walkers: starts.iter().map(|start| (*start, 0.0)).collect() }
    }

    fn tick(&mut self) {
        let (queries, capsule) = (self.world.query_pipeline(), Capsule::new_y(0.5, 0.4));
        for (place, falling) in &mut self.walkers {
            *falling += GRAVITY * DT;
            let (pose, wish) = (Pose::from_translation(*place), Vector::new(SPEED, -*falling, 0.0) * DT);
            let moved = self.controller.move_shape(DT, &queries, &capsule, &pose, wish, |_| {});
            *place += moved.translation;
            *falling = if moved.grounded { 0.0 } else { *falling };
        }
    }
}

/// Panics unless all are on the ground and have gone most of the way. Returns the mean distance.
fn distance_walked(places: &[Vector]) -> f32 {
    let is_standing = |place: &Vector| (0.85..1.1).contains(&(place.y - hill_height(place.x, place.z)));
    assert!(places.len() == 100 && places.iter().all(is_standing), "all stand on the hills");
    let distance = places.iter().map(|place| place.x - START).sum::<f32>() / 100.0;
    assert!(distance > 0.8 * SPEED * DT * (ROUNDS * TICKS) as f32, "they only went {distance} m");
    distance
}

pub fn walking() {
    let ground = hills(200);
    let lanes = (0..100).map(|lane| lane as f32 * 1.9 - 94.0);
    let starts: Vec<Vector> = lanes.map(|z| Vector::new(START, hill_height(START, z) + 1.0, z)).collect();
    let walkers =
        lines(&starts, |start| format!("(character: (), script: \"walk.lua\", position: {}),", triple(*start)));
    let mut game = Game::new(&[
        ("level.ron", format!("Level(entities: [(shape: Mesh(file: \"hills.obj\")), {walkers}])")),
        ("walk.lua", script("function script:on_start() self:steer(vec(1, 0, 0)) end")),
        ("hills.obj", obj(&ground)),
    ]);
    let mut theirs = Controlled::new(ground, &starts);
    let costs = side_by_side(ROUNDS, TICKS, [&mut || game.tick(), &mut || theirs.tick()]);
    let places: Vec<Vector> = theirs.walkers.iter().map(|(place, _)| *place).collect();
    let (ours, theirs) = (distance_walked(&game.characters()), distance_walked(&places));
    ratio("100 characters on a mesh / rapier's controller", costs, time, Target::AtMost(1.0));
    note(format!("they walked {ours:.0} m and {theirs:.0} m"));
}
