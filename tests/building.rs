//! Levels built in the real window with only the mouse and the keys: the tutorial's, some rooms, and a mission.
#![cfg(feature = "window")]

#[path = "support/commands.rs"]
mod commands;
#[path = "support/window.rs"]
mod window;

use commands::{expect, project};
use glamx::Vec3;
use window::Window;

const SIZE: [usize; 2] = [1280, 720];

const TEST: &str = r#"
test("it is what was built", "hop.ron", function(t)
    local planet, moon, lift = level:find("planet"), level:find("moon"), level:find("lift")
    t:equal(moon.shape.radius, 4)
    t:equal(#level:tagged("coin"), 3)
    for _, coin in ipairs(level:tagged("coin")) do
        local offset = coin.position - moon.position
        t:near(offset:length(), 4 + 0.55 + 0.32 + 0.12, 0.001)
        assert(offset:dot(moon.position - planet.position) > 0, "it is on the far side")
    end
    local start, swerve = lift.position, 0
    t:during(4, function() swerve = math.max(swerve, (lift.position - start):cross(lift.up):length()) end)
    assert(swerve > 2, "the path is bent")
end)

test("every coin can be had", "hop.ron", function(t)
    for _, coin in ipairs(level:tagged("coin")) do t:reach(coin) end
end)

test("but not without the lift", "hop.ron", function(t)
    t:cannot_reach(level:find("moon"), { avoid = level:find("lift"), ticks = 100000 })
end)
"#;

/// Sends input, and waits for the camera to come to rest.
fn look(window: &mut Window, input: &str) {
    // Clear of the panels and the toasts.
    let view = |window: &Window| {
        window.pixels().chunks(SIZE[0]).take(300).skip(40).flat_map(|row| row[190..920].to_vec()).collect::<Vec<_>>()
    };
    window.act(input);
    let mut before = Vec::new();
    while std::mem::replace(&mut before, view(window)) != before {
        window.act("sleep 0.2");
    }
}

/// Types into the box that the input opens, and waits for the edit.
fn answer(window: &mut Window, input: &str, text: &str, edit: &str) {
    window.act(input);
    window.act(&format!("type {text}"));
    look(window, "key Return");
    window.expect(edit);
}

fn add(window: &mut Window, thing: &str, [x, y]: [usize; 2]) {
    window.act(&format!("mousemove {x} {y}"));
    answer(window, "key ctrl+a", thing, &format!("added {thing}"));
}

#[test]
fn two_planets_a_bent_lift_and_coins_are_built_saved_and_played() {
    let folder = project(&[("hop.ron", "Level()\n"), ("hop.test.lua", TEST)]);
    let Some(mut window) = Window::open(folder.path(), &["play", "hop.ron", "--size", "1280x720"], SIZE) else {
        return;
    };
    let window = &mut window;
    window.act("key p");
    add(window, "planet", [560, 360]);
    add(window, "player", [560, 230]);
    window.act("mousemove 560 400");
    look(window, "click --repeat 2 5");

    add(window, "planet", [800, 170]);
    answer(window, "key ctrl+r", "moon", "renamed planet 2 to moon");
    window.act("key r mousemove 905 171");
    answer(window, "click 1", "4", "moon.shape.radius=4");

    window.act("key q");
    add(window, "lift", [615, 315]);
    look(window, "key f");
    window.drag(1, [535, 325], [660, 320]);
    window.expect("lift.path.keys.2.position");

    // The moon's row in the outline.
    window.act("mousemove 45 93");
    window.act("click 1");
    look(window, "mousemove 560 340 key f");
    window.drag(2, [300, 200], [300, 480]);
    add(window, "coin", [520, 320]);
    window.drag(1, [520, 318], [500, 400]);
    window.expect("moved coin");
    for _ in 0..2 {
        window.act("key ctrl+d");
        window.expect("duplicated coin");
    }
    window.tap("ctrl+s");
    window.expect("saved hop.ron");

    let text = std::fs::read_to_string(folder.path().join("hop.ron")).unwrap();
    assert_eq!(
        text.lines().filter(|line| line.trim().starts_with(r#"(prefab: "coin", on: "moon", "#)).count(),
        3,
        "{text}"
    );
    expect(folder.path(), &["check"], 0, "0 errors, 0 warnings");
    expect(folder.path(), &["test", "--verify"], 0, "3 passed");
}

/// Where points of the world are in the window, for a camera with the usual field of view.
fn seen_from(eye: Vec3, target: Vec3) -> impl Fn(f32, f32, f32) -> [usize; 2] {
    // Of the room that the panels leave.
    const MIDDLE: [f32; 2] = [555.0, 344.0];
    let forward = (target - eye).normalize();
    let right = forward.cross(Vec3::Y).normalize();
    move |x, y, z| {
        let offset = Vec3::new(x, y, z) - eye;
        let scale = SIZE[1] as f32 / 2.0 / 30f32.to_radians().tan() / offset.dot(forward);
        [MIDDLE[0] + offset.dot(right) * scale, MIDDLE[1] - offset.dot(right.cross(forward)) * scale]
            .map(|part| part.round() as usize)
    }
}

fn click(window: &mut Window, [x, y]: [usize; 2]) {
    window.act(&format!("mousemove {x} {y}"));
    window.act("click 1");
}

/// Paused, with Snap on.
fn open_to_build(folder: &std::path::Path, level: &str) -> Option<Window> {
    let mut window = Window::open(folder, &["play", level, "--size", "1280x720"], SIZE)?;
    look(&mut window, "key p");
    click(&mut window, [710, 18]);
    Some(window)
}

const YARD: &str = r#"Level(camera: (from: "eye", look_at: "floor"), entities: [
    (name: "eye", position: (14, 30, 30)),
    (name: "floor", shape: Box(size: (60, 1, 60))),
])
"#;

const YARD_TEST: &str = r#"
test("through the doorway, up the stairs, out again and through the planet", "yard.ron", function(t)
    local hero, balcony, planet, tunnel = level.player, level:find("balcony"), level:find("planet"), level:find("tunnel")
    t:equal(balcony.shape.size, vec(6, 2, 5))
    t:reach(function() return hero.base == level:find("stairs") end)
    t:reach(function() return hero.base == balcony end)
    for _, along in ipairs({ 4, 0, -4 }) do
        t:reach(function() return (hero.position - planet.position - tunnel.up * along):length() < 1.4 end)
    end
end)

test("the rooms are shut but for their doorways", "yard.ron", function(t)
    level:find("doorway"):despawn()
    level:find("doorway 3"):despawn()
    t:cannot_reach(level:find("balcony"))
end)
"#;

#[test]
fn two_rooms_a_balcony_and_a_tunnel_are_built_with_no_number_typed() {
    let folder = project(&[("yard.ron", YARD), ("yard.test.lua", YARD_TEST)]);
    let Some(window) = &mut open_to_build(folder.path(), "yard.ron") else { return };
    let at = seen_from(Vec3::new(14.0, 30.0, 30.0), Vec3::ZERO);
    add(window, "room", at(-6.5, 0.5, 6.0));
    add(window, "room", at(6.5, 0.5, 6.0));
    add(window, "player", at(-8.0, 0.55, 9.0));
    add(window, "doorway", at(0.5, 1.5, 8.0));
    add(window, "doorway", at(-6.5, 1.5, 0.0));

    add(window, "box", at(10.0, 0.55, 4.0));
    window.act("key r");
    window.drag(1, at(10.0, 1.55, 3.0), at(10.0, 1.55, 0.0));
    window.drag(1, at(9.0, 1.55, 2.5), at(5.0, 1.55, 2.5));
    answer(window, "key ctrl+r", "balcony", "to balcony");
    add(window, "stairs", at(10.0, 0.55, 7.0));

    add(window, "planet", at(-4.0, 0.5, -12.0));
    add(window, "tunnel", at(-4.0, 10.5, -6.0));
    window.tap("ctrl+s");
    window.expect("saved yard.ron");
    window.signal("STOP");
    expect(folder.path(), &["check"], 0, "0 errors, 0 warnings");
    expect(folder.path(), &["test", "--verify"], 0, "2 passed");
}

const HALL: &str = r##"Level(
    camera: (distance: 22, pitch: 50),
    entities: [
        (name: "floor", position: (0, -0.5, 0), shape: Box(size: (3, 1, 60))),
        (name: "wall", position: (-2, 3, 0), shape: Box(size: (1, 6, 60)), color: "#ff00ff"),
        (name: "hero", on: "floor", position: (0, 0.5, 0), player: true, character: ()),
    ],
)
"##;

const MISSION: &str = r##"Level(
    camera: (distance: 22, pitch: 50),
    include: ["kit/kit.ron"],
    entities: [
        (name: "floor", position: (0, -0.5, 0), shape: Box(size: (3, 1, 60))),
        (name: "wall", position: (-2, 3, 0), shape: Box(size: (1, 6, 60)), color: "#ff00ff"),
        (name: "hero", on: "floor", position: (0, 0.5, 0), player: true, character: ()),
        (prefab: "exit", on: "floor", position: (0, 0.5, -20)),
        (prefab: "camera_zone", on: "floor", position: (0, 0.5, -18)),
        (prefab: "coin", on: "floor", position: (0, 0.5, -11)),
        (prefab: "coin", on: "floor", position: (0, 0.5, -9.5)),
        (prefab: "coin", on: "floor", position: (0, 0.5, -8)),
        (prefab: "door", name: "door", on: "floor", position: (0, 0.5, -6)),
        (prefab: "plate", on: "floor", position: (0, 0.5, -2.5), switch: (sets: { "door.lift": 3 }, hold: None)),
    ],
)
"##;

#[test]
fn a_mission_is_wired_with_no_code_and_played_to_its_end() {
    let folder = project(&[("hall.ron", HALL)]);
    let Some(window) = &mut open_to_build(folder.path(), "hall.ron") else { return };
    // The camera aims 1 m above the player's middle.
    let (target, pitch) = (Vec3::Y * 1.91, 50f32.to_radians());
    let at = seen_from(target + Vec3::new(0.0, pitch.sin(), pitch.cos()) * 22.0, target);
    let pieces = [("exit", -20.0), ("camera_zone", -18.0), ("coin", -11.0), ("coin", -9.5), ("coin", -8.0)];
    for (piece, z) in pieces.into_iter().chain([("door", -6.0), ("plate", -2.5)]) {
        add(window, piece, at(0.0, 0.0, z));
    }
    window.act("key shift+r");
    window.drag(1, at(0.0, 1.0, -5.8), at(0.0, 4.0, -5.8));
    window.expect("recorded in plate");
    window.act("key Escape");
    // "Stays on", in the inspector.
    click(window, [1215, 94]);
    window.tap("ctrl+s");
    window.expect("saved hall.ron");
    assert_eq!(std::fs::read_to_string(folder.path().join("hall.ron")).unwrap(), MISSION);

    window.act("key p");
    window.act("keydown w");
    let is_wall = |[red, green, blue]: [u8; 3]| red.min(blue) > green.saturating_mul(2).max(80);
    // The wall is on the player's left, so only the side view has it on the right.
    window.wait_until("the side view", |window| is_wall(window.pixels()[200 * SIZE[0] + 1100]));
    window.act("keyup w keydown d");
    window.wait_until("the exit's words", |window| window.share(|pixel| pixel == [0xff, 0xd3, 0x4d]) > 0.001);
    window.act("keyup d key F2");
    window.act("type print(level.state.won,level.state.coins)");
    window.tap("Return");
    assert_eq!(window.expect("true").trim(), "3");
    expect(folder.path(), &["check", "hall.ron"], 0, "0 errors, 0 warnings");
}
