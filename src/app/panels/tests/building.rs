//! The editor: what the pointer and the keys do to the level's text.

use super::*;
use crate::render::Camera;
use crate::view::camera::Free;
use egui::{Event, PointerButton};

const WORLD: &str = r#"Level(
    gravity: (0, 0, 0),
    ties: Nearest,
    prefabs: {
        "tree": (children: [
            (position: (0, 0.5, 0), shape: Cylinder(radius: 0.2, height: 1)),
            (position: (0, 2, 0), shape: Cone(radius: 1, height: 2)),
        ]),
    },
    entities: [
        (name: "hero", player: true, on: "home", position: (0, -8, 0), character: ()),
        (name: "home", shape: Sphere(radius: 8), field: (source: Surface, range: 5)),
        (prefab: "tree", name: "oak", on: "home", position: (0, 8, 0)),
        (prefab: "tree", name: "elm", on: "home", position: (-8, 0, 0)),
        (name: "gem", position: (0, 0, 10), shape: Sphere(radius: 0.5), solid: false),
        (position: (15, 10, 0), shape: Box(size: (6, 1, 6))),
        (name: "lift", position: (15, -8, 0), shape: Box(size: (2, 1, 2)), path: (keys: [
            (time: 0), // Low.
            (time: 4, position: (0, 8, 0)),
        ])),
    ],
)
"#;

impl Bench {
    /// Seen from along +Z, and a little from above.
    pub(super) fn building() -> Self {
        Self::building_in(WORLD)
    }

    pub(super) fn building_in(level: &str) -> Self {
        let mut bench = Self::new(level, |_| {});
        bench.game().view.director.free =
            Some(Free::borrowed(Camera::looking_at(Vec3::new(4.0, 3.0, 75.0), Vec3::X * 4.0, Vec3::Y)));
        bench.harness.run_steps(30);
        bench
    }

    pub(super) fn text(&self) -> String {
        self.runtime().world().level.span.text().into()
    }

    /// The line that has that in it.
    pub(super) fn line(&self, part: &str) -> String {
        self.text().lines().find(|line| line.contains(part)).unwrap_or_else(|| panic!("{}", self.text())).trim().into()
    }

    pub(super) fn position(&self, name: &str) -> Vec3 {
        let world = self.runtime().world();
        world.pose(world.find(name).unwrap()).translation
    }

    pub(super) fn pull(&mut self, from: Pos2, to: Pos2) {
        self.drag(&[from, from + vec2(9.0, 0.0), to, to]);
    }

    /// Drags a handle by an offset in the world, from a point there.
    pub(super) fn pull_handle(&mut self, name: &str, at: impl Into<Vec3> + Copy, by: impl Into<Vec3>) {
        let (from, way) = (self.rect(name).center(), self.seen(at.into() + by.into()) - self.seen(at));
        self.pull(from, from + way);
    }

    pub(super) fn answer(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.harness.step();
        self.tap(Key::Enter);
    }

    pub(super) fn hover(&mut self, at: Pos2) {
        self.harness.hover_at(at);
        self.harness.step();
    }

    pub(super) fn hold(&mut self, modifiers: Modifiers) {
        self.harness.event(Event::ModifiersChanged(modifiers));
    }

    pub(super) fn button(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.harness.step();
    }

    pub(super) fn eye(&self) -> Vec3 {
        self.harness.state().view.scene.camera.position
    }
}

#[track_caller]
pub(super) fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    assert!(found.distance(expected.into()) <= tolerance, "{found}");
}

#[test]
fn a_dragged_thing_stands_on_whatever_is_under_the_pointer() {
    let mut bench = Bench::building();
    bench.pull(bench.seen([0.0, 0.0, 10.0]), bench.seen([4.8, 0.0, 6.4]));
    assert_eq!(
        bench.line("gem"),
        r#"(name: "gem", on: "home", position: (4.8, 0, 6.4), shape: Sphere(radius: 0.5), solid: false),"#
    );
    assert_near(bench.position("gem"), [5.1, 0.0, 6.8], 0.001);

    // Under the slab, which needs a name for that.
    let foot = bench.seen([4.8, 0.0, 6.4]);
    bench.pull(foot, bench.seen([16.0, 9.5, 0.0]));
    assert!(
        bench.line("gem").contains("on: \"floor\"")
            && bench.line("(6, 1, 6)").starts_with("(name: \"floor\", position")
    );
    assert!((bench.position("gem").y - 9.0).abs() < 1e-3);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert!(bench.line("gem").contains("(4.8, 0, 6.4)") && !bench.text().contains("floor"));
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.text(), WORLD);
}

#[test]
fn held_past_a_planet_s_edge_it_goes_round_the_back() {
    let mut bench = Bench::building();
    let (from, beyond) = (bench.seen([0.0, 0.0, 10.0]), bench.seen([0.0, -9.5, 0.0]));
    bench.drag(&[&[from, from + vec2(9.0, 0.0)][..], &[beyond; 12]].concat());
    assert!(
        bench.position("gem").z < -3.0 && (bench.position("gem").length() - 8.5).abs() < 1e-3,
        "{}",
        bench.position("gem")
    );
}

#[test]
fn a_selected_thing_that_has_sunk_is_dragged_and_not_its_ground() {
    let mut bench = Bench::building();
    bench.enter("Search", "elm");
    bench.enter("lift", "-4");
    let home = bench.line(r#"name: "home""#);
    bench.pull(bench.seen([-6.0, 0.0, 0.0]), bench.seen([0.0, 0.0, 8.0]));
    assert_eq!(bench.line(r#"name: "home""#), home);
    assert!(bench.position("elm").z > 3.0, "{}", bench.line("elm"));
}

#[test]
fn escape_takes_a_drag_back() {
    let mut bench = Bench::building();
    let (from, to) = (bench.seen([0.0, 0.0, 10.0]), bench.seen([4.8, 0.0, 6.4]));
    bench.hover(from);
    bench.button(PointerButton::Primary, from, true);
    bench.hover(to);
    bench.hover(to);
    assert_ne!(bench.text(), WORLD);
    bench.tap(Key::Escape);
    bench.button(PointerButton::Primary, to, false);
    assert!(bench.text() == WORLD && bench.game().session.next_undo().is_none());
}

#[test]
fn arrows_and_rings_move_and_turn_it_in_any_frame_by_snaps_and_typed_amounts() {
    let mut bench = Bench::building();
    bench.drag(&[bench.seen([-10.0, 0.0, 0.0])]);
    bench.tap(Key::W);
    // Its own Y is the world's -X.
    bench.click("Move along Y");
    bench.answer("1,5");
    assert_eq!(bench.line("elm"), r#"(prefab: "tree", name: "elm", on: "home", lift: 1.5, position: (-8, 0, 0)),"#);
    bench.tap(Key::E);
    bench.click("Turn about Y");
    bench.answer("90");
    assert!(bench.line("elm").ends_with("position: (-8, 0, 0), rotation: (0, 90, 0)),"), "{}", bench.line("elm"));

    bench.drag(&[bench.seen([15.0, 10.0, 3.0])]);
    bench.tap(Key::W);
    bench.click("Snap");
    bench.pull_handle("Move along X", [15.0, 10.0, 0.0], [2.1, 1.0, 0.0]);
    assert!(bench.line("(6, 1, 6)").starts_with("(position: (17, 10, 0)"), "{}", bench.line("(6, 1, 6)"));

    // At the gem, up is +Z.
    bench.drag(&[bench.seen([0.0, 0.0, 10.0])]);
    bench.click("Own axes");
    bench.click("World axes");
    bench.tap(Key::E);
    bench.click("Turn about Y");
    bench.answer("30");
    assert!(bench.line("gem").contains("rotation: (0, 0, 30)"), "{}", bench.line("gem"));
    bench.tap(Key::PageDown);
    assert!(
        bench.line("gem").starts_with("(name: \"gem\", on: \"home\", position: (0, 0, 8), shape"),
        "{}",
        bench.line("gem")
    );
}

#[test]
fn handles_change_the_real_keys() {
    let mut bench = Bench::building();
    bench.drag(&[bench.seen([3.0, -3.0, 7.0])]);
    bench.tap(Key::R);
    bench.click("Snap");
    bench.pull_handle("shape.radius handle", [8.0, 0.0, 0.0], [-2.0, 0.0, 0.0]);
    bench.click("field.range handle");
    bench.answer("7");
    assert_eq!(
        bench.line("Surface"),
        r#"(name: "home", shape: Sphere(radius: 6), field: (source: Surface, range: 7)),"#
    );
    assert_near(bench.position("oak"), [0.0, 6.0, 0.0], 1e-3);

    // The other face stays where it is.
    bench.drag(&[bench.seen([14.0, 10.0, 3.0])]);
    bench.pull_handle("shape.size.x handle", [12.0, 10.0, 0.0], [-2.0, 0.0, 0.0]);
    assert_eq!(bench.line("1, 6)"), "(position: (14, 10, 0), shape: Box(size: (8, 1, 6))),");

    bench.drag(&[bench.seen([15.0, -8.0, 1.0])]);
    bench.tap(Key::Q);
    bench.pull_handle("Insert path.keys.2", [15.0, -4.0, 0.0], [3.0, 0.0, 0.0]);
    let bent = "(time: 0), // Low.\n            (time: 2, position: (3, 4, 0)),\n            (time: 4";
    assert!(bench.text().contains(bent), "{}", bench.text());
    bench.click("path.keys.3.position handle");
    bench.tap(Key::Delete);
    assert!(bench.text().contains("(3, 4, 0)),\n        ])),"), "{}", bench.text());
    assert_eq!(bench.game().session.next_undo(), Some("removed a point from lift.path.keys"));
}

#[test]
fn a_click_picks_the_whole_then_its_part_and_an_edit_reaches_whom_it_says() {
    let mut bench = Bench::building();
    let top = bench.seen([0.0, 10.0, 0.0]);
    for name in ["oak", "cone"] {
        bench.drag(&[top]);
        assert_eq!(bench.selected(), [name]);
    }
    let heights = |bench: &Bench| {
        bench
            .runtime()
            .world()
            .level
            .entities
            .iter()
            .filter(|it| it.label() == "cone")
            .map(|it| it.def.position.y)
            .collect::<Vec<_>>()
    };
    bench.enter("position.y", "3");
    assert_eq!(heights(&bench), [3.0, 2.0]);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((bench.text(), bench.selected()), (WORLD.into(), vec!["cone".into()]));
    bench.click("Prefab tree");
    assert!(bench.shows("Changes all 2 in this level."));
    bench.enter("position.y", "3");
    assert_eq!((heights(&bench), bench.text()), (vec![3.0, 3.0], WORLD.replace("(0, 2, 0)", "(0, 3, 0)")));
}

#[test]
fn things_are_added_duplicated_renamed_attached_grouped_and_deleted() {
    let mut bench = Bench::building();
    std::fs::write(bench.project.path("rock.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    for (what, point) in [("tree", [4.8, 0.0, 6.4]), ("rock.obj model", [0.0, 4.8, 6.4])] {
        bench.hover(bench.seen(point));
        bench.press(Modifiers::COMMAND, Key::A);
        bench.answer(what);
    }
    assert_eq!(bench.line("4.8, 0"), r#"(prefab: "tree", on: "home", position: (4.8, 0, 6.4)),"#);
    assert_eq!(bench.line("rock"), r#"(on: "home", position: (0, 4.8, 6.4), model: (file: "rock.obj")),"#);
    bench.press(Modifiers::COMMAND, Key::R);
    bench.answer("rock");
    bench.press(Modifiers::COMMAND, Key::D);
    assert_eq!(bench.selected(), ["rock 2"]);
    assert!(bench.position("rock 2").x > 1.0 && (bench.position("rock 2").length() - 8.0).abs() < 1e-3);

    let places = ["rock", "rock 2"].map(|name| bench.position(name));
    bench.hold(Modifiers::SHIFT);
    bench.click("rock in the outline");
    bench.hold(Modifiers::NONE);
    bench.press(Modifiers::COMMAND, Key::G);
    bench.answer("rocks");
    assert!(bench.line("prefab: \"rocks\"").contains("on: \"home\""));
    let world = bench.runtime().world();
    let rocks = world.entities().filter(|it| it.def.model.is_some()).map(|it| world.pose(it.id).translation);
    assert_eq!(rocks.filter(|now| places.iter().any(|was| was.distance(*now) < 0.02)).count(), 2);
    drop(world);
    bench.tap(Key::Delete);

    bench.pull(bench.rect("gem in the outline").center(), bench.rect("lift in the outline").center());
    assert!(bench.line("gem").contains("parent: \"lift\", position: (-15, 8, 10)"), "{}", bench.text());
    bench.click("lift in the outline");
    bench.tap(Key::Delete);
    assert_eq!(bench.game().session.next_undo(), Some("deleted lift, and 1 attached"));
    while bench.game().session.next_undo().is_some() {
        bench.press(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(bench.text(), WORLD);
}

#[test]
fn a_box_selects_several_and_they_are_dragged_and_tuned_together() {
    let mut bench = Bench::building();
    bench.pull(bench.seen([-13.0, 13.0, 0.0]), bench.seen([2.0, -2.0, 0.0]));
    assert_eq!(bench.selected(), ["oak", "elm", "gem"]);
    bench.hold(Modifiers::SHIFT);
    bench.drag(&[bench.seen([0.0, 0.0, 10.0])]);
    bench.hold(Modifiers::NONE);
    bench.enter("lift", "1");
    let foot = bench.seen([0.0, 10.5, 0.0]) - bench.seen([0.0, 8.0, 0.0]);
    bench.pull(bench.seen([0.0, 10.5, 0.0]), bench.seen([0.0, 4.8, 6.4]) + foot);
    assert_near(bench.position("oak"), [0.0, 5.4, 7.2], 0.15);
    assert_near(bench.position("elm"), [-9.0, 0.0, 0.0], 0.15);
}

#[test]
fn the_view_frames_orbits_zooms_and_flies_and_the_player_goes_to_the_pointer() {
    let mut bench = Bench::building();
    bench.hover(bench.seen([4.8, 0.0, 6.4]));
    bench.tap(Key::T);
    assert_near(bench.position("hero"), [5.37, 0.0, 7.16], 0.05);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert!(bench.position("hero").y < -8.0 && bench.text() == WORLD);

    let middle = Vec3::new(-9.5, 0.0, 0.0);
    bench.drag(&[bench.seen(middle)]);
    bench.tap(Key::F);
    bench.harness.run_steps(20);
    let (framed, at) = (bench.eye(), bench.seen(middle));
    assert!(framed.distance(middle) < 10.0 && (bench.game().view.scene.camera.rotation * Vec3::Y).x < -0.5);
    bench.hover(at);
    bench.button(PointerButton::Middle, at, true);
    for step in 1..=10 {
        bench.hover(at + vec2(20.0 * step as f32, 0.0));
    }
    bench.button(PointerButton::Middle, at + vec2(200.0, 0.0), false);
    // About the tree's own up, which is -X.
    assert!((bench.eye().x - framed.x).abs() < 0.01 && bench.eye().distance(framed) > 3.0, "{framed} {}", bench.eye());
    assert!((bench.eye().distance(middle) - framed.distance(middle)).abs() < 0.01);

    bench.hover(at);
    let scroll = Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, -200.0),
        modifiers: Modifiers::NONE,
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
    };
    bench.harness.event(scroll);
    bench.harness.run_steps(10);
    let zoomed = bench.eye().distance(middle);
    assert!(zoomed > 1.5 * framed.distance(middle));
    bench.button(PointerButton::Secondary, at, true);
    bench.harness.key_down(Key::W);
    bench.harness.run_steps(20);
    assert!(bench.eye().distance(middle) < zoomed - 2.0 && !bench.shows("Move along"));
}

#[test]
fn no_key_is_taken_from_a_game_that_is_being_played() {
    let level = WORLD.replace(" ties", " actions: { \"fire\": [\"Delete\"] }, ties");
    let mut bench = Bench::new(&level, |_| {});
    bench.enter("Search", "gem");
    bench.tap(Key::Tab);
    bench.tap(Key::Tab);
    bench.tap(Key::P);
    for key in [Key::W, Key::Delete] {
        bench.tap(key);
    }
    assert!(bench.text() == level && !bench.shows("Move along") && bench.shows("Snap"));
    bench.tap(Key::PageDown);
    assert!(bench.line("gem").contains("on: \"home\""));
    bench.tap(Key::P);
    bench.tap(Key::Delete);
    assert!(!bench.text().contains("gem"));
}

#[test]
fn the_trail_follows_a_drag_in_the_past() {
    let mut bench = Bench::new(GAP, Project::jump);
    bench.game().session.seek(30);
    bench.enter("Search", "far");
    bench.tap(Key::F);
    bench.tap(Key::W);
    bench.harness.run_steps(20);
    let from = bench.rect("Move along Z").center();
    let to = from + (bench.seen([0.0, -0.5, -16.0]) - bench.seen([0.0, -0.5, -20.0]));
    bench.hover(from);
    bench.button(PointerButton::Primary, from, true);
    assert!(bench.shows("no landing ahead"));
    for _ in 0..15 {
        bench.hover(to);
    }
    assert!(bench.shows("lands on far"));
}

#[test]
fn the_inspector_holds_still() {
    let mut bench = Bench::new(GAP, |_| {});
    bench.enter("Search", "moon");
    assert!(bench.shows("m/s² at moon") && !bench.shows("m/s² on hero"));
    bench.click("More properties");
    bench.harness.run_steps(10);
    bench.enter("glow", "1");
    bench.enter("field.strength", "2");
    bench.enter("field.fade", "-1");
    let rows = |bench: &Bench| ["field.strength", "glow"].map(|name| bench.rect(name).top());
    let before = rows(&bench);
    assert!(bench.shows("cannot be negative"));
    bench.press(Modifiers::COMMAND, Key::S);
    assert!(rows(&bench) == before && !bench.shows("cannot be negative"));
    // The slider still spans 0 to 50, as it did for the 20 that it began with.
    bench.slide("field.strength slider", &[0.5, 1.2]);
    assert_eq!(bench.value("moon.field.strength"), "50");
    bench.enter("field.fade", "-1");
    bench.enter("Search", "near");
    assert!(!bench.shows("cannot be negative"));
}

#[test]
fn the_landing_can_be_read_in_a_small_window() {
    let mut project = Project::new(GAP);
    project.jump();
    project.tune("moon.field.strength=9");
    project.session.seek(30);
    let session = std::mem::replace(&mut project.session, Session::around(Runtime::empty()));
    let mut bench = Bench::sized(project, session, None, [800.0, 600.0]);
    bench.harness.run_steps(4);
    let label = bench.harness.query_by_label_contains("lands on far in").unwrap().rect();
    assert!(label.width() > 110.0 && label.right() < 800.0, "{label}");
}

#[test]
fn edits_from_before_a_crash_are_offered() {
    let (mut project, folder) = (Project::new(GAP), tempfile::tempdir().unwrap());
    project.session.rescue_into(folder.path());
    project.tune("moon.field.strength=9");
    project.session = Session::around(Runtime::empty());
    let mut session = Session::open(disk(), &project.path("level.ron"), Vec::new());
    session.rescue_into(folder.path());
    let mut bench = Bench::of(project, session, None);
    bench.harness.run_steps(4);
    bench.click("Restore");
    assert!(bench.value("moon.field.strength") == "9" && bench.shows("1 unsaved") && !bench.shows("Restore"));
}

#[test]
fn what_is_typed_before_its_box_is_ready_is_neither_lost_nor_a_command() {
    let mut bench = Bench::building();
    bench.drag(&[bench.seen([0.0, 0.0, 10.0])]);
    let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    for event in [key(Key::R, Modifiers::COMMAND), key(Key::W, Modifiers::NONE)] {
        bench.harness.event(event);
    }
    for text in ["r", "u", "b", "y"] {
        bench.harness.event(Event::Text(text.into()));
    }
    bench.tap(Key::Enter);
    assert!(bench.line("(0, 0, 10)").contains("\"ruby\"") && !bench.shows("Move along"));
}

#[test]
fn a_menu_lays_out_copies_on_the_ground() {
    let mut bench = Bench::building();
    bench.enter("Search", "oak");
    for (name, count) in [("In a line", 4), ("In a ring", 6), ("Along a curve", 4), ("Scattered over its ground", 10)] {
        let edit = bench.harness.query_all_by_label("Edit").map(|it| it.rect()).min_by_key(|it| it.top() as i32);
        bench.drag(&[edit.unwrap().center()]);
        let copies = bench.harness.get_by_label_contains("Copies").rect().center();
        bench.drag(&[copies]);
        bench.click(name);
        let places: Vec<Vec3> = (1..=count).map(|at| bench.position(&format!("oak/{at}"))).collect();
        assert!(places.iter().all(|it| (it.length() - 8.0).abs() < 1e-3), "{name}");
        assert!(places.windows(2).all(|pair| pair[0].distance(pair[1]) > 1.0), "{name}: {places:?}");
    }
    assert!(
        bench.line("oak").contains(r#"on: "home", copies: Scatter(count: 10, spacing: 2.5, clear: 2.5, turn: 360)"#)
    );
}

#[test]
fn a_drag_goes_on_over_a_ground_that_it_has_had_to_name() {
    let mut bench = Bench::building();
    let from = bench.seen([0.0, 0.0, 10.0]);
    let way = [13.0, 14.0, 15.0, 17.0, 17.0].map(|x| bench.seen([x, 10.0, 3.0]));
    bench.drag(&[&[from, from + vec2(9.0, 0.0)][..], &way].concat());
    assert_near(bench.position("gem"), [17.0, 10.0, 3.5], 0.11);
    assert!(bench.line("gem").contains("on: \"floor\""));
}

#[test]
fn gravity_pulls_what_stands_on_a_planet_toward_it() {
    let level =
        WORLD.replace("position: (0, 8, 0)),\n        (prefab", "copies: Scatter(count: 40)),\n        (prefab");
    let bench = Bench::building_in(&level);
    let (hidden, preview) = Default::default();
    let site = crate::project::arrange::Site::new(bench.runtime(), &hidden, &preview);
    for number in 1..=40 {
        let id = site.world.find(&format!("oak/{number}")).unwrap();
        let (position, pull) = (site.world.pose(id).translation, site.world.pull_on(id, &|_, _| Vec3::ZERO).total());
        assert_near(pull.normalize(), -position / 8.0, 1e-3);
        assert_near(site.up_at(position, site.world.placed_index(id)).unwrap(), position / 8.0, 1e-3);
    }
}

#[test]
fn a_thing_keeps_its_name_as_a_prefab_and_others_go_on_naming_its_parts() {
    let level = WORLD.replace("solid: false)", "solid: false, params: { \"tree\": Entity(\"elm\") })");
    let mut bench = Bench::building_in(&level);
    bench.drag(&[bench.seen([3.0, -3.0, 7.0])]);
    bench.press(Modifiers::COMMAND, Key::G);
    bench.answer("world");
    assert_eq!(bench.line("prefab: \"world\""), r#"(prefab: "world", name: "home"),"#);
    assert_eq!(bench.line("\"oak\""), r#"(prefab: "tree", name: "oak", on: "..", position: (0, 8, 0)),"#);
    assert!(bench.line("gem").contains("Entity(\"home/elm\")"), "{}", bench.text());
    assert_near(bench.position("home/elm"), [-8.0, 0.0, 0.0], 1e-3);
    assert!(bench.position("hero").y < -8.0);
}

#[test]
fn a_prefab_of_loose_things_has_its_origin_under_them() {
    let mut bench = Bench::building();
    bench.drag(&[bench.seen([15.0, 10.0, 3.0])]);
    bench.hold(Modifiers::SHIFT);
    bench.drag(&[bench.seen([0.0, 0.0, 10.0])]);
    bench.hold(Modifiers::NONE);
    bench.press(Modifiers::COMMAND, Key::G);
    bench.answer("pair");
    assert_near(bench.position("pair"), [7.5, -0.5, 5.0], 1e-3);
    assert_near(bench.position("pair/gem"), [0.0, 0.0, 10.0], 1e-3);
}
