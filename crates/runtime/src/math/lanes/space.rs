//! Vectors and quaternions in lanes, which glam does not have.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{Quat, Vec3};

use super::{Filled, Lanes, Real, single, wide};

wide! {
    pub struct Vector for Vec3 { pub x: R, pub y: R, pub z: R }
}

/// A unit quaternion.
#[derive(Clone, Copy)]
pub struct Quaternion<R> {
    pub axis: Vector<R>,
    pub w: R,
}

impl<R: Real> Vector<R> {
    #[inline(always)]
    pub fn new(x: R, y: R, z: R) -> Self {
        Self { x, y, z }
    }

    /// `plain` in every lane.
    #[inline(always)]
    pub fn all(like: R, plain: Vec3) -> Self {
        Self::new(like.with(plain.x), like.with(plain.y), like.with(plain.z))
    }

    #[inline(always)]
    pub fn scaled(self, by: f32) -> Self {
        self * self.x.with(by)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
    }

    /// `more + self · other`.
    #[inline(always)]
    pub fn dot_plus(self, other: Self, more: R) -> R {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x.mul_add(other.x, more)))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.mul_add(other.z, -(self.z * other.y)),
            self.z.mul_add(other.x, -(self.x * other.z)),
            self.x.mul_add(other.y, -(self.y * other.x)),
        )
    }

    /// `self + other × by`.
    #[inline(always)]
    pub fn plus(self, other: Self, by: R) -> Self {
        Self::new(other.x.mul_add(by, self.x), other.y.mul_add(by, self.y), other.z.mul_add(by, self.z))
    }

    /// `self + a × b`.
    #[inline(always)]
    pub fn plus_cross(self, a: Self, b: Self) -> Self {
        Self::new(
            a.y.mul_add(b.z, (-a.z).mul_add(b.y, self.x)),
            a.z.mul_add(b.x, (-a.x).mul_add(b.z, self.y)),
            a.x.mul_add(b.y, (-a.y).mul_add(b.x, self.z)),
        )
    }

    #[inline(always)]
    pub fn length_squared(self) -> R {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> R {
        self.length_squared().sqrt()
    }

    /// The direction is X if there is no length.
    #[inline(always)]
    pub fn direction_and_length(self) -> (Self, R) {
        let length = self.length();
        ((self * length.recip()).or(length.is_above(1e-15), Self::all(length, Vec3::X)), length)
    }

    /// What is left of it, square to a unit `normal`.
    #[inline(always)]
    pub fn across(self, normal: Self) -> Self {
        self.plus(normal, -self.dot(normal))
    }

    #[inline(always)]
    pub fn or(self, mask: R::Mask, other: Self) -> Self {
        Self::new(self.x.or(mask, other.x), self.y.or(mask, other.y), self.z.or(mask, other.z))
    }
}

impl<R: Real> Quaternion<R> {
    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { axis: -self.axis, w: self.w }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.w.mul_add(other.w, self.axis.dot(other.axis))
    }

    #[inline(always)]
    pub fn times(self, by: R) -> Self {
        Self { axis: self.axis * by, w: self.w * by }
    }

    /// The same turn, the short way round.
    #[inline(always)]
    pub fn shortest(self) -> Self {
        self.times(self.w.with(-1.0).or((-self.w).is_above(0.0), self.w.with(1.0)))
    }

    /// After a small rotation vector in world space.
    #[inline(always)]
    pub fn rotated_by(self, rotation: Vector<R>) -> Self {
        let half = rotation.scaled(0.5);
        let turned =
            Self { axis: self.axis.plus(half, self.w).plus_cross(half, self.axis), w: self.w - half.dot(self.axis) };
        turned.times(turned.dot(turned).sqrt().recip())
    }

    /// Where it takes Z.
    #[inline(always)]
    pub fn z_axis(self) -> Vector<R> {
        let (Vector { x, y, z }, twice, w) = (self.axis, self.axis + self.axis, self.w);
        Vector::new(
            twice.x.mul_add(z, twice.y * w),
            twice.y.mul_add(z, -(twice.x * w)),
            -twice.x.mul_add(x, twice.y.mul_add(y, w.with(-1.0))),
        )
    }
}

impl<R: Real> Add for Vector<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<R: Real> Sub for Vector<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<R: Real> Neg for Vector<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<R: Real> Mul<R> for Vector<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: R) -> Self {
        Self::new(self.x * by, self.y * by, self.z * by)
    }
}

impl<R: Real> Mul for Quaternion<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let axis = (other.axis * self.w).plus(self.axis, other.w).plus_cross(self.axis, other.axis);
        Self { axis, w: self.w.mul_add(other.w, -self.axis.dot(other.axis)) }
    }
}

impl<R: Real> Mul<Vector<R>> for Quaternion<R> {
    type Output = Vector<R>;

    #[inline(always)]
    fn mul(self, vector: Vector<R>) -> Vector<R> {
        let twice = self.axis.cross(vector.scaled(2.0));
        vector.plus(twice, self.w).plus_cross(self.axis, twice)
    }
}

impl<R: Real> Filled<R> for Quaternion<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        Self { axis: Vector::filled(number), w: number }
    }
}

impl<R: Real> Lanes<R, Quat> for Quaternion<R> {
    #[inline(always)]
    fn load(&mut self, lane: usize, plain: &Quat) {
        self.axis.load(lane, &plain.xyz());
        self.w.load(lane, &plain.w);
    }

    #[inline(always)]
    fn store(&self, lane: usize, plain: &mut Quat) {
        *plain = Quat::from_array([&self.axis.x, &self.axis.y, &self.axis.z, &self.w].map(|part| part.lanes()[lane]));
    }
}

impl From<Vec3> for Vector<f32> {
    #[inline(always)]
    fn from(plain: Vec3) -> Self {
        single(&plain)
    }
}

impl From<Quat> for Quaternion<f32> {
    #[inline(always)]
    fn from(plain: Quat) -> Self {
        single(&plain)
    }
}

impl Vector<f32> {
    #[inline(always)]
    pub fn plain(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}
