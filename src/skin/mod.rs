//! Weights, the face tree with its junction map, and the deformers.

mod deform;
mod dual_quat;
mod face_tree;
mod linear;
mod surface;
#[cfg(test)]
pub(crate) mod tests;
mod weights;

use std::sync::Arc;

use glam::Affine3A;

pub(crate) use deform::ScaledDualQuat;
pub use deform::{Deformed, Skinning};
pub(crate) use dual_quat::DualQuat;
pub use face_tree::FaceTree;
pub(crate) use surface::Surface;
pub use weights::Weights;

use crate::error::{Result, ensure};
use crate::mesh::Mesh;
use crate::skeleton::{JointId, ModelPose, Skeleton};

/// The joints that a mesh is bound to. Weights refer to them by their slot in these lists.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Skin {
    /// The joint in each slot.
    pub joints: Vec<JointId>,
    /// From the mesh's bind space to each joint's own.
    pub inverse_binds: Vec<Affine3A>,
    /// Which skin of the opened file this is, or takes the place of.
    pub(crate) origin: Option<usize>,
}

impl Skin {
    /// Every joint of `skeleton`, for a mesh that `to_model` places around its rest pose.
    pub fn at_rest(skeleton: &Skeleton, to_model: Affine3A) -> Self {
        let unbind = |joint| crate::math::safe_inverse(&skeleton.rest_model()[joint]) * to_model;
        Self {
            joints: skeleton.joints().collect(),
            inverse_binds: skeleton.joints().map(unbind).collect(),
            origin: None,
        }
    }
}

/// A skin, and how much each of its joints moves each vertex.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Binding {
    /// The joints.
    #[serde(with = "crate::platform::sharing")]
    pub skin: Arc<Skin>,
    /// Their shares.
    #[serde(with = "crate::platform::sharing")]
    pub weights: Arc<Weights>,
}

/// A mesh in a model: skinned, hung on a node, or standing still.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// May be empty.
    pub name: String,
    /// Its geometry.
    #[serde(with = "crate::platform::sharing")]
    pub mesh: Arc<Mesh>,
    /// The node that holds its morph weights, and that carries it if it is not skinned.
    pub node: Option<JointId>,
    /// Its skin.
    pub binding: Option<Binding>,
    /// Which primitive of its node's mesh it is in the opened file.
    pub(crate) origin: Option<usize>,
    /// The node that its own takes the place of, if it is a lower level of detail.
    pub(crate) lod_of: Option<JointId>,
}

impl Part {
    /// A mesh that stands still.
    pub fn new(name: impl Into<String>, mesh: Mesh) -> Self {
        Self { name: name.into(), mesh: Arc::new(mesh), node: None, binding: None, origin: None, lod_of: None }
    }

    /// Refuses a part whose indices or array lengths do not fit its mesh or `skeleton`.
    pub(crate) fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        let (mesh, count) = (&self.mesh, self.mesh.positions.len());
        ensure!(!mesh.triangles.is_empty(), "it has no triangles");
        ensure!(mesh.positions.iter().all(|position| position.is_finite()), "a position is not finite");
        ensure!(
            mesh.triangles.as_flattened().iter().all(|&v| (v as usize) < count),
            "a triangle's corner is out of range"
        );
        let morphs = mesh.morphs.iter().flat_map(|morph| [morph.positions.len(), morph.normals.len()]);
        let mut lengths =
            [mesh.normals.len(), mesh.uvs[0].len(), mesh.uvs[1].len(), mesh.colors.len()].into_iter().chain(morphs);
        ensure!(lengths.all(|length| length == 0 || length == count), "an attribute lacks a value for some vertices");
        let mut joints = self.binding.iter().flat_map(|binding| &binding.skin.joints).chain(&self.node);
        ensure!(joints.all(|joint| joint.index() < skeleton.len()), "a joint is not in the skeleton");
        if let Some(Binding { skin, weights }) = &self.binding {
            ensure!(weights.vertices() == count, "it has {count} vertices, and weights for {}", weights.vertices());
            let is_in_skin = |(slot, _)| slot < skin.joints.len().min(skin.inverse_binds.len());
            ensure!(
                (0..count).flat_map(|vertex| weights.of(vertex)).all(is_in_skin),
                "a weight's slot is not in the skin"
            );
        }
        Ok(())
    }

    /// The skinning palette: from bind space to model space, for each slot. An unskinned part has one slot.
    pub fn palette(&self, model: &ModelPose) -> Vec<Affine3A> {
        let mut palette = Vec::new();
        self.palette_into(model, &mut palette);
        palette
    }

    /// The same, into a buffer that the caller reuses.
    pub fn palette_into(&self, model: &ModelPose, palette: &mut Vec<Affine3A>) {
        palette.clear();
        match &self.binding {
            Some(Binding { skin, .. }) => {
                palette.extend(skin.joints.iter().zip(&skin.inverse_binds).map(|(&j, m)| model[j] * *m));
            }
            None => palette.push(model.or_identity(self.node)),
        }
    }

    /// What takes the first vertex's heaviest joint from bind space to model space at rest. Unless the mesh was bound
    /// in another pose, it does so for the whole mesh.
    pub(crate) fn bind_to_rest(&self, skeleton: &Skeleton) -> Affine3A {
        let slot = self.slots(0).next().map_or(0, |heaviest| heaviest.0);
        match &self.binding {
            Some(Binding { skin, .. }) => skeleton.rest_model()[skin.joints[slot]] * skin.inverse_binds[slot],
            None => self.palette(skeleton.rest_model())[0],
        }
    }

    /// Puts the mesh at rest where `before`, its former self, has it. New weights would move a mesh that was bound in
    /// a pose other than its rest pose, so its vertices are moved in bind space to make up for that.
    pub(crate) fn keep_rest_shape(&mut self, before: &Self, skeleton: &Skeleton) {
        /// A shift under this share of the mesh's size is rounding, and no reason to touch an artist's vertices.
        const TOLERANCE: f32 = 5e-5;
        let [old, new] = [before, &*self].map(|part| part.palette(skeleton.rest_model()));
        let (positions, blends) =
            (&before.mesh.positions, |vertex| [before.blend(&old, vertex), self.blend(&new, vertex)]);
        let places = |vertex: usize| blends(vertex).map(|matrix| matrix.transform_point3(positions[vertex]));
        let size = (0..positions.len()).map(|vertex| places(vertex)[0]).collect::<crate::math::Bounds>().size();
        if (0..positions.len()).map(places).all(|[was, is]| was.distance(is) <= TOLERANCE * size) {
            return;
        }
        let mut mesh = (*before.mesh).clone();
        mesh.transform_vertices(|vertex| {
            let [was, is] = blends(vertex);
            Some(is.inverse() * was).filter(|change| was != is && change.inverse().is_finite())
        });
        self.mesh = Arc::new(mesh);
    }

    /// The slots that move `vertex` and their weights, heaviest first.
    pub(crate) fn slots(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let bound = self.binding.iter().flat_map(move |binding| binding.weights.of(vertex));
        bound.chain(self.binding.is_none().then_some((0, 1.0)))
    }

    /// The joint in `slot`; none if no joint carries the part.
    pub(crate) fn slot_joint(&self, skeleton: &Skeleton, slot: usize) -> Option<JointId> {
        self.binding
            .as_ref()
            .map(|binding| binding.skin.joints[slot])
            .or(self.node)
            .and_then(|node| skeleton.carrier(node))
    }

    /// The joints that move `vertex` and their weights, heaviest first.
    pub fn influences(&self, skeleton: &Skeleton, vertex: usize) -> impl Iterator<Item = (JointId, f32)> {
        self.slots(vertex).filter_map(|(slot, weight)| Some((self.slot_joint(skeleton, slot)?, weight)))
    }

    /// The joint that `vertex` belongs to: its heaviest.
    pub fn owner(&self, skeleton: &Skeleton, vertex: usize) -> Option<JointId> {
        self.slots(vertex).next().and_then(|(slot, _)| self.slot_joint(skeleton, slot))
    }

    /// The same for each vertex, but for a joint that outweighs all others nearly everywhere while they still move much of the
    /// mesh. That comes of binding a mesh to its root and then weighting it again, and it would hide the other joints.
    pub(crate) fn owners(&self, skeleton: &Skeleton) -> impl Fn(usize) -> Option<JointId> {
        const SAMPLES: usize = 500;
        /// Such a joint owns this share of the vertices at least, with a mean weight under the second number.
        const MIN_COVER: f32 = 0.9;
        const MAX_MEAN_WEIGHT: f32 = 0.7;
        let count = self.mesh.positions.len();
        let sample = || (0..count).step_by(count.div_ceil(SAMPLES).max(1));
        let blanket = sample().next().and_then(|first| self.owner(skeleton, first)).filter(|&joint| {
            let owned =
                sample().filter_map(|vertex| self.influences(skeleton, vertex).next().filter(|own| own.0 == joint));
            let (vertices, weight) = owned.fold((0.0, 0.0), |sum, own| (sum.0 + 1.0, sum.1 + own.1));
            vertices > MIN_COVER * sample().count() as f32 && weight < MAX_MEAN_WEIGHT * vertices
        });
        move |vertex| match blanket {
            Some(_) => {
                self.influences(skeleton, vertex).map(|own| own.0).find(|&joint| Some(joint) != blanket).or(blanket)
            }
            None => self.owner(skeleton, vertex),
        }
    }
}
