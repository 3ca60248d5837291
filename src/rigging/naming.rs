//! The names by which engines know a person's bones.

use super::names::is_twist;
use crate::body::{BodyPlan, FingerName, Limb, Side};
use crate::skeleton::{JointId, Skeleton};

/// A convention for the names of a person's bones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Naming {
    /// `leftUpperArm`.
    Vrm,
    /// `mixamorig:LeftArm`, which Unity's avatars know too.
    Mixamo,
    /// `upperarm_l`.
    Unreal,
    /// `LeftUpperArm`, as in its `SkeletonProfileHumanoid`.
    Godot,
}

// Each row has VRM's word, Mixamo's and Unreal's. Godot's is VRM's with a capital.
const SPINE: [[&str; 3]; 4] = [
    ["Hips", "Hips", "pelvis"],
    ["Spine", "Spine", "spine_01"],
    ["Chest", "Spine1", "spine_02"],
    ["UpperChest", "Spine2", "spine_03"],
];
const NECK: [&str; 3] = ["Neck", "Neck", "neck_01"];
const HEAD: [&str; 3] = ["Head", "Head", "head"];
const COLLAR: [&str; 3] = ["Shoulder", "Shoulder", "clavicle"];
const ARM: [[&str; 3]; 3] =
    [["UpperArm", "Arm", "upperarm"], ["LowerArm", "ForeArm", "lowerarm"], ["Hand", "Hand", "hand"]];
const LEG: [[&str; 3]; 3] = [["UpperLeg", "UpLeg", "thigh"], ["LowerLeg", "Leg", "calf"], ["Foot", "Foot", "foot"]];
const TOES: [&str; 3] = ["Toes", "ToeBase", "ball"];

impl Naming {
    /// The name of the bone above the hips, if the convention has one.
    pub(crate) fn root(self) -> Option<&'static str> {
        match self {
            Self::Unreal => Some("root"),
            Self::Godot => Some("Root"),
            Self::Vrm | Self::Mixamo => None,
        }
    }
    fn name(self, side: Option<Side>, words: [&str; 3]) -> String {
        let capital = side.map_or("", |side| if side == Side::Left { "Left" } else { "Right" });
        let whole = format!("{capital}{}", words[0]);
        match self {
            Self::Vrm => whole[..1].to_lowercase() + &whole[1..],
            Self::Godot => whole,
            Self::Mixamo => format!("mixamorig:{capital}{}", words[1]),
            Self::Unreal => {
                format!("{}{}", words[2], side.map_or_else(String::new, |side| format!("_{}", &side.name()[..1])))
            }
        }
    }

    /// Of joint number `at` from the knuckle.
    pub(crate) fn finger(self, side: Side, finger: FingerName, at: usize) -> String {
        let (own, other) = (
            ["Thumb", "Index", "Middle", "Ring", "Little"][finger as usize],
            ["Thumb", "Index", "Middle", "Ring", "Pinky"][finger as usize],
        );
        let parts = if finger == FingerName::Thumb {
            ["Metacarpal", "Proximal", "Distal"]
        } else {
            ["Proximal", "Intermediate", "Distal"]
        };
        self.name(
            Some(side),
            [
                &format!("{own}{}", parts[at]),
                &format!("Hand{other}{}", at + 1),
                &format!("{}_0{}", other.to_lowercase(), at + 1),
            ],
        )
    }
}

/// Each joint of a person that `naming` has a name for, with that name.
pub(crate) fn standard_names(skeleton: &Skeleton, plan: &BodyPlan, naming: Naming) -> Vec<(JointId, String)> {
    // Of a longer spine, the last joint is the upper chest.
    let spine =
        plan.spine.iter().take(SPINE.len() - 1).chain(plan.spine.last().filter(|_| plan.spine.len() >= SPINE.len()));
    let trunk = spine
        .copied()
        .zip(SPINE)
        .chain(plan.neck.first().map(|&neck| (neck, NECK)))
        .chain(plan.head.map(|head| (head, HEAD)));
    let mut names: Vec<_> = trunk.map(|(joint, words)| (joint, naming.name(None, words))).collect();
    let mut limb = |limb: &Limb, words: [[&str; 3]; 3], other: Option<(JointId, [&str; 3])>| {
        let joints =
            limb.bones.iter().copied().zip(words).take(2).chain(limb.end.map(|end| (end, words[2]))).chain(other);
        names.extend(joints.map(|(joint, words)| (joint, naming.name(Some(limb.side), words))));
        for (&bone, [vrm, mixamo, unreal]) in limb.bones.iter().zip(words).take(2) {
            let twist = skeleton
                .children(bone)
                .iter()
                .find(|&&child| is_twist(&skeleton[child].name) && limb.joints().all(|own| own != child));
            let words = [format!("{vrm}Twist"), format!("{mixamo}Twist"), format!("{unreal}_twist_01")];
            names.extend(
                twist.map(|&twist| (twist, naming.name(Some(limb.side), words.each_ref().map(String::as_str)))),
            );
        }
        for finger in &limb.fingers {
            names.extend(
                finger.joints.iter().enumerate().map(|(at, &joint)| (joint, naming.finger(limb.side, finger.name, at))),
            );
        }
    };
    plan.arms.iter().take(2).for_each(|arm| limb(arm, ARM, arm.girdle.last().map(|&collar| (collar, COLLAR))));
    plan.legs.iter().take(2).for_each(|leg| limb(leg, LEG, leg.toe.map(|toe| (toe, TOES))));
    names
}
