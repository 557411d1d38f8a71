//! The keys of fields and magnets.

use super::*;
use serde::Deserialize;

record! {
    Field, "a field", requires ["source"] {
        /// What it pulls toward.
        source: FieldSource = FieldSource::Point, Kind::Choice(FieldSource::choice), "";
        /// The acceleration, whatever the mass. Negative pushes away, and 0 makes a weightless zone.
        strength: f32 = 9.81, NUMBER, "m/s²";
        /// Of the fields that hold a point, only those of the highest priority count.
        priority: i32 = 0, Kind::Whole(SIGNED), "";
        /// The greatest distance from the source: its centre, line, plane or surface.
        range: Option<f32> = None, Kind::Optional(&POSITIVE), "m";
        /// A bounding shape, centred on the entity.
        within: Option<Shape> = None, Kind::Optional(&Kind::Choice(Shape::choice)), "";
        /// How it weakens with distance.
        falloff: Falloff = Falloff::Constant, Kind::Choice(Falloff::choice), "";
        /// The width of the outer band in which it gives way to what lies beneath it.
        fade: f32 = 0.0, AMOUNT, "m";
        /// Makes it wind: added on top whatever the priorities, and never turning anyone's up.
        additive: bool = false, Kind::Bool, "";
        /// The tags of what it pulls. Empty means everything.
        affects: Vec<Text> = Vec::new(), TEXTS, "";
        /// Whether it pulls at all.
        enabled: bool = true, Kind::Bool, "";
        /// Turns it on and off on a schedule, which starts when it is set.
        cycle: Option<Cycle> = None, Kind::Optional(&Kind::Record(Cycle::schema)), "";
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum FieldSource {
    Direction {
        direction: Vec3,
    },
    Point,
    Segment {
        from: Vec3,
        to: Vec3,
    },
    Spline {
        points: Vec<Vec3>,
        #[serde(default)]
        closed: bool,
    },
    Surface,
    Script {
        method: Text,
    },
}

describe_choice!(FieldSource, "a source" {
    /// That way everywhere. Distance is from the plane through the entity.
    Direction "Direction(0, -1, 0)" { direction: Kind::Direction, ""; } positional [direction]
    /// To the entity's position.
    Point "" {}
    /// To the nearest point of a straight segment.
    Segment "Segment(from: (-5, 0, 0), to: (5, 0, 0))" { from: TRIPLE, "m"; to: TRIPLE, "m"; }
    /// To the nearest point of a smooth curve through the points. `closed: true` joins its ends.
    Spline "Spline(points: [(0, 0, 0), (4, 0, 0)])" { points: Kind::List(&TRIPLE), "m"; closed: Kind::Bool, ""; } optional [closed]
    /// To the nearest point of the entity's own shape.
    Surface "" {}
    /// The way that this function of the entity's script says, given a position. It may change nothing.
    Script "Script(\"pull\")" { method: Kind::Text, ""; } positional [method]
});

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Falloff {
    Constant,
    Linear,
    InverseSquare { radius: f32 },
}

describe_choice!(Falloff, "a falloff" {
    /// Full strength everywhere.
    Constant "" {}
    /// From full strength at the source to nothing at `range`.
    Linear "" {}
    /// Full strength inside the radius, and a quarter at twice the radius.
    InverseSquare "InverseSquare(radius: 10)" { radius: POSITIVE, "m"; }
});

choice!(Ties, "a rule for ties" {
    /// Their pulls add.
    Sum,
    /// The one whose source is closest wins.
    Nearest,
    /// Each is weighted by 1/distance², giving the weighted direction at the weighted mean strength.
    Blend,
});

record! {
    #[derive(Copy)]
    Cycle, "a cycle", requires ["on", "off"] {
        /// How long it stays on.
        on: f64 = 1.0, AMOUNT, "s";
        /// How long it stays off.
        off: f64 = 1.0, AMOUNT, "s";
        /// How long it is off before the first time on.
        delay: f64 = 0.0, AMOUNT, "s";
    }
}

impl Cycle {
    pub fn is_on(&self, elapsed: f64) -> bool {
        // The nudge keeps a switch that falls exactly on a tick from slipping to the next through rounding.
        let running = elapsed + 1e-9 - self.delay;
        running >= 0.0 && running % (self.on + self.off) < self.on
    }
}

record! {
    #[derive(Copy)]
    Magnet, "a magnet", requires [] {
        /// Which point of the source it pulls to.
        pull: MagnetPull = MagnetPull::Surface, Kind::Choice(MagnetPull::choice), "";
        /// The acceleration that replaces all other gravity while it is engaged.
        strength: f32 = 20.0, AMOUNT, "m/s²";
        /// How long after touching something magnetic it can still engage. `None` is for ever.
        window: Option<f64> = Some(0.3), Kind::Optional(&AMOUNT), "s";
        /// It lets go when the source's surface is farther than this from its centre.
        range: f32 = 7.0, POSITIVE, "m";
        /// The time between searches for the nearest point. 0 is every tick.
        refresh: f64 = 0.0, AMOUNT, "s";
        /// Whether a jump lets go, rather than arcing back to the source.
        release_on_jump: bool = false, Kind::Bool, "";
    }
}

choice!(MagnetPull, "a magnet's pull" {
    /// To the source's centre.
    Point,
    /// To the nearest point of the source.
    Surface,
});
