//! Putting one figure's motion on another, from one body plan to the other.
//!
//! Joints are matched by their parts, and posed in model space. Then the feet are planted as the source's are, and the
//! skin is kept above the floor.

mod grip;
mod mapping;
mod morphs;
mod planting;
mod transfer;

use glam::Vec3;
pub(crate) use mapping::{Mapping, namesakes};
pub(crate) use morphs::MorphMapping;
pub(crate) use planting::{Footfalls, SampledClip};
use transfer::Transfer;

use crate::body::{Posture, Rig};
use crate::math::Frames;
use crate::skeleton::{JointId, Pose};

/// A capture's floor is where this share of its frames have a foot lower, if that is within the second share of a leg
/// of its reference pose's.
const BELOW_FLOOR: f32 = 0.1;
const MAX_FLOOR_ERROR: f32 = 0.08;
/// Two rigs are one if their bones agree to this share of the figure's size, and their reference poses to these radians.
const SAME_BONE: f32 = 1e-3;
const SAME_ROTATION: f32 = 0.01;

/// If the two have the very same bones, units and reference pose: for each node of the target, the source's.
pub(crate) fn same_rig(source: &Rig, target: &Rig) -> Option<Vec<Option<JointId>>> {
    let namesakes = namesakes(&source.skeleton, (&target.skeleton, &target.plan))?;
    let is_same = |joint: JointId, other: JointId| {
        let [theirs, ours] = [(source, other), (target, joint)]
            .map(|(rig, joint)| crate::math::Transform::from_affine(rig.plan.reference_model[joint]));
        theirs.translation.distance(ours.translation) < SAME_BONE * target.size() * target.metre
            && theirs.rotation.angle_between(ours.rotation) < SAME_ROTATION
            && source.plan.reference[other].translation.abs_diff_eq(
                target.plan.reference[joint].translation,
                SAME_BONE * target.plan.reference[joint].translation.length(),
            )
    };
    target
        .skeleton
        .joints()
        .all(|joint| namesakes[joint.index()].is_none_or(|other| is_same(joint, other)))
        .then_some(namesakes)
}

/// The target's pose for each of the source's, and where a position of the source's model space is in the target's.
/// The source's floor is `descent` model units below where it starts, if it goes down stairs or a ladder.
pub(crate) fn retarget<'a>(
    source: &'a Rig,
    target: &'a Rig,
    mapping: &'a Mapping,
    (poses, frames): (&[Pose], Frames),
    descent: f32,
) -> (Vec<Pose>, impl Fn(Vec3) -> Vec3 + use<'a>) {
    let transfer = Transfer::new(source, target, mapping);
    let read = |pose: &Pose| Posture::of(source, pose);
    let descent = descent / source.metre;
    let theirs =
        SampledClip { rig: source, postures: poses.iter().map(read).collect(), frames, floor: source.home.y - descent };
    let posed = |theirs: &Posture| {
        let mut ours = Posture::new(target);
        transfer.pose(theirs, &mut ours);
        ours
    };
    let mut ours = SampledClip {
        rig: target,
        postures: theirs.postures.iter().map(posed).collect(),
        frames,
        floor: target.home.y - descent * transfer.scale,
    };

    let mut legs: Vec<_> = transfer
        .limbs()
        .filter(|limb| limb.is_leg && !limb.is_corrected)
        .map(|limb| (limb.ours.1, theirs.footfalls(limb.theirs.1)))
        .collect();
    let mut lowest: Vec<_> =
        (0..frames.count).map(|frame| legs.iter().map(|leg| leg.1.heights[frame]).fold(f32::MAX, f32::min)).collect();
    lowest.sort_by(f32::total_cmp);
    let floor = Some(lowest[(BELOW_FLOOR * lowest.len() as f32) as usize])
        .filter(|floor| source.legs.last().is_some_and(|leg| floor.abs() < MAX_FLOOR_ERROR * leg.length));
    for (_, Footfalls { heights, slips }) in &mut legs {
        heights.iter_mut().for_each(|height| *height = (*height - floor.unwrap_or(0.0)) * transfer.scale);
        slips.iter_mut().for_each(|slip| *slip = transfer.rotation * *slip * transfer.scale);
    }
    ours.stand_on(&legs);
    ours.clear_trunk();
    // A leg with no knee keeps its swing, and only its height is seen to.
    for (leg, wanted) in legs.iter_mut().filter(|leg| leg.0.bones.len() == 1) {
        wanted.slips = ours.footfalls(leg).slips;
    }
    ours.plant(&legs, true);
    ours.clear();
    (ours.poses(), move |position| transfer.carry(position / source.metre) * target.metre)
}
