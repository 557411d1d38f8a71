//! Many crates on a planet.

use crate::floor::Floor;
use crate::measure::{median, side_by_side, wall_seconds};
use crate::report::{Target, note, ratio, time, times};
use crate::scenes::{CRATE_SIZE, LANDED, Planet, after, lines, spiral, triple};
use plumb::bench::{Game, set_thread_count};
use rapier3d::prelude::PhysicsWorld;
use std::path::Path;
use std::process::Command;

pub fn landed_floor(planet: &Planet) -> Floor {
    let mut floor = Floor::new(planet);
    for _ in 0..LANDED {
        floor.tick();
    }
    floor
}

pub fn thousand() {
    let planet = Planet::with_crates(1000);
    let (mut game, mut floor) = (after(LANDED, planet.game()), landed_floor(&planet));
    let costs = side_by_side(100, 10, [&mut || game.tick(), &mut || floor.tick()]);
    planet.check_landed(&game.awake());
    planet.check_landed(&floor.awake());
    ratio("1,000 awake crates / the floor", costs, time, Target::AtMost(1.15));
}

/// Ten layers of a hundred on a large planet, each crate touching those round it.
pub fn pile() {
    let place = |index: u32| glamx::UVec3::new(index % 10, index / 100, index / 10 % 10).as_vec3() * CRATE_SIZE;
    let foot = glamx::Vec3::new(-4.5, 0.5, -4.5) * CRATE_SIZE + glamx::Vec3::Y * 300.0;
    let planet =
        Planet { radius: 300.0, crates: (0..1000).map(|index| foot + place(index)).collect(), can_sleep: false };
    let (mut game, mut floor) = (after(LANDED, planet.game()), landed_floor(&planet));
    let costs = side_by_side(40, 4, [&mut || game.tick(), &mut || floor.tick()]);
    for awake in [game.awake(), floor.awake()] {
        assert!(
            awake.iter().filter(|place| place.length() > planet.radius + CRATE_SIZE).count() > 700,
            "it is still a pile"
        );
    }
    ratio("a pile of 1,000 touching crates / the floor", costs, time, Target::AtMost(1.15));
}

pub fn ten_thousand() {
    let planet = Planet::with_crates(10_000);
    let (mut alone, mut shared) = (after(LANDED, planet.game()), after(LANDED, planet.game()));
    let (mut floor, ticks) = (landed_floor(&planet), 4);
    let mut samples = [const { Vec::new() }; 3];
    for _ in 0..40 {
        let [ours, bare] = side_by_side(1, ticks, [&mut || alone.tick(), &mut || floor.tick()]);
        set_thread_count(2);
        let two = wall_seconds(|| (0..ticks).for_each(|_| shared.tick())) / ticks as f64;
        set_thread_count(1);
        for (list, cost) in samples.iter_mut().zip([ours, bare, two]) {
            list.push(cost);
        }
    }
    let [ours, bare, two] = samples.map(median);
    planet.check_landed(&alone.awake());
    planet.check_landed(&floor.awake());
    assert_eq!(alone.hash(), shared.hash(), "the number of threads changes nothing");
    ratio("10,000 awake crates / the floor", [ours, bare], time, Target::AtMost(1.15));
    ratio("the same on two threads, with the same hash / the floor", [two, bare], time, Target::AtMost(0.8));
}

/// Why the floor grows faster than the count. Ten small worlds in turn need as much memory as one large one, and
/// have none of its long lists or deep trees.
pub fn growth() {
    let (small, large) = (Planet::with_crates(1000), Planet::with_crates(10_000));
    let (mut one, mut big) = (landed_floor(&small), landed_floor(&large));
    let mut ten = [(); 10].map(|()| landed_floor(&small));
    let [base, in_turn, whole] = side_by_side(
        20,
        4,
        [&mut || (0..10).for_each(|_| one.tick()), &mut || ten.iter_mut().for_each(Floor::tick), &mut || big.tick()],
    );
    note(format!("ten ticks of a floor with 1,000 crates: {}", time(base)));
    note(format!("one tick each of ten such floors: {}", times(in_turn / base)));
    note(format!("one tick of a floor with 10,000: {}", times(whole / base)));

    type Setting = (&'static str, fn(&mut PhysicsWorld));
    let settings: [Setting; 6] = [
        ("no contact recycling", |world| world.integration_parameters.contact_recycling = false),
        ("no contact clustering", |world| world.integration_parameters.contact_clustering = false),
        ("fixed broad-phase margins", |world| world.broad_phase.adaptive_change_detection_margin = false),
        ("no continuous collisions", |world| world.integration_parameters.max_ccd_substeps = 0),
        ("no stabilisation", |world| world.integration_parameters.num_internal_stabilization_iterations = 0),
        ("two substeps, not four", |world| world.integration_parameters.num_solver_iterations = 2),
    ];
    for (name, set) in settings {
        let [mut few, mut many] = [&small, &large].map(landed_floor);
        set(&mut few.world);
        set(&mut many.world);
        let [few, many, usual] =
            side_by_side(8, 3, [&mut || (0..10).for_each(|_| few.tick()), &mut || many.tick(), &mut || big.tick()]);
        note(format!(
            "{name}: 10,000 take {} the usual, and {} ten ticks of 1,000",
            times(many / usual),
            times(many / few)
        ));
    }
}

/// Godot times its own first 600 ticks, fall included, so this does the same.
pub fn against_godot() {
    let scene = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/peers/godot");
    let scene = std::env::var_os("PLUMB_GODOT_SCENE").map_or(scene, Into::into);
    let folder = tempfile::tempdir().expect("a temporary folder");
    let copy = |name: &&str| std::fs::copy(scene.join(name), folder.path().join(name)).is_ok();
    if !["planet.gd", "project.godot"].iter().all(copy) {
        return note("skipped: set PLUMB_GODOT_SCENE to a folder that holds the Godot scene");
    }
    let mut godot = Command::new("godot3-server");
    godot.env("N", "1000").arg("--path").arg(folder.path()).args(["--fixed-fps", "60", "-s", "planet.gd"]);
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    for _ in 0..7 {
        let Ok(output) = godot.output() else { return note("skipped: godot3-server is not installed") };
        let output = String::from_utf8_lossy(&output.stdout);
        let cost = output.lines().find_map(|line| line.strip_prefix("us_per_tick ")?.trim().parse::<f64>().ok());
        theirs.push(cost.expect("the scene prints its cost") / 1e6);
        let mut game = Planet::with_crates(1000).game();
        ours.push(wall_seconds(|| (0..600).for_each(|_| game.tick())) / 600.0);
    }
    ratio("Godot / Plumb, 1,000 awake crates", [median(theirs), median(ours)], time, Target::AtLeast(6.0));
}

pub fn asleep() {
    let planet = Planet { can_sleep: true, ..Planet::with_crates(1000) };
    let (mut settled, mut floor) = (planet.game(), Floor::new(&planet));
    let mut ticks = 0;
    while !settled.awake().is_empty() && ticks < 3600 {
        settled.tick();
        floor.tick();
        ticks += 1;
    }
    let mut awake = after(LANDED, Planet::with_crates(1000).game());
    let [busy, hundred] = side_by_side(50, 5, [&mut || awake.tick(), &mut || (0..100).for_each(|_| settled.tick())]);
    ratio("1,000 crates awake / settled", [busy, hundred / 100.0], time, Target::AtLeast(50.0));
    let (left, bare) = (settled.awake().len(), floor.awake().len());
    note(format!("after {:.1} s, {left} are awake; in bare rapier, {bare}", f64::from(ticks) / 60.0));
}

/// Each field is a pocket of flat gravity round one crate, which overlaps its neighbours and outranks the planet's.
pub fn among_fields() {
    let planet = Planet::with_crates(1000);
    let pockets = lines(spiral(999).enumerate(), |(index, up)| {
        let sway = triple(up.any_orthonormal_vector() * 2.0);
        let path = format!("path: (keys: [(time: 0, position: (0, 0, 0)), (time: 1, position: {sway})])");
        format!(
            "(position: {}, field: (source: Direction{}, priority: 1, within: Sphere(radius: 2)), {}),",
            triple(up * (planet.radius + 0.5)),
            triple(-up),
            if index % 10 == 0 { &path } else { "" },
        )
    });
    let level = planet.level("ties: Blend,", "", &pockets).replace("source: Point,", "source: Point, range: 40,");
    let (mut many, mut one) = (after(LANDED, Game::new(&[("level.ron", level)])), after(LANDED, planet.game()));
    let costs = side_by_side(100, 10, [&mut || many.tick(), &mut || one.tick()]);
    planet.check_landed(&many.awake());
    ratio("1,000 crates among 1,000 fields, 100 moving / one field", costs, time, Target::AtMost(1.3));
    let holding: usize = many.awake().into_iter().map(|place| many.fields_holding(place)).sum();
    note(format!("a crate is in {:.1} fields on average", holding as f64 / 1000.0));
}
