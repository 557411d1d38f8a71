//! Things built from the shared shapes: the default character, and the sign that a magnet holds.

use super::scene::{Geometry, Instance, srgb};
use crate::geometry::{Pose, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

/// The speed of a full stride, in body heights a second.
const FULL_STRIDE: f32 = 3.0;

/// A small astronaut who fits a capsule and faces -Z.
#[derive(Clone, Copy, Debug)]
pub struct Character {
    /// Of the capsule's centre.
    pub pose: Pose,
    pub height: f32,
    pub radius: f32,
    pub color: Vec3,
    /// In radians, with two steps to a turn. About `2.6 * distance / height` keeps the feet from sliding.
    pub run_phase: f32,
    /// Along the ground, in metres a second.
    pub speed: f32,
    /// Along its own up, in metres a second.
    pub vertical_speed: f32,
    /// From 0 on the ground to 1 in the air. Ease it, and the pose eases.
    pub airborne: f32,
    /// From 0 to 1: set it on landing, and let it fade.
    pub squash: f32,
    /// In seconds, for breathing and blinking.
    pub time: f32,
}

impl Character {
    /// At rest.
    pub fn new(pose: Pose, height: f32, radius: f32, color: Vec3) -> Self {
        Self {
            pose,
            height,
            radius,
            color,
            run_phase: 0.0,
            speed: 0.0,
            vertical_speed: 0.0,
            airborne: 0.0,
            squash: 0.0,
            time: 0.0,
        }
    }

    pub fn add_to(&self, instances: &mut Vec<Instance>) {
        let air = self.airborne.clamp(0.0, 1.0);
        let run = (self.speed / (FULL_STRIDE * self.height)).clamp(0.0, 1.0).sqrt() * (1.0 - air);
        let rising = (self.vertical_speed / 8.0).clamp(-1.0, 1.0) * air;
        let stretch = 1.0 + 0.1 * rising.abs() - 0.3 * self.squash.clamp(0.0, 1.0);
        // Parts are measured in `width`s, and placed up the body in shares of `height`.
        let width = (1.05 * self.radius).min(0.26 * self.height) / stretch.sqrt();
        let height = self.height * stretch;
        let soles = self.pose * Pose::from_translation(Vec3::NEG_Y * (0.5 * self.height));
        let bob = 0.03 * run * self.run_phase.cos().abs() + 0.005 * (self.time * 2.5).sin() * (1.0 - run);
        let lean = Quat::from_rotation_x(-0.2 * run) * Quat::from_rotation_y(0.14 * run * self.run_phase.sin());
        let trunk = soles * Pose::from_parts(Vec3::Y * (bob * height), lean);

        let mut figure = Figure { instances, width, color: self.color };
        let head_size = Vec3::new(2.0, 1.8 * stretch, 1.9);
        let neck = height - 1.04 * head_size.y * width;
        let nod = Quat::from_rotation_x(0.16 * run + 0.25 * rising);
        let head = trunk * Pose::from_parts(Vec3::Y * (neck + 0.46 * head_size.y * width), nod);
        figure.head(head, head_size, self.time.rem_euclid(3.7) > 3.56);
        figure.body(trunk, 0.19 * height, neck);
        for side in [-1.0, 1.0] {
            let (swing, lift) = (side * self.run_phase.sin() * run, (side * self.run_phase.cos()).max(0.0) * run);
            let stride = -swing + 0.5 * side * air;
            let raised = 0.45 * lift + air * (0.25 - 0.2 * side) + 0.2 * swing.abs();
            let foot = Vec3::new(0.42 * side, 0.24 + raised, 0.95 * stride - 0.08) * width;
            let hip = trunk * Vec3::new(0.33 * side * width, 0.28 * height, 0.0);
            figure.leg(hip, soles * Pose::from_parts(foot, Quat::from_rotation_x(-0.7 * stride)));

            // One fist goes up in a jump, and both arms fly out in a fall.
            let reach = air * (0.7 + 0.5 * (-rising).max(0.0) + 0.9 * side * rising.max(0.0));
            let shoulder = Vec3::new(0.5 * side * width, neck - 0.4 * width, 0.0);
            let arm = Quat::from_rotation_x(-1.1 * swing)
                * Quat::from_rotation_z(side * (0.65 + 1.2 * reach + 0.2 * run + 0.5 * self.squash.clamp(0.0, 1.0)));
            let hand = shoulder + arm * Vec3::NEG_Y * width;
            figure.arm(trunk * shoulder, trunk * hand.with_y(hand.y.max(0.4 * width)));
        }
    }
}

struct Figure<'a> {
    instances: &'a mut Vec<Instance>,
    width: f32,
    color: Vec3,
}

const WHITE: Vec3 = Vec3::new(0.88, 0.88, 0.9);
const DARK: Vec3 = Vec3::new(0.012, 0.018, 0.06);
const GOLD: Vec3 = Vec3::new(1.0, 0.62, 0.05);

impl Figure<'_> {
    /// `at` and `size` are in widths.
    fn part(&mut self, geometry: Geometry, base: Pose, at: [f32; 3], size: [f32; 3], color: Vec3) -> &mut Instance {
        let pose = base * Pose::from_translation(Vec3::from(at) * self.width);
        let part = Instance::new(geometry, pose, Vec3::from(size) * self.width, color);
        self.instances.push_mut(Instance { takes_drop_shadows: false, ..part })
    }

    fn head(&mut self, head: Pose, size: Vec3, blinking: bool) {
        let tall = size.y / 1.8;
        self.part(Geometry::Sphere, head, [0.0; 3], size.into(), WHITE);
        self.part(Geometry::Sphere, head, [0.0, -0.02, -0.52], [1.56, 1.2 * tall, 1.06], DARK);
        for side in [-1.0, 1.0] {
            let eye = [0.25, if blinking { 0.06 } else { 0.5 * tall }, 0.22];
            self.part(Geometry::Sphere, head, [0.28 * side, 0.0, -0.95], eye, srgb(0.7, 0.97, 1.0)).glow = 0.4;
            self.part(Geometry::Sphere, head, [0.93 * side, 0.0, 0.05], [0.36, 0.7, 0.7], self.color);
        }
        self.part(Geometry::Cylinder, head, [0.0, 0.98 * tall, 0.15], [0.07, 0.36, 0.07], DARK);
        self.part(Geometry::Sphere, head, [0.0, 1.2 * tall, 0.15], [0.26; 3], GOLD).glow = 0.7;
    }

    fn body(&mut self, trunk: Pose, bottom: f32, neck: f32) {
        let (bottom, neck) = (bottom / self.width, neck / self.width);
        let (middle, length) = (0.5 * (bottom + neck) + 0.15, neck - bottom + 0.3);
        self.part(Geometry::Sphere, trunk, [0.0, middle, 0.0], [1.6, length, 1.45], self.color);
        self.part(Geometry::Torus, trunk, [0.0, neck - 0.02, 0.0], [1.3, 0.32, 1.3], GOLD);
        self.part(Geometry::Sphere, trunk, [0.0, middle, -0.66], [0.5, 0.5, 0.26], GOLD);
        for side in [-1.0, 1.0] {
            self.part(
                Geometry::Capsule,
                trunk,
                [0.26 * side, middle, 0.76],
                [0.52, (0.62 * length).max(0.52), 0.52],
                WHITE,
            );
        }
    }

    fn leg(&mut self, hip: Vec3, foot: Pose) {
        self.limb(hip, foot * (Vec3::Z * (0.1 * self.width)), 0.42);
        self.part(Geometry::Sphere, foot, [0.0, 0.0, -0.06], [0.64, 0.48, 0.98], self.color * 0.3 + DARK);
    }

    fn arm(&mut self, shoulder: Vec3, hand: Vec3) {
        self.limb(shoulder, hand, 0.34);
        self.part(Geometry::Sphere, Pose::from_translation(hand), [0.0; 3], [0.54; 3], WHITE);
    }

    fn limb(&mut self, from: Vec3, to: Vec3, thickness: f32) {
        let size = [thickness, from.distance(to) / self.width + thickness, thickness];
        self.part(
            Geometry::Capsule,
            Pose::from_parts(from.midpoint(to), upright(to - from)),
            [0.0; 3],
            size,
            self.color,
        );
    }
}

/// Turns +Y towards `up`.
fn upright(up: Vec3) -> Quat {
    Quat::from_rotation_arc(Vec3::Y, up.normalize_or(Vec3::Y))
}

/// A bright ring where a magnet holds on, and fainter ones that travel down to it from the body.
#[derive(Clone, Copy, Debug)]
pub struct MagnetSign {
    /// The centre of the body that is held.
    pub from: Vec3,
    /// The nearest point of the surface.
    pub to: Vec3,
    /// The body's.
    pub radius: f32,
    pub color: Vec3,
    /// From 0 to 1: lower it as the hold runs out.
    pub strength: f32,
    /// In seconds.
    pub time: f32,
}

impl MagnetSign {
    pub fn add_to(&self, instances: &mut Vec<Instance>) {
        const RINGS: usize = 3;
        let rotation = upright(self.from - self.to);
        let length = self.from.distance(self.to);
        let mut add = |geometry, height: f32, diameter: f32, tall: f32, opacity: f32| {
            let pose = Pose::from_parts(self.to + rotation * Vec3::Y * height, rotation);
            let part = Instance::new(geometry, pose, Vec3::new(diameter, tall, diameter), self.color);
            let opacity = (opacity * self.strength).clamp(0.0, 0.99);
            instances.push(Instance { glow: 1.0, opacity, takes_drop_shadows: false, ..part });
        };
        let pulse = 1.0 + 0.05 * (self.time * 1.5 * TAU).sin();
        add(Geometry::Torus, 0.1 * self.radius, 3.8 * self.radius * pulse, 0.22 * self.radius, 1.0);
        for ring in 0..RINGS {
            let fallen = (self.time * 1.5 + ring as f32 / RINGS as f32).rem_euclid(1.0);
            let diameter = (2.6 + fallen) * self.radius;
            add(
                Geometry::Torus,
                length * (1.0 - fallen),
                diameter,
                0.09 * self.radius,
                0.8 * (fallen * FRAC_PI_2).sin(),
            );
        }
        // Close up, the body hides the beam.
        if length > 3.0 * self.radius {
            add(Geometry::Cylinder, 0.5 * length, 0.25 * self.radius, length, 0.6);
        }
    }
}
