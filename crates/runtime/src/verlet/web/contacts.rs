//! Points against solids, which may move.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Web;
use crate::verlet::{SUBSTEPS, Solid};

/// A point this near a solid, in metres, is watched through the step however slow it is.
const MARGIN: f64 = 0.03;
/// A point may meet what is within this many steps of it, at its present speed.
const LOOK_AHEAD: f64 = 1.5;

#[derive(Debug, Clone, Default)]
pub(super) struct Contacts {
    pub solids: Vec<Solid>,
    /// One step ago.
    before: Vec<Solid>,
    /// How deep a point may be in a solid, by the indices of the two.
    allowed: BTreeMap<(usize, usize), f64>,
    /// For each solid, the points that may meet it in this step, and how far they must keep from it.
    near: Vec<Vec<(usize, f64)>>,
}

impl Contacts {
    pub fn forget_motion(&mut self) {
        self.before.clear();
    }

    pub fn finish_step(&mut self) {
        self.before.clone_from(&self.solids);
    }

    /// The nearest position at which a ball is outside every solid.
    pub fn outside(&self, position: DVec3, radius: f64) -> DVec3 {
        self.solids.iter().fold(position, |position, solid| {
            let (distance, normal) = solid.distance(position);
            position + normal * (radius - distance).max(0.0)
        })
    }
}

impl Web {
    /// Lets each point stay as deep in each solid as it is now: a tail starts inside the hips.
    #[doc(hidden)]
    pub fn tolerate_overlaps(&mut self) {
        for (number, solid) in self.contacts.solids.iter().enumerate() {
            let depths = self
                .positions
                .iter()
                .zip(&self.points)
                .map(|(&position, point)| point.radius - solid.distance(position).0);
            let overlaps = depths.enumerate().filter(|overlap| overlap.1 > 0.0);
            self.contacts.allowed.extend(overlaps.map(|(point, depth)| ((point, number), depth)));
        }
    }

    pub(super) fn gather_contacts(&mut self, is_free: &[bool]) {
        let contacts = &mut self.contacts;
        if contacts.before.len() != contacts.solids.len() {
            contacts.finish_step();
        }
        let reach = |point: usize| {
            MARGIN
                + self.points[point].radius
                + LOOK_AHEAD * SUBSTEPS as f64 * self.positions[point].distance(self.previous[point])
        };
        let reaches: Vec<_> =
            (0..is_free.len()).filter(|&point| is_free[point]).map(|point| (point, reach(point))).collect();
        contacts.near.resize(contacts.solids.len(), Vec::new());
        for (number, (solid, near)) in contacts.solids.iter().zip(&mut contacts.near).enumerate() {
            let travel = solid.travel_from(&contacts.before[number]);
            let gap = |point: usize| self.points[point].radius - contacts.allowed.get(&(point, number)).unwrap_or(&0.0);
            let close =
                reaches.iter().filter(|&&(point, reach)| solid.distance(self.positions[point]).0 < reach + travel);
            *near = close.map(|&(point, _)| (point, gap(point))).collect();
        }
    }

    /// `done` is the share of the step that has passed.
    pub(super) fn solve_contacts(&mut self, done: f64) {
        let contacts = &self.contacts;
        for ((now, before), near) in contacts.solids.iter().zip(&contacts.before).zip(&contacts.near) {
            let (solid, carried) = (before.toward(now, done), (now.centre() - before.centre()) / SUBSTEPS as f64);
            for &(point, gap) in near {
                let (distance, normal) = solid.distance(self.positions[point]);
                let depth = gap - distance;
                if depth > 0.0 {
                    let moved = self.positions[point] - self.previous[point] - carried;
                    // Only the depth that it has moved into becomes speed, or a deep start would launch it.
                    let pressed = depth.min(-moved.dot(normal)).max(0.0);
                    let held = moved
                        .reject_from_normalized(normal)
                        .clamp_length_max(f64::from(self.friction).max(0.0) * pressed);
                    self.positions[point] += normal * depth - held;
                    self.previous[point] += normal * (depth - pressed);
                }
            }
        }
    }
}
