//! From rows of four numbers, one a body, to lanes and back.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use super::{Real, Vector, WIDTH};

/// A vector and one more number, or a quaternion.
pub type Quad = glam::Vec4;

/// A row for each lane.
#[derive(Debug, Clone, Copy)]
pub struct Indices {
    rows: [u32; WIDTH],
    /// No less than any of them.
    highest: u32,
}

impl Indices {
    pub fn all(row: usize) -> Self {
        Self { rows: [row as u32; WIDTH], highest: row as u32 }
    }

    #[inline(always)]
    pub fn from_first(first: usize) -> Self {
        Self { rows: std::array::from_fn(|lane| (first + lane) as u32), highest: (first + WIDTH - 1) as u32 }
    }

    pub fn set(&mut self, lane: usize, row: usize) {
        (self.rows[lane], self.highest) = (row as u32, self.highest.max(row as u32));
    }
}

/// A [`Real`] of [`WIDTH`] lanes.
pub trait Wide: Real + Send + Sync {
    /// Each of the four numbers of one `part` of the rows, in lanes.
    fn gather<const N: usize>(self, rows: &[[Quad; N]], part: usize, at: &Indices) -> [Self; 4];
    fn scatter<const N: usize>(columns: [Self; 4], rows: &mut [[Quad; N]], part: usize, at: &Indices);
    /// Adds to the rows in the order of the lanes, several of which may name one row.
    fn scatter_add<const N: usize>(columns: [Self; 4], rows: &mut [[Quad; N]], part: usize, at: &Indices);
    /// The same from one quad for each lane, and back.
    fn columns(self, quads: &[Quad; WIDTH]) -> [Self; 4];
    fn quads(columns: [Self; 4]) -> [Quad; WIDTH];
    /// Runs `work` with this number's vector instructions switched on.
    fn dispatch<T>(self, work: impl FnOnce() -> T) -> T;

    #[inline(always)]
    fn gather_vector(self, rows: &[Quad], at: &Indices) -> (Vector<Self>, Self) {
        let [x, y, z, w] = self.gather::<1>(rows.as_chunks().0, 0, at);
        (Vector::new(x, y, z), w)
    }

    #[inline(always)]
    fn scatter_vector(vector: Vector<Self>, fourth: Self, rows: &mut [Quad], at: &Indices) {
        Self::scatter([vector.x, vector.y, vector.z, fourth], rows.as_chunks_mut::<1>().0, 0, at);
    }
}

/// Transposes each half of four vectors as a 4×4 matrix.
#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if a.simd.level().as_avx2().is_some() {
        use std::arch::x86_64::{_mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let (simd, [a, b, c, d]) = (a.simd, [a.into(), b.into(), c.into(), d.into()]);
        // SAFETY: the token proves that the processor has AVX.
        unsafe {
            let (low, other_low) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (high, other_high) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            return [
                _mm256_shuffle_ps::<0x44>(low, other_low).simd_into(simd),
                _mm256_shuffle_ps::<0xee>(low, other_low).simd_into(simd),
                _mm256_shuffle_ps::<0x44>(high, other_high).simd_into(simd),
                _mm256_shuffle_ps::<0xee>(high, other_high).simd_into(simd),
            ];
        }
    }
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let ([p, q, r, s], [t, u, v, w]) = (transposed_half([a.0, b.0, c.0, d.0]), transposed_half([a.1, b.1, c.1, d.1]));
    [p.combine(t), q.combine(u), r.combine(v), s.combine(w)]
}

#[inline(always)]
fn transposed_half<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let (low, high, other_low, other_high) = (a.zip_low(c), a.zip_high(c), b.zip_low(d), b.zip_high(d));
    [low.zip_low(other_low), low.zip_high(other_low), high.zip_low(other_high), high.zip_high(other_high)]
}

/// The rows of a lane in the low half and of its fellow in the high one.
#[inline(always)]
fn pair<S: Simd, const N: usize>(simd: S, rows: &[[Quad; N]], part: usize, at: &Indices, lane: usize) -> f32x8<S> {
    assert!((at.highest as usize) < rows.len());
    // SAFETY: no index is above the highest, which is in range.
    let (low, high) =
        unsafe { (rows.get_unchecked(at.rows[lane] as usize), rows.get_unchecked(at.rows[lane + 4] as usize)) };
    f32x4::simd_from(simd, low[part].to_array()).combine(f32x4::simd_from(simd, high[part].to_array()))
}

#[inline(always)]
fn row_mut<'a, const N: usize>(rows: &'a mut [[Quad; N]], at: &Indices, lane: usize) -> &'a mut [Quad; N] {
    assert!((at.highest as usize) < rows.len());
    // SAFETY: no index is above the highest, which is in range.
    unsafe { rows.get_unchecked_mut(at.rows[lane] as usize) }
}

impl<S: Simd> Wide for f32x8<S> {
    #[inline(always)]
    fn gather<const N: usize>(self, rows: &[[Quad; N]], part: usize, at: &Indices) -> [Self; 4] {
        let simd = self.simd;
        transposed([
            pair(simd, rows, part, at, 0),
            pair(simd, rows, part, at, 1),
            pair(simd, rows, part, at, 2),
            pair(simd, rows, part, at, 3),
        ])
    }

    #[inline(always)]
    fn scatter<const N: usize>(columns: [Self; 4], rows: &mut [[Quad; N]], part: usize, at: &Indices) {
        for (lane, quad) in Self::quads(columns).into_iter().enumerate() {
            row_mut(rows, at, lane)[part] = quad;
        }
    }

    #[inline(always)]
    fn scatter_add<const N: usize>(columns: [Self; 4], rows: &mut [[Quad; N]], part: usize, at: &Indices) {
        for (lane, quad) in Self::quads(columns).into_iter().enumerate() {
            row_mut(rows, at, lane)[part] += quad;
        }
    }

    #[inline(always)]
    fn columns(self, quads: &[Quad; WIDTH]) -> [Self; 4] {
        self.gather::<1>(quads.as_chunks().0, 0, &Indices::from_first(0))
    }

    #[inline(always)]
    fn quads(columns: [Self; 4]) -> [Quad; WIDTH] {
        let mut quads = [Quad::ZERO; WIDTH];
        for (lane, both) in transposed(columns).into_iter().enumerate() {
            let (low, high) = both.split();
            (quads[lane], quads[lane + 4]) = (Quad::from_array(low.into()), Quad::from_array(high.into()));
        }
        quads
    }

    #[inline(always)]
    fn dispatch<T>(self, work: impl FnOnce() -> T) -> T {
        self.simd.vectorize(work)
    }
}
