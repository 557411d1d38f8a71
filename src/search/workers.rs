//! Runs tries, here or on other threads, and returns their outcomes in the order in which they were asked for.

use super::attempt::{self, Job, Outcome};
use super::facts::Reader;
use super::question::Oracle;
use crate::runtime::Runtime;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

pub const MOST_THREADS: usize = 64;

pub trait Workers {
    fn submit(&mut self, job: Job);
    /// The outcome of the oldest job that has not been collected.
    fn collect(&mut self) -> Outcome;

    fn run(&mut self, job: Job) -> Outcome {
        self.submit(job);
        self.collect()
    }
}

pub struct Inline<'a> {
    runtime: &'a mut Runtime,
    oracle: Option<&'a dyn Oracle>,
    reader: Reader,
    waiting: VecDeque<Job>,
}

impl<'a> Inline<'a> {
    pub fn new(runtime: &'a mut Runtime, oracle: Option<&'a dyn Oracle>) -> Self {
        Self { runtime, oracle, reader: Reader::default(), waiting: VecDeque::new() }
    }
}

impl Workers for Inline<'_> {
    fn submit(&mut self, job: Job) {
        self.waiting.push_back(job);
    }

    fn collect(&mut self) -> Outcome {
        let job = self.waiting.pop_front().expect("a job has been submitted");
        attempt::run(&job, self.runtime, self.oracle, &mut self.reader)
    }
}

type Work = Box<dyn FnOnce(&mut Runtime, &mut Reader) + Send>;

/// Each thread has a runtime of its own, which takes up any snapshot.
pub struct Threads {
    work: Sender<Work>,
    waiting: VecDeque<Receiver<Outcome>>,
}

impl Threads {
    fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Runtime, &mut Reader) -> T + Send + 'static,
    ) -> Receiver<T> {
        let (reply, result) = channel();
        let work: Work = Box::new(move |runtime, reader| drop(reply.send(work(runtime, reader))));
        self.work.send(work).expect("the queue outlives its threads");
        result
    }

    /// The results of `work` for each item, in the items' order.
    pub fn map<T: Send + 'static, R: Send + 'static>(&self, items: Vec<T>, work: fn(&mut Runtime, T) -> R) -> Vec<R> {
        let results: Vec<_> = items.into_iter().map(|item| self.start(move |runtime, _| work(runtime, item))).collect();
        results.into_iter().map(|result| result.recv().expect("a try does not panic")).collect()
    }
}

impl Workers for Threads {
    fn submit(&mut self, job: Job) {
        let outcome = self.start(move |runtime, reader| attempt::run(&job, runtime, None, reader));
        self.waiting.push_back(outcome);
    }

    fn collect(&mut self) -> Outcome {
        self.waiting.pop_front().expect("a job has been submitted").recv().expect("a try does not panic")
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn with_threads<T>(count: usize, body: impl FnOnce(&mut Threads) -> T) -> T {
    let (work, queue) = channel::<Work>();
    let queue = Mutex::new(queue);
    let serve = || {
        crate::threads::set_thread_count(1);
        let (mut runtime, mut reader) = (Runtime::empty(), Reader::default());
        while let Ok(work) = { queue.lock().unwrap_or_else(PoisonError::into_inner).recv() } {
            work(&mut runtime, &mut reader);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..count.clamp(1, MOST_THREADS) {
            let builder = std::thread::Builder::new().stack_size(crate::script::STACK);
            builder.spawn_scoped(scope, serve).expect("a thread can be started");
        }
        body(&mut Threads { work, waiting: VecDeque::new() })
    })
}
