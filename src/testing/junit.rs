//! Results in the XML that CI services read.

use super::Outcome;
use crate::diagnostic::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

#[derive(Default)]
pub struct Junit {
    suites: Vec<(String, Vec<TestCase>)>,
}

impl Junit {
    pub fn add(&mut self, file: &str, name: &str, outcome: &Outcome) {
        let mut status = TestCaseStatus::success();
        if let Err(failure) = &outcome.result {
            status = TestCaseStatus::non_success(if failure.is_unusable {
                NonSuccessKind::Error
            } else {
                NonSuccessKind::Failure
            });
            let first = failure.diagnostics.iter().find(|diagnostic| diagnostic.is_error);
            status.set_message(&*printable(first.map_or("", |error| &error.message)));
            status.set_description(
                failure.diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect::<Vec<_>>().join("\n"),
            );
        }
        let mut case = TestCase::new(&*printable(name), status);
        case.set_classname(&*printable(file)).set_time(Duration::from_secs_f64(outcome.seconds));
        if !outcome.printed.is_empty() {
            case.set_system_out(&*printable(&outcome.printed.join("\n")));
        }
        match self.suites.last_mut().filter(|(last, _)| last == file) {
            Some((_, cases)) => cases.push(case),
            None => self.suites.push((file.into(), vec![case])),
        }
    }

    pub fn into_xml(self) -> String {
        let mut report = Report::new("plumb");
        for (file, cases) in self.suites {
            let mut suite = TestSuite::new(&*printable(&file));
            suite.add_test_cases(cases);
            report.add_test_suite(suite);
        }
        report.to_string().expect("writing XML to a string cannot fail")
    }
}
