//! Boxes that ask or tell something.

mod film;
mod key_list;
mod path;
mod photograph;
mod preview;
mod prompts;
mod question;
mod retarget;

pub(super) use film::FilmBox;
pub(super) use key_list::KeyList;
pub(super) use path::PathBox;
pub(super) use prompts::{Failure, FileChanged, NameClip, OpenOrBorrow, Recover, Unsaved};
pub(super) use question::Question;
pub(super) use retarget::RetargetBox;
