//! A snapshot is all of the state, wherever it is taken up, and looking at the world is none of it.

use super::{Game, seeded};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::{Assets, Level};
use crate::project::{Disk, find_files, path_text};
use crate::runtime::{Entry, Runtime, Snapshot};
use proptest::prelude::*;
use std::sync::Arc;

/// A stick, whether jump is held, and for how many ticks.
type Input = Vec<([f32; 2], bool, u32)>;

fn input(most: usize) -> impl Strategy<Value = Input> {
    prop::collection::vec(([-1.0f32..1.0, -0.3f32..1.0], any::<bool>(), 1..25u32), 1..most)
}

/// The hash after each tick, and all that was said.
fn play(runtime: &mut Runtime, input: &Input) -> (Vec<u64>, String) {
    let mut hashes = vec![runtime.hash()];
    runtime.take_output();
    for (stick, is_jumping, ticks) in input {
        for entry in [Entry::Stick(*stick), Entry::Action("jump".into(), *is_jumping)] {
            runtime.submit(entry).unwrap();
        }
        for _ in 0..*ticks {
            runtime.tick();
            hashes.push(runtime.hash());
        }
    }
    let said = runtime.take_output().into_iter().map(|output| match output {
        crate::script::Output::Print(line) => line,
        crate::script::Output::Error(error) | crate::script::Output::Warning(error) => error.message,
    });
    (hashes, said.collect::<Vec<_>>().join("\n"))
}

fn play_elsewhere(snapshot: &Snapshot, input: &Input) -> (Vec<u64>, String) {
    let elsewhere = || {
        let mut runtime = Runtime::empty();
        runtime.branch_from(snapshot);
        play(&mut runtime, input)
    };
    std::thread::scope(|scope| scope.spawn(elsewhere).join().unwrap())
}

/// Each does something to `a` and `b`, which are tables somewhere in the states, with the key `k`.
const STATEMENTS: [&str; 16] = [
    "a[k] = math.random(5)",
    "a[k] = nil",
    "a[k] = {}",
    "a[k] = b",
    "a[k] = KINDS.fire",
    "a[k] = self",
    "a[k] = string.rep('long ', 20)",
    "a[k] = self.position",
    "a[self] = true",
    "table.insert(a, level.tick)",
    "for i = 1, 20 do a['n' .. i] = i end for i = 1, 19 do a['n' .. i] = nil end",
    "for key in pairs(a) do print(key) end",
    "for key in a do a[key] = nil break end",
    "print(#a, next(a), a[k] == b, a[k] == KINDS.fire, require('./lazy').answer)",
    "if #level:tagged('it') < 6 then level:spawn('it', { position = vec(math.random(), 3, 0) }) else self:despawn() end",
    "self:after(math.random() / 10, 'on_tick')",
];

fn script(statements: &[usize]) -> String {
    let cases: Vec<String> =
        statements.iter().map(|at| format!("function(self, a, b, k) {} end", STATEMENTS[*at])).collect();
    format!(
        "local it, KINDS = {{}}, {{ fire = {{ heat = 3 }} }}
        local cases = {{ {} }}
        local function somewhere(self)
            local found = math.random() < 0.5 and self.state or level.state
            for _, inner in pairs(found) do
                if type(inner) == 'table' and inner ~= KINDS.fire and math.random() < 0.5 then return inner end
            end
            return found
        end
        function it:on_tick()
            cases[math.random(#cases)](self, somewhere(self), somewhere(self), ({{ 'x', 'y', 'z', 1, 2, 3, 5, 0.5 }})[math.random(8)])
        end
        return it",
        cases.join(",\n")
    )
}

const SCRIPTED: &str = r#"Level(
    prefabs: { "it": (tags: ["it"], shape: Sphere(radius: 0.3), body: (), script: "it.lua") },
    entities: [(shape: Box(size: (30, 1, 30)), position: (0, -0.5, 0)), (player: true, character: (), position: (2, 0.9, 0)),
        (prefab: "it", position: (0, 1, 0)), (prefab: "it", position: (0, 2, 0))],
)"#;

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn the_tour_goes_on_alike_in_a_fresh_runtime_on_another_thread(before in input(12), after in input(8)) {
        let tour = path_text(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("levels/tour"));
        for path in find_files(&tour, ".ron").iter().filter(|path| !path.ends_with("plumb.ron")) {
            let (mut runtime, _) = Runtime::new(Level::load(&Assets::new(Arc::new(Disk)), path).unwrap(), &[]).unwrap();
            play(&mut runtime, &before);
            let snapshot = runtime.snapshot();
            prop_assert_eq!(play_elsewhere(&snapshot, &after), play(&mut runtime, &after), "{}", path);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_scripts_go_on_alike_in_a_fresh_runtime_on_another_thread(
        statements in prop::collection::vec(0..STATEMENTS.len(), 4..14), before in input(6), after in input(5), saves in any::<bool>(),
    ) {
        let mut game = Game::new(&[("a.ron", SCRIPTED), ("it.lua", &script(&statements)), ("lazy.lua", "return { answer = 42 }")]);
        play(&mut game.runtime, &before);
        if saves {
            game.edit("it.lua", "heat = 3", "heat = 4");
        }
        let snapshot = game.runtime.snapshot();
        let here = play(&mut game.runtime, &after);
        prop_assert_eq!(&play_elsewhere(&snapshot, &after), &here);
        game.runtime.branch_from(&snapshot);
        prop_assert_eq!(play(&mut game.runtime, &after), here);
    }
}

#[test]
fn states_keep_the_tables_that_they_share_and_the_constants_that_they_hold() {
    let script = "local it, KINDS = {}, { fire = {} }
        function it:on_start() self.state.kind, self.state.team = KINDS.fire, level.state.team or {} level.state.team = self.state.team end
        function it:is_fire() return self.state.kind == KINDS.fire end
        return it";
    let level = r#"Level(entities: [(name: "a", script: "it.lua"), (name: "b", script: "it.lua")])"#;
    let mut game = Game::new(&[("a.ron", level), ("it.lua", script)]);
    game.lua("level:find('a').state.team.score = 3");
    game.lua("level:find('a'):despawn()");
    assert_eq!(game.lua("level:find('b').state.team.score, level:find('b'):is_fire()"), "3\ttrue");
    game.lua("level.state.team.score = 4");
    assert_eq!(game.lua("level:find('b').state.team.score"), "4");
}

#[test]
fn a_state_s_order_follows_from_its_contents() {
    let order = |lines: &[&str]| {
        let mut game = Game::of("Level()");
        for line in lines.iter() {
            drop(game.lua(line));
        }
        (
            game.lua("local all = '' for key in pairs(level.state) do all = all .. key end return all"),
            game.runtime.hash(),
        )
    };
    let crowded = "for i = 1, 99 do level.state['n' .. i] = i end for i = 1, 99 do level.state['n' .. i] = nil end";
    let keys = |order: &str| format!("for key in ('{order}'):gmatch('.') do level.state[key] = 1 end");
    assert_eq!(order(&[&keys("abcdefg")]), order(&[&keys("gfe"), crowded, &keys("dcba")]));
}

#[test]
fn the_hash_tells_apart_what_has_had_no_effect_yet() {
    let level = r#"Level(entities: [(name: "a", spin: (0, 0, 0), script: "it.lua"), (name: "b", character: ())])"#;
    let hash = |line: &str| {
        let mut game =
            Game::new(&[("a.ron", level), ("it.lua", "local it = {} function it:fail() error('x') end return it")]);
        game.lua(line);
        game.run(3);
        game.runtime.hash()
    };
    let lines = [
        "local _",
        "level:find('a'):after(0, 'fail')",
        "level:find('a'):after(9, 'fail')",
        "level:find('b'):set_checkpoint()",
        "level:show('a', 'b')",
        "level:show('a', 'b', { size = 2 })",
        "level:line(vec(0, 0, 0), vec(1, 0, 0), nil, 9)",
        "level.sky.stars = 0",
        "level.state.x = -0",
        "level.state.x = 0",
    ];
    let hashes: std::collections::BTreeSet<u64> = lines.iter().map(|line| hash(line)).collect();
    assert_eq!(hashes.len(), lines.len());
}

#[test]
fn looking_at_a_scripted_field_changes_nothing_whatever_it_does() {
    let level = r#"Level(entities: [(field: (source: Script("pull")), script: "it.lua")])"#;
    for body in ["error('no')", "print('asked') calls = calls + 1 return vec(0, 1, 0)", "while true do end", "return 3"]
    {
        let script =
            format!("local it, calls = {{}}, 0 function it:pull() {body} end function it:on_tick() end return it");
        let [mut watched, mut alone] = [(); 2].map(|()| Game::new(&[("a.ron", level), ("it.lua", &script)]));
        for _ in 0..2 {
            watched.runtime.scripts.with_fields(|scripted| watched.runtime.world().gravity_at(Vec3::X, scripted));
            watched.runtime.scripts.state(EntityId::LEVEL);
            watched.run(1);
            alone.run(1);
        }
        assert_eq!((watched.runtime.hash(), watched.said()), (alone.runtime.hash(), vec![]), "{body}");
    }
}

#[test]
fn the_designer_s_restart_keeps_the_state_that_the_level_began_with() {
    let mut game = Game::new(&[("a.ron", "Level()"), ("b.ron", "Level()")]);
    game.lua("level:load('b.ron', { stars = 3 })");
    game.lua("level.state.stars = 4");
    game.runtime.submit(Entry::Restart).unwrap();
    assert_eq!(game.lua("level.state.stars"), "3");
    game.lua("level:restart()");
    assert_eq!(game.lua("level.state.stars"), "nil");
}

#[test]
fn a_script_s_own_function_wins_over_anything_built_in_and_its_other_values_do_not() {
    let script = "return { scale = function() return 7 end, despawn = function() return 8 end, color = 5, own = 6 }";
    let mut game = Game::new(&[
        ("a.ron", r#"Level(entities: [(name: "a", color: (1, 0, 0), script: "it.lua")])"#),
        ("it.lua", script),
    ]);
    assert_eq!(
        game.lua("local a = level:find('a') return a:scale(), a:despawn(), a.color, a.own"),
        "7\t8\tvec(1, 0, 0)\t6"
    );
}

#[test]
fn garbage_does_not_count_toward_the_limit_of_memory() {
    let mut game = Game::of("Level()");
    // 100 MB are kept throughout, and the collector lets as much again pile up before it starts.
    game.lua("local kept = string.rep('x', 1e8) for i = 1, 15 do local _ = string.rep('y', 1e7 + i) end return #kept");
}
