//! Blocking out in the editor: rooms and cuts, faces, hiding, the views, the clipboard and the File menu.

use super::building::assert_near;
use super::*;
use crate::render::Camera;
use crate::view::camera::Free;
use egui::{Event, PointerButton};

const YARD: &str = r#"Level(
    prefabs: { "post": (shape: Cylinder(radius: 0.3, height: 2)) },
    entities: [
        (name: "floor", position: (0, -0.5, 0), shape: Box(size: (30, 1, 30))),
        (name: "hero", player: true, character: (), on: "floor", position: (-12, 0.5, 12)),
        (name: "flag", prefab: "post", on: "floor", position: (10, 0.5, 10)),
        (name: "ring", parent: "floor", position: (-10, 3, 8), rotation: (60, 0, 0), shape: Torus(radius: 1, tube_radius: 0.1), solid: false, color: (1, 1, 0)),
        (name: "steps", position: (10, 0.25, -10), shape: Box(size: (2, 0.5, 2)), copies: Line(count: 3, to: (10, 2.25, -14))),
    ],
)
"#;

impl Bench {
    /// Seen from above and in front.
    fn yard() -> Self {
        let mut bench = Self::building_in(YARD);
        bench.look_from([6.0, 50.0, 45.0]);
        bench
    }

    pub(super) fn look_from(&mut self, eye: [f32; 3]) {
        self.game().view.director.free = Some(Free::borrowed(Camera::looking_at(eye.into(), Vec3::ZERO, Vec3::Y)));
        self.harness.run_steps(2);
    }

    pub(super) fn add_at(&mut self, thing: &str, point: [f32; 3]) {
        self.hover(self.seen(point));
        self.press(Modifiers::COMMAND, Key::A);
        self.answer(thing);
    }

    pub(super) fn click_at(&mut self, point: [f32; 3]) {
        self.drag(&[self.seen(point)]);
    }

    /// Drags the handle at one point of the world to another.
    fn pull_face(&mut self, from: [f32; 3], to: [f32; 3]) {
        self.tap(Key::R);
        self.pull(self.seen(from), self.seen(to));
    }

    fn ray(&self, from: [f32; 3], direction: Vec3) -> Option<f32> {
        self.runtime().world().physics.raycast(from.into(), direction, 14.0, |_| true).map(|hit| hit.1)
    }

    fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.harness.step();
    }

    fn copy(&mut self) -> String {
        self.send(Event::Copy);
        let copied = |command: &egui::OutputCommand| match command {
            egui::OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        };
        self.harness.output().platform_output.commands.iter().find_map(copied).unwrap()
    }

    fn paste_at(&mut self, text: &str, point: [f32; 3]) {
        self.hover(self.seen(point));
        self.send(Event::Paste(text.into()));
        self.harness.run_steps(2);
    }
}

#[test]
fn a_room_is_one_step_and_its_wall_and_doorway_fit_it() {
    let mut bench = Bench::yard();
    bench.click("Snap");
    bench.add_at("room", [0.1, 0.0, -0.1]);
    assert_near(bench.position("room"), [0.0, 3.05, 0.0], 1e-4);
    // It starts open, so this lands on its own floor.
    bench.add_at("wall", [2.0, 0.05, -2.1]);
    assert_eq!(
        (bench.value("wall.shape.size"), bench.value("wall.on")),
        ("(12, 6, 0.5)".into(), "Entity(\"room\")".into())
    );
    assert_near(bench.position("wall"), [0.0, 3.05, -2.0], 1e-3);
    bench.add_at("doorway", [3.0, 1.0, -1.75]);
    assert_eq!(
        bench.line("doorway"),
        r#"(name: "doorway", cuts: "wall", position: (3, -1.5, 0), shape: Box(size: (2, 3, 0.5))),"#
    );
    assert!((bench.ray([3.0, 0.06, 0.0], Vec3::NEG_Z).unwrap() - 6.0).abs() < 1e-3);

    // It slides along the wall, and keeps to the floor.
    bench.pull(bench.seen([3.0, 1.0, -1.75]), bench.seen([-3.0, 1.3, -1.75]));
    assert_eq!(bench.value("doorway.position"), "(-3, -1.5, 0)");
    assert!((bench.ray([3.0, 1.0, 0.0], Vec3::NEG_Z).unwrap() - 1.75).abs() < 1e-3);

    // A face of the room takes its inside along, and leaves the wall where it is.
    bench.click("room in the outline");
    bench.pull_face([6.5, 3.05, 0.0], [8.5, 3.05, 0.0]);
    assert_eq!(bench.value("room/inside.shape.size"), "(14, 6, 12)");
    assert_near(bench.position("wall"), [0.0, 3.05, -2.0], 1e-3);
    assert!((bench.ray([0.0, 1.0, 3.0], Vec3::X).unwrap() - 8.0).abs() < 1e-3);
}

#[test]
fn a_doorway_goes_through_two_walls_that_stand_back_to_back() {
    let walls = r#"(position: (0, 2, 0), shape: Box(size: (8, 4, 0.3))), (position: (1, 2, -0.5), shape: Box(size: (8, 4, 0.7))),"#;
    let mut bench = Bench::building_in(&YARD.replace("entities: [", &format!("entities: [{walls}")));
    bench.look_from([0.0, 10.0, 40.0]);
    bench.add_at("doorway", [0.0, 1.0, 0.15]);
    assert_eq!(bench.selected(), ["doorway", "doorway 2"]);
    assert_eq!(bench.ray([0.0, 0.01, 3.0], Vec3::NEG_Z), None);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert!(!bench.text().contains("doorway"));

    // Its halves are dragged and pasted as one.
    bench.add_at("doorway", [0.0, 1.0, 0.15]);
    bench.click("doorway 2 in the outline");
    bench.pull(bench.seen([0.0, 1.0, 0.15]), bench.seen([2.5, 1.0, 0.15]));
    assert_eq!([2.5, 0.0].map(|x| bench.ray([x, 0.01, 3.0], Vec3::NEG_Z).is_none()), [true, false]);
    bench.click("doorway 2 in the outline");
    let text = bench.copy();
    bench.paste_at(&text, [-1.5, 1.0, 0.15]);
    assert_eq!([2.5, 0.5, -1.5].map(|x| bench.ray([x, 0.01, 3.0], Vec3::NEG_Z).is_none()), [true, false, true]);
}

#[test]
fn a_cave_is_dragged_round_its_planet() {
    let mut bench = Bench::building();
    bench.add_at("tunnel", [4.8, 0.0, 6.4]);
    assert_eq!(bench.ray([5.4, 0.0, 7.2], Vec3::new(-0.6, 0.0, -0.8)), None);
    bench.add_at("cave", [-4.8, 0.0, 6.4]);
    bench.pull(bench.seen([-4.8, 0.0, 6.4]), bench.seen([0.0, 4.8, 6.4]));
    assert_near(bench.position("cave"), [0.0, 4.8, 6.4], 0.15);
    assert!((bench.ray([0.0, 6.0, 8.0], Vec3::new(0.0, -0.6, -0.8)).unwrap() - 4.5).abs() < 0.1);

    // A tunnel that is dragged over the cave's mouth still goes through the middle.
    bench.click("tunnel in the outline");
    bench.pull(bench.seen([4.8, 0.0, 6.4]), bench.seen([1.0, 4.0, 6.8]));
    assert_near(bench.position("tunnel"), [0.0, 0.0, 0.0], 0.15);
    assert_eq!(bench.ray([1.125, 4.5, 7.65], Vec3::new(-0.125, -0.5, -0.85)), None);
}

#[test]
fn pulling_a_face_moves_nothing_else() {
    let mut bench = Bench::yard();
    let before = ["flag", "ring", "hero"].map(|name| bench.position(name));
    bench.click("floor in the outline");
    bench.click("Snap");
    bench.pull_face([15.0, -0.5, 0.0], [19.0, -0.5, 0.0]);
    assert_eq!(bench.value("floor.shape.size"), "(34, 1, 30)");
    for (name, was) in ["flag", "ring", "hero"].into_iter().zip(before) {
        assert_near(bench.position(name), was, 0.011);
    }
    // What stands on the face that is pulled rises with it.
    bench.pull_face([2.0, 0.0, 0.0], [2.0, 3.0, 0.0]);
    assert_near(bench.position("flag"), before[0] + Vec3::Y * 3.0, 1e-3);
    assert_near(bench.position("ring"), before[1], 1e-3);
}

#[test]
fn a_rising_line_of_copies_keeps_its_rise_when_it_is_dragged() {
    let mut bench = Bench::yard();
    bench.click("steps × 3 in the outline");
    bench.pull(bench.seen([10.0, 0.5, -10.0]), bench.seen([0.0, 0.0, 5.0]));
    assert_near(bench.position("steps/1"), [0.0, 0.25, 5.0], 0.5);
    assert_near(bench.position("steps/3") - bench.position("steps/1"), [0.0, 2.0, -4.0], 1e-3);
}

#[test]
fn higher_stairs_get_more_steps_and_face_away() {
    let mut bench = Bench::yard();
    bench.click("Snap");
    bench.look_from([45.0, 30.0, 3.0]);
    bench.add_at("stairs", [0.0, 0.0, 0.0]);
    bench.pull_face([0.0, 2.0, 0.0], [0.0, 3.0, 0.0]);
    assert!(
        bench.line("Stairs").ends_with("rotation: (0, 90, 0), shape: Stairs(size: (2, 3, 4), steps: 12)),"),
        "{}",
        bench.text()
    );
}

#[test]
fn what_is_hidden_or_locked_cannot_be_picked() {
    let mut bench = Bench::yard();
    let drawn = |bench: &Bench| bench.harness.state().view.scene.instances.len();
    let all = drawn(&bench);
    bench.click_at([10.0, 1.0, 10.0]);
    bench.tap(Key::H);
    assert_eq!(drawn(&bench), all - 1);
    bench.click_at([10.0, 1.0, 10.0]);
    assert_eq!(bench.selected(), ["floor"]);
    bench.tap(Key::L);
    bench.tap(Key::Delete);
    assert!(bench.shows("that is locked"));
    bench.click_at([0.0, 0.0, 0.0]);
    assert!(bench.selected().is_empty());
    bench.press(Modifiers::ALT, Key::H);
    bench.click_at([10.0, 1.0, 10.0]);
    bench.press(Modifiers::SHIFT, Key::H);
    assert_eq!((drawn(&bench), bench.text()), (1, YARD.into()));
    // The game shows everything.
    bench.tap(Key::Tab);
    assert_eq!(drawn(&bench), all);
}

#[test]
fn the_view_from_the_top_is_flat_has_a_grid_and_outlasts_play() {
    let mut bench = Bench::yard();
    bench.tap(Key::Num7);
    let [low, high] = [0.0, 3.0].map(|height| bench.seen([10.0, height, 10.0]));
    assert!(low.distance(high) < 3.0 && bench.harness.state().view.scene.lines.len() > 100);
    let eye = bench.eye();
    bench.tap(Key::P);
    assert!(bench.eye().distance(eye) > 100.0);
    bench.tap(Key::P);
    assert_eq!(bench.eye(), eye);
}

#[test]
fn a_right_click_selects_even_in_a_hole_and_escape_only_closes_its_menu() {
    let mut bench = Bench::yard();
    let hole = bench.seen([-10.0, 2.5, 8.0]);
    bench.hover(hole);
    for is_down in [true, false] {
        bench.button(PointerButton::Secondary, hole, is_down);
    }
    bench.harness.run_steps(2);
    assert!(bench.shows("Duplicate"));
    bench.tap(Key::Escape);
    assert!(!bench.shows("Duplicate"));
    assert_eq!(bench.selected(), ["ring"]);
}

#[test]
fn the_clipboard_carries_text_to_and_from_a_text_editor() {
    let mut bench = Bench::yard();
    bench.click("Snap");
    bench.click_at([10.0, 1.0, 10.0]);
    let text = bench.copy();
    assert_eq!(text.trim(), bench.line("flag"));
    bench.paste_at(&text, [0.0, 0.0, 0.0]);
    assert_eq!(bench.line("flag 2"), r#"(name: "flag 2", prefab: "post", on: "floor", position: (0, 0.5, 0)),"#);

    let typed = "// Mine.\r\n(name: \"hero\", on: \"moon\", shape: Box(size: (1, 1, 1))),\r\n(cuts: \"hero\", shape: Sphere(radius: 0.6))";
    bench.paste_at(typed, [5.0, 0.0, 0.0]);
    assert_near(bench.position("hero 2"), [5.0, 0.5, 0.0], 1e-4);
    assert!(bench.line("cuts").starts_with(r#"(cuts: "hero 2""#));
    let before = bench.text();
    for (wrong, why) in
        [("hello there", "holds no entity"), ("(shap: 3)", "no key `shap`"), ("(prefab: \"nope\")", "no prefab")]
    {
        bench.paste_at(wrong, [5.0, 0.0, 5.0]);
        assert!(bench.shows(why) && bench.text() == before, "{wrong}");
    }
}

#[test]
fn levels_are_made_opened_and_saved_as_and_a_paste_brings_its_prefab() {
    let mut bench = Bench::yard();
    bench.click_at([10.0, 1.0, 10.0]);
    let text = bench.copy();
    bench.press(Modifiers::COMMAND, Key::N);
    bench.answer("second");
    assert!(bench.runtime().world().level.path().ends_with("second.ron"));
    bench.look_from([6.0, 50.0, 45.0]);
    bench.paste_at(&text, [0.0, 0.0, 0.0]);
    assert_near(bench.position("flag"), [0.0, 1.0, 0.0], 0.11);

    bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    bench.answer("third");
    let path = bench.runtime().world().level.path().to_owned();
    let has_post = |path: &str| std::fs::read_to_string(path).unwrap().contains("\"post\": (shape");
    assert!(path.ends_with("third.ron") && has_post(&path) && !has_post(&path.replace("third.ron", "second.ron")));
    bench.press(Modifiers::COMMAND, Key::N);
    bench.answer("level");
    assert!(bench.shows("there is a `level.ron` already"));
    bench.press(Modifiers::COMMAND, Key::O);
    bench.answer("level.ron");
    assert_eq!(bench.text(), YARD);
}
