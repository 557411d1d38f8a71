//! The real window, played with real key presses while its files are edited.
#![cfg(feature = "window")]

#[path = "support/commands.rs"]
mod commands;
#[path = "support/window.rs"]
mod window;

use std::fs;
use std::path::Path;
use std::time::Duration;
use window::Window;

const LEVEL: &str = r##"Level(
    script: "game.lua",
    actions: { "report": ["R"], "fire": ["MouseLeft"] },
    entities: [
        (name: "floor", position: (0, -0.5, 0), shape: Box(size: (4000, 1, 4000)), color: "#20d020"),
        (name: "hero", player: true, character: (), position: (0, 0.9, 0), color: "#808080"),
    ],
)"##;

const SCRIPT: &str = r#"local game = {}
function game:on_action(name, pressed)
    local at = level.player.position
    if pressed then print(name .. ": " .. at.x .. " " .. at.z .. " " .. level.tick) end
end
function game:on_tick()
    local hero = level.player
    local doing = not hero.grounded and "in the air" or hero.velocity:length() > 5 and "running"
        or hero.velocity:length() < 0.01 and "standing" or level.state.doing
    if doing ~= level.state.doing then print("now " .. doing) end
    level.state.doing = doing
end
return game
"#;

fn project(level: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.ron"), level).unwrap();
    fs::write(folder.path().join("game.lua"), SCRIPT).unwrap();
    folder
}

fn play(folder: &Path) -> Option<Window> {
    Window::open(folder, &["play", "--size", "400x240"], [400, 240])
}

/// Whether one of red, green and blue is well above the other two.
fn mostly(part: usize) -> impl Fn([u8; 3]) -> bool {
    move |pixel| (0..3).all(|other| other == part || i32::from(pixel[part]) > i32::from(pixel[other]) + 70)
}

/// The player's x and z, and the tick.
fn report(window: &mut Window) -> [f32; 3] {
    window.tap("r");
    let numbers: Vec<f32> = window.expect("report: ").split(' ').map(|number| number.parse().unwrap()).collect();
    numbers.try_into().unwrap()
}

fn run_forward(window: &mut Window) -> [f32; 3] {
    window.xdotool(&["keydown", "w"]);
    window.expect("now running");
    window.xdotool(&["keyup", "w"]);
    window.expect("now standing");
    report(window)
}

#[test]
fn keys_and_saves_take_effect_and_the_player_keeps_their_place() {
    let folder = project(LEVEL);
    let Some(mut window) = play(folder.path()) else { return };
    window.wait_until("a green floor", |window| window.share(mostly(1)) > 0.5);
    let [x, z, _] = run_forward(&mut window);
    assert!(x.abs() < 0.01 && z < -0.5, "{x} {z}");
    window.tap("space");
    window.expect("now in the air");
    window.expect("now standing");

    fs::write(folder.path().join("main.ron"), LEVEL.replace("#20d020", "#2020ff")).unwrap();
    window.expect("reloaded main.ron");
    window.wait_until("a blue floor", |window| window.share(mostly(2)) > 0.5);
    fs::write(folder.path().join("game.lua"), SCRIPT.replace("name ..", "'new ' .. name ..")).unwrap();
    window.expect("reloaded game.lua");
    assert!((report(&mut window)[1] - z).abs() < 0.01);
    assert!(window.output().contains("new report: "));

    window.tap("F5");
    window.expect("now standing");
    assert_eq!(report(&mut window)[1], 0.0);
}

#[test]
fn a_click_captures_the_mouse_and_escape_frees_it() {
    let folder = project(LEVEL);
    let Some(mut window) = play(folder.path()) else { return };
    window.click(200, 120);
    window.wait_until("a click that reaches the game", |window| {
        window.xdotool(&["click", "1"]);
        window.output().contains("fire: ")
    });
    window.xdotool(&["mousemove_relative", "150", "0"]);
    let [x, z, _] = run_forward(&mut window);
    // 150 counts, at 0.14° each.
    assert!((x.atan2(-z).to_degrees() - 21.0).abs() < 1.0, "the mouse should have turned the player right: {x} {z}");

    window.tap("Escape");
    // The second of these comes after a frame that has seen the Escape.
    for _ in 0..2 {
        _ = report(&mut window);
    }
    window.xdotool(&["mousemove_relative", "--", "-150", "0"]);
    let [further_x, further_z, _] = run_forward(&mut window);
    assert!((further_x / further_z - x / z).abs() < 0.01);
}

#[test]
fn errors_show_over_the_game_until_they_are_mended() {
    let broken = LEVEL.replace("player:", "plyer:");
    let folder = project(&broken);
    let Some(mut window) = play(folder.path()) else { return };
    let shows_error = |window: &Window| window.share(mostly(0)) > 0.005;
    window.expect("main.ron:6:");
    window.wait_until("the error", shows_error);

    for (file, bad, good, place) in [
        ("main.ron", broken, LEVEL, "main.ron:6:"),
        ("game.lua", SCRIPT.replace("hero.grounded", "hero.gronded"), SCRIPT, "game.lua:8:"),
    ] {
        fs::write(folder.path().join(file), good).unwrap();
        window.wait_until("the game alone", |window| window.share(mostly(1)) > 0.5 && !shows_error(window));
        fs::write(folder.path().join(file), bad).unwrap();
        window.expect(place);
        window.wait_until("the error and the game", |window| window.share(mostly(1)) > 0.05 && shows_error(window));
        fs::write(folder.path().join(file), good).unwrap();
        window.wait_until("the error to go", |window| !shows_error(window));
    }
    assert!(run_forward(&mut window)[1] < -0.5);
}

#[test]
fn resizing_hiding_losing_focus_and_stalling_are_harmless() {
    let folder = project(LEVEL);
    let Some(mut window) = play(folder.path()) else { return };
    let id = window.id.clone();
    for (width, height, lit) in [("1", "1", 0.0), ("200", "240", 0.5), ("400", "240", 1.0)] {
        window.xdotool(&["windowsize", "--sync", &id, width, height]);
        window.wait_until("the new size", |window| (window.share(|pixel| pixel != [0; 3]) - lit).abs() < 0.02);
        window.xdotool(&["windowfocus", "--sync", &id]);
        report(&mut window);
    }

    // Hiding the window takes its focus, so it never hears this key come up.
    window.xdotool(&["keydown", "w"]);
    window.expect("now running");
    window.xdotool(&["windowunmap", "--sync", &id]);
    window.expect("now standing");
    fs::write(folder.path().join("main.ron"), LEVEL.replace("#20d020", "#2020ff")).unwrap();
    window.expect("reloaded main.ron");
    window.xdotool(&["keyup", "w", "windowmap", "--sync", &id, "windowfocus", "--sync", &id]);
    window.wait_until("the picture to come back", |window| window.share(mostly(2)) > 0.5);

    let (began, before) = (std::time::Instant::now(), report(&mut window)[2]);
    window.signal("STOP");
    std::thread::sleep(Duration::from_secs(3));
    window.signal("CONT");
    report(&mut window);
    let played = (report(&mut window)[2] - before) / 60.0;
    assert!(played < began.elapsed().as_secs_f32() - 2.0, "the stall was raced through");
    assert!(!window.output().contains("warning"), "{}", window.output());
}

#[test]
fn shaders_reload_in_a_checkout() {
    let folder = project(LEVEL);
    let (shaders, own) = (folder.path().join("shaders"), Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"));
    fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    fs::create_dir(&shaders).unwrap();
    for file in fs::read_dir(own).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), shaders.join(file.file_name())).unwrap();
    }
    let Some(mut window) = play(folder.path()) else { return };
    let good = fs::read_to_string(shaders.join("sky.wgsl")).unwrap();
    fs::write(shaders.join("sky.wgsl"), format!("\n\nconst oops = ;\n{good}")).unwrap();
    window.expect("shaders/sky.wgsl:3:14");
    window.wait_until("the error", |window| window.share(mostly(0)) > 0.005);
    fs::write(shaders.join("sky.wgsl"), good + "\n").unwrap();
    window.expect("reloaded the shaders");
    window.wait_until("the error to go", |window| window.share(mostly(0)) < 0.005);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_points_to_run_and_test() {
    let folder = project(LEVEL);
    for (arguments, message) in [
        (&["play"][..], "`plumb run LEVEL` and `plumb test`"),
        (&[], "no display"),
        (&["play", "mian.ron"], "`main.ron`?"),
    ] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_plumb"));
        command.current_dir(folder.path()).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let output = command.output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && said.contains(message), "{said}");
    }
}

const SAVING: &str = r#"local game = {}
function game:on_start()
    self.saved.launches = (self.saved.launches or 0) + 1
    print("launch " .. self.saved.launches)
end
function game:on_action(name, pressed)
    if not pressed then return end
    print(name .. " at launch " .. self.saved.launches)
    if name == "report" then self:menu("it", { "Stay", "Quit" }, { size = 4, at = "top", color = "\035ff0000" }) end
end
function game:on_menu(_, item)
    print("chose " .. item)
    if item == "Quit" then self:quit() end
end
return game
"#;

/// The file of saved progress, which the test's commands and windows share.
fn progress_file(folder: &Path) -> std::path::PathBuf {
    commands::expect(folder, &["saved", "--path"], 0, "progress.json").trim().into()
}

#[test]
fn an_interrupt_ends_it_with_the_recording_and_the_progress_whole() {
    let folder = project(LEVEL);
    fs::write(folder.path().join("game.lua"), SAVING.replace("return game", TICKING)).unwrap();
    for (launch, signal) in [(1, "INT"), (2, "TERM")] {
        let arguments = ["play", "--size", "400x240", "--record", "run.replay"];
        let Some(mut window) = Window::open(folder.path(), &arguments, [400, 240]) else { return };
        window.tap("space");
        window.expect(&format!("jump at launch {launch}"));
        window.signal(signal);
        assert_eq!(window.end(), Some(0));
        let last = window.output().rsplit_once("tick ").unwrap().1.trim().to_owned();
        commands::expect(folder.path(), &["saved"], 0, &format!("launches = {launch}, tick = {last} "));

        // Where nothing is saved, it replays to the same last tick, and writes nothing.
        let (file, away) = (progress_file(folder.path()), folder.path().join("away"));
        fs::rename(&file, &away).unwrap();
        let said = commands::expect(folder.path(), &["run", "--replay", "run.replay"], 0, "the replay matches");
        assert!(said.contains(&format!("launch {launch}")) && said.contains(&format!("ran to tick {last} ")), "{said}");
        assert!(!file.exists());
        fs::rename(away, file).unwrap();
    }
}

const TICKING: &str = "function game:on_tick() self.saved.tick = self.tick print('tick ' .. self.tick) end return game";

#[test]
#[cfg(target_os = "linux")]
fn menus_answer_the_mouse_and_progress_can_be_edited_as_it_runs() {
    let folder = project(&LEVEL.replace(r#""fire": ["MouseLeft"]"#, r#""zoom": ["WheelUp"]"#));
    fs::write(folder.path().join("game.lua"), SAVING).unwrap();
    let file = progress_file(folder.path());
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "{ torn").unwrap();
    let arguments = ["play", "--size", "400x240", "--record", "run.replay"];
    let Some(mut window) = Window::open(folder.path(), &arguments, [400, 240]) else { return };
    window.expect("progress.damaged-1.json");
    window.wait_until("a new file", |_| fs::read_to_string(&file).is_ok_and(|it| it.contains("launches")));
    fs::write(&file, r#"{ "version": 1, "saved": { "launches": 40 } }"#).unwrap();
    window.expect("took up a change");

    window.click(200, 200);
    window.wait_until("the wheel to reach the game", |window| {
        window.xdotool(&["click", "4"]);
        window.output().contains("zoom at launch 40")
    });
    window.tap("r");
    let red_row = |window: &Window| window.pixels().iter().position(|it| *it == [255, 0, 0]).map(|at| at / 400);
    window.wait_until("the menu", |window| red_row(window).is_some());
    let first = red_row(&window).unwrap();
    window.xdotool(&["mousemove", "200", &(first + 80).to_string(), "mousemove", "200", &(first + 75).to_string()]);
    window.wait_until("the second item to light", |window| red_row(window).is_some_and(|row| row > first + 30));
    window.xdotool(&["click", "1"]);
    window.expect("chose Quit");
    assert_eq!(window.end(), Some(0));
    commands::expect(folder.path(), &["run", "--replay", "run.replay"], 0, "chose Quit");
    commands::expect(folder.path(), &["saved", "--clear"], 0, "progress.cleared-1.json");
    commands::expect(folder.path(), &["saved"], 0, "nothing is saved");
}

#[test]
fn the_console_pastes_from_the_system_s_clipboard() {
    let folder = project(LEVEL);
    if std::process::Command::new("xclip").arg("-version").output().is_err() {
        return window::skip("this test needs xclip").unwrap_or(());
    }
    let Some(mut window) = play(folder.path()) else { return };
    fs::write(folder.path().join("copied"), "print('pasted ' .. 6 * 7)").unwrap();
    // It serves the clipboard until its display ends.
    let mut xclip = std::process::Command::new("xclip");
    xclip.current_dir(folder.path()).env("DISPLAY", &window.display).args(["-selection", "clipboard", "copied"]);
    assert!(xclip.stderr(std::process::Stdio::null()).status().unwrap().success());
    window.tap("F2");
    window.wait_until("the pasted line to run", |window| {
        window.xdotool(&["key", "ctrl+a", "ctrl+v", "Return"]);
        window.output().contains("pasted 42")
    });
}
