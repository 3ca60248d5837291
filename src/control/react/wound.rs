//! Being hurt: the part that is hit recoils, the head whips after it, the spine curls, and a hand goes to the place.

use glam::{Quat, Vec3};

use super::blow::Blow;
use super::character::Character;
use crate::body::{Posture, frame};
use crate::control::locomotion::Locomotion;
use crate::control::posing::{ArmAngles, Build, Goals, Proportions, STEP, Spring};
use crate::math::geometry::ramp;
use crate::settings::BodyPart;
use crate::skeleton::JointId;

/// Rates in rad/s and dampings.
const CHEST_SPRING: [f32; 2] = [10.0, 0.5];
const HEAD_SPRING: [f32; 2] = [15.0, 0.3];
/// A hard shove sets the chest bending and twisting, and a head that it lands on turning, at these rad/s.
const KICKS: [f32; 3] = [8.5, 6.0, 16.0];
/// Neither is thrown further than this.
const MAX_RECOIL: f32 = 0.8;
/// A body on many legs moves by this many leg lengths for each radian of that.
const SHRINKING: f32 = 0.6;
/// A struck leg gives at this many of the figure's units of speed.
const BUCKLING: f32 = 0.5;
/// A lighter blow than this is not clutched at.
const MIN_FORCE: f32 = 0.3;
/// The hand sets out, arrives, lets go and is back at these times.
const CLUTCH: [f32; 4] = [0.14, 0.48, 1.0, 1.55];
/// How far the spine curls toward the wound.
const CURL: f32 = 0.22;
/// The arm comes at a wound from this pose, and at one in the back from the second.
const CLUTCHING: [ArmAngles; 2] = [ArmAngles::new(0.3, 0.3, 1.0, 1.8, 0.35), ArmAngles::new(-0.6, 0.35, 1.3, 1.5, 0.2)];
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
    fn new(blow: &Blow, figure: &Proportions, side: f32) -> Option<Self> {
        let (rig, is_off_centre) = (&*figure.rig, blow.point.x.abs() > 0.03 * figure.rig.size());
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
                (thigh, rig.points[thigh.index()] - Vec3::Y * 0.1 * figure.leg, struck)
            }
            BodyPart::Trunk if is_behind => (rig.plan.hips(), rig.pelvis.lerp(figure.shoulders, 0.3), struck),
            BodyPart::Trunk => (blow.joint, blow.point, if blow.along > 0.6 { -struck } else { struck }),
            BodyPart::Head => (rig.plan.head?, blow.point, struck),
            _ => return None,
        };
        // A hand with a sword in it would drive that through the head. The other serves, for the trunk or the head.
        let free = |hand: f32| {
            let mut arms = figure.arms.iter().zip(&rig.arms);
            arms.position(|(arm, chain)| arm.side == hand && chain.bones.len() > 1 && !arm.is_holding)
        };
        let arm = free(hand).or(free(-hand).filter(|_| matches!(blow.part, BodyPart::Trunk | BodyPart::Head)))?;
        let hand = figure.arms[arm].side;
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
        let wrist = point + normal * (depth + figure.arms[arm].palm_depth) - palm * Vec3::Z * PALM * length;
        Some(Self { arm, joint, wrist, palm, is_behind })
    }
}

impl Wound {
    pub fn strike(&mut self, blow: &Blow, body: &mut Locomotion, character: &Character) {
        let (figure, tempo) = (&*body.figure, body.stepper.tempo);
        let force = (blow.force.sqrt() * blow.force.min(1.0)) / character.toughness().sqrt() * tempo.tick() / STEP
            * character.drama().sqrt();
        let (lever, tip) = (blow.point - figure.rig.pelvis, Vec3::Y.cross(blow.direction));
        let off_centre = (lever.cross(blow.direction).y / (0.08 * figure.rig.size())).clamp(-1.0, 1.0);
        let twist = Vec3::Y * (off_centre + character.side * (0.25 + 0.6 * character.twist) * (1.0 - off_centre.abs()));
        let bend = if blow.is_low() { -tip } else { tip };
        let share = if figure.build == Build::Person { figure.lightness() } else { 0.4 };
        self.chest.velocity += (bend * KICKS[0] + twist * KICKS[1]) * force * share;
        // Anywhere else, the head is left behind.
        let whip = if blow.part == BodyPart::Head { tip + twist / 2.0 } else { -bend / 4.0 };
        self.head.velocity +=
            (whip + twist * f32::from(figure.build != Build::Person) / 2.0) * KICKS[2] * force * figure.lightness();
        body.stepper.jump.sink.velocity +=
            BUCKLING * tempo.speed_unit * blow.force.min(1.0) * if blow.part == BodyPart::Leg { 1.0 } else { 0.35 };
        if blow.force >= MIN_FORCE * character.toughness() && self.hold() == 0.0 {
            self.clutch = Clutch::new(blow, figure, character.side).filter(|_| figure.rig.plan.is_upright);
            let is_behind = self.clutch.is_some_and(|clutch| clutch.is_behind);
            let toward = Vec3::new(
                if is_behind { -0.5 } else { 1.0 + f32::from(blow.is_low()) },
                0.0,
                -(lever.x / (0.1 * figure.rig.size())).clamp(-0.6, 0.6),
            );
            (self.curl, self.age) = (toward * CURL * share * blow.force.min(1.0), 0.0);
        }
    }

    /// From 0 to 1: how far the hand is on its way, and the spine curled.
    fn hold(&self) -> f32 {
        ramp(self.age, CLUTCH[0], CLUTCH[1])
            * if self.is_mortal { 1.0 } else { 1.0 - ramp(self.age, CLUTCH[2], CLUTCH[3]) }
            * f32::from(self.curl != Vec3::ZERO)
    }

    /// Which arm is busy, and how much.
    pub fn busy_arm(&self) -> Option<(usize, f32)> {
        self.clutch.map(|clutch| (clutch.arm, self.hold()))
    }

    pub fn is_calm(&self) -> bool {
        self.curl == Vec3::ZERO || self.age > CLUTCH[2]
    }

    pub fn is_over(&self) -> bool {
        self.is_calm() && self.hold() < 0.1 && self.chest.value.length() + self.head.value.length() < 0.1
    }

    pub fn apply(&mut self, body: &mut Locomotion) {
        let (pace, facing, goals) = (body.stepper.tempo.tick() / STEP, body.stepper.facing(), &mut body.goals);
        self.age += body.stepper.tempo.tick();
        let chest = self
            .chest
            .follow(self.curl * self.hold(), CHEST_SPRING[0] * pace, CHEST_SPRING[1])
            .clamp_length_max(MAX_RECOIL);
        let head = chest
            + (self.head.follow(chest * 1.3, HEAD_SPRING[0] * pace, HEAD_SPRING[1]) - chest)
                .clamp_length_max(MAX_RECOIL);
        let turn = |rotation: Vec3| Quat::from_scaled_axis(facing * rotation);
        goals.pelvis = turn(chest * 0.3 * f32::from(body.figure.wheelbase <= 0.0)) * goals.pelvis;
        (goals.chest, goals.neck, goals.head) =
            (turn(chest) * goals.chest, turn(chest.midpoint(head)) * goals.neck, turn(head) * goals.head);
        // A body that is slung between many legs has little spine to bend, so all of it rocks and shrinks away.
        if body.figure.build == Build::ManyLegged {
            let away = facing * chest.cross(Vec3::Y) - Vec3::Y * chest.length() / 2.0;
            (goals.pelvis, goals.hips) = (turn(chest) * goals.pelvis, goals.hips + away * SHRINKING * body.figure.leg);
        }
        goals.wave.z += 4.0 * chest.y;
    }

    /// Sends this `share` of a hand to where `posture` has the wound. Returns whether that changed the goals.
    pub fn clutch(&self, figure: &Proportions, posture: &Posture, share: f32, goals: &mut Goals) -> bool {
        let hold = self.hold() * share;
        self.clutch.filter(|_| hold > 0.0).is_some_and(|clutch| {
            let goal = &mut goals.arms[clutch.arm];
            goal.angles = goal.angles.lerp(CLUTCHING[usize::from(clutch.is_behind)], hold);
            (goal.reach, goal.press) = (hold, hold * 0.8);
            (goal.wrist, goal.palm) =
                (posture.point(&figure.rig, clutch.joint, clutch.wrist), posture.rotation(clutch.joint) * clutch.palm);
            true
        })
    }
}
