//! Starts, adjusts and stops kira's sounds to match a list of voices. It knows no device.

use super::stream::Stream;
use super::voice::{Role, Voice};
use crate::diagnostic::Problem;
use crate::media::Sound;
use kira::backend::{Backend, Renderer};
use kira::effect::compressor::CompressorBuilder;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::sound::streaming::{StreamingSoundData, StreamingSoundHandle};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Panning, Tween};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::Duration;

/// A longer sound, in seconds, is decoded as it plays.
const LONGEST_KEPT: f64 = 20.0;
/// A change takes a little over a frame, so that a moving sound does not click.
const GLIDE: Duration = Duration::from_millis(30);

/// Hands kira's renderer over, to whoever will ask it for samples.
struct Outlet(Option<Renderer>);

impl Backend for Outlet {
    /// Frames in a second.
    type Settings = u32;
    type Error = Infallible;

    fn setup(rate: u32, _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

enum Handle {
    Kept(StaticSoundHandle),
    Streamed(StreamingSoundHandle<Infallible>),
}

/// Kira's two kinds of sound have the same methods, but share no trait.
macro_rules! either {
    ($handle:expr, $name:ident => $work:expr) => {
        match $handle {
            Handle::Kept($name) => $work,
            Handle::Streamed($name) => $work,
        }
    };
}

struct Playing {
    voice: Voice,
    handle: Handle,
}

impl Drop for Playing {
    fn drop(&mut self) {
        either!(&mut self.handle, handle => handle.stop(fade(self.voice.role)));
    }
}

pub struct Mixer {
    manager: AudioManager<Outlet>,
    playing: BTreeMap<(Role, u64), Playing>,
    decoded: Vec<(Weak<Sound>, StaticSoundData)>,
    problems: Sender<Problem>,
}

impl Mixer {
    /// Also returns what fills a buffer with the next samples, left and right in turn.
    pub fn new(rate: u32, problems: Sender<Problem>) -> (Self, impl FnMut(&mut [f32]) + Send + 'static) {
        // Many sounds at once are turned down, rather than clipped.
        let limiter = CompressorBuilder::new().threshold(-3.0).ratio(20.0).attack_duration(Duration::from_millis(1));
        let Ok(mut manager) = AudioManager::<Outlet>::new(AudioManagerSettings {
            main_track_builder: MainTrackBuilder::new().sound_capacity(256).with_effect(limiter),
            backend_settings: rate,
            ..Default::default()
        });
        let mut renderer = manager.backend_mut().0.take();
        let fill = move |samples: &mut [f32]| {
            if let Some(renderer) = &mut renderer {
                renderer.on_start_processing();
                renderer.process(samples, 2);
            }
        };
        (Self { manager, playing: BTreeMap::new(), decoded: Vec::new(), problems }, fill)
    }

    pub fn play(&mut self, voices: Vec<Voice>) {
        let mut before = std::mem::take(&mut self.playing);
        for voice in voices {
            let key = (voice.role, voice.key);
            let playing = match before.remove(&key).filter(|playing| playing.voice.sound.is_same(&voice.sound)) {
                Some(mut playing) => {
                    playing.adjust(voice);
                    Some(playing)
                }
                None => self.start(voice),
            };
            self.playing.extend(playing.map(|playing| (key, playing)));
        }
    }

    /// `None` while too many are playing.
    fn start(&mut self, voice: Voice) -> Option<Playing> {
        let repeats = voice.role != Role::Once;
        macro_rules! play {
            ($data:expr) => {{
                let data = $data.volume(decibels(voice.gain)).panning(voice.pan).playback_rate(f64::from(voice.pitch));
                let data = if repeats { data.loop_region(..).fade_in_tween(fade(voice.role)) } else { data };
                self.manager.play(data).ok()?
            }};
        }
        let handle = if voice.sound.seconds() > LONGEST_KEPT {
            let stream = Stream::new(voice.sound.clone(), self.problems.clone());
            Handle::Streamed(play!(StreamingSoundData::from_decoder(stream)))
        } else {
            Handle::Kept(play!(self.decode(&voice.sound)))
        };
        Some(Playing { voice, handle })
    }

    fn decode(&mut self, sound: &Arc<Sound>) -> StaticSoundData {
        self.decoded.retain(|(sound, _)| sound.strong_count() > 0);
        if let Some((_, data)) = self.decoded.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(sound)) {
            return data.clone();
        }
        let mut stream = Stream::new(sound.clone(), self.problems.clone());
        let mut frames: Vec<_> = std::iter::from_fn(|| stream.read()).flatten().take(sound.frames as usize).collect();
        frames.resize(sound.frames as usize, kira::Frame::ZERO);
        let data = StaticSoundData {
            sample_rate: sound.rate,
            frames: frames.into(),
            settings: Default::default(),
            slice: None,
        };
        self.decoded.push((Arc::downgrade(sound), data.clone()));
        data
    }
}

impl Playing {
    fn adjust(&mut self, voice: Voice) {
        let (old, glide) = (std::mem::replace(&mut self.voice, voice), Tween { duration: GLIDE, ..Tween::default() });
        let Voice { gain, pan, pitch, .. } = self.voice;
        if (old.gain, old.pan, old.pitch) != (gain, pan, pitch) {
            either!(&mut self.handle, handle => {
                handle.set_volume(decibels(gain), glide);
                handle.set_panning(Panning(pan), glide);
                handle.set_playback_rate(f64::from(pitch), glide);
            });
        }
    }
}

fn fade(role: Role) -> Tween {
    let milliseconds = match role {
        Role::Once => 20,
        Role::Loop => 100,
        Role::Music => 800,
    };
    Tween { duration: Duration::from_millis(milliseconds), ..Tween::default() }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}
