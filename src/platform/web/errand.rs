//! Work in a browser. A page that is served with no special headers has no threads, so long work goes to a worker: another
//! instance of this same module, with memory of its own.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::closure::Closure;

use super::disk::{self, File};
use super::page;
use crate::error::{Error, Result};
use crate::platform::sharing::Table;
use crate::progress::Progress;

type Work<T> = Box<dyn FnOnce(&Progress) -> Result<T> + Send>;
/// From a worker's reply to the errand's result.
type Then<T> = Box<dyn FnOnce(Result<Vec<u8>>) -> Result<T> + Send>;
/// What a worker runs: from the address of the work and the request, to the reply.
type Server = fn(usize, Vec<u8>) -> Result<Vec<u8>>;

pub(crate) enum Errand<T> {
    Brief(Work<T>),
    Long { server: Server, work: usize, request: Vec<u8>, then: Then<T> },
}

fn server<I: DeserializeOwned, O: Serialize>(work: usize, request: Vec<u8>) -> Result<Vec<u8>> {
    // SAFETY: `Errand::long` took the address from a function of this type, in another instance of the same module.
    let work = unsafe { std::mem::transmute::<usize, fn(I, &Progress) -> Result<O>>(work) };
    let mut table = Table::default();
    let (input, files): (I, Vec<File>) = table.unpack(&request)?;
    drop(request);
    files.into_iter().for_each(|File(path, bytes)| disk::add(&path, bytes));
    let outcome = work(input, &Progress::heard_by(page::report_progress));
    table.pack(&(outcome, disk::take_written()))
}

/// Does a job in a worker.
///
/// # Safety
/// The numbers must be those that [`page::start_job`] was given by an instance of this same module.
pub(crate) unsafe fn serve(server: usize, work: usize, request: Vec<u8>) -> Result<Vec<u8>> {
    super::IS_WORKER.set(true);
    // SAFETY: a function's address is its place in the module's table, which is the same in every instance.
    (unsafe { std::mem::transmute::<usize, Server>(server) })(work, request)
}

/// `native/errand.rs` says what each of these is for.
impl<T: Send + 'static> Errand<T> {
    pub fn brief(work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        Self::Brief(Box::new(work))
    }

    pub fn long<I, O>(
        (input, reads): (I, Vec<PathBuf>),
        work: fn(I, &Progress) -> Result<O>,
        then: impl FnOnce(Result<O>) -> Result<T> + Send + 'static,
    ) -> Self
    where
        I: Serialize + DeserializeOwned + Send + 'static,
        O: Serialize + DeserializeOwned + 'static,
    {
        let mut table = Table::default();
        let request = match table.pack(&(input, disk::lots_of(&reads))) {
            Ok(request) => request,
            Err(error) => return Self::brief(|_| then(Err(error))),
        };
        let mut open = move |reply: Vec<u8>| {
            let (outcome, written): (Result<O>, Vec<File>) = table.unpack(&reply)?;
            outcome.and_then(|outcome| {
                written.iter().try_for_each(|File(path, bytes)| disk::write(path, bytes)).map(|()| outcome)
            })
        };
        Self::Long {
            server: server::<I, O>,
            work: work as usize,
            request,
            then: Box::new(move |reply| then(reply.and_then(&mut open))),
        }
    }

    pub fn start(self, progress: Progress, wake: impl FnOnce() + Send + 'static) -> Running<T> {
        let stage = match self {
            Self::Brief(work) => {
                wake();
                Stage::Due(work)
            }
            Self::Long { server, work, request, then } => {
                Stage::Away(Job(page::start_job(server as usize, work, request, Closure::once_into_js(wake))), then)
            }
        };
        Running { stage: RefCell::new(Some(stage)), progress }
    }
}

/// Dropping it ends its worker.
struct Job(u32);

impl Drop for Job {
    fn drop(&mut self) {
        page::end_job(self.0);
    }
}

enum Stage<T> {
    Due(Work<T>),
    Away(Job, Then<T>),
}

pub(crate) struct Running<T> {
    stage: RefCell<Option<Stage<T>>>,
    progress: Progress,
}

/// The names of stages are few, and each is kept once.
fn lasting(name: String) -> &'static str {
    thread_local! {
        static NAMES: RefCell<BTreeSet<&'static str>> = RefCell::default();
    }
    NAMES.with_borrow_mut(|names| {
        let kept = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        names.insert(kept);
        kept
    })
}

impl<T> Running<T> {
    pub fn poll(&self) -> Option<Result<T>> {
        match self.stage.take()? {
            Stage::Due(work) => Some(work(&self.progress)),
            Stage::Away(job, then) => {
                let _ = self.progress.report(lasting(page::job_stage(job.0)), page::job_share(job.0));
                match page::job_failure(job.0)
                    .map(|cause| Err(Error::new(cause)))
                    .or_else(|| page::job_reply(job.0).map(Ok))
                {
                    Some(reply) => Some(then(reply)),
                    None => self.stage.replace(Some(Stage::Away(job, then))).and(None),
                }
            }
        }
    }

    pub fn finish(self) -> Option<Result<T>> {
        self.poll()
    }
}
