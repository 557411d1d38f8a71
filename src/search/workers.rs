//! Runs tries, here or on other threads, and returns their outcomes in the order in which they were asked for.

use super::attempt::{self, Job, Outcome};
use super::facts::Reader;
use super::question::Oracle;
use crate::runtime::Runtime;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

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

struct Threads {
    jobs: Sender<(Job, Sender<Outcome>)>,
    waiting: VecDeque<Receiver<Outcome>>,
}

impl Workers for Threads {
    fn submit(&mut self, job: Job) {
        let (reply, outcome) = channel();
        self.jobs.send((job, reply)).expect("the queue outlives the search");
        self.waiting.push_back(outcome);
    }

    fn collect(&mut self) -> Outcome {
        self.waiting.pop_front().expect("a job has been submitted").recv().expect("a try does not panic")
    }
}

/// Each thread has a runtime of its own, which takes up any snapshot.
pub fn with_threads<T>(count: usize, work: impl FnOnce(&mut dyn Workers) -> T) -> T {
    let (jobs, queue) = channel::<(Job, Sender<Outcome>)>();
    let queue = Mutex::new(queue);
    let serve = || {
        crate::physics::set_thread_count(1);
        let (mut runtime, mut reader) = (Runtime::empty(), Reader::default());
        while let Ok((job, reply)) = { queue.lock().unwrap_or_else(PoisonError::into_inner).recv() } {
            reply.send(attempt::run(&job, &mut runtime, None, &mut reader)).ok();
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..count.max(1) {
            let builder = std::thread::Builder::new().stack_size(crate::script::STACK);
            builder.spawn_scoped(scope, serve).expect("a thread can be started");
        }
        work(&mut Threads { jobs, waiting: VecDeque::new() })
    })
}
