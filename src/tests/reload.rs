//! A save changes what it names, and nothing else.

use super::{Game, assert_near};
use std::sync::Arc;

const YARD: &str = r#"Level(
    gravity: (0, 0, 0),
    prefabs: { "coin": (tags: ["coin"], shape: Sphere(radius: 0.3), solid: false, friction: 0.1) },
    entities: [
        (name: "drifter", velocity: (1, 0, 0), shape: Sphere(radius: 0.5), body: (), bounce: 0.1),
        (prefab: "coin", position: (0, 10, 0)),
        (prefab: "coin", position: (0, 20, 0)),
        (prefab: "coin", position: (0, 30, 0)),
        (name: "fan", field: (source: Point, strength: 0, range: 1)),
    ],
)"#;

fn coin_heights(game: &mut Game) -> String {
    game.lua("local heights = {} for _, coin in ipairs(level:tagged('coin')) do table.insert(heights, coin.position.y) end table.sort(heights) return heights")
}

#[test]
fn what_is_not_named_goes_on_as_it_was() {
    let mut game = Game::of(YARD);
    game.run(60);
    game.lua(
        "local fan = level:find('fan') fan.field.range = 0.5 fan.field.priority = 3 level:find('drifter').friction = 2",
    );
    game.edit("a.ron", "bounce: 0.1", "bounce: 0.9");
    game.edit("a.ron", "range: 1", "range: 0.25");
    game.run(60);
    assert_near(game.position("drifter"), (2.0, 0.0, 0.0), 1e-4);
    assert_eq!(game.lua("level:find('drifter').friction, level:find('drifter').bounce"), "2\t0.9");
    assert_eq!(game.lua("level:find('fan').field.range, level:find('fan').field.priority"), "0.25\t3");
}

#[test]
fn collected_coins_stay_collected_through_any_rearranging() {
    let mut game = Game::of(YARD);
    game.run(1);
    game.lua("level:tagged('coin')[2]:despawn()");
    let [first, second] =
        ["        (prefab: \"coin\", position: (0, 10, 0)),\n", "        (prefab: \"coin\", position: (0, 20, 0)),\n"];
    game.edit(
        "a.ron",
        &format!("{first}{second}"),
        &format!("{second}(prefab: \"coin\", position: (0, 5, 0)),{first}"),
    );
    assert_eq!(coin_heights(&mut game), "{ 5, 10, 30 }");
    game.edit("a.ron", "(0, 20, 0)", "(0, 21, 0)");
    game.edit("a.ron", "(0, 30, 0)", "(0, 31, 0)");
    game.edit("a.ron", first, "");
    game.edit("a.ron", "radius: 0.3", "radius: 0.4");
    assert_eq!(coin_heights(&mut game), "{ 5, 31 }");
    game.lua("level:restart()");
    assert_eq!(coin_heights(&mut game), "{ 5, 21, 31 }");
}

#[test]
fn renamed_and_swapped_entities_keep_their_places() {
    let mut game = Game::of(YARD);
    game.run(60);
    let drifter = game.id("drifter");
    game.edit("a.ron", "\"drifter\"", "\"rock\"");
    assert_eq!((game.id("rock"), game.lua("level:find('drifter')")), (drifter, "nil".into()));
    game.edit("a.ron", "name: \"rock\", ", "");
    assert_near(game.runtime.world().pose(drifter).translation, (1.0, 0.0, 0.0), 1e-4);
}

#[test]
fn a_changed_prefab_reaches_what_was_spawned_but_not_its_overrides() {
    let mut game = Game::of(YARD);
    game.lua("level:spawn('coin', { name = 'extra', position = vec(7, 0, 0), friction = 3 })");
    game.edit(
        "a.ron",
        "radius: 0.3), solid: false, friction: 0.1",
        "radius: 2), solid: false, friction: 0.2, position: (1, 1, 1)",
    );
    assert_eq!(
        game.lua("local it = level:find('extra') return it.shape.radius, it.friction, it.position"),
        "2\t3\tvec(7, 0, 0)"
    );
}

const COUNTER: &str = "local step = require('./step')
local it = {}
function it:on_start() print('start') self.state.count = 0 self:every(0.5, 'count') end
function it:on_reload() print('reload') end
function it:count() self.state.count = self.state.count + step.size print(self.state.count) end
return it";

fn counter() -> Game {
    let level = r#"Level(entities: [(name: "it", script: "it.lua"), (script: "other.lua"), (shape: Sphere(radius: 1), body: ())])"#;
    let other = "return { on_reload = function() print('other') end, on_tick = function(self) self.state.tick = level.tick end }";
    Game::new(&[("a.ron", level), ("it.lua", COUNTER), ("step.lua", "return { size = 1 }"), ("other.lua", other)])
}

#[test]
fn new_code_takes_over_with_state_and_timers_intact() {
    let mut game = counter();
    game.run(45);
    game.edit("it.lua", "print(self.state.count)", "print('is ' .. self.state.count)");
    game.run(15);
    game.save("step.lua", "return { size = 10 }");
    game.run(30);
    assert_eq!(game.said(), ["start", "1", "reload", "is 2", "reload", "is 12"]);
}

#[test]
fn comments_and_layout_change_nothing() {
    let (mut game, mut control) = (counter(), counter());
    game.run(20);
    game.edit("a.ron", "entities: [", "// Hello.\n  entities: [\n/* there */");
    game.edit("it.lua", "local it = {}", "-- A note.\n\nlocal it = {  }");
    game.edit("step.lua", "return", "-- One.\nreturn");
    control.run(20);
    assert_eq!(game.runtime.hash(), control.runtime.hash());
    for game in [&mut game, &mut control] {
        game.run(50);
    }
    assert_eq!((game.runtime.hash(), game.said()), (control.runtime.hash(), control.said()));
}

#[test]
fn a_save_is_all_or_nothing() {
    let mut game = counter();
    game.run(20);
    let before = game.runtime.hash();
    let (level, script) = (
        "Level(gravity: (1, 1, 1), entities: [(name: \"it\", script: \"it.lua\")])",
        COUNTER.replace("step.size", "5"),
    );
    for broken in ["return {", "", "error('no')", "while true do end"] {
        assert!(game.try_save(&[("a.ron", level), ("it.lua", &script), ("step.lua", broken)]).is_err());
    }
    assert!(
        game.try_save(&[("a.ron", "Level(entities: [(shape: Mesh(file: \"absent.obj\"))])"), ("it.lua", &script)])
            .is_err()
    );
    assert_eq!(game.runtime.hash(), before);
    game.run(10);
    assert_eq!(game.said(), ["start", "1"]);
}

#[test]
fn an_error_suspends_only_its_script_until_the_next_save() {
    let mut game = counter();
    game.edit("it.lua", "print(self.state.count)", "error('boom', 0)");
    game.run(70);
    assert_eq!(game.said(), ["start", "reload", "error: boom"]);
    assert_eq!(game.runtime.scripts.suspended(), ["it.lua"]);
    let other = game.runtime.world().placed()[1];
    assert_eq!(game.runtime.scripts.state(other).show(&|_| String::new()), "{ tick = 70 }");
    game.edit("it.lua", "error('boom', 0)", "print(self.state.count)");
    game.run(20);
    assert_eq!(game.said(), ["reload", "2"]);
}

const LIFT: &str = r#"Level(entities: [
    (name: "lift", shape: Box(size: (4, 1, 4)), path: (keys: [(time: 0), (time: 4, position: (8, 8, 0))])),
    (name: "hero", position: (1, 1.5, 0), character: (), player: true),
])"#;

#[test]
fn an_edited_platform_does_not_throw_its_rider() {
    let mut game = Game::of(LIFT);
    game.run(60);
    game.edit("a.ron", "time: 4", "time: 1");
    assert_near(game.position("lift"), (2.0, 2.0, 0.0), 1e-3);
    for (from, to) in [
        ("time: 1", "time: 8"),
        ("(8, 8, 0)", "(0, 40, 9)"),
        ("name: \"lift\",", "name: \"lift\", position: (0, 0, -30),"),
    ] {
        game.edit("a.ron", from, to);
        for _ in 0..10 {
            game.run(1);
            assert_near(game.position("hero") - game.position("lift"), (1.0, 1.41, 0.0), 1e-3);
            assert!(game.runtime.world().velocity(game.id("hero")).length() < 5.2);
        }
    }
}

#[test]
fn triggers_stay_exact_through_edits() {
    let zone = r#"(name: "zone", shape: Sphere(radius: 3), solid: false),"#;
    let level =
        format!(r#"Level(gravity: (0, 0, 0), entities: [{zone} (name: "hero", character: (), script: "it.lua")])"#);
    let script = "return { on_touch = function() print('touch') end, on_untouch = function(_, other) print('untouch', other.name) end }";
    let mut game = Game::new(&[("a.ron", &level), ("it.lua", script)]);
    for (from, to) in [
        ("radius: 3", "radius: 2"),
        ("Sphere(radius: 2)", "Box(size: (9, 9, 9))"),
        ("Box(size: (9, 9, 9))", "Sphere(radius: 3)"),
        (zone, ""),
    ] {
        game.run(5);
        game.edit("a.ron", from, to);
    }
    game.run(5);
    assert_eq!(game.said(), ["touch", "untouch\tzone"]);
}

#[test]
fn a_buried_player_is_set_free() {
    let cube = include_str!("../../tests/levels/cube.obj");
    for (player, height) in [("character: ()", 0.9), ("shape: Sphere(radius: 0.5), body: ()", 0.5)] {
        for [small, large] in
            [["Sphere(radius: 5)", "Sphere(radius: 9)"], ["scale: (10, 10, 10))", "scale: (18, 18, 18))"]]
        {
            let shape =
                if small.starts_with("scale") { format!("Mesh(file: \"cube.obj\", {small}") } else { small.into() };
            let level = format!(
                "Level(entities: [(shape: {shape}), (name: \"hero\", position: (0, 6, 0), player: true, {player})])"
            );
            let mut game = Game::new(&[("a.ron", &level), ("cube.obj", cube)]);
            game.run(60);
            game.edit("a.ron", small, large);
            game.run(30);
            assert_near(game.position("hero"), (0.0, 9.0 + height, 0.0), 0.02);
        }
    }
}

#[test]
fn only_a_changed_mesh_is_read_again() {
    let square =
        |height: f32| format!("v -1 {height} -1\nv -1 {height} 1\nv 1 {height} 1\nv 1 {height} -1\nf 1 2 3 4\n");
    let level = r#"Level(include: ["more.ron"], entities: [(name: "a", shape: Mesh(file: "a.obj"))])"#;
    let more = r#"(entities: [(name: "b", position: (5, 0, 0), shape: Mesh(file: "b.obj"))])"#;
    let mut game = Game::new(&[("a.ron", level), ("more.ron", more), ("a.obj", &square(0.0)), ("b.obj", &square(0.0))]);
    let geometry = |game: &Game| game.runtime.world().physics[game.id("a")].geometry.clone().unwrap();
    let before = geometry(&game);
    game.save("b.obj", &square(2.0));
    game.edit("more.ron", "(5, 0, 0)", "(5, 1, 0)");
    assert!(Arc::ptr_eq(&before, &geometry(&game)));
    assert_eq!(game.lua("level:raycast(vec(5.2, 10, 0.1), vec(0, -1, 0), 20).distance"), "7");
}

const TWO_DOORS: &str = r#"Level(entities: [(name: "a", script: "it.lua"), (name: "b", script: "it.lua")])"#;
const DOOR: &str = r#"local it = {}
function it:on_start() self:after(self.name == "a" and 0.6 or 0.2, "open") self:every(10, "creak") end
function it:open() assert(self.name == "a", "typo") print(self.name) end
function it:creak() print("creak") end
return it"#;

#[test]
fn the_timers_of_a_suspended_script_wait_for_the_save() {
    let mut game = Game::new(&[("a.ron", TWO_DOORS), ("it.lua", DOOR)]);
    game.run(120);
    assert_eq!(game.said().len(), 1);
    game.edit("it.lua", r#"assert(self.name == "a", "typo")"#, "");
    game.run(120);
    assert_eq!(game.said(), ["b", "a"]);
}

#[test]
fn a_timer_whose_method_is_renamed_warns_once_and_comes_back_with_the_name() {
    let mut game = Game::new(&[("a.ron", TWO_DOORS), ("it.lua", &DOOR.replace("assert", "tostring"))]);
    game.run(60);
    game.said();
    let renamed = DOOR.replace("creak", "groan");
    let warnings = game.try_save(&[("it.lua", &renamed)]).unwrap();
    assert!(warnings.len() == 1 && warnings[0].message.contains("calls `creak`"), "{warnings:?}");
    assert_eq!(game.try_save(&[("it.lua", &(renamed + "\n"))]), Ok(Vec::new()));
    game.run(600);
    game.save("it.lua", DOOR);
    game.run(600);
    assert_eq!(game.said(), ["creak", "creak"]);
}

#[test]
fn a_prefab_s_children_come_and_go_in_what_was_spawned() {
    let level = |children: &str| format!(r#"Level(prefabs: {{ "lamp": (children: [{children}]) }})"#);
    let [first, second] = [1, 2].map(|y| format!(r#"(tags: ["bulb"], position: (0, {y}, 0)),"#));
    let mut game = Game::of(&level(&format!(r#"{first} {second} (name: "old"), (name: "lost"),"#)));
    game.lua("level:spawn('lamp', { name = 'x', position = vec(5, 0, 0) }) level:find('x/lost'):despawn()");
    game.lua("level:tagged('bulb')[2].state.mark = 7");
    let arm = r#"(name: "arm", position: (1, 0, 0), children: [(name: "hand", position: (0, 0, 1))]),"#;
    game.save("a.ron", &level(&format!(r#"{arm} {second} (name: "lost", friction: 1),"#)));
    assert_eq!(game.lua("level:find('x/old'), level:find('x/lost'), #level:tagged('bulb')"), "nil\tnil\t1");
    assert_eq!(game.lua("level:tagged('bulb')[1].state.mark, level:tagged('bulb')[1].position"), "7\tvec(5, 2, 0)");
    game.lua("level:find('x').position = vec(9, 0, 0)");
    assert_near(game.position("x/arm/hand"), [10.0, 0.0, 1.0], 1e-6);
    game.edit("a.ron", "(0, 0, 1)", "(0, 0, 3)");
    assert_near(game.position("x/arm/hand"), [10.0, 0.0, 3.0], 1e-6);
    game.lua("level:find('x'):despawn()");
    assert_eq!(game.runtime.world().count(), 0);
}

#[test]
fn a_model_with_no_shape_warns_that_it_cannot_be_touched() {
    let script = "return { on_touch = function() end }";
    let level = r#"Level(entities: [(model: (file: "a.obj"), solid: false, script: "it.lua")])"#;
    let mut game =
        Game::new(&[("a.ron", "Level()"), ("it.lua", script), ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
    assert!(game.try_save(&[("a.ron", level)]).unwrap()[0].message.starts_with("nothing can touch"));
    let with_shape = level.replace("solid:", "shape: Sphere(radius: 1), solid:");
    assert_eq!(game.try_save(&[("a.ron", &with_shape)]), Ok(Vec::new()));
}

#[test]
fn a_spawn_storm_is_taken_back() {
    let script = "return { on_tick = function() for _ = 1, 600 do level:spawn('rock') end error('stop', 0) end }";
    let level = r#"Level(prefabs: { "rock": (shape: Sphere(radius: 1), body: ()) }, entities: [(script: "it.lua")])"#;
    let mut game = Game::new(&[("a.ron", level), ("it.lua", script)]);
    game.run(2);
    assert_eq!((game.said(), game.runtime.world().count()), (vec!["error: stop".into()], 1));
}
