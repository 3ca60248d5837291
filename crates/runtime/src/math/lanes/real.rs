//! A plain `f32`, or eight of them, behind one trait.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

/// The most lanes that a [`Real`] has.
pub const WIDTH: usize = 8;

/// A yes or a no for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;
}

pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Mask;

    /// `value` in every lane. It takes a number to copy the proof that the processor has the instructions.
    fn with(self, value: f32) -> Self;
    fn lanes(&self) -> &[f32];
    fn lanes_mut(&mut self) -> &mut [f32];
    fn sqrt(self) -> Self;
    /// `self × by + more`, rounded once where the processor can.
    fn mul_add(self, by: Self, more: Self) -> Self;

    fn exceeds(self, other: Self) -> Self::Mask;
    /// Itself in the lanes of `mask`, and `other` in the rest.
    fn or(self, mask: Self::Mask, other: Self) -> Self;

    #[inline(always)]
    fn is_above(self, limit: f32) -> Self::Mask {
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
    fn at_most(self, limit: f32) -> Self {
        self.min(self.with(limit))
    }

    #[inline(always)]
    fn at_least(self, limit: f32) -> Self {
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

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn with(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        std::slice::from_mut(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn mul_add(self, by: Self, more: Self) -> Self {
        self * by + more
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

impl<S: Simd> Mask for mask32x8<S> {
    #[inline(always)]
    fn any(self) -> bool {
        self.any_true()
    }
}

impl<S: Simd> Real for f32x8<S> {
    type Mask = mask32x8<S>;

    #[inline(always)]
    fn with(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        self.as_slice()
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        self.as_mut_slice()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }

    #[inline(always)]
    fn mul_add(self, by: Self, more: Self) -> Self {
        SimdFloat::mul_add(self, by, more)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.simd.min_f32x8(self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.simd.max_f32x8(self, other)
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
