//! What a mesh holds that is no part of its figure: the plinth or the sheet of ground that it was modelled on, and strays.

use std::collections::HashMap;

use glam::{IVec3, Quat, Vec3};

use crate::math::{Bounds, Pieces};
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Surface;

/// The joint that carries all that, beside the figure's tree.
pub(super) const NAME: &str = "stand";
/// A stand is at most this share of its narrower side thick.
const MAX_THICKNESS: f32 = 0.35;
// Shares of the model's height.
const MIN_WIDTH: f32 = 0.3;
const MAX_HEIGHT: f32 = 0.2;
/// All that comes this near to a stand's top is over it.
const FOOTING: f32 = 0.05;
/// A fused stand shows this far beyond the feet on every side, and its top is level to within the second share.
const MIN_RIM: f32 = 0.03;
const LEVEL_BAND: f32 = 0.008;
/// A face is level if its normal has this much along Y, and a fused stand has such faces over this share of its box.
const LEVEL_FACE: f32 = 0.9;
const MIN_LEVEL_SHARE: f32 = 0.4;
/// Pieces are together if they are in neighbouring cells of a grid with so many along the model's longest side.
const STRAY_CELLS: f32 = 24.0;
/// A floating hand or foot has a twin, with this share of its points at least.
const TWIN_POINTS: f32 = 0.9;

fn width(piece: &Bounds) -> f32 {
    piece.extent().x.min(piece.extent().z)
}

fn is_slab(piece: &Bounds, whole: Bounds) -> bool {
    piece.extent().y < MAX_THICKNESS * width(piece)
        && width(piece) > MIN_WIDTH * whole.extent().y
        && piece.max.y < whole.min.y + MAX_HEIGHT * whole.extent().y
}

fn is_over(point: Vec3, slab: &Bounds) -> bool {
    point.clamp(slab.min, slab.max).with_y(point.y) == point
}

/// Each point's piece, and the box round each piece.
fn boxes(surface: &Surface, pieces: Pieces) -> (Vec<u32>, Vec<Bounds>) {
    let (piece_of, count) = pieces.into_numbers();
    let mut boxes = vec![Bounds::EMPTY; count];
    surface.points.iter().zip(&piece_of).for_each(|(&point, &piece)| boxes[piece as usize].include(point));
    (piece_of, boxes)
}

/// Whether each point is of a separate, low and flat piece that all else stands on.
fn loose_ground(surface: &Surface) -> Option<Vec<bool>> {
    let ((piece_of, pieces), whole) = (boxes(surface, surface.pieces()), surface.bounds());
    let slabs = || pieces.iter().filter(|piece| is_slab(piece, whole));
    let slab = slabs().max_by(|a, b| width(a).total_cmp(&width(b)))?;
    let is_stand: Vec<_> = piece_of.iter().map(|&piece| is_slab(&pieces[piece as usize], whole)).collect();
    let others = surface.points.iter().zip(&is_stand).filter(|own| !own.1).map(|own| *own.0);
    // A flat shoe has its twin, or the other foot, beside it.
    let is_alone = slabs().all(|piece| is_over(piece.centre(), slab));
    let mut feet = others.filter(|point| point.y < slab.max.y + FOOTING * whole.extent().y);
    (is_alone && feet.all(|point| is_over(point, slab))).then_some(is_stand)
}

/// Whether each point is of ground that is one skin with the figure's soles.
pub(crate) fn fused_ground(surface: &Surface) -> Option<Vec<bool>> {
    let whole = surface.bounds();
    let band = LEVEL_BAND * whole.extent().y;
    let mut areas = [0.0; (MAX_HEIGHT / LEVEL_BAND) as usize];
    for [a, b, c] in surface.triangles.iter().map(|triangle| surface.corners(triangle)) {
        let (normal, level) = ((b - a).cross(c - a), ((a.y.max(b.y).max(c.y) - whole.min.y) / band) as usize);
        if let Some(area) = areas.get_mut(level).filter(|_| normal.y.abs() > LEVEL_FACE * normal.length()) {
            *area += normal.length() / 2.0;
        }
    }
    let between = |from: f32, to: f32| {
        surface.points.iter().copied().filter(|point| (from..to).contains(&point.y)).collect::<Bounds>()
    };
    let is_top = |&level: &usize| {
        let (area, top) =
            (areas[level.saturating_sub(2)..=level].iter().sum::<f32>(), whole.min.y + (level as f32 + 1.5) * band);
        areas[level] > area / 10.0 && area > MIN_LEVEL_SHARE * (MIN_WIDTH * whole.extent().y).powi(2) && {
            let (slab, feet) = (between(whole.min.y, top), between(top, top + FOOTING * whole.extent().y));
            let rim = (feet.min - slab.min).min(slab.max - feet.max);
            is_slab(&slab, whole)
                && area > MIN_LEVEL_SHARE * slab.extent().x * slab.extent().z
                && !feet.is_empty()
                && rim.x.min(rim.z) > MIN_RIM * whole.extent().y
        }
    };
    let top = whole.min.y + ((0..areas.len()).rfind(is_top)? as f32 + 1.5) * band;
    // Two broad feet are as flat, but they are two.
    let low = surface.part(|point| surface.points[point].y < top);
    let is_one = boxes(&low, low.pieces())
        .1
        .iter()
        .any(|piece| piece.extent().length() > LEVEL_FACE * low.bounds().extent().length());
    is_one.then(|| surface.points.iter().map(|point| point.y < top).collect())
}

/// Whether each point is of something that is clear of the figure and beside it, such as a cube that was left in the scene.
fn strays(surface: &Surface) -> Option<Vec<bool>> {
    let (mut pieces, cell) = (surface.pieces(), surface.bounds().size() / STRAY_CELLS);
    let mut cells = HashMap::<IVec3, u32, foldhash::fast::FixedState>::default();
    for triangle in &surface.triangles {
        let around: Bounds = surface.corners(triangle).into_iter().collect();
        let [low, high] = [around.min, around.max].map(|corner| (corner / cell).floor().as_ivec3());
        for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
            (low.z..=high.z)
                .for_each(|z| pieces.join(*cells.entry(IVec3::new(x, y, z)).or_insert(triangle[0]), triangle[0]));
        }
    }
    for (&at, &point) in &cells {
        let around = (0..27).filter_map(|step| cells.get(&(at + IVec3::new(step % 3, step / 3 % 3, step / 9) - 1)));
        around.for_each(|&other| pieces.join(point, other));
    }
    let (group_of, groups) = boxes(surface, pieces);
    let mut counts = vec![0.0f32; groups.len()];
    surface.triangles.iter().for_each(|triangle| counts[group_of[triangle[0] as usize] as usize] += 1.0);
    let (real, figure): (Vec<_>, _) = (
        (0..groups.len()).filter(|&at| counts[at] > 0.0).collect(),
        (0..groups.len()).max_by_key(|&at| counts[at] as usize)?,
    );
    let is_twin = |a: usize, b: usize| {
        let [from, to] = [a, b].map(|at| groups[at].centre());
        counts[a].min(counts[b]) > TWIN_POINTS * counts[a].max(counts[b])
            && (from.y - to.y).abs() < cell
            && is_over(from.midpoint(to), &groups[figure])
    };
    let mut is_stray = vec![false; groups.len()];
    for &at in &real {
        let is_aloft = is_over(groups[at].centre(), &groups[figure]);
        is_stray[at] = at != figure && !is_aloft && !real.iter().any(|&other| other != at && is_twin(at, other));
    }
    is_stray.contains(&true).then(|| group_of.iter().map(|&group| is_stray[group as usize]).collect())
}

/// Whether each point is of a separate stand or of a stray. None if there is neither.
pub(crate) fn find(surface: &Surface) -> Option<Vec<bool>> {
    let ground = loose_ground(surface);
    let is_figure = |corners: &&[u32; 3]| ground.as_ref().is_none_or(|ground| !ground[corners[0] as usize]);
    let above = Surface {
        triangles: surface.triangles.iter().filter(is_figure).copied().collect(),
        points: surface.points.clone(),
        point_of: Vec::new(),
    };
    [strays(&above), ground].into_iter().flatten().reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a || b).collect())
}

pub(super) fn without_strays(surface: &Surface) -> Option<Surface> {
    strays(surface).map(|is_stray| surface.part(|point| !is_stray[point]))
}

/// The rest of the surface, if it stands on ground of either kind with this way `up`.
pub(super) fn figure_on_ground(surface: &Surface, up: Vec3) -> Option<Surface> {
    let turn = Quat::from_rotation_arc(up, Vec3::Y);
    let points = surface.points.iter().map(|&point| turn * point).collect();
    let turned = Surface { points, triangles: surface.triangles.clone(), point_of: Vec::new() };
    let is_ground = loose_ground(&turned).or_else(|| fused_ground(&turned))?;
    Some(surface.part(|point| !is_ground[point])).filter(|figure| !figure.triangles.is_empty())
}

pub(crate) fn joint(skeleton: &Skeleton) -> Option<JointId> {
    let is_apart = |joint: JointId| skeleton.parent(joint).is_none() && skeleton.children(joint).is_empty();
    skeleton.joints().find(|&joint| skeleton[joint].name == NAME && is_apart(joint) && skeleton.base() != Some(joint))
}
