//! The weight brush.

use std::sync::Arc;

use glam::Vec3;

use super::skins::{Bindings, rewrite};
use crate::error::{Result, ensure};
use crate::math::Mirror;
use crate::math::geometry::smoothstep;
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::{Part, Skin};

/// Smoothing averages this many vertices at most.
const MAX_AVERAGED: usize = 400;
/// Its Gaussian falls to e to the minus this at the brush's radius.
const SMOOTHING_FALLOFF: f32 = 6.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Brush {
    Add,
    Subtract,
    Smooth,
}

/// One touch of the weight brush.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dab {
    pub joint: JointId,
    pub brush: Brush,
    /// On the posed mesh, in model space.
    pub centre: Vec3,
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
    pub is_mirrored: bool,
}

fn weight_of(skeleton: &Skeleton, part: &Part, vertex: usize, joint: JointId) -> f32 {
    part.influences(skeleton, vertex).filter(|influence| influence.0 == joint).map(|influence| influence.1).sum()
}

/// Paints on the mesh as it is in `pose`. With a `mirror`, it paints that twin of the joint too.
pub(super) fn paint(bindings: &mut Bindings, dab: &Dab, pose: &Pose, mirror: Option<(&Mirror, JointId)>) -> Result<()> {
    ensure!(
        dab.centre.is_finite() && dab.radius > 0.0 && (0.0..=1.0).contains(&dab.strength),
        "the brush needs a radius above 0 and a strength from 0 to 1"
    );
    ensure!(
        bindings.parts.iter().any(|part| part.binding.is_some()),
        "the mesh has no weights to paint yet: compute them first"
    );
    let (posed, rest) = (bindings.positions(pose), bindings.positions(bindings.skeleton.rest()));
    apply(bindings, dab, &posed);
    let pairs = posed[..bindings.parts.len()].iter().flatten().zip(rest.iter().flatten());
    let under = pairs.min_by(|a, b| a.0.distance_squared(dab.centre).total_cmp(&b.0.distance_squared(dab.centre)));
    if let Some(((mirror, joint), (posed, at_rest))) = mirror.zip(under) {
        // The pose may be lopsided, so the other side is found at rest.
        let centre = mirror.point(*at_rest + (dab.centre - *posed));
        apply(bindings, &Dab { joint, centre, ..*dab }, &rest);
    }
    Ok(())
}

/// The result depends only on a vertex's position and weights, so seams never tear.
fn apply(bindings: &mut Bindings, dab: &Dab, positions: &[Vec<Vec3>]) {
    let skeleton = bindings.skeleton;
    let under = |part: usize| {
        positions[part].iter().copied().enumerate().filter(|(_, position)| position.distance(dab.centre) < dab.radius)
    };
    let mut around = Vec::new();
    for (at, part) in bindings.parts.iter().enumerate().filter(|_| dab.brush == Brush::Smooth) {
        around.extend(under(at).map(|(vertex, position)| (position, weight_of(skeleton, part, vertex, dab.joint))));
    }
    let goal = |position: Vec3| match dab.brush {
        Brush::Add => 1.0,
        Brush::Subtract => 0.0,
        Brush::Smooth => {
            let near = around.iter().step_by(around.len().div_ceil(MAX_AVERAGED).max(1));
            let near = near.map(|&(other, weight)| {
                ((-SMOOTHING_FALLOFF * other.distance_squared(position) / dab.radius.powi(2)).exp(), weight)
            });
            let (sum, total) =
                near.fold((0.0, 0.0), |(sum, total), (nearness, weight)| (sum + nearness * weight, total + nearness));
            if total > 0.0 { sum / total } else { 0.0 }
        }
    };
    // Weight that is taken from a vertex's only joint has to go somewhere.
    let heir = skeleton.parent(dab.joint).or(skeleton.children(dab.joint).first().copied()).unwrap_or(dab.joint);
    let is_ours = [vec![true; bindings.parts.len()], bindings.companions()].concat();
    for at in (0..positions.len()).filter(|&at| is_ours[at]) {
        for joint in [dab.joint, heir] {
            let binding = bindings.all_parts().nth(at).and_then(|part| part.binding.clone());
            if let Some((binding, (vertex, _))) = binding.zip(under(at).next()) {
                let like = binding.weights.of(vertex).next().map_or(0, |heaviest| heaviest.0);
                let is_own = |skin: &Arc<Skin>| Arc::ptr_eq(skin, &binding.skin);
                bindings.change_skins(|skin| is_own(skin).then(|| skin.with_joint(skeleton, joint, like))?);
            }
        }
        let Some(part) = bindings.all_parts_mut().nth(at) else { continue };
        let painted = |(vertex, position): (usize, Vec3)| {
            let weight = weight_of(skeleton, part, vertex, dab.joint);
            (
                vertex,
                weight
                    + (goal(position) - weight)
                        * dab.strength
                        * smoothstep(1.0 - position.distance(dab.centre) / dab.radius),
            )
        };
        let painted: Vec<_> = under(at).map(painted).collect();
        rewrite(part, [dab.joint, heir], painted, |influences, [own, heir], weight| {
            influences.retain(|influence| influence.0 != own);
            if influences.is_empty() {
                influences.push((heir, 1.0));
            }
            let others: f32 = influences.iter().map(|influence| influence.1).sum();
            influences.iter_mut().for_each(|influence| influence.1 *= (1.0 - weight) / others);
            influences.push((own, weight));
        });
    }
}
