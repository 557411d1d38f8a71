//! A question that is answered on another thread while the game goes on.

use super::Progress;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// Dropping it ends the work.
pub struct Inquiry<T> {
    news: Receiver<T>,
    /// The bits of the share that is done. The worker stops when it is the last to hold this.
    share: Arc<AtomicU32>,
    is_done: bool,
}

impl<T: Clone + Send + 'static> Inquiry<T> {
    pub fn start(work: impl FnOnce(Progress<T>) -> Option<T> + Send + 'static) -> Self {
        let ((sender, news), share) = (channel(), Arc::new(AtomicU32::new(0)));
        let inquiry = Self { news, share: share.clone(), is_done: false };
        let worker = move || {
            // The other cores are the game's.
            crate::threads::set_thread_count(1);
            let mut progress = |found: Option<&T>, done: f32| {
                share.store(done.to_bits(), Relaxed);
                found.is_none_or(|found| sender.send(found.clone()).is_ok()) && Arc::strong_count(&share) > 1
            };
            if let Some(answer) = work(&mut progress) {
                sender.send(answer).ok();
            }
        };
        std::thread::Builder::new().stack_size(crate::script::STACK).spawn(worker).expect("a thread can be started");
        inquiry
    }

    /// The fullest answer that has come since this was last called.
    pub fn take_news(&mut self) -> Option<T> {
        let mut latest = None;
        loop {
            match self.news.try_recv() {
                Ok(news) => latest = Some(news),
                Err(reason) => {
                    self.is_done = reason == TryRecvError::Disconnected;
                    return latest;
                }
            }
        }
    }

    /// From 0 to 1, or `None` once `take_news` has given the whole answer.
    pub fn progress(&self) -> Option<f32> {
        (!self.is_done).then(|| f32::from_bits(self.share.load(Relaxed)))
    }
}
