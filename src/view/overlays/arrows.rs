//! Arrows that show the pull at points round the player, or across the picture when it is taken from afar.

use super::{LEVEL_COLOR, Pen};
use crate::geometry::Vec3;
use crate::gravity::{EnclosingFields, Scripted, Subject};
use crate::id::EntityId;
use crate::render::Camera;
use crate::world::World;

/// Round the player: the gap between arrows and how far out they go, in metres.
const GAP: f32 = 2.5;
const REACH: f32 = 8.0;
/// From farther than this many metres, arrows lie in one plane, in this many rows.
const AFAR: f32 = 20.0;
const ROWS: i32 = 15;

/// Each point with its arrow's opacity, and the gap between them.
fn points(camera: &Camera, focus: Vec3, is_on_player: bool) -> (Vec<(Vec3, f32)>, f32) {
    let (eye, forward) = (camera.position, camera.rotation * Vec3::NEG_Z);
    if is_on_player && focus.distance(eye) < AFAR {
        // The lattice is fixed in the world, so that the player moves through it, and misses the round
        // numbers at which floors lie.
        let (middle, steps) = ((focus / GAP).round(), (REACH / GAP).ceil() as i32);
        let range = move || (-steps..=steps).map(|step| step as f32);
        let cells = range().flat_map(|x| range().flat_map(move |y| range().map(move |z| Vec3::new(x, y, z))));
        let fade =
            |point: Vec3| ((REACH - point.distance(focus)) / GAP).min((point.distance(eye) - 6.0) / GAP).min(1.0);
        let points = cells.map(|cell| (middle + cell + 0.5) * GAP).map(|point| (point, fade(point)));
        return (points.filter(|(_, opacity)| *opacity > 0.0).collect(), GAP);
    }
    let depth = (focus - eye).dot(forward).max(AFAR / 2.0);
    let gap = 2.0 * depth * (camera.fov.to_radians() / 2.0).tan() / ROWS as f32;
    let at = |x: i32, y: i32| (eye + camera.rotation * Vec3::new(x as f32 * gap, y as f32 * gap, -depth), 1.0);
    ((-ROWS / 2..=ROWS / 2).flat_map(|y| (-ROWS..=ROWS).map(move |x| at(x, y))).collect(), gap)
}

/// Returns whether the level's own gravity had any of them.
pub fn add(world: &World, scripted: Scripted, focus: Vec3, color_of: &dyn Fn(EntityId) -> Vec3, pen: &mut Pen) -> bool {
    let player = world.player();
    let mut subject = Subject { id: player, tags: player.map_or(&[], |id| &world[id].def.tags), ..Subject::default() };
    let (points, gap) = points(&pen.scene.camera, focus, player.is_some());
    let mut has_level_gravity = false;
    for (point, opacity) in points {
        let mut holders = EnclosingFields::new();
        let pull = world.fields.sample(point, &mut subject, scripted, Some(&mut holders));
        let holder = |is_wind| {
            holders.iter().copied().find(|id| world.fields.get(*id).is_some_and(|it| it.def.additive == is_wind))
        };
        // Where a field fades into no gravity at all, what little there is is still the field's.
        let fading = if world.fields.base == Vec3::ZERO { holder(false) } else { None };
        match pull.winner.or(fading) {
            Some(field) => arrow(point, pull.gravity, gap, color_of(field), opacity, pen),
            None if pull.gravity == Vec3::ZERO => {}
            None => {
                has_level_gravity = true;
                arrow(point, pull.gravity, gap, LEVEL_COLOR, 0.6 * opacity, pen);
            }
        }
        if let Some(wind) = holder(true) {
            arrow(point, pull.wind, gap, color_of(wind), opacity, pen);
        }
    }
    has_level_gravity
}

/// Its length grows with the pull but never reaches the next arrow. No pull at all is a dot.
fn arrow(middle: Vec3, pull: Vec3, gap: f32, color: Vec3, opacity: f32, pen: &mut Pen) {
    let strength = pull.length();
    if strength < 1e-3 {
        let across = pen.scene.camera.rotation * Vec3::X * (0.02 * gap);
        return pen.line([middle - across, middle + across], color, opacity, 4.0);
    }
    let half = pull / strength * gap * (0.05 + 0.3 * strength / (strength + 10.0));
    let side = half.cross(middle - pen.scene.camera.position).normalize_or_zero() * (0.28 * half.length());
    for from in [-half, half * 0.4 + side, half * 0.4 - side] {
        pen.line([middle + from, middle + half], color, opacity, 2.4);
    }
}
