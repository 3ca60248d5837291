//! Editing a clip's keys. The runtime only samples clips, so the tool adds these methods to its types.

mod curve;
mod easing;
mod editing;
mod list;
mod posing;
mod reduce;
mod room;
mod spline;
#[cfg(test)]
mod tests;

pub(crate) use curve::Curve;
pub(crate) use easing::{Easing, TrackEased};
pub(crate) use editing::{ClipEdit, LATEST_TIME, Span};
pub(crate) use list::ClipList;
pub(crate) use posing::{Keying, hold_at_rest, touched};
pub(crate) use reduce::{ClipReduce, TrackReduce};
pub(crate) use room::{ensure_frame_rate, ensure_room_for};
pub(crate) use spline::{ClipSplines, TrackSplines};
