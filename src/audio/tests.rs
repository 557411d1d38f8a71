//! Voices, mixed into a buffer.

use super::mixer::Mixer;
use super::{Ears, Role, Voice};
use crate::geometry::{Quat, Vec3};
use crate::media::Sound;
use crate::media::tests::{tone, wav};
use std::sync::Arc;

const RATE: u32 = 48_000;

struct Rig<F> {
    mixer: Mixer,
    fill: F,
}

fn rig() -> Rig<impl FnMut(&mut [f32])> {
    let (mixer, fill) = Mixer::new(RATE, std::sync::mpsc::channel().0);
    Rig { mixer, fill }
}

impl<F: FnMut(&mut [f32])> Rig<F> {
    fn run(&mut self, voices: &[Voice], seconds: f32) -> Vec<[f32; 2]> {
        self.mixer.play(voices.to_vec());
        let mut frames = vec![[0.0; 2]; (seconds * RATE as f32) as usize];
        (self.fill)(frames.as_flattened_mut());
        frames
    }
}

fn voice(role: Role, samples: impl IntoIterator<Item = f32>) -> Voice {
    let sound = Arc::new(Sound::new("a.wav", wav(samples).into()).unwrap());
    Voice { key: 1, role, sound, gain: 1.0, pan: 0.0, pitch: 1.0 }
}

fn peaks(frames: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|side| frames.iter().map(|frame| frame[side].abs()).fold(0.0, f32::max))
}

#[test]
fn an_effect_plays_once_with_its_gain_side_and_pitch() {
    let (mut rig, beep) = (rig(), [Voice { gain: 0.5, pan: 1.0, pitch: 2.0, ..voice(Role::Once, tone(0.4)) }]);
    let frames = rig.run(&beep, 0.19);
    let cycles = frames.windows(2).filter(|pair| pair[0][1] < 0.0 && pair[1][1] >= 0.0).count();
    assert!(cycles.abs_diff((880.0 * 0.19) as usize) <= 1, "{cycles}");
    // All the power of two sides, in one.
    let [left, right] = peaks(&frames);
    assert!(left < 1e-3 && (right - 0.25 * 2_f32.sqrt()).abs() < 0.01, "{left} {right}");
    rig.run(&beep, 0.02);
    assert_eq!(peaks(&rig.run(&beep, 0.2)), [0.0; 2]);
}

#[test]
fn a_loop_goes_on_until_it_is_no_longer_listed() {
    let (mut rig, hum) = (rig(), [voice(Role::Loop, tone(0.1))]);
    rig.run(&hum, 0.5);
    assert!(peaks(&rig.run(&hum, 0.01))[0] > 0.45);
    rig.run(&[], 0.15);
    assert_eq!(peaks(&rig.run(&[], 0.01)), [0.0; 2]);
}

#[test]
fn music_carries_on_when_the_same_file_is_read_again_and_restarts_when_it_changes() {
    // It rises by a tenth each second, so its level tells how far it has got.
    let ramp = |seconds: u32| [voice(Role::Music, (0..seconds * 8000).map(|at| at as f32 / 80_000.0))];
    let mut rig = rig();
    let mut level_after = |voices: [Voice; 1]| rig.run(&voices, 1.0).last().unwrap()[0];
    let levels = [ramp(4), ramp(4), ramp(5)].map(&mut level_after);
    assert!(Vec3::from(levels).abs_diff_eq(Vec3::new(0.1, 0.2, 0.1), 0.002), "{levels:?}");
}

#[test]
fn a_long_sound_is_streamed() {
    let (mut rig, music) = (rig(), [voice(Role::Music, std::iter::repeat_n(0.5, 30 * 8000))]);
    let is_heard = |_| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        peaks(&rig.run(&music, 0.05))[0] > 0.49
    };
    assert!((0..4000).any(is_heard));
}

#[test]
fn many_sounds_at_once_do_not_clip() {
    let beep = voice(Role::Once, tone(0.3));
    let frames = rig().run(&(0..12).map(|key| Voice { key, ..beep.clone() }).collect::<Vec<_>>(), 0.2);
    let clipped = frames[RATE as usize / 10..].iter().filter(|frame| frame[0].abs() >= 1.0).count();
    assert_eq!(clipped, 0);
}

#[test]
fn right_is_the_listener_s_right_under_any_up_and_sound_ends_at_its_range() {
    for turn in [Vec3::ZERO, Vec3::Z * std::f32::consts::PI, Vec3::new(1.0, -2.0, 0.5)] {
        let ears = Ears { position: Vec3::splat(40.0), rotation: Quat::from_scaled_axis(turn) };
        let hear = |offset: Vec3| ears.hear(ears.position + ears.rotation * offset, 30.0);
        assert!(hear(Vec3::X * 5.0).1 > 0.8 && hear(Vec3::NEG_X * 5.0).1 < -0.8 && hear(Vec3::Y * 5.0).1.abs() < 1e-3);
        let gains = [0.0, 16.0, 30.1].map(|distance| hear(Vec3::Z * distance).0);
        assert!(Vec3::from(gains).abs_diff_eq(Vec3::new(1.0, 0.25, 0.0), 1e-3));
    }
}
