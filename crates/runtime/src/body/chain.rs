//! A limb's long bones in the reference pose, in figure space, and the rotations that bring its end to a place.

use glam::{Quat, Vec3};

use super::plan::Limb;
use crate::ik::{MAX_FLEXION_RAD, TwoBones};
use crate::math::frame;
use crate::skeleton::JointId;

/// How a limb's second hinge takes part in folding it: a hind leg's hock, or a foreleg's wrist.
#[derive(Debug, Clone, Copy)]
pub struct Hock {
    /// 1 if it folds as readily as the first hinge, and 0 if it is locked.
    pub share: f32,
    /// Radians of flexion beyond that.
    pub curl: f32,
}

impl Hock {
    pub const FREE: Self = Self { share: 1.0, curl: 0.0 };
    pub const LOCKED: Self = Self { share: 0.0, curl: 0.0 };
}

#[derive(Debug, Clone)]
pub struct LimbChain {
    pub bones: Vec<JointId>,
    pub end: Option<JointId>,
    /// 1 on the left, and −1 on the right.
    pub side: f32,
    /// The start of each bone, and then the ankle or the wrist, or with none the end of the skin.
    pub points: Vec<Vec3>,
    /// The axis that the bone after each flexes about. A limb of one bone has the axis that a knee or an elbow would.
    pub hinges: Vec<Vec3>,
    /// How far each hinge is flexed already, in radians.
    pub flexions: Vec<f32>,
    /// Along its bones.
    pub length: f32,
    /// The furthest that its bottom can be from its top.
    pub reach: f32,
}

impl LimbChain {
    pub(super) fn new(limb: &Limb, points: Vec<Vec3>, hinges: Vec<Vec3>) -> Self {
        let flexion = |(three, &hinge): (&[Vec3], &Vec3)| {
            TwoBones { upper: three[1] - three[0], lower: three[2] - three[1], hinge }.flexion()
        };
        let flexions: Vec<f32> = points.windows(3).zip(&hinges).map(flexion).collect();
        let length = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let (bones, end, side) = (limb.bones.clone(), limb.end, limb.side.sign());
        let mut chain = Self { bones, end, side, points, hinges, flexions, length, reach: 0.0 };
        let straightening = |hinge: usize| -chain.flexions.get(hinge).map_or(0.0, |flexion| flexion.max(0.0));
        chain.reach = chain.span(&chain.bent(straightening(0), straightening(1))).length();
        chain
    }

    pub fn top(&self) -> Vec3 {
        self.points[0]
    }

    pub fn bottom(&self) -> Vec3 {
        self.points[self.bones.len()]
    }

    /// Its hand or foot, or else its last bone.
    pub fn last(&self) -> JointId {
        self.end.unwrap_or(self.last_bone())
    }

    pub fn last_bone(&self) -> JointId {
        self.bones[self.bones.len() - 1]
    }

    /// Whether it has a knee or an elbow.
    pub fn has_hinge(&self) -> bool {
        self.bones.len() > 1
    }

    pub fn bone(&self, at: usize) -> Vec3 {
        self.points[at + 1] - self.points[at]
    }

    /// Each bone's rotation against the first, with the hinges flexed by so many radians more than they were modelled.
    pub(crate) fn bent(&self, first: f32, second: f32) -> [Quat; 3] {
        let turn = |at: usize, angle: f32| {
            self.hinges.get(at).map_or(Quat::IDENTITY, |&axis| Quat::from_axis_angle(axis, angle))
        };
        let knee = turn(0, first);
        [Quat::IDENTITY, knee, knee * turn(1, second)]
    }

    fn span(&self, rotations: &[Quat; 3]) -> Vec3 {
        (0..self.bones.len()).map(|at| rotations[at] * self.bone(at)).sum()
    }

    /// The vector from top to bottom with the first hinge flexed by so many radians from straight.
    pub fn flexed(&self, flexion: f32) -> Vec3 {
        self.span(&self.bent(flexion - self.flexions.first().unwrap_or(&flexion), 0.0))
    }

    /// Radians by which the second hinge flexes, as the limb's bottom comes to `distance` from its top.
    fn hock_bend(&self, distance: f32, hock: Hock) -> f32 {
        let Some(&flexion) = self.flexions.get(1) else { return 0.0 };
        let modelled = self.top().distance(self.bottom());
        let own = if distance > modelled {
            -flexion.max(0.0) * ((distance - modelled) / (self.reach - modelled).max(f32::MIN_POSITIVE)).min(1.0)
        } else {
            // A zigzag of equal bones is about as long as the cosine of half its flexion.
            let zigzag = |span: f32| 2.0 * (span / self.length).min(1.0).acos();
            (zigzag(distance) - zigzag(modelled)) * hock.share
        };
        (own + hock.curl).min(MAX_FLEXION_RAD - flexion)
    }

    /// Each bone's rotation from the reference pose, so that the bottom is at `span` from the top or as near as it can
    /// be, and the first hinge lies as nearly along `hinge` as it can.
    pub fn solve(&self, span: Vec3, hinge: Vec3, hock: Hock) -> [Quat; 3] {
        let mut rotations = self.bent(0.0, self.hock_bend(span.length(), hock));
        if let Some(&modelled) = self.flexions.first() {
            // All below the first hinge acts as one bone, which a hock turns aside from the shin.
            let (upper, hinge) = (self.bone(0), self.hinges[0]);
            let limb = TwoBones { upper, lower: self.span(&rotations) - upper, hinge };
            let aside = limb.flexion() - modelled;
            let bend = limb.bend(span.length(), aside.max(0.0)..=MAX_FLEXION_RAD + aside);
            rotations = [Quat::IDENTITY, bend, bend * rotations[2]];
        }
        let aim = frame(span, hinge) * frame(self.span(&rotations), self.hinges[0]).conjugate();
        rotations.map(|rotation| aim * rotation)
    }
}
