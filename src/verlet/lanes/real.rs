//! A plain `f64`, or eight of them, behind one trait.

use std::ops::{Add, BitAnd, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

/// The most lanes that a [`Real`] has.
pub const WIDTH: usize = 8;

/// A yes or a no for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;
}

pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Mask: Mask;
    const LANES: usize;

    /// `value` in every lane. It takes a number to copy the proof that the processor has the instructions.
    fn with(self, value: f64) -> Self;
    fn lanes(&self) -> &[f64];
    fn lanes_mut(&mut self) -> &mut [f64];
    fn sqrt(self) -> Self;
    /// `self × by + more`, rounded once.
    fn mul_add(self, by: Self, more: Self) -> Self;

    fn abs(self) -> Self;
    fn exceeds(self, other: Self) -> Self::Mask;
    /// Itself in the lanes of `mask`, and `other` in the rest.
    fn or(self, mask: Self::Mask, other: Self) -> Self;

    #[inline(always)]
    fn is_above(self, limit: f64) -> Self::Mask {
        self.exceeds(self.with(limit))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.or(other.exceeds(self), other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.or(self.exceeds(other), other)
    }

    #[inline(always)]
    fn at_most(self, limit: f64) -> Self {
        self.min(self.with(limit))
    }

    #[inline(always)]
    fn at_least(self, limit: f64) -> Self {
        self.max(self.with(limit))
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.with(1.0) / self
    }
}

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

impl Real for f64 {
    type Mask = bool;
    const LANES: usize = 1;

    #[inline(always)]
    fn with(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn mul_add(self, by: Self, more: Self) -> Self {
        f64::mul_add(self, by, more)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> bool {
        self > other
    }

    #[inline(always)]
    fn or(self, mask: bool, other: Self) -> Self {
        if mask { self } else { other }
    }
}

impl<S: Simd> Mask for mask64x8<S> {
    #[inline(always)]
    fn any(self) -> bool {
        self.any_true()
    }
}

impl<S: Simd> Real for f64x8<S> {
    type Mask = mask64x8<S>;
    const LANES: usize = WIDTH;

    #[inline(always)]
    fn with(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        self.as_slice()
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        self.as_mut_slice()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }

    #[inline(always)]
    fn mul_add(self, by: Self, more: Self) -> Self {
        SimdFloat::mul_add_precise(self, by, more)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        SimdBase::abs(self)
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> Self::Mask {
        self.simd_gt(other)
    }

    #[inline(always)]
    fn or(self, mask: Self::Mask, other: Self) -> Self {
        mask.select(self, other)
    }
}
