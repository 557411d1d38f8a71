//! What scripts have asked to be heard or shown once. Like prints, cues are no part of the state: whatever runs muted,
//! as a seek, a trail or a search does, leaves none.

use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::level::{EntityDef, SoundOptions};
use crate::media::Sound;
use std::collections::VecDeque;
use std::sync::Arc;

/// Only the latest are kept, since a run with no window never takes any.
const MOST_WAITING: usize = 1000;

#[derive(Clone)]
pub enum Cue {
    Sound(SoundCue),
    Burst(Burst),
}

#[derive(Clone)]
pub struct SoundCue {
    pub sound: Arc<Sound>,
    /// With where it was, since it is often despawned at once. `None` is everywhere.
    pub source: Option<(EntityId, Vec3)>,
    pub options: SoundOptions,
    pub tick: u64,
}

#[derive(Clone)]
pub struct Burst {
    pub id: EntityId,
    pub def: Arc<EntityDef>,
    pub pose: Pose,
    pub count: u32,
    pub time: f64,
}

#[derive(Default)]
pub struct Cues {
    waiting: VecDeque<Cue>,
    /// Every sound so far, while a test may ask.
    pub heard: Vec<SoundCue>,
}

impl Cues {
    pub fn add(&mut self, cue: Cue, is_in_test: bool) {
        if let (Cue::Sound(sound), true) = (&cue, is_in_test) {
            self.heard.push(sound.clone());
        }
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(cue);
    }

    pub fn take(&mut self) -> Vec<Cue> {
        self.waiting.drain(..).collect()
    }
}
