//! Numbers with eight lanes, so that one instruction works on eight bodies, joints, contacts or keys.
//!
//! Each job is written once, for any [`Real`]. Nothing crosses between lanes, so a figure moves the same alone or in
//! a crowd. All that works on lanes is `#[inline(always)]` and uses no closure: only code that is inlined into the
//! dispatch is compiled for the processor's vector instructions.

mod gather;
mod level;
mod matrix;
mod real;
mod space;

pub(crate) use gather::{Indices, Quad, Wide};
#[cfg(target_arch = "x86_64")]
pub(crate) use level::Avx2;
pub(crate) use level::{Baseline, InLanes, Zero};
pub(crate) use matrix::{Factors, Matrix, Symmetric};
pub(crate) use real::{Mask, Real, WIDTH};
pub(crate) use space::{Quaternion, Vector};

/// Is made of nothing but lanes.
pub(crate) trait Filled<R>: Copy {
    fn filled(number: R) -> Self;
}

/// Holds a `Plain` value in each lane.
pub(crate) trait Lanes<R: Real, Plain>: Filled<R> {
    fn load(&mut self, lane: usize, plain: &Plain);
    fn store(&self, lane: usize, plain: &mut Plain);
}

/// One value, in one lane.
#[inline(always)]
pub(crate) fn single<Plain, Wide: Lanes<f32, Plain>>(plain: &Plain) -> Wide {
    let mut wide = Wide::filled(0.0);
    wide.load(0, plain);
    wide
}

impl<R: Real> Filled<R> for R {
    #[inline(always)]
    fn filled(number: R) -> Self {
        number
    }
}

impl<R: Real, Wide: Filled<R>, const N: usize> Filled<R> for [Wide; N] {
    #[inline(always)]
    fn filled(number: R) -> Self {
        [Wide::filled(number); N]
    }
}

impl<R: Real> Lanes<R, f32> for R {
    #[inline(always)]
    fn load(&mut self, lane: usize, plain: &f32) {
        self.lanes_mut()[lane] = *plain;
    }

    #[inline(always)]
    fn store(&self, lane: usize, plain: &mut f32) {
        *plain = self.lanes()[lane];
    }
}

impl<R: Real, Plain, Wide: Lanes<R, Plain>, const N: usize> Lanes<R, [Plain; N]> for [Wide; N] {
    #[inline(always)]
    fn load(&mut self, lane: usize, plain: &[Plain; N]) {
        (0..N).for_each(|at| self[at].load(lane, &plain[at]));
    }

    #[inline(always)]
    fn store(&self, lane: usize, plain: &mut [Plain; N]) {
        (0..N).for_each(|at| self[at].store(lane, &mut plain[at]));
    }
}

/// Declares a struct that has, in lanes, some fields of a plain one. Those after `reads` are never stored back.
macro_rules! wide {
    (
        $(#[$about:meta])*
        $seen:vis struct $wide:ident for $plain:ty {
            $($own_seen:vis $own:ident: $own_type:ty),* $(,)?
        } $(reads { $($read_seen:vis $read:ident: $read_type:ty),* $(,)? })?
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy)]
        $seen struct $wide<R> {
            $($own_seen $own: $own_type,)*
            $($($read_seen $read: $read_type,)*)?
        }

        impl<R: $crate::math::lanes::Real> $crate::math::lanes::Filled<R> for $wide<R> {
            #[inline(always)]
            fn filled(number: R) -> Self {
                use $crate::math::lanes::Filled;
                Self { $($own: Filled::filled(number),)* $($($read: Filled::filled(number),)*)? }
            }
        }

        impl<R: $crate::math::lanes::Real> $crate::math::lanes::Lanes<R, $plain> for $wide<R> {
            #[inline(always)]
            fn load(&mut self, lane: usize, plain: &$plain) {
                use $crate::math::lanes::Lanes;
                $(Lanes::<R, _>::load(&mut self.$own, lane, &plain.$own);)*
                $($(Lanes::<R, _>::load(&mut self.$read, lane, &plain.$read);)*)?
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn store(&self, lane: usize, plain: &mut $plain) {
                $($crate::math::lanes::Lanes::<R, _>::store(&self.$own, lane, &mut plain.$own);)*
            }
        }
    };
}
pub(crate) use wide;
