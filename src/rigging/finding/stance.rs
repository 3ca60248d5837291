//! Which way up a mesh stands. Each axis is tried as the floor's, and scored by the legs that the mesh then has under it.
//!
//! Going up from the floor, each leg is a piece of its own until it meets the trunk.

use glam::{Quat, Vec3};

use super::volume::{Volume, mean};
use crate::math::geometry::ramp;
use crate::math::{Bounds, Pieces};
use crate::rigging::stand;
use crate::skin::Surface;

/// Each way up, with how usual it is among files.
const UPS: [(Vec3, f32); 6] =
    [(Vec3::Y, 1.0), (Vec3::Z, 0.8), (Vec3::NEG_Z, 0.5), (Vec3::NEG_Y, 0.42), (Vec3::X, 0.42), (Vec3::NEG_X, 0.42)];
// Shares of the height.
const MAX_LEG_HEIGHT: f32 = 0.8;
const MIN_LEG_HEIGHT: f32 = 0.06;
const MAX_FOOT_LIFT: f32 = 0.14;
/// A shorter bump, in cells, is no leg.
const MIN_LEG_CELLS: f32 = 2.5;
/// Legs of this share of the model's size are as telling as any. The toes and the hands of a person who lies face down are far shorter.
const TELLING_LEGS: f32 = 0.15;
/// The weight may be outside the feet by this share of its own height before the figure would surely topple.
const MAX_OVERHANG: f32 = 0.3;
/// Many things stand on two points, and few on four by chance.
const TWO_LEGS: f32 = 0.9;
const ODD_LEGS: f32 = 0.85;
/// Three pairs or more are no chance at all, where an insect stood on end has its feelers for two.
const MANY_LEGS: f32 = 2.2;
/// A figure's plane of symmetry is plainly the one that matches this share more of it than any other.
const PLAIN_SYMMETRY: f32 = 0.12;
const MIN_SYMMETRY: f32 = 0.7;
/// What is left of the score of an axis that lies across that plane.
const ON_ITS_SIDE: f32 = 0.15;
/// A figure with no legs to show keeps the usual way up, unless another scores more than this.
const LEGLESS_SCORE: f32 = 0.33;
/// A flat coil has a level plane of symmetry too, but fills less of its box than this.
const MIN_BULK: f32 = 0.12;
/// A figure on its side has −Z up, and not +Z, if that makes its base this many times as broad.
const BROADER_BASE: f32 = 2.0;
/// The cells within so many of the air are skin.
const SKIN_CELLS: f32 = 1.8;

/// How a mesh stands one way up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stance {
    pub up: Vec3,
    pub legs: usize,
    /// From 0 to 1: how surely those are legs that it stands on.
    pub footing: f32,
    /// The same, allowing for how usual that way up is.
    pub score: f32,
}

/// A piece that is being followed upward, in a space where the tried axis is Y.
struct Stalk {
    cell: u32,
    bounds: Bounds,
    /// Whether legs have met in it.
    is_trunk: bool,
}

/// The box round each leg that reaches the floor.
fn legs(volume: &Volume, turn: Quat, whole: Bounds) -> Vec<Bounds> {
    let (height, place) = (whole.extent().y, |cell: usize| turn * volume.position(cell));
    let level = |cell: usize| ((place(cell).y - whole.min.y) / volume.cell).round() as u32;
    let skin = volume.solid.iter().filter(|&&cell| volume.depths[cell] < SKIN_CELLS * volume.cell);
    let mut cells: Vec<_> = skin.map(|&cell| (level(cell), cell)).collect();
    cells.sort_unstable();
    let (mut pieces, mut is_reached, steps) =
        (Pieces::new(volume.depths.len()), vec![false; volume.depths.len()], volume.steps());
    let (mut stalks, mut found) = (Vec::<Stalk>::new(), Vec::new());
    let is_long = |stalk: &Stalk| stalk.bounds.extent().y > (MIN_LEG_HEIGHT * height).max(MIN_LEG_CELLS * volume.cell);
    for layer in
        cells.chunk_by(|a, b| a.0 == b.0).take_while(|layer| layer[0].0 as f32 * volume.cell < MAX_LEG_HEIGHT * height)
    {
        for &(_, cell) in layer {
            is_reached[cell] = true;
            let reached = steps.iter().map(|step| step.after(cell)).filter(|&next| is_reached[next]);
            reached.for_each(|next| pieces.join(cell as u32, next as u32));
        }
        stalks.iter_mut().for_each(|stalk| stalk.cell = pieces.leader(stalk.cell));
        stalks.sort_by_key(|stalk| stalk.cell);
        let merge = |met: &[Stalk]| {
            let is_fork = met.iter().filter(|stalk| is_long(stalk)).count() > 1;
            found.extend(
                met.iter().filter(|stalk| is_fork && is_long(stalk) && !stalk.is_trunk).map(|stalk| stalk.bounds),
            );
            let bounds = met.iter().flat_map(|stalk| [stalk.bounds.min, stalk.bounds.max]).collect();
            Stalk { cell: met[0].cell, bounds, is_trunk: is_fork || met.iter().any(|stalk| stalk.is_trunk) }
        };
        stalks = stalks.chunk_by(|a, b| a.cell == b.cell).map(merge).collect();
        for &(_, cell) in layer {
            let leader = pieces.leader(cell as u32);
            let at = stalks.binary_search_by_key(&leader, |stalk| stalk.cell).unwrap_or_else(|at| {
                stalks.insert(at, Stalk { cell: leader, bounds: Bounds::EMPTY, is_trunk: false });
                at
            });
            stalks[at].bounds.include(place(cell));
        }
    }
    let is_alone = stalks.iter().filter(|stalk| is_long(stalk)).count() < 2;
    found
        .extend(stalks.iter().filter(|stalk| is_long(stalk) && !stalk.is_trunk && !is_alone).map(|stalk| stalk.bounds));
    found.retain(|leg| leg.min.y < whole.min.y + MAX_FOOT_LIFT * height + volume.cell);
    found
}

/// `across` is the normal of its plane of symmetry, if it has a plain one.
fn footing(volume: &Volume, up: Vec3, centre: Vec3, across: Option<Vec3>) -> (usize, f32) {
    let turn = Quat::from_rotation_arc(up, Vec3::Y);
    let (whole, centre): (Bounds, _) = (volume.positions().map(|position| turn * position).collect(), turn * centre);
    let mut legs = legs(volume, turn, whole);
    // Legs come in pairs. What lies on the plane of symmetry is a tail, a trunk or a jaw.
    legs.retain(|leg| across.is_none_or(|across| (leg.centre() - centre).dot(turn * across).abs() > volume.cell));
    if legs.len() < 2 {
        return (0, 0.0);
    }
    let support: Bounds = legs.iter().flat_map(|leg| [leg.min, leg.max]).collect();
    let overhang = (centre - centre.clamp(support.min, support.max)).with_y(0.0).length() / (centre.y - whole.min.y);
    let of_leg = |leg: &Bounds| {
        let steepness = leg.extent().y / (leg.extent().with_y(0.0).max_element() + volume.cell);
        steepness.min(1.0).sqrt() * (leg.extent().y / (TELLING_LEGS * whole.size())).min(1.0)
    };
    let count = if legs.len() < 4 { TWO_LEGS } else { 1.0 } * if legs.len() % 2 == 1 { ODD_LEGS } else { 1.0 };
    (legs.len(), count * ramp(overhang, MAX_OVERHANG, 0.0) * legs.iter().map(of_leg).sum::<f32>() / legs.len() as f32)
}

/// Each way up, the likeliest first. A plinth or a sheet of ground settles it.
pub(crate) fn stances(surface: &Surface) -> Vec<Stance> {
    let grounded = UPS[..2].iter().find_map(|&(up, _)| Some((up, stand::figure_on_ground(surface, up)?)));
    let figure = grounded.as_ref().map_or(surface, |grounded| &grounded.1);
    let volume = Volume::coarse(&stand::without_strays(figure).as_ref().unwrap_or(figure).at_unit_size());
    let Some(centre) = mean(volume.positions()) else { return Vec::new() };
    let symmetries = Vec3::from(Vec3::AXES.map(|normal| volume.symmetry(normal)));
    let is_across = |up: Vec3| {
        symmetries.dot(up.abs()) > MIN_SYMMETRY.max((symmetries * (1.0 - up.abs())).max_element() + PLAIN_SYMMETRY)
    };
    let filled = volume.solid.len() as f32 * volume.cell.powi(3);
    let is_bulky = filled > MIN_BULK * volume.positions().collect::<Bounds>().extent().element_product();
    // A lizard that lies on its belly has its feet spread out beside it.
    let breadth = |up: Vec3| {
        let reach = volume.positions().map(|position| position.dot(up).abs()).fold(0.0, f32::max);
        volume.positions().filter(|position| position.dot(up) < -reach / 2.0).collect::<Bounds>().extent().y
    };
    let usual_up = match is_across(Vec3::Y) && is_bulky {
        true if breadth(Vec3::NEG_Z) > BROADER_BASE * breadth(Vec3::Z) => Vec3::NEG_Z,
        true => Vec3::Z,
        false => Vec3::Y,
    };
    let stance = |(up, usual): (Vec3, f32)| {
        let (legs, footing) = footing(
            &volume,
            up,
            centre,
            Vec3::AXES.into_iter().find(|&normal| is_across(normal) && normal != up.abs()),
        );
        let score = (footing
            * usual
            * if legs >= 6 && legs % 2 == 0 { MANY_LEGS } else { 1.0 }
            * if is_across(up) { ON_ITS_SIDE } else { 1.0 })
        .max(LEGLESS_SCORE * f32::from(up == usual_up));
        Stance {
            up,
            legs,
            footing,
            score: score + MANY_LEGS * f32::from(grounded.as_ref().is_some_and(|grounded| grounded.0 == up)),
        }
    };
    let mut stances = UPS.map(stance).to_vec();
    stances.sort_by(|a, b| b.score.total_cmp(&a.score));
    stances
}
