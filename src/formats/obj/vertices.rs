//! Which of an OBJ's corners are one vertex, and the normals that the file leaves out.

use glam::Vec3;
use rayon::prelude::*;

use super::parse::{Corner, Face, Parsed};

/// Where a file has no normals or smoothing groups, faces that meet at more than 60° keep a sharp edge.
const CREASE_COSINE: f32 = 0.5;
/// A vertex with more faces than this is smoothed whole, to keep the work linear.
const MAX_CREASED_FACES: usize = 64;

pub(super) struct Vertices {
    /// Each as long as twice its face's area.
    pub face_normals: Vec<Vec3>,
    /// For each corner, the vertex that it is of. Faces of two materials share none.
    pub of_corner: Vec<u32>,
    /// For each vertex.
    pub normals: Vec<Vec3>,
}

/// A corner among those at its position.
struct Use {
    position: u32,
    corner: u32,
    face: u32,
    normal: Vec3,
}

impl Vertices {
    pub fn new(parsed: &Parsed) -> Self {
        let face_normals: Vec<_> = parsed.faces.par_iter().map(|face| face_normal(parsed, face)).collect();
        let mut uses = Vec::with_capacity(parsed.corners.len());
        for (face, own) in (0..).zip(&parsed.faces) {
            uses.extend(own.corners.clone().map(|at| {
                let Corner { position, normal, .. } = parsed.corners[at];
                let normal = normal.map_or(Vec3::ZERO, |normal| parsed.normals[normal as usize].normalize_or_zero());
                Use { position, corner: at as u32, face, normal }
            }));
        }
        uses.par_sort_unstable_by_key(|own| u64::from(own.position) << 32 | u64::from(own.corner));
        let shade_and_number = |around: &mut [Use]| {
            shade(parsed, &face_normals, around);
            let key = |own: &Use| {
                let (material, uv) = (parsed.faces[own.face as usize].material, parsed.corners[own.corner as usize].uv);
                (material, uv, own.normal.x.to_bits(), own.normal.y.to_bits(), own.normal.z.to_bits())
            };
            around.sort_unstable_by_key(key);
            // From here on, the uses of one vertex have the first one's corner as their position.
            for same in around.chunk_by_mut(|a, b| key(a) == key(b)) {
                let first = same[0].corner;
                same.iter_mut().for_each(|own| own.position = first);
            }
        };
        uses.par_chunk_by_mut(|a, b| a.position == b.position).for_each(shade_and_number);
        let (mut of_corner, mut normals) = (vec![0; parsed.corners.len()], Vec::new());
        for same in uses.chunk_by(|a, b| a.position == b.position) {
            same.iter().for_each(|own| of_corner[own.corner as usize] = normals.len() as u32);
            normals.push(same[0].normal);
        }
        Self { face_normals, of_corner, normals }
    }
}

fn face_normal(parsed: &Parsed, face: &Face) -> Vec3 {
    let corners = &parsed.corners[face.corners.clone()];
    let from_first =
        |corner: &Corner| parsed.positions[corner.position as usize] - parsed.positions[corners[0].position as usize];
    corners.windows(2).map(|pair| from_first(&pair[0]).cross(from_first(&pair[1]))).sum()
}

/// Gives a normal to each of one position's corners that has none.
fn shade(parsed: &Parsed, face_normals: &[Vec3], around: &mut [Use]) {
    if around.iter().all(|own| own.normal != Vec3::ZERO) {
        return;
    }
    let face = |own: &Use| {
        let normal = face_normals[own.face as usize];
        (own.face, normal, normal.normalize_or_zero(), parsed.faces[own.face as usize].smoothing)
    };
    let faces: Vec<_> = around.iter().map(face).collect();
    let whole = (faces.len() > MAX_CREASED_FACES).then(|| faces.iter().map(|face| face.1).sum::<Vec3>());
    for (own, &(face, _, unit, group)) in around.iter_mut().zip(&faces).filter(|own| own.0.normal == Vec3::ZERO) {
        let unit = if unit == Vec3::ZERO { Vec3::Y } else { unit };
        let blended = || {
            let mut sum = Vec3::ZERO;
            for &(other, normal, other_unit, other_group) in &faces {
                let blends = match group {
                    None => unit.dot(other_unit) > CREASE_COSINE,
                    Some(0) => other == face,
                    Some(_) => other_group == group,
                };
                if blends {
                    sum += normal;
                }
            }
            sum
        };
        own.normal = whole.unwrap_or_else(blended).normalize_or(unit);
    }
}
