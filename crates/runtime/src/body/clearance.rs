//! The one pass that keeps a posed figure's skin, and what it holds, out of the ground. Moves, gaits, get-ups and retargeted
//! clips all go through it, live or baked. It has no memory, and leaves a posture that is clear exactly as it is.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::arm::Arm;
use super::chain::LimbChain;
use super::plan::BodyPart;
use super::posture::Posture;
use super::rig::Rig;
use super::survey::{Prop, Segment};
use crate::math::geometry::ramp;
use crate::skeleton::JointId;

/// Flesh gives by this share of the figure's height.
const GIVE: f32 = 0.004;
/// Another point may be lowest after a correction, so each is made up to so many times.
const PASSES: usize = 3;
// How far each part bends away from the ground, before what carries it must give way instead.
const MAX_NECK_RELIEF_RAD: f32 = 0.45;
const MAX_LONG_NECK_RELIEF_RAD: f32 = 1.2;
const MAX_SPINE_RELIEF_RAD: f32 = 0.3;
const MAX_TILT_RELIEF_RAD: f32 = 0.6;
const MAX_WRIST_RELIEF_RAD: f32 = 1.2;
const MAX_LIMB_RELIEF_RAD: f32 = 1.6;
// A part can be turned out of the ground if it leans from the vertical by this sine, and leans by that one toward its own side.
const FULL_LEVERAGE: f32 = 0.3;
const BIAS: f32 = 0.55;
/// A trunk whose top points down by this sine rests on its head, as in a roll, and bends no more to spare it.
const INVERTED: f32 = 0.7;
/// An elbow swings round by at most this in one pass.
const MAX_SWIVEL_RAD: f32 = 0.5;
// A knee bears the body if the thigh points down more steeply than these sines: not at all, and wholly.
const LYING_THIGH: f32 = 0.3;
const KNEELING_THIGH: f32 = 0.65;
/// A hand or a foot within this share of its limb's length of the ground stays there as the body is lifted.
const PLANTED_HEIGHT: f32 = 0.12;

/// `ground` gives the height of the ground above or below a point.
pub struct Clearance<'a, G> {
    pub rig: &'a Rig,
    pub ground: G,
}

/// The deepest point of some skin, and how far that is under the ground.
#[derive(Clone, Copy)]
struct Contact {
    point: Vec3,
    depth: f32,
}

impl<G: Fn(Vec3) -> f32> Clearance<'_, G> {
    /// Of the segments below `top` that `is_chosen`. None if all are more than `margin` clear.
    fn deepest(
        &self,
        posture: &Posture,
        top: JointId,
        margin: f32,
        is_chosen: impl Fn(&Segment) -> bool,
    ) -> Option<Contact> {
        let (rig, mut found) = (self.rig, None::<Contact>);
        let depth_of = |point: Vec3| (self.ground)(point) - point.y - GIVE * rig.bounds.max.y;
        for at in rig.segments_below(top).filter(|&at| is_chosen(&rig.segments[at])) {
            let (sphere, known) = (rig.spheres[at], found.map_or(-margin, |contact| contact.depth));
            if depth_of(posture.point(rig, sphere.joint, sphere.centre) - Vec3::Y * sphere.radii.y) > known
                && let Some((_, point)) = posture.lowest(rig, &rig.segments[at].hull)
            {
                found = Some(Contact { point, depth: depth_of(point) }).filter(|own| own.depth > known).or(found);
            }
        }
        found
    }

    /// Turns `top` upward, by `most` radians at most, until the segments that `is_chosen` are out of the ground. What hangs
    /// straight down swings `aside`, or if that is zero is left to push the joint up.
    fn turn_clear(
        &self,
        posture: &mut Posture,
        top: JointId,
        mut most: f32,
        aside: Vec3,
        is_chosen: impl Fn(&Segment) -> bool,
    ) {
        for _ in 0..PASSES {
            let Some(Contact { point, depth }) = self.deepest(posture, top, 0.0, &is_chosen) else { return };
            let lever = point - posture.position(top);
            let (way, leverage) = (lever.normalize_or_zero() + aside * BIAS).with_y(0.0).normalize_and_length();
            let (out, down) = (lever.dot(way), lever.y);
            let needed = ((down + depth) / out.hypot(down)).clamp(-1.0, 0.9).asin() - (out.atan2(-down) - FRAC_PI_2);
            let angle = (needed * ramp(leverage, 0.0, FULL_LEVERAGE)).min(most);
            if angle.is_nan() || angle <= 0.0 {
                return;
            }
            posture.rotate_branch(
                self.rig,
                top,
                Quat::from_axis_angle(way.cross(Vec3::Y).normalize_or(Vec3::X), angle),
            );
            most -= angle;
        }
    }

    /// How far the whole figure must rise to be clear, without what it holds.
    pub fn depth(&self, posture: &Posture) -> f32 {
        let contact = self.deepest(posture, self.rig.plan.order[0], 0.0, |segment| segment.part != BodyPart::Prop);
        contact.map_or(0.0, |contact| contact.depth)
    }

    /// The trunk, and then the limbs.
    pub fn clear(&self, posture: &mut Posture) {
        self.clear_trunk(posture);
        self.clear_limbs(posture);
    }

    /// Rests the trunk on the ground, if it is in it. A big head bends the neck, then the spine, and then tilts the body.
    pub fn clear_trunk(&self, posture: &mut Posture) {
        let (rig, plan) = (self.rig, &*self.rig.plan);
        let is_head = |segment: &Segment| {
            rig.nape().is_some_and(|nape| rig.carries(nape, segment.joint))
                && (matches!(segment.part, BodyPart::Head | BodyPart::Trunk)
                    || !rig.supple_roots.contains(&segment.joint))
                && !rig.arms.iter().any(|arm| rig.carries(arm.bones[0], segment.joint))
        };
        let is_tail_root = |joint| !plan.is_upright && plan.tail.first() == Some(&joint);
        let is_core = |segment: &Segment| {
            (matches!(segment.part, BodyPart::Trunk | BodyPart::Head) || is_tail_root(segment.joint))
                && !is_head(segment)
        };
        let rest_on = |posture: &mut Posture, is_chosen: &dyn Fn(&Segment) -> bool| {
            let contact = self.deepest(posture, plan.order[0], 0.0, is_chosen);
            contact.into_iter().for_each(|contact| posture.translate(rig, Vec3::Y * contact.depth));
        };
        rest_on(posture, &is_core);
        let Some(nape) = rig.nape().filter(|&nape| self.deepest(posture, nape, 0.0, is_head).is_some()) else { return };
        let neck_relief =
            if plan.is_upright || plan.neck.is_empty() { MAX_NECK_RELIEF_RAD } else { MAX_LONG_NECK_RELIEF_RAD };
        let relief =
            ramp((posture.rotation(plan.chest()) * Vec3::Y).y, -INVERTED, 0.0).max(f32::from(!plan.is_upright));
        let spare_head =
            |posture: &mut Posture, top, most: f32| self.turn_clear(posture, top, most * relief, Vec3::ZERO, is_head);
        spare_head(posture, nape, neck_relief);
        if plan.is_upright {
            let waist =
                plan.spine.get(1).filter(|&&waist| !rig.legs.iter().any(|leg| rig.carries(waist, leg.bones[0])));
            waist.into_iter().for_each(|&waist| spare_head(posture, waist, MAX_SPINE_RELIEF_RAD));
            let pelvis = posture.pelvis(rig);
            spare_head(posture, plan.order[0], MAX_TILT_RELIEF_RAD);
            posture.translate(rig, pelvis - posture.pelvis(rig));
        }
        rest_on(posture, &|segment| is_core(segment) || is_head(segment));
    }

    /// Brings the legs, the arms and what they hold, the wings, the tail and the ears out of the ground.
    pub fn clear_limbs(&self, posture: &mut Posture) {
        let rig = self.rig;
        for _ in 0..PASSES {
            let lifts = rig.legs.iter().filter_map(|leg| {
                self.deepest(posture, leg.bones[0], 0.0, |_| true).map(|_| self.clear_leg(posture, leg))
            });
            let Some(lift) = lifts.reduce(f32::max) else { break };
            self.lift_body(posture, lift);
        }
        rig.arms.iter().for_each(|arm| self.clear_arm(posture, arm));
        for wing in rig.wings.iter().filter_map(|wing| wing.bones.first()) {
            self.turn_clear(posture, wing.joint, MAX_LIMB_RELIEF_RAD, self.outward(posture, wing.joint), |_| true);
        }
        let behind = posture.rotation(rig.plan.hips())
            * if rig.plan.is_upright { Vec3::NEG_ONE.with_x(0.0) } else { Vec3::NEG_Z };
        for (at, &joint) in rig.plan.tail.iter().enumerate() {
            // A joint cannot lift the skin that is round it, so the one before it does.
            let next = rig.plan.tail.get(at + 1);
            self.turn_clear(posture, joint, MAX_LIMB_RELIEF_RAD, behind, |own| {
                own.joint == joint || Some(&own.joint) == next
            });
        }
        let is_on_head = |joint| rig.nape().is_some_and(|nape| rig.carries(nape, joint));
        let is_loose = |own: &&Segment| {
            rig.supple_roots.contains(&own.joint) || (own.part == BodyPart::Appendage && !is_on_head(own.joint))
        };
        for &Segment { joint, .. } in rig.segments.iter().filter(is_loose) {
            let outward = self.outward(posture, joint);
            let along = behind * (rig.pelvis.z - rig.points[joint.index()].z).signum() * (1.0 - outward.length());
            self.turn_clear(posture, joint, MAX_LIMB_RELIEF_RAD, outward + along, |_| true);
        }
    }

    /// From the middle of the body toward the side that `joint` is on. It is zero for one on the middle.
    fn outward(&self, posture: &Posture, joint: JointId) -> Vec3 {
        let above = self.rig.plan.parents[joint.index()].unwrap_or(joint);
        let side = (self.rig.points[joint.index()].x / self.rig.girth.max(f32::MIN_POSITIVE) * 4.0).clamp(-1.0, 1.0);
        posture.rotation(above) * Vec3::X * side
    }

    /// The skin of a limb's hand or foot, without what it holds.
    fn end_contact(&self, posture: &Posture, limb: &LimbChain, margin: f32) -> Option<Contact> {
        self.deepest(posture, limb.last(), margin, |segment| segment.part != BodyPart::Prop)
    }

    /// The same for its long bones.
    fn bone_contact(&self, posture: &Posture, limb: &LimbChain) -> Option<Contact> {
        let is_bone = |segment: &Segment| segment.joint != limb.last() && limb.bones.contains(&segment.joint);
        self.deepest(posture, limb.bones[0], 0.0, is_bone)
    }

    fn raise_end(&self, posture: &mut Posture, limb: &LimbChain) {
        for _ in 0..PASSES {
            let Some(contact) = self.end_contact(posture, limb, 0.0) else { return };
            posture.move_end(self.rig, limb, posture.bottom(self.rig, limb) + Vec3::Y * contact.depth);
        }
    }

    /// Returns how far the body must rise, because the leg kneels, or folds no further.
    fn clear_leg(&self, posture: &mut Posture, leg: &LimbChain) -> f32 {
        let top = leg.bones[0];
        let steepness = |posture: &Posture, contact: Contact| {
            ramp((posture.position(top) - contact.point).normalize_or_zero().y, LYING_THIGH, KNEELING_THIGH)
        };
        if !leg.has_hinge() {
            let contact = self.end_contact(posture, leg, 0.0);
            let most = contact.map_or(0.0, |contact| MAX_LIMB_RELIEF_RAD * (1.0 - steepness(posture, contact)));
            self.turn_clear(posture, top, most, Vec3::ZERO, |_| true);
        }
        self.raise_end(posture, leg);
        let mut lift = self.end_contact(posture, leg, 0.0).map_or(0.0, |contact| contact.depth);
        if let Some(contact) = self.bone_contact(posture, leg) {
            let (bearing, lever) = (steepness(posture, contact), contact.point - posture.position(top));
            let raised = lever + Vec3::Y * contact.depth * (1.0 - bearing);
            posture.rotate_branch(self.rig, top, crate::math::arc(lever, raised));
            lift = lift.max(contact.depth * bearing);
        }
        lift
    }

    /// Raises the whole figure, but for the hands and the feet that are on the ground.
    fn lift_body(&self, posture: &mut Posture, lift: f32) {
        let rig = self.rig;
        posture.translate(rig, Vec3::Y * lift);
        for limb in rig.legs.iter().map(|leg| &leg.chain).chain(rig.arms.iter().map(|arm| &arm.chain)) {
            let margin = PLANTED_HEIGHT * limb.length;
            if let Some(contact) =
                self.end_contact(posture, limb, margin + lift).filter(|_| limb.has_hinge() && lift > 0.0)
            {
                let drop = (lift * ramp(-contact.depth - lift, margin, 0.0)).min(-contact.depth).max(0.0);
                posture.move_end(rig, limb, posture.bottom(rig, limb) - Vec3::Y * drop);
            }
        }
    }

    pub fn clear_arm(&self, posture: &mut Posture, arm: &Arm) {
        let (rig, shoulder) = (self.rig, arm.bones[0]);
        if arm.has_hinge() {
            self.raise_end(posture, arm);
            self.swivel_elbow(posture, arm);
        }
        let is_prop = |segment: &Segment| segment.part == BodyPart::Prop;
        let outward = self.outward(posture, shoulder);
        let lying = ramp((posture.rotation(rig.plan.chest()) * Vec3::Y).y, 0.8, 0.4);
        let relief = MAX_WRIST_RELIEF_RAD * if arm.prop == Prop::Shield { lying } else { 1.0 };
        arm.end.into_iter().for_each(|hand| self.turn_clear(posture, hand, relief, outward, is_prop));
        // A standing figure lifts its shield instead, and a staff has two ends, so turning it may not be enough.
        if let Some(contact) = self.deepest(posture, arm.last(), 0.0, is_prop).filter(|_| arm.has_hinge()) {
            posture.move_end(rig, arm, posture.bottom(rig, arm) + Vec3::Y * contact.depth);
        }
        // An upper arm that the figure lies on cannot be helped.
        self.turn_clear(posture, shoulder, MAX_LIMB_RELIEF_RAD, outward, |segment| {
            rig.carries(arm.last_bone(), segment.joint)
        });
    }

    /// Swings an elbow up and outward, about the line from the shoulder to the wrist.
    fn swivel_elbow(&self, posture: &mut Posture, arm: &LimbChain) {
        let (rig, shoulder) = (self.rig, arm.bones[0]);
        for _ in 0..PASSES {
            let Some(contact) = self.bone_contact(posture, arm) else { return };
            let top = posture.position(shoulder);
            let axis = (posture.bottom(rig, arm) - top).normalize_or(Vec3::Y);
            let way = axis.cross(posture.position(arm.bones[1]) - top);
            let outward = (top - posture.position(rig.plan.chest())).with_y(0.0).normalize_or_zero();
            // Only skin near the elbow rises with it.
            let gain = ramp(contact.point.distance(top) / arm.length, 0.15, 0.4);
            let angle = (contact.depth / way.length().max(f32::EPSILON)).min(MAX_SWIVEL_RAD) * gain;
            let hand = posture.rotation(arm.last());
            posture.rotate_branch(
                rig,
                shoulder,
                Quat::from_axis_angle(axis, angle * way.normalize_or_zero().dot(Vec3::Y + outward).clamp(-1.0, 1.0)),
            );
            arm.end.into_iter().for_each(|end| posture.orient(rig, end, hand));
        }
    }
}
