//! Where the player is, coarsely enough that a level has only so many places.

use super::abilities::Abilities;
use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Mode;
use crate::physics::Role;
use crate::world::{Event, EventKind, World};

/// The width of a place, in the search's units. Smaller finds narrower ways, and takes longer over wide ones.
pub const CELL: f32 = 2.0;

/// A point that moves with whatever it is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub on: Option<EntityId>,
    /// In the frame of `on`.
    pub local: Vec3,
    /// Where that was at the time.
    pub then: Vec3,
}

impl Spot {
    pub fn new(world: &World, on: Option<EntityId>, point: Vec3) -> Self {
        Self { on, local: on.map_or(point, |on| world.pose(on).inverse_transform_point(point)), then: point }
    }

    pub fn position(&self, world: &World) -> Vec3 {
        self.on.and_then(|on| world.physics.get(on)).map_or(self.then, |on| on.pose.transform_point(self.local))
    }
}

/// Where the player has stood or swum, for a map.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub spot: Spot,
    /// In the same frame. Zero in water or in flight.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Standing,
    Clinging,
    /// Swimming or flying.
    Floating,
    Airborne,
}

/// The player's state, as far as steering needs it.
#[derive(Clone, Copy)]
pub struct Stance {
    pub player: EntityId,
    pub position: Vec3,
    pub velocity: Vec3,
    pub up: Vec3,
    pub base: Option<EntityId>,
    pub manner: Manner,
    /// From its centre to its feet.
    pub height: f32,
    pub spot: Spot,
    pub abilities: Abilities,
    /// The width of a place, in metres.
    pub cell: f32,
}

/// What the player has touched, bumped or stood on in the last tick, each with whether a touch has just begun.
pub fn contacts<'a>(
    world: &World,
    events: &'a [Event],
    player: EntityId,
) -> impl Iterator<Item = (EntityId, bool)> + use<'a> {
    use EventKind::{Bump, HitWall, Landed, Touch, Touching};
    let own = events
        .iter()
        .filter(move |it| it.target == player && matches!(it.kind, Touch | Touching | Bump | Landed | HitWall));
    let base = world.physics.get(player).filter(|_| world.tick > 0).and_then(|object| object.base);
    own.filter_map(|event| Some((event.other()?, event.kind == Touch))).chain(base.map(|base| (base, false)))
}

impl Stance {
    /// `unit` is the search's, which stays the same when the player's abilities change.
    pub fn of(world: &World, unit: f32) -> Option<Self> {
        let player = world.player()?;
        let (object, base) = (&world.physics[player], world.base(player));
        let walker = if world[player].is_striding() { world.walker(player) } else { None };
        let manner = match world[player].mode {
            _ if base.is_some() && world.attached_to(player).is_some() => Manner::Clinging,
            _ if base.is_some() => Manner::Standing,
            Mode::Swimming | Mode::Flying => Manner::Floating,
            _ => Manner::Airborne,
        };
        let capsule = world.capsule(player);
        let moving_base = base.filter(|base| world.physics[*base].traits.role != Role::Scenery);
        Some(Self {
            player,
            position: object.position(),
            velocity: object.velocity,
            up: walker.map_or(world.actor(player)?.pilot.up, |walker| walker.vertical),
            base,
            manner,
            height: capsule.half.length() + capsule.radius,
            spot: Spot::new(world, moving_base, object.position()),
            abilities: Abilities::of(world, player),
            cell: CELL * unit,
        })
    }

    /// A hash of the place. A rider's place is in its base's frame.
    pub fn place(&self) -> u64 {
        self.cube((self.spot.local / self.cell).floor())
    }

    /// The place in a second grid, half a cube aside. A mere sliver of a new place is not new in both.
    pub fn place_aside(&self) -> u64 {
        self.cube((self.spot.local / self.cell).round())
    }

    /// The middle of the place, at the player's own height.
    pub fn middle(&self, world: &World) -> Vec3 {
        let local = ((self.spot.local / self.cell).floor() + 0.5) * self.cell;
        let middle = Spot { local, then: local, ..self.spot }.position(world);
        self.position + (middle - self.position).reject_from_normalized(self.up)
    }

    fn cube(&self, corner: Vec3) -> u64 {
        Digest::default().id(self.player).id(self.base).word(self.manner as u64).vector(corner).finish()
    }

    pub fn footprint(&self, world: &World) -> Footprint {
        let Some(base) = self.base.and_then(|base| world.physics.get(base)) else {
            return Footprint { spot: Spot::new(world, None, self.position), normal: Vec3::ZERO };
        };
        let feet = self.position - self.up * self.height;
        // From its middle, a room's wall may be nearer than its floor.
        let ankle = base.pose.inverse_transform_point(feet.lerp(self.position, 0.2));
        let gap = base.geometry.as_ref().map(|it| it.nearest(ankle, &mut 0));
        let (point, normal) = gap.map_or((feet, base.pose.rotation.inverse() * self.up), |gap| {
            (base.pose.transform_point(gap.point), (ankle - gap.point).normalize_or(gap.normal))
        });
        Footprint { spot: Spot::new(world, Some(base.id), point), normal }
    }
}
