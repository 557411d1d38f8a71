//! Times things side by side.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

static USES_CPU_TIME: AtomicBool = AtomicBool::new(false);

pub fn use_cpu_time(is_on: bool) {
    USES_CPU_TIME.store(is_on, Relaxed);
}

pub fn wall_seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// For work that stays on this thread.
pub fn seconds(work: impl FnOnce()) -> f64 {
    if !USES_CPU_TIME.load(Relaxed) {
        return wall_seconds(work);
    }
    let start = cpu_time::ThreadTime::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median seconds for one call of each side. They take turns, `calls` at a time, so a slow spell hits them all.
pub fn side_by_side<const N: usize>(rounds: usize, calls: usize, mut sides: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (side, samples) in sides.iter_mut().zip(&mut samples) {
            samples.push(seconds(|| (0..calls).for_each(|_| side())) / calls as f64);
        }
    }
    samples.map(median)
}

pub fn median(samples: Vec<f64>) -> f64 {
    percentile(samples, 50)
}

pub fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100).max(1) - 1]
}
