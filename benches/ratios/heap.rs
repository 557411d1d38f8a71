//! An allocator that can count bytes, and say who asked for them.

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::backtrace::Backtrace;
use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    /// Off while anything is timed. Only for this thread, since another may still be freeing an earlier scene.
    static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    static IS_TRACING: Cell<bool> = const { Cell::new(false) };
    static TRACES: RefCell<Vec<Backtrace>> = const { RefCell::new(Vec::new()) };
}

pub struct Counting;

fn note(growth: isize) {
    if !IS_COUNTING.get() {
        return;
    }
    PEAK.fetch_max(LIVE.fetch_add(growth, Relaxed) + growth, Relaxed);
    // Taking a trace allocates too.
    if growth > 0 && IS_TRACING.replace(false) {
        TRACES.with_borrow_mut(|traces| traces.push(Backtrace::force_capture()));
        IS_TRACING.set(true);
    }
}

// SAFETY: every request is passed to the `plumb` command's own allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        note(-(layout.size() as isize));
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(size as isize - layout.size() as isize);
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }
}

/// Runs `work` with `live` and `peak` counting from zero. Lua's memory is included.
pub fn counted<T>(work: impl FnOnce() -> T) -> T {
    LIVE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    IS_COUNTING.set(true);
    let result = work();
    IS_COUNTING.set(false);
    result
}

pub fn live() -> f64 {
    LIVE.load(Relaxed) as f64
}

pub fn peak() -> f64 {
    PEAK.load(Relaxed) as f64
}

/// For each allocation that `work` makes, the nearest function of Plumb's that led to it, or `None` where that is
/// rapier's step.
pub fn allocations(work: impl FnOnce()) -> Vec<Option<String>> {
    counted(|| {
        IS_TRACING.set(true);
        work();
        IS_TRACING.set(false);
    });
    let culprit = |trace: &Backtrace| {
        let text = trace.to_string();
        let is_step = |line: &str| line.contains("physics_pipeline");
        let line = text.lines().find(|line| is_step(line) || line.contains("plumb::")).unwrap_or("0: unknown");
        (!is_step(line)).then(|| line.split_once(": ").map_or(line, |(_, function)| function).to_owned())
    };
    TRACES.take().iter().map(culprit).collect()
}
