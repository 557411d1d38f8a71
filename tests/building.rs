//! The tutorial's level, built from nothing in the real window with only the mouse and the keys.
#![cfg(feature = "window")]

#[path = "support/commands.rs"]
mod commands;
#[path = "support/window.rs"]
mod window;

use commands::{expect, project};
use window::Window;

const SIZE: [usize; 2] = [1280, 720];

const TEST: &str = r#"
test("it is what was built", "hop.ron", function(t)
    local planet, moon, lift = level:find("planet"), level:find("moon"), level:find("lift")
    t:equal(moon.shape.radius, 4)
    t:equal(#level:tagged("coin"), 3)
    for _, coin in ipairs(level:tagged("coin")) do
        local offset = coin.position - moon.position
        t:near(offset:length(), 4 + 0.6 + 0.35, 0.001)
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
    t:cannot_reach(level:find("moon"), { avoid = level:find("lift"), ticks = 20000 })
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
        text.lines().filter(|line| line.starts_with(r#"    (tags: ["coin"], on: "moon", "#)).count(),
        3,
        "{text}"
    );
    expect(folder.path(), &["check"], 0, "0 errors, 0 warnings");
    expect(folder.path(), &["test", "--verify"], 0, "3 passed");
}
