//! From buttons to the journal.

use super::*;
use crate::app::input::{Controls, LookSettings, Mouse, PadEvent, Report, keys};
use glamx::Vec2;
use winit::keyboard::{KeyCode, PhysicalKey};

struct Input {
    rig: Rig,
    controls: Controls,
}

impl Input {
    fn new(actions: &str) -> Self {
        let mut input =
            Self { rig: Rig::new(&format!("actions: {{ {actions} }},"), FLOOR), controls: Controls::default() };
        input.tick();
        input
    }

    fn key(&mut self, code: KeyCode, is_pressed: bool) -> &mut Self {
        keys::key(&mut self.controls, PhysicalKey::Code(code), is_pressed, false);
        self
    }

    fn tap(&mut self, code: KeyCode) -> &mut Self {
        self.key(code, true).key(code, false)
    }

    /// The open menu's selection, after a tick.
    fn selected(&mut self) -> Option<usize> {
        self.tick();
        self.rig.runtime.world().menu.open().map(|menu| menu.selected)
    }

    /// Returns how many entries were journalled.
    fn tick(&mut self) -> usize {
        let runtime = &mut self.rig.runtime;
        let before = runtime.journal.cursor();
        self.controls.update(&runtime.world().settings, DT);
        self.controls.submit(runtime, true);
        runtime.tick();
        runtime.journal.cursor() - before
    }

    /// The stick and the held actions, after a tick.
    fn state(&mut self) -> ([f32; 2], String) {
        self.tick();
        let input = &self.rig.runtime.world().input;
        (input.stick, input.held.join(" "))
    }
}

#[test]
fn only_changes_are_journalled() {
    let mut input = Input::new("");
    assert_eq!(input.tick(), 0);
    assert_eq!(input.key(KeyCode::KeyW, true).key(KeyCode::Space, true).tick(), 2);
    assert_eq!(input.tick(), 0);
    input.controls.release_all();
    assert_eq!(input.state(), ([0.0; 2], String::new()));
}

#[test]
fn the_mouse_is_journalled_once_a_tick_and_rounding_loses_nothing() {
    let mut input = Input::new("");
    for _ in 0..500 {
        for _ in 0..3 {
            input.controls.move_mouse(0.01, 0.0);
        }
        assert!(input.tick() <= 1);
    }
    let world = input.rig.runtime.world();
    let heading = world.actor(world.player().unwrap()).unwrap().pilot.heading;
    assert!((heading.x.asin().to_degrees() - 15.0 * 0.14).abs() < 0.011);
}

#[test]
fn a_tap_between_two_ticks_is_held_for_one() {
    let mut input = Input::new("");
    assert_eq!(input.key(KeyCode::KeyE, true).key(KeyCode::KeyE, false).state().1, "magnet");
    assert_eq!(input.state().1, "");
}

#[test]
fn an_action_is_held_while_any_of_its_buttons_is() {
    let mut input = Input::new("");
    input.key(KeyCode::ShiftLeft, true).tick();
    assert_eq!(input.key(KeyCode::ShiftRight, true).tick(), 0);
    assert_eq!(input.key(KeyCode::KeyC, true).tick(), 0);
    input.key(KeyCode::KeyC, false);
    assert_eq!(input.key(KeyCode::ShiftLeft, false).state().1, "crouch");
    assert_eq!(input.key(KeyCode::ShiftRight, false).state().1, "");
}

#[test]
fn a_level_rebinds_and_adds_actions() {
    let mut input = Input::new(r#""dash": ["E", "1"], "jump": ["J"], "move_forward": ["Up"]"#);
    input.key(KeyCode::KeyE, true).key(KeyCode::Space, true).key(KeyCode::KeyW, true);
    assert_eq!(input.state(), ([0.0; 2], "dash".into()));
    assert_eq!(input.key(KeyCode::KeyJ, true).key(KeyCode::ArrowUp, true).state(), ([0.0, 1.0], "dash jump".into()));
    assert_eq!(input.tick(), 0, "the arrow no longer looks up");
}

#[test]
fn saving_is_no_step_backwards() {
    assert_eq!(Input::new("").key(KeyCode::ControlLeft, true).key(KeyCode::KeyS, true).state().0, [0.0; 2]);
    for actions in ["", r#""sneak": ["Ctrl"]"#] {
        let mut input = Input::new(actions);
        input.controls.is_command_held = true;
        assert_eq!(input.key(KeyCode::KeyS, true).state().0, [0.0; 2]);
    }
    let mut input = Input::new(r#""sneak": ["Ctrl"]"#);
    assert_eq!(input.key(KeyCode::ControlLeft, true).key(KeyCode::KeyS, true).state(), ([0.0, -1.0], "sneak".into()));
}

#[test]
fn each_notch_of_the_wheel_is_a_press() {
    let mut input = Input::new(r#""next": ["WheelDown"], "back": ["WheelUp"]"#);
    input.controls.turn_wheel(-2.5);
    // A press, a release and a press, and a release.
    assert_eq!([input.tick(), input.tick(), input.tick(), input.tick()], [1, 2, 1, 0]);
    for _ in 0..3 {
        input.controls.turn_wheel(0.4);
    }
    assert_eq!(input.state().1, "back");
}

#[test]
fn a_menu_takes_every_press_in_order_and_the_level_hears_none() {
    let mut input = Input::new(r#""pause": ["Enter"], "map": ["M"]"#);
    input.rig.lua("level:menu('it', { 'a', 'b', 'c', 'd' })");
    assert_eq!(input.tap(KeyCode::ArrowDown).tap(KeyCode::KeyS).tap(KeyCode::ArrowDown).selected(), Some(3));
    assert_eq!(input.tap(KeyCode::ArrowDown).selected(), Some(0));
    input.controls.turn_wheel(1.0);
    assert_eq!(input.selected(), Some(3));
    input.controls.pad(0, PadEvent::Stick { stick: 0, axis: 1, value: 1.0 });
    assert_eq!([input.selected(), input.selected()], [Some(2); 2]);
    input.controls.pad(0, PadEvent::Unplugged);
    input.controls.pointed = Some((1, false));
    assert_eq!(input.key(KeyCode::KeyM, true).selected(), Some(1));
    assert_eq!(input.key(KeyCode::Enter, true).selected(), None);
    assert_eq!(input.state(), ([0.0; 2], "map".into()));
}

#[test]
fn the_player_s_settings_scale_and_invert_looking() {
    let mut controls = Controls::default();
    controls.look_settings = LookSettings { speed: 2.0, is_inverted: [false, true] };
    controls.move_mouse(100.0, 50.0);
    assert!(Vec2::from(controls.look).abs_diff_eq(Vec2::new(28.0, 14.0), 1e-4));
}

#[test]
fn motion_of_any_size_counts_whole_and_positions_count_as_far_as_they_move() {
    let total = |kind: fn(Vec2) -> Report, reports: &[[f32; 2]]| {
        let mut mouse = Mouse::default();
        reports.iter().map(|report| mouse.motion(kind(Vec2::from(*report)))).sum::<Vec2>()
    };
    assert_eq!(total(Report::Motion, &[[300.0, 0.0], [290.0, 0.0], [-600.0, 20.0]]), Vec2::new(-10.0, 20.0));
    // A sixteenth of the screen's width, twice, with a jump between them such as a lifted pen makes.
    let positions = [[0.5, 0.5], [0.5625, 0.5], [0.0, 0.0], [0.0625, 0.0]];
    assert_eq!(total(Report::Position, &positions), Vec2::new(240.0, 0.0));
}

#[test]
fn keys_are_labelled_as_the_players_own_keyboard_has_them() {
    let mut labels = keys::Labels::default();
    for (code, letter) in
        [(KeyCode::KeyW, 'z'), (KeyCode::Semicolon, 'm'), (KeyCode::Digit1, '&'), (KeyCode::KeyS, 'ы')]
    {
        labels.note(PhysicalKey::Code(code), letter);
    }
    let shown = ["W", "Semicolon", "1", "S", "Slash", "PadSouth", "MouseRight"].map(|button| labels.of(button));
    assert_eq!(shown, ["Z", "M", "1", "S", "/", "A", "Right click"]);
}

#[test]
fn a_gamepad_has_a_dead_zone_and_lets_go_when_unplugged() {
    let mut input = Input::new("");
    for (value, expected) in [(0.1, 0.0), (0.59, 0.5), (1.0, 1.0)] {
        input.controls.pad(7, PadEvent::Stick { stick: 0, axis: 1, value });
        assert_eq!(input.state().0, [0.0, expected]);
    }
    input.controls.pad(7, PadEvent::Button("PadSouth", true));
    assert_eq!(input.state().1, "jump");
    input.controls.pad(7, PadEvent::Unplugged);
    assert_eq!(input.state(), ([0.0; 2], String::new()));
}

#[test]
fn an_unknown_button_is_refused_at_its_place() {
    for (name, hint) in [
        ("Spcae", "`Space`"),
        ("q", "`Q`"),
        ("KeyQ", "`Q`"),
        ("PadA", "`PadSouth`"),
        ("F3", "the tools have"),
        ("", "write a letter"),
    ] {
        let errors = load(&format!("Level(\nactions: {{ \"dash\": [\"Z\",\n\"{name}\"] }})")).err().unwrap();
        let span = errors[0].span.as_ref().unwrap();
        assert!(errors.len() == 1 && errors[0].hint.contains(hint), "{errors:?}");
        assert_eq!((span.line(), span.text()), (3, &*format!("\"{name}\"")));
    }
}
