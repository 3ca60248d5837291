//! A figure as a thing to pose, the same whatever its file's axes, units, tree and rest pose: the one set of its measurements.
//!
//! Vectors are in [figure space](super::survey), and lengths are metres.

use std::ops::Deref;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::anatomy::Anatomy;
use super::arm::Arm;
use super::chain::LimbChain;
use super::leg::Leg;
use super::plan::{BodyPart, BodyPlan, Limb};
use super::sole::Sole;
use super::survey::{Feature, Kind, Segment, Survey};
use super::wing::Wing;
use crate::math::geometry::ramp;
use crate::math::{Bounds, EARTH_GRAVITY, Placement, rotation_of, safe_inverse};
use crate::skeleton::{JointId, Skeleton};

/// A sole is the skin within this share of its leg's height of the leg's lowest point.
const SOLE_HEIGHT: f32 = 0.1;
/// A standing leg is this near to its full reach.
const STANDING_REACH: f32 = 0.994;
/// A sprawling animal's belly is at least this share of its legs' length off the ground.
const BELLY_CLEARANCE: f32 = 0.12;
/// A scale is even if its largest axis is within this multiple of its smallest.
const MAX_EVEN_SCALE: f32 = 1.02;
// A head's least side is these shares of the figure's size if it is life-like, and if it is a cartoon's.
const LIFELIKE_HEAD: f32 = 0.2;
const CARTOON_HEAD: f32 = 0.36;
/// A stubby figure has less lightness than the first, or more head than the second.
const STUBBY_LIGHTNESS: f32 = 0.55;
const STUBBY_HEAD_EXCESS: f32 = 0.6;
/// With no legs, a figure moves as if it had legs of this share of its size.
const LEGLESS_LEG: f32 = 0.25;
/// Short legs read better at the tempo of longer ones: legs of this share of the figure's height.
const CARTOON_LEGS: f32 = 0.45;
/// The time unit of a person with legs 0.9 m long, and the least that any figure has.
const PERSON_TIME_UNIT_S: f32 = 0.3;
const MIN_TIME_UNIT_S: f32 = 0.19;

/// What a figure's legs make of it, which decides how it steps and falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BodyType {
    Person,
    /// A bird or a dinosaur.
    LevelBiped,
    Quadruped,
    ManyLegged,
    /// It undulates, hovers or hops.
    Legless,
}

/// A sphere or an ellipsoid that rides on a joint.
#[derive(Debug, Clone, Copy)]
pub struct Volume {
    pub joint: JointId,
    pub centre: Vec3,
    pub radii: Vec3,
}

#[derive(Debug)]
pub struct Rig {
    pub skeleton: Arc<Skeleton>,
    anatomy: Anatomy,
    pub body_type: BodyType,
    /// In the plan's order.
    pub legs: Vec<Leg>,
    pub arms: Vec<Arm>,
    pub(crate) wings: Vec<Wing>,
    /// Around its skin, without props.
    pub bounds: Bounds,
    /// Of the pelvis when it stands.
    pub hip_height: f32,
    /// The mean height of its straight legs.
    pub leg_length: f32,
    /// From the hindmost legs' tops to the foremost, along Z.
    pub wheelbase: f32,
    /// Between the tops of its arms, or else of its forelegs, or else the top of its chest.
    pub shoulders: Vec3,
    /// About how high its hips are when it lies on the ground.
    pub girth: f32,
    /// From 0 for a life-like head to 1 for a cartoon's.
    pub head_excess: f32,
    /// √(g·leg) in m/s, and √(leg / g) in seconds. Bodies of any size move alike in these units.
    pub speed_unit: f32,
    pub time_unit: f32,
    /// The pieces of an upright figure's trunk and head, which its hands keep out of.
    pub(crate) obstacles: Vec<Volume>,
    /// Whether a node above its hips scales it more along one axis than along another.
    pub(super) is_stretched: bool,
    /// Around each segment.
    pub(super) spheres: Vec<Volume>,
    /// Each twist bone, after the long bone that it lies along.
    pub(super) twists: Vec<(JointId, JointId)>,
    /// For each node, in the reference pose: its rotation, and the inverse of its transform, in model space.
    pub(super) references: Vec<(Quat, Affine3A)>,
}

impl Deref for Rig {
    type Target = Anatomy;

    fn deref(&self) -> &Anatomy {
        &self.anatomy
    }
}

fn bounds_of<'a>(segments: impl Iterator<Item = &'a Segment>) -> Bounds {
    segments.flat_map(|segment| &segment.hull).map(|point| point.position).collect()
}

impl Rig {
    pub fn new(skeleton: Arc<Skeleton>, plan: Arc<BodyPlan>, survey: Survey) -> Self {
        let anatomy = Anatomy::new(plan, survey);
        let Anatomy { plan, survey, .. } = &anatomy;
        let sphere = |segment: &Segment| {
            let centre = bounds_of([segment].into_iter()).centre();
            let radius = segment.hull.iter().map(|point| point.position.distance(centre)).fold(0.0, f32::max);
            // Fingers may stretch beyond where they were modelled.
            let room = if segment.hull.iter().all(|point| point.owner == segment.joint) { 1.0 } else { 2.0 };
            Volume { joint: segment.joint, centre, radii: Vec3::splat(radius * room) }
        };
        let long_bones = plan.nearest_above(|node| plan.limbs().any(|limb| limb.joints().any(|joint| joint == node)));
        let along = |&twist: &JointId| Some((long_bones[twist.index()].filter(|&bone| bone != twist)?, twist));
        let reference = |matrix: &Affine3A| (rotation_of(matrix), safe_inverse(matrix));
        let scale = plan.reference_model[plan.hips()].matrix3;
        let scale = Vec3::new(scale.x_axis.length(), scale.y_axis.length(), scale.z_axis.length());
        let mut rig = Self {
            is_stretched: scale.max_element() > MAX_EVEN_SCALE * scale.min_element(),
            bounds: bounds_of(survey.segments.iter().filter(|segment| segment.part != BodyPart::Prop)),
            references: plan.reference_model.matrices().iter().map(reference).collect(),
            spheres: survey.segments.iter().map(sphere).collect(),
            twists: survey.twist_bones.iter().filter_map(along).collect(),
            body_type: BodyType::Legless,
            legs: Vec::new(),
            arms: Vec::new(),
            wings: Vec::new(),
            obstacles: Vec::new(),
            shoulders: Vec3::ZERO,
            hip_height: 0.0,
            leg_length: 0.0,
            wheelbase: 0.0,
            girth: 0.0,
            head_excess: 0.0,
            speed_unit: 0.0,
            time_unit: 0.0,
            skeleton,
            anatomy,
        };
        rig.measure_limbs();
        rig.measure_trunk();
        rig
    }

    fn measure_limbs(&mut self) {
        let plan = self.plan.clone();
        let chains: Vec<_> = plan.legs.iter().map(|leg| self.chain(leg, true)).collect();
        let leg = |at: usize| Leg::new(&plan, &chains, at, Sole::new(self, &plan.legs[at], &chains[at]));
        self.legs = (0..chains.len()).map(leg).collect();
        let arms = plan.arms.iter().zip(&self.held);
        self.arms = arms.map(|(limb, &held)| Arm::new(self, limb, self.chain(limb, false), held)).collect();
        self.wings = plan.wings.iter().map(|limb| Wing::new(self, limb)).collect();
        let has_no_use_for_legs = matches!(self.kind, Kind::Swimmer | Kind::Legless) || self.has(Feature::Hovering);
        self.body_type = match self.legs.len() {
            count if count < 2 || has_no_use_for_legs => BodyType::Legless,
            2 if plan.is_upright => BodyType::Person,
            2 => BodyType::LevelBiped,
            3 | 4 => BodyType::Quadruped,
            _ => BodyType::ManyLegged,
        };
    }

    fn measure_trunk(&mut self) {
        let (plan, feet) = (self.plan.clone(), self.feet());
        let leg_length = match feet.len() {
            0 => LEGLESS_LEG * self.size(),
            count => feet.iter().map(|leg| leg.height).sum::<f32>() / count as f32,
        };
        let highest = |leg: &Leg| {
            let aside = (leg.stance - leg.top()).with_y(0.0).length_squared();
            let rise = ((STANDING_REACH * leg.extension).powi(2) - aside).max(0.0).sqrt();
            leg.sole.ankle(0.0).y + rise - (leg.top().y - self.pelvis.y)
        };
        // A spider or a lizard is often modelled lying on its belly.
        let belly =
            bounds_of(self.segments.iter().filter(|segment| matches!(segment.part, BodyPart::Trunk | BodyPart::Head)))
                .min
                .y;
        let is_sprawling = feet.iter().any(|leg| leg.is_sprawling);
        let lift = if is_sprawling { (BELLY_CLEARANCE * leg_length - belly).max(0.0) } else { 0.0 };
        let hip_height = feet.iter().filter(|leg| leg.pair == 0).map(highest).fold(self.pelvis.y + lift, f32::min);
        let wheelbase = feet.iter().filter(|leg| leg.is_fore).map(|leg| (leg.top().z - self.pelvis.z) / 2.0).sum();
        let arm_tops = self.arms.iter().take(2).map(|arm| arm.top());
        let fore_tops = self.legs.iter().filter(|leg| leg.is_fore && self.arms.is_empty()).map(|leg| leg.top());
        let tops: Vec<_> = arm_tops.chain(fore_tops).collect();
        self.shoulders = match tops.len() {
            0 => self.points[self.nape().unwrap_or(plan.chest()).index()],
            count => tops.iter().sum::<Vec3>().with_x(0.0) / count as f32,
        };
        let trunk = bounds_of(self.segments.iter().filter(|segment| segment.part == BodyPart::Trunk));
        self.girth = if trunk.is_empty() { 0.0 } else { trunk.extent().min_element() / 2.0 };
        let skull = bounds_of(self.segments.iter().filter(|segment| segment.part == BodyPart::Head));
        let head = if skull.is_empty() { 0.0 } else { skull.extent().min_element() / self.size() };
        self.head_excess = ramp(head, LIFELIKE_HEAD, CARTOON_HEAD);
        (self.leg_length, self.hip_height, self.wheelbase) = (leg_length, hip_height, wheelbase);
        let apparent_leg = leg_length.max((leg_length * CARTOON_LEGS * self.bounds.max.y).sqrt());
        self.speed_unit = (EARTH_GRAVITY * leg_length).sqrt();
        self.time_unit = (apparent_leg / EARTH_GRAVITY).sqrt().max(MIN_TIME_UNIT_S);
        let is_helmet = |segment: &Segment| segment.part == BodyPart::Prop && Some(segment.joint) == plan.head;
        let is_obstacle = |segment: &&Segment| {
            plan.is_upright && (matches!(segment.part, BodyPart::Trunk | BodyPart::Head) || is_helmet(segment))
        };
        self.obstacles = self.segments.iter().filter(is_obstacle).filter_map(ellipsoid).collect();
    }

    fn chain(&self, limb: &Limb, is_leg: bool) -> LimbChain {
        let (top, last) = (self.points[limb.bones[0].index()], self.points[limb.last().index()]);
        let skin = || self.hull(limb.last()).iter().map(|point| point.position);
        let lowest = skin().map(|point| point.y).fold(f32::MAX, f32::min);
        let sole: Bounds = skin().filter(|point| point.y < lowest + SOLE_HEIGHT * (top.y - lowest)).collect();
        let tip = match is_leg && !sole.is_empty() {
            // A shin with no foot joint ends above its heel, and not at the middle of a long boot.
            true if self.plan.is_upright => last.clamp(sole.min, sole.max).midpoint(sole.centre()).with_y(lowest),
            true => sole.centre().with_y(lowest),
            false => self.point(limb.tip),
        };
        let bottom = limb.end.map_or(tip, |end| self.points[end.index()]);
        let points: Vec<_> = limb.bones.iter().map(|bone| self.points[bone.index()]).chain([bottom]).collect();
        let mut hinges: Vec<_> = limb.hinges.iter().map(|&hinge| self.direction(hinge)).collect();
        let toward = if is_leg { Vec3::NEG_Z } else { Vec3::Z + Vec3::Y * (tip - top).normalize_or_zero().z.max(0.0) };
        hinges.extend(hinges.is_empty().then(|| (points[1] - top).cross(toward).normalize_or(Vec3::X)));
        LimbChain::new(limb, points, hinges)
    }

    /// The legs that bear its weight: all of them, or none.
    pub fn feet(&self) -> &[Leg] {
        if self.body_type == BodyType::Legless { &[] } else { &self.legs }
    }

    pub fn is_person(&self) -> bool {
        self.body_type == BodyType::Person
    }

    /// The figure's longest side.
    pub fn size(&self) -> f32 {
        self.bounds.size()
    }

    /// From 1 down: the share of a lean that it can afford. A top-heavy figure leans less.
    pub fn lightness(&self) -> f32 {
        (2.0 * self.leg_length / self.bounds.max.y).min(1.0 - self.head_excess * f32::from(self.is_person()) / 2.0)
    }

    /// Whether it has a cartoon's big head on short legs.
    pub fn is_stubby(&self) -> bool {
        self.lightness() < STUBBY_LIGHTNESS || self.head_excess > STUBBY_HEAD_EXCESS
    }

    /// How many of a person's seconds pass in each of its own. A larger body takes longer over everything.
    pub fn quickness(&self) -> f32 {
        PERSON_TIME_UNIT_S / self.time_unit
    }

    /// Where it stands at rest, in its model space scaled to metres.
    pub fn home_placement(&self) -> Placement {
        Placement { position: self.home, rotation: Quat::from_rotation_y(self.heading()) }
    }

    /// Radians about Y from +Z to where it faces in its model space.
    pub fn heading(&self) -> f32 {
        crate::math::geometry::heading_of(self.plan.facing * Vec3::Z)
    }
}

/// The ellipsoid through a segment's hull, on the mean. A boxy piece gets one that is larger than its box.
fn ellipsoid(segment: &Segment) -> Option<Volume> {
    let bounds = bounds_of([segment].into_iter());
    let (centre, half) = (bounds.centre(), bounds.extent() / 2.0);
    let scale = segment.hull.iter().map(|point| ((point.position - centre) / half).length()).sum::<f32>();
    let radii = half * scale / segment.hull.len() as f32;
    (radii.is_finite() && radii.min_element() > 0.0).then_some(Volume { joint: segment.joint, centre, radii })
}
