//! The model's surface at rest, as weighted samples sorted onto the joints.

use std::collections::BTreeMap;

use glam::Vec3;

use super::strands::Strands;
use crate::math::Bounds;
use crate::math::geometry::sphere_directions;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::{Part, Surface};

/// A bare skeleton's bones are this share of its size thick, unless its joints have radii.
const BARE_RADIUS: f32 = 0.025;

/// A patch of surface in model space.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub place: Vec3,
    pub area: f32,
}

/// Where the skin passes from one joint to another.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seam {
    pub length: f32,
    /// The sum of its edges' middles, each times the edge's length.
    pub moment: Vec3,
}

#[derive(Debug, Clone)]
pub(super) struct Flesh {
    /// By the joint that owns them. Props are left out: a sword is no limb.
    pub samples: Vec<Vec<Sample>>,
    /// Whether each joint moves any vertex at all.
    pub moves_something: Vec<bool>,
    /// By the two joints, the lower first.
    pub seams: BTreeMap<[JointId; 2], Seam>,
    pub strands: Strands,
    /// Around the whole model, props too.
    pub bounds: Bounds,
    /// Whether no joint moves a mesh, so that the samples are of made-up bones.
    pub is_bare: bool,
}

impl Flesh {
    pub fn new(skeleton: &Skeleton, parts: &[Part]) -> Self {
        let surface = Surface::new(skeleton, parts);
        let (samples, moves_something) = (vec![Vec::new(); skeleton.len()], vec![false; skeleton.len()]);
        let mut flesh = Self {
            samples,
            moves_something,
            seams: BTreeMap::new(),
            strands: Strands::default(),
            bounds: surface.bounds(),
            is_bare: false,
        };
        for part in parts.iter().filter(|part| part.binding.is_some()) {
            let influences = (0..part.mesh.positions.len()).flat_map(|vertex| part.influences(skeleton, vertex));
            influences.for_each(|(joint, _)| flesh.moves_something[joint.index()] = true);
        }
        let is_skinned = flesh.moves_something.clone();
        for (part, points) in parts.iter().zip(&surface.point_of) {
            let carrier = part.owner(skeleton, 0).filter(|_| part.binding.is_none());
            if let Some(joint) = carrier {
                flesh.moves_something[joint.index()] = true;
            }
            // A rigid mesh on a skinned limb is held or worn. Elsewhere it is the limb itself.
            if !carrier.is_some_and(|joint| skeleton.ancestry(joint).take(2).any(|above| is_skinned[above.index()])) {
                flesh.add_part(skeleton, part, |vertex| surface.points[points[vertex as usize] as usize]);
            }
        }
        if flesh.samples.iter().all(Vec::is_empty) {
            flesh.add_bones(skeleton);
        }
        flesh
    }

    fn add_part(&mut self, skeleton: &Skeleton, part: &Part, place: impl Fn(u32) -> Vec3) {
        // On a coarse mesh, the weights change much even along an edge that has one owner.
        let long_edge = 0.05 * self.bounds.size();
        for triangle in &part.mesh.triangles {
            let (corners, owners) =
                (triangle.map(&place), triangle.map(|vertex| part.owner(skeleton, vertex as usize)));
            let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() / 6.0;
            let sum: Vec3 = corners.iter().sum();
            for (at, next) in [(0, 1), (1, 2), (2, 0)] {
                let Some(owner) = owners[at].filter(|_| area > 0.0) else { continue };
                // These three points integrate a triangle's second moments exactly.
                self.samples[owner.index()].push(Sample { place: corners[at] / 2.0 + sum / 6.0, area });
                let Some(other) = owners[next] else { continue };
                let (pair, length) = ([owner.min(other), owner.max(other)], corners[at].distance(corners[next]));
                if other != owner || length > long_edge {
                    self.strands.offer(
                        skeleton,
                        part,
                        pair,
                        [at, next].map(|end| (triangle[end] as usize, corners[end])),
                    );
                }
                if other != owner {
                    let seam = self.seams.entry(pair).or_default();
                    seam.length += length;
                    seam.moment += corners[at].midpoint(corners[next]) * length;
                }
            }
        }
    }

    /// A tube round each bone, and a ball on each tip.
    fn add_bones(&mut self, skeleton: &Skeleton) {
        const RINGS: usize = 5;
        const AROUND: usize = 14;
        let usual = BARE_RADIUS * skeleton.bounds().size();
        let place = |joint| skeleton.rest_model().position(joint);
        for joint in skeleton.joints() {
            let radius = skeleton[joint].radius.unwrap_or(usual);
            for end in skeleton.children(joint).iter().map(|&child| place(child)).chain([place(joint)]) {
                let area =
                    std::f32::consts::TAU * radius * (place(joint).distance(end) + radius) / (RINGS * AROUND) as f32;
                let centres = (0..RINGS).map(|ring| place(joint).lerp(end, ring as f32 / (RINGS - 1) as f32));
                let points = centres.flat_map(|centre| sphere_directions(AROUND).map(move |out| centre + out * radius));
                self.samples[joint.index()].extend(points.map(|place| Sample { place, area }));
            }
            self.moves_something[joint.index()] = true;
        }
        self.is_bare = true;
        self.samples.iter().flatten().for_each(|sample| self.bounds.include(sample.place));
    }

    pub fn area(&self, joint: JointId) -> f32 {
        self.samples[joint.index()].iter().map(|sample| sample.area).sum()
    }

    /// The longest side without props, which the size of a limb is judged against.
    pub fn size(&self) -> f32 {
        self.samples.iter().flatten().map(|sample| sample.place).collect::<Bounds>().size()
    }
}

/// The centre of area of some samples.
pub(super) fn centre<'a>(samples: impl Iterator<Item = &'a Sample>) -> Option<Vec3> {
    let (sum, area) = samples.fold((glam::DVec3::ZERO, 0.0), |(sum, area), s| {
        (sum + (s.place * s.area).as_dvec3(), area + f64::from(s.area))
    });
    (area > 0.0).then(|| (sum / area).as_vec3())
}
