//! Every speed and memory figure of `docs/performance.md`, each beside its target.
//!
//! `cargo bench -- NAME...` runs only the benchmarks whose names contain one of the words.
//! `--cpu-time` leaves out time spent waiting for a core, for use on a busy machine.

mod art;
mod characters;
mod chasers;
mod crates;
mod cuts;
mod drawing;
mod editing;
mod floor;
mod heap;
mod history;
mod margins;
mod measure;
mod memory;
mod ordinary;
mod properties;
mod questions;
mod report;
mod rules;
mod scenes;
mod search;
mod snapshots;
mod surface;
mod tenfold;
mod typing;

#[global_allocator]
static HEAP: heap::Counting = heap::Counting;

const BENCHMARKS: &[(&str, fn())] = &[
    ("awake", crates::thousand),
    ("pile", crates::pile),
    ("godot", crates::against_godot),
    ("crowd", crates::ten_thousand),
    ("growth", crates::growth),
    ("asleep", crates::asleep),
    ("fields", crates::among_fields),
    ("nearest", surface::nearest),
    ("props", ordinary::idle_props),
    ("scripts", ordinary::ticking_scripts),
    ("properties", properties::each),
    ("state", rules::state),
    ("tasks", rules::tasks),
    ("switches", rules::switches),
    ("tenfold", tenfold::each),
    ("verify", snapshots::verifying),
    ("snapshot", snapshots::of_the_tour),
    ("reach", search::tour),
    ("threads", search::threads),
    ("characters", characters::walking),
    ("chasers", chasers::chasing),
    ("ordinary", ordinary::against_floor),
    ("loading", memory::loading),
    ("drawing", drawing::prepare),
    ("allocations", memory::steady_tick),
    ("hour", memory::hour_of_play),
    ("start", editing::test_start),
    ("save", editing::save_to_effect),
    ("drag", editing::drag),
    ("cuts", cuts::dragging_and_walking),
    ("keystroke", typing::keystroke),
    ("remesh", editing::changed_mesh),
    ("mesh", art::big_mesh),
    ("clips", art::animated_characters),
    ("particles", art::particles),
    ("rewind", history::rewind),
    ("why", questions::why),
    ("margin", margins::redrawn),
    ("compare", margins::comparing),
];

fn main() {
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        return println!("skipped: these figures only mean something under `cargo bench`");
    }
    measure::use_cpu_time(flags.iter().any(|flag| flag == "--cpu-time"));
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    if !BENCHMARKS.iter().any(|(name, _)| is_chosen(name)) {
        let names: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        eprintln!("no benchmark has that name; there are {}", names.join(", "));
        std::process::exit(2);
    }
    // Rapier works in the current thread pool. Plumb makes that the calling thread alone, and so must the floor.
    let _alone = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().expect("a new thread");
    for (name, run) in BENCHMARKS.iter().filter(|(name, _)| is_chosen(name)) {
        println!("\n{name}");
        plumb::bench::set_thread_count(1);
        run();
    }
    report::summary();
}
