//! 3×3 matrices in lanes.

use std::ops::Mul;

use super::{Filled, Quaternion, Real, Vector};

/// By columns.
#[derive(Clone, Copy)]
pub struct Matrix<R>(pub [Vector<R>; 3]);

#[derive(Clone, Copy)]
pub struct Symmetric<R> {
    pub diagonal: Vector<R>,
    /// The entries yz, zx and xy.
    pub rest: Vector<R>,
}

/// A positive definite matrix as L·D·Lᵀ. Unlike an inverse by cofactors, that stays accurate in `f32` when one direction
/// is far stiffer than the others.
#[derive(Clone, Copy)]
pub struct Factors<R> {
    /// The entries zy, zx and yx of L.
    lower: Vector<R>,
    inverse_diagonal: Vector<R>,
}

impl<R: Real> Quaternion<R> {
    /// The same rotation, for when it is applied to several vectors.
    #[inline(always)]
    pub fn to_matrix(self) -> Matrix<R> {
        let (Vector { x, y, z }, twice, w) = (self.axis, self.axis + self.axis, self.w);
        let (xx, yy, zz, xy, yz, zx) = (twice.x * x, twice.y * y, twice.z * z, twice.x * y, twice.y * z, twice.z * x);
        let (one, turn) = (w.with(1.0), twice * w);
        Matrix([
            Vector::new(one - yy - zz, xy + turn.z, zx - turn.y),
            Vector::new(xy - turn.z, one - zz - xx, yz + turn.x),
            Vector::new(zx + turn.y, yz - turn.x, one - xx - yy),
        ])
    }
}

impl<R: Real> Matrix<R> {
    #[inline(always)]
    pub fn transposed(self) -> Self {
        let [a, b, c] = self.0;
        Self([Vector::new(a.x, b.x, c.x), Vector::new(a.y, b.y, c.y), Vector::new(a.z, b.z, c.z)])
    }

    /// `more + self · vector`.
    #[inline(always)]
    pub fn times_plus(self, vector: Vector<R>, more: Vector<R>) -> Vector<R> {
        more.plus(self.0[0], vector.x).plus(self.0[1], vector.y).plus(self.0[2], vector.z)
    }

    /// `self + a · bᵀ`.
    #[inline(always)]
    pub fn plus_outer(self, a: Vector<R>, b: Vector<R>) -> Self {
        Self([self.0[0].plus(a, b.x), self.0[1].plus(a, b.y), self.0[2].plus(a, b.z)])
    }

    /// Adds `vector ×` each column of `other`.
    #[inline(always)]
    pub fn plus_cross(self, vector: Vector<R>, other: Self) -> Self {
        let ([a, b, c], [d, e, f]) = (self.0, other.0);
        Self([a.plus_cross(vector, d), b.plus_cross(vector, e), c.plus_cross(vector, f)])
    }

    /// Its diagonal and one triangle, for when it is known to be symmetric.
    #[inline(always)]
    pub fn symmetric(self) -> Symmetric<R> {
        let [a, b, c] = self.0;
        Symmetric { diagonal: Vector::new(a.x, b.y, c.z), rest: Vector::new(b.z, c.x, a.y) }
    }
}

impl<R: Real> Symmetric<R> {
    #[inline(always)]
    pub fn whole(self) -> Matrix<R> {
        let (d, o) = (self.diagonal, self.rest);
        Matrix([Vector::new(d.x, o.z, o.y), Vector::new(o.z, d.y, o.x), Vector::new(o.y, o.x, d.z)])
    }

    #[inline(always)]
    pub fn trace(self) -> R {
        self.diagonal.x + self.diagonal.y + self.diagonal.z
    }

    #[inline(always)]
    pub fn plus_diagonal(self, more: R) -> Self {
        Self { diagonal: self.diagonal + Vector::filled(more), ..self }
    }

    /// `self + a · bᵀ`, for vectors that are parallel.
    #[inline(always)]
    pub fn plus_outer(self, a: Vector<R>, b: Vector<R>) -> Self {
        self.whole().plus_outer(a, b).symmetric()
    }

    #[inline(always)]
    pub fn factors(self) -> Factors<R> {
        let (d, o, first) = (self.diagonal, self.rest, self.diagonal.x.recip());
        let (yx, zx) = (o.z * first, o.y * first);
        let (second, below) = ((-yx).mul_add(o.z, d.y).recip(), (-zx).mul_add(o.z, o.x));
        let zy = below * second;
        let third = (-zy).mul_add(below, (-zx).mul_add(o.y, d.z)).recip();
        Factors { lower: Vector::new(zy, zx, yx), inverse_diagonal: Vector::new(first, second, third) }
    }
}

impl<R: Real> Factors<R> {
    /// L⁻¹ · `vector`.
    #[inline(always)]
    pub fn forward(self, vector: Vector<R>) -> Vector<R> {
        let y = (-self.lower.z).mul_add(vector.x, vector.y);
        Vector::new(vector.x, y, (-self.lower.x).mul_add(y, (-self.lower.y).mul_add(vector.x, vector.z)))
    }

    /// D⁻¹ · `vector`.
    #[inline(always)]
    pub fn divide(self, vector: Vector<R>) -> Vector<R> {
        let by = self.inverse_diagonal;
        Vector::new(vector.x * by.x, vector.y * by.y, vector.z * by.z)
    }

    /// L⁻ᵀ · `vector`.
    #[inline(always)]
    pub fn backward(self, vector: Vector<R>) -> Vector<R> {
        let y = (-self.lower.x).mul_add(vector.z, vector.y);
        Vector::new((-self.lower.z).mul_add(y, (-self.lower.y).mul_add(vector.z, vector.x)), y, vector.z)
    }

    #[inline(always)]
    pub fn solve(self, vector: Vector<R>) -> Vector<R> {
        self.backward(self.divide(self.forward(vector)))
    }
}

impl<R: Real> Mul<Vector<R>> for Matrix<R> {
    type Output = Vector<R>;

    #[inline(always)]
    fn mul(self, vector: Vector<R>) -> Vector<R> {
        (self.0[0] * vector.x).plus(self.0[1], vector.y).plus(self.0[2], vector.z)
    }
}

impl<R: Real> Filled<R> for Matrix<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        Self(Filled::filled(number))
    }
}

impl<R: Real> Filled<R> for Symmetric<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        Self { diagonal: Vector::filled(number), rest: Vector::filled(number) }
    }
}

impl<R: Real> Filled<R> for Factors<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        Self { lower: Vector::filled(number), inverse_diagonal: Vector::filled(number) }
    }
}
