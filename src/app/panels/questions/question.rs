//! One question, kept answered as the run goes on.

use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::past::{self, Answer, Inquiry, PastPrints, Series, Subject, Watch};
use crate::project::Session;
use crate::runtime::Runtime;
use crate::script::host::Host;
use std::rc::{Rc, Weak};

#[derive(Clone)]
pub enum Ask {
    Why(EntityId, Vec<String>),
    Watch(String),
    Prints,
}

pub enum Findings {
    /// With its rows, latest change first: each a change, and one of its steps.
    Why(Inquiry<Answer>, Option<(Answer, Vec<(usize, usize)>)>),
    /// Until the past has been worked out, the series has only what has come since.
    Watch(Box<Watch>, Inquiry<Series>, Series),
    Prints(Inquiry<PastPrints>, Option<PastPrints>),
}

pub struct Question {
    pub title: String,
    pub findings: Findings,
    ask: Ask,
    /// A test that starts again has a new runtime.
    host: Weak<Host>,
    asked_of: Version,
}

/// Tells one state of a run's history from another.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    end: u64,
    cuts: u64,
    edits: u64,
}

fn version(session: &Session, runtime: &Runtime) -> Version {
    Version { end: runtime.journal.frames_played, cuts: runtime.journal.last_cut.0, edits: session.edit_count() }
}

impl Question {
    pub fn new(session: &Session, ask: Ask) -> Result<Self, Diagnostic> {
        let none = || Problem::new("there is no past to ask about", "mend the level's errors first");
        let (timeline, runtime) = session.timeline().zip(session.runtime.as_ref()).ok_or_else(none)?;
        let past = timeline.past_run(runtime);
        let (title, findings) = match ask.clone() {
            Ask::Why(id, path) => {
                let subject = Subject::of(&runtime.world(), id, path);
                let title = format!("Why {}?", subject.text);
                (title, Findings::Why(Inquiry::start(move |progress| past::why(&past, &subject, progress)), None))
            }
            Ask::Watch(text) => {
                let (title, watch) = (text.clone(), Watch::new(runtime, &text)?);
                let inquiry = Inquiry::start(move |progress| past::series(&past, &text, progress));
                (title, Findings::Watch(Box::new(watch), inquiry, Series::default()))
            }
            Ask::Prints => {
                let latest = runtime.world().level.assets.clone();
                let inquiry = Inquiry::start(move |progress| past::past_prints(&past, &latest, progress));
                ("Past prints".into(), Findings::Prints(inquiry, None))
            }
        };
        Ok(Self {
            title,
            findings,
            ask,
            host: Rc::downgrade(&runtime.scripts.host),
            asked_of: version(session, runtime),
        })
    }

    fn is_about(&self, runtime: &Runtime) -> bool {
        self.host.as_ptr() == Rc::as_ptr(&runtime.scripts.host)
    }

    /// A watch keeps up with the game by itself.
    pub fn note_tick(&mut self, session: &Session) {
        let Some(runtime) = session.runtime.as_ref().filter(|runtime| self.is_about(runtime)) else { return };
        if let Findings::Watch(watch, _, series) = &mut self.findings {
            series.push(watch.sample(runtime));
            self.asked_of = version(session, runtime);
        }
    }

    /// Takes what has been found. Once the game `is_at_rest`, it asks again if the history has changed.
    pub fn update(&mut self, session: &Session, is_at_rest: bool) {
        match &mut self.findings {
            Findings::Why(inquiry, found) => {
                if let Some(answer) = inquiry.take_news() {
                    let steps =
                        |change: usize| (0..answer.changes[change].cause.steps.len()).map(move |step| (change, step));
                    let rows = (0..answer.changes.len()).rev().flat_map(steps).collect();
                    *found = Some((answer, rows));
                }
            }
            Findings::Watch(_, inquiry, series) => {
                if let Some(past) = inquiry.take_news() {
                    for sample in std::mem::replace(series, past).0 {
                        series.push(&sample);
                    }
                }
            }
            Findings::Prints(inquiry, found) => *found = inquiry.take_news().or(found.take()),
        }
        let Some(runtime) = &session.runtime else { return };
        let is_stale = is_at_rest && self.progress().is_none() && self.asked_of != version(session, runtime);
        if (is_stale || !self.is_about(runtime))
            && let Ok(again) = Self::new(session, self.ask.clone())
        {
            *self = again;
        }
    }

    pub fn progress(&self) -> Option<f32> {
        match &self.findings {
            Findings::Why(inquiry, _) => inquiry.progress(),
            Findings::Watch(_, inquiry, _) => inquiry.progress(),
            Findings::Prints(inquiry, _) => inquiry.progress(),
        }
    }

    /// The last frame that the answer covers, if the game has gone on since.
    pub fn answered_up_to(&self, session: &Session) -> Option<u64> {
        Some(self.asked_of.end).filter(|end| session.runtime.as_ref().is_some_and(|it| it.journal.frames_played > *end))
    }
}
