//! Reaching for a place, within the limits. A [`Chain`] is any run of joints; one that has a knee or an elbow is bent by the
//! limb solver.

mod limb;
mod linkage;
mod swivel;

#[cfg(test)]
mod tests;

use glam::Vec3;
#[doc(hidden)]
pub use limb::{MAX_FLEXION_RAD, TwoBones};
use linkage::Linkage;

use crate::math::{Angles, Axis, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};

/// A longer chain leaves the joints above these as they are.
const MAX_JOINTS: usize = 64;
/// A drag is followed in steps of this share of the chain's length.
const STRIDE: f32 = 0.04;
const MAX_STRIDES: f32 = 60.0;
/// Degrees by which an elbow may swing round in each, to stay within the shoulder's limits.
const STRIDE_SWIVEL: f32 = 8.0;
/// Seeded starts that are tried when the way from the present pose is blocked by a limit.
const FRESH_STARTS: usize = 24;

/// The joints that turn to bring one point somewhere.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain {
    /// From the top down.
    joints: Vec<JointId>,
    end: JointId,
    /// In the space of `end`.
    point: Vec3,
}

impl Chain {
    /// The limb that ends at `joint`. It goes up to where the skeleton forks, and on along the
    /// spine if that leaves fewer than two joints, but never to the hips. It may be empty.
    pub fn to(skeleton: &Skeleton, joint: JointId) -> Self {
        Self { joints: turning(skeleton, skeleton.parent(joint)), end: joint, point: Vec3::ZERO }
    }

    /// The limb that ends at a `point` which rides on `joint`, given in model space at rest.
    pub fn to_point(skeleton: &Skeleton, joint: JointId, point: Vec3) -> Self {
        let point = safe_inverse(&skeleton.rest_model()[joint]).transform_point3(point);
        Self { joints: turning(skeleton, Some(joint)), end: joint, point }
    }

    /// The same end, reached by turning `joints` alone.
    pub(crate) fn through(self, joints: &[JointId]) -> Self {
        Self { joints: joints.to_vec(), ..self }
    }

    /// The joints that turn, from the top down.
    pub fn joints(&self) -> &[JointId] {
        &self.joints
    }

    /// Brings the end to `target` in model space, or as near as it can get, and returns how far
    /// off it is. An elbow or a knee points toward `pole`, or else stays on the side that it is.
    pub fn reach(&self, skeleton: &Skeleton, pose: &mut Pose, target: Vec3, pole: Option<Vec3>) -> f32 {
        let mut best = Linkage::new(self, skeleton, pose);
        best.approach(target, pole, 180.0);
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..FRESH_STARTS {
            if best.has_reached(target) {
                break;
            }
            let mut other = best.clone();
            for (angles, &joint) in other.angles.iter_mut().zip(&self.joints) {
                let [h, v, t] = Axis::ALL
                    .map(|axis| skeleton.limits(joint)[axis])
                    .map(|[low, high]| low + (high - low) * random.f32());
                *angles = skeleton.limits(joint).clamp(Angles::new(h, v, t));
            }
            other.approach(target, pole, 180.0);
            // A contorted pose is not worth a hair's gain.
            if other.has_reached(target) || other.miss(target) < best.miss(target) - 0.01 * best.length {
                best = other;
            }
        }
        best.write(pose);
        best.miss(target)
    }

    /// The same for a drag: the limb moves there from where it is, and never flips over.
    pub fn follow(&self, skeleton: &Skeleton, pose: &mut Pose, target: Vec3, pole: Option<Vec3>) -> f32 {
        let mut linkage = Linkage::new(self, skeleton, pose);
        let start = linkage.end();
        let strides = (start.distance(target).min(2.0 * linkage.length) / (STRIDE * linkage.length))
            .ceil()
            .clamp(1.0, MAX_STRIDES);
        for stride in 1..=strides as usize {
            let miss = linkage.miss(target);
            let mut next = linkage.clone();
            let goal =
                if stride == strides as usize { target } else { next.end().move_towards(target, STRIDE * next.length) };
            next.approach(goal, pole, STRIDE_SWIVEL);
            // Out of reach, only a real gain moves it, so it does not tremble.
            if next.has_reached(goal) || next.miss(target) < miss - 1e-4 * next.length {
                linkage = next;
            }
        }
        linkage.write(pose);
        linkage.miss(target)
    }
}

/// `lowest` and the joints above it that belong to its limb, from the top down.
fn turning(skeleton: &Skeleton, lowest: Option<JointId>) -> Vec<JointId> {
    // Twist bones and markers are tips, and make no fork.
    let is_fork =
        |joint| skeleton.children(joint).iter().filter(|&&child| !skeleton.children(child).is_empty()).count() > 1;
    let mut above: Vec<_> = lowest.into_iter().flat_map(|joint| skeleton.ancestry(joint)).collect();
    above.pop();
    // Below a root on the floor, the first stout fork is the hips.
    let size = skeleton.bounds().size();
    let is_stout = |joint: JointId| {
        is_fork(joint) && skeleton.children(joint).iter().any(|&c| skeleton.bone(c).length() > 0.05 * size)
    };
    let is_root_on_floor = lowest.and_then(|joint| skeleton.ancestry(joint).last()).is_some_and(|root| {
        !is_fork(root) || skeleton.rest_model().position(root).y < skeleton.bounds().min.y + 0.05 * size
    });
    if let Some(hips) = above.iter().rposition(|&joint| is_stout(joint)).filter(|_| is_root_on_floor) {
        above.truncate(hips);
    }
    let limb = above.iter().enumerate().position(|(at, &joint)| at >= 2 && is_fork(joint));
    above.truncate(limb.unwrap_or(MAX_JOINTS).min(MAX_JOINTS));
    // An elbow or a knee moves its own limb, and not the trunk.
    if above.len() > 1
        && is_fork(above[1])
        && lowest.is_some_and(|joint| skeleton.next_in_limb(above[1]) != Some(joint))
    {
        above.truncate(1);
    }
    above.reverse();
    above
}
