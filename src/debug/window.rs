//! The line between the debugger and a game's window, which runs on another thread and a little ahead.

use crate::diagnostic::Diagnostic;
use crate::project::Session;
use crate::runtime::Entry;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

/// From the window.
pub enum News {
    /// What has been played from one frame to another, in place of all that was.
    Played(std::ops::Range<u64>, Vec<(u64, Entry)>),
    /// The frame that a test or a recording has come to. It is the largest there is once that has ended.
    Shown(u64),
    /// A save or an edit, while the game was held.
    Edited,
    /// `Order::PlayOnFrom` has been carried out.
    PlayedOn,
    Closed(Option<Diagnostic>),
}

pub enum Order {
    /// Pause, and show this frame.
    Hold(u64),
    Release,
    /// Drop what came after this frame, so that an edit takes effect there.
    PlayOnFrom(u64),
}

/// The debugger's end. Dropping it closes the window.
pub struct WindowRemote {
    orders: Sender<Order>,
    is_holding: bool,
}

impl WindowRemote {
    pub fn order(&mut self, order: Order) {
        let was_holding = std::mem::replace(&mut self.is_holding, matches!(order, Order::Hold(_)));
        if was_holding || !matches!(order, Order::Release) {
            self.orders.send(order).ok();
        }
    }
}

/// The window's end.
pub struct WindowLink {
    orders: Receiver<Order>,
    tell: Box<dyn Fn(News) + Send>,
    is_held: bool,
    /// The frame up to which the debugger has been told, and the counts of cuts and edits then.
    told: u64,
    cuts: u64,
    edits: u64,
}

impl WindowLink {
    /// The window is held at its first frame until the debugger has caught up.
    pub fn pair(tell: impl Fn(News) + Send + 'static) -> (Self, WindowRemote) {
        let (sender, orders) = channel();
        let link = Self { orders, tell: Box::new(tell), is_held: true, told: 0, cuts: 0, edits: 0 };
        (link, WindowRemote { orders: sender, is_holding: true })
    }

    /// Call once a frame, before any tick. `show_has_ended` is `None` while the player has the controls. Returns false
    /// once the debugger has gone.
    pub fn update(&mut self, session: &mut Session, is_paused: &mut bool, show_has_ended: Option<bool>) -> bool {
        let is_edited = std::mem::replace(&mut self.edits, session.edit_count()) != session.edit_count();
        let was_held = self.is_held;
        loop {
            let order = match self.orders.try_recv() {
                Ok(order) => order,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return false,
            };
            self.is_held = matches!(order, Order::Hold(_));
            *is_paused = self.is_held;
            match order {
                Order::Hold(frame) => session.seek(frame),
                Order::Release if show_has_ended.is_some() => {}
                Order::Release => session.seek(u64::MAX),
                Order::PlayOnFrom(frame) => {
                    session.seek(frame);
                    if session.is_in_past() {
                        session.resume(false);
                    }
                    self.tell_played(session);
                    (self.tell)(News::PlayedOn);
                }
            }
        }
        if is_edited && (was_held || self.is_held) && self.told > 0 && show_has_ended.is_none() {
            (self.tell)(News::Edited);
        }
        if self.is_held && !std::mem::replace(is_paused, true) && self.told > 0 {
            session.remark("the debugger has stopped the game: go on from there".into());
        }
        match (show_has_ended, &session.runtime) {
            (Some(has_ended), Some(runtime)) => {
                let shown = if has_ended && !session.is_in_past() { u64::MAX } else { runtime.frame() };
                if std::mem::replace(&mut self.told, shown) != shown {
                    (self.tell)(News::Shown(shown));
                }
            }
            _ => self.tell_played(session),
        }
        true
    }

    fn tell_played(&mut self, session: &Session) {
        let Some(journal) = session.runtime.as_ref().map(|runtime| &runtime.journal) else { return };
        let (cuts, cut_at) = journal.last_cut;
        let is_cut = std::mem::replace(&mut self.cuts, cuts) != cuts;
        let frames = if is_cut { self.told.min(cut_at) } else { self.told }..journal.frames_played;
        if is_cut || !frames.is_empty() {
            self.told = frames.end;
            (self.tell)(News::Played(frames.clone(), journal.during(frames).cloned().collect()));
        }
    }
}
