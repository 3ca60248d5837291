//! Boxes that ask or tell something.

mod key_list;
mod path;
mod preview;
mod prompts;
mod retarget;

pub(super) use key_list::KeyList;
pub(super) use path::PathBox;
pub(super) use prompts::{Failure, FileChanged, NameClip, Recover, Unsaved};
pub(super) use retarget::RetargetBox;
