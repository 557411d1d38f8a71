//! Finds how far a press can be moved one way: by halving first, for a quick answer, and then tick by tick.

use super::jump::{Jump, Margin};
use crate::runtime::Runtime;
use crate::search::workers::Threads;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone)]
pub struct Edge {
    pub jump: Arc<Jump>,
    is_later: bool,
    /// In ticks from the press: the furthest that is thought to work, and those that are known to.
    reach: u64,
    working: BTreeSet<u64>,
}

impl Edge {
    fn works(&mut self, runtime: &mut Runtime, ticks: u64) -> bool {
        let frame = if self.is_later { self.jump.frame + ticks } else { self.jump.frame - ticks };
        if !self.working.contains(&ticks) && self.jump.works(runtime, frame) {
            self.working.insert(ticks);
        }
        self.working.contains(&ticks)
    }

    /// The edge that halving finds is never too near, and is exact unless the span has a break in it.
    fn halve(runtime: &mut Runtime, mut edge: Self) -> Self {
        let mut fails = edge.jump.room()[usize::from(edge.is_later)] + 1;
        while edge.reach + 1 < fails {
            let middle = edge.reach.midpoint(fails);
            if edge.works(runtime, middle) {
                edge.reach = middle;
            } else {
                fails = middle;
            }
        }
        edge
    }

    fn fill_in(runtime: &mut Runtime, mut edge: Self) -> Self {
        edge.reach = (1..=edge.reach).find(|ticks| !edge.works(runtime, *ticks)).map_or(edge.reach, |ticks| ticks - 1);
        edge
    }
}

/// A jump's earlier and later edge.
#[derive(Clone)]
pub struct Span([Edge; 2]);

impl Span {
    pub fn rough(threads: &Threads, jumps: Vec<Jump>) -> Vec<Self> {
        let edges = |jump: Arc<Jump>| {
            [false, true].map(|is_later| Edge { jump: jump.clone(), is_later, reach: 0, working: BTreeSet::new() })
        };
        Self::pairs(threads.map(jumps.into_iter().map(Arc::new).flat_map(edges).collect(), Edge::halve))
    }

    pub fn exact(threads: &Threads, spans: Vec<Self>) -> Vec<Self> {
        Self::pairs(threads.map(spans.into_iter().flat_map(|span| span.0).collect(), Edge::fill_in))
    }

    fn pairs(edges: Vec<Edge>) -> Vec<Self> {
        edges.as_chunks().0.iter().cloned().map(Self).collect()
    }

    pub fn margin(&self) -> Margin {
        self.0[0].jump.margin([self.0[0].reach, self.0[1].reach])
    }
}
