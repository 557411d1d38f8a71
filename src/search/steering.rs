//! The controller of one try: an aim, and some habits that are drawn at random.

use super::abilities::Abilities;
use super::guide::Guide;
use super::place::{Manner, Spot, Stance};
use super::question::{Buttons, Rules, is_asking};
use super::route::{DIRECTIONS, Input};
use super::switches::for_the_player;
use crate::geometry::{Quat, Vec3, frame};
use crate::id::{EntityId, TaskId};
use crate::level::Condition;
use crate::physics::Role;
use crate::random::Random;
use crate::world::World;
use std::f32::consts::TAU;
use std::sync::Arc;

/// The stick is left where it is until it is off by more than this many of its directions.
const SLACK: u8 = 2;
/// In places.
const ARRIVED: f32 = 1.25;
/// For how many seconds a button may be held on a whim.
const HOLDS: [f32; 6] = [0.4, 0.7, 1.2, 2.2, 3.5, 6.0];

#[derive(Clone)]
pub enum Aim {
    Entity(EntityId),
    /// Waits for a mover to come near, boards it, and stays aboard.
    Ride(EntityId),
    Spot(Spot),
    /// Straight on, starting that way.
    Along(Vec3),
    Wait,
    /// Waits for a clock, and keeps the moment at which the wait ends.
    Outwait,
    /// The same for a task, and no longer than that runs.
    Outlast(TaskId),
    /// Goes to an entity, and stays there with these buttons held.
    Stay(EntityId, u64),
    /// Touches an entity again and again.
    Repeat(EntityId),
    /// Walks into a loose body, and on.
    Push(EntityId),
    /// Gets behind a loose body, and pushes it onto a switch.
    Shove {
        body: EntityId,
        onto: EntityId,
    },
    /// Stops above a hole that a runner would cross.
    Drop(Spot),
    Race(Arc<Guide>, Pace),
}

impl Aim {
    /// Whether its seconds are the level's own, which are no longer for a slow player.
    pub fn is_timed(&self) -> bool {
        matches!(self, Self::Ride(_) | Self::Wait | Self::Outwait | Self::Outlast(_) | Self::Stay(..))
    }
}

/// How a guide is followed.
#[derive(Clone, Copy)]
pub struct Pace {
    /// It makes for the mark so many steps beyond the one that has been reached.
    pub lead: usize,
    pub copies_buttons: bool,
    /// The steps for which it first stands still, so that a mover can come round.
    pub delay: usize,
    pub is_calm: bool,
    /// Something to make for by its own way, in place of the marks.
    pub thing: Option<EntityId>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { lead: 25, copies_buttons: false, delay: 0, is_calm: true, thing: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum AtLedge {
    Jump,
    /// After running off it, while a jump still counts.
    JumpLate,
    /// Until what it is making for comes near.
    Wait,
    Drop,
}

pub struct Controller {
    aim: Aim,
    rng: Random,
    held: Input,
    at_ledge: AtLedge,
    /// A turn away from the aim, in radians, and for how many more steps.
    detour: (f32, u32),
    /// The chance in each step of a jump for no reason, of another in the air, and of a press of `action`.
    jump_chance: f32,
    air_jump_chance: f32,
    action: (u64, f32),
    /// A button that is held from the start, for how many more steps, and whether the player stands still meanwhile.
    hold: (u64, usize, bool),
    jumps_when_blocked: bool,
    jumps_low: bool,
    crouches: bool,
    /// The chance in each step of engaging the magnet when it could, and of letting go.
    magnet_chance: (f32, f32),
    /// For how many more steps it would stand still on something that moves.
    patience: u32,
    steps_blocked: u32,
    was_grounded: bool,
    /// Whether it stood still on purpose in the last step.
    is_waiting: bool,
    /// Whether that was for a switch's `delay`.
    pub is_at_switch: bool,
    /// The mark whose buttons it is copying.
    copied: usize,
}

/// What the controller is after in one step.
struct Target {
    /// From the player.
    offset: Vec3,
    /// Whether it makes sense to stop there.
    is_a_point: bool,
    moves: bool,
    entity: Option<EntityId>,
}

impl Controller {
    pub fn new(aim: Aim, seed: u64, rules: &Rules, held: Input, reached: usize) -> Self {
        let (mut rng, buttons) = (Random(seed), &rules.buttons);
        let is_calm = match aim {
            Aim::Race(_, pace) => pace.is_calm,
            Aim::Entity(_) | Aim::Spot(_) | Aim::Along(_) | Aim::Repeat(_) => rng.chance(0.4),
            _ => true,
        };
        let mut sometimes = |share: f32| !is_calm && rng.chance(share);
        let [has_detour, is_jumpy, jumps_twice, jumps_low, crouches, acts, holds] =
            [0.5, 0.35, 0.12, 0.15, 0.06, 0.3, 0.08].map(&mut sometimes);
        let own = (acts && !buttons.own.is_empty()).then(|| rng.pick(&buttons.own));
        let held_long = if holds && !matches!(aim, Aim::Race(..)) { rng.choice(&buttons.all()) } else { None };
        let keeps_low = matches!(aim, Aim::Push(_) | Aim::Shove { .. } | Aim::Drop(_));
        let at_ledge =
            [AtLedge::Jump, AtLedge::Jump, AtLedge::JumpLate, AtLedge::JumpLate, AtLedge::Wait, AtLedge::Drop];
        let detour = if has_detour { (rng.between(3.0, 15.0) * rules.slowness) as u32 } else { 0 };
        Self {
            at_ledge: if keeps_low { AtLedge::Drop } else { rng.pick(&at_ledge) },
            detour: (rng.between(0.3, 1.6) * rng.pick(&[-1.0, 1.0]), detour),
            hold: held_long.map_or((0, 0, false), |bit| (bit, rules.steps(rng.pick(&HOLDS)), rng.chance(0.4))),
            jump_chance: if is_jumpy { rng.pick(&[0.05, 0.15, 0.5]) } else { 0.0 },
            air_jump_chance: if jumps_twice { 0.3 } else { 0.0 },
            action: (own.unwrap_or(0), rng.pick(&[0.05, 0.15, 0.4])),
            jumps_when_blocked: !keeps_low && rng.chance(0.8),
            magnet_chance: rng.pick(&[(0.0, 0.0), (0.0, 0.3), (1.0, 0.0), (1.0, 0.0), (0.5, 0.05)]),
            patience: rng.pick(&[0, 40, 100]),
            jumps_low,
            crouches,
            steps_blocked: 0,
            was_grounded: true,
            is_waiting: false,
            is_at_switch: false,
            copied: reached,
            aim,
            rng,
            held,
        }
    }

    /// How far it is from what it is making for, and whether it is standing still on purpose.
    pub fn progress(&self, world: &World, stance: &Stance, reached: usize) -> (Option<f32>, bool) {
        let target = self.target(world, stance, reached).filter(|target| target.is_a_point);
        (target.map(|target| target.offset.length()), self.is_waiting)
    }

    /// The steps for which it will stand still with a button held, before it sets off.
    pub fn steps_to_hold(&self) -> usize {
        if self.hold.2 { self.hold.1 } else { 0 }
    }

    pub fn is_stuck(&self) -> bool {
        self.steps_blocked > 8
    }

    fn target(&self, world: &World, stance: &Stance, reached: usize) -> Option<Target> {
        let at = |point: Vec3, moves| Target { offset: point - stance.position, is_a_point: true, moves, entity: None };
        let of_entity = |id| {
            let at = |point, moves| Target { entity: Some(id), ..at(point, moves) };
            let object = world.physics.get(id)?;
            let moves = object.traits.role == Role::Mover && object.traits.is_solid;
            let Some(geometry) = object.geometry.as_ref().filter(|it| object.traits.is_solid || it.core > stance.cell)
            else {
                return Some(at(object.position(), moves));
            };
            let nearest = geometry.nearest(object.pose.inverse_transform_point(stance.position), &mut 0).point;
            // A little way in, so as to land on it and not on its edge.
            Some(at(object.pose.transform_point(nearest.move_towards(geometry.centre, stance.cell / 2.0)), moves))
        };
        match &self.aim {
            Aim::Entity(id) | Aim::Stay(id, _) | Aim::Repeat(id) => of_entity(*id),
            Aim::Push(id) => Some(at(world.physics.get(*id)?.position(), false)),
            Aim::Shove { onto, .. } if world.switches.state(*onto).since.is_some() => None,
            Aim::Shove { body, onto } => Some(at(shoving_point(world, stance, *body, *onto)?, false)),
            Aim::Ride(id) => of_entity(*id)
                .filter(|it| stance.base != Some(*id) && it.offset.length() < stance.abilities.easy_jump()),
            Aim::Spot(spot) | Aim::Drop(spot) => Some(at(spot.position(world), spot.on.is_some())),
            Aim::Along(direction) => {
                Some(Target { offset: *direction * 50.0 * stance.cell, is_a_point: false, moves: false, entity: None })
            }
            Aim::Wait | Aim::Outwait | Aim::Outlast(_) | Aim::Race(_, Pace { delay: 1.., .. }) => None,
            Aim::Race(_, Pace { thing: Some(id), .. }) => of_entity(*id),
            Aim::Race(guide, Pace { lead, copies_buttons, .. }) => {
                let (required, from) =
                    (guide.next_required(reached), if *copies_buttons { self.copied } else { reached });
                let is_aim = |index: &usize| *copies_buttons || guide.marks[*index].manner != Manner::Airborne;
                let mark = &guide.marks[((from + lead).min(required)..required).find(is_aim).unwrap_or(required)];
                mark.must_meet.and_then(of_entity).or(Some(at(mark.spot.position(world), mark.spot.on.is_some())))
            }
        }
    }

    pub fn decide(&mut self, world: &World, stance: &Stance, buttons: &Buttons, reached: usize) -> Input {
        let (held_long, stands) = if self.hold.1 > 0 { (self.hold.0, self.hold.2) } else { (0, false) };
        self.hold.1 = self.hold.1.saturating_sub(1);
        if let Some(buttons) = self.stays(world, stance).or(stands.then_some(held_long)) {
            (self.held, self.steps_blocked) = (Input { direction: None, buttons }, 0);
            return self.held;
        }
        let copied = self.follow_marks(world, stance, reached);
        let Some(target) = self.target(world, stance, reached) else {
            if let Aim::Race(_, pace) = &mut self.aim {
                pace.delay = pace.delay.saturating_sub(1);
            }
            self.held = Input::default();
            return self.held;
        };
        let (for_switch, is_counting) = work_switch(world, stance, &target, buttons).unwrap_or_default();
        self.is_at_switch = is_counting;
        if is_counting {
            (self.held, self.is_waiting, self.steps_blocked) =
                (Input { direction: None, buttons: for_switch }, true, 0);
            return self.held;
        }
        if let Aim::Repeat(id) = self.aim
            && self.detour.1 == 0
            && is_at(world, stance, id)
        {
            self.detour = (TAU / 2.0, self.rng.pick(&[3, 5, 9]));
        }
        let wish = self.wish(world, stance, &target);
        let is_at_ledge = wish.is_some_and(|wish| stance.base.is_some() && is_ledge_ahead(world, stance, wish));
        self.is_waiting = match wish {
            Some(_) => self.waits_to_arrive(stance, reached) || self.waits(world, stance, &target, is_at_ledge),
            None => target.moves,
        };
        let wish = if self.is_waiting { None } else { wish };
        self.note_blocking(world, stance);
        let direction = wish.map(|wish| self.direction(world, stance, wish));
        let pressed =
            copied.unwrap_or_else(|| self.buttons(world, stance, buttons, &target, is_at_ledge && wish.is_some()));
        self.was_grounded = stance.base.is_some();
        self.held = Input { direction, buttons: pressed | held_long | for_switch };
        self.held
    }

    /// The buttons to hold, if the player is where it is to stay.
    fn stays(&self, world: &World, stance: &Stance) -> Option<u64> {
        let Aim::Stay(id, buttons) = self.aim else { return None };
        let is_against = self.steps_blocked > 2 && self.target(world, stance, 0)?.offset.length() < stance.cell;
        let is_still_there = self.held.direction.is_none() && self.held.buttons == buttons && buttons != 0;
        (is_at(world, stance, id) || is_against || is_still_there).then_some(buttons)
    }

    /// For a menu, of which each item is about as likely to be chosen, or for a game that stands still.
    pub fn answer(&mut self, world: &World, buttons: &Buttons) -> Input {
        let items_left = world.menu.open().map(|menu| (menu.items.len() - menu.selected) as f32);
        self.held = match items_left {
            _ if self.held != Input::default() => Input::default(),
            Some(left) if !self.rng.chance(0.9 / left) => Input { direction: Some(DIRECTIONS / 2), buttons: 0 },
            None if !buttons.own.is_empty() && self.rng.chance(0.3) => {
                Input { direction: None, buttons: self.rng.pick(&buttons.own) }
            }
            None if self.rng.chance(0.4) => Input { direction: Some(DIRECTIONS / 2), buttons: 0 },
            _ => Input { direction: None, buttons: buttons.jump },
        };
        self.held
    }

    /// For a scene that plays by itself, unless it is a dialogue that waits for a button.
    pub fn answer_or_watch(&mut self, world: &World, buttons: &Buttons) -> Input {
        if is_asking(world) || self.jump_chance > 0.0 {
            return self.answer(world, buttons);
        }
        self.held = Input::default();
        self.held
    }

    /// The route's own buttons at the mark that the player is now beside, if they are to be copied.
    fn follow_marks(&mut self, world: &World, stance: &Stance, reached: usize) -> Option<u64> {
        let Aim::Race(guide, Pace { copies_buttons: true, delay: 0, .. }) = &self.aim else { return None };
        let distance = |at: usize| guide.marks[at].spot.position(world).distance(stance.position);
        // One mark at a time, so that no press is missed.
        if self.copied + 1 < guide.marks.len() && distance(self.copied + 1) <= distance(self.copied) + 0.05 {
            self.copied += 1;
        }
        self.copied = self.copied.max(reached.saturating_sub(2));
        Some(guide.marks[self.copied].input.buttons)
    }

    /// The way to push, across up.
    fn wish(&mut self, world: &World, stance: &Stance, target: &Target) -> Option<Vec3> {
        let across = frame::flatten(target.offset, stance.up);
        if let Aim::Along(direction) = &mut self.aim {
            *direction = frame::level(*direction, stance.up);
        }
        // A ball, a sluggish runner and anybody in the air must lean against the way that they are already going.
        let Abilities { size, speed, acceleration, .. } = stance.abilities;
        let (moving, to_stop) = (frame::flatten(stance.velocity, stance.up), speed / acceleration.max(0.01));
        let is_sure_footed = stance.base.is_some() && world[stance.player].is_striding() && to_stop < 0.3;
        let (lean, near_enough) = match self.aim {
            Aim::Drop(_) => (to_stop * self.rng.between(0.6, 1.6), 0.12 * size),
            _ if is_sure_footed => (0.0, 0.25 * size),
            _ => ((to_stop / 2.0).max(0.3), 0.25 * size),
        };
        let mut wish =
            across.clamp_length_max((2.2 * lean * speed.max(moving.length())).max(4.0 * size)) - moving * lean;
        // Straight below is the far side of a planet, or of a floor.
        if across.length() < 0.3 * size
            && stance.manner == Manner::Standing
            && target.offset.dot(stance.up) < -2.0 * size
        {
            wish = frame::level(world.stick_axes(stance.player, stance.up)[1], stance.up) * size;
        }
        let wish = Some(wish).filter(|wish| wish.length() > near_enough)?.normalize();
        let (angle, steps) = &mut self.detour;
        let turn = if *steps > 0 { *angle } else { 0.0 };
        *steps = steps.saturating_sub(1);
        let (sin, cos) = libm::sincosf(turn / 2.0);
        Some(Quat::from_vec4((stance.up * sin).extend(cos)) * wish)
    }

    /// Whether it is where the route got off this mover, which has yet to come to where it then was.
    fn waits_to_arrive(&mut self, stance: &Stance, reached: usize) -> bool {
        let Aim::Race(guide, Pace { thing: None, .. }) = &self.aim else { return false };
        let Spot { on, then, .. } = guide.marks[reached].spot;
        let waits = self.patience > 0
            && on.is_some()
            && on == stance.base
            && then.distance(stance.position) > ARRIVED * stance.cell;
        self.patience -= u32::from(waits);
        waits
    }

    /// Whether to stand still: for something to come, or to be carried nearer.
    fn waits(&mut self, world: &World, stance: &Stance, target: &Target, is_at_ledge: bool) -> bool {
        let ride = stance.base.map(|base| &world.physics[base]).filter(|base| base.traits.role == Role::Mover);
        let is_far = target.offset.length() > 0.8 * stance.abilities.easy_jump()
            || target.offset.dot(stance.up) > stance.abilities.size;
        let is_riding = ride.is_some_and(|base| is_at_ledge || base.velocity.dot(target.offset) > 0.1);
        let waits = self.patience > 0
            && is_far
            && (is_riding || (is_at_ledge && (target.moves || self.at_ledge == AtLedge::Wait)));
        // There is nothing to wait for at the edge of still ground, unless the target moves.
        self.patience = self.patience.saturating_sub(if !waits {
            0
        } else if is_riding || target.moves {
            1
        } else {
            20
        });
        waits
    }

    fn note_blocking(&mut self, world: &World, stance: &Stance) {
        let ground = stance.base.map_or(Vec3::ZERO, |base| world.physics[base].velocity_at(stance.position));
        // A player who is free to move gains more than this in one step.
        let crawl = (0.11 * stance.abilities.speed).min(0.05 * stance.abilities.acceleration).max(1e-3);
        let crawl = if matches!(self.aim, Aim::Push(_) | Aim::Shove { .. }) { crawl / 4.0 } else { crawl };
        let is_blocked = self.held.direction.is_some() && (stance.velocity - ground).length() < crawl;
        self.steps_blocked = if is_blocked { self.steps_blocked + 1 } else { 0 };
        if self.steps_blocked == 4 {
            self.detour = (self.rng.between(0.8, 2.0) * self.rng.pick(&[-1.0, 1.0]), 3 + self.rng.below(5) as u32);
        }
    }

    fn direction(&self, world: &World, stance: &Stance, wish: Vec3) -> u8 {
        let ideal = stick_toward(world, stance, wish);
        let is_near = |held: &u8| held.abs_diff(ideal).min(DIRECTIONS - held.abs_diff(ideal)) <= SLACK;
        self.held.direction.filter(is_near).unwrap_or(ideal)
    }

    fn buttons(
        &mut self,
        world: &World,
        stance: &Stance,
        buttons: &Buttons,
        target: &Target,
        is_at_ledge: bool,
    ) -> u64 {
        let (rise, is_held) = (target.offset.dot(stance.up), |bit: u64| self.held.buttons & bit != 0);
        let (is_jump_held, is_magnet_held, is_action_held) =
            (is_held(buttons.jump), is_held(buttons.magnet), is_held(self.action.0));
        let (is_blocked, size) = (self.steps_blocked >= 2, stance.abilities.size);
        let is_overhead = target.is_a_point
            && rise > size
            && frame::flatten(target.offset, stance.up).length() < 1.5 * size + rise * 0.3;
        let is_attached = world.attached_to(stance.player).is_some();
        let (jumps, crouches) = match stance.manner {
            Manner::Floating if target.is_a_point => {
                let slope = rise / target.offset.length().max(0.1 * size);
                (slope > 0.2 || (is_blocked && !is_jump_held), slope < -0.3 && !is_blocked)
            }
            Manner::Floating => (self.jump_chance > 0.0 || is_blocked, self.crouches || self.jumps_low),
            Manner::Airborne if self.was_grounded && !is_jump_held => (self.at_ledge == AtLedge::JumpLate, false),
            Manner::Airborne if self.rng.chance(self.air_jump_chance) => (!is_jump_held, false),
            Manner::Airborne => {
                (is_jump_held && !self.jumps_low && stance.velocity.dot(stance.up) > 0.0, self.crouches)
            }
            Manner::Standing | Manner::Clinging => {
                let has_reason =
                    (is_at_ledge && !is_attached && matches!(self.at_ledge, AtLedge::Jump | AtLedge::Wait))
                        || (is_blocked && self.jumps_when_blocked)
                        || is_overhead;
                (!is_jump_held && (has_reason || self.rng.chance(self.jump_chance)), self.crouches)
            }
        };
        let chance = match (is_attached, world.magnet_window(stance.player)) {
            (true, _) => self.magnet_chance.1,
            (false, window) => window.map_or(0.0, |_| self.magnet_chance.0),
        };
        let toggles = !is_magnet_held && self.rng.chance(chance);
        let acts = !is_action_held && self.rng.chance(self.action.1);
        let crouches = crouches && (world[stance.player].is_striding() || stance.manner == Manner::Floating);
        let pressed =
            [(jumps, buttons.jump), (crouches, buttons.crouch), (toggles, buttons.magnet), (acts, self.action.0)];
        pressed.into_iter().filter(|(is_down, _)| *is_down).map(|(_, bit)| bit).sum()
    }
}

fn is_at(world: &World, stance: &Stance, id: EntityId) -> bool {
    stance.base == Some(id) || world.touching(stance.player).any(|other| other == id)
}

/// If the target is a switch that the player has come to and yet to work: the button that it takes, and whether its
/// `delay` is running.
fn work_switch(world: &World, stance: &Stance, target: &Target, buttons: &Buttons) -> Option<(u64, bool)> {
    let id = target.entity?;
    let (switch, state) = (for_the_player(world, id)?, world.switches.state(id));
    let button = if let Condition::Pressed { action } = &switch.when { buttons.named(action) } else { 0 };
    let is_there = is_at(world, stance, id) || target.offset.length() < stance.cell;
    (is_there && !state.is_met).then_some((button, state.since.is_some()))
}

/// The body itself from behind it, and otherwise a point on the way round to there.
fn shoving_point(world: &World, stance: &Stance, body: EntityId, onto: EntityId) -> Option<Vec3> {
    let (body, onto) = (world.physics.get(body)?, world.physics.get(onto)?);
    let way = frame::level(onto.position() - body.position(), stance.up);
    let to_player = frame::level(stance.position - body.position(), stance.up);
    let clear = body.bounds().half_extents().max_element() * 1.4 + stance.abilities.size;
    let aside = to_player.reject_from_normalized(way).normalize_or(stance.up.cross(way));
    Some(match -to_player.dot(way) {
        0.95.. => body.position(),
        0.3.. => body.position() - way * clear,
        _ => body.position() + (aside - way * 0.6) * clear,
    })
}

fn stick_toward(world: &World, stance: &Stance, wish: Vec3) -> u8 {
    let [right, forward] = world.stick_axes(stance.player, stance.up);
    let turns = libm::atan2f(wish.dot(right), wish.dot(forward)) / TAU;
    ((turns * f32::from(DIRECTIONS)).round() as i32).rem_euclid(DIRECTIONS.into()) as u8
}

/// What a player does `share` of the way through a long fall: waits, brakes out of any orbit, then leaves any updraught.
pub fn steer_in_fall(world: &World, stance: &Stance, share: f32) -> Input {
    let direction = match share {
        ..0.17 => None,
        ..0.58 => Some(stick_toward(world, stance, -stance.velocity)),
        _ => Some(0),
    };
    Input { direction, buttons: 0 }
}

/// Whether the ground ends within the next step.
fn is_ledge_ahead(world: &World, stance: &Stance, wish: Vec3) -> bool {
    let ahead = stance.position + wish * (0.3 * stance.abilities.size + stance.velocity.length() * 0.1);
    let wall =
        world.physics.raycast(stance.position, wish, ahead.distance(stance.position), |it| it.id != stance.player);
    wall.is_none() && !has_ground(world, stance, ahead)
}

/// Whether the player would have ground close below, with its centre at `point`.
pub fn has_ground(world: &World, stance: &Stance, point: Vec3) -> bool {
    let depth = stance.height + 1.2 * stance.abilities.size;
    world.physics.raycast(point, -stance.up, depth, |it| it.id != stance.player).is_some()
}
