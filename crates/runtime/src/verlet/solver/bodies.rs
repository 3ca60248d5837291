//! The bodies of a step: in lanes to be moved on, and in rows for constraints to gather.

use glam::{Quat, Vec3};

use super::articulated::{Articulated, Correction, Row};
use super::{Member, Setting};
use crate::math::lanes::{Filled, Indices, Lanes, Mask, Quad, Quaternion, Vector, WIDTH, Wide, wide};
use crate::verlet::group::Group;

/// Air slows a spin by this share each second.
const SPIN_DRAG: f32 = 0.6;
/// No free body carries on spinning faster, in radians a second.
const MAX_SPIN: f32 = 28.0;
/// To a parent that physics moves, a kinematic body is this many times as heavy as its whole figure.
const KINEMATIC_MASS: f32 = 100.0;

/// A row for each body.
#[derive(Clone, Default)]
pub(super) struct Rows {
    /// Where it is predicted to be at the end of the substep.
    pub positions: Vec<Quad>,
    pub orientations: Vec<Quad>,
    /// The translation and the rotation vector that take it there.
    pub moves: Vec<Quad>,
    pub rotations: Vec<Quad>,
    /// How far other bodies and tendons have shifted it, with its inverse mass.
    pub shifts: Vec<Quad>,
    /// How far they have turned it, as a rotation vector, with its inverse inertia.
    pub twists: Vec<Quad>,
    /// Where its pivot is predicted to be.
    pub pivots: Vec<Quad>,
    pub articulated: Vec<Row>,
    /// The rotation and the shift of its [`Correction`], which takes in all of those.
    pub corrections: [Vec<Quad>; 2],
}

impl Rows {
    #[inline(always)]
    pub fn correction<R: Wide>(&self, zero: R, at: &Indices) -> Correction<R> {
        let [rotations, shifts] = &self.corrections;
        Correction { rotation: zero.gather_vector(rotations, at).0, shift: zero.gather_vector(shifts, at).0 }
    }

    #[inline(always)]
    pub fn set_correction<R: Wide>(&mut self, correction: &Correction<R>, at: &Indices) {
        R::scatter_vector(correction.rotation, correction.rotation.x, &mut self.corrections[0], at);
        R::scatter_vector(correction.shift, correction.shift.x, &mut self.corrections[1], at);
    }
}

/// One body's state. Motions are those of one substep.
#[derive(Clone, Copy, Default)]
struct State {
    position: Vec3,
    orientation: Quat,
    moved: Vec3,
    rotated: Vec3,
    /// What gravity adds to its motion in a substep.
    fall: Vec3,
    /// The share of its motion, and of its rotation, that it keeps from one substep to the next.
    keep: [f32; 2],
    inverse_mass: f32,
    inverse_inertia: f32,
    mass: f32,
    inertia: f32,
    /// In its own space. That of a root is its centre.
    pivot: Vec3,
    /// From its pivot to its centre, at the predicted pose.
    arm: Vec3,
}

wide! {
    pub(super) struct Block for State {
        pub position: Vector<R>,
        pub orientation: Quaternion<R>,
        pub moved: Vector<R>,
        pub rotated: Vector<R>,
    } reads {
        pub fall: Vector<R>,
        keep: [R; 2],
        inverse_mass: R,
        inverse_inertia: R,
        mass: R,
        inertia: R,
        pivot: Vector<R>,
        pub arm: Vector<R>,
    }
}

#[derive(Clone)]
pub(super) struct Bodies<R> {
    /// Eight bodies each, as they are at the start of the substep.
    pub blocks: Vec<(Block<R>, Indices)>,
    pub rows: Rows,
    /// The shifts and the twists before any correction.
    untouched: [Vec<Quad>; 2],
    /// The free bodies that hang from no other, eight at a time.
    roots: Vec<Indices>,
}

impl<R> Default for Bodies<R> {
    fn default() -> Self {
        Self { blocks: Vec::new(), rows: Rows::default(), untouched: Default::default(), roots: Vec::new() }
    }
}

impl<R: Wide> Bodies<R> {
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// A row that nothing can move, for the lanes that a batch does not use.
    pub fn spare_row(&self) -> usize {
        self.blocks.len() * WIDTH
    }

    /// Gives each member its rows. Sleeping and kinematic bodies have no inverse mass.
    pub fn load(&mut self, zero: R, members: &mut [Member], groups: &[Option<Group>], setting: &Setting) {
        let (h, mut row, mut idle) = (setting.h(), 0, Block::filled(zero));
        idle.orientation.w = zero.with(1.0);
        self.blocks.clear();
        self.roots.clear();
        let own = super::each(members, groups).map(|(_, group)| group.bodies.len());
        let (spare, mut roots) = (own.sum::<usize>().next_multiple_of(WIDTH), 0);
        self.untouched.iter_mut().for_each(Vec::clear);
        for (member, group) in
            members.iter_mut().filter_map(|member| groups[member.group].as_ref().map(|g| (member, g)))
        {
            let (origin, keep) = (group.origin(), 1.0 - group.sleep.drag() * h);
            let kinematic_mass = KINEMATIC_MASS * group.mass();
            member.first = row;
            for body in &group.bodies {
                let (position, orientation) = ((body.position - origin).as_vec3(), body.orientation);
                let mut state = State {
                    position,
                    orientation,
                    moved: body.velocity * h,
                    rotated: body.spin * h,
                    keep: [1.0; 2],
                    mass: kinematic_mass,
                    inertia: body.inertia * kinematic_mass / body.mass,
                    pivot: body.pivot.unwrap_or_default(),
                    ..State::default()
                };
                if !(group.is_asleep() || body.is_kinematic()) {
                    (state.fall, state.keep) = ((setting.gravity + body.lift) * h * h, [keep, keep - SPIN_DRAG * h]);
                    (state.inverse_mass, state.inverse_inertia) = (body.mass.recip(), body.inertia.recip());
                    // Half a substep of gravity makes the first step as exact as the rest.
                    state.moved -= 0.5 * state.fall * f32::from(group.is_new);
                    (state.mass, state.inertia) = (body.mass, body.inertia);
                    if body.pivot.is_none() {
                        self.roots.extend((roots % WIDTH == 0).then(|| Indices::all(spare)));
                        self.roots[roots / WIDTH].set(roots % WIDTH, row);
                        roots += 1;
                    }
                }
                if row % WIDTH == 0 {
                    self.blocks.push((idle, Indices::from_first(row)));
                }
                self.blocks[row / WIDTH].0.load(row % WIDTH, &state);
                self.untouched[0].push(Quad::W * state.inverse_mass);
                self.untouched[1].push(Quad::W * state.inverse_inertia);
                row += 1;
            }
        }
        let (
            count,
            Rows { positions, orientations, moves, rotations, shifts, twists, pivots, articulated, corrections },
        ) = (spare + 1, &mut self.rows);
        for rows in [positions, moves, rotations, shifts, twists, pivots].into_iter().chain(corrections) {
            rows.clear();
            rows.resize(count, Quad::ZERO);
        }
        articulated.resize(count, Row::default());
        self.untouched.iter_mut().for_each(|rows| rows.resize(count, Quad::ZERO));
        orientations.clear();
        orientations.resize(count, Quad::W);
    }

    /// `next = 2·x − previous + a·dt²`, and the same for the orientation.
    #[inline(always)]
    pub fn predict(&mut self, h: f32) {
        let rows = &mut self.rows;
        for (block, at) in &mut self.blocks {
            block.moved = block.fall.plus(block.moved, block.keep[0]);
            block.rotated = block.rotated * block.keep[1];
            let is_fast =
                block.rotated.length_squared().is_above((MAX_SPIN * h).powi(2)) & block.inverse_inertia.is_above(0.0);
            if is_fast.any() {
                let slowed = block.rotated * (block.rotated.length().recip() * (MAX_SPIN * h));
                block.rotated = slowed.or(is_fast, block.rotated);
            }
            let (orientation, spare) = (block.orientation.rotated_by(block.rotated), block.inverse_mass);
            R::scatter_vector(block.position + block.moved, spare, &mut rows.positions, at);
            block.arm = -(orientation * block.pivot);
            R::scatter_vector(block.position + block.moved - block.arm, spare, &mut rows.pivots, at);
            R::scatter_vector(orientation.axis, orientation.w, &mut rows.orientations, at);
            R::scatter_vector(block.moved, spare, &mut rows.moves, at);
            R::scatter_vector(block.rotated, block.inverse_inertia, &mut rows.rotations, at);
        }
        rows.shifts.copy_from_slice(&self.untouched[0]);
        rows.twists.copy_from_slice(&self.untouched[1]);
    }

    /// Corrects the roots, once all that hangs from them has been eliminated.
    #[inline(always)]
    pub fn solve_roots(&mut self, zero: R) {
        for at in &self.roots {
            self.rows.set_correction(&Articulated::gather(zero, &self.rows.articulated, at).solve(), at);
        }
    }

    fn state(&self, row: usize) -> State {
        let mut state = State::default();
        self.blocks[row / WIDTH].0.store(row % WIDTH, &mut state);
        state
    }

    /// Where a point of the body in `row` is now, from its group's origin.
    pub fn point(&self, row: usize, local: Vec3) -> Vec3 {
        let state = self.state(row);
        state.position + state.orientation * local
    }

    pub fn store(&self, first: usize, group: &mut Group, setting: &Setting) {
        let is_finite =
            |state: State| (state.position + state.moved + state.rotated).is_finite() && state.orientation.is_finite();
        let (origin, rate) = (group.origin(), setting.h().recip());
        if !(first..first + group.bodies.len()).all(|row| is_finite(self.state(row))) {
            group.bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = (Vec3::ZERO, Vec3::ZERO));
            group.joints.iter_mut().for_each(|joint| joint.slip = Vec3::ZERO);
            group.cache.clear();
            group.touches.retain(|touch| touch.impulse.is_finite() && touch.point.is_finite());
            group.rollbacks += 1;
            return group.admit();
        }
        group.is_placed = false;
        for (body, row) in group.bodies.iter_mut().zip(first..).filter(|(body, _)| !body.is_kinematic()) {
            let state = self.state(row);
            (body.position, body.orientation) = (origin + state.position.as_dvec3(), state.orientation);
            (body.velocity, body.spin) = (state.moved * rate, state.rotated * rate);
        }
    }
}

impl<R: Wide> Block<R> {
    /// Its own inertia, and the impulses that other bodies and tendons have given it.
    #[inline(always)]
    pub fn articulated(&self, zero: R, rows: &Rows, at: &Indices) -> Articulated<R> {
        let (mut own, nudges) = (Articulated::filled(zero), Nudges::gather(zero, rows, at));
        own.add_mass(self.arm, self.mass);
        own.add_rotor(self.inertia, nudges.twist * self.inertia);
        own.push(self.arm, nudges.shift * self.mass);
        own
    }

    /// Moves it by the prediction and its correction, which together are its new velocity.
    #[inline(always)]
    pub fn finish_substep(&mut self, correction: &Correction<R>) {
        (self.moved, self.rotated) = (self.moved + correction.at(self.arm), self.rotated + correction.rotation);
        (self.position, self.orientation) = (self.position + self.moved, self.orientation.rotated_by(self.rotated));
    }
}

/// The shifts and the twists of eight bodies, while contacts between bodies add to them.
#[derive(Clone, Copy)]
pub(super) struct Nudges<R> {
    pub shift: Vector<R>,
    pub twist: Vector<R>,
    pub inverse_mass: R,
    pub inverse_inertia: R,
}

impl<R: Wide> Nudges<R> {
    #[inline(always)]
    pub fn gather(zero: R, rows: &Rows, at: &Indices) -> Self {
        let ((shift, inverse_mass), (twist, inverse_inertia)) =
            (zero.gather_vector(&rows.shifts, at), zero.gather_vector(&rows.twists, at));
        Self { shift, twist, inverse_mass, inverse_inertia }
    }

    #[inline(always)]
    pub fn scatter(&self, rows: &mut Rows, at: &Indices) {
        R::scatter_vector(self.shift, self.inverse_mass, &mut rows.shifts, at);
        R::scatter_vector(self.twist, self.inverse_inertia, &mut rows.twists, at);
    }

    /// How far they have moved the point that is `arm` from the centre.
    #[inline(always)]
    pub fn at(&self, arm: Vector<R>) -> Vector<R> {
        self.shift.plus_cross(self.twist, arm)
    }

    /// How far a unit impulse along `direction` moves that point.
    #[inline(always)]
    pub fn inverse_mass_along(&self, arm: Vector<R>, direction: Vector<R>) -> R {
        self.inverse_inertia.mul_add(arm.cross(direction).length_squared(), self.inverse_mass)
    }

    /// Applies a positional impulse (mass × distance) there.
    #[inline(always)]
    pub fn push(&mut self, arm: Vector<R>, impulse: Vector<R>) {
        self.shift = self.shift.plus(impulse, self.inverse_mass);
        self.twist = self.twist.plus(arm.cross(impulse), self.inverse_inertia);
    }
}

#[inline(always)]
pub(super) fn gather_orientation<R: Wide>(zero: R, rows: &Rows, at: &Indices) -> Quaternion<R> {
    let (axis, w) = zero.gather_vector(&rows.orientations, at);
    Quaternion { axis, w }
}
