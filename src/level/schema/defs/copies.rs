//! The ways of laying out several of one entity.

use super::*;
use serde::Deserialize;

const COUNT: Kind = Kind::Whole(between(1.0, 100_000.0));
const ANGLES: Kind = Kind::List(&NUMBER);

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum Copies {
    Line {
        count: u32,
        to: Vec3,
    },
    Ring {
        count: u32,
        radius: f32,
        #[serde(default = "up")]
        axis: Vec3,
        #[serde(default = "whole_turn")]
        arc: f32,
        #[serde(default)]
        rise: f32,
        #[serde(default)]
        aligned: bool,
        #[serde(default)]
        lean: Vec<f32>,
    },
    Curve {
        count: u32,
        points: Vec<Vec3>,
        #[serde(default)]
        closed: bool,
        #[serde(default)]
        aligned: bool,
        #[serde(default)]
        lean: Vec<f32>,
    },
    Scatter {
        count: u32,
        #[serde(default)]
        spacing: f32,
        #[serde(default)]
        seed: u32,
        #[serde(default)]
        clear: f32,
        #[serde(default)]
        turn: f32,
    },
}

fn up() -> Vec3 {
    Vec3::Y
}

fn whole_turn() -> f32 {
    360.0
}

describe_choice!(Copies, "a way to lay copies" {
    /// Evenly from `position` to `to`, which is in the same frame. Both ends get one.
    Line "Line(count: 5, to: (8, 0, 0))" { count: COUNT, ""; to: TRIPLE, "m"; }
    /// Round `position`, from +X, turning about +Y or about `axis`. They share `arc`, which is 360 unless given, and climb `rise` over it. `aligned` and `lean` are as for a curve.
    Ring "Ring(count: 8, radius: 3)" {
        count: COUNT, ""; radius: POSITIVE, "m"; axis: Kind::Direction, ""; arc: NUMBER, "°"; rise: NUMBER, "m";
        aligned: Kind::Bool, ""; lean: ANGLES, "°";
    } optional [axis, arc, rise, aligned, lean]
    /// Evenly by length along a smooth curve through the points, which are offsets from `position`. `closed: true` joins its ends, `aligned: true` faces each copy along it, and `lean` banks them to the right through a list of angles.
    Curve "Curve(count: 12, points: [(0, 0, 0), (4, 0, -3), (8, 0, 0)])" {
        count: COUNT, ""; points: Kind::List(&TRIPLE), "m"; closed: Kind::Bool, ""; aligned: Kind::Bool, ""; lean: ANGLES, "°";
    } optional [closed, aligned, lean]
    /// At random over all of the ground named in `on`. They keep `spacing` from each other and `clear` from whatever else is on that ground, and each is turned by up to `turn`. Another `seed` gives other places.
    Scatter "Scatter(count: 20)" {
        count: COUNT, ""; spacing: AMOUNT, "m"; seed: Kind::Whole(between(0.0, u32::MAX as f64)), ""; clear: AMOUNT, "m";
        turn: Kind::Number(between(0.0, 360.0)), "°";
    } optional [spacing, seed, clear, turn]
});

impl Copies {
    pub fn count(&self) -> usize {
        let (Self::Line { count, .. }
        | Self::Ring { count, .. }
        | Self::Curve { count, .. }
        | Self::Scatter { count, .. }) = self;
        *count as usize
    }
}
