//! Linear blend skinning: the hot loop, two vertices at a time where the processor has AVX2.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::Weights;

/// Vertices for each thread's task.
const TASK: usize = 16_384;

/// Some vertices with their influences, and room for the result. Normals may be empty.
struct Batch<'a> {
    slots: &'a [u16],
    shares: &'a [f32],
    stride: usize,
    from: [&'a [Vec3]; 2],
    to: [&'a mut [Vec3]; 2],
}

/// By the cofactor matrix, which is right under uneven scale and needs no inverse.
pub(super) fn turn_normal(m: &Mat3A, normal: Vec3) -> Vec3 {
    let cofactor = Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
    let side = cofactor.x_axis.dot(m.x_axis).signum();
    (cofactor * Vec3A::from(normal) * side).normalize_or(Vec3A::Y).into()
}

/// `from` and `to` are positions and then normals.
pub(super) fn skin(
    weights: &Weights,
    palette: &[Affine3A],
    from: [&[Vec3]; 2],
    [positions, normals]: [&mut [Vec3]; 2],
) {
    let (stride, mut normals) = (weights.max_influences(), normals.chunks_mut(TASK));
    let batch = |(at, positions): (usize, _)| {
        let to: [&mut [Vec3]; 2] = [positions, normals.next().unwrap_or_default()];
        let (slots, shares) = weights.rows(at * TASK..at * TASK + to[0].len());
        let from = [0, 1].map(|kind| from[kind].get(at * TASK..).map_or(&[][..], |rest| &rest[..to[kind].len()]));
        Batch { slots, shares, stride, from, to }
    };
    let mut batches: Vec<_> = positions.chunks_mut(TASK).enumerate().map(batch).collect();
    let run = |batch: &mut Batch| {
        let done = wide::skin(batch, palette);
        batch.finish(done, palette);
    };
    if batches.len() > 1 { batches.par_iter_mut().for_each(run) } else { batches.iter_mut().for_each(run) }
}

impl Batch<'_> {
    /// Does the vertices from `first` on, on any processor.
    fn finish(&mut self, first: usize, palette: &[Affine3A]) {
        let rows = self.slots.chunks_exact(self.stride).zip(self.shares.chunks_exact(self.stride));
        for (vertex, (slots, shares)) in rows.enumerate().skip(first) {
            let mut sum = Affine3A::ZERO;
            for (&slot, &share) in slots.iter().zip(shares).take_while(|pair| *pair.1 > 0.0) {
                sum.matrix3 += palette[usize::from(slot)].matrix3 * share;
                sum.translation += palette[usize::from(slot)].translation * share;
            }
            self.to[0][vertex] = sum.transform_point3(self.from[0][vertex]);
            if let Some(&normal) = self.from[1].get(vertex) {
                self.to[1][vertex] = turn_normal(&sum.matrix3, normal);
            }
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod wide {
    pub(super) fn skin(_: &mut super::Batch, _: &[glam::Affine3A]) -> usize {
        0
    }
}

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;

    use glam::{Affine3A, Vec3, Vec3A};

    use super::Batch;

    /// Returns how many vertices it has done.
    pub(super) fn skin(batch: &mut Batch, palette: &[Affine3A]) -> usize {
        let is_usual = batch.stride == 4
            && !batch.from[1].is_empty()
            && palette.iter().all(|m| m.is_finite() && m.matrix3.determinant() > 0.0);
        if !(is_usual && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
            return 0;
        }
        // SAFETY: the processor has both features.
        unsafe { skin_pairs(batch, palette) }
    }

    /// Each half of a register is a vector of one of the two vertices.
    #[target_feature(enable = "avx2,fma")]
    fn skin_pairs(batch: &mut Batch, palette: &[Affine3A]) -> usize {
        let join = |low: Vec3A, high: Vec3A| _mm256_set_m128(high.into(), low.into());
        let halves = |m: &Affine3A| [join(m.matrix3.x_axis, m.matrix3.y_axis), join(m.matrix3.z_axis, m.translation)];
        let palette: Vec<_> = palette.iter().map(halves).collect();
        let blend = |slots: &[u16], shares: &[f32]| {
            let (first, share) = (&palette[usize::from(slots[0])], _mm256_set1_ps(shares[0]));
            let mut sum = [_mm256_mul_ps(first[0], share), _mm256_mul_ps(first[1], share)];
            for at in 1..4 {
                let (matrix, share) = (&palette[usize::from(slots[at])], _mm256_set1_ps(shares[at]));
                sum = [_mm256_fmadd_ps(matrix[0], share, sum[0]), _mm256_fmadd_ps(matrix[1], share, sum[1])];
            }
            sum
        };
        let spread = |[a, b]: &[Vec3; 2]| {
            let part = |a: f32, b: f32| _mm256_blend_ps::<0xf0>(_mm256_set1_ps(a), _mm256_set1_ps(b));
            [part(a.x, b.x), part(a.y, b.y), part(a.z, b.z)]
        };
        let split = |both: __m256| {
            [Vec3A::from(_mm256_castps256_ps128(both)).into(), Vec3A::from(_mm256_extractf128_ps::<1>(both)).into()]
        };
        let yzx = |v: __m256| _mm256_permute_ps::<0b11_00_10_01>(v);

        let influences = batch.slots.as_chunks::<8>().0.iter().zip(batch.shares.as_chunks::<8>().0);
        let from = batch.from[0].as_chunks::<2>().0.iter().zip(batch.from[1].as_chunks::<2>().0);
        let [positions, normals] = &mut batch.to;
        let to = positions.as_chunks_mut::<2>().0.iter_mut().zip(normals.as_chunks_mut::<2>().0);
        for (((slots, shares), (position, normal)), (placed, turned)) in influences.zip(from).zip(to) {
            let (a, b) = (blend(&slots[..4], &shares[..4]), blend(&slots[4..], &shares[4..]));
            let (c0, c1) = (_mm256_permute2f128_ps::<0x20>(a[0], b[0]), _mm256_permute2f128_ps::<0x31>(a[0], b[0]));
            let (c2, c3) = (_mm256_permute2f128_ps::<0x20>(a[1], b[1]), _mm256_permute2f128_ps::<0x31>(a[1], b[1]));
            let [x, y, z] = spread(position);
            // Rounded as glam rounds it, so that a vertex of one joint lands exactly where rigid skinning puts it.
            let flat = _mm256_add_ps(_mm256_mul_ps(c0, x), _mm256_mul_ps(c1, y));
            *placed = split(_mm256_add_ps(_mm256_add_ps(flat, _mm256_mul_ps(c2, z)), c3));

            // The cofactor matrix times n is c2 × (y c0 − x c1) + c0 × z c1.
            let [x, y, z] = spread(normal);
            let (u, v) = (_mm256_fmsub_ps(y, c0, _mm256_mul_ps(x, c1)), _mm256_mul_ps(z, c1));
            let plus = _mm256_fmadd_ps(c2, yzx(u), _mm256_mul_ps(c0, yzx(v)));
            let minus = _mm256_fmadd_ps(yzx(c2), u, _mm256_mul_ps(yzx(c0), v));
            let n = yzx(_mm256_sub_ps(plus, minus));
            let squares = _mm256_mul_ps(n, n);
            let length = _mm256_sqrt_ps(_mm256_add_ps(_mm256_add_ps(squares, yzx(squares)), yzx(yzx(squares))));
            let is_sound = _mm256_cmp_ps::<_CMP_GT_OQ>(length, _mm256_setzero_ps());
            *turned = split(_mm256_blendv_ps(join(Vec3A::Y, Vec3A::Y), _mm256_div_ps(n, length), is_sound));
        }
        batch.from[0].len() / 2 * 2
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn the_wide_loop_agrees_with_the_plain_one() {
        let (mut random, count) = (fastrand::Rng::with_seed(5), TASK + 101);
        let mut any = || Vec3::from([0; 3].map(|_| random.f32() - 0.5));
        let matrix = |_| Affine3A::from_scale_rotation_translation(any() + 1.0, Quat::from_scaled_axis(any()), any());
        let palette: Vec<_> = (0..9).map(matrix).collect();
        let (from, mut weights) =
            ([0; 2].map(|_| (0..count).map(|_| any()).collect::<Vec<_>>()), Weights::new(count, 4));
        (0..count).for_each(|v| _ = weights.set(v, &mut [0, 2, 5, 7].map(|at| (((v + at) % 9) as u16, any().x + 0.3))));
        let ([mut positions, mut normals], [mut plain_places, mut plain_normals]) = (from.clone(), from.clone());
        skin(&weights, &palette, [&from[0], &from[1]], [&mut positions, &mut normals]);
        let (slots, shares) = weights.rows(0..count);
        Batch { slots, shares, stride: 4, from: [&from[0], &from[1]], to: [&mut plain_places, &mut plain_normals] }
            .finish(0, &palette);
        let pairs = positions.iter().zip(&plain_places).chain(normals.iter().zip(&plain_normals));
        assert!(pairs.map(|(a, b)| a.distance(*b)).fold(0.0, f32::max) < 1e-5 && positions != from[0]);
    }
}
