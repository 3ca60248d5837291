//! The skeleton as line segments.

use glam::Vec3;

use crate::math::geometry::along_segment;
use crate::skeleton::{JointId, Skeleton};

/// As a share of the model's size. It is enough to give the bone a direction.
pub(super) const MIN_TIP_LENGTH: f32 = 1e-3;

/// A segment that one joint turns.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bone {
    pub slot: u16,
    pub from: Vec3,
    pub to: Vec3,
    /// A tip's end is not in the skeleton, and is found from the flesh round it.
    pub is_tip: bool,
    /// Its distances are divided by this: a trunk claims skin further off than a thin limb does.
    pub stoutness: f32,
    /// The slot of its joint's parent, and the furthest that its skin counts as being from it when weights blend.
    pub parent: Option<u16>,
    pub max_distance: f32,
}

impl Bone {
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.from.lerp(self.to, along_segment(point, self.from, self.to))
    }
}

/// A segment from each joint to each child, and one of no length yet for each tip. No segment touches a joint that
/// `is_helper`.
pub(super) fn of(skeleton: &Skeleton, is_helper: &[bool], shrink: impl Fn(Vec3) -> Vec3) -> Vec<Bone> {
    let position = |joint| shrink(skeleton.rest_model().position(joint));
    let (mut bones, mut slots) = (Vec::new(), vec![0; skeleton.len()]);
    skeleton.joints().zip(0..=u16::MAX).for_each(|(joint, slot)| slots[joint.index()] = slot);
    let stand = crate::rigging::stand::joint(skeleton);
    let has_bone = |joint: JointId| {
        super::twists::bone_end(skeleton, joint).is_none() && Some(joint) != stand && !is_helper[joint.index()]
    };
    for (joint, slot) in skeleton.joints().zip(0..=u16::MAX).filter(|own| has_bone(own.0)) {
        let children: Vec<_> =
            skeleton.children(joint).iter().copied().filter(|child| !is_helper[child.index()]).collect();
        let from = position(joint);
        let parent = skeleton.parent(joint).map(|parent| slots[parent.index()]);
        let bone = |&child| Bone {
            slot,
            from,
            to: position(child),
            is_tip: false,
            stoutness: 1.0,
            parent,
            max_distance: f32::MAX,
        };
        bones.extend(children.iter().map(bone));
        // Ears and a jaw lead away from a skull and a muzzle, which still need a bone.
        if children.is_empty() || skeleton[joint].name.to_lowercase().ends_with("head") {
            let ahead = skeleton.frame(joint) * Vec3::Z * MIN_TIP_LENGTH;
            bones.push(Bone {
                slot,
                from,
                to: from + ahead,
                is_tip: true,
                stoutness: 1.0,
                parent,
                max_distance: f32::MAX,
            });
        }
    }
    bones
}
