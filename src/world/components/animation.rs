//! Which clips a model plays, and how far along they are. Poses are worked out only for drawing.

use super::prelude::*;
use crate::digest::Digest;
use crate::geometry::mesh::{Layer, Rig};
use crate::level::{Gait, Model, PlayOptions, Text};
use smallvec::SmallVec;

/// Seconds over which one gait's clip gives way to the next.
const GAIT_BLEND: f32 = 0.15;
/// A change in the middle of a blend leaves the older clips showing. This many can show at once.
const MOST_PLAYS: usize = 3;
/// A character starts to run above the first speed, and stops below the second, in metres a second.
const RUN_SPEEDS: [f32; 2] = [0.4, 0.2];
/// Leaving the ground counts as a jump or a fall only above these speeds, so that a step down shows as neither.
const JUMP_SPEED: f32 = 1.0;
const FALL_SPEED: f32 = 2.5;
/// A run's pace is kept to steps of this size, so that most ticks change nothing.
const PACE_STEP: f32 = 0.125;

pub const ACTIVITY: &str = "a clip";

#[derive(Clone, Default)]
pub struct Animations {
    animators: ById<Animator>,
    /// Those whose clip can change by itself: characters with `clips`, and whoever plays one to its end.
    watched: Group,
}

#[derive(Clone, Default)]
struct Animator {
    /// Oldest first. The last is the one that shows, and is fading in over the others.
    plays: SmallVec<[Play; MOST_PLAYS]>,
    /// `None` while a script's clip has taken over.
    gait: Option<Gait>,
    /// When a script's clip ends.
    ends_at: Option<f64>,
}

#[derive(Clone)]
struct Play {
    /// `None` for the pose at rest.
    clip: Option<Text>,
    began: f64,
    blend: f32,
    /// Where in the clip it would have been at the level's start.
    offset: f64,
    speed: f32,
    loops: bool,
}

impl Play {
    fn new(clip: Option<Text>, now: f64, blend: f32, loops: bool) -> Self {
        Self { clip, began: now, blend, offset: -now, speed: 1.0, loops }
    }

    fn time(&self, now: f64) -> f64 {
        self.offset + now * f64::from(self.speed)
    }

    fn set_speed(&mut self, speed: f32, now: f64) {
        (self.offset, self.speed) = (self.time(now) - now * f64::from(speed), speed);
    }

    fn share(&self, now: f64) -> f32 {
        if self.blend > 0.0 { ((now - self.began) as f32 / self.blend).clamp(0.0, 1.0) } else { 1.0 }
    }
}

impl Animator {
    fn begin(&mut self, play: Play) {
        let now = play.began;
        // One that has not yet shown at all, and any that a later one covers, are of no more use.
        self.plays.retain(|old| old.share(now) > 0.0);
        let covered = self.plays.iter().rposition(|old| old.share(now) >= 1.0).unwrap_or(0);
        self.plays.drain(..covered.max((self.plays.len() + 1).saturating_sub(MOST_PLAYS)));
        self.plays.push(play);
    }

    /// Hands it to the model's own keys. With no clip there, it holds its pose.
    fn follow(&mut self, model: &Model, gait: Gait, now: f64, blend: f32) {
        let was_scripted = self.gait.replace(gait).is_none();
        self.ends_at = None;
        let Some((clip, lender)) = model.clip_for(gait) else { return };
        // A jump plays once, and holds its last pose for any fall that borrows it.
        let loops = lender != Gait::Jump;
        let is_playing = self.plays.last().is_some_and(|play| play.clip.as_ref() == Some(clip) && play.loops == loops);
        if was_scripted || !is_playing || (gait, lender) == (Gait::Jump, Gait::Jump) {
            self.begin(Play::new(Some(clip.clone()), now, blend, loops));
        }
    }

    fn take_over(&mut self, clip: &Text, seconds: f32, now: f64, options: &PlayOptions) {
        let PlayOptions { speed, blend, loops } = *options;
        let was_scripted = self.gait.take().is_none();
        self.ends_at = (!loops && speed != 0.0).then(|| now + f64::from(seconds / speed.abs()));
        // A script may ask for its loop in every tick.
        match self
            .plays
            .last_mut()
            .filter(|play| was_scripted && loops && play.loops && play.clip.as_ref() == Some(clip))
        {
            Some(play) => play.set_speed(speed, now),
            None => {
                let mut play = Play::new(Some(clip.clone()), now, blend, loops);
                play.offset += if speed < 0.0 { f64::from(seconds) } else { 0.0 };
                play.set_speed(speed, now);
                self.begin(play);
            }
        }
    }

    fn digest(&self, digest: &mut Digest) {
        let Self { plays, gait, ends_at } = self;
        digest.word(gait.map_or(0, |gait| gait as u64 + 1)).number(ends_at.unwrap_or(-1.0));
        for Play { clip, began, blend, offset, speed, loops } in plays {
            digest.text(clip.as_deref().unwrap_or_default()).number(*began).number(*blend).number(*offset);
            digest.number(*speed).flag(*loops);
        }
    }
}

fn has_gaits(def: &EntityDef) -> bool {
    def.character.is_some() && def.model.as_ref().is_some_and(|model| !model.clips.0.is_empty())
}

impl Component for Animations {
    const KEYS: Keys = keys![model, character];
    const READINGS: &[Reading] =
        &[Reading::new("playing", Kind::Optional(&Kind::Text), "", "The clip that its model shows now.")];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        matches!(path, ["playing"]).then(|| Answer::Value(world.playing(entity.id).cloned().to_value()))
    }

    fn sync(world: &mut World, change: &Transition) {
        let (id, [old, new]) = (change.id, change.both(|def| def.model.as_deref()));
        if old.is_none() && new.is_none() {
            return;
        }
        let is_new_file = old.map(|model| &model.file) != new.map(|model| &model.file);
        if is_new_file {
            world.animations.animators.remove(id);
            world.activities.finish(id, ACTIVITY, Vec::new());
        }
        let names_others = old.map(|it| (&it.animation, &it.clips)) != new.map(|it| (&it.animation, &it.clips));
        if !(is_new_file || names_others || change.changes(has_gaits)) {
            return;
        }
        let is_scripted = world.animations.animators.get(id).is_some_and(|animator| animator.gait.is_none());
        if let Some(model) = new
            && !is_scripted
        {
            release_clip(world, id, model, if is_new_file { 0.0 } else { GAIT_BLEND });
        }
        watch_clip(world, id, change.new);
    }

    fn stop(world: &mut World, id: EntityId, activity: &str) {
        if activity == ACTIVITY {
            animate(world, id, None, &PlayOptions::from_value(&Value::None)).ok();
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Report {
            for id in world.animations.watched.members() {
                step_clip(world, id);
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { animators, watched: _ } = self;
        hashes.table(animators, Animator::digest);
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.animators.unshared_bytes(&other.animators) + self.watched.unshared_bytes(&other.watched)
    }
}

impl World {
    /// The clip that shows now.
    pub fn playing(&self, id: EntityId) -> Option<&Text> {
        self.animations.animators.get(id)?.plays.last()?.clip.as_ref()
    }

    /// What makes up its pose at a time within the last tick. There are none for a model that stands still.
    pub fn clip_layers(&self, id: EntityId, rig: &Rig, time: f64) -> SmallVec<[Layer; MOST_PLAYS]> {
        let layer = |play: &Play| {
            let clip = play.clip.as_ref().and_then(|name| rig.clips.iter().position(|clip| clip.name == *name));
            let seconds = clip.map_or(0.0, |clip| f64::from(rig.clips[clip].seconds));
            let at = play.time(time.max(play.began));
            let at = if play.loops && seconds > 0.0 { at.rem_euclid(seconds) } else { at };
            Layer { clip, time: at as f32, share: play.share(time) }
        };
        let plays = self.animations.animators.get(id).map_or(&[][..], |animator| &animator.plays);
        let covered = plays.iter().rposition(|play| play.share(time) >= 1.0).unwrap_or(0);
        plays[covered..].iter().map(layer).collect()
    }
}

/// Plays a clip over whatever the model's keys would. `None` hands back to them.
pub fn animate(world: &mut World, id: EntityId, clip: Option<&str>, options: &PlayOptions) -> Result<(), Problem> {
    let (def, now) = (world[id].def.clone(), world.time());
    let model = def.model.as_deref().ok_or_else(|| {
        let hint = "give it one that has clips, as in `model: (file: \"hero.glb\")`";
        Problem::new(format!("`{}` has no `model` to animate", world.label(id)), hint)
    })?;
    match clip {
        Some(name) => {
            let file = world.level.assets.model(model);
            let index = Rig::find_clip(file.rig.as_deref(), name)?;
            if let Some(clip) = file.rig.as_ref().map(|rig| &rig.clips[index]) {
                world.animations.animators.get_or_default(id).take_over(&clip.name, clip.seconds, now, options);
            }
        }
        None => release_clip(world, id, model, options.blend),
    }
    watch_clip(world, id, Some(&def));
    Ok(())
}

/// Lets the model's keys choose. If they name no clip, it goes back to rest.
fn release_clip(world: &mut World, id: EntityId, model: &Model, blend: f32) {
    let (now, has_clip) = (world.time(), model.clip_for(Gait::Idle).is_some());
    if has_clip || world.animations.animators.contains(id) {
        let animator = world.animations.animators.get_or_default(id);
        animator.follow(model, animator.gait.unwrap_or(Gait::Idle), now, blend);
        if !has_clip {
            animator.begin(Play::new(None, now, blend, false));
        }
    }
}

fn watch_clip(world: &mut World, id: EntityId, def: Option<&EntityDef>) {
    let will_end = world.animations.animators.get(id).is_some_and(|animator| animator.ends_at.is_some());
    world.animations.watched.set(id, will_end || def.is_some_and(has_gaits));
}

fn step_clip(world: &mut World, id: EntityId) {
    let (animator, now) = (&world.animations.animators[id], world.time());
    // Half of a tick at the highest rate, so that a clip as long as some number of ticks takes no more.
    let has_ended = animator.ends_at.is_some_and(|end| now >= end - 5e-4);
    let Some(play) = animator.plays.last().filter(|_| has_ended || animator.gait.is_some()) else { return };
    let (gait, pace) = gait(world, id, animator.gait);
    if animator.gait == Some(gait) && (play.speed == pace || !play.loops) {
        return;
    }
    let (def, ended) = (world[id].def.clone(), play.clip.clone().filter(|_| has_ended));
    let (Some(model), animator) = (&def.model, &mut world.animations.animators[id]) else { return };
    if animator.gait != Some(gait) {
        animator.follow(model, gait, now, GAIT_BLEND);
    }
    if let Some(play) = animator.plays.last_mut().filter(|play| play.loops) {
        play.set_speed(pace, now);
    }
    if let Some(clip) = ended {
        world.activities.finish(id, ACTIVITY, Vec::new());
        world.emit(id, EventKind::AnimationEnd, Detail::Name("clip", clip));
        watch_clip(world, id, Some(&def));
    }
}

/// What it is doing, and the pace for that clip, which keeps a run's feet in step with the ground.
fn gait(world: &World, id: EntityId, last: Option<Gait>) -> (Gait, f32) {
    let entity = &world[id];
    let (Some(settings), Some(walker), true) = (&entity.def.character, world.walker(id), has_gaits(&entity.def)) else {
        return (Gait::Idle, 1.0);
    };
    let object = &world.physics[id];
    if entity.is_striding() && object.base.is_none() {
        let (rise, was_aloft) = (object.velocity.dot(walker.vertical), matches!(last, Some(Gait::Jump | Gait::Fall)));
        let gait = match entity.mode {
            Mode::Swimming => Gait::Swim,
            Mode::Flying => Gait::Fall,
            _ if rise > JUMP_SPEED || (rise > 0.0 && last == Some(Gait::Jump)) => Gait::Jump,
            _ if rise < -FALL_SPEED || was_aloft => Gait::Fall,
            _ => last.unwrap_or(Gait::Fall),
        };
        return (gait, 1.0);
    }
    let speed = if entity.is_striding() { walker.walk.length() } else { world.velocity(id).length() };
    if walker.is_crouching {
        (Gait::Crouch, 1.0)
    } else if speed > RUN_SPEEDS[usize::from(last == Some(Gait::Run))] {
        (Gait::Run, ((speed / settings.ground_speed.max(0.1)).clamp(0.5, 1.5) / PACE_STEP).round() * PACE_STEP)
    } else {
        (Gait::Idle, 1.0)
    }
}
