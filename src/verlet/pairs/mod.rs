//! Contacts between the capsules of two bodies: of one group in `own`, and of two in `between`.

mod between;
mod own;

pub(super) use between::Between;
pub(super) use own::{Own, WideOwn};

use super::body::WideBody;
use super::lanes::{Lanes, Mask, Real, Vector, single, wide};
use super::shape::WideShape;
use super::{Body, H, SUBSTEPS};

/// Bodies within this share of a figure's length are watched, and wake each other.
const MARGIN: f64 = 0.03;
/// Skin on skin, beside skin on the floor.
const FRICTION_SHARE: f64 = 0.4;

/// How deep two bodies may be in each other.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Allowance {
    always: f64,
    /// Because they started so. It shrinks as they part, and never pushes them.
    for_now: f64,
}

wide! {
    struct WideAllowance for Allowance { for_now: R } reads { always: R }
}

/// How deep two bodies are in each other.
fn depth(a: &Body, b: &Body) -> f64 {
    let placed = |body| single::<_, WideBody<f64>>(body).placed_shape();
    match a.position.distance_squared(b.position) < (a.reach + b.reach).powi(2) {
        true => placed(a).overlap(&placed(b)).0.max(0.0),
        false => 0.0,
    }
}

/// Where a body may get to in one step.
struct Sweep<R> {
    centre: Vector<R>,
    moved: Vector<R>,
    shape: WideShape<R>,
    /// How far from the centre its capsule may get.
    radius: R,
    /// How far its ends swing.
    swing: R,
}

impl<R: Real> Sweep<R> {
    #[inline(always)]
    fn new(body: &WideBody<R>, size: f64) -> Self {
        let (reach, moved) = (body.shape.reach(), body.moved().scaled(SUBSTEPS as f64));
        let swing = body.turned().length() * SUBSTEPS as f64 * reach;
        let radius = reach + moved.length() + swing + 0.5 * MARGIN * size;
        Self { centre: body.position, moved, shape: body.placed_shape(), radius, swing }
    }

    #[inline(always)]
    fn may_meet(&self, other: &Self) -> R::Mask {
        let reach = self.radius + other.radius;
        !(self.centre - other.centre).length_squared().exceeds(reach * reach)
    }
}

/// Two bodies that may meet in this step.
#[derive(Clone, Copy)]
pub(super) struct Watch<R> {
    allowance: WideAllowance<R>,
    /// The gap that is surely left between them. It is infinite in a lane where they cannot meet.
    clearance: R,
    /// How much of it a substep can close.
    closing: R,
}

impl<R: Real> Watch<R> {
    #[inline(always)]
    fn new(a: &Sweep<R>, b: &Sweep<R>, allowance: WideAllowance<R>, size: f64) -> Option<Self> {
        let gap = allowance.always - a.shape.overlap(&b.shape).0;
        let closing = (a.moved - b.moved).length() + a.swing + b.swing + MARGIN * size;
        let mask = a.may_meet(b) & closing.exceeds(gap);
        let clearance = (gap - allowance.for_now).or(mask, gap.with(f64::INFINITY));
        mask.any().then_some(Self { allowance, clearance, closing: closing * (1.0 / SUBSTEPS as f64) })
    }

    /// Lets a substep pass. Returns the lanes in which they may now be touching.
    #[inline(always)]
    pub fn count_down(&mut self) -> R::Mask {
        self.clearance = self.clearance - self.closing;
        !self.clearance.is_above(0.0)
    }

    /// Parts the bodies in the lanes of `mask`, but lets them through each other in those of `is_posed`. Each takes its
    /// share of the push: 1, or 0 to be as firm as the floor. Returns the second's impulse, if any lane had one.
    #[inline(always)]
    pub fn solve(
        &mut self,
        mask: R::Mask,
        [a, b]: [&mut WideBody<R>; 2],
        shares: [f64; 2],
        is_posed: R::Mask,
        friction: f64,
    ) -> Option<Vector<R>> {
        let ((depth, normal, point), WideAllowance { for_now, always }) =
            (a.placed_shape().overlap(&b.placed_shape()), &mut self.allowance);
        *for_now = depth.or(is_posed, for_now.min(depth)).at_least(0.0).or(mask, *for_now);
        let excess = depth - always.max(*for_now);
        self.clearance = (-excess).or(mask, self.clearance);
        let mask = mask & excess.is_above(0.0);
        if !mask.any() {
            return None;
        }
        let (arm_a, arm_b) = (point - a.position, point - b.position);
        let slid = (b.moved() + b.turned().cross(arm_b)) - (a.moved() + a.turned().cross(arm_a));
        let (direction, slip) = slid.across(normal).direction_and_length();
        let pressure = excess / (a.give(arm_a, normal) * shares[0] + b.give(arm_b, normal) * shares[1]);
        let grip = slip / (a.give(arm_a, direction) * shares[0] + b.give(arm_b, direction) * shares[1]);
        let impulse = normal * pressure - direction * grip.min(pressure * (FRICTION_SHARE * friction));
        a.push_if(mask, arm_a, impulse.scaled(-shares[0]));
        b.push_if(mask, arm_b, impulse.scaled(shares[1]));
        Some(impulse)
    }
}

impl Watch<f64> {
    /// For bodies of two groups, which feel the blow. A sleeping one is as firm as the floor. Returns whether they touched.
    #[inline(always)]
    pub fn solve_between(&mut self, bodies: [&mut Body; 2], are_awake: [bool; 2], friction: f64) -> bool {
        let mut wide: [WideBody<f64>; 2] = [single(&*bodies[0]), single(&*bodies[1])];
        let Some(impulse) = self.solve(true, wide.each_mut(), are_awake.map(f64::from), false, friction) else {
            return false;
        };
        for ((wide, body), side) in wide.iter().zip(bodies).zip([-1.0, 1.0]) {
            wide.store(0, body);
            (body.is_touched, body.blow) = (true, body.blow + impulse.plain() * (side / H));
        }
        true
    }
}
