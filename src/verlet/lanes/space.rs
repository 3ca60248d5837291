//! Vectors, quaternions and matrices in lanes, which glam does not have.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{DQuat, DVec3};

use super::{Filled, Lanes, Mask, Real, single, wide};

wide! {
    pub struct Vector for DVec3 { pub x: R, pub y: R, pub z: R }
}

/// A unit quaternion.
#[derive(Clone, Copy)]
pub struct Turn<R> {
    pub axis: Vector<R>,
    pub w: R,
}

/// A symmetric 3×3 matrix.
#[derive(Clone, Copy)]
pub struct Symmetric<R> {
    pub diagonal: Vector<R>,
    /// The entries yz, zx and xy.
    pub rest: Vector<R>,
}

impl<R: Real> Vector<R> {
    #[inline(always)]
    pub fn new(x: R, y: R, z: R) -> Self {
        Self { x, y, z }
    }

    /// `plain` in every lane.
    #[inline(always)]
    pub fn all(like: R, plain: DVec3) -> Self {
        Self::new(like.with(plain.x), like.with(plain.y), like.with(plain.z))
    }

    #[inline(always)]
    pub fn to_array(self) -> [R; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub fn scaled(self, by: f64) -> Self {
        self * self.x.with(by)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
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
    fn plus_cross(self, a: Self, b: Self) -> Self {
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

    /// No less than the length, with no square root.
    #[inline(always)]
    pub fn rough_length(self) -> R {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    /// The direction is X if there is no length.
    #[inline(always)]
    pub fn direction_and_length(self) -> (Self, R) {
        let length = self.length();
        ((self * length.recip()).or(length.is_above(1e-150), Self::all(length, DVec3::X)), length)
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

impl<R: Real> Turn<R> {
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

    #[inline(always)]
    pub fn or(self, mask: R::Mask, other: Self) -> Self {
        Self { axis: self.axis.or(mask, other.axis), w: self.w.or(mask, other.w) }
    }

    /// After a small rotation vector in world space.
    #[inline(always)]
    pub fn turned_by(self, turn: Vector<R>) -> Self {
        let half = turn.scaled(0.5);
        let turned =
            Self { axis: self.axis.plus(half, self.w).plus_cross(half, self.axis), w: self.w - half.dot(self.axis) };
        // A small turn leaves it as good as unit, and each substep starts by making it so.
        let is_large = half.length_squared().is_above(1e-5);
        if is_large.any() { turned.times(turned.dot(turned).sqrt().recip()).or(is_large, turned) } else { turned }
    }
}

impl<R: Real> Symmetric<R> {
    /// The vector that it maps to `to`.
    #[inline(always)]
    pub fn solve(self, to: Vector<R>) -> Vector<R> {
        let (d, o) = (self.diagonal, self.rest);
        let [xx, yy, zz] = [d.y * d.z - o.x * o.x, d.z * d.x - o.y * o.y, d.x * d.y - o.z * o.z];
        let [yz, zx, xy] = [o.y * o.z - d.x * o.x, o.z * o.x - d.y * o.y, o.x * o.y - d.z * o.z];
        let rows = [Vector::new(xx, xy, zx), Vector::new(xy, yy, yz), Vector::new(zx, yz, zz)];
        Vector::new(rows[0].dot(to), rows[1].dot(to), rows[2].dot(to)) * rows[0].dot(Vector::new(d.x, o.z, o.y)).recip()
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

impl<R: Real> Mul for Turn<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let axis = (other.axis * self.w).plus(self.axis, other.w).plus_cross(self.axis, other.axis);
        Self { axis, w: self.w.mul_add(other.w, -self.axis.dot(other.axis)) }
    }
}

impl<R: Real> Mul<Vector<R>> for Turn<R> {
    type Output = Vector<R>;

    #[inline(always)]
    fn mul(self, vector: Vector<R>) -> Vector<R> {
        let twice = self.axis.cross(vector.scaled(2.0));
        vector.plus(twice, self.w).plus_cross(self.axis, twice)
    }
}

impl<R: Real> Add for Symmetric<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { diagonal: self.diagonal + other.diagonal, rest: self.rest + other.rest }
    }
}

impl<R: Real> Filled<R> for Turn<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        Self { axis: Vector::filled(number), w: number }
    }
}

impl<R: Real> Lanes<R, DQuat> for Turn<R> {
    #[inline(always)]
    fn load(&mut self, lane: usize, plain: &DQuat) {
        self.axis.load(lane, &plain.xyz());
        self.w.load(lane, &plain.w);
    }

    #[inline(always)]
    fn store(&self, lane: usize, plain: &mut DQuat) {
        *plain = DQuat::from_array([&self.axis.x, &self.axis.y, &self.axis.z, &self.w].map(|part| part.lanes()[lane]));
    }
}

impl From<DVec3> for Vector<f64> {
    #[inline(always)]
    fn from(plain: DVec3) -> Self {
        single(&plain)
    }
}

impl From<DQuat> for Turn<f64> {
    #[inline(always)]
    fn from(plain: DQuat) -> Self {
        single(&plain)
    }
}

impl Vector<f64> {
    #[inline(always)]
    pub fn plain(self) -> DVec3 {
        DVec3::new(self.x, self.y, self.z)
    }
}

impl Turn<f64> {
    #[inline(always)]
    pub fn plain(self) -> DQuat {
        DQuat::from_vec4(self.axis.plain().extend(self.w))
    }
}
