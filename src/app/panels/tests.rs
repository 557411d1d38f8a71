//! The panels in the whole game loop, worked by clicks, drags and keys.

use crate::app::{Game, Show, hud};
use crate::level::{Assets, Value};
use crate::project::tests::{GAP, Project};
use crate::project::{Disk, Session, read_recording};
use crate::runtime::recording::Playback;
use crate::runtime::{Entry, Runtime};
use egui::{Key, Modifiers, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use std::sync::Arc;

struct Desk {
    harness: Harness<'static, Game>,
    project: Project,
}

fn disk() -> Arc<Assets> {
    Assets::new(Arc::new(Disk))
}

impl Desk {
    /// Paused, with the panels open, after `play`.
    fn new(level: &str, play: impl FnOnce(&mut Project)) -> Self {
        let mut project = Project::new(level);
        play(&mut project);
        let session = std::mem::replace(&mut project.session, Session::around(Runtime::empty()));
        let mut desk = Self::of(project, session, None);
        desk.harness.run_steps(2);
        desk
    }

    fn of(project: Project, session: Session, show: Option<Show>) -> Self {
        let is_paused = show.is_none();
        let mut game = Game::new(session, show, |_| {});
        game.clock.is_paused = is_paused;
        let frame = |ui: &mut egui::Ui, game: &mut Game| {
            game.update(1.0 / 60.0 + 1e-6);
            game.compose(1.0 / 60.0, 1280.0 / 1400.0);
            game.ui(ui);
        };
        let builder = Harness::builder().with_size([1280.0, 1400.0]).with_context_setup(hud::set_style);
        Self { harness: builder.build_ui_state(frame, game), project }
    }

    fn game(&mut self) -> &mut Game {
        self.harness.state_mut()
    }

    fn runtime(&self) -> &Runtime {
        self.harness.state().session.runtime.as_ref().unwrap()
    }

    fn value(&self, property: &str) -> String {
        let world = self.runtime().world();
        let (id, path) = world.find_property(property).unwrap();
        world.authored(id, &path.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or(Value::None).to_ron("")
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn rect(&self, name: &str) -> egui::Rect {
        self.harness.query_all_by_label(name).last().unwrap_or_else(|| panic!("no `{name}` is shown")).rect()
    }

    fn click(&mut self, name: &str) {
        let at = self.rect(name).center();
        self.drag(&[at]);
    }

    fn drag(&mut self, points: &[Pos2]) {
        self.harness.hover_at(points[0]);
        self.harness.drag_at(points[0]);
        points.iter().for_each(|point| self.harness.hover_at(*point));
        self.harness.drop_at(points[points.len() - 1]);
        self.harness.run_steps(3);
    }

    /// Across a control, by shares of its width.
    fn slide(&mut self, name: &str, shares: &[f32]) {
        let rect = self.rect(name);
        self.drag(&shares.iter().map(|share| rect.left_center() + vec2(rect.width() * share, 0.0)).collect::<Vec<_>>());
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(4);
    }

    fn tap(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn type_in(&mut self, name: &str, text: &str) {
        self.click(name);
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.harness.step();
    }

    fn enter(&mut self, name: &str, text: &str) {
        self.type_in(name, text);
        self.tap(Key::Enter);
    }

    fn run_until_paused(&mut self) {
        for _ in 0..1000 {
            if self.game().clock.is_paused {
                return self.harness.run_steps(3);
            }
            self.harness.step();
        }
        panic!("it never paused");
    }
}

#[test]
fn a_missed_jump_is_rewound_tuned_saved_and_kept_as_a_test() {
    let mut desk = Desk::new(GAP, Project::jump);
    // The track shows five seconds, so a tenth of it is about tick 30.
    desk.slide("Timeline", &[0.4, 0.3, 0.1]);
    let frame = desk.runtime().frame();
    assert!((27..=31).contains(&frame) && desk.shows("no landing ahead"), "{frame}");

    desk.click("Inspect moon");
    desk.slide("field.strength slider", &[0.4, 0.3, 0.2]);
    let strength = desk.value("moon.field.strength");
    assert!((8.0..11.0).contains(&strength.parse::<f32>().unwrap()), "{strength}");
    assert!(desk.shows("lands on far") && desk.shows("1 unsaved") && desk.shows("strength •"));
    let trails = &desk.harness.state().panels.as_ref().unwrap().trails;
    assert!(trails.old.landings.is_empty() && trails.old.points.last().unwrap().y < -5.0);
    assert!(desk.game().title().contains('*'));

    desk.press(Modifiers::COMMAND, Key::S);
    assert_eq!(desk.project.read("level.ron"), GAP.replace("strength: 20", &format!("strength: {strength}")));
    assert!(!desk.shows("unsaved") && desk.runtime().frame() == frame);

    let foreseen = desk.game().panels.as_ref().unwrap().trails.new.points[150 - frame as usize];
    desk.click("Repeat input");
    desk.run_until_paused();
    let hero = desk.runtime().world().player().unwrap();
    assert_eq!((desk.runtime().frame(), desk.runtime().world().pose(hero).translation), (150, foreseen));

    desk.click("Save test");
    desk.tap(Key::F8);
    assert!(desk.game().may_close());
    assert!(desk.project.read("tests/level-1.test.lua").contains("expect(t, \"landed\", \"far\""));

    let (hash, file) = (desk.runtime().hash(), desk.project.path("recordings/level-1.replay"));
    let (playback, runtime, _) = Playback::start(&disk(), read_recording(&file).unwrap()).unwrap();
    let (show, session) = Show::recording(&file, playback, runtime);
    let mut desk = Desk::of(desk.project, session, Some(show));
    desk.run_until_paused();
    assert!(desk.shows("the replay matches the recording at tick 150") && desk.runtime().hash() == hash);
}

#[test]
fn repeated_input_runs_on_to_a_landing_that_now_comes_later() {
    let mut desk = Desk::new(GAP, Project::jump);
    desk.click("Previous mark");
    desk.click("Inspect moon");
    desk.enter("field.strength", "4");
    desk.click("Repeat input");
    desk.run_until_paused();
    // 2 × 6 / 4 s in the air, from tick 42.
    assert!(desk.runtime().frame().abs_diff(42 + 180) <= 2, "{}", desk.runtime().frame());
}

#[test]
fn a_drag_is_one_undo() {
    let mut desk = Desk::new(GAP, |_| {});
    desk.enter("Search", "MOO");
    desk.slide("field.strength slider", &[0.4, 0.6, 0.8, 1.2]);
    desk.enter("field.priority", "3");
    let values = |desk: &Desk| ["strength", "priority"].map(|key| desk.value(&format!("moon.field.{key}")));
    assert_eq!(values(&desk), ["50", "3"]);
    desk.click("Undo");
    assert_eq!(values(&desk), ["50", "0"]);
    desk.press(Modifiers::COMMAND, Key::Z);
    assert!(values(&desk) == ["20", "0"] && !desk.shows("unsaved"));
    desk.press(Modifiers::COMMAND, Key::Y);
    desk.click("Redo");
    assert_eq!(values(&desk), ["50", "3"]);
}

#[test]
fn each_kind_of_property_has_a_control_that_works() {
    let params = r#"params: { "power": 12, "on": true, "say": "hi", "door": Entity("far"), "aim": (0, 1, 0) },"#;
    let mut desk = Desk::new(&GAP.replace("\"near\",", &format!("\"near\", {params}")), |_| {});
    desk.click("Search");
    let in_list = desk.harness.query_all_by_label("near").next().unwrap().rect().center();
    desk.drag(&[in_list]);
    desk.enter("params.power", "2,5");
    desk.click("params.on");
    desk.enter("params.say", "\"x\"");
    desk.enter("params.aim.z", "-3");
    desk.click("params.door");
    desk.click("moon");
    desk.enter("Add to params", "list: [1, 2]");
    desk.click("Shorten params.list");
    let expected =
        r#"{ "aim": (0, 1, -3), "door": Entity("moon"), "list": [1], "on": false, "power": 2.5, "say": "\"x\"" }"#;
    assert_eq!(desk.value("near.params"), expected);

    desk.click("shape");
    desk.click("Sphere");
    desk.enter("shape.radius", "-1");
    assert!(desk.shows("`radius` cannot be negative") && desk.value("near.shape") == "Sphere(radius: 1)");
    for section in ["Live values", "Gravity", "More properties"] {
        desk.click(section);
    }
    desk.harness.run_steps(10);
    desk.click("Add spin");
    desk.enter("water", "(drag: 5)");
    assert_eq!([desk.value("near.spin"), desk.value("near.water.drag")], ["(0, 0, 0)", "5"]);

    // What is still being typed is saved too.
    desk.type_in("shape.radius", "4");
    desk.press(Modifiers::COMMAND, Key::S);
    assert!(desk.project.read("level.ron").contains("Sphere(radius: 4)") && !desk.shows("unsaved"));
}

#[test]
fn looking_at_things_changes_nothing() {
    let level =
        GAP.replace("strength: 20", "strength: 20.123456, fade: 0.00001").replace("(0, 0.9, 0)", "(0.1234567, 0.9, 0)");
    let mut desk = Desk::new(&level, |project| project.ticks(20));
    let hash = desk.runtime().hash();
    for (name, field) in
        [("hero", "position.x"), ("moon", "field.strength"), ("moon", "field.fade"), ("level", "gravity.y")]
    {
        desk.enter("Search", name);
        desk.click(field);
        desk.tap(Key::Enter);
        desk.click("More properties");
    }
    assert!(desk.runtime().hash() == hash && desk.game().session.edit_count() == 0);
}

#[test]
fn a_click_on_the_game_picks_what_is_under_it() {
    let mut desk = Desk::new(GAP, |project| project.ticks(5));
    desk.harness.run_steps(20);
    // The camera's forward is in the middle of what the inspector and the timeline leave.
    let centre = desk.game().view.scene.centre;
    let middle = Pos2::new(640.0 * (1.0 + centre.x), 700.0 * (1.0 - centre.y));
    assert!((middle.x - (1280.0 - 350.0) / 2.0).abs() < 2.0 && middle.y < 690.0, "{middle}");
    for (name, point) in [("far", [0.0, 0.0, -14.0]), ("near", [-2.0, 0.0, 0.0]), ("hero", [0.0, 1.0, 0.0])] {
        let camera = desk.game().view.scene.camera;
        let seen = camera.rotation.inverse() * (crate::geometry::Vec3::from(point) - camera.position);
        let scale = 700.0 / (camera.fov.to_radians() / 2.0).tan() / -seen.z;
        desk.drag(&[middle + vec2(seen.x, -seen.y) * scale]);
        let found = desk.runtime().world().find(name);
        assert_eq!(desk.game().panels.as_ref().unwrap().inspector.selected, found, "{name}");
    }
    assert!(!desk.game().is_mouse_captured && desk.shows("20.00 m/s² on hero") && desk.shows("wins"));
}

#[test]
fn time_pauses_steps_and_slows() {
    let mut desk = Desk::new(GAP, Project::jump);
    for (button, frame) in
        [("Step forward", 151), ("Step back", 150), ("Previous mark", 42), ("Step forward", 43), ("Next mark", 151)]
    {
        desk.click(button);
        assert_eq!(desk.runtime().frame(), frame, "{button}");
    }
    desk.press(Modifiers::SHIFT, Key::Comma);
    desk.tap(Key::Comma);
    desk.click("1/4");
    desk.tap(Key::P);
    let start = desk.runtime().frame();
    desk.harness.run_steps(40);
    assert_eq!(desk.runtime().frame() - start, 10);
    // Playing by hand from the past leaves the old future behind, and the stick that was held in it.
    assert!(desk.runtime().journal.frames_played < 60 && desk.runtime().world().input.stick == [0.0; 2]);
}

#[test]
fn the_console_runs_lua_and_the_panels_show_what_scripts_do() {
    let mut desk = Desk::new(&GAP.replace("\"hero\",", "\"hero\", script: \"crate.lua\","), |_| {});
    desk.tap(Key::F2);
    desk.enter("Lua", "print('pa' .. 'use, ok.')");
    desk.enter("Lua", "level.player.state.lives = 6 * 7");
    desk.enter("Lua", "level.player.speeed");
    assert!(desk.shows("pause, ok.") && desk.shows("no property `speeed`") && desk.rect("42").left() > 900.0);
    desk.click("prints");
    assert!(!desk.shows("pause, ok.") && desk.runtime().frame() == 0);

    desk.game().session.submit(Entry::Console("level.player:jump()".into())).unwrap();
    desk.click("Stats");
    desk.tap(Key::P);
    desk.harness.run_steps(60);
    assert!(desk.shows("hero: landed near") && desk.shows("characters"));
    desk.tap(Key::P);
    // 6² / (2 × 20) m.
    assert!(desk.shows("height 0.0 m, top 0.9"));
}

#[test]
fn closing_asks_about_unsaved_tuning() {
    let mut desk = Desk::new(GAP, |_| {});
    desk.enter("character.jump_speed", "8");
    for (answer, closes) in [("Cancel", false), ("Save and quit", true)] {
        assert!(!desk.game().may_close());
        desk.harness.run_steps(3);
        assert!(desk.shows("hero.character.jump_speed=8"));
        desk.click(answer);
        assert_eq!(desk.game().wants_to_close(), closes);
    }
    assert_eq!(desk.project.read("level.ron"), GAP.replace("character: ()", "character: (jump_speed: 8)"));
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
    let mut desk = Desk::of(project, session, Some(show));
    desk.run_until_paused();
    assert!(desk.shows("the test failed at tick 25") && desk.shows("too slow"));
    desk.tap(Key::Comma);
    desk.tap(Key::P);
    desk.run_until_paused();
    assert_eq!(desk.runtime().frame(), 25);

    desk.enter("character.jump_speed", "8");
    std::fs::write(&file, text.replace("false", "true")).unwrap();
    desk.harness.run_steps(60);
    assert!(desk.shows("the test passed at tick 25") && !desk.shows("too slow"));
    assert!(desk.value("hero.character.jump_speed") == "8" && desk.shows("1 unsaved"));
}
