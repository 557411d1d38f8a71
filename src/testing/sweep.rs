//! Finds the values of one property for which tests pass: an even grid first, then each edge in it narrowed.

use super::run_all;

pub struct Sweep {
    pub from: f64,
    pub to: f64,
    /// Gaps in the grid. A range narrower than one of them can be missed.
    pub steps: u32,
    /// How close the values on either side of an edge must come.
    pub precision: f64,
    pub is_whole: bool,
    pub jobs: Option<usize>,
}

/// A value that was tried, and why it failed if it did.
pub type Sample<E> = (f64, Result<(), E>);

impl Sweep {
    /// Returns the samples in order of value. `progress` is told how many are done, and how many are known to be needed.
    pub fn run<E: Send>(
        &self,
        attempt: impl Fn(f64) -> Result<(), E> + Sync,
        mut progress: impl FnMut(usize, usize),
    ) -> Vec<Sample<E>> {
        let between = |step| self.tidy(self.from + (self.to - self.from) * f64::from(step) / f64::from(self.steps));
        let ends = [self.from, self.to].map(|end| if self.is_whole { end.round() } else { end });
        let inner = (1..self.steps).map(between).filter(|value| ends[0] < *value && *value < ends[1]);
        let mut values: Vec<f64> = [ends[0]].into_iter().chain(inner).chain([ends[1]]).collect();
        values.dedup();
        let (mut samples, mut halvings) = (Vec::new(), 1);
        while !values.is_empty() {
            let total = samples.len() + values.len() * halvings;
            run_all(
                &values,
                self.jobs,
                |value| attempt(*value),
                |value, result| {
                    samples.push((*value, result));
                    progress(samples.len(), total);
                },
            );
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
            let edges = samples.windows(2).filter(|pair| pair[0].1.is_ok() != pair[1].1.is_ok());
            let open: Vec<_> = edges.filter_map(|pair| Some((self.middle(pair[0].0, pair[1].0)?, pair[0].0))).collect();
            let widest = open.iter().map(|(middle, low)| 2.0 * (middle - low)).fold(self.precision, f64::max);
            halvings = ((widest / self.precision).log2().ceil() as usize).max(1);
            values = open.into_iter().map(|(middle, _)| middle).collect();
        }
        samples
    }

    fn middle(&self, low: f64, high: f64) -> Option<f64> {
        let middle = self.tidy(low.midpoint(high));
        (high - low > self.precision * 1.000_001 && low < middle && middle < high).then_some(middle)
    }

    /// With no more decimals than the precision needs, so that what is reported is exactly what was tried.
    fn tidy(&self, value: f64) -> f64 {
        let decimals = if self.is_whole { 0.0 } else { (-self.precision.log10() - 1e-9).ceil().clamp(0.0, 12.0) };
        format!("{value:.*}", decimals as usize).parse::<f64>().unwrap_or(value) + 0.0
    }
}

/// The lowest and highest value of each unbroken run of passes.
pub fn ranges<E>(samples: &[Sample<E>]) -> Vec<(f64, f64)> {
    let runs = samples.chunk_by(|a, b| a.1.is_ok() == b.1.is_ok()).filter(|run| run[0].1.is_ok());
    runs.map(|run| (run[0].0, run[run.len() - 1].0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(is_whole: bool, passes: impl Fn(f64) -> bool + Sync) -> Vec<(f64, f64)> {
        let sweep = Sweep { from: -2.0, to: 20.0, steps: 32, precision: 0.01, is_whole, jobs: None };
        ranges(&sweep.run(|value| if passes(value) { Ok(()) } else { Err(()) }, |done, total| assert!(done <= total)))
    }

    #[test]
    fn finds_every_range_to_the_precision() {
        let passes = |value| value < -0.995 || (3.333..7.777).contains(&value) || value > 15.005;
        assert_eq!(found(false, passes), [(-2.0, -1.0), (3.34, 7.77), (15.01, 20.0)]);
        assert_eq!(found(false, |_| false), []);
    }

    #[test]
    fn a_whole_property_is_only_given_whole_numbers() {
        assert_eq!(found(true, |value| value.fract() == 0.0 && (2.5..9.5).contains(&value)), [(3.0, 9.0)]);
    }
}
