//! The desktop: the system's files, and threads.

#[cfg(feature = "viewer")]
pub(crate) mod console;
pub(crate) mod disk;
mod errand;
pub(crate) mod interrupt;
mod staging;

pub(crate) use errand::{Errand, Running};
