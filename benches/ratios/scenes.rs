//! The levels and meshes that several benchmarks share.

use glamx::Vec3;
use plumb::bench::Game;
use std::fmt::Write;
use std::path::Path;

pub const GRAVITY: f32 = 9.81;
pub const CRATE_SIZE: f32 = 0.8;
/// By this tick, crates dropped from 2 m have landed.
pub const LANDED: usize = 120;

/// A project: each file's name and text. The first is the level.
pub type Files = Vec<(&'static str, String)>;

pub fn write_to(folder: &Path, files: &Files) {
    for (name, text) in files.iter() {
        std::fs::write(folder.join(name), text).expect("a temporary folder");
    }
}

pub fn after(ticks: usize, mut game: Game) -> Game {
    for _ in 0..ticks {
        game.tick();
    }
    game
}

pub fn triple(Vec3 { x, y, z }: Vec3) -> String {
    format!("({x}, {y}, {z})")
}

/// Directions spread evenly over a sphere.
pub fn spiral(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let y = 1.0 - 2.0 * (index as f64 + 0.5) / count as f64;
        let (ring, (sin, cos)) = ((1.0 - y * y).sqrt(), (index as f64 * 2.399963).sin_cos());
        Vec3::new((ring * cos) as f32, y as f32, (ring * sin) as f32)
    })
}

/// Crates above a planet.
pub struct Planet {
    pub radius: f32,
    pub crates: Vec<Vec3>,
    pub can_sleep: bool,
}

impl Planet {
    /// Large enough that the crates do not touch each other.
    pub fn with_crates(count: usize) -> Self {
        let radius = (count as f32).sqrt() * 0.6 + 3.0;
        Self { radius, crates: spiral(count).map(|up| up * (radius + 2.0)).collect(), can_sleep: false }
    }

    /// `settings`, `prefabs` and `entities` are added to the level's own.
    pub fn level(&self, settings: &str, prefabs: &str, entities: &str) -> String {
        let Self { radius, can_sleep, .. } = self;
        let size = triple(Vec3::splat(CRATE_SIZE));
        let crates = lines(&self.crates, |place| format!("(prefab: \"crate\", position: {}),", triple(*place)));
        format!(
            r#"Level(gravity: (0, 0, 0), {settings}
            prefabs: {{ "crate": (shape: Box(size: {size}), body: (can_sleep: {can_sleep})), {prefabs} }},
            entities: [
                (name: "planet", shape: Sphere(radius: {radius}), field: (source: Point, strength: {GRAVITY})),
                {crates} {entities}
            ])"#
        )
    }

    pub fn game(&self) -> Game {
        Game::new(&[("level.ron", self.level("", "", ""))])
    }

    /// Panics unless these are the places of all the crates, each lying on the surface.
    pub fn check_landed(&self, awake: &[Vec3]) {
        assert_eq!(awake.len(), self.crates.len(), "every crate is awake");
        let is_down = |place: &Vec3| (0.35..0.75).contains(&(place.length() - self.radius));
        assert!(awake.iter().all(is_down), "every crate lies on the planet");
    }
}

pub fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

/// A sheet of `cells` by `cells` squares, each of two triangles. `place` is given two shares, from 0 to 1.
pub fn sheet(cells: u32, place: impl Fn(f32, f32) -> Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let grid = |size: u32| (0..size).flat_map(move |row| (0..size).map(move |column| (row, column)));
    let points = grid(cells + 1).map(|(row, column)| place(column as f32 / cells as f32, row as f32 / cells as f32));
    let triangles = grid(cells).flat_map(|(row, column)| {
        let (near, far) = (row * (cells + 1) + column, (row + 1) * (cells + 1) + column);
        [[near, far, near + 1], [near + 1, far, far + 1]]
    });
    (points.collect(), triangles.collect())
}

/// The height of rolling hills whose slopes stay under 25°.
pub fn hill_height(x: f32, z: f32) -> f32 {
    (x * 0.25).sin() * (z * 0.2).cos() * 1.2 + (x * 0.9 + z * 0.7).sin() * 0.1
}

/// Hills 200 m across, about the origin.
pub fn hills(cells: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    sheet(cells, |across, along| {
        let (x, z) = (across * 200.0 - 100.0, along * 200.0 - 100.0);
        Vec3::new(x, hill_height(x, z), z)
    })
}

pub fn obj((points, triangles): &(Vec<Vec3>, Vec<[u32; 3]>)) -> String {
    let mut text = String::new();
    points.iter().try_for_each(|Vec3 { x, y, z }| writeln!(text, "v {x} {y} {z}")).expect("text can grow");
    let mut corners = triangles.iter().map(|corners| corners.map(|corner| corner + 1));
    corners.try_for_each(|[a, b, c]| writeln!(text, "f {a} {b} {c}")).expect("text can grow");
    text
}

/// The planet of the ordinary level. Its 20 crates leave a lane clear for the player.
pub fn small_planet() -> Planet {
    let crates = spiral(28).map(|up| Vec3::new(up.y, up.x, up.z)).filter(|up| up.x.abs() > 0.28).map(|up| up * 12.0);
    Planet { radius: 10.0, crates: crates.collect(), can_sleep: false }
}

/// A player, 20 awake crates, a lift, six rings to run through and three scripts, of which two have `on_tick`.
pub fn ordinary(prefabs: &str, entities: &str) -> Files {
    let rings = lines(0..6, |index| {
        let (sin, cos) = (index as f32 + 0.5).sin_cos();
        format!("(prefab: \"ring\", position: {}),", triple(Vec3::new(0.0, cos, sin) * 11.0))
    });
    let level = small_planet().level(
        "script: \"score.lua\",",
        &format!(r#""ring": (shape: Sphere(radius: 0.4), solid: false, script: "ring.lua"), {prefabs}"#),
        &format!(
            r#"(name: "hero", position: (0, 10.95, 0), character: (), player: true),
            (name: "lift", position: (14, 0, 0), shape: Box(size: (0.4, 3, 3)),
                path: (keys: [(time: 0, position: (0, 0, 0)), (time: 2, position: (4, 0, 0))])),
            (name: "drone", position: (0, 14, 0), shape: Sphere(radius: 0.3), solid: false, script: "drone.lua"),
            {rings} {entities}"#
        ),
    );
    let scripts = [
        ("score.lua", "function script:on_tick(dt) self.state.seconds = (self.state.seconds or 0) + dt end"),
        ("ring.lua", "function script:on_touch() level.state.rings = (level.state.rings or 0) + 1 end"),
        (
            "drone.lua",
            "function script:on_tick(dt)
                local goal = level.player.position:normalized() * 14
                self.position = self.position + (goal - self.position) * dt
            end",
        ),
    ];
    [("level.ron", level)].into_iter().chain(scripts.map(|(name, functions)| (name, script(functions)))).collect()
}

pub fn script(functions: &str) -> String {
    format!("local script = {{}}\n{functions}\nreturn script\n")
}

/// The level once its crates have landed, with the player running.
pub fn running(files: &Files) -> Game {
    let mut game = Game::new(files);
    game.hold_stick(0.0, 1.0);
    after(LANDED, game)
}

/// Panics unless the player of an ordinary level has been running round the planet all along.
pub fn check_running(game: &mut Game) {
    let (seconds, rings) = (game.number("level.state.seconds"), game.number("level.state.rings"));
    let laps = seconds * 6.0 / (std::f64::consts::TAU * 10.9);
    assert!((rings - laps * 6.0).abs() < 2.0 + laps * 0.1, "{rings} rings in {laps} laps");
}
