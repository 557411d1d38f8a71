//! Warnings about fields that are valid but probably not what was meant.

use super::{Fields, PlacedField};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::{Falloff, FieldSource, Ties};

/// Points tried along each side of a field's bounds when asking whether another field covers it.
const SAMPLES: usize = 9;

/// `name` describes an entity, and `moves` says whether it ever leaves its place by itself.
pub fn warnings(
    fields: &Fields,
    name: impl Fn(EntityId) -> String,
    moves: impl Fn(EntityId) -> bool,
) -> Vec<(EntityId, Problem)> {
    let mut found = Vec::new();
    let mut planets: Vec<&PlacedField> = Vec::new();
    for field in fields.iter().filter(|field| !field.def.additive) {
        let centre = field.bounds().map(|bounds| crate::geometry::Aabb::new(bounds.center(), bounds.center()));
        let near = centre.iter().flat_map(|centre| fields.bounded.within(centre));
        let mut others =
            fields.unbounded.iter().copied().chain(near).filter_map(|slot| fields.slots.get(slot as usize));
        let stay_together = |over: &PlacedField| over.bounds().is_none() || !(moves(over.id) || moves(field.id));
        if let Some(over) = others.find(|over| outranks(over, field) && stay_together(over) && covers(over, field)) {
            let hint = format!(
                "{} has priority {} everywhere that this reaches: raise this priority, or bound that field",
                name(over.id),
                over.def.priority
            );
            found.push((field.id, Problem::new("this field can never win", hint).about("field")));
        }
        if fields.ties == Ties::Sum && is_endless_planet(field) {
            let cancels = |other: &&&PlacedField| {
                let share_subjects = other.def.affects == field.def.affects;
                other.def.priority == field.def.priority
                    && share_subjects
                    && other.pose.translation != field.pose.translation
            };
            match planets.iter().find(cancels) {
                Some(other) => {
                    let message =
                        format!("this field and that of {} reach everywhere, and cancel between them", name(other.id));
                    let hint = "give each a `range`, or set the level's `ties: Nearest`";
                    found.push((field.id, Problem::new(message, hint).about("field")));
                }
                None => planets.push(field),
            }
        }
    }
    found
}

fn is_endless_planet(field: &PlacedField) -> bool {
    let is_central = !matches!(field.def.source, FieldSource::Direction { .. } | FieldSource::Script { .. });
    is_central
        && field.def.enabled
        && field.bounds().is_none()
        && field.def.falloff == Falloff::Constant
        && field.def.strength > 0.0
}

fn outranks(over: &PlacedField, under: &PlacedField) -> bool {
    let (def, tags) = (&over.def, &under.def.affects);
    let affects_as_much =
        def.affects.is_empty() || (!tags.is_empty() && tags.iter().all(|tag| def.affects.contains(tag)));
    def.priority > under.def.priority && def.enabled && def.cycle.is_none() && !def.additive && affects_as_much
}

fn covers(over: &PlacedField, under: &PlacedField) -> bool {
    if over.def.range.is_none() && over.def.within.is_none() {
        return true;
    }
    let Some(bounds) = under.local_bounds() else { return false };
    let cell = bounds.extents() / (SAMPLES - 1) as f32;
    (0..SAMPLES.pow(3)).all(|index| {
        let steps = [index % SAMPLES, index / SAMPLES % SAMPLES, index / SAMPLES / SAMPLES].map(|step| step as f32);
        let point = under.pose.transform_point(bounds.mins + cell * Vec3::from(steps));
        // Every point of the field is within half a cell of a sample, so this margin leaves no gap untested.
        let margin = cell.length() / 2.0;
        under.depth(point, &mut 0) < -margin || over.depth(point, &mut 0) >= over.def.fade + margin
    })
}
