//! Which joints get a body. The rest ride along.

use super::flesh::{self, Flesh};
use crate::body::{BodyPart, BodyPlan};
use crate::math::Bounds;
use crate::settings::BodySettings;
use crate::skeleton::{JointId, Skeleton};

// Areas are shares of the whole surface, and lengths of the figure's longest side.
/// What a joint must carry to be more than a finger or an eyelid.
const MIN_AREA: f32 = 0.007;
const MIN_REACH: f32 = 0.065;
/// What reaches this far swings, however thin it is: a whip of a tail, a spider's leg.
const LONG_REACH: f32 = 0.15;
/// A shorter bone is folded into its parent's body.
const MIN_BONE: f32 = 0.04;
/// A joint with less skin of its own is a helper.
const MIN_OWN_AREA: f32 = 0.0005;
/// A short tip with less than this share of its parent's skin is a feature of it: a jaw, an ear, a toe.
const FEATURE_AREA: f32 = 0.4;
/// A reach is this share of the diagonal of the box around some skin.
const REACH_OF_DIAGONAL: f32 = 0.9;

/// What hangs from a joint, gathered from the tips inward.
#[derive(Clone)]
struct Below {
    area: f32,
    bounds: Bounds,
    /// The area that no body further down has taken.
    loose_area: f32,
    /// The nearest bodies further down.
    bodies: Vec<JointId>,
}

/// What the plan settles for each node: a long bone and the head have bodies, and a twist bone has none.
fn settled(skeleton: &Skeleton, plan: &BodyPlan) -> Vec<Option<bool>> {
    let is_rider = |node: JointId| {
        skeleton[node].is_plain || matches!(plan.part(node), BodyPart::Helper | BodyPart::Prop | BodyPart::Finger)
    };
    let mut settled: Vec<_> = skeleton.nodes().map(|node| is_rider(node).then_some(false)).collect();
    for limb in plan.legs.iter().chain(&plan.arms) {
        let is_end = |node: JointId| Some(node) == limb.end;
        let within = plan.nearest_above(|node| node == limb.bones[0] || is_end(node));
        for node in skeleton.nodes().filter(|node| within[node.index()] == Some(limb.bones[0])) {
            settled[node.index()] = Some(limb.bones.contains(&node));
        }
    }
    plan.head.iter().for_each(|head| settled[head.index()] = Some(true));
    settled
}

/// Whether each joint starts a body. The figure's root does. `size` is the figure's.
pub(super) fn choose(
    skeleton: &Skeleton,
    plan: &BodyPlan,
    (flesh, size): (&Flesh, f32),
    settings: &BodySettings,
) -> Vec<bool> {
    let (settled, total) = (settled(skeleton, plan), skeleton.joints().map(|joint| flesh.area(joint)).sum::<f32>());
    let position = |joint| skeleton.rest_model().position(joint);
    let own = |joint: JointId| {
        let bounds = flesh.samples[joint.index()].iter().map(|sample| sample.place).collect();
        Below { area: flesh.area(joint), bounds, loose_area: flesh.area(joint), bodies: Vec::new() }
    };
    let (mut below, mut is_body) = (skeleton.nodes().map(own).collect::<Vec<_>>(), vec![false; skeleton.len()]);
    for &joint in plan.order.iter().rev() {
        let (mut here, Some(parent)) = (below[joint.index()].clone(), plan.parents[joint.index()]) else {
            is_body[joint.index()] = true;
            continue;
        };
        let reach = if here.bounds.is_empty() { 0.0 } else { here.bounds.extent().length() * REACH_OF_DIAGONAL } / size;
        let is_big = (here.area >= MIN_AREA * total && reach >= MIN_REACH) || reach >= LONG_REACH;
        let is_end = plan.limbs().any(|limb| limb.end == Some(joint));
        let is_feature = !is_end && reach < LONG_REACH && here.area < FEATURE_AREA * flesh.area(parent);
        // A marker at the far end of the part that it holds.
        let centre = flesh::centre(flesh.samples[joint.index()].iter())
            .filter(|_| !is_end && skeleton.children(joint).is_empty());
        let is_marker =
            centre.is_some_and(|centre| (centre - position(joint)).dot(position(joint) - position(parent)) < 0.0);
        let automatic = match here.bodies[..] {
            _ if here.loose_area < MIN_OWN_AREA * total => false,
            _ if let Some(is_body) = settled[joint.index()] => is_body,
            [] => is_big && !is_feature && !is_marker,
            [next] => position(joint).distance(position(next)) >= MIN_BONE * size,
            _ => true,
        };
        is_body[joint.index()] = settings.edits.get(&joint).and_then(|edit| edit.is_body).unwrap_or(automatic);
        if is_body[joint.index()] {
            (here.loose_area, here.bodies) = (0.0, vec![joint]);
        }
        let parent = &mut below[parent.index()];
        (parent.area, parent.loose_area) = (parent.area + here.area, parent.loose_area + here.loose_area);
        parent.bodies.append(&mut here.bodies);
        here.bounds
            .corners()
            .into_iter()
            .filter(|_| !here.bounds.is_empty())
            .for_each(|corner| parent.bounds.include(corner));
    }
    is_body
}
