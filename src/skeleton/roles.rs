//! A user's corrections to which joint of a biped is which.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::{Biped, JointId, Limb, Outline};
use crate::error::{Error, Result, ensure};

/// VRM's names. After the first two, each three are a limb from the top down.
const NAMES: [&str; 14] = [
    "hips",
    "head",
    "leftUpperLeg",
    "leftLowerLeg",
    "leftFoot",
    "rightUpperLeg",
    "rightLowerLeg",
    "rightFoot",
    "leftUpperArm",
    "leftLowerArm",
    "leftHand",
    "rightUpperArm",
    "rightLowerArm",
    "rightHand",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Role(usize);

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES[self.0]
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all()
            .find(|role| role.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::unknown("limb", name, NAMES))
    }
}

impl Biped {
    pub fn joint(&self, role: Role) -> Option<JointId> {
        match role.0 {
            0 => Some(self.hips),
            1 => self.head,
            at => self.limbs().nth((at - 2) / 3).and_then(|limb| [Some(limb.top), limb.middle, limb.end][(at - 2) % 3]),
        }
    }

    /// What is found standing along Y, with `roles` in its place. Two upper legs are enough to make a biped.
    pub fn corrected(outline: &Outline, roles: &BTreeMap<Role, JointId>) -> Result<Self> {
        let (found, skeleton) = (Self::find(outline, Vec3::Y), outline.skeleton);
        let joint =
            |at: usize| roles.get(&Role(at)).copied().or(found.as_ref().ok().and_then(|found| found.joint(Role(at))));
        let limb = |at: usize| Some(Limb { top: joint(at)?, middle: joint(at + 1), end: joint(at + 2) });
        let Some(legs) = limb(2).zip(limb(5)).map(<[Limb; 2]>::from).filter(|_| !roles.is_empty()) else {
            return found;
        };
        let place = |joint| skeleton.rest_model().position(joint);
        let left = (place(legs[0].top) - place(legs[1].top)).with_y(0.0).try_normalize();
        let left = left.ok_or_else(|| Error::new("the two upper legs must be side by side"))?;
        let turned = Quat::from_rotation_y((-left.z).atan2(left.x));
        let facing = found.as_ref().ok().map(|found| found.facing).filter(|&facing| (facing * Vec3::X).dot(left) > 0.9);
        let hips = joint(0).or(skeleton.parent(legs[0].top)).unwrap_or(legs[0].top);
        let made = Self {
            hips,
            legs,
            arms: limb(8).zip(limb(11)).map(Into::into),
            head: joint(1),
            facing: facing.unwrap_or(turned),
        };
        for (top, middle) in made.limbs().filter_map(|limb| Some((limb.top, limb.middle?))) {
            let is_below = skeleton.ancestry(middle).skip(1).any(|above| above == top);
            ensure!(is_below, "\"{}\" does not hang from \"{}\"", skeleton[middle].name, skeleton[top].name);
        }
        Ok(made)
    }
}
