//! Arms and legs by formula, for motion that is made and not dragged: the hinges set how far the end is, and the top
//! joint aims. Like any authored motion, it is not bound by the limits.

use glam::{Mat3, Quat, Vec3};

use crate::skeleton::JointId;

/// No hinge folds further from straight, in radians.
const MAX_FLEXION: f32 = 2.65;
/// Each halves the error of the bend.
const BISECTIONS: usize = 20;

/// A limb's long bones in the reference pose, in figure space.
#[derive(Debug, Clone)]
pub(crate) struct LimbChain {
    pub bones: Vec<JointId>,
    pub end: Option<JointId>,
    /// The start of each bone, and then the ankle or the wrist, or with none the end of the skin.
    pub points: Vec<Vec3>,
    /// The axis that the bone after each flexes about. A limb of one bone has the axis that a knee or an elbow would.
    pub hinges: Vec<Vec3>,
    /// How far each is flexed already, in radians.
    pub flexions: Vec<f32>,
    /// Along its bones.
    pub length: f32,
}

/// The rotation that takes X to `along` and Y as near `across` as that allows.
pub(crate) fn frame(along: Vec3, across: Vec3) -> Quat {
    let x = along.normalize_or(Vec3::NEG_Y);
    let y = across.reject_from_normalized(x).try_normalize().unwrap_or(x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

impl LimbChain {
    pub(super) fn new(bones: Vec<JointId>, end: Option<JointId>, points: Vec<Vec3>, hinges: Vec<Vec3>) -> Self {
        let flexion = |(three, &axis): (&[Vec3], &Vec3)| {
            let (upper, lower) = (
                (three[1] - three[0]).reject_from_normalized(axis),
                (three[2] - three[1]).reject_from_normalized(axis),
            );
            upper.cross(lower).dot(axis).atan2(upper.dot(lower))
        };
        let (flexions, length) = (
            points.windows(3).zip(&hinges).map(flexion).collect(),
            points.windows(2).map(|pair| pair[0].distance(pair[1])).sum(),
        );
        Self { bones, end, points, hinges, flexions, length }
    }

    pub fn top(&self) -> Vec3 {
        self.points[0]
    }

    pub fn bottom(&self) -> Vec3 {
        self.points[self.bones.len()]
    }

    pub fn last(&self) -> JointId {
        self.end.unwrap_or(self.bones[self.bones.len() - 1])
    }

    pub fn bone(&self, at: usize) -> Vec3 {
        self.points[at + 1] - self.points[at]
    }

    /// Each bone's rotation against the first, and the vector from top to bottom. `bend` is radians from the reference
    /// pose, in which all hinges straighten together. A second hinge takes `share` of any folding, and `extra` more.
    fn shape(&self, bend: f32, [share, extra]: [f32; 2]) -> ([Quat; 3], Vec3) {
        let (mut rotations, mut span, most) =
            ([Quat::IDENTITY; 3], self.bone(0), self.flexions.iter().fold(f32::MIN_POSITIVE, |a, &b| a.max(b)));
        for (at, (&axis, &flexion)) in self.hinges.iter().zip(&self.flexions).enumerate() {
            let own = if bend < 0.0 {
                bend * flexion.max(0.0) / most
            } else {
                (bend - flexion.min(0.0) * (4.0 * bend).min(1.0)) * [1.0, share][at]
            };
            rotations[at + 1] =
                rotations[at] * Quat::from_axis_angle(axis, (own + [0.0, extra][at]).min(MAX_FLEXION - flexion));
            span += rotations[at + 1] * self.bone(at + 1);
        }
        (rotations, span)
    }

    /// The vector from top to bottom with the first hinge flexed by so many radians from straight.
    pub fn flexed(&self, flexion: f32) -> Vec3 {
        self.shape(flexion - self.flexions.first().unwrap_or(&flexion), [0.0; 2]).1
    }

    /// The furthest that its bottom can be from its top.
    pub fn reach(&self) -> f32 {
        self.shape(-self.flexions.iter().fold(0.0, |a: f32, &b| a.max(b)), [0.0; 2]).1.length()
    }

    /// The nearest that it can be. `second` is as for [`shape`](Self::shape).
    pub fn folded(&self, second: [f32; 2]) -> f32 {
        self.shape(MAX_FLEXION - self.flexions.first().unwrap_or(&0.0), second).1.length()
    }

    /// Each bone's rotation from the reference pose, so that the bottom is at `span` from the top or as near as it can
    /// be, and the first hinge lies as nearly along `hinge` as it can. `second` is as for [`shape`](Self::shape).
    pub fn solve(&self, span: Vec3, hinge: Vec3, second: [f32; 2]) -> [Quat; 3] {
        let (mut straight, mut folded) = (
            -self.flexions.iter().fold(0.0, |a: f32, &b| a.max(b)),
            MAX_FLEXION - self.flexions.first().unwrap_or(&0.0),
        );
        for _ in 0..BISECTIONS * usize::from(self.bones.len() > 1) {
            let middle = straight.midpoint(folded);
            *(if self.shape(middle, second).1.length_squared() > span.length_squared() {
                &mut straight
            } else {
                &mut folded
            }) = middle;
        }
        let (rotations, own) = self.shape(straight, second);
        let aim = frame(span, hinge) * frame(own, self.hinges[0]).conjugate();
        rotations.map(|rotation| aim * rotation)
    }
}
