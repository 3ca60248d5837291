//! Work on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::progress::Progress;

type Work<T> = Box<dyn FnOnce(&Progress) -> Result<T> + Send>;

/// Work that has yet to start.
pub(crate) struct Errand<T>(Work<T>);

impl<T: Send + 'static> Errand<T> {
    /// Work of a few frames at most. A browser does it between two frames.
    pub fn brief(work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        Self(Box::new(work))
    }

    /// Work of any length. A browser sends `input` and the files at `reads` to a worker, and gives its result to `then`.
    pub fn long<I, O>(
        (input, _reads): (I, Vec<PathBuf>),
        work: fn(I, &Progress) -> Result<O>,
        then: impl FnOnce(Result<O>) -> Result<T> + Send + 'static,
    ) -> Self
    where
        I: Serialize + DeserializeOwned + Send + 'static,
        O: Serialize + DeserializeOwned + 'static,
    {
        Self::brief(move |progress| then(work(input, progress)))
    }

    /// `wake` is called when the work is over.
    pub fn start(self, progress: Progress, wake: impl FnOnce() + Send + 'static) -> Running<T> {
        let (sender, outcome) = channel();
        std::thread::spawn(move || {
            // Nobody is listening if it was cancelled.
            let _ = sender.send(self.0(&progress));
            wake();
        });
        Running(outcome)
    }
}

pub(crate) struct Running<T>(Receiver<Result<T>>);

impl<T> Running<T> {
    /// Its result, once.
    pub fn poll(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Disconnected) => Some(Err(Error::new("the work stopped unexpectedly"))),
            Err(TryRecvError::Empty) => None,
        }
    }

    /// Returns when the work is over. A browser cannot wait, and stops the work.
    pub fn finish(self) -> Option<Result<T>> {
        self.0.recv().ok()
    }
}
