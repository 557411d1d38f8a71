//! Holds the answers to the truth, which is read after every tick of random programs.

use super::cause::By;
use super::*;
use crate::id::EntityId;
use crate::runtime::{Entry, HISTORY_BUDGET, PastRun, Runtime, Timeline};
use crate::script::Data;
use crate::script::properties::convert::to_data;
use crate::tests::{Game, seeded};
use proptest::prelude::*;

const LEVEL: &str = r#"Level(script: "a.lua", entities: [
    (name: "lamp", shape: Sphere(radius: 1), solid: false, script: "a.lua"),
    (name: "gem", position: (9, 0, 0), shape: Sphere(radius: 1), solid: false),
    (name: "lever", switch: (when: Manual, seconds: 0.1, sets: { "lamp.glow": 0.5 })),
])"#;
const SUBJECTS: [&str; 7] = [
    "level.state.n",
    "level.state.bag.n",
    "level.state.list.1",
    "lamp.state.n",
    "level.saved.n",
    "lamp.glow",
    "gem.alive",
];
const TICKS: u64 = 70;

/// `N` stands for a number that tells which line has written it.
const STATEMENTS: [&str; 21] = [
    "level.state.n = N",
    "self.state.n = N",
    "level.saved.n = N",
    "level.state.bag = { n = N }",
    "level.state.bag = {}",
    "level.state.bag = nil",
    "local bag = level.state.bag if bag then bag.n = N end",
    "if level.state.bag then self.state.alias = level.state.bag end",
    "if self.state.alias then self.state.alias.n = N end",
    "level.state.list = {}",
    "if level.state.list then table.insert(level.state.list, 1, N) end",
    "level.state = { n = N }",
    "lamp.glow = N / 1e7",
    "lamp:tween('glow', 0.9, 0.1)",
    "self:after(0.1, 'later')",
    "self:cover()",
    "if gem then gem:despawn() end",
    "level:find('lever').switch.on = level.tick % 2 == 0",
    "if level.tick == 40 then level:restart() end",
    "self:slowly()",
    "lamp:emit('ping')",
];

/// The statements of `later`, of `slowly`, of `on_ping` and of `on_tick`, each with how often it runs.
fn program(bodies: &[Vec<(usize, u64)>]) -> String {
    let mut lines = vec![
        "local a = {}".to_owned(),
        "function a:cover() level:find('lamp'):override('glow', 0.25, 0.05) wait(0.1) end".into(),
    ];
    for (place, (name, body)) in ["later", "slowly", "on_ping", "on_tick"].into_iter().zip(bodies).enumerate() {
        lines.push(format!("function a:{name}() local lamp, gem = level:find('lamp'), level:find('gem')"));
        // Only `on_tick` starts the others, so that no program calls itself for ever.
        for (statement, period) in body.iter().filter(|(statement, _)| place == 3 || *statement < 19) {
            let number = format!("({}000 + level.tick)", lines.len() + 1);
            let period = if place == 3 { period * 3 } else { 1 };
            lines.push(format!(
                "if level.tick % {period} == {} then {} end",
                period / 2,
                STATEMENTS[*statement].replace('N', &number)
            ));
            lines.extend((name == "slowly").then(|| "wait_any(0.05, { lamp, 'ping' })".into()));
        }
        lines.push("end".into());
    }
    lines.join("\n") + "\nreturn a"
}

/// By way of the inspector's own reads.
fn truth(runtime: &Runtime, subject: &str) -> Data {
    let (world, steps) = (runtime.world(), subject.split('.').map(String::from).collect::<Vec<_>>());
    let id = world.placed_as(&steps[0]).unwrap_or(EntityId::LEVEL);
    match &*steps[1] {
        "state" => runtime.scripts.state(id).at(&steps[2..]),
        "saved" => runtime.scripts.saved().data().at(&steps[2..]),
        key => to_data(&world, id, &world.read(id, &[key], &|_, _| Default::default()).unwrap(), &String::new),
    }
}

/// Plays with a keyframe every 15 ticks. `each` is called before each tick, and after the last.
fn play(game: &mut Game, ticks: u64, mut each: impl FnMut(&mut Game)) -> PastRun {
    let mut timeline = Timeline::new(&game.runtime, HISTORY_BUDGET);
    for _ in 0..ticks {
        each(game);
        game.runtime.tick();
        timeline.after_tick(&mut game.runtime, 0.001);
    }
    each(game);
    timeline.past_run(&game.runtime)
}

fn ask(game: &Game, past: &PastRun, subject: &str) -> Answer {
    why(past, &Subject::parse(&game.runtime.world(), subject).unwrap(), &mut |_, _| true).unwrap()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn why_agrees_with_reading_the_value_after_every_tick(
        bodies in prop::collection::vec(prop::collection::vec((0..STATEMENTS.len(), 1..6u64), 2..10), 4),
        followed in 0..SUBJECTS.len(),
    ) {
        let script = program(&bodies);
        let files = [("a.ron", LEVEL), ("a.lua", &*script)];
        let (mut game, mut seen) = (Game::new(&files), Vec::new());
        let past = play(&mut game, TICKS, |game| seen.push(SUBJECTS.map(|it| truth(&game.runtime, it))));
        prop_assert_eq!(game.said(), Vec::<String>::new());
        for (place, subject) in SUBJECTS.into_iter().enumerate() {
            let answer = ask(&game, &past, subject);
            let mut value = &answer.start.1;
            for change in &answer.changes {
                prop_assert_eq!(&change.old, value, "{} at {}", subject, change.tick);
                value = &change.new;
                let (by, last) = (change.by(), change.cause.steps.last().unwrap());
                prop_assert!(matches!(last.by, By::Event | By::Start), "{:?}\n{}", answer.lines(change), script);
                if let (By::Script, Data::Number(number @ 1000.0..), None) = (by.by, value, &by.name) {
                    let line = by.place.as_ref().unwrap().line;
                    prop_assert_eq!(line, *number as usize / 1000, "{:?}\n{}", answer.lines(change), script);
                }
            }
            for (tick, values) in (0..).zip(&seen) {
                if !answer.changes.iter().any(|change| (change.tick..change.until).contains(&tick)) {
                    let told = answer.changes.iter().rfind(|change| change.until <= tick).map_or(&answer.start.1, |it| &it.new);
                    prop_assert_eq!(told, &values[place], "{} at {}\n{}", subject, tick, script);
                }
            }
        }

        // Asked as it runs, the run and the answer are the same as in stretches afterwards.
        let mut asked = Game::new(&files);
        let subject = Subject::parse(&asked.runtime.world(), SUBJECTS[followed]).unwrap();
        let following = Following::start(&mut asked.runtime, subject);
        asked.run(TICKS as u32);
        if let Ok(answer) = following.finish(&mut asked.runtime) {
            let gist = |answer: &Answer| answer.changes.iter().map(|it| answer.lines(it).remove(0)).collect::<Vec<_>>();
            prop_assert_eq!(gist(&answer), gist(&ask(&game, &past, SUBJECTS[followed])), "{}", script);
        }
        prop_assert_eq!(asked.runtime.hash(), game.runtime.hash());
    }
}

const COUNTER: &str = "local a = {}
function a:on_start() self.state.n = 0 self:count() end
function a:count()
    for step = 1, 100 do
        local twice = step * 2
        wait(0.5)
        self.state.n = step
    end
end
return a";

fn counting() -> Game {
    Game::new(&[("a.ron", r#"Level(script: "a.lua", entities: [(name: "lamp")])"#), ("a.lua", COUNTER)])
}

#[test]
fn the_latest_change_is_told_first_and_its_cause_once_that_is_found() {
    let mut game = counting();
    let past = play(&mut game, 310, |_| {});
    let mut told = Vec::new();
    let subject = Subject::parse(&game.runtime.world(), "level.state.n").unwrap();
    let whole = why(&past, &subject, &mut |answer, _| {
        told.extend(answer.filter(|it| !it.changes.is_empty()).cloned());
        true
    });
    assert_eq!(told[0].changes.iter().map(|it| it.tick).collect::<Vec<_>>(), [300]);
    let whole = whole.unwrap();
    assert_eq!(whole.changes.len(), 11);
    let lines = whole.lines(&whole.changes[10]);
    assert_eq!(lines[0], "tick 300: 9 -> 10, by the script of level, at a.lua:7");
    assert_eq!(
        lines[1..],
        ["    because in tick 0 level called `count`, at a.lua:2", "    because in tick 0 level started"]
    );
}

#[test]
fn saves_and_the_console_are_causes() {
    let mut game = counting();
    let past = play(&mut game, 40, |game| match game.runtime.frame() {
        10 => game.edit("a.ron", "name: \"lamp\"", "name: \"lamp\",\n glow: 0.5"),
        20 => drop(game.lua("level:find('lamp').glow = 0.75")),
        30 => drop(game.runtime.submit(Entry::Restart)),
        _ => {}
    });
    let answer = ask(&game, &past, "lamp.glow");
    let lines: Vec<String> = answer.changes.iter().flat_map(|change| answer.lines(change)).collect();
    let wanted = [
        "tick 10: 0 -> 0.5, by a save or an edit, at a.ron:2",
        "tick 20: 0.5 -> 0.75, by a line in the console",
        "tick 30: 0.75 -> 0.5, by a restart",
    ];
    assert_eq!(lines, wanted);
    assert_eq!(answer.changes[0].frame_shown(), 11);
}

#[test]
fn a_watch_is_worked_out_over_the_whole_past() {
    let mut game = counting();
    let past = play(&mut game, 100, |_| {});
    let series = series(&past, "level.state.n >= 2", &mut |_, _| true).unwrap();
    assert_eq!(
        series.0.iter().map(|it| (it.frame, it.text())).collect::<Vec<_>>(),
        [(0, "false".into()), (60, "true".into())]
    );
    assert_eq!(series.first_true(), Some(60));
}

#[test]
fn a_print_that_was_added_later_shows_what_it_would_have_printed() {
    let mut game = counting();
    let past = play(&mut game, 100, |game| {
        if game.runtime.frame() == 80 {
            // It needs a local that the running task has not kept.
            game.edit(
                "a.lua",
                "        self.state.n = step",
                "        print(step, twice)\n        self.state.n = step",
            );
        }
    });
    let latest = game.runtime.world().level.assets.clone();
    let found = past_prints(&past, &latest, &mut |_, _| true).unwrap();
    let prints: Vec<_> = found.prints.iter().map(|it| (it.frame, it.text.as_str())).collect();
    assert_eq!((&prints[..2], found.are_only_new), (&[(30, "1\t2"), (60, "2\t4")][..], true));
}

#[test]
fn prints_of_a_script_that_does_more_than_print_come_with_a_warning() {
    let mut game = counting();
    let past = play(&mut game, 50, |_| {});
    let with = |line: &str| {
        let text = COUNTER.replace("self.state.n = step", &format!("self.state.n = step {line}"));
        let latest = game.runtime.world().level.assets.with_changes([("a.lua".into(), Ok(text.as_bytes().into()))]);
        past_prints(&past, &latest, &mut |_, _| true).unwrap().strays_by
    };
    assert_eq!([with("print(step)"), with("level:find('lamp').glow = 1")], [None, Some(30)]);
}
