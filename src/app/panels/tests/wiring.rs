//! Rules with no code in the editor: recording and previewing switches, scripts as parts, tasks and overrides.

use super::building::assert_near;
use super::*;

const HALL: &str = r#"Level(entities: [
    (name: "floor", position: (0, -0.5, 0), shape: Box(size: (30, 1, 30))),
    (name: "hero", player: true, character: (), on: "floor", position: (-12, 0.5, 12)),
    (name: "plate", on: "floor", position: (-6, 0.5, 6), shape: Box(size: (2, 0.2, 2))),
    (name: "door", on: "floor", position: (4, 0.5, 0), shape: Box(size: (3, 3, 0.3))),
    (tags: ["chip"], position: (10, 1, 8), shape: Sphere(radius: 0.5), solid: false),
])
"#;

const LAMP: &str = r##"param("power", { default = 2, min = 0, max = 5, about = "How bright it is." })
param("tint", { kind = "color", default = "#ff0000" })
param("aim", { kind = "entity", about = "What it shines on." })
return {}
"##;

impl Bench {
    fn hall(level: &str) -> Self {
        let mut bench = Self::building_in(level);
        bench.look_from([0.0, 25.0, 50.0]);
        bench.click("Snap");
        bench
    }

    fn wired(sets: &str) -> Self {
        Self::hall(&HALL.replace("0.2, 2))", &format!("0.2, 2)), switch: (sets: {{ {sets} }})")))
    }

    /// Where the editor shows an entity.
    fn shown(&self, name: &str) -> Vec3 {
        let world = self.harness.state().panels.as_ref().unwrap().selection.preview.world();
        let world = world.unwrap_or_else(|| self.runtime().world());
        world.pose(world.find(name).unwrap()).translation
    }

    /// Where the door is while that switch is on.
    fn opened(&mut self, switch: &str, door: &str) -> Vec3 {
        self.enter("Search", switch);
        self.click("Preview");
        let position = self.shown(door);
        self.click("Preview");
        position
    }

    fn write_file(&self, name: &str, text: &str) {
        crate::project::create_file(&self.project.path(name), text.as_bytes()).unwrap();
    }
}

#[test]
fn what_is_changed_while_recording_is_what_the_switch_sets() {
    let mut bench = Bench::hall(HALL);
    bench.click_at([-6.0, 0.2, 6.0]);
    bench.press(Modifiers::SHIFT, Key::R);
    bench.pull(bench.seen([4.0, 1.5, 0.15]), bench.seen([4.0, 3.5, 0.15]));
    // A second drag goes on from where the first left it.
    bench.pull(bench.seen([4.0, 3.5, 0.15]), bench.seen([4.0, 4.5, 0.15]));
    assert_near(bench.shown("door"), [4.0, 4.5, 0.0], 1e-4);
    assert_near(bench.position("door"), [4.0, 1.5, 0.0], 1e-4);
    assert!(bench.shows("held by the switch plate"));
    bench.click("Sky and camera");
    bench.enter("sky.stars", "0.25");
    bench.click("Done");
    let sets = r#"0.2, 2)), switch: (sets: { "door.lift": 3, "level.sky.stars": 0.25 })"#;
    assert_eq!((bench.text(), bench.selected()), (HALL.replace("0.2, 2))", sets), vec!["plate".to_owned()]));

    // Back where it began, there is nothing to set.
    bench.click("Record");
    bench.pull(bench.seen([4.0, 4.5, 0.15]), bench.seen([4.0, 1.5, 0.15]));
    bench.pull(bench.seen([4.0, 1.5, 0.15]), bench.seen([7.0, 1.5, 0.15]));
    bench.tap(Key::Escape);
    bench.click("Remove level.sky.stars");
    assert!(bench.line("plate").ends_with(r#"switch: (sets: { "door.position.x": 7 })),"#), "{}", bench.text());
}

#[test]
fn what_is_deleted_while_recording_is_only_disabled_by_the_switch() {
    let mut bench = Bench::hall(HALL);
    bench.click_at([-6.0, 0.2, 6.0]);
    bench.press(Modifiers::SHIFT, Key::R);
    bench.click_at([4.0, 1.5, 0.15]);
    bench.press(Modifiers::COMMAND, Key::D);
    bench.tap(Key::Delete);
    bench.click("Done");
    assert_eq!(bench.text(), HALL.replace("0.2, 2))", r#"0.2, 2)), switch: (sets: { "door.enabled": false })"#));
}

#[test]
fn a_preview_lights_the_wires_and_leaves_the_game_alone() {
    let mut bench = Bench::wired(r#""door.lift": 3, "level.camera.distance": 4"#);
    let lit = |bench: &Bench| {
        bench.harness.state().panels.as_ref().unwrap().editor.wires.iter().map(|it| it.is_lit).collect::<Vec<_>>()
    };
    bench.click_at([-6.0, 0.2, 6.0]);
    let hash = bench.runtime().hash();
    assert_eq!(lit(&bench), [false, false]);
    bench.click("Preview");
    assert_eq!((lit(&bench), bench.runtime().hash()), (vec![true, true], hash));
    assert_near(bench.shown("door"), [4.0, 4.5, 0.0], 1e-4);
    bench.tap(Key::P);
    assert_near(bench.shown("door"), [4.0, 1.5, 0.0], 1e-4);
}

#[test]
fn a_condition_is_chosen_by_clicking_what_to_wait_for() {
    let mut bench = Bench::wired(r#""door.lift": 3"#);
    bench.add_at("switch", [0.0, 0.0, 10.0]);
    bench.click("Wait for…");
    bench.click_at([10.0, 1.0, 8.0]);
    assert!(bench.text().contains(r#"switch: (when: Gone("chip"))"#), "{}", bench.text());
    bench.click("Wait for…");
    bench.click_at([-6.0, 0.2, 6.0]);
    bench.click("Stays on");
    assert!(bench.text().contains(r#"switch: (when: All(["plate"]), hold: None)"#), "{}", bench.text());
    bench.click_at([-6.0, 0.2, 6.0]);
    bench.tap(Key::Delete);
    assert!(bench.text().contains("switch: (when: Manual, hold: None)"), "{}", bench.text());
}

#[test]
fn wires_follow_a_move_a_rename_a_duplicate_a_prefab_and_a_delete() {
    let mut bench = Bench::wired(r#""door.glow": 1, "door.position.x": 7"#);
    bench.pull(bench.seen([4.0, 0.1, 0.15]), bench.seen([-2.0, 0.0, -4.0]));
    let door = bench.position("door");
    assert!(door.x < 0.0);
    bench.press(Modifiers::COMMAND, Key::R);
    bench.answer("gate");
    let sets = format!(r#"{{ "gate.glow": 1, "gate.position.x": {} }}"#, door.x + 3.0);
    assert!(bench.line("plate").contains(&sets), "{}", bench.text());

    bench.hold(Modifiers::SHIFT);
    bench.click_at([-6.0, 0.2, 6.0]);
    bench.hold(Modifiers::NONE);
    bench.press(Modifiers::COMMAND, Key::D);
    bench.press(Modifiers::COMMAND, Key::G);
    bench.answer("lock");
    for [switch, door] in [["plate", "gate"], ["lock/plate 2", "lock/gate 2"]] {
        let closed = bench.position(door);
        assert_near(bench.opened(switch, door), closed + Vec3::X * 3.0, 0.011);
    }
    bench.enter("Search", "gate");
    bench.tap(Key::Delete);
    assert!(bench.line(r#"name: "plate","#).ends_with("switch: ()),"), "{}", bench.text());
}

#[test]
fn a_script_is_chosen_from_a_list_and_its_params_have_their_own_controls() {
    let mut bench = Bench::hall(HALL);
    bench.write_file("lamp.lua", LAMP);
    bench.click_at([4.0, 1.5, 0.15]);
    bench.click("Add a script");
    bench.click("lamp.lua");
    assert_eq!(bench.text(), HALL);
    bench.click_at([10.0, 1.0, 8.0]);
    assert!(
        bench.line("door").ends_with(r#"script: "lamp.lua", params: { "aim": Entity("chip") }),"#),
        "{}",
        bench.text()
    );

    // The slider ends at the declared `max`, and the other default stays out of the text.
    bench.slide("params.power slider", &[0.4, 0.8, 1.2]);
    bench.click("Pick params.aim");
    bench.click_at([-6.0, 0.2, 6.0]);
    assert!(bench.line("door").ends_with(r#"params: { "aim": Entity("plate"), "power": 5 }),"#), "{}", bench.text());
    assert!(bench.shows("params.tint"));
    bench.hover(bench.rect("power •").center());
    bench.harness.run_steps(10);
    assert!(bench.shows("How bright it is."));
    bench.click("Remove lamp.lua");
    assert_eq!(bench.line("door"), HALL.lines().nth(4).unwrap().trim());
}

#[test]
fn add_includes_the_file_of_a_prefab_and_copies_one_from_another_level() {
    let mut bench = Bench::hall(HALL);
    bench.write_file("lamp.lua", LAMP);
    bench.write_file("parts/lamps.ron", r#"Level(prefabs: { "torch": (script: "../lamp.lua") })"#);
    bench.write_file(
        "other.ron",
        r#"Level(prefabs: { "urn": (shape: Sphere(radius: 1)) }, entities: [(prefab: "urn")])"#,
    );
    bench.add_at("torch", [0.0, 0.0, 10.0]);
    bench.click_at([4.0, 1.5, 0.15]);
    assert!(bench.text().contains(r#"include: ["parts/lamps.ron"]"#), "{}", bench.text());
    assert!(bench.line("torch").ends_with(r#"params: { "aim": Entity("door") }),"#), "{}", bench.text());
    bench.add_at("urn", [5.0, 0.0, 10.0]);
    assert!(bench.text().contains(r#""urn": (shape: Sphere(radius: 1))"#) && !bench.text().contains("other.ron"));
}

#[test]
fn the_kit_is_copied_in_and_each_of_its_pieces_runs_as_it_is_dropped() {
    let mut bench = Bench::hall(HALL);
    bench.add_at("spring", [0.0, 0.0, 10.0]);
    assert!(bench.text().contains(r#"include: ["kit/kit.ron"]"#) && !bench.project.read("kit/spring.lua").is_empty());
    let names: Vec<_> = bench.runtime().world().level.prefabs.keys().cloned().collect();
    for name in names {
        bench.add_at(&name, [-5.0, 0.0, -10.0]);
        if bench.harness.state().panels.as_ref().unwrap().selection.pending.is_some() {
            bench.click_at([4.0, 1.5, 0.15]);
        }
        assert!(bench.text().contains(&format!("prefab: {name:?}")), "{name}");
        bench.game().session.tick();
        assert_eq!(bench.runtime().scripts.suspended(), [""; 0], "{name}");
        bench.tap(Key::Delete);
    }
}

#[test]
fn the_tutorial_s_star_appears_when_the_coins_are_gone() {
    let mut bench = Bench::hall(HALL);
    bench.add_at("coin", [0.0, 0.0, 10.0]);
    bench.add_at("exit", [8.0, 0.0, -8.0]);
    bench.click("enabled");
    bench.add_at("all_found", [-8.0, 0.0, -8.0]);
    bench.click("Wait for…");
    bench.click_at([0.0, 1.0, 10.0]);
    bench.click("Record");
    // What is not enabled has a dot to click.
    bench.click_at([8.0, 1.5, -8.0]);
    bench.click("enabled");
    bench.click("Done");
    let text = bench.text();
    assert!(text.contains(r#"switch: (when: Gone("coin"), sets: { "exit.enabled": true })"#), "{text}");
    assert!(bench.line(r#"name: "exit""#).ends_with("enabled: false),") && bench.shows("4 unsaved"), "{text}");
}

#[test]
fn a_view_is_recorded_for_the_game_to_see_from() {
    let mut bench = Bench::wired("");
    bench.click_at([-6.0, 0.2, 6.0]);
    bench.click("Record");
    bench.click("See from here");
    assert_near(bench.position("view"), [0.0, 25.0, 50.0], 1e-4);
    let text = bench.text();
    assert!(text.contains(r#""level.camera.from": "view", "level.camera.look_at": "hero""#), "{text}");
}

#[test]
fn the_inspector_lists_tasks_and_overrides_and_an_error_offers_a_fresh_start() {
    let script = "local door = {}\nfunction door:on_start()\n    local knocks = 41 + 1\n    self:override(\"glow\", 3)\n    \
                  wait(5)\n    print(knocks)\nend\nreturn door\n";
    let mut bench = Bench::new(HALL, |project| {
        project.edit("door.lua", script);
        project.edit("level.ron", &HALL.replace("0.3))", "0.3)), script: \"door.lua\""));
        project.ticks(60);
    });
    bench.enter("Search", "door");
    for text in ["door.lua:5", "waits for 4.0 s more", "knocks", "42", "glow: 3", "held by the task on_start of door"] {
        assert!(bench.shows(text), "{text}");
    }

    let counts = "function door:on_tick() self.state.count = self.state.count + 1 end\nreturn door";
    let script = script.replace("local knocks", "self.state.count = 0 local knocks").replace("return door", counts);
    std::fs::write(bench.project.path("door.lua"), script).unwrap();
    let began = std::time::Instant::now();
    while !bench.shows("Start afresh") && began.elapsed().as_secs() < 30 {
        bench.harness.step();
    }
    bench.tap(Key::Period);
    assert!(bench.shows("`on_start` has changed since it ran") && bench.shows("Start afresh"));
    bench.click("Start door afresh");
    bench.tap(Key::Period);
    assert!(bench.game().session.errors.is_empty() && !bench.shows("Start afresh") && bench.shows("count"));
}
