//! Which joints get a body. The rest ride along.

use std::collections::BTreeSet;

use super::flesh::{self, Flesh};
use crate::math::Bounds;
use crate::math::geometry::{along_segment, distance_to_segment};
use crate::settings::BodySettings;
use crate::skeleton::{Biped, JointId, Limb, Skeleton};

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
/// A twist bone lies this near its parent's bone.
const ON_THE_BONE: f32 = 0.015;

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

/// Whether each joint starts a body. At least one does.
pub(super) fn choose(skeleton: &Skeleton, flesh: &Flesh, settings: &BodySettings, biped: Option<&Biped>) -> Vec<bool> {
    let twist_bones: BTreeSet<_> =
        biped.iter().flat_map(|biped| biped.limbs()).flat_map(|limb| within_bones(skeleton, limb)).collect();
    let (size, total) = (flesh.size(), skeleton.joints().map(|joint| flesh.area(joint)).sum::<f32>());
    let place = |joint| skeleton.rest_model().position(joint);
    let own = |joint: JointId| {
        let bounds = flesh.samples[joint.index()].iter().map(|sample| sample.place).collect();
        Below { area: flesh.area(joint), bounds, loose_area: flesh.area(joint), bodies: Vec::new() }
    };
    let mut below: Vec<Below> = skeleton.nodes().map(own).collect();
    let mut is_body = vec![false; skeleton.len()];
    for joint in skeleton.joints().rev() {
        let mut here = below[joint.index()].clone();
        let reach = if here.bounds.is_empty() { 0.0 } else { here.bounds.extent().length() * 0.9 } / size;
        let is_big = (here.area >= MIN_AREA * total && reach >= MIN_REACH) || reach >= LONG_REACH;
        let is_topmost = skeleton.ancestry(joint).skip(1).take(8).all(|above| !flesh.moves_something[above.index()]);
        let is_feature = reach < LONG_REACH
            && skeleton.parent(joint).is_some_and(|parent| here.area < FEATURE_AREA * flesh.area(parent));
        let automatic = match here.bodies[..] {
            _ if here.loose_area < MIN_OWN_AREA * total || twist_bones.contains(&joint) => false,
            [] => is_big && (is_topmost || !(is_feature || is_passenger(skeleton, flesh, joint, size))),
            [next] => is_topmost || place(joint).distance(place(next)) >= MIN_BONE * size,
            _ => true,
        };
        is_body[joint.index()] = settings.bodies.get(&joint).and_then(|edit| edit.is_body).unwrap_or(automatic);
        if is_body[joint.index()] {
            (here.loose_area, here.bodies) = (0.0, vec![joint]);
        }
        if let Some(parent) = skeleton.parent(joint).map(|parent| &mut below[parent.index()]) {
            parent.area += here.area;
            parent.loose_area += here.loose_area;
            parent.bodies.append(&mut here.bodies);
            here.bounds
                .corners()
                .into_iter()
                .filter(|_| !here.bounds.is_empty())
                .for_each(|corner| parent.bounds.include(corner));
        }
    }
    if let Some(base) = skeleton.base().filter(|_| !is_body.contains(&true)) {
        is_body[base.index()] = true;
    }
    is_body
}

/// The joints partway along a thigh, a shin or an arm's two bones, which only spread a twist.
fn within_bones(skeleton: &Skeleton, limb: Limb) -> impl Iterator<Item = JointId> {
    let ends = limb.joints().zip(limb.joints().skip(1));
    let bones = ends.filter(|&(top, end)| skeleton.ancestry(end).any(|above| above == top));
    bones.flat_map(|(top, end)| skeleton.ancestry(end).skip(1).take_while(move |&above| above != top))
}

/// Whether a joint at the end of a chain only shapes its parent's flesh: a twist bone beside the
/// limb's own child, or a marker at the far end of the part that it holds.
fn is_passenger(skeleton: &Skeleton, flesh: &Flesh, joint: JointId, size: f32) -> bool {
    let Some(parent) = skeleton.parent(joint) else { return false };
    let place = |joint| skeleton.rest_model().position(joint);
    let (here, start) = (place(joint), place(parent));
    let Some(centre) = flesh::centre(flesh.samples[joint.index()].iter()) else { return false };
    let is_along = |&sibling: &JointId| {
        sibling != joint
            && along_segment(here, start, place(sibling)) < 0.9
            && distance_to_segment(here, start, place(sibling)) < ON_THE_BONE * size
            && distance_to_segment(centre, start, place(sibling)) < 2.0 * ON_THE_BONE * size
    };
    let is_behind = (centre - here).dot(here - start) < -0.05 * here.distance_squared(start);
    skeleton.children(parent).iter().take(16).any(is_along)
        || (is_behind && skeleton.children(parent).len() == 1 && skeleton.children(joint).is_empty())
}
