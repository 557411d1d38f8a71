//! What meshes, clips and particles cost.

use crate::measure::side_by_side;
use crate::report::{Target, ratio, time};
use crate::scenes::{after, hills, lines, obj, ordinary, running};
use plumb::bench::Game;
use std::hint::black_box;

/// From the file's bytes to a level that is ready to tick, with the mesh as solid ground.
pub fn big_mesh() {
    let files =
        [("level.ron", r#"Level(entities: [(shape: Mesh(file: "a.obj"))])"#.into()), ("a.obj", obj(&hills(500)))];
    let mut parse = || {
        let parsed =
            tobj::load_obj_buf(&mut files[1].1.as_bytes(), &tobj::GPU_LOAD_OPTIONS, |_| Ok(Default::default()));
        assert_eq!(parsed.expect("a valid file").0[0].mesh.indices.len(), 1_500_000);
    };
    let costs = side_by_side(5, 1, [&mut || _ = black_box(Game::new(&files).hash()), &mut parse]);
    ratio("loading a mesh of 500,000 triangles / only parsing it", costs, time, Target::AtMost(5.0));
}

/// All are steered. They run, stop, turn and jump, so their clips and paces keep changing.
pub fn animated_characters() {
    let crowd = |keys: &str| {
        let all = lines(0..100, |index| {
            let (x, z) = (index % 10 * 3, index / 10 * 3);
            format!(r#"(player: true, character: (), position: ({x}, 0.9, {z}), model: (file: "a.gltf", {keys})),"#)
        });
        let level = format!("Level(entities: [(shape: Box(size: (400, 1, 400)), position: (0, -0.5, 0)), {all}])");
        let puppet = include_str!("../../tests/fixtures/art/puppet.gltf");
        after(10, Game::new(&[("level.ron", level), ("a.gltf", puppet.into())]))
    };
    let play = |game: &mut Game| {
        for (forward, is_jumping) in
            [(1.0, false), (1.0, true), (0.0, false), (-1.0, false), (-1.0, true), (0.0, false)]
        {
            game.hold_stick(0.0, forward);
            game.hold("jump", is_jumping);
            for _ in 0..60 {
                game.tick();
            }
        }
    };
    let clips = r#"clips: { "idle": "stand", "run": "walk", "jump": "leap", "fall": "drop" }"#;
    let (mut animated, mut still) = (crowd(clips), crowd(""));
    let costs = side_by_side(20, 1, [&mut || play(&mut animated), &mut || play(&mut still)]).map(|cost| cost / 360.0);
    assert_eq!(animated.number("#level.player.playing"), 5.0, "they end standing");
    ratio("100 characters with clips / without", costs, time, Target::AtMost(1.25));
}

pub fn particles() {
    let emitters = lines(0..10, |index| format!("(position: ({index}, 14, 0), emitter: (rate: 1000, variety: 0)),"));
    let (mut with, mut without) = (running(&ordinary("", &emitters)), running(&ordinary("", "")));
    let costs = side_by_side(200, 50, [&mut || with.tick(), &mut || without.tick()]);
    ratio("the ordinary level's tick with 10,000 particles / without", costs, time, Target::AtMost(1.05));
    #[cfg(feature = "window")]
    {
        let (mut frames, mut count) = ([(); 2].map(|()| plumb::bench::Frame::default()), 0);
        let [first, second] = &mut frames;
        let show = |game: &mut Game, frame: &mut plumb::bench::Frame| {
            game.tick();
            frame.prepare(game, glamx::Vec3::Z * 60.0);
            frame.particle_count()
        };
        let [with, without] =
            side_by_side(100, 5, [&mut || count = show(&mut with, first), &mut || _ = show(&mut without, second)]);
        assert!(count.abs_diff(10_000) < 100, "there are {count}");
        crate::report::note(format!(
            "they move once a frame, not in the tick; moving, culling and sorting them takes {}",
            time(with - without)
        ));
    }
}
