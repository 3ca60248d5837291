//! The panels, keys and pointer. They know no window or GL, so they are tested with no screen.
//!
//! [`Workbench`] owns the editor, and lends every other part a [`Context`](context::Context): the model and the view to
//! read, and a sink for commands. It carries those out once the part returns.

mod actions;
mod context;
mod dialogs;
mod doubts;
mod drawer;
mod events;
mod files;
mod fonts;
mod guide;
mod host;
mod inspector;
mod jobs;
mod keys;
mod log;
mod menu;
mod meshes;
mod model;
mod output;
mod panel;
mod panels;
mod pointer;
mod problems;
mod purpose;
mod reading;
mod recovery;
mod ruler;
mod scene_view;
mod status;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod tree;
mod view_state;
mod viewport;
mod widgets;
mod workbench;

#[cfg(feature = "bench")]
pub(crate) use drawer::drawer_frame;
pub(crate) use files::MODEL_ENDINGS;
pub(crate) use fonts::built_in_fonts;
pub(crate) use host::{Chooser, FileQuestion, Host, PaintCallback};
pub(crate) use workbench::Workbench;
