//! The value of a Lua expression after each tick.

use super::Progress;
use crate::diagnostic::Diagnostic;
use crate::runtime::{PastRun, Runtime};
use crate::script::Data;
use crate::script::inspect::Expression;

/// A value, from a frame until the next sample's.
#[derive(Clone)]
pub struct Sample {
    pub frame: u64,
    /// An error is told by its message.
    pub value: Result<Data, String>,
    /// As `print` would show it. A number's is left for `text` to make, as there may be one in every tick.
    shown: Option<String>,
}

impl Sample {
    pub fn text(&self) -> String {
        match (&self.shown, &self.value) {
            (Some(text), _) | (_, Err(text)) => text.clone(),
            (_, Ok(value)) => value.show(&|_| String::new()),
        }
    }

    pub fn is_true(&self) -> bool {
        !matches!(self.value, Err(_) | Ok(Data::Nil | Data::Bool(false)))
    }

    fn is_same(&self, other: &Result<Data, String>) -> bool {
        match (&self.value, other) {
            (Ok(own), Ok(theirs)) => own.is_same(theirs),
            (own, theirs) => own == theirs,
        }
    }
}

/// An expression in one runtime.
pub struct Watch {
    expression: Expression,
    last: Option<Sample>,
    /// The error of the latest sample, in full.
    pub error: Option<Diagnostic>,
}

impl Watch {
    pub fn new(runtime: &Runtime, text: &str) -> Result<Self, Diagnostic> {
        Ok(Self { expression: Expression::new(&runtime.scripts.host, text)?, last: None, error: None })
    }

    pub fn sample(&mut self, runtime: &Runtime) -> &Sample {
        let value = self.expression.data(&runtime.scripts.host);
        self.error = value.as_ref().err().cloned();
        let shown = match &value {
            Ok(value @ (Data::Entity(_) | Data::Table(_))) => Some(value.show(&|id| runtime.world().label(id))),
            _ => None,
        };
        self.last.insert(Sample { frame: runtime.frame(), value: value.map_err(|error| error.message), shown })
    }

    /// The value now, unless it is the same as when last asked.
    pub fn changed(&mut self, runtime: &Runtime) -> Option<&Sample> {
        let last = self.last.take();
        Some(self.sample(runtime)).filter(|now| last.is_none_or(|last| !last.is_same(&now.value)))
    }
}

/// Each value that an expression has had, oldest first.
#[derive(Clone, Default)]
pub struct Series(pub Vec<Sample>);

impl Series {
    /// Adds a sample in place of any from its frame on.
    pub fn push(&mut self, sample: &Sample) {
        while self.0.pop_if(|last| last.frame >= sample.frame).is_some() {}
        if self.0.last().is_none_or(|last| !last.is_same(&sample.value)) {
            self.0.push(sample.clone());
        }
    }

    pub fn at(&self, frame: u64) -> Option<&Sample> {
        self.0[..self.0.partition_point(|sample| sample.frame <= frame)].last()
    }

    pub fn first_true(&self) -> Option<u64> {
        self.0.iter().find(|sample| sample.is_true()).map(|sample| sample.frame)
    }
}

/// Works an expression out over the whole past.
pub fn series(past: &PastRun, text: &str, progress: Progress<Series>) -> Option<Series> {
    let (mut runtime, mut series) = (past.player(), Series::default());
    runtime.restore(&past.keyframes[0]);
    let mut watch = Watch::new(&runtime, text).ok()?;
    let mut note = |runtime: &Runtime| {
        if let Some(sample) = watch.changed(runtime) {
            series.push(sample);
        }
        progress(None, (runtime.frame() - past.start()) as f32 / (past.end() - past.start() + 1) as f32)
    };
    let is_wanted = note(&runtime) && past.play_to(&mut runtime, past.keyframes.len(), note);
    is_wanted.then_some(series)
}
