//! Turns a world, and its cues, into the voices that should be heard. It is to `audio` what `scene` is to `render`.

use super::clock::Clock;
use crate::audio::{Ears, Role, Speakers, Voice};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::runtime::Runtime;
use crate::script::SoundCue;
use crate::view::View;
use crate::world::World;

/// The most effects at once, which end the oldest, and the most loops, which leave out the quietest.
const MOST_VOICES: usize = 32;
/// More copies of one effect that start together would only be louder.
const MOST_ALIKE: usize = 3;
/// An effect stays listed for this many seconds past its length, in case the device started it late.
const SLACK: f32 = 2.0;

/// How much may be heard.
#[derive(Clone, Copy, PartialEq)]
pub enum Hearing {
    All,
    /// The player has paused the game.
    NoLoops,
    /// The designer has stopped time. Music and loops go on unheard, so that they need not start again.
    EffectsOnly,
    Nothing,
}

impl Hearing {
    pub fn under(clock: &Clock, is_still: bool) -> Self {
        match &clock.show {
            Some(show) if show.is_test() => Self::Nothing,
            _ if clock.is_paused => Self::EffectsOnly,
            _ if is_still => Self::NoLoops,
            _ => Self::All,
        }
    }
}

pub struct Soundscape {
    /// The player's own setting, from 0 to 1.
    pub volume: f32,
    /// `None` until there is a window.
    pub speakers: Option<Speakers>,
    effects: Vec<Effect>,
    started: u64,
    tick: u64,
}

struct Effect {
    voice: Voice,
    /// `None` for one that keeps its gain and pan.
    source: Option<(EntityId, Vec3)>,
    volume: f32,
    range: f32,
    seconds_left: f32,
}

impl Default for Soundscape {
    fn default() -> Self {
        Self { volume: 1.0, speakers: None, effects: Vec::new(), started: 0, tick: 0 }
    }
}

impl Soundscape {
    /// Lets `dt` seconds of real time pass, and returns whatever has gone wrong with the sound.
    pub fn play(&mut self, runtime: &Runtime, view: &mut View, dt: f32, hearing: Hearing) -> Vec<Problem> {
        let voices = self.voices(runtime, view, dt, hearing);
        let Some(speakers) = &mut self.speakers else { return Vec::new() };
        speakers.play(voices);
        speakers.take_problems()
    }

    pub fn voices(&mut self, runtime: &Runtime, view: &mut View, dt: f32, hearing: Hearing) -> Vec<Voice> {
        view.take_cues(runtime);
        let (world, cues) = (&*runtime.world(), std::mem::take(&mut view.sound_cues));
        if hearing == Hearing::Nothing {
            self.effects.clear();
            return Vec::new();
        }
        // From the camera, the coin in the player's hand would sound nine metres away, and on neither side.
        let (camera, player) = (view.scene.camera, if view.director.free.is_none() { world.player() } else { None });
        let position = player.map_or(camera.position, |id| world.pose(id).translation);
        let ears = Ears { position, rotation: camera.rotation };
        // What was playing as the level changed plays out as it sounded, wherever the player now is.
        let is_elsewhere = world.tick < std::mem::replace(&mut self.tick, world.tick);
        self.start(cues);
        self.effects.retain_mut(|effect| effect.advance(world, ears, dt, is_elsewhere));

        let [loops, music] = [hearing == Hearing::All, hearing != Hearing::EffectsOnly].map(f32::from);
        let looped = |id: &EntityId| {
            let keys = world.get(*id)?.def.sound.as_ref()?;
            let (gain, pan) = ears.hear(world.pose(*id).translation, keys.range);
            let sound = (gain * keys.volume > 0.0).then(|| world.level.assets.sound(&keys.file).ok())??;
            let gain = gain * keys.volume * loops;
            Some(Voice { key: id.serial.into(), role: Role::Loop, sound, gain, pan, pitch: keys.pitch })
        };
        let mut voices: Vec<Voice> = view.builder.sounding.iter().filter_map(looped).collect();
        voices.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        voices.truncate(MOST_VOICES);
        voices.extend(world.settings.music.as_ref().and_then(|keys| {
            let sound = world.level.assets.sound(&keys.file).ok()?;
            Some(Voice { key: 0, role: Role::Music, sound, gain: keys.volume * music, pan: 0.0, pitch: 1.0 })
        }));
        voices.extend(self.effects.iter().map(|effect| effect.voice.clone()));
        for voice in &mut voices {
            voice.gain *= self.volume;
        }
        voices
    }

    fn start(&mut self, cues: Vec<SoundCue>) {
        let known = self.effects.len();
        for SoundCue { sound, source, options, .. } in cues {
            if self.effects[known..].iter().filter(|it| it.voice.sound.path == sound.path).count() < MOST_ALIKE {
                self.started += 1;
                let (volume, pitch) = (options.volume, options.pitch);
                let seconds_left = sound.seconds() as f32 / pitch + SLACK;
                let voice = Voice { key: self.started, role: Role::Once, sound, gain: volume, pan: 0.0, pitch };
                self.effects.push(Effect { voice, source, volume, range: options.range, seconds_left });
            }
        }
        while self.effects.len() > MOST_VOICES {
            let ended = self.effects.iter().position(|effect| effect.seconds_left < SLACK);
            self.effects.remove(ended.unwrap_or(0));
        }
    }
}

impl Effect {
    /// Returns whether it may still be playing.
    fn advance(&mut self, world: &World, ears: Ears, dt: f32, is_elsewhere: bool) -> bool {
        self.source.take_if(|_| is_elsewhere);
        if let Some((id, place)) = &mut self.source {
            *place = world.get(*id).map_or(*place, |_| world.pose(*id).translation);
            let (gain, pan) = ears.hear(*place, self.range);
            (self.voice.gain, self.voice.pan) = (gain * self.volume, pan);
        }
        self.seconds_left -= dt;
        self.seconds_left > 0.0
    }
}
