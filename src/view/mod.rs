//! The camera, picking and draw lists. It is plain data, and knows no GL.

mod camera;
mod coarse;
mod colours;
mod draw_list;
mod film;
mod markers;
mod picking;
mod scene;
mod shapes;
mod webs;

pub(crate) use camera::{Camera, Lens};
pub(crate) use colours::{joint_colour, part_colour};
pub(crate) use draw_list::{DrawList, FaceGroups, Item, Tint};
pub(crate) use film::{Film, Pace};
pub(crate) use markers::Marker;
pub(crate) use picking::{Hit, pick_joint, pick_surface};
pub(crate) use scene::{Colouring, Guest, Options, Scene};
