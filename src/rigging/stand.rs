//! The plinth or the sheet of ground that a figure was modelled on, which is no part of it.

use glam::Vec3;

use crate::math::{Bounds, Pieces};
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Surface;

/// The joint that carries it, beside the figure's tree.
pub(super) const NAME: &str = "stand";
/// A stand is at most this share of its narrower side thick, and that side is at least the second share of the model's height.
const SHAPE: [f32; 2] = [0.2, 0.3];
/// It ends within this share of the model's height of its bottom.
const MAX_HEIGHT: f32 = 0.12;
/// All that comes within this share of that height of it is over it.
const FOOTING: f32 = 0.05;

/// Whether each point is of a stand: a separate, low and flat piece that all else stands on. None if there is none.
pub(super) fn find(surface: &Surface) -> Option<Vec<bool>> {
    let (piece_of, count) = Pieces::of_triangles(surface.points.len(), &surface.triangles).into_numbers();
    let (mut pieces, whole) = (vec![Bounds::EMPTY; count], surface.bounds());
    surface.points.iter().zip(&piece_of).for_each(|(&point, &piece)| pieces[piece as usize].include(point));
    let (height, width) = (whole.extent().y, |piece: &Bounds| piece.extent().x.min(piece.extent().z));
    let is_slab = |piece: &Bounds| {
        piece.extent().y < SHAPE[0] * width(piece)
            && width(piece) > SHAPE[1] * height
            && piece.max.y < whole.min.y + MAX_HEIGHT * height
    };
    let slab = pieces.iter().filter(|piece| is_slab(piece)).max_by(|a, b| width(a).total_cmp(&width(b)))?;
    let is_stand: Vec<_> = piece_of.iter().map(|&piece| is_slab(&pieces[piece as usize])).collect();
    let is_over = |point: Vec3| point.clamp(slab.min, slab.max).with_y(point.y) == point;
    let others = surface.points.iter().zip(&is_stand).filter(|own| !own.1).map(|own| *own.0);
    // A flat shoe has its twin, or the other foot, beside it.
    let is_alone = pieces.iter().filter(|piece| is_slab(piece)).all(|piece| is_over(piece.centre()));
    (is_alone && others.filter(|point| point.y < slab.max.y + FOOTING * height).all(is_over)).then_some(is_stand)
}

pub(super) fn joint(skeleton: &Skeleton) -> Option<JointId> {
    let is_apart = |joint: JointId| skeleton.parent(joint).is_none() && skeleton.children(joint).is_empty();
    skeleton.joints().find(|&joint| skeleton[joint].name == NAME && is_apart(joint) && skeleton.base() != Some(joint))
}
