//! Switches, lists of scripts and params, when the level is saved while it runs.

use super::Game;
use crate::random::Random;

const YARD: &str = r#"Level(entities: [
    (name: "door", position: (0, 1, 0)),
    (name: "it", switch: (when: Manual, sets: { "door.glow": 2, "door.position.y": 5 })),
])"#;

#[test]
fn a_switch_that_is_on_follows_a_save_of_what_it_sets() {
    let mut game = Game::of(YARD);
    game.lua("level:find('it').switch.on = true");
    game.run(2);
    let door = "local door = level:find('door') return door.glow, door.position.y, door.opacity";
    game.edit("a.ron", r#""door.glow": 2"#, r#""door.opacity": 0.5"#);
    assert_eq!(game.lua(door), "0\t5\t0.5");
    game.edit("a.ron", "(0, 1, 0)", "(0, 2, 0)");
    assert_eq!(game.lua(door), "0\t5\t0.5");
    game.edit("a.ron", r#"(name: "it""#, r#"// (name: "it""#);
    assert_eq!(game.lua(door), "0\t2\t1");
}

#[test]
fn a_switch_that_is_on_for_ever_starts_afresh_with_a_new_rule_or_more_to_find() {
    for (old, new) in [(r#"Gone("chip")"#, r#"Gone("coin")"#), (r#"["coin"]"#, r#"["chip"]"#)] {
        let level = YARD.replace("when: Manual", r#"when: Gone("chip"), hold: None"#);
        let mut game = Game::of(&level.replace("entities: [", r#"entities: [(name: "coin", tags: ["coin"]),"#));
        game.run(2);
        let glow = |game: &mut Game| {
            game.run(1);
            game.lua("return level:find('door').glow")
        };
        game.edit("a.ron", "(0, 1, 0)", "(0, 2, 0)");
        assert_eq!(glow(&mut game), "2");
        game.edit("a.ron", old, new);
        assert_eq!(glow(&mut game), "0");
        game.lua("level:find('coin'):despawn()");
        assert_eq!(glow(&mut game), "2");
    }
}

#[test]
fn a_script_that_joins_a_list_starts_alone_and_one_that_leaves_stops() {
    let script = |name: &str| {
        format!("local it = {{}} function it:on_start() while true do print('{name}') wait(1) end end return it")
    };
    let (a, b) = (script("a"), script("b"));
    let mut game = Game::new(&[("a.ron", r#"Level(entities: [(script: "a.lua")])"#), ("a.lua", &a), ("b.lua", &b)]);
    game.run(30);
    game.edit("a.ron", r#""a.lua""#, r#"["b.lua", "a.lua"]"#);
    game.run(30);
    assert_eq!(game.said(), ["a", "b", "a"]);
    game.edit("a.ron", r#", "a.lua""#, "");
    game.run(70);
    assert_eq!(game.said(), ["b"]);
}

#[test]
fn a_changed_default_reaches_those_that_give_no_value() {
    let level = r#"Level(entities: [(name: "a", script: "a.lua"), (name: "b", script: "a.lua", params: { "n": 5 })])"#;
    let mut game = Game::new(&[("a.ron", level), ("a.lua", "param('n', { default = 1 }) return {}")]);
    game.run(1);
    game.edit("a.lua", "= 1", "= 2");
    assert_eq!(game.lua("level:find('a').params.n, level:find('b').params.n"), "2\t5");
}

/// The text lists the switches in a random order, and the truth is worked out in the order in which they were made.
#[test]
fn any_chain_settles_within_the_tick() {
    const LEAVES: usize = 4;
    for seed in 0..25 {
        let mut random = Random(seed);
        let rules: Vec<(usize, [usize; 2])> =
            (LEAVES..14).map(|at| (random.below(3), [random.below(at), random.below(at)])).collect();
        let conditions = rules.iter().map(|(kind, [a, b])| match kind {
            0 => format!(r#"Not("s{a}")"#),
            1 => format!(r#"All(["s{a}", "s{b}"])"#),
            _ => format!(r#"Any(["s{a}", "s{b}"])"#),
        });
        let conditions = (0..LEAVES).map(|_| "Manual".to_owned()).chain(conditions).enumerate();
        let line = |(at, when)| format!(r#"(name: "s{at}", switch: (when: {when}, sets: {{ "self.glow": 1 }})),"#);
        let mut lines: Vec<String> = conditions.map(line).collect();
        lines.sort_by_cached_key(|_| random.word());
        let mut game = Game::of(&format!("Level(entities: [{}])", lines.concat()));
        let mut truth = vec![false; LEAVES];
        for _ in 0..8 {
            let leaf = random.below(LEAVES);
            truth.truncate(LEAVES);
            truth[leaf] = !truth[leaf];
            game.lua(&format!("level:find('s{leaf}').switch.on = {}", truth[leaf]));
            game.run(1);
            for (kind, [a, b]) in &rules {
                truth.push([!truth[*a], truth[*a] && truth[*b], truth[*a] || truth[*b]][*kind]);
            }
            let glows = |at| game.runtime.world()[game.id(&format!("s{at}"))].def.glow == 1.0;
            assert_eq!((0..truth.len()).map(glows).collect::<Vec<_>>(), truth, "seed {seed}");
        }
    }
}
