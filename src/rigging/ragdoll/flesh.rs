//! The figure's surface at rest, as weighted samples sorted onto the joints.

use glam::Vec3;

use super::skin_edges::SkinEdges;
use crate::body::{BodyPart, BodyPlan, Dimensions};
use crate::math::geometry::sphere_directions;
use crate::rigging::{BARE_RADIUS, plan::prop_meshes};
use crate::skeleton::{JointId, Skeleton};
use crate::skin::{Part, Skinning};

/// On a coarse mesh the weights change much even along an edge that has one owner: one this share of the figure's size.
const LONG_EDGE: f32 = 0.05;

/// A patch of surface in model space.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub place: Vec3,
    pub area: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Flesh {
    /// By the joint that owns them. Props are left out: a sword is no limb.
    pub samples: Vec<Vec<Sample>>,
    pub edges: SkinEdges,
}

impl Flesh {
    pub fn new(skeleton: &Skeleton, parts: &[Part], plan: &BodyPlan, dimensions: &Dimensions) -> Self {
        let mut flesh = Self { samples: vec![Vec::new(); skeleton.len()], edges: SkinEdges::default() };
        for (part, _) in parts.iter().zip(prop_meshes(skeleton, parts)).filter(|part| !part.1) {
            flesh.add_part(skeleton, part, LONG_EDGE * dimensions.figure.size());
        }
        for joint in skeleton.joints() {
            match plan.part(joint) {
                BodyPart::Prop | BodyPart::Helper if joint != plan.order[0] => flesh.samples[joint.index()].clear(),
                _ if dimensions.is_bare => flesh.add_bones(skeleton, plan, joint),
                _ => {}
            }
        }
        flesh
    }

    fn add_part(&mut self, skeleton: &Skeleton, part: &Part, long_edge: f32) {
        let positions = part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear).positions;
        for triangle in part.mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
            let (corners, owners) =
                (triangle.map(|vertex| positions[vertex]), triangle.map(|vertex| part.owner(skeleton, vertex)));
            let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() / 6.0;
            let sum: Vec3 = corners.iter().sum();
            for (at, next) in [(0, 1), (1, 2), (2, 0)] {
                let Some(owner) = owners[at].filter(|_| area > 0.0) else { continue };
                // These three points integrate a triangle's second moments exactly.
                self.samples[owner.index()].push(Sample { place: corners[at] / 2.0 + sum / 6.0, area });
                if let Some(other) =
                    owners[next].filter(|&other| other != owner || corners[at].distance(corners[next]) > long_edge)
                {
                    self.edges.offer(
                        skeleton,
                        part,
                        [owner.min(other), owner.max(other)],
                        [at, next].map(|end| (triangle[end], corners[end])),
                    );
                }
            }
        }
    }

    /// A tube round each bone from `joint`, and a ball on it.
    fn add_bones(&mut self, skeleton: &Skeleton, plan: &BodyPlan, joint: JointId) {
        const RINGS: usize = 5;
        const AROUND: usize = 14;
        let (start, radius) = (
            skeleton.rest_model().position(joint),
            skeleton[joint].radius.unwrap_or(BARE_RADIUS * skeleton.bounds().size()),
        );
        let onward = skeleton.children(joint).iter().filter(|&&child| plan.part(child) != BodyPart::Helper);
        for end in onward.map(|&child| skeleton.rest_model().position(child)).chain([start]) {
            let area = std::f32::consts::TAU * radius * (start.distance(end) + radius) / (RINGS * AROUND) as f32;
            let centres = (0..RINGS).map(|ring| start.lerp(end, ring as f32 / (RINGS - 1) as f32));
            let points = centres.flat_map(|centre| sphere_directions(AROUND).map(move |out| centre + out * radius));
            self.samples[joint.index()].extend(points.map(|place| Sample { place, area }));
        }
    }

    pub fn area(&self, joint: JointId) -> f32 {
        self.samples[joint.index()].iter().map(|sample| sample.area).sum()
    }
}

/// The centre of area of some samples.
pub(super) fn centre<'a>(samples: impl Iterator<Item = &'a Sample>) -> Option<Vec3> {
    let (sum, area) = samples.fold((glam::DVec3::ZERO, 0.0), |(sum, area), s| {
        (sum + (s.place * s.area).as_dvec3(), area + f64::from(s.area))
    });
    (area > 0.0).then(|| (sum / area).as_vec3())
}
