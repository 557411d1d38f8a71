//! Margins on the trail and the timeline, solving for one, and the map of F10.

use super::*;
use crate::search::margins::Margin;

impl Bench {
    /// Runs frames until work on other threads has made something true.
    fn wait_until(&mut self, what: &str, is_true: impl Fn(&Self) -> bool) {
        for _ in 0..6000 {
            self.harness.step();
            if is_true(self) {
                return self.harness.run_steps(3);
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        panic!("{what} never came");
    }

    fn panels(&self) -> &super::super::Panels {
        self.harness.state().panels.as_ref().unwrap()
    }

    fn margin(&mut self) -> Margin {
        self.wait_until("a margin", |it| it.panels().margins.progress(&it.harness.state().session)[1]);
        self.panels().margins.shown.values().next().expect("a band is shown").clone()
    }

    /// Before a jump of 2 × 6 × 6 / 9 = 8 m over a gap of 6 m.
    fn before_a_jump() -> Self {
        let mut bench = Self::new(&GAP.replace("strength: 20", "strength: 9"), Project::jump);
        bench.game().session.seek(5);
        bench.wait_until("the timeline's mark", |it| !it.panels().margins.marks.is_empty());
        bench
    }
}

#[test]
fn a_band_follows_gravity_and_a_platform_with_the_old_figure_beside_it() {
    let mut bench = Bench::before_a_jump();
    let old = bench.margin();
    assert!(bench.shows(&format!("{} ms", old.milliseconds())) && bench.panels().margins.marks[0].frame == 42);
    let length = old.band[0][0].then.distance(old.band[old.band.len() - 1][0].then);
    assert!((f64::from(length) - old.seconds * 6.0).abs() < 0.3, "the band is {length} m long");

    // The jump is 0.8 m shorter, which is 8 ticks of running.
    bench.click("Inspect moon");
    bench.enter("field.strength", "10");
    let new = bench.margin();
    assert!(
        new.ticks().abs_diff(old.ticks() - 8) <= 1,
        "{} ticks under {}",
        new.ticks(),
        bench.value("moon.field.strength")
    );
    assert!(bench.shows(&format!("{} → {} ms", old.milliseconds(), new.milliseconds())));

    bench.enter("Search", "far");
    bench.enter("position.z", "-20.5");
    assert_eq!(bench.margin().ticks(), new.ticks() - 5);
    // The press is at tick 42, and only a later one now gets there.
    bench.enter("position.z", "-22");
    assert!(bench.margin().earliest > 42 && bench.shows("your press misses"));
}

#[test]
fn a_number_is_solved_for_a_margin_as_one_edit() {
    let mut bench = Bench::before_a_jump();
    let old = bench.margin();
    bench.click("Inspect moon");
    bench.harness.query_all_by_label("strength").last().unwrap().click_secondary();
    bench.harness.run_steps(3);
    bench.click("Solve for a jump's margin…");
    bench.click("Solve");
    bench.wait_until("the edit", |it| it.shows("1 unsaved"));
    assert_eq!(bench.margin().milliseconds(), 200);
    let shorter = (old.seconds - 0.2) * 6.0;
    let strength: f64 = bench.value("moon.field.strength").parse().unwrap();
    assert!((72.0 / strength - (8.0 - shorter)).abs() < 0.25, "{strength}");
    bench.click("Undo");
    assert_eq!((bench.value("moon.field.strength"), bench.margin().ticks()), ("9".into(), old.ticks()));
}

#[test]
fn f10_gives_the_tightest_jump_and_its_labels_cover_nothing() {
    let coins = r#"(shape: Sphere(radius: 0.3), solid: false, script: "gem.lua", position: (0, -3, -45),
        copies: Line(count: 4, to: (0.3, -3, -45))),
        (name: "gem", shape: Sphere(radius: 0.3), solid: false, script: "gem.lua", position: (0, 1, -18)), (name: "hero""#;
    let level = GAP.replace("strength: 20", "strength: 9").replace("(name: \"hero\"", coins);
    let project = Project::new(GAP);
    std::fs::write(project.path("gem.lua"), "return { on_touch = function(self) self:despawn() end }").unwrap();
    std::fs::write(project.path("level.ron"), level).unwrap();
    let session = Session::open(disk(), &project.path("level.ron"), Vec::new());
    let mut bench = Bench::of(project, session, None);
    bench.harness.run_steps(2);
    bench.tap(Key::F10);
    bench.wait_until("a route", |it| it.shows(" ms, to gem"));
    let labels: Vec<_> = bench.harness.query_all_by_label_contains("▶ ").map(|node| node.rect()).collect();
    assert!(labels.len() >= 9, "{labels:?}");
    for (index, label) in labels.iter().enumerate() {
        assert!(labels[..index].iter().all(|other| !other.shrink(0.5).intersects(*label)), "{labels:?}");
    }
}
