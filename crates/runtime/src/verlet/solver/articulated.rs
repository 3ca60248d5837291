//! The algebra that solves a tree of ball joints exactly, in linear time (Featherstone's articulated bodies; Baraff 1996).
//!
//! A body's correction is a small rotation about its pivot and a shift of that pivot. Its own inertia resists the
//! correction, and so does each spring on it, which over one substep acts as more inertia. From the leaves to the root,
//! each joint's rotation is eliminated and what is left is added to the parent. The root then solves for itself, and
//! the corrections go back down. Impulses are positional: mass × distance. Vectors are along the world's axes.

use crate::math::lanes::{Factors, Filled, Indices, Matrix, Quad, Real, Symmetric, Vector, Wide};

/// A share of an inertia that is added to its diagonal, so that rounding leaves it positive definite.
const ROUNDING: f32 = 1e-6;

/// A small rotation about a body's pivot, and the shift of that pivot.
#[derive(Clone, Copy)]
pub(super) struct Correction<R> {
    pub rotation: Vector<R>,
    pub shift: Vector<R>,
}

/// A body with all that hangs from it, about its pivot: its 6×6 inertia, and the impulse that it gets if it is not corrected.
#[derive(Clone, Copy)]
pub(super) struct Articulated<R> {
    pub angular: Symmetric<R>,
    /// The moment that it takes to shift the pivot without turning.
    coupling: Matrix<R>,
    linear: Symmetric<R>,
    moment: Vector<R>,
    pub impulse: Vector<R>,
}

/// An [`Articulated`] of one body.
pub(super) type Row = [Quad; 7];

/// How a joint turns, given the correction of its parent at the pivot.
#[derive(Clone, Copy)]
pub(super) struct Response<R> {
    factors: Factors<R>,
    /// Each is divided by L·D.
    free: Vector<R>,
    to_rotation: Matrix<R>,
    to_shift: Matrix<R>,
}

impl<R: Real> Correction<R> {
    /// How far it moves the point that is `arm` from the pivot.
    #[inline(always)]
    pub fn at(&self, arm: Vector<R>) -> Vector<R> {
        self.shift.plus_cross(self.rotation, arm)
    }
}

impl<R: Real> Articulated<R> {
    /// A mass at `arm` from the pivot, or a spring there that is as stiff in every direction.
    #[inline(always)]
    pub fn add_mass(&mut self, arm: Vector<R>, mass: R) {
        let (lever, [a, b, c]) = (arm * mass, self.coupling.0);
        self.angular = self.angular.plus_outer(-lever, arm).plus_diagonal(lever.dot(arm));
        self.coupling = Matrix([
            Vector::new(a.x, a.y + lever.z, a.z - lever.y),
            Vector::new(b.x - lever.z, b.y, b.z + lever.x),
            Vector::new(c.x + lever.y, c.y - lever.x, c.z),
        ]);
        self.linear = self.linear.plus_diagonal(mass);
    }

    /// The same along one unit direction alone.
    #[inline(always)]
    pub fn add_mass_along(&mut self, arm: Vector<R>, direction: Vector<R>, mass: R) {
        let lever = arm.cross(direction);
        self.angular = self.angular.plus_outer(lever * mass, lever);
        self.coupling = self.coupling.plus_outer(lever * mass, direction);
        self.linear = self.linear.plus_outer(direction * mass, direction);
    }

    /// An inertia about every axis, and a moment.
    #[inline(always)]
    pub fn add_rotor(&mut self, inertia: R, moment: Vector<R>) {
        (self.angular, self.moment) = (self.angular.plus_diagonal(inertia), self.moment + moment);
    }

    #[inline(always)]
    pub fn push(&mut self, arm: Vector<R>, impulse: Vector<R>) {
        (self.moment, self.impulse) = (self.moment.plus_cross(arm, impulse), self.impulse + impulse);
    }

    /// Counts its correction from where its pivot is once that has been moved back by `gap`.
    #[inline(always)]
    pub fn close(&mut self, gap: Vector<R>) {
        self.moment = self.coupling.times_plus(gap, self.moment);
        self.impulse = self.linear.whole().times_plus(gap, self.impulse);
    }

    /// Lets it turn about its pivot, under a joint's `moment`. `resistance` is its angular inertia with the joint's springs
    /// added. What is left is how it acts on its parent.
    #[inline(always)]
    pub fn eliminate(&mut self, resistance: Symmetric<R>, moment: Vector<R>) -> Response<R> {
        let factors = resistance.plus_diagonal(resistance.trace() * ROUNDING).factors();
        let (angular, coupling) = (forward(factors, self.angular.whole()), forward(factors, self.coupling));
        let (to_rotation, to_shift) = (divide(factors, angular), divide(factors, coupling));
        let free = factors.divide(factors.forward(self.moment + moment));
        self.angular = less_product(self.angular.whole(), angular, to_rotation).symmetric();
        self.coupling = less_product(self.coupling, angular, to_shift);
        self.linear = less_product(self.linear.whole(), coupling, to_shift).symmetric();
        self.moment = angular.transposed().times_plus(-free, self.moment);
        self.impulse = coupling.transposed().times_plus(-free, self.impulse);
        Response { factors, free, to_rotation, to_shift }
    }

    /// The same about a point from which its pivot is at `span`.
    #[inline(always)]
    pub fn seen_from(self, span: Vector<R>) -> Self {
        let coupling = self.coupling.plus_cross(span, self.linear.whole());
        let half = self.angular.whole().plus_cross(span, self.coupling.transposed());
        let angular = half.transposed().plus_cross(span, coupling.transposed()).symmetric();
        Self { angular, coupling, moment: self.moment.plus_cross(span, self.impulse), ..self }
    }

    /// The correction of a root, which nothing holds.
    #[inline(always)]
    pub fn solve(mut self) -> Correction<R> {
        let (none, least) = (Vector::filled(self.impulse.x.with(0.0)), self.linear.trace() * ROUNDING);
        let response = self.eliminate(self.angular, none);
        let shift = self.linear.plus_diagonal(least).factors().solve(self.impulse);
        Correction { rotation: response.turn(&Correction { rotation: none, shift }), shift }
    }

    #[inline(always)]
    fn parts(&self) -> [[R; 4]; 7] {
        let (Self { angular, linear, moment, impulse, .. }, [a, b, c]) = (self, self.coupling.0);
        [
            [angular.diagonal.x, angular.diagonal.y, angular.diagonal.z, moment.x],
            [angular.rest.x, angular.rest.y, angular.rest.z, moment.y],
            [linear.diagonal.x, linear.diagonal.y, linear.diagonal.z, moment.z],
            [linear.rest.x, linear.rest.y, linear.rest.z, moment.z],
            [a.x, a.y, a.z, impulse.x],
            [b.x, b.y, b.z, impulse.y],
            [c.x, c.y, c.z, impulse.z],
        ]
    }
}

impl Articulated<f32> {
    pub fn add_to(&self, row: &mut Row) {
        row.iter_mut().zip(self.parts()).for_each(|(own, part)| *own += Quad::from_array(part));
    }
}

impl<R: Wide> Articulated<R> {
    #[inline(always)]
    pub fn gather(zero: R, rows: &[Row], at: &Indices) -> Self {
        let mut parts = [(Vector::filled(zero), zero); 7];
        for (part, own) in parts.iter_mut().enumerate() {
            let [x, y, z, w] = zero.gather(rows, part, at);
            *own = (Vector::new(x, y, z), w);
        }
        let [a, b, c, d, e, f, g] = parts;
        Self {
            angular: Symmetric { diagonal: a.0, rest: b.0 },
            linear: Symmetric { diagonal: c.0, rest: d.0 },
            coupling: Matrix([e.0, f.0, g.0]),
            moment: Vector::new(a.1, b.1, c.1),
            impulse: Vector::new(e.1, f.1, g.1),
        }
    }

    #[inline(always)]
    pub fn scatter(&self, rows: &mut [Row], at: &Indices) {
        let [a, b, c, d, e, f, g] = self.parts();
        R::scatter(a, rows, 0, at);
        R::scatter(b, rows, 1, at);
        R::scatter(c, rows, 2, at);
        R::scatter(d, rows, 3, at);
        R::scatter(e, rows, 4, at);
        R::scatter(f, rows, 5, at);
        R::scatter(g, rows, 6, at);
    }

    #[inline(always)]
    pub fn scatter_add(&self, rows: &mut [Row], at: &Indices) {
        let [a, b, c, d, e, f, g] = self.parts();
        R::scatter_add(a, rows, 0, at);
        R::scatter_add(b, rows, 1, at);
        R::scatter_add(c, rows, 2, at);
        R::scatter_add(d, rows, 3, at);
        R::scatter_add(e, rows, 4, at);
        R::scatter_add(f, rows, 5, at);
        R::scatter_add(g, rows, 6, at);
    }
}

impl<R: Real> Response<R> {
    /// The child's rotation less the parent's.
    #[inline(always)]
    pub fn turn(&self, parent: &Correction<R>) -> Vector<R> {
        self.factors
            .backward(self.to_shift.times_plus(-parent.shift, self.to_rotation.times_plus(-parent.rotation, self.free)))
    }
}

#[inline(always)]
fn forward<R: Real>(factors: Factors<R>, Matrix([a, b, c]): Matrix<R>) -> Matrix<R> {
    Matrix([factors.forward(a), factors.forward(b), factors.forward(c)])
}

#[inline(always)]
fn divide<R: Real>(factors: Factors<R>, Matrix([a, b, c]): Matrix<R>) -> Matrix<R> {
    Matrix([factors.divide(a), factors.divide(b), factors.divide(c)])
}

/// `from − leftᵀ · right`.
#[inline(always)]
fn less_product<R: Real>(from: Matrix<R>, left: Matrix<R>, right: Matrix<R>) -> Matrix<R> {
    let (left, [a, b, c], [d, e, f]) = (left.transposed(), from.0, right.0);
    Matrix([left.times_plus(-d, a), left.times_plus(-e, b), left.times_plus(-f, c)])
}

impl<R: Real> Filled<R> for Articulated<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        let (symmetric, vector) = (Symmetric::filled(number), Vector::filled(number));
        Self {
            angular: symmetric,
            coupling: Matrix::filled(number),
            linear: symmetric,
            moment: vector,
            impulse: vector,
        }
    }
}

impl<R: Real> Filled<R> for Response<R> {
    #[inline(always)]
    fn filled(number: R) -> Self {
        let matrix = Matrix::filled(number);
        Self { factors: Factors::filled(number), free: Vector::filled(number), to_rotation: matrix, to_shift: matrix }
    }
}
