//! The sticks, sorted for the solver.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Stick, Web};
use crate::verlet::SUBSTEPS;

/// Tethers are this much longer than their sticks, or they would straighten the curve of a hanging rope.
const TETHER_PLAY: f64 = 1.006;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rod {
    pub ends: [u32; 2],
    pub length: f64,
    /// The first end's share of a correction. The other takes the rest.
    pub share: f64,
}

/// A stick that is soft, or only pulls.
#[derive(Debug, Clone, Copy)]
pub(super) struct Soft {
    pub rod: Rod,
    /// What it undoes in one substep: of its error, and of its ends' motion.
    pub gains: [f64; 2],
    pub is_string: bool,
}

/// No point can be further from a pin than the sticks between them are long. Saying so outright
/// keeps a long rope or cloth from stretching (Kim et al. 2012, "Long Range Attachments").
#[derive(Debug, Clone, Copy)]
pub(super) struct Tether {
    pub point: usize,
    pub pin: usize,
    pub length: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Plan {
    pub is_free: Vec<bool>,
    pub rods: Vec<Rod>,
    pub softs: Vec<Soft>,
    pub tethers: Vec<Tether>,
    /// That of the grabbed point.
    pub leash: Option<Tether>,
}

impl Plan {
    pub fn new(web: &Web) -> Self {
        let mut is_free = vec![true; web.points.len()];
        let grabbed = web.grab.iter().flat_map(|grab| &grab.points).map(|held| &held.0);
        web.pins.keys().chain(grabbed).for_each(|point| is_free[point.0] = false);

        // Sticks that follow each other share no point, so the processor can overlap them.
        let mut taken = vec![0u32; web.points.len()];
        let batch = |stick: &Stick| {
            let batch = (taken[stick.ends[0].0] | taken[stick.ends[1].0]).trailing_ones().min(31);
            stick.ends.iter().for_each(|end| taken[end.0] |= 1 << batch);
            (batch, *stick)
        };
        let acts = |stick: &&Stick| stick.stiffness > 0.0 && stick.ends.iter().any(|end| is_free[end.0]);
        let mut sticks: Vec<_> = web.sticks().filter(acts).map(batch).collect();
        sticks.sort_by_key(|stick| stick.0);

        let (mut rods, mut softs) = (Vec::new(), Vec::new());
        for (_, stick) in sticks {
            let [a, b] = stick.ends.map(|end| f64::from(is_free[end.0]) / web.points[end.0].mass);
            let ends = stick.ends.map(|end| end.0 as u32);
            let (rod, stiffness) =
                (Rod { ends, length: f64::from(stick.length), share: a / (a + b) }, f64::from(stick.stiffness));
            if stiffness >= 1.0 && !stick.is_string {
                rods.push(rod);
            } else {
                // A spring's pull in a substep goes with the square of its length.
                let pull =
                    (stiffness / (stiffness + (1.0 - stiffness).max(0.0) * (SUBSTEPS * SUBSTEPS) as f64)).min(1.0);
                let resistance = (2.0 * f64::from(stick.damping.clamp(0.0, 1.0)) * pull.sqrt()).min(1.0 - pull);
                softs.push(Soft { rod, gains: [pull, resistance], is_string: stick.is_string });
            }
        }
        let mut tethers = tethers(web);
        let leash = tethers.iter().copied().find(|tether| web.grabbed().is_some_and(|held| held.0 == tether.point));
        tethers.retain(|tether| is_free[tether.point]);
        Self { is_free, rods, softs, tethers, leash }
    }
}

/// Each point's shortest way to a pin along rigid sticks, by Dijkstra's method.
fn tethers(web: &Web) -> Vec<Tether> {
    let mut links = vec![Vec::new(); web.points.len()];
    for stick in web.sticks().filter(|stick| stick.stiffness >= 1.0) {
        let [a, b] = stick.ends.map(|end| end.0);
        links[a].push((b, f64::from(stick.length.max(0.0))));
        links[b].push((a, f64::from(stick.length.max(0.0))));
    }
    // The bits of a positive number sort as the number does.
    let mut queue: BinaryHeap<_> = web.pins.keys().map(|pin| Reverse((0u64, pin.0, pin.0))).collect();
    let mut tethers = vec![None; web.points.len()];
    while let Some(Reverse((bits, point, pin))) = queue.pop() {
        if tethers[point].is_none() {
            let length = f64::from_bits(bits);
            tethers[point] = Some(Tether { point, pin, length: TETHER_PLAY * length });
            let onward = links[point].iter().filter(|link| tethers[link.0].is_none());
            queue.extend(onward.map(|&(next, more)| Reverse(((length + more).to_bits(), next, pin))));
        }
    }
    tethers.into_iter().flatten().filter(|tether| tether.point != tether.pin).collect()
}
