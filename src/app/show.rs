//! A test or a recording that plays the game while the designer watches.

use crate::diagnostic::Diagnostic;
use crate::level::Assets;
use crate::project::{Disk, Notice, Session};
use crate::runtime::recording::Playback;
use crate::runtime::{HISTORY_BUDGET, Runtime};
use crate::testing::{self, Options, TestRun};
use std::sync::Arc;

/// Seconds between looks at a test's files.
const LOOK_EVERY: f32 = 0.3;

pub struct Show {
    pub title: String,
    /// Whether it went well, and how to say so, once it has ended.
    pub verdict: Option<(bool, String)>,
    lead: Lead,
}

enum Lead {
    Recording(Box<Playback>),
    Test(Box<Watched>),
}

struct Watched {
    run: TestRun,
    file: String,
    options: Options,
    assets: Arc<Assets>,
    seconds_since_look: f32,
}

fn session_around(runtime: Runtime) -> Session {
    let mut session = Session::around(runtime);
    session.keep_history(HISTORY_BUDGET);
    session
}

impl Show {
    pub fn recording(file: &str, playback: Playback, runtime: Runtime) -> (Self, Session) {
        let show =
            Self { title: format!("Replaying {file}"), verdict: None, lead: Lead::Recording(Box::new(playback)) };
        (show, session_around(runtime))
    }

    /// The test that `filter` names, or else the first whose name holds it.
    pub fn test(
        assets: &Arc<Assets>,
        file: &str,
        filter: &str,
        options: Options,
    ) -> Result<(Self, Session), Vec<Diagnostic>> {
        let (run, runtime) = testing::start_one(assets, file, filter, &options)?;
        let title = format!("Test: {}", run.case.name);
        let watched = Watched { run, file: file.into(), options, assets: assets.clone(), seconds_since_look: 0.0 };
        let show = Self { title, verdict: None, lead: Lead::Test(Box::new(watched)) };
        Ok((show, session_around(runtime)))
    }

    pub fn is_test(&self) -> bool {
        matches!(self.lead, Lead::Test(_))
    }

    pub fn has_ended(&self) -> bool {
        self.verdict.is_some()
    }

    pub(super) fn advance(&mut self, session: &mut Session, notices: &mut Vec<Notice>) {
        let (result, [good, bad]) = match &mut self.lead {
            _ if self.verdict.is_some() => return,
            Lead::Recording(playback) => {
                let result = session.drive(|runtime| playback.advance(runtime)).flatten();
                (result.map(|it| it.map_err(|error| vec![error])), [playback.success(), "the replay stopped"])
            }
            Lead::Test(test) => {
                let result = session.drive(|runtime| test.run.advance(runtime)).flatten();
                notices.extend(test.run.printed.drain(..).map(Notice::Print));
                (result.map(|it| it.map_err(|failure| failure.diagnostics)), ["the test passed", "the test failed"])
            }
        };
        let Some((result, runtime)) = result.zip(session.runtime.as_ref()) else { return };
        let text = format!("{} at tick {}", if result.is_ok() { good } else { bad }, runtime.frame());
        notices.push(Notice::Remark(format!("{text}, hash {:016x}", runtime.hash())));
        self.verdict = Some((result.is_ok(), text));
        report(result.err().unwrap_or_default(), session, notices);
    }

    /// A test starts again when it, its level or a script is saved. Returns whether it has.
    pub(super) fn restart_if_saved(&mut self, session: &mut Session, dt: f32, notices: &mut Vec<Notice>) -> bool {
        let Lead::Test(test) = &mut self.lead else { return false };
        test.seconds_since_look += dt;
        if test.seconds_since_look < LOOK_EVERY {
            return false;
        }
        test.seconds_since_look = 0.0;
        let changes = Disk::changed_texts(&test.assets);
        if changes.is_empty() {
            return false;
        }
        test.assets = test.assets.with_changes(changes);
        session.errors.clear();
        // What `--set` gave is among the unsaved edits by now, if there are any.
        let mut options = test.options.clone();
        let is_adopted =
            |setting: &_| session.has_unsaved() && session.runtime.as_ref().is_some_and(|it| it.has_subject(setting));
        options.settings.retain(|setting| !is_adopted(setting));
        match Self::test(&test.assets, &test.file, &test.run.case.name, options) {
            Ok((show, mut restarted)) => {
                let lost = restarted.take_edits(session);
                (*self, *session) = (show, restarted);
                let lost = lost.iter().map(|edit| format!(", without the unsaved edit {edit}"));
                notices.push(Notice::Remark(format!(
                    "a file was saved, so the test starts again{}",
                    lost.collect::<String>()
                )));
                true
            }
            Err(errors) => {
                report(errors, session, notices);
                false
            }
        }
    }
}

fn report(errors: Vec<Diagnostic>, session: &mut Session, notices: &mut Vec<Notice>) {
    notices.extend(errors.iter().cloned().map(Notice::Diagnostic));
    session.errors.extend(errors.into_iter().filter(|it| it.is_error));
}
