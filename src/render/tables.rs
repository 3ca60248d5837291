//! Skinning data laid out as float textures, which hold any number of joints, influences and morphs.

use glam::{Affine3A, Mat4, Vec3};
use three_d::core::{Context, Interpolation, Texture2D, Wrapping};

use crate::mesh::Mesh;
use crate::skin::{ScaledDualQuat, Skinning, Weights};
use crate::view::Item;

/// Every OpenGL 3.3 driver allows textures twice as wide.
const WIDTH: usize = 4096;
const TEXELS_A_SLOT: usize = 5;

pub(super) fn texture(context: &Context, mut texels: Vec<[f32; 4]>) -> Texture2D {
    let width = texels.len().clamp(1, WIDTH);
    texels.resize(texels.len().max(1).next_multiple_of(width), [0.0; 4]);
    let (nearest, clamp) = (Interpolation::Nearest, Wrapping::ClampToEdge);
    let table = Texture2D::new_empty::<[f32; 4]>(
        context,
        width as u32,
        (texels.len() / width) as u32,
        nearest,
        nearest,
        None,
        clamp,
        clamp,
    );
    table.fill(&texels);
    table
}

/// For each slot, three rows of a matrix and a dual quaternion; then the active morphs.
pub(super) fn palette(item: &Item, skinning: Skinning) -> Vec<[f32; 4]> {
    let slot = |matrix: &Affine3A| -> [[f32; 4]; TEXELS_A_SLOT] {
        let split = (skinning == Skinning::DualQuaternion).then(|| ScaledDualQuat::new(matrix));
        let rows = Mat4::from(split.as_ref().map_or(*matrix, |split| Affine3A::from_mat3(split.stretch.into())));
        let rigid = split.map(|split| split.rigid).unwrap_or_default();
        [rows.row(0), rows.row(1), rows.row(2), rigid.real, rigid.dual].map(Into::into)
    };
    item.palette
        .iter()
        .flat_map(slot)
        .chain(item.morphs.iter().map(|&(morph, weight)| [morph as f32, weight, 0.0, 0.0]))
        .collect()
}

pub(super) fn first_morph(item: &Item) -> i32 {
    (TEXELS_A_SLOT * item.palette.len()) as i32
}

pub(super) fn influence_texels(weights: &Weights) -> usize {
    weights.max_influences().div_ceil(2)
}

pub(super) fn influences(weights: &Weights) -> Vec<[f32; 4]> {
    let mut texels = vec![[0.0; 4]; weights.vertices() * influence_texels(weights)];
    for (vertex, row) in texels.chunks_exact_mut(influence_texels(weights)).enumerate() {
        let pairs = row.as_flattened_mut().chunks_exact_mut(2);
        pairs.zip(weights.of(vertex)).for_each(|(pair, (slot, weight))| pair.copy_from_slice(&[slot as f32, weight]));
    }
    texels
}

pub(super) fn morphs(mesh: &Mesh) -> Vec<[f32; 4]> {
    let texel =
        |offsets: &[Vec3], vertex: usize| offsets.get(vertex).map_or([0.0; 4], |offset| offset.extend(0.0).into());
    let offsets = mesh.morphs.iter().flat_map(|morph| (0..mesh.positions.len()).map(move |vertex| (morph, vertex)));
    offsets.flat_map(|(morph, vertex)| [texel(&morph.positions, vertex), texel(&morph.normals, vertex)]).collect()
}
