//! Keeping a figure's weight over what touches the floor, which depends on where its weight is: a big head cannot lean as far.

use glam::Vec3;

use super::fitting::Fitting;
use crate::body::{BodyPart, Posture, Rig};
use crate::math::Bounds;
use crate::motion::goals::Part;

/// Skin bears weight within this share of the figure's height of the floor.
const TOUCHING: f32 = 0.03;
/// The weight is kept this share of that height inside what bears it.
const MARGIN: f32 = 0.02;
/// A key is corrected in so many passes. In each the hips slide by this share of the error, and the trunk tips for the rest.
const PASSES: usize = 4;
const SLIDING_SHARE: f32 = 0.3;
/// A figure with a heavier head than this [`lightness`](Rig::lightness) tells has arms too short to prop it.
const LIGHT_ENOUGH: f32 = 0.8;

/// Metres by which the centre of mass is ahead of what bears it, or if negative behind, and how high it is above the hips.
fn overhang(rig: &Rig, posture: &Posture, ahead: Vec3) -> Option<(f32, f32)> {
    let (mut moment, mut mass, mut support) = (Vec3::ZERO, 0.0, Bounds::EMPTY);
    for segment in rig.segments.iter().filter(|segment| segment.part != BodyPart::Prop) {
        let bounds: Bounds = segment.hull.iter().map(|point| point.position).collect();
        let own = bounds.extent().element_product();
        (moment, mass) = (moment + posture.point(rig, segment.joint, bounds.centre()) * own, mass + own);
        let skin = segment.hull.iter().map(|point| posture.point(rig, point.owner, point.position));
        skin.filter(|point| point.y < TOUCHING * rig.bounds.max.y)
            .for_each(|point| support.include(Vec3::Z * point.dot(ahead)));
    }
    let (centre, margin) = (moment / mass, (MARGIN * rig.bounds.max.y).min(support.extent().z / 2.0));
    let error = centre.dot(ahead) - centre.dot(ahead).max(support.min.z + margin).min(support.max.z - margin);
    (!support.is_empty() && error.is_finite()).then(|| (error, centre.y - posture.pelvis(rig).y))
}

/// At each key of the hips, slides them and tips the trunk until the figure would not fall forward or backward.
pub(super) fn balance_keys(fitting: &mut Fitting) {
    let rig = fitting.rig;
    let times = fitting.keys_of(Part::Hips).filter(|(time, _, keys)| !keys.is_empty() && *time > 0.0).map(|key| key.0);
    for time in times {
        let mut goals = fitting.goals_at(time);
        let ahead = goals.root.placement(rig).rotation * Vec3::Z;
        // Hands that are planted bear what the legs do not.
        let is_propped = goals.arms.iter().all(|arm| arm.reach > 0.5) && rig.lightness() > LIGHT_ENOUGH;
        for _ in (0..PASSES).filter(|_| !is_propped) {
            fitting.pose(&goals);
            let Some((error, height)) = overhang(rig, &fitting.poser.posture, ahead) else { break };
            goals.hips.ahead -= SLIDING_SHARE * error / rig.leg_length;
            // It only leans less, since leaning the other way would be another pose.
            let tipping = ((1.0 - SLIDING_SHARE) * error / height.max(rig.bounds.max.y / 4.0)).to_degrees();
            goals.hips.pitch -= tipping.clamp(goals.hips.pitch.min(0.0), goals.hips.pitch.max(0.0));
        }
        fitting.rekey(Part::Hips, time, &goals);
    }
}
