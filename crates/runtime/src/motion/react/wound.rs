//! Being hurt: the part that is hit recoils, the head whips after it, the spine curls, and a hand goes to the place.

use glam::{Quat, Vec3};

use super::blow::Blow;
use super::variation::Variation;
use crate::body::{BodyPart, BodyType, Posture, Rig};
use crate::math::geometry::ramp;
use crate::math::{Placement, frame};
use crate::motion::STEP;
use crate::motion::goals::{ArmGoal, Channels, Goals, side_index};
use crate::motion::spring::{Response, Spring};
use crate::skeleton::JointId;

const CHEST_RESPONSE: Response = Response { rate: 10.0, damping: 0.5 };
const HEAD_RESPONSE: Response = Response { rate: 15.0, damping: 0.3 };
// A hard shove sets the chest bending and twisting, and a head that it lands on turning, at these rad/s.
const BEND_KICK: f32 = 8.5;
const TWIST_KICK: f32 = 6.0;
const HEAD_KICK: f32 = 16.0;
const MAX_RECOIL_RAD: f32 = 0.8;
/// A biped's hips take this share of the chest's recoil.
const HIP_SHARE: f32 = 0.3;
/// A body on many legs moves by this many leg lengths for each radian of recoil.
const SHRINKING: f32 = 0.6;
/// A lighter blow than this is not clutched at.
const MIN_FORCE: f32 = 0.3;
// The hand sets out, arrives, lets go and is back at these times.
const SETTING_OUT_S: f32 = 0.14;
const ARRIVAL_S: f32 = 0.48;
const LETTING_GO_S: f32 = 1.0;
const RETURN_S: f32 = 1.55;
/// How far the spine curls toward the wound.
const CURL_RAD: f32 = 0.22;
// The arm comes at a wound with its elbow out, and swings back for one that is behind.
const CLUTCHING_TWIST_DEG: f32 = 62.0;
const CLUTCHING_ELBOW_DEG: f32 = 95.0;
const CLUTCHING_SWING_DEG: f32 = 17.0;
const BEHIND_SWING_DEG: f32 = -35.0;
/// The palm's middle is this share of an arm's length beyond the wrist.
const PALM: f32 = 0.14;

/// A hand on a wound. Vectors are in figure space.
#[derive(Debug, Clone, Copy)]
struct Clutch {
    arm: usize,
    joint: JointId,
    wrist: Vec3,
    palm: Quat,
    is_behind: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Wound {
    /// Rotation vectors in figure space.
    chest: Spring<Vec3>,
    head: Spring<Vec3>,
    curl: Vec3,
    clutch: Option<Clutch>,
    age: f32,
    /// Whether the hand stays there.
    pub is_mortal: bool,
}

impl Clutch {
    fn new(blow: &Blow, rig: &Rig, side: f32) -> Option<Self> {
        let is_off_centre = blow.point.x.abs() > 0.03 * rig.size();
        let struck = if is_off_centre { blow.point.x.signum() } else { side };
        let is_behind = blow.part == BodyPart::Trunk && blow.direction.z > 0.5;
        let limb = |limbs: &[crate::body::Limb]| {
            limbs.iter().find(|limb| limb.side.sign() == struck).map(|limb| limb.bones[0])
        };
        // A hand cannot reach its own shoulder, or far down a leg or up the back.
        let (joint, point, hand) = match blow.part {
            BodyPart::Arm | BodyPart::Finger => {
                let arm = rig.arms.iter().find(|arm| arm.top().x * struck > 0.0)?;
                (arm.bones[0], arm.top() + arm.bone(0) * 0.4, -struck)
            }
            BodyPart::Leg => {
                let thigh = limb(&rig.plan.legs)?;
                (thigh, rig.points[thigh.index()] - Vec3::Y * 0.1 * rig.leg_length, struck)
            }
            BodyPart::Trunk if is_behind => (rig.plan.hips(), rig.pelvis.lerp(rig.shoulders, 0.3), struck),
            BodyPart::Trunk => (blow.joint, blow.point, if blow.along > 0.6 { -struck } else { struck }),
            BodyPart::Head => (rig.plan.head?, blow.point, struck),
            _ => return None,
        };
        // A hand with a sword in it would drive that through the head. The other serves, for the trunk or the head.
        let free = |hand: f32| rig.arms.iter().position(|arm| arm.side == hand && arm.has_hinge() && !arm.is_holding());
        let arm = free(hand).or(free(-hand).filter(|_| matches!(blow.part, BodyPart::Trunk | BodyPart::Head)))?;
        let hand = rig.arms[arm].side;
        let (normal, fingers) = match blow.part {
            BodyPart::Head => (Vec3::new(hand, 0.0, 0.9).normalize(), Vec3::Y),
            BodyPart::Leg => (Vec3::new(hand * 0.5, 0.0, 1.0).normalize(), Vec3::NEG_Y),
            _ if is_behind => (Vec3::NEG_Z, Vec3::new(-hand, -0.7, 0.0)),
            _ => (Vec3::Z, Vec3::new(-hand, blow.along.min(1.0) - 0.4, 0.0)),
        };
        let is_near = |other: JointId| {
            other == joint || (blow.part == BodyPart::Trunk && rig.plan.part(other) == BodyPart::Trunk)
        };
        let skin = rig
            .segments
            .iter()
            .filter(|segment| is_near(segment.joint) && segment.part != BodyPart::Prop)
            .flat_map(|segment| &segment.hull);
        let (length, offsets) = (rig.arms[arm].length, skin.map(|skin| skin.position - point));
        let depth = offsets
            .map(|offset| offset.dot(normal) - offset.reject_from_normalized(normal).length_squared() / length)
            .fold(0.0, f32::max);
        let palm = frame(fingers.reject_from(normal), -normal) * frame(Vec3::Z, Vec3::NEG_Y).conjugate();
        let wrist = point + normal * (depth + rig.arms[arm].palm_depth) - palm * Vec3::Z * PALM * length;
        Some(Self { arm, joint, wrist, palm, is_behind })
    }
}

impl Wound {
    pub fn strike(&mut self, blow: &Blow, rig: &Rig, variation: &Variation) {
        let force = blow.jolt(variation) * rig.quickness();
        let (lever, tip) = (blow.point - rig.pelvis, Vec3::Y.cross(blow.direction));
        let off_centre = (lever.cross(blow.direction).y / (0.08 * rig.size())).clamp(-1.0, 1.0);
        let twist = Vec3::Y * (off_centre + variation.side * (0.25 + 0.6 * variation.twist) * (1.0 - off_centre.abs()));
        let (bend, share) =
            (if blow.is_low() { -tip } else { tip }, if rig.is_person() { rig.lightness() } else { 0.4 });
        self.chest.velocity += (bend * BEND_KICK + twist * TWIST_KICK) * force * share;
        // Anywhere else, the head is left behind.
        let whip = if blow.part == BodyPart::Head { tip + twist / 2.0 } else { -bend / 4.0 };
        self.head.velocity += (whip + twist * f32::from(!rig.is_person()) / 2.0) * HEAD_KICK * force * rig.lightness();
        if blow.force >= MIN_FORCE * variation.toughness() && self.hold() == 0.0 {
            self.clutch = Clutch::new(blow, rig, variation.side).filter(|_| rig.plan.is_upright);
            let is_behind = self.clutch.is_some_and(|clutch| clutch.is_behind);
            let pitch = if is_behind { -0.5 } else { 1.0 + f32::from(blow.is_low()) };
            let toward = Vec3::new(pitch, 0.0, -(lever.x / (0.1 * rig.size())).clamp(-0.6, 0.6));
            (self.curl, self.age) = (toward * CURL_RAD * share * blow.force.min(1.0), 0.0);
        }
    }

    /// From 0 to 1: how far the hand is on its way, and the spine curled.
    fn hold(&self) -> f32 {
        ramp(self.age, SETTING_OUT_S, ARRIVAL_S)
            * if self.is_mortal { 1.0 } else { 1.0 - ramp(self.age, LETTING_GO_S, RETURN_S) }
            * f32::from(self.curl != Vec3::ZERO)
    }

    /// Which arm is busy, and how much.
    pub fn busy_arm(&self) -> Option<(usize, f32)> {
        self.clutch.map(|clutch| (clutch.arm, self.hold()))
    }

    pub fn is_calm(&self) -> bool {
        self.curl == Vec3::ZERO || self.age > LETTING_GO_S
    }

    pub fn is_over(&self) -> bool {
        self.is_calm() && self.hold() < 0.1 && self.chest.value.length() + self.head.value.length() < 0.1
    }

    pub fn apply(&mut self, rig: &Rig, goals: &mut Goals) {
        self.age += STEP * rig.quickness();
        let chest = self
            .chest
            .follow(self.curl * self.hold(), CHEST_RESPONSE, rig.quickness())
            .clamp_length_max(MAX_RECOIL_RAD);
        let head =
            (self.head.follow(chest * 1.3, HEAD_RESPONSE, rig.quickness()) - chest).clamp_length_max(MAX_RECOIL_RAD);
        // A body that is slung between many legs has little spine to bend, so all of it rocks and shrinks away.
        let rocks = rig.body_type == BodyType::ManyLegged;
        let hips = chest * if rocks { 1.0 } else { HIP_SHARE * f32::from(rig.wheelbase <= 0.0) };
        let Goals { hips: own_hips, chest: own_chest, head: own_head, .. } = goals;
        for (channels, turn) in [
            ([&mut own_hips.pitch, &mut own_hips.turn, &mut own_hips.roll], hips),
            ([&mut own_chest.pitch, &mut own_chest.turn, &mut own_chest.roll], chest - hips),
            ([&mut own_head.pitch, &mut own_head.turn, &mut own_head.roll], head + chest * own_head.steady),
        ] {
            channels
                .into_iter()
                .zip([turn.x, turn.y, -turn.z])
                .for_each(|(channel, angle)| *channel += angle.to_degrees());
        }
        let away = chest.cross(Vec3::Y) * SHRINKING * f32::from(rocks);
        (own_hips.left, own_hips.up, own_hips.ahead) =
            (own_hips.left + away.x, own_hips.up - away.length() / 2.0, own_hips.ahead + away.z);
        goals.wave.bend += 4.0 * chest.y.to_degrees() * f32::from(rig.feet().is_empty());
    }

    /// Sends this `share` of a hand to where `posture` has the wound. The goals are counted from `anchor`.
    pub fn clutch(&self, rig: &Rig, posture: &Posture, anchor: Placement, share: f32, goals: &mut Goals) {
        let hold = self.hold() * share;
        let Some(clutch) = self.clutch.filter(|_| hold > 0.0) else { return };
        let (goal, swing) = (
            &mut goals.arms[side_index(rig.arms[clutch.arm].side)],
            if clutch.is_behind { BEHIND_SWING_DEG } else { CLUTCHING_SWING_DEG },
        );
        let (twist, elbow) = (CLUTCHING_TWIST_DEG, CLUTCHING_ELBOW_DEG);
        *goal = goal.lerp(
            &ArmGoal { swing, spread: 20.0, twist, elbow, grip: 0.3, reach: 1.0, press: 0.8, ..ArmGoal::default() },
            hold,
        );
        let palm = anchor.rotation.conjugate() * posture.rotation(clutch.joint) * clutch.palm;
        goal.set_wrist(anchor.to_local(posture.point(rig, clutch.joint, clutch.wrist)), palm);
    }
}
