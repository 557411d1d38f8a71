//! Questions about the past, asked by pointing and typing.

use super::*;
use crate::level::Level;

/// A crate is dropped every 18 ticks, and each goes after 90.
const RAIN: &str = r#"Level(script: "rain.lua", params: { "lift": 3 },
    prefabs: { "crate": (shape: Box(size: (1, 1, 1)), script: "crate.lua") },
    entities: [(name: "box", prefab: "crate")],
)"#;

impl Bench {
    fn after_rain() -> Self {
        Self::new(RAIN, |project| {
            for _ in 0..115 {
                project.session.tick();
            }
        })
    }

    fn ask_about_row(&mut self, name: &str) {
        self.harness.hover_at(self.rect(name).center());
        self.harness.run_steps(2);
        self.click("Why?");
    }

    /// An answer comes from another thread.
    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        for _ in 0..3000 {
            self.harness.step();
            if self.shows(text) && !self.shows("Looking") {
                return self.harness.run_steps(2);
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        panic!("`{text}` never showed");
    }
}

#[test]
fn why_lists_the_changes_of_a_row_and_a_click_goes_to_one() {
    let mut bench = Bench::after_rain();
    let hash = bench.runtime().hash();
    bench.ask_about_row("count");
    bench.wait_for("5 -> 6, by the script of level");
    assert!(bench.shows("because the timer `drop` of level was set") && bench.shows("rain.lua:4"));
    assert_eq!(bench.runtime().hash(), hash);
    bench.click("tick 90");
    assert_eq!(bench.runtime().frame(), 90);
    // The track is five seconds long.
    bench.slide("Why level.state.count? along the timeline", &[0.004 + 36.0 / 300.0]);
    assert_eq!(bench.runtime().frame(), 36);

    bench.ask_about_row("lift");
    bench.wait_for("`level.params.lift` never changes: it is 3, as written");
    bench.click("Close Why level.params.lift?");
    assert!(bench.shows("5 -> 6") && !bench.shows("never changes"));
}

#[test]
fn what_has_despawned_can_be_asked_about() {
    let mut bench = Bench::after_rain();
    bench.click("Despawned");
    bench.harness.run_steps(30);
    bench.click("Why has crate #2 despawned?");
    bench.wait_for("true -> false, by the script of crate #2");
    assert!(bench.shows("tick 108") && bench.shows("because level called `spawn`"));
    bench.click("box in the outline");
    assert!(bench.shows("It has despawned."));
    bench.click("Why has box despawned?");
    bench.wait_for("true -> false, by the script of box");
}

#[test]
fn a_watch_covers_the_past_and_keeps_up_with_play() {
    let mut bench = Bench::after_rain();
    bench.tap(Key::F2);
    bench.type_in("Lua", "(level.state.count or 0) % 7 >= 2");
    bench.click("Watch");
    bench.wait_for("First true at tick 36");
    bench.game().clock.is_paused = false;
    bench.harness.run_steps(20);
    assert!(bench.shows("tick 126"));
    bench.click("First true at tick 36");
    assert_eq!(bench.runtime().frame(), 36);
    bench.type_in("Lua", "level.state.count = 1");
    bench.click("Watch");
    assert!(bench.shows("is not an expression"));
}

#[test]
fn a_saved_print_shows_what_it_would_have_printed() {
    let mut bench = Bench::after_rain();
    let (level, path) = (bench.runtime().world().level.clone(), bench.project.path("crate.lua"));
    let text = bench.project.read("crate.lua").replace("self:despawn()", "print('bye', self) self:despawn()");
    let assets = level.assets.with_changes([(path, Ok(text.as_bytes().into()))]);
    bench.game().session.submit(Entry::Reload(Level::load(&assets, level.path()).unwrap())).unwrap();
    bench.tap(Key::F2);
    bench.click("Past prints");
    bench.wait_for("bye\tbox");
    assert!(bench.shows("bye\tcrate #2") && bench.shows("crate.lua:3") && !bench.shows("do more than print"));
}
