//! Which variables may be read after each wait, before they are given another value.

use super::scopes::Variable;
use std::collections::{BTreeMap, BTreeSet};

pub type Label = usize;

/// What a function does, in the order of its text.
#[derive(Clone, Copy)]
pub enum Flow {
    Read(Variable),
    Write(Variable),
    /// With its number.
    Wait(usize),
    Label(Label),
    Goto(Label),
    MayGoto(Label),
    Return,
}

/// By the wait's number.
pub fn live_at_waits(flow: &[Flow]) -> BTreeMap<usize, BTreeSet<Variable>> {
    let (mut at_labels, mut at_waits) = (BTreeMap::<Label, BTreeSet<Variable>>::new(), BTreeMap::new());
    loop {
        let (mut live, mut has_grown) = (BTreeSet::new(), false);
        for step in flow.iter().rev() {
            match *step {
                Flow::Read(variable) => _ = live.insert(variable),
                Flow::Write(variable) => _ = live.remove(&variable),
                Flow::Wait(number) => _ = at_waits.insert(number, live.clone()),
                Flow::Label(label) => has_grown |= at_labels.insert(label, live.clone()).as_ref() != Some(&live),
                Flow::Goto(label) => live = at_labels.get(&label).cloned().unwrap_or_default(),
                Flow::MayGoto(label) => live.extend(at_labels.get(&label).into_iter().flatten()),
                Flow::Return => live.clear(),
            }
        }
        if !has_grown {
            return at_waits;
        }
    }
}
