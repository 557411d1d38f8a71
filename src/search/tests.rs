//! Searches of small levels whose answers follow from their geometry. A default jump rises 1.83 m and covers 7.3 m.

use super::*;
use crate::geometry::Vec3;
use crate::tests::Game;

const HERO: &str = r#"(name: "hero", player: true, character: (), position: (0, 0.9, 0))"#;
const COIN: &str = "local coin = {} function coin:on_touch() self:despawn() end return coin";

fn level(entities: &str, script: &str) -> Game {
    let text = format!(
        r#"Level(prefabs: {{ "coin": (tags: ["coin"], shape: Sphere(radius: 0.4), solid: false, script: "coin.lua") }},
        entities: [{HERO}, {entities}])"#
    );
    Game::new(&[("a.ron", &text), ("coin.lua", COIN), ("it.lua", script)])
}

fn explore(game: &Game, question: Question, threads: usize) -> Report {
    search_on_threads(&game.runtime, question, threads, &mut |_| true).unwrap()
}

fn to(game: &Game, goal: &str, ticks: u64) -> Question {
    Question { goal: Some(Condition::Meets(game.id(goal))), ticks, ..Question::default() }
}

fn survey(game: &Game, ticks: u64) -> Report {
    let wanted = game.runtime.world().tagged("coin").to_vec();
    explore(game, Question { is_survey: true, wanted, ticks, ..Question::default() }, 1)
}

/// A closed room with a floor from z = 3 to z = -5, and beyond it a pit of some depth.
fn room_with_pit(depth: f32) -> String {
    format!(
        "(shape: Box(size: (6, 20, 12)), hollow: true, position: (0, {}, -3)),
        (shape: Box(size: (6, {depth}, 8)), position: (0, {}, -1))",
        10.0 - depth,
        -depth / 2.0
    )
}

#[test]
fn a_pit_is_a_trap_when_it_is_deeper_than_a_jump() {
    let deep = survey(&level(&room_with_pit(4.0), ""), 25_000);
    let [Finding { kind: Kind::Trap(_), spot, route }] = &deep.findings[..] else { panic!("{:?}", deep.findings) };
    assert!((spot.then.y + 3.1).abs() < 0.05 && spot.then.z < -5.0, "{spot:?}");
    let mut game = level(&room_with_pit(4.0), "");
    route.play(&mut game.runtime);
    assert_eq!(game.position("hero"), spot.then);
    assert_eq!(survey(&level(&room_with_pit(1.2), ""), 25_000).findings, []);
}

#[test]
fn a_hole_is_an_escape_unless_it_is_covered_or_something_brings_the_player_back() {
    let walls = "(shape: Box(size: (1, 9, 14)), position: (-3.5, 3, -3)), (shape: Box(size: (1, 9, 14)), position: (3.5, 3, -3)),
        (shape: Box(size: (8, 9, 1)), position: (0, 3, 3.5)), (shape: Box(size: (8, 9, 1)), position: (0, 3, -9.5))";
    let floor = |length: f32| {
        format!("{walls}, (shape: Box(size: (6, 1, {length})), position: (0, -0.5, {}))", 3.0 - length / 2.0)
    };
    let holed = survey(&level(&floor(9.0), ""), 15_000);
    let [Finding { kind: Kind::Escape, spot, .. }] = &holed.findings[..] else { panic!("{:?}", holed.findings) };
    assert!(spot.then.z < -0.5 && (spot.then.y - 0.9).abs() < 0.4, "{spot:?}");
    assert_eq!(survey(&level(&floor(12.0), ""), 15_000).findings, []);
    let rescue = "local it = {} function it:on_tick() if level.player.position.y < -200 then level.player:respawn() end end return it";
    assert_eq!(survey(&level(&format!("{}, (script: \"it.lua\")", floor(9.0)), rescue), 15_000).findings, []);
}

/// The head reaches 1.8 + 1.83 m, and the coin's underside is 0.4 m below its centre.
#[test]
fn a_coin_is_unreached_when_it_is_higher_than_a_jumper_s_head() {
    let coins = r#"(prefab: "coin", name: "low", position: (1, 3.8, -2)), (prefab: "coin", name: "high", position: (-1, 4.4, -2))"#;
    let game = level(&format!("{}, {coins}", room_with_pit(0.2)), "");
    let report = survey(&game, 15_000);
    assert_eq!(report.unreached.iter().map(|(id, ..)| *id).collect::<Vec<_>>(), [game.id("high")]);
}

/// Running at 6 m/s round a ball of 2 m takes 18 m/s², so any jump is an orbit, and the column outdoes gravity.
#[test]
fn an_orbit_or_an_updraught_that_can_be_steered_out_of_is_no_escape() {
    let ball = "(shape: Sphere(radius: 2), position: (0, -2, 0), field: (source: Surface, priority: 1))";
    let column = "(shape: Box(size: (16, 40, 16)), hollow: true, position: (0, 20, 0)),
        (position: (4, 4, 0), field: (source: Direction(0, 1, 0), strength: 20, additive: true, within: Box(size: (4, 8, 4))))";
    for entities in [ball, column] {
        assert_eq!(survey(&level(entities, ""), 40_000).findings, []);
    }
}

fn gap(metres: f32) -> Game {
    let deck =
        |name: &str, z: f32| format!("(name: \"{name}\", shape: Box(size: (6, 1, 10)), position: (0, -0.5, {z}))");
    level(&format!("{}, {}", deck("near", 0.0), deck("far", -10.0 - metres)), "")
}

/// The capsule's width and the jump's grace add at most 1.4 m to a jump, and a fall to the deck's side under 2 m.
#[test]
fn it_crosses_a_gap_that_takes_a_late_jump_and_not_one_that_no_jump_could() {
    let mut game = gap(8.3);
    explore(&game, to(&game, "far", 50_000), 1).route.unwrap().play(&mut game.runtime);
    assert!(game.position("hero").z < -12.5);
    let game = gap(12.0);
    let report = explore(&game, to(&game, "far", 10_000), 1);
    assert!(report.route.is_none() && report.closest.unwrap().distance < 12.0 - 7.3);
}

#[test]
fn any_number_of_threads_gives_one_answer_and_another_seed_another() {
    let game = gap(7.5);
    let answer = |seed, threads| {
        let report = explore(&game, Question { is_survey: true, seed, ..to(&game, "far", 12_000) }, threads);
        (report.route.unwrap(), report.ticks, report.places, report.findings)
    };
    let alone = answer(0, 1);
    assert_eq!(answer(0, 3), alone);
    assert_ne!(answer(1, 1), alone);
}

#[test]
fn a_route_over_open_ground_is_a_straight_run_that_a_hand_could_play() {
    let game = level(
        r#"(shape: Box(size: (80, 1, 80)), position: (0, -0.5, 0)), (prefab: "coin", name: "goal", position: (18, 1, -24))"#,
        "",
    );
    for seed in 0..3 {
        let route = explore(&game, Question { seed, ..to(&game, "goal", 20_000) }, 1).route.unwrap();
        // 30 m at 6 m/s.
        assert!(route.ticks() < 310, "{}", route.code());
        let spans: Vec<u64> = route.changes().map(|(_, ticks)| ticks).collect();
        assert!(spans.len() < 7 && spans[..spans.len() - 2].iter().all(|ticks| *ticks >= 6), "{}", route.code());
        assert_eq!(Route::read(&route.code(), &game.runtime.world()).ok(), Some(route));
    }
}

#[test]
fn a_key_that_lives_only_in_state_opens_a_door_and_a_counter_does_not_distract() {
    let script = r#"local it = {}
        function it:on_tick() level.state.ticks = (level.state.ticks or 0) + 1 end
        function it:on_touch() level.state.has_key = true end
        function it:on_bump() if level.state.has_key then self:despawn() end end
        return it"#;
    let entities = r#"(shape: Box(size: (4, 4, 40)), hollow: true, position: (0, 2, 10)),
        (shape: Box(size: (4, 4, 0.5)), position: (0, 2, -4), script: "it.lua"),
        (name: "key", shape: Sphere(radius: 0.4), solid: false, position: (1, 0.5, 27), script: "it.lua"),
        (prefab: "coin", name: "goal", position: (0, 1, -8))"#;
    let game = level(entities, script);
    assert!(explore(&game, to(&game, "goal", 100_000), 1).route.is_some());
    let avoid = Some(Condition::Meets(game.id("key")));
    assert!(explore(&game, Question { avoid, ..to(&game, "goal", 8_000) }, 1).route.is_none());
}

#[test]
fn it_waits_for_a_timed_field_to_lift_it() {
    let entities = r#"(shape: Box(size: (12, 14, 12)), hollow: true, position: (0, 7, 0)),
        (position: (4, 7, 4), field: (source: Direction(0, 1, 0), priority: 1, within: Box(size: (4, 14, 4)), cycle: (on: 2, off: 6, delay: 6))),
        (prefab: "coin", name: "goal", shape: Sphere(radius: 1.5), position: (4, 13, 4))"#;
    let game = level(entities, "");
    assert!(explore(&game, to(&game, "goal", 100_000), 1).route.unwrap().ticks() > 6 * 60);
}

#[test]
fn a_death_is_no_goal_and_a_script_s_error_is_a_finding_with_its_route() {
    let script = r#"local it = {}
        function it:on_touch() if self.name == "lava" then level:restart() else error("spikes") end end
        return it"#;
    let entities = format!(
        r#"{}, (name: "lava", shape: Box(size: (6, 1, 4)), solid: false, position: (0, -3.5, -7), script: "it.lua"),
        (shape: Sphere(radius: 0.3), solid: false, position: (2.5, 0.5, 2.5), script: "it.lua")"#,
        room_with_pit(4.0)
    );
    let mut game = level(&entities, script);
    let report = survey(&game, 12_000);
    let [Finding { kind: Kind::Error(error), route, .. }] = &report.findings[..] else {
        panic!("{:?}", report.findings)
    };
    assert_eq!((error.message.as_str(), game.said()), ("spikes", vec![]));
    route.play(&mut game.runtime);
    assert_eq!(game.said(), ["error: spikes"]);
}

#[test]
fn snapshots_stay_within_their_budget() {
    let game = level(r#"(shape: Box(size: (60, 1, 60)), position: (0, -0.5, 0))"#, "");
    let question = |memory| Question { is_survey: true, ticks: 10_000, memory, ..Question::default() };
    let (roomy, tight) = (explore(&game, question(usize::MAX), 1), explore(&game, question(200_000), 1));
    assert!(roomy.bytes > 400_000 && tight.bytes <= 200_000, "{} and {}", roomy.bytes, tight.bytes);
    assert!(tight.ground.iter().any(|it| it.spot.then.distance(Vec3::ZERO) > 20.0));
}

#[test]
fn a_damaged_code_is_no_route() {
    for code in ["", "2:6", "1:x", "1:6_", "1:6_-5", "1:99999999999", "1:6+%ff"] {
        assert_eq!(Route::from_code(code, &[]), None, "{code}");
    }
}

#[test]
fn what_has_copies_is_met_through_any_of_them_and_a_bare_point_is_refused() {
    let game = level(
        r#"(shape: Box(size: (12, 1, 12)), position: (0, -0.5, 0)), (name: "point", position: (1, 0, 1)),
        (name: "gem", prefab: "coin", position: (-3, 1, -5), copies: Line(count: 3, to: (3, 1, -5))),
        (name: "lava", shape: Box(size: (4, 30, 1)), solid: false, position: (-18, 0, -2), copies: Line(count: 10, to: (18, 0, -2)))"#,
        "",
    );
    assert!(explore(&game, to(&game, "gem", 5000), 1).route.is_some());
    let avoiding = Question { avoid: Some(Condition::Meets(game.id("lava"))), ..to(&game, "gem", 5000) };
    assert_eq!(explore(&game, avoiding, 1).route, None);
    let refusal = search_on_threads(&game.runtime, to(&game, "point", 5000), 1, &mut |_| true).unwrap_err();
    assert!(refusal.message.contains("has no shape"), "{}", refusal.message);
}

/// A closed room with a star at its far end, and these things.
fn hall(things: &str) -> String {
    format!(
        r#"(shape: Box(size: (12, 20, 20)), hollow: true, position: (0, 10, 0)),
        (name: "star", shape: Sphere(radius: 0.5), solid: false, position: (0, 1, -8)), {things}"#
    )
}

const DOOR: &str = r#"name: "door", shape: Box(size: (12, 20, 0.5)), position: (0, 10, -4)"#;
const PLATE: &str = r#"(shape: Sphere(radius: 1), solid: false, position: (4, 1, 5), script: "it.lua")"#;

#[test]
fn a_scene_that_takes_control_away_is_sat_through_and_is_no_trap() {
    let curtain = r#"(shape: Box(size: (12, 20, 1)), solid: false, position: (0, 10, -3), script: "it.lua")"#;
    let script = "local it = {}
        function it:on_touch(other)
            if not self.state.is_over then self.state.is_over, other.controlled = true, false self:after(10, 'back') end
        end
        function it:back() level.player.controlled = true end
        return it";
    let game = level(&hall(curtain), script);
    let report = explore(&game, Question { is_survey: true, ..to(&game, "star", 60_000) }, 2);
    assert_eq!(report.findings, []);
    // 7.1 m at 6 m/s, and the scene.
    assert!((11.0..13.0).contains(&(report.route.unwrap().ticks() as f32 / 60.0)));
}

#[test]
fn a_door_that_opens_after_a_wait_is_waited_for() {
    let script = |when: &str| {
        format!(
            "local it = {{}} {when} function it:open() if level:find('door') then level:find('door'):despawn() end end return it"
        )
    };
    let at_start = "function it:on_start() self:after(20, 'open') end";
    let on_the_plate =
        "function it:on_touch() self:after(4, 'open') end function it:on_untouch() self:cancel('open') end";
    for when in [at_start, on_the_plate] {
        let game = level(&hall(&format!("({DOOR}), {PLATE}")), &script(when));
        assert!(explore(&game, to(&game, "star", 50_000), 2).route.is_some(), "{when}");
    }
}

#[test]
fn a_switch_that_shuts_the_way_is_a_trap_unless_it_opens_it_again() {
    let findings = |shut: &str| {
        let script =
            format!("return {{ on_touch = function() local door = level:find('door') door.solid = {shut} end }}");
        let game = level(&hall(&format!("({DOOR}, solid: false), {PLATE}")), &script);
        let question = Question { is_survey: true, ..to(&game, "star", 80_000) };
        let [alone, shared] = [1, 3].map(|threads| explore(&game, question.clone(), threads).findings);
        assert_eq!(alone, shared);
        (game, alone)
    };
    let (mut game, found) = findings("true");
    let [Finding { kind: Kind::Lock(_), route, .. }] = &found[..] else { panic!("{found:?}") };
    route.play(&mut game.runtime);
    assert_eq!(game.lua("level:find('door').solid"), "true");
    assert_eq!(findings("not door.solid").1, []);
}

#[test]
fn a_wide_floor_below_the_start_is_a_trap() {
    let entities = "(shape: Box(size: (36, 20, 36)), hollow: true, position: (0, 6, 0)),
        (shape: Box(size: (6, 4, 6)), position: (0, -2, 0))";
    let report = survey(&level(entities, ""), 150_000);
    let [Finding { kind: Kind::Trap(_), spot, .. }] = &report.findings[..] else { panic!("{:?}", report.doubt()) };
    assert!((spot.then.y + 3.1).abs() < 0.05, "{spot:?}");
    let early = survey(&level(entities, ""), 5000);
    assert!(early.findings.is_empty() && early.doubt().is_some());
}

/// The player is 0.8 m wide.
#[test]
fn a_hole_is_an_escape_if_the_player_fits_through_it() {
    let escapes = |width: f32| {
        let (side, middle) = (8.0 - width / 2.0, 4.0 + width / 4.0);
        let entities = format!(
            "(shape: Box(size: (1, 9, 18)), position: (-8.5, 3, -3), copies: Line(count: 2, to: (8.5, 3, -3))),
            (shape: Box(size: (18, 9, 1)), position: (0, 3, 5.5), copies: Line(count: 2, to: (0, 3, -11.5))),
            (shape: Box(size: ({side}, 1, 16)), position: (-{middle}, -0.5, -3), copies: Line(count: 2, to: ({middle}, -0.5, -3))),
            (shape: Box(size: ({width}, 1, {side})), position: (0, -0.5, {}), copies: Line(count: 2, to: (0, -0.5, {})))",
            middle - 3.0,
            -middle - 3.0
        );
        survey(&level(&entities, ""), 25_000).findings.iter().filter(|it| it.kind == Kind::Escape).count()
    };
    assert_eq!([1.1, 0.7].map(escapes), [1, 0]);
}

/// A jump lasts 24 s there, and rises 36 m.
#[test]
fn a_long_jump_under_weak_gravity_is_no_escape() {
    let room = "(shape: Box(size: (6, 60, 6)), hollow: true, position: (0, 30, 0)),
        (field: (source: Direction(0, -1, 0), strength: 0.5, priority: 1))";
    assert_eq!(survey(&level(room, ""), 60_000).findings, []);
}

#[test]
fn a_key_that_is_lost_only_in_state_is_a_trap_and_a_mere_note_is_none() {
    let findings = |key: &str| {
        let script = format!(
            "return {{ on_touch = function(self)
                if self.name ~= 'lock' then level.state.{key} = true
                elseif not level.state.is_lost then level:find('door').solid = false end
            end }}"
        );
        let lock =
            r#"(name: "lock", shape: Sphere(radius: 0.5), solid: false, position: (0, 1, -3), script: "it.lua")"#;
        let game = level(&hall(&format!("({DOOR}), {PLATE}, {lock}")), &script);
        let report = explore(&game, Question { is_survey: true, ..to(&game, "star", 120_000) }, 2);
        (game, report.findings)
    };
    let (mut game, found) = findings("is_lost");
    let [Finding { kind: Kind::Lock(_), route, .. }] = &found[..] else { panic!("{found:?}") };
    route.play(&mut game.runtime);
    assert_eq!(game.lua("level.state.is_lost and level:find('door').solid"), "true");
    assert_eq!(findings("has_been_there").1, []);
}

#[test]
fn a_pickup_is_what_goes_away_when_the_player_comes() {
    let script = r#"local it = {}
        function it:on_start() if self.name == "smoke" then wait(1) self:despawn() end end
        function it:on_touch(other)
            if self.name == "pooled" or self.name == "later" then self.enabled = false end
            if self.name == "slow" then wait(1) self:despawn() end
            if self.name == "hidden" then self.visible = false end
            if self.name == "lava" then other:respawn() end
        end
        return it"#;
    let names = ["pooled", "later", "slow", "hidden", "lava", "smoke"];
    let thing = |(index, name): (usize, &&str)| {
        let (x, is_enabled) = (4 * index + 4, *name != "later");
        format!(
            r#"(name: "{name}", enabled: {is_enabled}, shape: Sphere(radius: 0.5), solid: false, position: ({x}, 9, 0), script: "it.lua"),"#
        )
    };
    let things: String = names.iter().enumerate().map(thing).collect();
    let game = level(&format!(r#"{things} (name: "coin", prefab: "coin", position: (0, 9, 9))"#), script);
    let found: Vec<String> =
        pickups(&game.runtime.snapshot()).into_iter().map(|id| game.runtime.world().label(id)).collect();
    assert_eq!(found, ["pooled", "later", "slow", "hidden", "coin"]);
}
