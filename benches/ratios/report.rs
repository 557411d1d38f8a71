//! Prints figures beside their targets.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static MET: AtomicUsize = AtomicUsize::new(0);
static MISSED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

/// Writes a figure with its unit.
pub type Unit = fn(f64) -> String;

pub fn times(ratio: f64) -> String {
    format!("{} ×", digits(ratio))
}

pub fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", digits(seconds)),
        1e-3.. => format!("{} ms", digits(seconds * 1e3)),
        1e-6.. => format!("{} µs", digits(seconds * 1e6)),
        _ => format!("{} ns", digits(seconds * 1e9)),
    }
}

pub fn megabytes(bytes: f64) -> String {
    format!("{} MB", digits(bytes / 1e6))
}

pub fn count(count: f64) -> String {
    format!("{}", (count * 100.0).round() / 100.0)
}

fn digits(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|size| value.abs() < **size).count();
    format!("{value:.decimals$}")
}

pub fn figure(what: &str, value: f64, unit: Unit, target: Target) {
    let (is_met, bound) = match target {
        Target::AtMost(most) => (value <= most, format!("at most {}", unit(most))),
        Target::AtLeast(least) => (value >= least, format!("at least {}", unit(least))),
    };
    if is_met { &MET } else { &MISSED }.fetch_add(1, Relaxed);
    println!("  {what:<62} {:>9}   {bound:<18} {}", unit(value), if is_met { "met" } else { "MISSED" });
}

/// The first amount over the second, and then the two of them.
pub fn ratio(what: &str, [over, under]: [f64; 2], unit: Unit, target: Target) {
    figure(what, over / under, times, target);
    note(format!("{} against {}", unit(over), unit(under)));
}

pub fn note(text: impl std::fmt::Display) {
    println!("      {text}");
}

pub fn summary() {
    println!("\n{} met, {} missed", MET.load(Relaxed), MISSED.load(Relaxed));
}
