//! Where things go on the screen.

use super::*;
use crate::app::hud::{self, Drawn, Sight};
use egui::{Pos2, Rect, Vec2, vec2};
use proptest::prelude::*;

const USUAL: Vec2 = vec2(1280.0, 720.0);

struct Screen {
    rig: Rig,
    egui: egui::Context,
}

impl Screen {
    fn new(settings: &str, entities: &str, lua: &str) -> Self {
        let mut screen = Self { rig: Rig::new(settings, entities), egui: egui::Context::default() };
        hud::set_style(&screen.egui);
        screen.rig.lua(lua);
        screen
    }

    fn draw(&mut self, size: Vec2, events: Vec<egui::Event>) -> Drawn {
        let input =
            egui::RawInput { screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)), events, ..Default::default() };
        let (mut drawn, sight) = (Drawn::default(), Sight { scene: &self.rig.view.scene, alpha: 1.0 });
        let mut output = self.egui.run_ui(input, |ui| {
            drawn = hud::screen(ui.painter(), ui.ctx().content_rect(), &self.rig.runtime.world(), &sight);
        });
        output.textures_delta.clear();
        drawn
    }

    fn places(&mut self) -> Vec<Rect> {
        self.draw(USUAL, Vec::new()).places
    }

    fn warnings(&mut self) -> Vec<String> {
        self.draw(USUAL, Vec::new()).warnings.into_iter().map(|it| it.message).collect()
    }
}

#[test]
fn sizes_are_in_the_pixels_of_a_window_720_high() {
    let lua = "level:show('a', '', { image = 'wide.png', size = 3, offset = vec(10, 20, 0) })
        level:show('b', '', { image = 'wide.png', width = 200, at = 'bottom_right' })";
    let mut screen = Screen::new("", "", lua);
    for scale in [0.5, 1.0, 3.0] {
        // Within a margin of 18, and with 4 above and below.
        let expected = [[28.0, 42.0, 148.0, 102.0], [1062.0, 598.0, 1262.0, 698.0]];
        let expected =
            expected.map(|[left, top, right, bottom]| Rect::from_x_y_ranges(left..=right, top..=bottom) * scale);
        assert_eq!(screen.draw(USUAL * scale, Vec::new()).places, expected);
    }
}

#[test]
fn a_label_floats_over_its_entity_unless_something_hides_it() {
    let entities = r#"(name: "eye"), (name: "ball", shape: Sphere(radius: 0.8), position: (5, 0, -10)),
        (name: "hat", shape: Sphere(radius: 0.8), position: (0, 0, 9)), (name: "wall", shape: Box(size: (9, 9, 1)), position: (0, 0, 5))"#;
    let mut screen =
        Screen::new(r#"camera: (from: "eye", fov: 90),"#, entities, "level:show('a', 'Hi', { over = 'ball' })");
    // Ten metres off, half the picture's height spans ten metres. The label stands 0.2 m above the ball.
    assert!(screen.places()[0].center_bottom().distance(Pos2::new(640.0 + 5.0 * 36.0, 360.0 - 36.0)) < 0.01);
    // It clears a model, and whatever is attached.
    screen.rig.lua("level:find('ball').model = { file = 'triangle.obj', scale = vec(1, 1.8, 1) }");
    assert!((screen.places()[0].max.y - (360.0 - 2.0 * 36.0)).abs() < 0.01);
    screen.rig.lua("local hat = level:find('hat') hat.parent = level:find('ball') hat.position = vec(5, 3, -10)");
    assert!((screen.places()[0].max.y - (360.0 - 4.0 * 36.0)).abs() < 0.01);
    screen.rig.lua("level:find('wall').position = vec(0, 0, -5)");
    assert_eq!(screen.places(), []);
    screen.rig.lua("level:find('wall'):despawn() level:find('ball').position = vec(0, 0, 10)");
    assert_eq!(screen.places(), []);
}

#[test]
fn the_level_s_font_is_used_and_a_broken_one_is_not() {
    let lua = "level:show('a', 'iiiiiiiiii') level:show('b', 'WWWWWWWWWW')";
    let widths = |screen: &mut Screen| screen.places().iter().map(|it| it.width().round()).collect::<Vec<_>>();
    let (usual, even) =
        (widths(&mut Screen::new("", "", lua)), widths(&mut Screen::new(r#"font: "even.ttf","#, "", lua)));
    assert!(usual[0] * 2.0 < usual[1] && even[0] == even[1], "{usual:?} {even:?}");
    let mut hollow = Screen::new(r#"font: "hollow.ttf","#, "", lua);
    assert!(hollow.warnings()[0].contains("not a whole font"));
    assert_eq!((widths(&mut hollow), hollow.warnings()), (usual, vec![]));
}

#[test]
fn a_letter_that_no_font_has_is_warned_of_once() {
    let mut screen =
        Screen::new("", "", "level:show('a', 'Größe Ωμέγα Луна ★ ❤️ 🚀') level:menu('b', { 'Play', '月へ' })");
    assert_eq!(
        screen.warnings(),
        ["`月` (U+6708)", "`へ` (U+3078)"].map(|it| format!("no font has the letter {it} of \"月へ\""))
    );
    assert!(screen.warnings().is_empty());
}

#[test]
fn the_mouse_selects_by_moving_and_chooses_by_clicking() {
    let mut screen = Screen::new("", "", "level:menu('it', { 'a', 'b', 'c' }, { panel = false })");
    let pos = screen.places()[0].center_bottom() - vec2(0.0, 5.0);
    let button = |pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Default::default(),
    };
    let mut pointed = |events| screen.draw(USUAL, events).pointed.map(|it| (it.item, it.is_clicked));
    assert_eq!(pointed(vec![egui::Event::PointerMoved(Pos2::ZERO)]), None);
    assert_eq!(pointed(vec![egui::Event::PointerMoved(pos)]), Some((2, false)));
    assert_eq!(pointed(vec![]), None);
    assert_eq!(pointed(vec![button(true), button(false)]), Some((2, true)));
}

proptest! {
    #![proptest_config(crate::tests::seeded(24))]

    #[test]
    fn things_at_one_anchor_keep_apart_and_on_the_screen(
        (_, anchor) in prop::sample::select(crate::world::Anchor::ALL.to_vec()),
        things in prop::collection::vec((0..12usize, 1..4, prop::sample::subsequence(vec!["image = 'wide.png'", "bar = 0.5", "panel = true"], 0..=3)), 1..9),
        items in 1..30,
        size in (500..2000, 400..1200),
    ) {
        let show = |(key, (words, size, options)): (usize, &(usize, i32, Vec<&str>))| {
            format!("level:show('{key}', '{}', {{ at = '{anchor}', size = {size}, {} }})\n", "word ".repeat(*words), options.join(", "))
        };
        let lua = things.iter().enumerate().map(show).collect::<String>()
            + &format!("level:menu('it', string.split(string.rep('a,', {items})), {{ at = '{anchor}' }})");
        let size = vec2(size.0 as f32, size.1 as f32);
        let places = Screen::new("", "", &lua).draw(size, Vec::new()).places;
        prop_assert_eq!(places.len(), things.len() + 1);
        prop_assert!(places.iter().all(|it| Rect::from_min_size(Pos2::ZERO, size).contains_rect(*it)), "{:?}", places);
        prop_assert!(places.windows(2).all(|pair| pair[0].max.y <= pair[1].min.y + 0.01));
    }
}
