//! What a search has found, painted on the level.

use super::overlays::LegendRow;
use crate::geometry::{Aabb, BoundingVolume, Pose, Quat, Vec3};
use crate::render::{Camera, Geometry, Instance, Line, Scene, srgb};
use crate::search::{Footprint, Kind, Report, Route, Spot};
use crate::testing::compare::{Compared, Reachable};
use crate::world::World;

/// The widths of paint, in metres. The first joins footprints up, and the others fit beside an edge.
const PATCHES: [f32; 4] = [1.7, 1.2, 0.8, 0.4];
/// How far from the ground its rim may be, in metres.
const OVERHANG: f32 = 0.13;
/// How far it stands off the ground, in metres, so as not to flicker with it.
const LIFT: f32 = 0.03;
/// Of a marker's pole, in metres.
const POLE: f32 = 2.5;
/// Of the knob on a pole, in metres.
const KNOB: f32 = 0.6;
/// A knob that others would hide is raised, at most so many times.
const MOST_RAISES: usize = 24;
/// The share of its light that is left to what has no paint.
const DARKENED: f32 = 0.13;

/// In sRGB, as the panels and the manual have them.
pub const REACHED: [u8; 3] = [70, 235, 140];
const SWUM: [u8; 3] = [140, 235, 255];
const UNREACHED: [u8; 3] = [255, 208, 60];
const TRAP: [u8; 3] = [255, 84, 84];
const ESCAPE: [u8; 3] = [236, 110, 255];
const ERROR: [u8; 3] = [255, 150, 60];
pub const ROUTE: [u8; 3] = [120, 190, 255];
const GAINED: [u8; 3] = [70, 150, 255];
const LOST: [u8; 3] = [255, 96, 72];
const TRAILS: [[u8; 3]; 2] = [[255, 255, 255], [255, 209, 51]];

pub struct Marker {
    pub text: String,
    pub color: [u8; 3],
    pub spot: Spot,
    pub route: Option<Route>,
}

#[derive(Default)]
pub struct Map {
    /// Each with the width and the colour of its paint.
    ground: Vec<(Footprint, f32, [u8; 3])>,
    /// Where the player went, before and after an edit.
    trails: [Vec<Vec3>; 2],
    pub markers: Vec<Marker>,
}

fn linear(color: [u8; 3]) -> Vec3 {
    let [red, green, blue] = color.map(|part| f32::from(part) / 255.0);
    srgb(red, green, blue)
}

/// The widest that lies flat on the ground there. `None` on a corner.
fn width_of_paint(world: &World, Footprint { spot, normal }: &Footprint) -> Option<f32> {
    let Some(ground) = spot.on.and_then(|on| world.physics.get(on)?.geometry.as_ref()) else { return Some(PATCHES[1]) };
    let (across, along) = normal.any_orthonormal_pair();
    let is_on_ground = |offset: Vec3| ground.nearest(spot.local + offset, &mut 0).distance < OVERHANG;
    let ways = [across, along, (across + along).normalize(), (across - along).normalize()];
    let fits = |width: &f32| ways.iter().all(|way| is_on_ground(way * width / 2.0) && is_on_ground(way * width / -2.0));
    PATCHES.into_iter().find(fits)
}

impl Map {
    pub fn of(world: &World, report: &Report) -> Self {
        let mut map = Self::default();
        map.add_ground(world, &report.ground);
        map.mark(world, report);
        map
    }

    /// On the later of two worlds. Ground that is gone is marked where it was.
    pub fn of_comparison(worlds: [&World; 2], test: &Compared, reachable: &Reachable) -> Self {
        let trails = test.versions.each_ref().map(|version| version.as_ref().map_or(Vec::new(), |it| it.trail.clone()));
        let (mut map, [lost, gained]) = (Self { trails, ..Self::default() }, &reachable.only);
        map.add_ground(worlds[1], &reachable.ground[1]);
        for (footprint, _, color) in &mut map.ground {
            if footprint.spot.on.is_some_and(|on| gained.contains(&on)) {
                *color = GAINED;
            }
        }
        for footprint in &reachable.ground[0] {
            let on = footprint.spot.on.filter(|on| lost.contains(on)).and_then(|on| reachable.pairs.other(0, on));
            let moved = Footprint { spot: Spot { on, ..footprint.spot }, ..*footprint };
            map.ground.extend(on.and_then(|_| width_of_paint(worlds[1], &moved)).map(|width| (moved, width, LOST)));
        }
        for (side, color) in [(0, LOST), (1, GAINED)] {
            for id in &reachable.only[side] {
                let now = reachable.pairs.both(side, *id).map_or(worlds[side].pose(*id), |ids| worlds[1].pose(ids[1]));
                let spot = Spot::new(worlds[1], None, now.translation);
                map.markers.push(Marker { text: worlds[side].label(*id), color, spot, route: None });
            }
        }
        map
    }

    pub fn add_ground(&mut self, world: &World, ground: &[Footprint]) {
        self.ground.extend(ground.iter().filter_map(|it| Some((*it, width_of_paint(world, it)?, REACHED))));
    }

    /// Round the ground and the markers, which leaves out far scenery.
    pub fn bounds(&self, world: &World) -> Option<Aabb> {
        let spots = self.ground.iter().map(|(it, ..)| &it.spot).chain(self.markers.iter().map(|it| &it.spot));
        let points: Vec<Vec3> = spots.map(|spot| spot.position(world)).collect();
        (!points.is_empty()).then(|| Aabb::from_points(points).loosened(POLE))
    }

    /// What the colours mean.
    pub fn legend(&self) -> Vec<LegendRow> {
        let row = |text: &str, color: [u8; 3]| LegendRow {
            color: Vec3::from(color.map(|part| f32::from(part) / 255.0)),
            text: text.into(),
            is_active: true,
        };
        let kinds = [
            ("not reached", UNREACHED),
            ("trap", TRAP),
            ("way out of the world", ESCAPE),
            ("script error", ERROR),
            ("can now be reached", GAINED),
            ("can no longer be reached", LOST),
        ];
        let found = kinds.into_iter().filter(|(_, color)| self.markers.iter().any(|it| it.color == *color));
        let swum = self.ground.iter().any(|(it, ..)| it.spot.on.is_none()).then_some(("swum or flown", SWUM));
        let trails =
            ["trail before", "trail after"].into_iter().zip(TRAILS).take(if self.trails[0].is_empty() { 0 } else { 2 });
        [("reached", REACHED)]
            .into_iter()
            .chain(swum)
            .chain(found)
            .chain(trails)
            .map(|(text, color)| row(text, color))
            .collect()
    }

    /// `world` is the one that the search began in.
    pub fn mark(&mut self, world: &World, report: &Report) {
        let unreached = report.unreached.iter().map(|(id, route, _)| Marker {
            text: format!("not reached: {}", world.label(*id)),
            color: UNREACHED,
            spot: Spot::new(world, Some(*id), world.pose(*id).translation),
            route: Some(route.clone()),
        });
        let findings = report.findings.iter().map(|finding| {
            let (text, color) = match &finding.kind {
                Kind::Trap(_) | Kind::Lock(_) => ("trap".into(), TRAP),
                Kind::Escape => ("way out of the world".into(), ESCAPE),
                Kind::Error(error) => (format!("error: {}", error.message), ERROR),
            };
            Marker { text, color, spot: finding.spot, route: Some(finding.route.clone()) }
        });
        self.markers.retain(|marker| marker.color == ROUTE);
        self.markers.extend(findings.chain(unreached));
    }

    /// Dims all but the actors and what glows, so that paint stands out even on green ground. Call it before `paint`.
    pub fn darken(scene: &mut Scene) {
        for instance in scene.instances.iter_mut().filter(|it| it.takes_drop_shadows && it.glow == 0.0) {
            let grey = Vec3::splat(instance.color.element_sum() / 3.0);
            instance.color = instance.color.lerp(grey, 0.6) * DARKENED;
        }
    }

    /// `strength` goes from 1 to 0 as an outdated map fades.
    pub fn paint(&self, world: &World, strength: f32, scene: &mut Scene) {
        for (Footprint { spot, normal }, width, color) in &self.ground {
            let base = spot.on.map(|on| world.physics.get(on).map(|base| base.pose.rotation));
            let (geometry, pose, size, color) = match base {
                Some(Some(rotation)) => {
                    let normal = rotation * *normal;
                    let pose = Pose::from_parts(spot.position(world), Quat::from_rotation_arc(Vec3::Y, normal));
                    (Geometry::Cylinder, pose, Vec3::new(width * strength, LIFT * 2.0, width * strength), *color)
                }
                Some(None) => continue,
                None => (Geometry::Box, Pose::from_translation(spot.then), Vec3::splat(0.2 * strength), SWUM),
            };
            scene.instances.push(Instance::new(geometry, pose, size, linear(color)));
        }
        for (trail, (color, width)) in self.trails.iter().zip(TRAILS.map(linear).into_iter().zip([6.0, 3.0])) {
            let line = |pair: &[Vec3]| Line { from: pair[0], to: pair[1], color, opacity: 1.0, width, on_top: true };
            scene.lines.extend(trail.windows(2).filter(|pair| pair[0] != pair[1]).map(line));
        }
        for (marker, [from, to]) in self.markers.iter().zip(self.poles(world, &scene.camera)) {
            scene.lines.push(Line {
                from,
                to,
                color: linear(marker.color),
                opacity: strength,
                width: 3.0,
                on_top: true,
            });
            let knob = Instance::new(
                Geometry::Sphere,
                Pose::from_translation(to),
                Vec3::splat(KNOB * strength),
                linear(marker.color),
            );
            scene.instances.push(Instance { glow: 1.0, silhouette: true, ..knob });
        }
    }

    /// The foot and the top of each marker's pole. A top that an earlier one would cover is raised in the picture.
    pub fn poles(&self, world: &World, camera: &Camera) -> Vec<[Vec3; 2]> {
        let mut poles: Vec<[Vec3; 2]> = Vec::new();
        let covers = |a: Vec3, b: Vec3| {
            let [a, b] = [a, b].map(|point| point - camera.position);
            a.normalize_or_zero().distance(b.normalize_or_zero()) < KNOB * 0.6 * (a.length_recip() + b.length_recip())
        };
        for marker in &self.markers {
            let foot = marker.spot.position(world);
            let top = foot - world.gravity_at(foot, &|_, _| Vec3::ZERO).gravity.normalize_or(Vec3::NEG_Y) * POLE;
            let mut raised = (0..MOST_RAISES).map(|times| top + camera.rotation * Vec3::Y * KNOB * times as f32);
            let clear = raised.find(|top| !poles.iter().any(|[_, other]| covers(*top, *other)));
            poles.push([foot, clear.unwrap_or(top)]);
        }
        poles
    }
}
