//! Morphing and skinning on the CPU. `render/shaders/skin.vert` does the same on the GPU.

use std::borrow::Cow;

use glam::{Affine3A, Mat3A, Vec3};

use super::linear::{self, turn_normal};
use super::{FaceTree, Part};
use crate::math::rotation_of;
use crate::mesh::Morph;
use crate::skeleton::{ModelPose, Pose, Skeleton};
use crate::skin::DualQuat;

/// How joints move vertices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Skinning {
    /// Each vertex follows its heaviest joint alone, through the [`FaceTree`].
    Rigid,
    /// Matrices are blended, as glTF defines it.
    #[default]
    Linear,
    /// Rigid motions are blended, so twisted and bent limbs keep their volume.
    DualQuaternion,
}

/// A part's vertices in model space.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Deformed {
    /// One for each vertex of the mesh.
    pub positions: Vec<Vec3>,
    /// Empty if the mesh has none.
    pub normals: Vec<Vec3>,
}

/// A dual quaternion cannot scale, so scale and shear are split off and blended linearly first.
pub(crate) struct ScaledDualQuat {
    pub stretch: Mat3A,
    pub rigid: DualQuat,
}

impl ScaledDualQuat {
    pub fn new(matrix: &Affine3A) -> Self {
        let rotation = rotation_of(matrix);
        let stretch = Mat3A::from_quat(rotation.inverse()) * matrix.matrix3;
        Self { stretch, rigid: DualQuat::new(rotation, matrix.translation.into()) }
    }
}

impl Part {
    /// The weight in `pose` of each of the mesh's morph targets that has any.
    pub(crate) fn active_morphs(&self, skeleton: &Skeleton, pose: &Pose) -> Vec<(usize, f32)> {
        let weights = self.node.map_or(&[][..], |node| &pose.morphs[skeleton.morph_range(node)]);
        weights.iter().copied().take(self.mesh.morphs.len()).enumerate().filter(|morph| morph.1 != 0.0).collect()
    }

    /// Morphs and skins the part. `model` must be the forward kinematics of `pose`.
    pub fn deform(&self, skeleton: &Skeleton, pose: &Pose, model: &ModelPose, skinning: Skinning) -> Deformed {
        let mut out = Deformed::default();
        self.deform_into(skeleton, pose, model, skinning, &mut out);
        out
    }

    /// The same, into buffers that the caller reuses.
    pub fn deform_into(
        &self,
        skeleton: &Skeleton,
        pose: &Pose,
        model: &ModelPose,
        skinning: Skinning,
        out: &mut Deformed,
    ) {
        let active = self.active_morphs(skeleton, pose);
        let positions = self.morphed(&self.mesh.positions, &active, |morph| &morph.positions);
        let normals = self.morphed(&self.mesh.normals, &active, |morph| &morph.normals);
        out.positions.resize(positions.len(), Vec3::ZERO);
        out.normals.resize(normals.len(), Vec3::Y);
        let palette = self.palette(model);
        if let (Skinning::Linear, Some(binding)) = (skinning, &self.binding) {
            return linear::skin(
                &binding.weights,
                &palette,
                [&positions, &normals],
                [&mut out.positions, &mut out.normals],
            );
        }
        let mut carry = |vertex: usize, matrix: &Affine3A| {
            out.positions[vertex] = matrix.transform_point3(positions[vertex]);
            if let Some(&normal) = normals.get(vertex) {
                out.normals[vertex] = turn_normal(&matrix.matrix3, normal);
            }
        };
        match skinning {
            Skinning::Rigid => {
                let mut is_on_a_face = vec![false; positions.len()];
                FaceTree::new(skeleton, self).for_each_corner(self, &palette, |vertex, matrix| {
                    if !std::mem::replace(&mut is_on_a_face[vertex], true) {
                        carry(vertex, matrix);
                    }
                });
                for vertex in (0..positions.len()).filter(|&vertex| !is_on_a_face[vertex]) {
                    self.slots(vertex).take(1).for_each(|(slot, _)| carry(vertex, &palette[slot]));
                }
            }
            Skinning::Linear => (0..positions.len()).for_each(|vertex| carry(vertex, &self.blend(&palette, vertex))),
            Skinning::DualQuaternion => {
                let palette: Vec<_> = palette.iter().map(ScaledDualQuat::new).collect();
                for vertex in 0..positions.len() {
                    let (mut stretch, mut rigid) = (Mat3A::ZERO, DualQuat::default());
                    for (slot, weight) in self.slots(vertex) {
                        stretch += palette[slot].stretch * weight;
                        rigid.accumulate(&palette[slot].rigid, weight);
                    }
                    let (rotation, translation) = rigid.to_rotation_translation();
                    carry(
                        vertex,
                        &Affine3A { matrix3: Mat3A::from_quat(rotation) * stretch, translation: translation.into() },
                    );
                }
            }
        }
    }

    /// The linear blend of the transforms that move `vertex`.
    pub(crate) fn blend(&self, palette: &[Affine3A], vertex: usize) -> Affine3A {
        let mut sum = Affine3A::ZERO;
        for (slot, weight) in self.slots(vertex) {
            sum.matrix3 += palette[slot].matrix3 * weight;
            sum.translation += palette[slot].translation * weight;
        }
        sum
    }

    fn morphed<'a>(
        &self,
        base: &'a [Vec3],
        active: &[(usize, f32)],
        offsets: fn(&Morph) -> &Vec<Vec3>,
    ) -> Cow<'a, [Vec3]> {
        let mut out = Cow::Borrowed(base);
        for &(morph, weight) in active {
            out.to_mut()
                .iter_mut()
                .zip(offsets(&self.mesh.morphs[morph]))
                .for_each(|(v, offset)| *v += *offset * weight);
        }
        out
    }
}
