//! Moves particles, once a frame. They are no part of the world, which they only look at for its gravity.

use super::scene::{linear, pose_at};
use crate::geometry::{Pose, Vec3};
use crate::gravity::{Scripted, Subject};
use crate::id::EntityId;
use crate::level::{Emitter, EntityDef};
use crate::render::{Particle, Scene};
use crate::script::Burst;
use crate::world::World;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;

/// In all. Beyond this, no more are made until some have ended.
pub const MOST_PARTICLES: usize = 100_000;
/// Each one looks up its gravity this often, in seconds.
const FEELING_INTERVAL: f32 = 0.08;
/// A longer step in time, or one backwards, is a seek. Emitters then start as if they had been running all along.
const LONGEST_STEP: f64 = 0.5;
/// One that starts part of the way through its life is brought there in at most this many steps.
const CATCH_UP_STEPS: f32 = 12.0;
/// An emitter makes none while they would be further away than this many times their size.
const FURTHEST_SIZES: f32 = 3000.0;

#[derive(Default)]
pub struct Particles {
    clouds: BTreeMap<EntityId, Cloud>,
    waiting: Vec<Burst>,
    /// The level's time in the last frame.
    time: Option<f64>,
    dice: Dice,
}

/// One emitter's particles. It lasts as long as they do.
struct Cloud {
    def: Arc<EntityDef>,
    specks: Vec<Speck>,
    /// Where the emitter last was, and the part of a particle that it still owes.
    place: Vec3,
    owed: f32,
}

struct Speck {
    position: Vec3,
    velocity: Vec3,
    pull: Vec3,
    until_feeling: f32,
    age: f32,
    life: f32,
    scale: f32,
    spin: f32,
}

impl Particles {
    pub fn burst(&mut self, burst: Burst) {
        // Only a frame empties the list, and a hidden window draws none.
        if self.waiting.len() < 1000 {
            self.waiting.push(burst);
        }
    }

    /// Brings them to `alpha` of the way through the last tick, and adds them to the scene.
    pub fn add_to(&mut self, scene: &mut Scene, world: &World, emitters: &[EntityId], alpha: f32, scripted: Scripted) {
        let now = world.time() - f64::from((1.0 - alpha) * world.dt());
        // Pausing shows the end of the tick, and going on shows its start again, which is no seek.
        let step =
            self.time.map(|last| now - last).filter(|step| (-f64::from(world.dt())..LONGEST_STEP).contains(step));
        if step.is_none() {
            self.clouds.clear();
        }
        if step.is_none_or(|step| step > 0.0) {
            self.time = Some(now);
        }
        let dt = step.map(|step| step.max(0.0) as f32);
        for cloud in self.clouds.values_mut() {
            let air = Air::new(world, &cloud.def, scripted);
            cloud.specks.retain_mut(|speck| speck.advance(dt.unwrap_or(0.0), &air));
        }

        let mut room = MOST_PARTICLES.saturating_sub(self.clouds.values().map(|cloud| cloud.specks.len()).sum());
        for Burst { id, def, pose, count, time } in self.waiting.drain(..).filter(|burst| burst.time <= world.time()) {
            let births = std::iter::repeat_n((pose, (now - time).max(0.0) as f32), count as usize);
            let cloud = Cloud::of(&mut self.clouds, id, &def, pose);
            cloud.emit(births, &Air::new(world, &def, scripted), &mut self.dice, &mut room);
        }
        for &id in emitters {
            let (def, pose) = (&world[id].def, pose_at(&world.physics[id], alpha));
            let (cloud, air) = (Cloud::of(&mut self.clouds, id, def, pose), Air::new(world, def, scripted));
            let Emitter { rate, life, size, end_size, variety, .. } = *air.emitter;
            let is_near =
                pose.translation.distance(scene.camera.position) < FURTHEST_SIZES * size.max(end_size.unwrap_or(0.0));
            let span = dt.unwrap_or((life * (1.0 + variety)).min(now as f32));
            // They are spread along the way that it came, unless it got here by a jump.
            let (velocity, moved) =
                (world.velocity(id), pose.translation - std::mem::replace(&mut cloud.place, pose.translation));
            let pace = if dt.is_some_and(|dt| dt > 0.0 && moved.length() < 2.0) { moved / span } else { velocity };
            cloud.owed += if is_near && def.visible { rate * span } else { 0.0 };
            let (count, extra) = (cloud.owed as usize, cloud.owed.fract());
            let ages = (0..count).map(|index| ((index as f32 + extra) / rate).min(span));
            cloud.owed = extra;
            cloud.emit(ages.map(|age| (pose.append_translation(-pace * age), age)), &air, &mut self.dice, &mut room);
        }

        self.clouds
            .retain(|id, cloud| !cloud.specks.is_empty() || world.get(*id).is_some_and(|it| it.def.emitter.is_some()));
        for cloud in self.clouds.values().filter(|cloud| !cloud.specks.is_empty()) {
            cloud.add_to(scene, world);
        }
    }
}

impl Cloud {
    /// An edit of the emitter shows at once, in the particles that it has made already.
    fn of<'a>(
        clouds: &'a mut BTreeMap<EntityId, Self>,
        id: EntityId,
        def: &Arc<EntityDef>,
        pose: Pose,
    ) -> &'a mut Self {
        let new = || Self { def: def.clone(), specks: Vec::new(), place: pose.translation, owed: 0.0 };
        let cloud = clouds.entry(id).or_insert_with(new);
        cloud.def = def.clone();
        cloud
    }

    /// Each birth is the emitter's pose, and how long ago that was.
    fn emit(&mut self, births: impl Iterator<Item = (Pose, f32)>, air: &Air, dice: &mut Dice, room: &mut usize) {
        let Emitter { life, speed, direction, spread, radius, spin, variety, .. } = *air.emitter;
        for (pose, age) in births.take(*room).filter(|(_, age)| *age < life * (1.0 + variety)) {
            let [life, speed, scale] = [life, speed, 1.0].map(|value| value * (1.0 + variety * dice.signed()));
            let mut speck = Speck {
                position: pose.translation + dice.direction(Vec3::Y, 180.0) * (radius * dice.unit().cbrt()),
                velocity: pose.rotation * dice.direction(direction.normalize_or(Vec3::Y), spread) * speed,
                pull: Vec3::ZERO,
                until_feeling: 0.0,
                age: 0.0,
                life,
                scale,
                spin: spin.to_radians() * dice.signed(),
            };
            let steps = (age / FEELING_INTERVAL).ceil().clamp(1.0, CATCH_UP_STEPS);
            if (0..steps as u32).all(|_| speck.advance(age / steps, air)) {
                // So that those of one burst do not all look in the same frame.
                speck.until_feeling *= dice.unit();
                self.specks.push(speck);
                *room -= 1;
            }
        }
    }

    fn add_to(&self, scene: &mut Scene, world: &World) {
        let Some(emitter) = &self.def.emitter else { return };
        let image = emitter.image.as_ref().and_then(|path| world.level.assets.image(path).ok());
        let sprite = image.map(|image| {
            scene.sprites.iter().position(|known| Arc::ptr_eq(known, &image)).unwrap_or_else(|| {
                scene.sprites.push(image);
                scene.sprites.len() - 1
            }) as u16
        });
        let first = emitter.color.or(self.def.color).unwrap_or(Vec3::ONE);
        let [first, last] = [first, emitter.end_color.unwrap_or(first)].map(linear);
        let growth = emitter.end_size.map_or(0.0, |end| end - emitter.size);
        scene.particles.extend(self.specks.iter().map(|speck| {
            let through = speck.age / speck.life;
            Particle {
                position: speck.position,
                size: (emitter.size + growth * through) * speck.scale,
                color: first.lerp(last, through),
                opacity: emitter.opacity * (2.5 * (1.0 - through)).min(1.0),
                glow: emitter.glow,
                // Any that turn start at all angles.
                angle: speck.spin * (speck.age + 100.0),
                sprite,
            }
        }));
    }
}

/// What one emitter's particles move through.
struct Air<'a> {
    world: &'a World,
    def: &'a EntityDef,
    emitter: &'a Emitter,
    scripted: Scripted<'a>,
    /// A call into Lua for each particle would take too long, so a scripted field answers once for all of them.
    answers: RefCell<Vec<(EntityId, Vec3)>>,
}

impl<'a> Air<'a> {
    fn new(world: &'a World, def: &'a EntityDef, scripted: Scripted<'a>) -> Self {
        let emitter = def.emitter.as_ref().expect("only an entity with an emitter has particles");
        Self { world, def, emitter, scripted, answers: RefCell::default() }
    }

    fn pull(&self, point: Vec3) -> Vec3 {
        if self.emitter.gravity_scale == 0.0 {
            return Vec3::ZERO;
        }
        let once = |field: EntityId, point: Vec3| {
            let known = self.answers.borrow().iter().find(|(id, _)| *id == field).map(|(_, answer)| *answer);
            known.unwrap_or_else(|| {
                let answer = (self.scripted)(field, point);
                self.answers.borrow_mut().push((field, answer));
                answer
            })
        };
        let mut subject = Subject { tags: &self.def.tags, ..Subject::default() };
        self.world.fields.sample(point, &mut subject, &once, None).total() * self.emitter.gravity_scale
    }
}

impl Speck {
    /// Returns whether it still lives.
    #[inline]
    fn advance(&mut self, dt: f32, air: &Air) -> bool {
        if self.until_feeling <= 0.0 {
            let ahead = self.position + self.velocity * (0.5 * FEELING_INTERVAL.max(dt));
            (self.pull, self.until_feeling) = (air.pull(ahead), FEELING_INTERVAL);
        }
        let velocity = (self.velocity + self.pull * dt) / (1.0 + air.emitter.drag * dt);
        self.position += (self.velocity + velocity) * (0.5 * dt);
        (self.velocity, self.age, self.until_feeling) = (velocity, self.age + dt, self.until_feeling - dt);
        self.age < self.life
    }
}

/// Seeded, so that a screenshot comes out the same each time.
#[derive(Default)]
struct Dice(crate::random::Random);

impl Dice {
    fn unit(&mut self) -> f32 {
        self.0.unit() as f32
    }

    fn signed(&mut self) -> f32 {
        2.0 * self.unit() - 1.0
    }

    /// Evenly over a cone.
    fn direction(&mut self, axis: Vec3, degrees: f32) -> Vec3 {
        let along = 1.0 - self.unit() * (1.0 - degrees.to_radians().cos());
        let ((sin, cos), (right, up)) = ((self.unit() * TAU).sin_cos(), axis.any_orthonormal_pair());
        axis * along + (right * cos + up * sin) * (1.0 - along * along).max(0.0).sqrt()
    }
}
