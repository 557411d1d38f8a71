//! `run --watch` and `test --watch`, against the ways in which editors save.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

/// Only a guard against a hang.
const PATIENCE: Duration = Duration::from_secs(60);
/// Longer than the slow poll, so that a reload that should not come has had its chance.
const SETTLE: Duration = Duration::from_millis(600);

const SCRIPT: &str = "local it = {}
function it:on_start() print('start ' .. self.params.n) end
function it:on_reload() print('now ' .. self.params.n) end
return it";

fn level(n: usize) -> String {
    format!("Level(script: \"../scripts/it.lua\", params: {{ \"n\": {n} }})")
}

struct Running {
    child: Child,
    lines: Receiver<String>,
    seen: Vec<String>,
}

impl Running {
    fn start(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plumb"));
        let mut child =
            command.current_dir(folder).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        forward(child.stdout.take().unwrap(), sender.clone());
        forward(child.stderr.take().unwrap(), sender);
        Self { child, lines, seen: Vec::new() }
    }

    #[track_caller]
    fn wait_for(&mut self, fragment: &str) {
        while self.seen.last().is_none_or(|line| !line.contains(fragment)) {
            let line =
                self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no `{fragment}` in {:#?}", self.seen));
            self.seen.push(line);
        }
        self.seen.push(String::new());
    }

    fn count(&mut self, fragment: &str) -> usize {
        std::thread::sleep(SETTLE);
        self.seen.extend(self.lines.try_iter());
        self.seen.iter().filter(|line| line.contains(fragment)).count()
    }
}

fn forward(stream: impl Read + Send + 'static, sender: Sender<String>) {
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Windows can refuse a rename or a removal in the instant that a poll looks at the file. Git then tries again, as this does.
#[track_caller]
fn with_retries(step: impl Fn() -> std::io::Result<()>) {
    match step() {
        Err(error) if cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32)) => {
            std::thread::sleep(Duration::from_millis(7));
            step().unwrap();
        }
        result => result.unwrap(),
    }
}

fn game(folder: &Path) -> PathBuf {
    for (name, text) in [("game/levels/a.ron", level(0)), ("game/scripts/it.lua", SCRIPT.into())] {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    folder.join("game/levels/a.ron")
}

#[test]
fn every_way_of_saving_is_one_reload_and_reading_is_none() {
    let folder = tempfile::tempdir().unwrap();
    let (root, file) = (folder.path(), game(folder.path()));
    let by_rename = |text: &str, to: &Path| {
        fs::write(root.join("temporary"), text).unwrap();
        with_retries(|| fs::rename(root.join("temporary"), to));
    };
    let in_place = |text: &str| fs::write(&file, text).unwrap();
    let through_a_backup = |text: &str| {
        with_retries(|| fs::rename(&file, file.with_extension("ron~")));
        std::thread::sleep(Duration::from_millis(20));
        fs::write(&file, text).unwrap();
        fs::remove_file(file.with_extension("ron~")).unwrap();
    };
    let in_slow_halves = |text: &str| {
        let mut open = fs::File::create(&file).unwrap();
        open.write_all(&text.as_bytes()[..20]).unwrap();
        std::thread::sleep(Duration::from_millis(400));
        open.write_all(&text.as_bytes()[20..]).unwrap();
    };
    let as_a_checkout = |text: &str| {
        with_retries(|| fs::remove_dir_all(root.join("game")));
        fs::create_dir_all(root.join("game/levels")).unwrap();
        fs::create_dir_all(root.join("game/scripts")).unwrap();
        fs::write(&file, text).unwrap();
        fs::write(root.join("game/scripts/it.lua"), SCRIPT).unwrap();
    };
    let renaming = |text: &str| by_rename(text, &file);
    #[allow(unused_mut)]
    let mut savers: Vec<&dyn Fn(&str)> =
        vec![&in_place, &renaming, &through_a_backup, &in_slow_halves, &as_a_checkout, &in_place];
    #[cfg(unix)]
    let (linking, behind_the_link) = (
        |text: &str| {
            fs::create_dir(root.join("elsewhere")).unwrap();
            fs::write(root.join("elsewhere/real.ron"), text).unwrap();
            fs::remove_file(&file).unwrap();
            std::os::unix::fs::symlink(root.join("elsewhere/real.ron"), &file).unwrap();
        },
        |text: &str| by_rename(text, &root.join("elsewhere/real.ron")),
    );
    #[cfg(unix)]
    savers.extend([&linking as &dyn Fn(&str), &behind_the_link, &in_place]);

    let mut running = Running::start(root, &["run", "game/levels/a.ron", "--watch"]);
    running.wait_for("start 0");
    for (count, save) in (1..).zip(savers) {
        save(&level(count));
        running.wait_for(&format!("now {count}"));
        fs::read(&file).unwrap();
        assert_eq!(running.count("reloaded"), count, "{:#?}", running.seen);
    }
    assert_eq!(running.count("start "), 1);
}

#[test]
fn a_level_that_is_broken_at_the_start_comes_alive() {
    let folder = tempfile::tempdir().unwrap();
    let mut running = Running::start(folder.path(), &["run", "game/levels/a.ron", "--watch"]);
    running.wait_for("no such file");
    fs::create_dir_all(folder.path().join("game/levels")).unwrap();
    fs::write(folder.path().join("game/levels/a.ron"), "Level(\n  scirpt: 1)").unwrap();
    running.wait_for("a.ron:2:3");
    fs::write(folder.path().join("game/levels/a.ron"), level(0)).unwrap();
    running.wait_for("cannot read `game/scripts/it.lua`");
    game(folder.path());
    running.wait_for("start 0");
}

#[test]
fn the_last_good_version_runs_on_and_a_failed_script_waits_for_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let (file, script) = (game(folder.path()), folder.path().join("game/scripts/it.lua"));
    let ticking =
        |body: &str| format!("return {{ on_tick = function(self) if level.tick % 10 == 0 then {body} end end }}");
    fs::write(&script, ticking("print('old ' .. self.params.n)")).unwrap();
    let mut running = Running::start(folder.path(), &["run", "game/levels/a.ron", "--watch"]);
    running.wait_for("old 0");
    fs::write(&script, "return {").unwrap();
    running.wait_for("it.lua:1");
    fs::write(&file, level(1)).unwrap();
    running.wait_for("it.lua:1");
    running.wait_for("old 0");
    fs::write(&script, ticking("error('boom ' .. self.params.n)")).unwrap();
    running.wait_for("error: boom 1");
    assert_eq!((running.count("error: boom"), running.count("old 1")), (1, 0));
    fs::write(&script, ticking("print('mended')")).unwrap();
    running.wait_for("mended");
}

#[test]
fn test_watch_reruns_only_what_a_save_affects() {
    let folder = tempfile::tempdir().unwrap();
    let file = game(folder.path());
    fs::write(
        folder.path().join("a.test.lua"),
        "test('uses it', 'game/levels/a.ron', function(t) t:equal(level.params.n, 0) end)",
    )
    .unwrap();
    fs::write(folder.path().join("b.test.lua"), "test('does not', 'Level()', function() end)").unwrap();
    let mut running = Running::start(folder.path(), &["test", "--watch"]);
    running.wait_for("2 passed, 0 failed");
    fs::write(&file, level(1)).unwrap();
    running.wait_for("0 passed, 1 failed");
    fs::write(folder.path().join("c.test.lua"), "test('is new', 'Level()', function() end)").unwrap();
    running.wait_for("1 passed, 0 failed");
    assert_eq!(running.count("does not"), 1);
}
