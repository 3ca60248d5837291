//! A figure as a thing to pose, the same whatever its file's axes, units, tree and rest pose.
//!
//! Figure space is in metres. The figure stands in its reference pose with +X to its left, +Y up and +Z ahead, and the
//! origin is on the floor below its hips.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::dimensions::{BARE_RADIUS, Dimensions};
use super::find::prop_meshes;
use super::hull::{HullPoint, hulls};
use super::limb_ik::LimbChain;
use super::names::{Label, Term};
use super::plan::{BodyPlan, Limb};
use crate::math::{Bounds, rotation_of, safe_inverse};
use crate::settings::BodyPart;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

/// A sole is the skin within this share of its leg's height of the leg's lowest point.
const SOLE_HEIGHT: f32 = 0.1;
/// A shin has the heel if its skin is within the first share of the leg's height of the floor. That goes up the second
/// share of the shin.
const HEEL_HEIGHT: f32 = 0.02;
const HEEL_SHARE: f32 = 0.3;

/// A piece of skin that moves as one.
#[derive(Debug, Clone)]
pub(crate) struct Segment {
    pub joint: JointId,
    pub part: BodyPart,
    /// In figure space.
    pub hull: Vec<HullPoint>,
}

#[derive(Debug)]
pub(crate) struct Rig {
    pub skeleton: Arc<Skeleton>,
    pub plan: Arc<BodyPlan>,
    /// Model units in a metre.
    pub metre: f32,
    /// Where figure space's origin is at rest, in model space scaled to metres.
    pub home: Vec3,
    /// For each node, where it turns.
    pub points: Vec<Vec3>,
    /// Between the hindmost legs' tops, or else the hips' joint.
    pub pelvis: Vec3,
    /// In the plan's order.
    pub legs: Vec<LimbChain>,
    pub arms: Vec<LimbChain>,
    pub wings: Vec<LimbChain>,
    pub segments: Vec<Segment>,
    /// Each twist bone, after the long bone that it lies along.
    pub(super) twists: Vec<(JointId, JointId)>,
    /// Around its skin, without props.
    pub bounds: Bounds,
    /// From the reference pose's model space.
    pub(super) to_figure: Affine3A,
    /// For each node, in the reference pose: its rotation, and the inverse of its transform, in model space.
    pub(super) references: Vec<(Quat, Affine3A)>,
}

/// The pieces of skin, in the reference pose's model space.
fn segments(skeleton: &Skeleton, parts: &[Part], plan: &BodyPlan, dimensions: &Dimensions) -> Vec<Segment> {
    let mut is_own = vec![false; skeleton.len()];
    let joints = plan.spine.iter().chain(&plan.neck).chain(&plan.head).chain(&plan.tail).copied();
    joints
        .chain(plan.limbs().flat_map(Limb::joints))
        .chain([plan.order[0]])
        .for_each(|joint| is_own[joint.index()] = true);
    let starts = |node: JointId| {
        let is_new = plan.parents[node.index()].is_some_and(|above| plan.part(above) != plan.part(node));
        is_own[node.index()] || (is_new && matches!(plan.part(node), BodyPart::Appendage | BodyPart::Prop))
    };
    // Each piece has a second place, for what it holds or wears.
    let (tops, is_prop) = (plan.nearest_above(starts), prop_meshes(skeleton, parts));
    let piece = |part: usize, joint: JointId| {
        let is_flesh = is_prop[part] || plan.part(joint) != BodyPart::Helper;
        Some(2 * tops[joint.index()].filter(|_| is_flesh)?.index() + usize::from(is_prop[part]))
    };
    let mut found = hulls((skeleton, parts, &plan.reference), (2 * skeleton.len(), piece), dimensions.figure.size());
    for &owner in plan
        .order
        .iter()
        .filter(|&&joint| dimensions.is_bare && (plan.part(joint) != BodyPart::Helper || is_own[joint.index()]))
    {
        let radius = skeleton[owner].radius.unwrap_or(BARE_RADIUS * skeleton.bounds().size());
        let mut centres = vec![plan.reference_model.position(owner)];
        // A heel, level with the toes.
        centres.extend(
            plan.legs
                .iter()
                .filter(|leg| leg.end == Some(owner))
                .map(|leg| centres[0].with_y(centres[0].y.min(leg.tip.y)))
                .collect::<Vec<_>>(),
        );
        let around = centres.into_iter().flat_map(|centre| {
            Vec3::AXES.into_iter().flat_map(move |axis| [centre + axis * radius, centre - axis * radius])
        });
        found[2 * tops[owner.index()].unwrap_or(owner).index()]
            .extend(around.map(|position| HullPoint { position, owner }));
    }
    let segment = |(at, hull): (usize, Vec<HullPoint>)| {
        let joint = JointId::new(at / 2);
        (!hull.is_empty()).then(|| Segment {
            joint,
            part: if at % 2 == 1 { BodyPart::Prop } else { plan.part(joint) },
            hull,
        })
    };
    found.into_iter().enumerate().filter_map(segment).collect()
}

impl Rig {
    pub fn new(skeleton: Arc<Skeleton>, parts: &[Part], plan: Arc<BodyPlan>, dimensions: &Dimensions) -> Self {
        let (mut segments, metre) = (segments(&skeleton, parts, &plan, dimensions), dimensions.metre);
        let tops: Vec<_> = plan.legs.iter().rev().take(2).map(|leg| plan.pivots[leg.bones[0].index()]).collect();
        let pelvis = if tops.is_empty() {
            plan.pivots[plan.hips().index()]
        } else {
            tops.iter().sum::<Vec3>() / tops.len() as f32
        };
        let lowest = |is_chosen: &dyn Fn(BodyPart) -> bool| {
            segments
                .iter()
                .filter(|segment| is_chosen(segment.part))
                .flat_map(|segment| &segment.hull)
                .map(|point| point.position.y)
                .reduce(f32::min)
        };
        let floor =
            lowest(&|part| part == BodyPart::Leg).or(lowest(&|part| part != BodyPart::Prop)).unwrap_or(pelvis.y);
        let to_figure =
            Affine3A::from_scale_rotation_translation(Vec3::splat(metre), plan.facing, pelvis.with_y(floor)).inverse();
        segments
            .iter_mut()
            .flat_map(|segment| &mut segment.hull)
            .for_each(|point| point.position = to_figure.transform_point3(point.position));
        let flesh = segments.iter().filter(|segment| segment.part != BodyPart::Prop).flat_map(|segment| &segment.hull);
        let at_rest = skeleton.rest_model()[plan.hips()]
            .transform_point3(safe_inverse(&plan.reference_model[plan.hips()]).transform_point3(pelvis));
        let mut rig = Self {
            home: at_rest.with_y(dimensions.origin().y) / metre,
            points: plan.pivots.iter().map(|&pivot| to_figure.transform_point3(pivot)).collect(),
            pelvis: to_figure.transform_point3(pelvis),
            bounds: flesh.map(|point| point.position).collect(),
            references: plan
                .reference_model
                .matrices()
                .iter()
                .map(|matrix| (rotation_of(matrix), safe_inverse(matrix)))
                .collect(),
            twists: Vec::new(),
            legs: Vec::new(),
            arms: Vec::new(),
            wings: Vec::new(),
            skeleton,
            plan: plan.clone(),
            metre,
            segments,
            to_figure,
        };
        plan.legs.iter().for_each(|leg| rig.give_heel_to_foot(leg));
        rig.legs = plan.legs.iter().map(|leg| rig.chain(leg, true)).collect();
        [rig.arms, rig.wings] =
            [&plan.arms, &plan.wings].map(|limbs| limbs.iter().map(|limb| rig.chain(limb, false)).collect());
        let long_bones = plan.nearest_above(|node| plan.limbs().any(|limb| limb.joints().any(|joint| joint == node)));
        let is_twist = |node: JointId| {
            matches!(plan.part(node), BodyPart::Arm | BodyPart::Leg)
                && Label::of(&rig.skeleton[node].name).is(Term::Twist)
        };
        rig.twists = rig
            .skeleton
            .joints()
            .filter(|&node| is_twist(node))
            .filter_map(|node| Some((long_bones[node.index()].filter(|&bone| bone != node)?, node)))
            .collect();
        rig
    }

    /// A shin that is weighted down to the floor has the heel. That counts as the foot's, though the shin still carries it.
    fn give_heel_to_foot(&mut self, leg: &Limb) {
        let segment =
            |joint| self.segments.iter().position(|own| Some(own.joint) == joint && own.part == BodyPart::Leg);
        let (shin, top) = (leg.bones[leg.bones.len() - 1], self.points[leg.bones[0].index()]);
        let Some((own, foot)) = segment(Some(shin)).zip(segment(leg.end)) else { return };
        let (knee, ankle) = (self.points[shin.index()], self.points[leg.last().index()]);
        if self.segments[own].hull.iter().any(|point| point.position.y < HEEL_HEIGHT * top.y) {
            let is_low = |point: &mut HullPoint| point.position.y < ankle.lerp(knee, HEEL_SHARE).y;
            let heel: Vec<_> = self.segments[own].hull.extract_if(.., is_low).collect();
            self.segments[foot].hull.extend(heel);
        }
    }

    fn chain(&self, limb: &Limb, is_leg: bool) -> LimbChain {
        let (top, skin) =
            (self.points[limb.bones[0].index()], || self.hull(limb.last()).iter().map(|point| point.position));
        let lowest = skin().map(|point| point.y).fold(f32::MAX, f32::min);
        let sole: Bounds = skin().filter(|point| point.y < lowest + SOLE_HEIGHT * (top.y - lowest)).collect();
        let tip = if is_leg && !sole.is_empty() { sole.centre().with_y(lowest) } else { self.point(limb.tip) };
        // A shin with no foot joint ends above its heel, and not at the middle of a long boot.
        let last = self.points[limb.last().index()];
        let tip = if is_leg && self.plan.is_upright && !sole.is_empty() {
            last.clamp(sole.min, sole.max).midpoint(tip).with_y(lowest)
        } else {
            tip
        };
        let points: Vec<_> = limb
            .bones
            .iter()
            .map(|bone| self.points[bone.index()])
            .chain([limb.end.map_or(tip, |end| self.points[end.index()])])
            .collect();
        let mut hinges: Vec<_> = limb.hinges.iter().map(|&hinge| self.direction(hinge)).collect();
        let toward = if is_leg { Vec3::NEG_Z } else { Vec3::Z + Vec3::Y * (tip - top).normalize_or_zero().z.max(0.0) };
        hinges.extend(hinges.is_empty().then(|| (points[1] - top).cross(toward).normalize_or(Vec3::X)));
        LimbChain::new(limb.bones.clone(), limb.end, points, hinges)
    }

    /// A point, and a direction, of the plan in figure space.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.to_figure.transform_point3(point)
    }

    /// The other way: from figure space to the reference pose's model space.
    pub fn model_point(&self, point: Vec3) -> Vec3 {
        self.to_figure.inverse().transform_point3(point)
    }

    pub fn direction(&self, direction: Vec3) -> Vec3 {
        self.plan.facing.conjugate() * direction
    }

    /// Of the segment that starts at `joint`, without what it holds.
    pub fn hull(&self, joint: JointId) -> &[HullPoint] {
        self.segments
            .iter()
            .find(|segment| segment.joint == joint && segment.part != BodyPart::Prop)
            .map_or(&[], |segment| &segment.hull)
    }

    /// Whether its hand holds a prop, such as a sword.
    pub fn is_holding(&self, arm: &LimbChain) -> bool {
        let mut props = self.segments.iter().filter(|segment| segment.part == BodyPart::Prop);
        props.any(|prop| self.plan.ancestry(prop.joint).any(|above| above == arm.last()))
    }

    pub fn has_twists(&self, limb: &LimbChain) -> bool {
        self.twists.iter().any(|twist| limb.bones.contains(&twist.0))
    }

    /// The figure's longest side.
    pub fn size(&self) -> f32 {
        self.bounds.size()
    }

    /// Radians about Y from +Z to where it faces in its model space.
    pub fn heading(&self) -> f32 {
        let forward = self.plan.facing * Vec3::Z;
        forward.x.atan2(forward.z)
    }
}
