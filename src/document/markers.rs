//! Correcting a person's skeleton by a few markers, which the joints between them follow.

use glam::Vec3;

use super::Document;
use super::reshape::{drafts_of, reshape};
use crate::body::{BodyPlan, Limb, Side};
use crate::error::{Error, Result, ensure};
use crate::math::geometry::along_segment;
use crate::math::is_in_range;
use crate::rigging::is_twist;
use crate::skeleton::{JointId, Skeleton};

/// The groin is this share of a thigh below the hip joints.
const GROIN_DEPTH: f32 = 0.2;
/// The share of an elbow's move that its shoulder takes, and of a knee's move to the side that its hip and ankle take.
const SHOULDER_SHARE: f32 = 0.4;
const LEG_SHARE: f32 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    Chin,
    Groin,
    Wrist(Side),
    Elbow(Side),
    Knee(Side),
}

impl Marker {
    pub const ALL: [(Self, &str); 8] = [
        (Self::Chin, "chin"),
        (Self::Groin, "groin"),
        (Self::Wrist(Side::Left), "left-wrist"),
        (Self::Wrist(Side::Right), "right-wrist"),
        (Self::Elbow(Side::Left), "left-elbow"),
        (Self::Elbow(Side::Right), "right-elbow"),
        (Self::Knee(Side::Left), "left-knee"),
        (Self::Knee(Side::Right), "right-knee"),
    ];

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|known| known.1.eq_ignore_ascii_case(name));
        found.map(|known| known.0).ok_or_else(|| Error::unknown("marker", name, Self::ALL.map(|known| known.1)))
    }

    pub fn name(self) -> &'static str {
        Self::ALL.into_iter().find(|known| known.0 == self).map_or("", |known| known.1)
    }

    fn limb(self, plan: &BodyPlan) -> Option<&Limb> {
        match self {
            Self::Wrist(side) | Self::Elbow(side) => plan.arms.iter().find(|arm| arm.side == side),
            Self::Knee(side) => plan.legs.iter().find(|leg| leg.side == side),
            Self::Chin | Self::Groin => None,
        }
    }

    pub fn twin(self) -> Option<Self> {
        let other = |side: Side| if side == Side::Left { Side::Right } else { Side::Left };
        match self {
            Self::Wrist(side) => Some(Self::Wrist(other(side))),
            Self::Elbow(side) => Some(Self::Elbow(other(side))),
            Self::Knee(side) => Some(Self::Knee(other(side))),
            Self::Chin | Self::Groin => None,
        }
    }

    /// In model space at rest. None if the figure is no person, or has no such joint.
    pub fn position(self, skeleton: &Skeleton, plan: &BodyPlan) -> Option<Vec3> {
        let position = |joint: JointId| skeleton.rest_model().position(joint);
        let [left, right] = <&[Limb; 2]>::try_from(&plan.legs[..]).ok().filter(|_| plan.is_upright)?;
        match self {
            Self::Chin => plan.head.map(position),
            Self::Groin => {
                let thigh = position(left.bones[0]).distance(position(*left.bones.get(1)?));
                Some(position(left.bones[0]).midpoint(position(right.bones[0])) - plan.up * GROIN_DEPTH * thigh)
            }
            Self::Wrist(_) => self.limb(plan)?.end.map(position),
            Self::Elbow(_) | Self::Knee(_) => self.limb(plan)?.bones.get(1).copied().map(position),
        }
    }

    /// Adds to `shifts` what each joint does when it moves `by`.
    fn carry(self, skeleton: &Skeleton, plan: &BodyPlan, by: Vec3, shifts: &mut [Vec3]) {
        let mut shift = |joint: JointId, by: Vec3| shifts[joint.index()] += by;
        let position = |joint: JointId| skeleton.rest_model().position(joint);
        match (self, self.limb(plan)) {
            (Self::Wrist(_), Some(arm)) => arm.end.into_iter().for_each(|hand| shift(hand, by)),
            (Self::Elbow(_), Some(arm)) => {
                shift(arm.bones[1], by);
                shift(arm.bones[0], by * SHOULDER_SHARE);
                arm.girdle
                    .iter()
                    .for_each(|&collar| shift(collar, by.project_onto_normalized(plan.up) * SHOULDER_SHARE));
            }
            (Self::Knee(_), Some(leg)) => {
                let aside = by.project_onto_normalized(plan.up.cross(plan.forward)) * LEG_SHARE;
                leg.joints()
                    .chain(leg.toe)
                    .for_each(|joint| shift(joint, if joint == leg.bones[1] { by } else { aside }));
            }
            _ => {
                // The trunk stretches between the two, with the limbs' tops.
                let (bottom, top) = (position(plan.hips()), position(plan.head.unwrap_or(plan.chest())));
                let tops = plan.limbs().flat_map(|limb| limb.girdle.iter().chain(limb.bones.first()));
                for &joint in plan.spine.iter().chain(&plan.neck).chain(&plan.head).chain(tops) {
                    let up = along_segment(position(joint), bottom, top);
                    shift(joint, by * if self == Self::Chin { up } else { 1.0 - up });
                }
            }
        }
    }
}

/// Only the height and the side of the chin and the groin count, so a point on the skin will do for them.
pub(crate) fn move_marker(
    document: &mut Document,
    plan: &BodyPlan,
    marker: Marker,
    position: Vec3,
    is_mirrored: bool,
) -> Result<()> {
    ensure!(is_in_range(position), "the position is out of range");
    let (skeleton, left) = (document.skeleton.clone(), plan.up.cross(plan.forward));
    let now = marker
        .position(&skeleton, plan)
        .ok_or_else(|| Error::new(format!("the figure has no {}: markers are for a person", marker.name())))?;
    let (mut shifts, middle) = (vec![Vec3::ZERO; skeleton.len()], skeleton.rest_model().position(plan.hips()));
    let by = match marker.twin() {
        Some(_) => position - now,
        None if is_mirrored => (position - now).project_onto_normalized(plan.up),
        None => (position - now).reject_from_normalized(plan.forward),
    };
    marker.carry(&skeleton, plan, by, &mut shifts);
    if let Some((twin, now)) =
        marker.twin().filter(|_| is_mirrored).and_then(|twin| Some((twin, twin.position(&skeleton, plan)?)))
    {
        twin.carry(&skeleton, plan, middle + (position - middle).reflect(left) - now, &mut shifts);
    }
    // A twist bone stays on its bone.
    for (bone, next) in plan.limbs().flat_map(|limb| limb.joints().zip(limb.joints().skip(1))) {
        for twist in skeleton
            .joints()
            .filter(|&own| own != next && skeleton.parent(own) == Some(bone) && is_twist(&skeleton[own].name))
        {
            let [own, from, to] = [twist, bone, next].map(|joint| skeleton.rest_model().position(joint));
            shifts[twist.index()] = shifts[bone.index()].lerp(shifts[next.index()], along_segment(own, from, to));
        }
    }
    let mut drafts = drafts_of(&skeleton);
    drafts.iter_mut().zip(shifts).for_each(|(draft, shift)| draft.model.translation += glam::Vec3A::from(shift));
    reshape(document, drafts).map(drop)
}
