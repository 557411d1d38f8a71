//! Margins against the arithmetic of a flat gap, and against trying every tick.

use super::*;
use crate::random::Random;
use crate::runtime::{Entry, Runtime, Snapshot};
use crate::search::{Cancel, Condition, Question, search_on_threads};
use crate::tests::Game;

/// The near deck ends at z = -6.
fn gap(metres: f32, hero: &str, far: &str) -> Game {
    let text = format!(
        r#"Level(entities: [(name: "hero", player: true, position: (0, 0.9, 0), character: ({hero})),
        (name: "near", shape: Box(size: (30, 1, 12)), position: (0, -0.5, 0)),
        (name: "far", shape: Box(size: (30, 1, 40)), position: (0, -0.5, {}), {far})])"#,
        -26.0 - metres
    );
    Game::new(&[("a.ron", &text)])
}

fn running_jump(start: Snapshot, press: u64, held: u64) -> Run {
    let jump = |is_pressed| Entry::Action("jump".into(), is_pressed);
    Run::new(start, vec![(0, Entry::Stick([0.0, 1.0])), (press, jump(true)), (press + held, jump(false))])
}

fn only_margin(run: Run, threads: usize) -> Margin {
    let (mut margins, _) = measure_all(run, &"jump".into(), threads);
    assert_eq!(margins.len(), 1);
    margins.remove(0)
}

/// A jump covers 2 × 6 × 6 / 9.81 = 7.34 m, so each metre less of gap is a sixth of a second more. The span also holds
/// the grace of 0.1 s, and up to the capsule's width and its climb over the far edge, which are 0.2 s.
#[test]
fn a_flat_gap_s_margin_is_the_time_to_run_what_the_jump_has_to_spare() {
    let margins = [5.0, 6.0, 7.0].map(|metres| {
        let margin = only_margin(running_jump(gap(metres, "", "").runtime.snapshot(), 64, 60), 2);
        let least = (7.34 - f64::from(metres)) / 6.0 + 0.1;
        assert!((least..least + 0.2).contains(&margin.seconds), "{metres} m: {margin:?}");
        assert!(margin.lands_on == "far" && margin.changes_ground && margin.band.len() as u64 == margin.ticks());
        margin
    });
    assert!(
        margins.windows(2).all(|it| it[0].latest == it[1].latest && it[1].earliest.abs_diff(it[0].earliest + 10) <= 1)
    );
}

/// The definition, with nothing shared with the code under test: every run is played from tick 0.
fn by_trying_every_tick(runtime: &mut Runtime, start: &Snapshot, press: u64, held: u64) -> Option<(u64, u64)> {
    let mut play = |press: u64| {
        runtime.branch_from(start);
        let entries = running_jump(start.clone(), press, held).entries;
        let after_tick = |frame| {
            for (_, entry) in entries.iter().filter(|(due, _)| *due == frame) {
                runtime.submit(entry.clone()).unwrap();
            }
            runtime.tick();
            let (world, hero) = (runtime.world(), runtime.world().player().unwrap());
            (world.base(hero), world.pose(hero).translation)
        };
        (0..280).map(after_tick).collect::<Vec<_>>()
    };
    let own = play(press);
    let end = (press as usize + 1..220).find(|at| own[*at].0.is_some())? + 60;
    let mut works = |press: &u64| {
        let (ground, position) = play(*press)[end];
        ground == own[end].0 && position.distance(own[end].1) <= 2.0
    };
    let earliest = (press.saturating_sub(60)..=press).rev().take_while(&mut works).last()?;
    Some((earliest, (press..=press + 60).take_while(&mut works).last()?))
}

#[test]
fn margins_are_what_trying_every_tick_gives_on_any_number_of_threads() {
    let mut measured = 0;
    for seed in 0..6 {
        let mut rng = Random(seed);
        let moving = "path: (keys: [(time: 0), (time: 1.3, position: (3, -0.5, -1))])";
        let hero = format!("jump_speed: {}, air_speed: {}", rng.between(5.5, 7.0), rng.between(6.0, 7.0));
        let mut game = gap(rng.between(3.0, 5.0), &hero, rng.pick(&["", moving]));
        let (start, press, held) = (game.runtime.snapshot(), 55 + rng.below(10) as u64, 25 + rng.below(30) as u64);
        let Some(expected) = by_trying_every_tick(&mut game.runtime, &start, press, held) else { continue };
        let [alone, shared] = [1, 3].map(|threads| only_margin(running_jump(start.clone(), press, held), threads));
        assert_eq!((alone.earliest, alone.latest), expected, "seed {seed}");
        assert_eq!(alone, shared);
        measured += 1;
    }
    assert!(measured >= 4);
}

/// A spike overhead fails only the jumps that peak under it, and halving alone would step over those.
#[test]
fn a_span_ends_at_its_first_break() {
    let text = r#"Level(entities: [(name: "hero", player: true, position: (0, 0.9, 0), character: ()),
        (shape: Box(size: (9, 1, 90)), position: (0, -0.5, 0)),
        (shape: Sphere(radius: 0.05), solid: false, position: (0, 3.55, -11), script: "spike.lua")])"#;
    let spike = "return { on_touch = function(_, other) other:respawn() end }";
    let mut game = Game::new(&[("a.ron", text), ("spike.lua", spike)]);
    let start = game.runtime.snapshot();
    let margin = only_margin(running_jump(start.clone(), 58, 60), 2);
    assert_eq!(Some((margin.earliest, margin.latest)), by_trying_every_tick(&mut game.runtime, &start, 58, 60));
    assert!(margin.latest < 80 && !margin.is_needed, "{margin:?}");
}

#[test]
fn a_press_in_the_air_is_no_jump_and_a_fall_has_no_margin() {
    let start = gap(20.0, "", "").runtime.snapshot();
    assert_eq!(measure_all(running_jump(start.clone(), 60, 60), &"jump".into(), 1), (vec![], vec![60]));
    assert_eq!(measure_all(running_jump(start, 100, 60), &"jump".into(), 1), (vec![], vec![]));
}

/// From 6 m, a margin 10 ticks narrower takes a metre more of gap.
#[test]
fn solving_for_a_platform_s_place_gives_what_arithmetic_does() {
    let game = gap(6.0, "", "");
    let run = running_jump(game.runtime.snapshot(), 55, 60);
    let jump = only_margin(run.clone(), 2);
    let solved = |property: &str, start: f64| {
        let (id, change) = game.runtime.read_setting(&format!("{property}=0").parse().unwrap()).unwrap();
        let change =
            |value| crate::level::edit::diff::Change { value: crate::level::Value::Number(value), ..change.clone() };
        let edits = |value| Some(vec![Entry::Tune(id, change(value))]);
        solve(&run, &jump, jump.seconds - 1.0 / 6.0, start, &edits, &Cancel::default())
    };
    let (z, margin) = solved("far.position.z", -32.0).unwrap();
    assert!((z + 33.0).abs() < 0.15 && margin.ticks() == jump.ticks() - 10, "{z}");
    assert!(solved("hero.character.swim_speed", 4.0).unwrap_err().hint.contains("no nearer"));
}

#[test]
fn a_route_s_tightest_jump_is_as_wide_as_its_gap_allows() {
    let tightest = |metres: f32, seed| {
        let game = gap(
            metres,
            "",
            r#"children: [(name: "star", shape: Sphere(radius: 0.5), solid: false, position: (0, 1.5, 14))]"#,
        );
        let star = game.id("far/star");
        let question = Question { goal: Some(Condition::Meets(star)), seed, ..Question::default() };
        let route = search_on_threads(&game.runtime, question, 2, &mut |_| true).unwrap().route.unwrap();
        tightest_jump(game.runtime.snapshot(), &route, star, 2, &Cancel::default()).map(|it| it.seconds)
    };
    for seed in 0..2 {
        assert!((0.45..0.75).contains(&tightest(5.0, seed).unwrap()));
        assert!(tightest(8.0, seed).unwrap() < 0.2);
    }
    assert_eq!(tightest(0.0, 0), None);
}
