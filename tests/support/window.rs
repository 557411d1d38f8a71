//! Runs the real binary on an X server of its own, and works it with xdotool.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Software drawing on a busy machine is slow. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Says that a test is skipped. CI must have all that the tests need.
pub fn skip<T>(reason: &str) -> Option<T> {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    eprintln!("skipped: {reason}");
    None
}

/// Ends with its test, however that ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// An X server that keeps its pixels in `folder`, and its name. `None`, after saying so, on a machine without one.
pub fn start_display(folder: &Path, size: [usize; 2]) -> Option<(Process, String)> {
    let mut server = Command::new("Xvfb");
    server.args(["-displayfd", "1", "-noreset", "-screen", "0", &format!("{}x{}x24", size[0], size[1]), "-fbdir"]);
    let Ok(mut server) = server.arg(folder).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map(Process) else {
        return skip("this test needs Xvfb");
    };
    let mut number = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
    assert!(!number.trim().is_empty(), "Xvfb did not start");
    Some((server, format!(":{}", number.trim())))
}

pub struct Window {
    game: Process,
    _server: Process,
    pub display: String,
    /// The window's X id.
    pub id: String,
    /// Holds the screen's pixels and the game's output.
    scratch: tempfile::TempDir,
    /// How much of the output `expect` has passed.
    heard: usize,
}

impl Window {
    /// Runs `plumb` in `folder` on a screen of `size`, and gives its window the keyboard. Pass `--size` to match.
    /// `None`, after saying so, on a machine without Xvfb, xdotool or a graphics adapter.
    pub fn open(folder: &Path, arguments: &[&str], size: [usize; 2]) -> Option<Self> {
        Self::open_with(folder, arguments, size, &[("PLUMB_MUTE", "1")])
    }

    /// The same, with these environment variables. It is not muted unless they say so.
    pub fn open_with(folder: &Path, arguments: &[&str], size: [usize; 2], variables: &[(&str, &str)]) -> Option<Self> {
        if !cfg!(target_os = "linux") || Command::new("xdotool").arg("version").output().is_err() {
            return skip("this test needs X11 and xdotool");
        }
        let scratch = tempfile::tempdir().unwrap();
        let (server, display) = start_display(scratch.path(), size)?;

        let log = File::create(scratch.path().join("output")).unwrap();
        let mut game = Command::new(env!("CARGO_BIN_EXE_plumb"));
        game.current_dir(folder).args(arguments).stdout(log.try_clone().unwrap()).stderr(log);
        game.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        game.env("XDG_DATA_HOME", folder.join(".data"));
        game.envs(variables.iter().copied());
        let game = Process(game.spawn().unwrap());
        let mut window = Self { game, _server: server, display, id: String::new(), scratch, heard: 0 };
        let has_no_adapter = |window: &Self| window.output().contains("no graphics adapter");
        window.wait_until("the first frame", |window| {
            has_no_adapter(window) || window.share(|pixel| pixel != [0; 3]) > 0.0
        });
        if has_no_adapter(&window) {
            return skip("this test needs a graphics adapter");
        }
        window.id = window.xdotool(&["search", "--name", "Plumb"]).trim().into();
        window.xdotool(&["windowfocus", "--sync", &window.id]);
        Some(window)
    }

    /// Returns what it printed.
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(arguments).output().unwrap();
        assert!(output.status.success(), "xdotool {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// By xdotool's name, as in `space` or `ctrl+s`.
    pub fn tap(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    pub fn click(&self, x: usize, y: usize) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    }

    /// Sends input, and waits until a frame shows its result. F8 answers in the output, and changes nothing in the game.
    pub fn act(&mut self, input: &str) {
        self.xdotool(&input.split(' ').collect::<Vec<_>>());
        for _ in 0..3 {
            let saves = |window: &Self| window.output().matches("saved the recording").count();
            let before = saves(self);
            self.tap("F8");
            self.wait_until("a frame", |window| saves(window) > before);
        }
    }

    pub fn drag(&mut self, button: u8, [x, y]: [usize; 2], [to_x, to_y]: [usize; 2]) {
        self.act(&format!("mousemove {x} {y}"));
        self.act(&format!("mousedown {button}"));
        self.act(&format!("mousemove {to_x} {to_y}"));
        self.act(&format!("mouseup {button}"));
    }

    /// As in `STOP` or `CONT`.
    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.game.0.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }

    /// Waits for the game to end, and returns its exit status.
    pub fn end(&mut self) -> Option<i32> {
        let began = Instant::now();
        while self.game.0.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < PATIENCE, "waited for the game to end:\n{}", self.output());
            std::thread::sleep(Duration::from_millis(40));
        }
        self.game.0.wait().unwrap().code()
    }

    /// Both streams so far, together.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.scratch.path().join("output")).unwrap()).into()
    }

    /// Waits for `text` in the output, after the last that was expected, and returns the rest of its line.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        let find = |window: &Self| {
            let output = window.output();
            let start = window.heard + output[window.heard..].find(text)? + text.len();
            Some((start, output[start..].split_once('\n')?.0.to_owned()))
        };
        self.wait_until(&format!("`{text}`"), |window| find(window).is_some());
        let (start, rest) = find(self).unwrap();
        self.heard = start;
        rest
    }

    /// Fails if the game ends first.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        let began = Instant::now();
        loop {
            let ended = self.game.0.try_wait().unwrap();
            if is_done(self) {
                return;
            }
            assert!(ended.is_none() && began.elapsed() < PATIENCE, "waited for {what} ({ended:?}):\n{}", self.output());
            std::thread::sleep(Duration::from_millis(40));
        }
    }

    /// The screen's red, green and blue, row by row.
    pub fn pixels(&self) -> Vec<[u8; 3]> {
        // The file is in the xwd format: a header, a colour table, and four bytes for each pixel.
        let dump = fs::read(self.scratch.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap()) as usize;
        let (start, width, height) = (field(0) + 12 * field(19), field(4), field(5));
        dump[start..].as_chunks::<4>().0[..width * height]
            .iter()
            .map(|&[blue, green, red, _]| [red, green, blue])
            .collect()
    }

    /// The share of the screen, from 0 to 1, whose colour passes.
    pub fn share(&self, passes: impl Fn([u8; 3]) -> bool) -> f32 {
        let pixels = self.pixels();
        pixels.iter().filter(|pixel| passes(**pixel)).count() as f32 / pixels.len() as f32
    }
}
