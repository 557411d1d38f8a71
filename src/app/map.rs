//! What a search has found, painted on the level.

use super::overlays::LegendRow;
use crate::geometry::{Aabb, BoundingVolume, Pose, Quat, Vec3};
use crate::render::{Geometry, Instance, Line, Scene, srgb};
use crate::search::{Footprint, Kind, Report, Route, Spot};
use crate::world::World;

/// A little wider than the footprints are apart, in metres, so that they join up.
const PATCH: f32 = 1.25;
/// How far it stands off the ground, in metres, so as not to flicker with it.
const LIFT: f32 = 0.03;
/// Of a marker's pole, in metres.
const POLE: f32 = 2.5;

/// In sRGB, as the panels and the manual have them.
pub const REACHED: [u8; 3] = [70, 235, 140];
const SWUM: [u8; 3] = [140, 235, 255];
const UNREACHED: [u8; 3] = [255, 208, 60];
const TRAP: [u8; 3] = [255, 84, 84];
const ESCAPE: [u8; 3] = [236, 110, 255];
const ERROR: [u8; 3] = [255, 150, 60];

pub struct Marker {
    pub text: String,
    pub color: [u8; 3],
    pub spot: Spot,
    pub route: Route,
}

#[derive(Default)]
pub struct Map {
    pub ground: Vec<Footprint>,
    pub markers: Vec<Marker>,
}

fn linear(color: [u8; 3]) -> Vec3 {
    let [red, green, blue] = color.map(|part| f32::from(part) / 255.0);
    srgb(red, green, blue)
}

impl Map {
    pub fn of(world: &World, report: &Report) -> Self {
        let mut map = Self { ground: report.ground.clone(), markers: Vec::new() };
        map.mark(world, report);
        map
    }

    /// Round the ground and the markers, which leaves out far scenery.
    pub fn bounds(&self, world: &World) -> Option<Aabb> {
        let spots = self.ground.iter().map(|it| &it.spot).chain(self.markers.iter().map(|it| &it.spot));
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
        let kinds =
            [("not reached", UNREACHED), ("trap", TRAP), ("way out of the world", ESCAPE), ("script error", ERROR)];
        let found = kinds.into_iter().filter(|(_, color)| self.markers.iter().any(|it| it.color == *color));
        let swum = self.ground.iter().any(|it| it.spot.on.is_none()).then_some(("swum or flown", SWUM));
        [("reached", REACHED)].into_iter().chain(swum).chain(found).map(|(text, color)| row(text, color)).collect()
    }

    /// `world` is the one that the search began in.
    pub fn mark(&mut self, world: &World, report: &Report) {
        let unreached = report.unreached.iter().map(|(id, route, _)| Marker {
            text: format!("{} not reached", world.label(*id)),
            color: UNREACHED,
            spot: Spot::new(world, Some(*id), world.pose(*id).translation),
            route: route.clone(),
        });
        let findings = report.findings.iter().map(|finding| {
            let (text, color) = match &finding.kind {
                Kind::Trap(_) => ("trap".into(), TRAP),
                Kind::Escape => ("way out of the world".into(), ESCAPE),
                Kind::Error(error) => (format!("error: {}", error.message), ERROR),
            };
            Marker { text, color, spot: finding.spot, route: finding.route.clone() }
        });
        self.markers = findings.chain(unreached).collect();
    }

    /// `strength` goes from 1 to 0 as an outdated map fades.
    pub fn paint(&self, world: &World, strength: f32, scene: &mut Scene) {
        for Footprint { spot, normal } in &self.ground {
            let base = spot.on.map(|on| world.physics.get(on).map(|base| base.pose.rotation));
            let (geometry, pose, size, color) = match base {
                Some(Some(rotation)) => {
                    let normal = rotation * *normal;
                    let pose = Pose::from_parts(spot.position(world), Quat::from_rotation_arc(Vec3::Y, normal));
                    (Geometry::Cylinder, pose, Vec3::new(PATCH * strength, LIFT * 2.0, PATCH * strength), REACHED)
                }
                Some(None) => continue,
                None => (Geometry::Box, Pose::from_translation(spot.then), Vec3::splat(0.2 * strength), SWUM),
            };
            scene.instances.push(Instance::new(geometry, pose, size, linear(color)));
        }
        for marker in &self.markers {
            let [from, to] = marker.pole(world);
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
                Vec3::splat(0.6 * strength),
                linear(marker.color),
            );
            scene.instances.push(Instance { glow: 1.0, silhouette: true, ..knob });
        }
    }
}

impl Marker {
    /// Its foot and its top.
    pub fn pole(&self, world: &World) -> [Vec3; 2] {
        let foot = self.spot.position(world);
        [foot, foot - world.gravity_at(foot, &|_, _| Vec3::ZERO).gravity.normalize_or(Vec3::NEG_Y) * POLE]
    }
}
