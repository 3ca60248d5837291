//! Pins, and the one hand that drags.

use glam::{DVec3, Vec3};

use super::{PointId, Web};

/// A hand takes this much cloth with it, in metres round its point. One point alone would tear out at once.
const PINCH: f64 = 0.09;

#[derive(Debug, Clone)]
pub(super) struct Grab {
    /// Each with its way from the first.
    pub points: Vec<(PointId, DVec3)>,
    pub goal: DVec3,
}

impl Web {
    /// Holds a point where it is.
    pub fn pin(&mut self, point: PointId) {
        self.pin_at(point, self.position(point));
    }

    /// Holds a point, and moves it to `position` over the next step.
    pub fn pin_at(&mut self, point: PointId, position: Vec3) {
        if self.pins.insert(point, position.as_dvec3()).is_none() {
            self.plan = None;
        }
    }

    /// Lets a pinned point go.
    pub fn unpin(&mut self, point: PointId) {
        self.pins.remove(&point);
        self.plan = None;
    }

    /// Whether a point is pinned.
    pub fn is_pinned(&self, point: PointId) -> bool {
        self.pins.contains_key(&point)
    }

    /// Takes hold of a point, in place of any that was held, to [`drag_to`](Self::drag_to) somewhere.
    pub fn grab(&mut self, point: PointId) {
        let goal = self.positions[point.0];
        let is_pinched = |&other: &PointId| {
            let is_loose_cloth = |point| self.is_cloth(point) && !self.is_pinned(point);
            other != point
                && is_loose_cloth(point)
                && is_loose_cloth(other)
                && self.positions[other.0].distance(goal) < PINCH
        };
        let held = std::iter::once(point).chain(self.points().filter(is_pinched));
        self.grab = Some(Grab { points: held.map(|point| (point, self.positions[point.0] - goal)).collect(), goal });
        self.plan = None;
    }

    /// The point that is held.
    pub fn grabbed(&self) -> Option<PointId> {
        self.grab.as_ref().map(|grab| grab.points[0].0)
    }

    /// Moves the held point to `position` over the next step, as far as solids and sticks that cannot tear allow.
    pub fn drag_to(&mut self, position: Vec3) {
        self.grab.iter_mut().filter(|_| position.is_finite()).for_each(|grab| grab.goal = position.as_dvec3());
    }

    /// Lets go. The point keeps its speed, so a drag becomes a fling.
    pub fn release(&mut self) {
        (self.grab, self.plan) = (None, None);
    }
}
