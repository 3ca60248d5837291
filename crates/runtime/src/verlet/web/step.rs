//! One step of a web.

use glam::DVec3;

use super::Web;
use super::plan::{Plan, Soft};
use crate::verlet::{H, STEP, SUBSTEPS};

/// Half the density of air times a flat plate's drag coefficient, in kg/m³.
const AIR: f64 = 0.7;
/// The most of its speed through the air that a point loses in a step.
const MAX_AIR_LOSS: f64 = 0.8;
/// Gusts are two waves: each one's share of the wind's speed, its rad/s, and its rad/m along each axis.
const GUSTS: [(f64, f64, DVec3); 2] =
    [(0.35, 1.3, DVec3::new(1.7, 0.9, 1.0)), (0.25, 3.7, DVec3::new(4.93, 0.61, 2.9))];

impl Web {
    /// Advances by [`STEP`](Self::STEP) seconds.
    pub fn step(&mut self) {
        let plan = self.plan.take().unwrap_or_else(|| Plan::new(self));
        let (goals, slack) = self.goals(&plan);
        self.gather_contacts(&plan.is_free);
        let (pushes, keep) = (self.pushes(), (1.0 - f64::from(self.drag) * H).clamp(0.0, 1.0));
        for substep in 0..SUBSTEPS {
            for ((position, previous), push) in self.positions.iter_mut().zip(&mut self.previous).zip(&pushes) {
                let moved = *position - std::mem::replace(previous, *position);
                *position += moved * keep + *push;
            }
            for &(point, goal) in &goals {
                self.positions[point] = self.previous[point].lerp(goal, 1.0 / (SUBSTEPS - substep) as f64);
            }
            plan.softs.iter().for_each(|soft| self.solve_soft(soft));
            let positions = &mut self.positions[..];
            for tether in &plan.tethers {
                let (direction, length) = (positions[tether.point] - positions[tether.pin], tether.length * slack);
                if direction.length_squared() > length * length {
                    positions[tether.point] = positions[tether.pin] + direction * (length / direction.length());
                }
            }
            for rod in &plan.rods {
                let [a, b] = rod.ends.map(|end| end as usize);
                let direction = positions[b] - positions[a];
                let error = direction * (1.0 - rod.length / direction.length().max(1e-12));
                positions[a] += error * rod.share;
                positions[b] -= error * (1.0 - rod.share);
            }
            self.solve_contacts((substep + 1) as f64 / SUBSTEPS as f64);
        }
        self.contacts.finish_step();
        (self.plan, self.steps) = (Some(plan), self.steps + 1);
        let most = f64::from(self.tears_at);
        if most.is_finite() {
            self.tear(|[a, b], stick| {
                stick.stiffness > 0.0 && a.distance_squared(b) > (most * f64::from(stick.length)).powi(2)
            });
        }
    }

    /// Where each held point is to be after this step, and by what factor the tethers give way
    /// to a hand that is pulling hard enough to tear.
    fn goals(&mut self, plan: &Plan) -> (Vec<(usize, DVec3)>, f64) {
        let (mut grabbed, mut slack) = (Vec::new(), 1.0);
        if let Some(grab) = &self.grab {
            let (first, mut goal) = (grab.points[0].0, grab.goal);
            if let Some(leash) = plan.leash {
                let pin = self.positions[leash.pin];
                match self.tears_at.is_finite() {
                    true => slack = (goal.distance(pin) / leash.length).max(1.0),
                    false => goal = pin + (goal - pin).clamp_length_max(leash.length),
                }
            }
            let goal = self.contacts.outside(goal, self.points[first.0].radius);
            self.pins.entry(first).and_modify(|pin| *pin = goal);
            grabbed.extend(grab.points.iter().map(|&(point, offset)| (point.0, goal + offset)));
        }
        (self.pins.iter().map(|(point, &goal)| (point.0, goal)).chain(grabbed).collect(), slack)
    }

    /// How far gravity and the air move each point in a substep.
    fn pushes(&self) -> Vec<DVec3> {
        // Each point's share of its faces' area, along their normal.
        let mut areas = vec![DVec3::ZERO; self.points.len()];
        for (corners, _) in &self.faces {
            let [a, b, c] = corners.map(|corner| self.positions[corner.0]);
            let area = (b - a).cross(c - a) / 6.0;
            corners.iter().for_each(|corner| areas[corner.0] += area);
        }
        let (wind, gravity, seconds) = (self.wind.as_dvec3(), self.gravity.as_dvec3(), self.steps as f64 * STEP);
        let push = |(point, area): (usize, DVec3)| {
            let (position, (normal, area)) = (self.positions[point], area.normalize_and_length());
            let gust = || {
                let wave =
                    |(share, rate, number): (f64, f64, DVec3)| share * (rate * seconds - number.dot(position)).sin();
                1.0 + GUSTS.into_iter().map(wave).sum::<f64>()
            };
            let air = if wind == DVec3::ZERO { wind } else { wind * gust() } - (position - self.previous[point]) / H;
            // Light cloth takes up the air's speed within a step, and must not pass it.
            let rate = (AIR * area * air.length() / self.points[point].mass).min(MAX_AIR_LOSS / STEP);
            (gravity + normal * air.dot(normal) * rate) * (H * H)
        };
        areas.into_iter().enumerate().map(push).collect()
    }

    fn solve_soft(&mut self, &Soft { rod, gains: [pull, resistance], is_string }: &Soft) {
        let [a, b] = rod.ends.map(|end| end as usize);
        let direction = self.positions[b] - self.positions[a];
        let moved = direction - (self.previous[b] - self.previous[a]);
        // With no length it has no direction, and resists motion in any.
        let error = if rod.length == 0.0 {
            direction * pull + moved * resistance
        } else {
            let length = direction.length().max(1e-12);
            let along = direction / length;
            let amount = (length - rod.length) * pull + moved.dot(along) * resistance;
            along * if is_string && length < rod.length { 0.0 } else { amount }
        };
        self.positions[a] += error * rod.share;
        self.positions[b] -= error * (1.0 - rod.share);
    }
}
