//! Colours that tell joints and body parts apart, in linear RGB.

use glam::Vec3;

use crate::body::{BodyPart, BodyPlan};
use crate::skeleton::{JointId, Skeleton};

const GAMMA: f32 = 2.2;
/// Every other bone of a limb, the spine or the tail is this share as bright, so that a misplaced knee shows.
const ALTERNATE_SHADE: f32 = 0.5;

/// It differs from those of the joints next to it.
pub(crate) fn joint_colour(joint: JointId) -> Vec3 {
    /// The golden angle, in turns.
    const HUE_STEP: f32 = 0.381_966;
    let hue = joint.index() as f32 * HUE_STEP;
    Vec3::new(0.0, 1.0, 2.0)
        .map(|channel| (0.62 + 0.33 * ((hue + channel / 3.0) * std::f32::consts::TAU).cos()).powf(GAMMA))
}

pub(crate) fn part_colour(part: BodyPart) -> Vec3 {
    let srgb: [u8; 3] = match part {
        BodyPart::Trunk => [226, 214, 190],
        BodyPart::Head => [250, 200, 60],
        BodyPart::Leg => [80, 150, 250],
        BodyPart::Arm => [90, 205, 105],
        BodyPart::Finger => [200, 240, 110],
        BodyPart::Wing => [70, 215, 220],
        BodyPart::Tail => [250, 130, 60],
        BodyPart::Appendage => [205, 120, 235],
        BodyPart::Prop => [240, 85, 100],
        BodyPart::Helper => [125, 130, 140],
    };
    Vec3::from(srgb.map(|channel| f32::from(channel) / 255.0)).powf(GAMMA)
}

/// For each node. One that is in no chain, such as a twist bone, is shaded as the nearest above it that is.
pub(super) fn plan_colours(skeleton: &Skeleton, plan: &BodyPlan) -> Vec<Vec3> {
    let limbs = plan.limbs().map(|limb| limb.joints().collect());
    let fingers = plan.limbs().flat_map(|limb| &limb.fingers).map(|finger| finger.joints.clone());
    let mut shades = vec![None; skeleton.len()];
    for chain in [[&plan.spine[..], &plan.neck].concat(), plan.tail.clone()].into_iter().chain(limbs).chain(fingers) {
        chain.iter().enumerate().for_each(|(at, joint)| shades[joint.index()] = Some([1.0, ALTERNATE_SHADE][at % 2]));
    }
    let nearest = plan.nearest_above(|joint| shades[joint.index()].is_some());
    let colour = |node: JointId| {
        let link = nearest[node.index()].filter(|&link| plan.part(link) == plan.part(node));
        part_colour(plan.part(node)) * link.and_then(|link| shades[link.index()]).unwrap_or(1.0)
    };
    skeleton.nodes().map(colour).collect()
}
