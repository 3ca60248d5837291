//! Undo and redo, by snapshots.

use std::collections::VecDeque;

use crate::error::{Error, Result};

/// The oldest steps are forgotten beyond this many, or once they hold this many bytes. The newest always stays.
const MAX_STEPS: usize = 200;
const MAX_BYTES: usize = 256 << 20;

#[derive(Debug)]
pub(crate) struct History<T> {
    /// Each snapshot, with the bytes that it does not share with the next.
    past: VecDeque<(T, usize)>,
    future: Vec<(T, usize)>,
    /// In a gesture, whether it has recorded its one step yet.
    gesture: Option<bool>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { past: VecDeque::new(), future: Vec::new(), gesture: None }
    }
}

impl<T> History<T> {
    pub fn set_gesture(&mut self, is_on: bool) {
        self.gesture = is_on.then(|| self.gesture.unwrap_or(false));
    }

    /// Says whether the next change is part of the last step.
    pub fn set_joined(&mut self, is_joined: bool) {
        self.gesture = is_joined.then_some(true);
    }

    pub fn is_in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    /// Notes the state from before a change. `bytes` tells how much of a snapshot the present state does not share.
    /// Returns whether the change joined the last step.
    pub fn record(&mut self, before: T, bytes: impl Fn(&T) -> usize) -> bool {
        self.future.clear();
        let is_joined = self.gesture.as_mut().is_some_and(|has_recorded| std::mem::replace(has_recorded, true));
        if !is_joined {
            self.past.push_back((before, 0));
        }
        self.past.back_mut().into_iter().for_each(|(last, size)| *size = bytes(last));
        let mut total: usize = self.past.iter().map(|step| step.1).sum();
        while self.past.len() > MAX_STEPS || (total > MAX_BYTES && self.past.len() > 1) {
            total -= self.past.pop_front().map_or(0, |step| step.1);
        }
        is_joined
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, state: &mut T) -> Result<()> {
        self.gesture = None;
        let (earlier, size) = self.past.pop_back().ok_or_else(|| Error::new("there is nothing to undo"))?;
        self.future.push((std::mem::replace(state, earlier), size));
        Ok(())
    }

    pub fn redo(&mut self, state: &mut T) -> Result<()> {
        self.gesture = None;
        let (later, size) = self.future.pop().ok_or_else(|| Error::new("there is nothing to redo"))?;
        self.past.push_back((std::mem::replace(state, later), size));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_steps_go_once_the_budget_is_spent() {
        let (mut history, mut state) = (History::default(), 10);
        (0..10).for_each(|step| _ = history.record(step, |_| MAX_BYTES / 4));
        while history.undo(&mut state).is_ok() {}
        assert_eq!(state, 6);
        history.record(7, |_| 2 * MAX_BYTES);
        assert!(history.can_undo());
    }
}
