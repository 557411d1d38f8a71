//! The inspector, the timeline and the console.

use super::*;

#[test]
fn a_missed_jump_is_rewound_tuned_saved_and_kept_as_a_test() {
    let mut bench = Bench::new(GAP, Project::jump);
    // The track shows five seconds, so a tenth of it is about tick 30.
    bench.slide("Timeline", &[0.4, 0.3, 0.1]);
    let frame = bench.runtime().frame();
    assert!((27..=31).contains(&frame) && bench.shows("no landing ahead"), "{frame}");

    bench.click("Inspect moon");
    bench.slide("field.strength slider", &[0.4, 0.3, 0.2]);
    let strength = bench.value("moon.field.strength");
    assert!((8.0..11.0).contains(&strength.parse::<f32>().unwrap()), "{strength}");
    assert!(bench.shows("lands on far") && bench.shows("1 unsaved") && bench.shows("strength •"));
    let trails = &bench.harness.state().panels.as_ref().unwrap().trails;
    assert!(trails.old.landings.is_empty() && trails.old.points.last().unwrap().y < -5.0);
    assert!(bench.game().title().contains('*'));

    bench.press(Modifiers::COMMAND, Key::S);
    assert_eq!(bench.project.read("level.ron"), GAP.replace("strength: 20", &format!("strength: {strength}")));
    assert!(!bench.shows("unsaved") && bench.runtime().frame() == frame);

    let foreseen = bench.game().panels.as_ref().unwrap().trails.new.points[150 - frame as usize];
    bench.click("Repeat input");
    bench.run_until_paused();
    let hero = bench.runtime().world().player().unwrap();
    assert_eq!((bench.runtime().frame(), bench.runtime().world().pose(hero).translation), (150, foreseen));

    bench.click("Save test");
    bench.tap(Key::F8);
    assert!(bench.game().may_close());
    assert!(bench.project.read("tests/level-1.test.lua").contains("expect(t, \"landed\", \"far\""));

    let (hash, file) = (bench.runtime().hash(), bench.project.path("recordings/level-1.replay"));
    let (playback, runtime, _) = Playback::start(&disk(), read_recording(&file).unwrap()).unwrap();
    let (show, session) = Show::recording(&file, playback, runtime);
    let mut bench = Bench::of(bench.project, session, Some(show));
    bench.run_until_paused();
    assert!(bench.shows("the replay matches the recording at tick 150") && bench.runtime().hash() == hash);
}

#[test]
fn repeated_input_runs_on_to_a_landing_that_now_comes_later() {
    let mut bench = Bench::new(GAP, Project::jump);
    bench.click("Previous mark");
    bench.click("Inspect moon");
    bench.enter("field.strength", "4");
    bench.click("Repeat input");
    bench.run_until_paused();
    // 2 × 6 / 4 s in the air, from tick 42.
    assert!(bench.runtime().frame().abs_diff(42 + 180) <= 2, "{}", bench.runtime().frame());
}

#[test]
fn a_drag_is_one_undo() {
    let mut bench = Bench::new(GAP, |_| {});
    bench.enter("Search", "MOO");
    bench.slide("field.strength slider", &[0.4, 0.6, 0.8, 1.2]);
    bench.enter("field.priority", "3");
    let values = |bench: &Bench| ["strength", "priority"].map(|key| bench.value(&format!("moon.field.{key}")));
    assert_eq!(values(&bench), ["50", "3"]);
    bench.click("Undo");
    assert_eq!(values(&bench), ["50", "0"]);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert!(values(&bench) == ["20", "0"] && !bench.shows("unsaved"));
    bench.press(Modifiers::COMMAND, Key::Y);
    bench.click("Redo");
    assert_eq!(values(&bench), ["50", "3"]);
}

#[test]
fn each_kind_of_property_has_a_control_that_works() {
    let params = r#"params: { "power": 12, "on": true, "say": "hi", "door": Entity("far"), "aim": (0, 1, 0) },"#;
    let mut bench = Bench::new(&GAP.replace("\"near\",", &format!("\"near\", {params}")), |_| {});
    bench.click("Search");
    let in_list = bench.harness.query_all_by_label("near").next().unwrap().rect().center();
    bench.drag(&[in_list]);
    bench.enter("params.power", "2,5");
    bench.click("params.on");
    bench.enter("params.say", "\"x\"");
    bench.enter("params.aim.z", "-3");
    bench.click("params.door");
    bench.click("moon");
    bench.enter("Add to params", "list: [1, 2]");
    bench.click("Shorten params.list");
    let expected =
        r#"{ "aim": (0, 1, -3), "door": Entity("moon"), "list": [1], "on": false, "power": 2.5, "say": "\"x\"" }"#;
    assert_eq!(bench.value("near.params"), expected);

    bench.click("shape");
    bench.click("Sphere");
    bench.enter("shape.radius", "-1");
    assert!(bench.shows("`radius` cannot be negative") && bench.value("near.shape") == "Sphere(radius: 1)");
    for section in ["Live values", "Gravity", "More properties"] {
        bench.click(section);
    }
    bench.harness.set_size(vec2(1280.0, 2400.0));
    bench.harness.run_steps(10);
    bench.click("Add spin");
    bench.enter("water", "(drag: 5)");
    assert_eq!([bench.value("near.spin"), bench.value("near.water.drag")], ["(0, 0, 0)", "5"]);

    // What is still being typed is saved too.
    bench.type_in("shape.radius", "4");
    bench.press(Modifiers::COMMAND, Key::S);
    assert!(bench.project.read("level.ron").contains("Sphere(radius: 4)") && !bench.shows("unsaved"));
}

#[test]
fn looking_at_things_changes_nothing() {
    let level =
        GAP.replace("strength: 20", "strength: 20.123456, fade: 0.00001").replace("(0, 0.9, 0)", "(0.1234567, 0.9, 0)");
    let mut bench = Bench::new(&level, |project| project.ticks(20));
    let hash = bench.runtime().hash();
    for (name, field) in
        [("hero", "position.x"), ("moon", "field.strength"), ("moon", "field.fade"), ("level", "gravity.y")]
    {
        bench.enter("Search", name);
        bench.click(field);
        bench.tap(Key::Enter);
        bench.click("More properties");
    }
    assert!(bench.runtime().hash() == hash && bench.game().session.edit_count() == 0);
}

#[test]
fn a_click_on_the_game_picks_what_is_under_it() {
    let mut bench = Bench::new(GAP, |project| project.ticks(5));
    bench.harness.run_steps(20);
    for (name, point) in [("far", [0.0, 0.0, -14.0]), ("near", [-2.0, 0.0, 0.0]), ("hero", [0.0, 1.0, 0.0])] {
        bench.drag(&[bench.seen(point)]);
        assert_eq!(bench.selected(), [name]);
    }
    assert!(!bench.game().is_mouse_captured && bench.shows("20.00 m/s² on hero") && bench.shows("wins"));
}

#[test]
fn time_pauses_steps_and_slows() {
    let mut bench = Bench::new(GAP, Project::jump);
    for (button, frame) in
        [("Step forward", 151), ("Step back", 150), ("Previous mark", 42), ("Step forward", 43), ("Next mark", 151)]
    {
        bench.click(button);
        assert_eq!(bench.runtime().frame(), frame, "{button}");
    }
    bench.press(Modifiers::SHIFT, Key::Comma);
    bench.tap(Key::Comma);
    bench.click("1/4");
    bench.tap(Key::P);
    let start = bench.runtime().frame();
    bench.harness.run_steps(40);
    assert_eq!(bench.runtime().frame() - start, 10);
    // Playing by hand from the past leaves the old future behind, and the stick that was held in it.
    assert!(bench.runtime().journal.frames_played < 60 && bench.runtime().world().input.stick == [0.0; 2]);
}

#[test]
fn the_console_runs_lua_and_the_panels_show_what_scripts_do() {
    let mut bench = Bench::new(&GAP.replace("\"hero\",", "\"hero\", script: \"crate.lua\","), |_| {});
    bench.tap(Key::F2);
    bench.enter("Lua", "print('pa' .. 'use, ok.')");
    bench.enter("Lua", "level.player.state.lives = 6 * 7");
    bench.enter("Lua", "level.player.speeed");
    assert!(bench.shows("pause, ok.") && bench.shows("no property `speeed`") && bench.rect("42").left() > 900.0);
    bench.click("prints");
    assert!(!bench.shows("pause, ok.") && bench.runtime().frame() == 0);

    bench.game().session.submit(Entry::Console("level.player:jump()".into())).unwrap();
    bench.click("Stats");
    bench.tap(Key::P);
    bench.harness.run_steps(60);
    assert!(bench.shows("hero: landed near") && bench.shows("characters"));
    bench.tap(Key::P);
    // 6² / (2 × 20) m.
    assert!(bench.shows("height 0.0 m, top 0.9"));
}

#[test]
fn closing_asks_about_unsaved_tuning() {
    let mut bench = Bench::new(GAP, |_| {});
    bench.enter("character.jump_speed", "8");
    for (answer, closes) in [("Cancel", false), ("Save and quit", true)] {
        assert!(!bench.game().may_close());
        bench.harness.run_steps(3);
        assert!(bench.shows("hero.character.jump_speed=8"));
        bench.click(answer);
        assert_eq!(bench.game().wants_to_close(), closes);
    }
    assert_eq!(bench.project.read("level.ron"), GAP.replace("character: ()", "character: (jump_speed: 8)"));
}

#[test]
fn a_watched_test_stops_at_its_failing_tick_and_starts_again_when_saved() {
    let project = Project::new(GAP);
    let file = project.path("a.test.lua");
    let text = "test('falls far', 'level.ron', function() end)
        test('falls', 'level.ron', function(t) t:ticks(25) assert(false, 'too slow') end)";
    std::fs::write(&file, text).unwrap();
    assert!(Show::test(&disk(), &file, "flies", Default::default()).is_err());
    let (show, session) = Show::test(&disk(), &file, "falls", Default::default()).unwrap();
    let mut bench = Bench::of(project, session, Some(show));
    bench.run_until_paused();
    assert!(bench.shows("the test failed at tick 25") && bench.shows("too slow"));
    bench.tap(Key::Comma);
    bench.tap(Key::P);
    bench.run_until_paused();
    assert_eq!(bench.runtime().frame(), 25);

    bench.enter("character.jump_speed", "8");
    std::fs::write(&file, text.replace("false", "true")).unwrap();
    bench.harness.run_steps(60);
    assert!(bench.shows("the test passed at tick 25") && !bench.shows("too slow"));
    assert!(bench.value("hero.character.jump_speed") == "8" && bench.shows("1 unsaved"));
}
