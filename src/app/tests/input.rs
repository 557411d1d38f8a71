//! From buttons to the journal.

use super::*;
use crate::app::input::{Controls, PadEvent, keys};
use winit::keyboard::{KeyCode, PhysicalKey};

struct Hands {
    rig: Rig,
    controls: Controls,
}

impl Hands {
    fn new(actions: &str) -> Self {
        let mut hands =
            Self { rig: Rig::new(&format!("actions: {{ {actions} }},"), FLOOR), controls: Controls::default() };
        hands.tick();
        hands
    }

    fn key(&mut self, code: KeyCode, is_pressed: bool) -> &mut Self {
        keys::key(&mut self.controls, PhysicalKey::Code(code), is_pressed, false);
        self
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
    let mut hands = Hands::new("");
    assert_eq!(hands.tick(), 0);
    assert_eq!(hands.key(KeyCode::KeyW, true).key(KeyCode::Space, true).tick(), 2);
    assert_eq!(hands.tick(), 0);
    hands.controls.release_all();
    assert_eq!(hands.state(), ([0.0; 2], String::new()));
}

#[test]
fn the_mouse_is_journalled_once_a_tick_and_rounding_loses_nothing() {
    let mut hands = Hands::new("");
    for _ in 0..500 {
        (0..3).for_each(|_| hands.controls.move_mouse(0.01, 0.0));
        assert!(hands.tick() <= 1);
    }
    let world = hands.rig.runtime.world();
    let heading = world.actor(world.player().unwrap()).unwrap().pilot.heading;
    assert!((heading.x.asin().to_degrees() - 15.0 * 0.14).abs() < 0.011);
}

#[test]
fn a_tap_between_two_ticks_is_held_for_one() {
    let mut hands = Hands::new("");
    assert_eq!(hands.key(KeyCode::KeyE, true).key(KeyCode::KeyE, false).state().1, "magnet");
    assert_eq!(hands.state().1, "");
}

#[test]
fn an_action_is_held_while_any_of_its_buttons_is() {
    let mut hands = Hands::new("");
    hands.key(KeyCode::ShiftLeft, true).tick();
    assert_eq!(hands.key(KeyCode::ShiftRight, true).tick(), 0);
    assert_eq!(hands.key(KeyCode::KeyC, true).tick(), 0);
    hands.key(KeyCode::KeyC, false);
    assert_eq!(hands.key(KeyCode::ShiftLeft, false).state().1, "crouch");
    assert_eq!(hands.key(KeyCode::ShiftRight, false).state().1, "");
}

#[test]
fn a_level_rebinds_and_adds_actions() {
    let mut hands = Hands::new(r#""dash": ["E", "1"], "jump": ["J"], "move_forward": ["Up"]"#);
    hands.key(KeyCode::KeyE, true).key(KeyCode::Space, true).key(KeyCode::KeyW, true);
    assert_eq!(hands.state(), ([0.0; 2], "dash".into()));
    assert_eq!(hands.key(KeyCode::KeyJ, true).key(KeyCode::ArrowUp, true).state(), ([0.0, 1.0], "dash jump".into()));
    assert_eq!(hands.tick(), 0, "the arrow no longer looks up");
}

#[test]
fn saving_is_no_step_backwards() {
    assert_eq!(Hands::new("").key(KeyCode::ControlLeft, true).key(KeyCode::KeyS, true).state().0, [0.0; 2]);
}

#[test]
fn a_gamepad_has_a_dead_zone_and_lets_go_when_unplugged() {
    let mut hands = Hands::new("");
    for (value, expected) in [(0.1, 0.0), (0.59, 0.5), (1.0, 1.0)] {
        hands.controls.pad(7, PadEvent::Stick { stick: 0, axis: 1, value });
        assert_eq!(hands.state().0, [0.0, expected]);
    }
    hands.controls.pad(7, PadEvent::Button("PadSouth", true));
    assert_eq!(hands.state().1, "jump");
    hands.controls.pad(7, PadEvent::Unplugged);
    assert_eq!(hands.state(), ([0.0; 2], String::new()));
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
