//! Preparing a frame: from the world to the lists that go to the GPU.

#[cfg(not(feature = "window"))]
pub fn prepare() {
    crate::report::note("skipped: this build has no `window` feature");
}

/// Every body is awake and in view. They are boxes, and copies of three meshes.
#[cfg(feature = "window")]
pub fn prepare() {
    use crate::crates::landed_floor;
    use crate::measure::side_by_side;
    use crate::report::{Target, count, note, ratio, time};
    use crate::scenes::{LANDED, Planet, after, hills, obj};
    use plumb::bench::{Frame, Game};

    let meshes = ["a.obj", "b.obj", "c.obj"];
    let planets = [10_000, 1000].map(Planet::with_crates);
    let [large, small] = planets.each_ref().map(|planet| {
        let dress = |(index, line): (usize, &str)| match meshes.get(index % 4) {
            Some(file) => {
                line.replace("(prefab:", &format!("(model: (file: {file:?}, scale: (0.004, 0.2, 0.004)), prefab:"))
            }
            None => line.into(),
        };
        let level: String = planet.level("", "", "").split_inclusive('\n').enumerate().map(dress).collect();
        let files: Vec<_> =
            [("level.ron", level)].into_iter().chain(meshes.map(|file| (file, obj(&hills(8))))).collect();
        after(LANDED, Game::new(&files))
    });
    let (mut frame, mut floor) = (Frame::default(), landed_floor(&planets[0]));
    let eye = |planet: &Planet| glamx::Vec3::Z * planet.radius * 3.0;
    let (_, fewer_calls) = frame.prepare(&small, eye(&planets[1]));
    let (visible, calls) = frame.prepare(&large, eye(&planets[0]));
    assert_eq!(visible, 10_001, "all are in view");
    let costs = side_by_side(100, 1, [&mut || _ = frame.prepare(&large, eye(&planets[0])), &mut || floor.tick()]);
    ratio("preparing a frame of 10,000 bodies / the floor's tick", costs, time, Target::AtMost(0.1));
    // The shadow maps cover the camera's surroundings, so the nearer scene may well have more to draw into them.
    ratio("draw calls for 10,000 / 1,000", [calls as f64, fewer_calls as f64], count, Target::AtMost(1.0));
    note("four kinds of body, the planet and the sky");
}
