//! The skeleton file, `.rig.toml`. `docs/skeleton-file.md` describes it.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

const VERSION: i64 = 1;
