//! Choosing the vector instructions that the processor has.

use fearless_simd::{Level, Simd, SimdBase, f32x8};

use super::Wide;

#[cfg(target_arch = "x86_64")]
pub type Avx2 = f32x8<fearless_simd::Avx2>;

/// Lanes in the vector instructions that every processor of the build's kind has.
#[cfg(target_arch = "x86_64")]
pub type Baseline = f32x8<fearless_simd::Sse2>;
#[cfg(target_arch = "aarch64")]
pub type Baseline = f32x8<fearless_simd::Neon>;
#[cfg(target_feature = "simd128")]
pub type Baseline = f32x8<fearless_simd::WasmSimd128>;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
pub type Baseline = f32x8<fearless_simd::Fallback>;

/// Zero in every lane, as the best kind of number that the processor has.
pub enum Zero {
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Baseline(Baseline),
}

impl Zero {
    #[inline]
    pub fn of(level: Level) -> Self {
        fn zero<S: Simd>(simd: Option<S>) -> f32x8<S> {
            f32x8::splat(simd.expect("the build's processors all have these"), 0.0)
        }
        #[cfg(target_arch = "x86_64")]
        return match level.as_avx2() {
            Some(simd) => Self::Avx2(zero(Some(simd))),
            None => Self::Baseline(zero(level.as_sse2())),
        };
        #[cfg(target_arch = "aarch64")]
        return Self::Baseline(zero(level.as_neon()));
        #[cfg(target_feature = "simd128")]
        return Self::Baseline(zero(level.as_wasm_simd128()));
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
        return (level, Self::Baseline(zero(Some(fearless_simd::Fallback::new())))).1;
    }
}

/// A job that keeps no lanes from one call to the next.
pub trait InLanes: Sized {
    /// It must be `#[inline(always)]`.
    fn run_with<R: Wide>(self, zero: R);

    #[inline]
    fn run(self) {
        #[inline(always)]
        fn dispatch<R: Wide>(job: impl InLanes, zero: R) {
            zero.dispatch(
                #[inline(always)]
                move || job.run_with(zero),
            );
        }
        match Zero::of(Level::new()) {
            #[cfg(target_arch = "x86_64")]
            Zero::Avx2(zero) => dispatch(self, zero),
            Zero::Baseline(zero) => dispatch(self, zero),
        }
    }
}
