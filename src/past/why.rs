//! Finds each change of a value: in a run as it goes on, or in one that is over.

use super::Progress;
use super::answer::{Answer, Findings};
use super::subject::Subject;
use super::tracer::Tracer;
use crate::diagnostic::Problem;
use crate::runtime::{Launch, PastRun, Runtime};
use crate::script::Data;
use std::rc::Rc;

/// What the tracer sees while `run` ran.
fn trace<T>(runtime: &mut Runtime, tracer: Tracer, run: impl FnOnce(&mut Runtime) -> T) -> (Findings, T) {
    let tracer = Rc::new(tracer);
    runtime.scripts.host.set_observer(Some(tracer.clone()));
    let result = run(runtime);
    runtime.scripts.host.set_observer(None);
    (tracer.finish(&runtime.scripts.host), result)
}

fn trace_launch(launch: &Launch, subject: &Subject) -> Findings {
    trace(&mut Runtime::empty(), Tracer::before_launch(subject), |runtime| runtime.launch(launch).ok()).0
}

/// Follows a value through a run that somebody else drives.
pub struct Following {
    subject: Subject,
    launch: Option<Findings>,
    tracer: Rc<Tracer>,
}

impl Following {
    /// Call before the first tick.
    pub fn start(runtime: &mut Runtime, subject: Subject) -> Self {
        let launch = runtime.launch.as_ref().map(|launch| trace_launch(launch, &subject));
        let tracer = Rc::new(Tracer::at(&runtime.scripts.host, runtime.frame(), &subject));
        runtime.scripts.host.set_observer(Some(tracer.clone()));
        Self { subject, launch, tracer }
    }

    /// Refuses a subject that has turned out to name nothing.
    pub fn finish(self, runtime: &mut Runtime) -> Result<Answer, Problem> {
        runtime.scripts.host.set_observer(None);
        let stretches: Vec<Findings> =
            self.launch.into_iter().chain([self.tracer.finish(&runtime.scripts.host)]).collect();
        let answer = Answer::new(&self.subject.text, &stretches, true);
        if !answer.has_existed || (answer.changes.is_empty() && answer.start.1 == Data::Nil) {
            self.subject.check_at_end(&runtime.scripts.host, answer.has_existed)?;
        }
        Ok(answer)
    }
}

/// Plays the past a stretch at a time, latest first, and gives `progress` the answer so far after each.
pub fn why(past: &PastRun, subject: &Subject, progress: Progress<Answer>) -> Option<Answer> {
    let (mut runtime, mut stretches, mut ticks) = (past.player(), Vec::new(), 0);
    let share = |ticks: u64| ticks as f32 / (past.end() - past.start() + 1) as f32;
    for stretch in past.stretches() {
        runtime.restore(&past.keyframes[stretch.start]);
        let tracer = Tracer::at(&runtime.scripts.host, runtime.frame(), subject);
        let (findings, is_wanted) = trace(&mut runtime, tracer, |runtime| {
            past.play_to(runtime, stretch.end, |_| {
                ticks += 1;
                progress(None, share(ticks))
            })
        });
        stretches.insert(0, findings);
        if !is_wanted
            || (stretch.start > 0 && !progress(Some(&Answer::new(&subject.text, &stretches, false)), share(ticks)))
        {
            return None;
        }
    }
    if let Some(launch) = &past.launch {
        stretches.insert(0, trace_launch(launch, subject));
    }
    Some(Answer::new(&subject.text, &stretches, true))
}
