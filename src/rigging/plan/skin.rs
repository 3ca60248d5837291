//! The skin as evidence: how much each joint carries, where that lies, and which joints share some.

use std::collections::BTreeMap;

use glam::{Mat3, Vec3};

use crate::math::Bounds;
use crate::skeleton::{JointId, ModelPose, Skeleton};
use crate::skin::Part;

/// A larger mesh is sampled, which keeps the plan's cost from growing with it.
const MAX_TRIANGLES: usize = 4000;
/// Each joint keeps its furthest points both ways along these.
const DIRECTIONS: [Vec3; 7] = [
    Vec3::X,
    Vec3::Y,
    Vec3::Z,
    Vec3::ONE,
    Vec3::new(1.0, 1.0, -1.0),
    Vec3::new(1.0, -1.0, 1.0),
    Vec3::new(-1.0, 1.0, 1.0),
];
/// A bare skeleton's bones are taken to be this share of its size thick.
const BARE_RADIUS: f32 = 0.02;

/// What one joint owns, in model space.
#[derive(Debug, Clone, Copy)]
pub(super) struct Patch {
    pub area: f32,
    /// The sums of its points, and of their outer products, each times its area.
    moment: Vec3,
    second_moment: Mat3,
    /// With how far along its direction each is.
    extremes: [(f32, Vec3); 2 * DIRECTIONS.len()],
}

impl Patch {
    pub const EMPTY: Self =
        Self { area: 0.0, moment: Vec3::ZERO, second_moment: Mat3::ZERO, extremes: [(f32::MIN, Vec3::ZERO); _] };

    fn add(&mut self, point: Vec3, area: f32) {
        (self.area, self.moment) = (self.area + area, self.moment + point * area);
        self.second_moment += Mat3::from_cols(point * point.x, point * point.y, point * point.z) * area;
        for (pair, direction) in self.extremes.as_chunks_mut::<2>().0.iter_mut().zip(DIRECTIONS) {
            let along = point.dot(direction);
            *pair = [
                if along > pair[0].0 { (along, point) } else { pair[0] },
                if -along > pair[1].0 { (-along, point) } else { pair[1] },
            ];
        }
    }

    pub fn merge(&mut self, other: &Self) {
        (self.area, self.moment, self.second_moment) =
            (self.area + other.area, self.moment + other.moment, self.second_moment + other.second_moment);
        self.extremes
            .iter_mut()
            .zip(other.extremes)
            .filter(|(own, other)| other.0 > own.0)
            .for_each(|(own, other)| *own = other);
    }

    pub fn centre(&self) -> Option<Vec3> {
        (self.area > 0.0).then(|| self.moment / self.area)
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.extremes.iter().filter(|extreme| extreme.0 > f32::MIN).map(|extreme| extreme.1)
    }

    pub fn bounds(&self) -> Bounds {
        self.points().collect()
    }

    /// How far it reaches along `direction`.
    pub fn furthest(&self, direction: Vec3) -> f32 {
        self.points().map(|point| point.dot(direction)).fold(f32::MIN, f32::max)
    }

    /// Its principal axes, each with its root mean square, longest first.
    pub fn axes(&self) -> [(Vec3, f32); 3] {
        let centre = self.centre().unwrap_or_default();
        let spread = self.second_moment / self.area.max(f32::MIN_POSITIVE)
            - Mat3::from_cols(centre * centre.x, centre * centre.y, centre * centre.z);
        crate::math::geometry::eigenvectors(spread).map(|(axis, square)| (axis, square.sqrt()))
    }
}

/// Where two joints share skin.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seam {
    pub area: f32,
    pub moment: Vec3,
}

/// Lengths are in the units of the `model` that it is measured in.
#[derive(Debug, Clone)]
pub(super) struct Skin {
    /// For each node.
    pub patches: Vec<Patch>,
    /// By the two joints, the lower first.
    pub seams: BTreeMap<[JointId; 2], Seam>,
    /// Rods stand in for a mesh, so their shape and bulk say little.
    pub is_bare: bool,
    /// For each node, the points that its patch was measured from.
    pub samples: Vec<Vec<Vec3>>,
}

/// For each node, whether any skinned vertex moves with it.
pub(crate) fn skinned_joints(skeleton: &Skeleton, parts: &[Part]) -> Vec<bool> {
    let mut is_skinned = vec![false; skeleton.len()];
    for (part, binding) in parts.iter().filter_map(|part| Some((part, part.binding.as_ref()?))) {
        let used = binding.weights.used_slots(binding.skin.joints.len()).into_iter().enumerate().filter(|slot| slot.1);
        used.filter_map(|(slot, _)| part.slot_joint(skeleton, slot)).for_each(|joint| is_skinned[joint.index()] = true);
    }
    is_skinned
}

/// For each part, whether it is no part of the figure's own body.
pub(crate) fn prop_meshes(skeleton: &Skeleton, parts: &[Part]) -> Vec<bool> {
    let is_skinned = skinned_joints(skeleton, parts);
    parts.iter().map(|part| is_prop_mesh(skeleton, part, &is_skinned)).collect()
}

/// A rigid mesh on a skinned limb is held or worn, and one on no joint is scenery. Elsewhere it is the limb itself.
pub(super) fn is_prop_mesh(skeleton: &Skeleton, part: &Part, is_skinned: &[bool]) -> bool {
    let is_on_skin = |joint| skeleton.ancestry(joint).take(2).any(|above| is_skinned[above.index()]);
    part.binding.is_none() && part.owner(skeleton, 0).is_none_or(is_on_skin)
}

impl Skin {
    pub fn of_meshes(skeleton: &Skeleton, parts: &[&Part], model: &ModelPose) -> Self {
        let mut skin = Self {
            patches: vec![Patch::EMPTY; skeleton.len()],
            seams: BTreeMap::new(),
            is_bare: false,
            samples: vec![Vec::new(); skeleton.len()],
        };
        let total: usize = parts.iter().map(|part| part.mesh.triangles.len()).sum();
        for part in parts {
            // Each mesh has an equal say in half of the samples, so that a plain body is not lost beside dense hair.
            let (count, palette) = (part.mesh.triangles.len(), part.palette(model));
            let owner = part.owners(skeleton);
            let stride =
                count.div_ceil((MAX_TRIANGLES * count / total).max(MAX_TRIANGLES / 2 / parts.len()).max(1)) | 1;
            for triangle in part.mesh.triangles.iter().step_by(stride) {
                let vertices = triangle.map(|vertex| vertex as usize);
                let [a, b, c] =
                    vertices.map(|vertex| part.blend(&palette, vertex).transform_point3(part.mesh.positions[vertex]));
                let (area, owners) = ((b - a).cross(c - a).length() * stride as f32 / 6.0, vertices.map(&owner));
                for (at, point) in [a, b, c].into_iter().enumerate().filter(|_| area.is_finite()) {
                    let Some(owner) = owners[at] else { continue };
                    skin.patches[owner.index()].add(point, area);
                    skin.samples[owner.index()].push(point);
                    let second = || part.influences(skeleton, vertices[at]).nth(1).filter(|_| at == 0);
                    let across = owners[(at + 1) % 3].filter(|&other| other != owner).map(|other| (other, 1.0));
                    if let Some((other, weight)) = across.or_else(second).filter(|other| other.0 != owner) {
                        let seam = skin.seams.entry([owner.min(other), owner.max(other)]).or_default();
                        (seam.area, seam.moment) = (seam.area + area * weight, seam.moment + point * area * weight);
                    }
                }
            }
        }
        skin
    }

    /// Rods between the joints that `is_bone`, for a skeleton with no mesh.
    pub fn of_bones(skeleton: &Skeleton, model: &ModelPose, is_bone: &[bool]) -> Self {
        let (mut patches, bones) =
            (vec![Patch::EMPTY; skeleton.len()], || skeleton.joints().filter(|joint| is_bone[joint.index()]));
        let radius = BARE_RADIUS * bones().map(|joint| model.position(joint)).collect::<Bounds>().size();
        for joint in bones() {
            patches[joint.index()].add(model.position(joint), radius * radius);
            if let Some(parent) = skeleton.parent(joint).filter(|parent| is_bone[parent.index()]) {
                let ends = [joint, parent].map(|end| model.position(end));
                ends.into_iter().for_each(|end| patches[parent.index()].add(end, radius * ends[0].distance(ends[1])));
            }
        }
        Self { patches, seams: BTreeMap::new(), is_bare: true, samples: Vec::new() }
    }

    /// Forgets the skin of each node that `is_dropped`.
    pub fn drop_nodes(&mut self, is_dropped: &[bool]) {
        self.patches.iter_mut().zip(is_dropped).filter(|own| *own.1).for_each(|own| *own.0 = Patch::EMPTY);
        self.seams.retain(|joints, _| joints.iter().all(|joint| !is_dropped[joint.index()]));
    }

    /// Whether it is in pieces that each follow one joint.
    pub fn is_rigid(&self) -> bool {
        !self.is_bare && self.seams.is_empty()
    }

    pub fn seam(&self, a: JointId, b: JointId) -> Seam {
        self.seams.get(&[a.min(b), a.max(b)]).copied().unwrap_or_default()
    }

    /// Gives the skin of each node to its entry in `owners`.
    pub fn regroup(&mut self, owners: &[JointId]) {
        for (node, owner) in owners.iter().enumerate().filter(|(node, owner)| *node != owner.index()) {
            let patch = std::mem::replace(&mut self.patches[node], Patch::EMPTY);
            self.patches[owner.index()].merge(&patch);
        }
        for (joints, seam) in std::mem::take(&mut self.seams) {
            let [a, b] = joints.map(|joint| owners[joint.index()]);
            let sum = self.seams.entry([a.min(b), a.max(b)]).or_default();
            (sum.area, sum.moment) = (sum.area + seam.area, sum.moment + seam.moment);
        }
    }
}
