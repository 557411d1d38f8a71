//! History, seeking and trails.

use super::*;
use crate::level::Value;
use crate::runtime::MarkKind;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Duration;

#[derive(Clone, Debug)]
enum Move {
    Ticks(u64),
    Stick(i8, i8),
    Look(i8),
    Jump(bool),
    Strength(u8),
    /// Of an entity that a reload adds, and which so has another id after a rewind.
    Friction(u8),
    Spawn,
    Restart,
    /// The crates' bounce, and whether there is a rock.
    EditLevel(u8, bool),
    EditScript(u8),
    /// In hundredths of the history.
    Seek(u64),
    Repeat,
    Predict,
    Save,
    Undo,
    Redo,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        8 => (1..90u64).prop_map(Move::Ticks),
        3 => (-4..=4i8, -4..=4i8).prop_map(|(right, forward)| Move::Stick(right, forward)),
        1 => any::<i8>().prop_map(Move::Look),
        2 => any::<bool>().prop_map(Move::Jump),
        2 => (9..15u8).prop_map(Move::Strength),
        2 => (0..4u8).prop_map(Move::Friction),
        1 => prop_oneof![4 => Just(Move::Spawn), 1 => Just(Move::Restart)],
        2 => (1..4u8, prop::bool::weighted(0.8)).prop_map(|(bounce, rock)| Move::EditLevel(bounce, rock)),
        1 => (1..4u8).prop_map(Move::EditScript),
        6 => (0..=110u64).prop_map(Move::Seek),
        1 => Just(Move::Repeat),
        1 => Just(Move::Predict),
        1 => Just(Move::Save),
        3 => prop_oneof![2 => Just(Move::Undo), 1 => Just(Move::Redo)],
    ];
    prop::collection::vec(one, 20..50)
}

fn make(project: &mut Project, chosen: &Move) {
    match *chosen {
        Move::Ticks(count) => project.ticks(count),
        Move::Stick(right, forward) => project.submit(Entry::Stick([right, forward].map(|it| f32::from(it) / 4.0))),
        Move::Look(degrees) => project.submit(Entry::Look([f32::from(degrees) / 3.0, 0.0])),
        Move::Jump(is_pressed) => project.submit(Entry::Action("jump".into(), is_pressed)),
        Move::Strength(strength) => project.tune(&format!("planet.field.strength={strength}")),
        Move::Friction(_) if project.value("rock.friction").is_none() => {}
        Move::Friction(friction) => project.tune(&format!("rock.friction={friction}")),
        Move::Spawn => project.submit(Entry::Console("level:spawn('crate', { position = vec(0, 9, 0) })".into())),
        Move::Restart => project.submit(Entry::Console("level:restart()".into())),
        Move::EditLevel(bounce, has_rock) => {
            let rock = r#"(name: "rock", position: (-3, 5, 0), shape: Sphere(radius: 1)),"#;
            let text = BUSY.replace("0.1", &format!("0.{bounce}")).replace("// more", if has_rock { rock } else { "" });
            project.edit("level.ron", &text);
        }
        Move::EditScript(seconds) => project.edit("crate.lua", &CRATE.replace("1.5", &seconds.to_string())),
        Move::Seek(share) => {
            let range = project.session.timeline().unwrap().range(project.runtime());
            project.session.seek(range.start() + (range.end() - range.start()) * share / 100);
        }
        Move::Repeat => project.session.resume(true),
        Move::Predict => _ = project.session.trail(project.id("hero"), 60, Duration::MAX),
        Move::Undo => _ = project.session.undo(),
        Move::Redo => _ = project.session.redo(),
        Move::Save => _ = project.session.save().unwrap(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn any_rewinding_equals_a_replay_from_the_start(moves in moves(), is_tight in any::<bool>()) {
        let mut project = Project::with_budget(BUSY, if is_tight { 200_000 } else { HISTORY_BUDGET });
        let edits = |project: &Project| {
            let script = project.world().level.assets.bytes(&project.path("crate.lua")).unwrap();
            (project.value("planet.field.strength"), project.value("rock.friction"), script)
        };
        for chosen in &moves {
            let before = edits(&project);
            make(&mut project, chosen);
            if matches!(chosen, Move::Seek(_) | Move::Ticks(_) | Move::Repeat | Move::Predict | Move::Save) {
                prop_assert_eq!(edits(&project), before, "the latest edits are not in force after {:?}", chosen);
            }
        }
        project.ticks(30);
        prop_assert_eq!(&project.session.errors, &[]);
        let replayed = replay(project.session.recording().unwrap()).unwrap();
        prop_assert_eq!((replayed.frame(), replayed.hash()), (project.runtime().frame(), project.runtime().hash()));
    }
}

#[test]
fn every_frame_is_found_as_it_was_and_prints_nothing() {
    let mut project = Project::new(BUSY);
    project.submit(Entry::Stick([0.3, 1.0]));
    let hashes: Vec<u64> = (0..400).map(|_| (project.ticks(1), project.runtime().hash()).1).collect();
    project.session.poll();
    for frame in [399, 1, 120, 121, 119, 250, 251, 240, 400] {
        project.session.seek(frame);
        assert_eq!(project.runtime().hash(), hashes[frame as usize - 1], "at {frame}");
    }
    assert!(project.session.poll().is_empty() && !project.session.is_in_past());
}

#[test]
fn a_trail_follows_tuning_and_is_what_then_happens() {
    let mut project = Project::new(GAP);
    project.jump();
    let (hero, fell_to) = (project.id("hero"), project.position("hero"));
    assert!(fell_to.y < -5.0);
    // From before the jump, so the press has to come from the recorded future.
    project.session.seek(30);
    let missed = project.session.trail(hero, 120, Duration::MAX);
    assert_eq!((missed.points[120], &missed.landings[..]), (fell_to, &[][..]));

    project.tune("moon.field.strength=15");
    project.tune("moon.field.strength=10");
    let landed = project.session.trail(hero, 120, Duration::MAX);
    let [(after, place)] = &landed.landings[..] else { panic!("{:?}", landed.landings) };
    assert_eq!(place, "far");
    assert!(after.abs_diff(12 + 72) <= 2, "2 × 6 / 10 s in the air, and not until {after}");
    assert_eq!(project.session.recorded_trail(hero, 120, Duration::MAX), missed);

    project.session.resume(true);
    project.ticks(120);
    assert_eq!(project.position("hero"), landed.points[120]);
    let marks = project.session.timeline().unwrap().marks().iter().filter(|mark| mark.frame > 1);
    let marks: Vec<_> = marks.map(|mark| (mark.kind, mark.text.as_str())).collect();
    let edit = (MarkKind::Edit, "edited");
    assert_eq!(marks, [edit, (MarkKind::Press, "pressed jump"), (MarkKind::Event, "hero: landed far")]);
}

#[test]
fn playing_on_from_the_past_can_be_undone() {
    let mut project = Project::new(BUSY);
    project.submit(Entry::Stick([0.3, 1.0]));
    project.ticks(100);
    project.tune("planet.field.strength=9");
    project.ticks(100);
    let first = project.runtime().hash();
    project.session.seek(40);
    project.session.resume(false);
    project.submit(Entry::Stick([-1.0, 0.0]));
    project.ticks(30);
    let second = project.runtime().hash();
    for (undoes, end, hash) in [(true, 200, first), (false, 70, second), (true, 200, first)] {
        if undoes { project.session.undo() } else { project.session.redo() }.unwrap();
        assert_eq!((project.runtime().frame(), project.value("planet.field.strength")), (40, Some(Value::Number(9.0))));
        project.session.seek(u64::MAX);
        assert_eq!((project.runtime().frame(), project.runtime().hash()), (end, hash));
    }
    assert_eq!(replay(project.session.recording().unwrap()).unwrap().hash(), first);
}

#[test]
fn a_long_drag_costs_history_only_its_patches() {
    let mut project = Project::with_budget(BUSY, 1 << 20);
    for round in 0..600 {
        let edit = Edit::new(Place::Entity(0), "glow", Value::Number(f64::from(round) / 100.0));
        project.session.try_edit("dragged", |rewrite| rewrite.set(&[edit])).unwrap();
        project.ticks(1);
    }
    assert_eq!(project.session.timeline().unwrap().range(project.runtime()), 0..=600);
    project.session.undo().unwrap();
    assert!(!project.session.has_unsaved());
}

#[test]
fn predicting_leaves_no_trace() {
    let [mut plain, mut watched] = [0, 1].map(|_| Project::new(BUSY));
    for project in [&mut plain, &mut watched] {
        project.edit("crate.lua", &CRATE.replace("self:despawn()", "error('only in the future')"));
        project.ticks(50);
        project.session.poll();
    }
    let facts = |project: &Project| {
        let (runtime, timeline) = (project.runtime(), project.session.timeline().unwrap());
        let journal = (runtime.journal.cursor(), runtime.journal.frames_played, runtime.journal.since(0).count());
        (runtime.hash(), journal, runtime.scripts.suspended(), timeline.bytes(), timeline.marks().clone())
    };
    let before = facts(&watched);
    assert_eq!(watched.session.trail(watched.id("hero"), 180, Duration::MAX).points.len(), 181);
    assert_eq!(facts(&watched), before);
    assert!(watched.session.poll().is_empty() && watched.session.errors.is_empty());
    for project in [&mut plain, &mut watched] {
        project.ticks(100);
    }
    assert_eq!(watched.runtime().hash(), plain.runtime().hash());
    assert_eq!(watched.session.errors.len(), 1);

    // Resuming from before an error takes it back.
    watched.session.seek(60);
    watched.ticks(1);
    assert_eq!(watched.session.errors, []);
}

#[test]
fn history_thins_and_then_drops_to_keep_its_budget() {
    let budget = 100_000;
    let mut project = Project::with_budget(GAP, budget);
    for _ in 0..12_000 {
        project.submit(Entry::Look([0.1, 0.0]));
        project.ticks(1);
        assert!(project.session.timeline().unwrap().bytes() <= budget);
    }
    let start = *project.session.timeline().unwrap().range(project.runtime()).start();
    assert!((1..11_800).contains(&start), "{start}");
    assert_eq!(project.runtime().journal.since(0).next().unwrap().0, start);
    project.session.seek(0);
    assert_eq!(project.runtime().frame(), start);
    // The recording is of the whole run all the same.
    assert_eq!(replay(project.session.recording().unwrap()).unwrap().frame(), 12_000);
}

#[test]
fn old_versions_of_the_level_are_let_go() {
    for (budget, is_paused) in [(Some(200_000), true), (Some(200_000), false), (None, false)] {
        let mut project = Project::with_budget(GAP, budget.unwrap_or(0));
        project.session.timeline.take_if(|_| budget.is_none());
        let mut versions = Vec::new();
        for round in 0..300 {
            project.edit("level.ron", &GAP.replace("strength: 20", &format!("strength: 21.{round}1")));
            project.ticks(u64::from(!is_paused));
            versions.push(Arc::downgrade(&project.world().level));
        }
        let alive = versions.iter().filter(|version| version.strong_count() > 0).count();
        assert!(alive <= budget.map_or(1, |budget| budget / GAP.len() / 10), "{alive} are alive");
        project.ticks(5);
        project.session.seek(0);
        project.ticks(5);
        assert_eq!(project.value("moon.field.strength"), Some(Value::Number(21.2991)));
        assert_eq!(replay(project.session.recording().unwrap()).unwrap().hash(), project.runtime().hash());
    }
}
