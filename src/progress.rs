//! How far a long job is, shared between the thread that does it and the one that shows it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Result, ensure};

/// A handle to watch or cancel a long job. Clones share one state.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    stage: Arc<Mutex<(&'static str, f32)>>,
    is_cancelled: Arc<AtomicBool>,
    listener: Option<fn(&str, f32)>,
}

impl Progress {
    /// For a job that shares no memory with whatever shows it.
    #[cfg(target_family = "wasm")]
    pub(crate) fn heard_by(listener: fn(&str, f32)) -> Self {
        Self { listener: Some(listener), ..Self::default() }
    }

    /// What the job is doing, and how much of that is done, from 0 to 1.
    pub fn stage(&self) -> (&'static str, f32) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the job stop with an error at its next report.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Called by the job, which passes the error on if it was cancelled.
    pub(crate) fn report(&self, stage: &'static str, done: f32) -> Result<()> {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage, done);
        self.listener.iter().for_each(|listener| listener(stage, done));
        ensure!(!self.is_cancelled.load(Ordering::Relaxed), Cancelled: "cancelled");
        Ok(())
    }
}
