//! Work that runs on other threads while a game goes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};

/// Tells work that nobody wants its result any more.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Dropping it ends the work.
pub struct Background<T> {
    news: Receiver<T>,
    cancel: Cancel,
}

impl<T: Send + 'static> Background<T> {
    /// `work` is given a function with which to send news.
    pub fn start(work: impl FnOnce(&dyn Fn(T), &Cancel) + Send + 'static) -> Self {
        let ((sender, news), cancel) = (channel(), Cancel::default());
        let own = cancel.clone();
        let run = move || work(&|item| drop(sender.send(item)), &own);
        std::thread::Builder::new().stack_size(crate::script::STACK).spawn(run).expect("a thread can be started");
        Self { news, cancel }
    }

    pub fn news(&self) -> impl Iterator<Item = T> {
        self.news.try_iter()
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel.0.store(true, Relaxed);
    }
}
