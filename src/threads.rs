//! The threads that one piece of work may be spread over. Its result is the same with any number.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::{Cell, OnceCell};
use std::sync::OnceLock;

thread_local! {
    static THREADS: Cell<usize> = const { Cell::new(0) };
    /// Rayon runs in the current thread pool. This one is the calling thread alone, so nothing is handed over.
    static ALONE: OnceCell<Option<ThreadPool>> = const { OnceCell::new() };
}

/// The most threads for work that begins on this thread, or 0 for all cores.
pub fn set_thread_count(count: usize) {
    THREADS.set(count);
}

pub fn with_threads<T: Send>(is_worth_it: bool, work: impl FnOnce() -> T + Send) -> T {
    static SHARED: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let shared = || SHARED.get_or_init(|| ThreadPoolBuilder::new().num_threads(THREADS.get()).build().ok()).as_ref();
    match (is_worth_it && THREADS.get() != 1).then(shared).flatten() {
        Some(pool) => pool.install(work),
        None => {
            ALONE.with(|pool| {
                pool.get_or_init(|| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok());
            });
            work()
        }
    }
}
