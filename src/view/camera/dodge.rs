//! With a wall close behind the player, the camera slides along it rather than into the player's head.

use glamx::Vec2;

/// About how long it takes to slide back, in seconds.
const RETURN: f32 = 0.45;
/// Room is looked for this many degrees away.
const SEARCH: [f32; 12] = [4.0, 10.0, 20.0, 30.0, 45.0, 60.0, 80.0, 100.0, 130.0, 170.0, 240.0, 340.0];
/// Over the head is best, and under it next. Going round turns the stick's meaning, so that is tried at half the pace.
const WAYS: [[f32; 2]; 8] =
    [[0.0, -1.0], [0.0, 0.8], [0.5, 0.0], [-0.5, 0.0], [0.5, -0.25], [-0.5, -0.25], [0.5, 0.25], [-0.5, 0.25]];

/// Degrees that are added to the camera's turn and tilt.
#[derive(Clone, Copy, Default)]
pub struct Dodge(pub Vec2);

impl Dodge {
    /// Eases back, and then goes at once to the nearest place that `has_room`. Returns whether there is one.
    pub fn step(&mut self, dt: f32, mut has_room: impl FnMut(Vec2) -> bool) -> bool {
        let eased = self.0 * (-dt / RETURN).exp();
        if has_room(eased) {
            self.0 = eased;
            return true;
        }
        // Where it was is tried first, so that it does not swap sides.
        let around = SEARCH.into_iter().flat_map(|degrees| WAYS.map(|way| eased + Vec2::from(way) * degrees));
        let Some(mut free) = [self.0].into_iter().chain(around).find(|place| has_room(*place)) else {
            self.0 = eased;
            return false;
        };
        let mut blocked = eased;
        for _ in 0..10 {
            let middle = blocked.midpoint(free);
            *(if has_room(middle) { &mut free } else { &mut blocked }) = middle;
        }
        self.0 = free;
        true
    }
}
