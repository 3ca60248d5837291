//! Undo and redo, by snapshots.

use std::collections::VecDeque;

/// The oldest steps are forgotten beyond this many.
const MAX_STEPS: usize = 200;

#[derive(Debug)]
pub(super) struct History<T> {
    past: VecDeque<T>,
    future: Vec<T>,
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

    /// Notes the state from before a change. Returns whether that joined the last step.
    pub fn record(&mut self, before: T) -> bool {
        self.future.clear();
        if self.gesture.as_mut().is_some_and(|has_recorded| std::mem::replace(has_recorded, true)) {
            return true;
        }
        self.past.push_back(before);
        if self.past.len() > MAX_STEPS {
            self.past.pop_front();
        }
        false
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, state: &mut T) -> bool {
        self.gesture = None;
        self.past.pop_back().map(|earlier| self.future.push(std::mem::replace(state, earlier))).is_some()
    }

    pub fn redo(&mut self, state: &mut T) -> bool {
        self.gesture = None;
        self.future.pop().map(|later| self.past.push_back(std::mem::replace(state, later))).is_some()
    }
}
