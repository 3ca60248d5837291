//! A browser: files in memory, downloads, and workers.

pub(crate) mod disk;
mod errand;
pub(crate) mod page;

pub(crate) use errand::{Errand, Running, serve};

thread_local! {
    static IS_WORKER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}
