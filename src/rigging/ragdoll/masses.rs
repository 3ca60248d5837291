//! Raising the mass and inertia of bodies that are too slight for the loads that pass through them.

use crate::ragdoll::RagdollBodies;

/// A body is at most this many times lighter than its neighbours. The solver passes a load through
/// a light body too slowly to keep a joint shut.
const MAX_MASS_RATIO: f32 = 8.0;
/// For each share of the figure's mass that a body carries: the least share that it has itself, and the
/// least spread, in figure sizes.
const MIN_BEARER: [f32; 2] = [0.15, 0.13];

pub(super) fn even_out(ragdoll: &mut RagdollBodies) {
    let hubs: Vec<_> = (0..ragdoll.bodies.len()).filter(|&body| ragdoll.children(body).count() > 2).collect();
    hubs.iter().for_each(|&hub| weight_hub(ragdoll, hub));
    // A snake has no limbs to be held up by.
    if !hubs.is_empty() {
        weight_bearers(ragdoll);
    }
    let RagdollBodies { bodies, order, .. } = ragdoll;
    for &body in order.iter().rev().chain(order.iter()) {
        let Some(parent) = bodies[body].parent else { continue };
        let least = bodies[body].mass.max(bodies[parent].mass) / MAX_MASS_RATIO;
        for either in [body, parent] {
            bodies[either].mass = bodies[either].mass.max(least);
        }
    }
}

/// Where limbs meet, a body passes on all their loads. One with hardly any flesh of its own would be flung about.
fn weight_hub(ragdoll: &mut RagdollBodies, hub: usize) {
    let limbs = || ragdoll.children(hub).map(|child| &ragdoll.bodies[child]);
    let [mass, spread] = [limbs().map(|limb| limb.mass).sum::<f32>(), limbs().map(|limb| limb.spread).sum()]
        .map(|sum| sum / limbs().count() as f32);
    let body = &mut ragdoll.bodies[hub];
    (body.mass, body.spread) = (body.mass.max(2.0 * mass), body.spread.max(spread));
}

/// So would a thin one that carries much of the figure, as the short bones of a bare spine do.
fn weight_bearers(ragdoll: &mut RagdollBodies) {
    let (whole, mut carried) = (ragdoll.mass(), vec![0.0; ragdoll.bodies.len()]);
    for &at in ragdoll.order.iter().rev() {
        let (body, share) = (&mut ragdoll.bodies[at], carried[at] / whole);
        if let Some(parent) = body.parent {
            carried[parent] += carried[at] + body.mass;
        }
        let share = share.min(1.0 - share);
        body.mass = body.mass.max(MIN_BEARER[0] * share * whole);
        body.spread = body.spread.max((MIN_BEARER[1] * ragdoll.size).powi(2) * share);
    }
}
