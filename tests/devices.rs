//! The real game on real devices: a sound server of the test's own, and a graphics driver that fails on demand.
#![cfg(all(feature = "window", target_os = "linux"))]

#[path = "support/window.rs"]
mod window;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use window::{Process, Window, skip};

const SIZE: [usize; 2] = [320, 200];
const PLAY: [&str; 4] = ["play", "level.ron", "--size", "320x200"];
const RATE: usize = 48_000;

fn project(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

/// PulseAudio on a socket in `folder`, and a recorder of all that is played to it.
struct Recorder {
    address: String,
    file: std::path::PathBuf,
    _processes: [Process; 2],
}

impl Recorder {
    fn start(folder: &Path) -> Option<Self> {
        let (socket, file) = (folder.join("socket"), folder.join("heard.raw"));
        let address = format!("unix:{}", socket.display());
        let command = |program: &str| {
            let mut command = Command::new(program);
            command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).stderr(Stdio::null());
            command.env("HOME", folder).env("XDG_RUNTIME_DIR", folder).env("PULSE_SERVER", &address);
            command
        };
        let protocol = format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display());
        let sink = format!("module-null-sink sink_name=room rate={RATE}");
        let arguments =
            ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "-L", &sink, "-L", &protocol];
        let Ok(server) = command("pulseaudio").args(arguments).spawn().map(Process) else {
            return skip("this test needs pulseaudio");
        };
        let is_up = |_| {
            std::thread::sleep(Duration::from_millis(50));
            socket.exists()
        };
        assert!((0..1200).any(is_up), "pulseaudio did not start");
        let arguments = ["-d", "room.monitor", "--raw", "--format=float32le", "--rate=48000", "--latency-msec=20"];
        let Ok(recorder) = command("parec").args(arguments).stdout(File::create(&file).unwrap()).spawn() else {
            return skip("this test needs parec, of pulseaudio-utils");
        };
        Some(Self { address, file, _processes: [Process(recorder), server] })
    }

    fn length(&self) -> usize {
        fs::metadata(&self.file).unwrap().len() as usize / 8
    }

    fn frames(&self) -> Vec<[f32; 2]> {
        let bytes = fs::read(&self.file).unwrap();
        let samples: Vec<f32> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        samples.as_chunks().0.to_vec()
    }
}

/// How strong a pitch is in one side of some frames, as the height of its wave.
fn strength(frames: &[[f32; 2]], side: usize, hertz: f32) -> f32 {
    let of_piece = |piece: &[[f32; 2]]| {
        let phase = |at: usize| std::f32::consts::TAU * hertz * at as f32 / RATE as f32;
        let along =
            |wave: fn(f32) -> f32| piece.iter().enumerate().map(|(at, it)| it[side] * wave(phase(at))).sum::<f32>();
        2.0 * along(f32::sin).hypot(along(f32::cos)) / piece.len() as f32
    };
    frames.chunks_exact(RATE / 40).map(of_piece).fold(0.0, f32::max)
}

/// The player hangs from a ceiling and faces -Z, so its right is the world's -X. It walks past a coin there.
const COINS: &str = r#"Level(gravity: (0, 10, 0),
    prefabs: { "coin": (shape: Sphere(radius: 3), solid: false, script: "coin.lua") },
    entities: [
        (shape: Box(size: (40, 1, 40)), position: (0, 1.4, 0)),
        (player: true, character: (), rotation: (0, 0, 180)),
        (name: "right", prefab: "coin", position: (-3, 0, -4)),
    ])"#;
const COIN: &str = r#"local coin = {}
function coin:on_touch(other)
    if other.player then
        self:play_sound("coin.ogg")
        print("took " .. self.name)
        self:despawn()
        other.character.ground_speed = 0
    end
end
return coin"#;

fn coin_project() -> tempfile::TempDir {
    // A quarter of a second at 440 Hz.
    let sound = include_bytes!("fixtures/art/tone.ogg");
    project(&[("level.ron", COINS.as_bytes()), ("coin.lua", COIN.as_bytes()), ("coin.ogg", sound)])
}

#[test]
fn a_coin_is_heard_as_it_is_taken_and_on_its_own_side() {
    let (folder, room) = (coin_project(), project(&[]));
    let Some(recorder) = Recorder::start(room.path()) else { return };
    let Some(mut window) = Window::open_with(folder.path(), &PLAY, SIZE, &[("PULSE_SERVER", &recorder.address)]) else {
        return;
    };
    let opened = recorder.length();
    window.wait_until("a second of recording", |_| recorder.length() > opened + RATE);
    let walked = recorder.length();
    window.xdotool(&["keydown", "w"]);
    window.expect("took right");
    let taken = recorder.length();
    window.wait_until("the sound to end", |_| recorder.length() > taken + 2 * RATE);

    let frames = recorder.frames();
    let is_loud = |frame: &[f32; 2]| frame[1].abs() > 0.05;
    let (start, end) = (frames.iter().position(is_loud).expect("a sound"), frames.iter().rposition(is_loud).unwrap());
    let seconds = |frame: usize| (frame as f32 - taken as f32) / RATE as f32;
    assert!(start > walked && seconds(start).abs() < 0.75, "it began {} s after the coin was taken", seconds(start));
    assert!((0.2..1.0).contains(&(seconds(end) - seconds(start))), "it ended at {} s", seconds(end));
    let [left, right] = [0, 1].map(|side| strength(&frames[start..end], side, 440.0));
    assert!(right > 0.4 && right > 2.0 * left, "{left} on the left, and {right} on the right");
    assert!(strength(&frames[start..end], 1, 600.0) < 0.5 * right);
    assert!(!window.output().contains("sound device"), "{}", window.output());
}

#[test]
fn with_no_sound_device_the_game_says_so_once_and_plays_on_until_there_is_one() {
    if Path::new("/dev/snd").exists() {
        return eprintln!("skipped: this machine has a sound card");
    }
    let (folder, room) = (coin_project(), project(&[]));
    fs::write(folder.path().join("level.ron"), COINS.replace("Level(", r#"Level(music: (file: "coin.ogg"), "#))
        .unwrap();
    let address = format!("unix:{}", room.path().join("socket").display());
    let Some(mut window) = Window::open_with(folder.path(), &PLAY, SIZE, &[("PULSE_SERVER", &address)]) else { return };
    window.expect("there is no sound device");
    window.xdotool(&["keydown", "w"]);
    window.expect("took right");
    // The second time, the server has gone from under it.
    for _ in 0..2 {
        fs::remove_file(room.path().join("socket")).ok();
        let Some(recorder) = Recorder::start(room.path()) else { return };
        window.wait_until("the music", |_| recorder.frames().iter().any(|frame| frame[0] > 0.1));
    }
    assert_eq!(window.output().matches("no sound device").count(), 1);
}

/// A green wall that fills the view, and a word in red.
fn wall_project() -> Option<tempfile::TempDir> {
    let level = br##"Level(script: "word.lua", camera: (from: "eye"), entities: [
        (name: "eye"), (shape: Box(size: (90, 90, 1)), position: (0, 0, -5), color: "#00ff00")])"##;
    let script = br##"return { on_start = function() level:show("a", "MMM", { size = 4, color = "#ff0000" }) end }"##;
    let manifest =
        br#"{"file_format_version": "1.0.0", "ICD": {"library_path": "./driver.so", "api_version": "1.3.0"}}"#;
    let folder = project(&[("level.ron", level), ("word.lua", script), ("driver.json", manifest)]);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/failing_driver.c");
    let flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o", "driver.so", source, "-ldl"];
    let is_built = Command::new("cc").current_dir(folder.path()).args(flags).status().is_ok_and(|it| it.success());
    let drivers = fs::read_dir("/usr/share/vulkan/icd.d").into_iter().flatten().flatten();
    let has_mesa = drivers.into_iter().any(|file| file.file_name().to_string_lossy().starts_with("lvp_icd"));
    if is_built && has_mesa { Some(folder) } else { skip("this test needs cc and mesa-vulkan-drivers") }
}

fn on_failing_driver(folder: &Path, backends: &str) -> Option<Window> {
    let manifest = folder.join("driver.json").display().to_string();
    let variables = [("VK_ICD_FILENAMES", manifest.as_str()), ("WGPU_BACKEND", backends), ("PLUMB_MUTE", "1")];
    Window::open_with(folder, &PLAY, SIZE, &variables)
}

fn shows_word_on(window: &Window, channel: usize) -> bool {
    let share =
        |channel: usize| window.share(|it| it[channel] > 150 && it[(channel + 1) % 3].max(it[(channel + 2) % 3]) < 110);
    share(channel) > 0.3 && share(0) > 0.01
}

#[test]
fn a_lost_device_is_opened_again_or_else_the_run_ends_with_a_reason() {
    let Some(folder) = wall_project() else { return };
    let Some(mut window) = on_failing_driver(folder.path(), "vulkan") else { return };
    window.wait_until("the green wall", |window| shows_word_on(window, 1));
    fs::write(folder.path().join("lose"), "").unwrap();
    window.expect("has been opened again");
    let level = folder.path().join("level.ron");
    fs::write(&level, fs::read_to_string(&level).unwrap().replace("#00ff00", "#0000ff")).unwrap();
    window.wait_until("the blue wall", |window| shows_word_on(window, 2));

    fs::write(folder.path().join("refuse"), "").unwrap();
    fs::write(folder.path().join("lose"), "").unwrap();
    window.expect("did not come back");
    assert!(!window.output().contains("panicked"), "{}", window.output());
}

#[test]
fn when_the_first_adapter_cannot_be_opened_the_next_one_draws() {
    let Some(folder) = wall_project() else { return };
    fs::write(folder.path().join("refuse"), "").unwrap();
    let Some(mut window) = on_failing_driver(folder.path(), "vulkan,gl") else { return };
    window.wait_until("the green wall", |window| shows_word_on(window, 1));
}
