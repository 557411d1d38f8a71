//! `--print`: an expression's value, whenever it changes.

use super::{Status, terminal};
use crate::diagnostic::Diagnostic;
use crate::past::Watch;
use crate::runtime::Runtime;

pub struct Printer {
    /// Each with its text, and whether it has ever had a value.
    watches: Vec<(Watch, String, bool)>,
}

impl Printer {
    pub fn new(runtime: &Runtime, expressions: &[String]) -> Result<Self, Vec<Diagnostic>> {
        let watch = |text: &String| Ok((Watch::new(runtime, text).map_err(|error| vec![error])?, text.clone(), false));
        Ok(Self { watches: expressions.iter().map(watch).collect::<Result<_, Vec<Diagnostic>>>()? })
    }

    /// An error does not end the run, since what it stumbles over may be set later.
    pub fn follow(&mut self, runtime: &Runtime) {
        let are_several = self.watches.len() > 1;
        for (watch, text, has_had_value) in &mut self.watches {
            let Some(sample) = watch.changed(runtime) else { continue };
            let line = format!("{}: {}", sample.frame, sample.text());
            match sample.value {
                Ok(_) if are_several => terminal::line(&format!("{line}  -- {text}")),
                Ok(_) => terminal::line(&line),
                Err(_) => terminal::remark(&format!("{}: `{text}` has no value: {}", sample.frame, sample.text())),
            }
            *has_had_value |= sample.value.is_ok();
        }
    }

    /// Reports each expression that has failed throughout.
    pub fn finish(&self) -> Status {
        let mut status = Status::Fine;
        for error in self.watches.iter().filter(|it| !it.2).filter_map(|it| it.0.error.as_ref()) {
            terminal::diagnostic(error);
            status = Status::Unusable;
        }
        status
    }
}
