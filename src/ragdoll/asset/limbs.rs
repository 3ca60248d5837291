//! What each body is in the animal: spine, hip, knee and so on, told from the figure's shape.

use glam::Vec3;

use super::anatomy::Anatomy;

/// A chain is a limb if its end is this share of the figure's size from the middle plane.
const OFF_CENTRE: f32 = 0.02;
/// A limb is a leg if it comes within this share of the figure's height of the lowest point.
const ON_THE_GROUND: f32 = 0.1;
/// As a share of the figure's size.
const SHORTEST_WING: f32 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// In a figure with no limbs: a snake, a fish, a stem.
    Coil,
    Spine,
    /// Beyond the last limb: a neck, a head or a tail.
    End,
    /// A collarbone or a hip bone.
    Girdle,
    Hip,
    Shoulder,
    Knee,
    Elbow,
    /// A wrist, an ankle, or anything further out.
    Extremity,
    /// Off the side of a limb, or an ear or a horn.
    Feather,
}

pub(super) struct Limbs {
    pub roles: Vec<Role>,
    /// Level unit vectors in model space. `across` is the normal of the middle plane.
    pub forward: Vec3,
    pub across: Vec3,
    /// Where that plane is along `across`.
    pub middle: f32,
    pub is_biped: bool,
}

impl Limbs {
    pub fn new(anatomy: &Anatomy) -> Self {
        let bodies = &anatomy.bodies;
        let (across, middle) = middle_plane(anatomy);
        let side = |body: usize| (bodies[body].centre.dot(across) - middle) / anatomy.size;
        // The longest way on from each body, and whether all below it lies on one side.
        let mut lengths: Vec<f32> = bodies.iter().map(|body| 2.0 * body.pivot.distance(body.centre)).collect();
        let (mut reach, mut next) = (lengths.clone(), vec![None; bodies.len()]);
        let mut sides: Vec<[f32; 2]> = (0..bodies.len()).map(|body| [side(body); 2]).collect();
        for &body in anatomy.order.iter().rev() {
            let Some(parent) = bodies[body].parent else { continue };
            let step = bodies[body].pivot.distance(bodies[parent].pivot);
            if next[parent].is_none() || step + reach[body] > reach[parent] {
                (reach[parent], next[parent], lengths[parent]) = (step + reach[body], Some(body), step);
            }
            sides[parent] = [sides[parent][0].min(sides[body][0]), sides[parent][1].max(sides[body][1])];
        }
        let is_aside = |body: usize| {
            let [low, high] = sides[body];
            let depth = |body| anatomy.ancestry(body).count();
            let is_twin = |other: usize| {
                side(other) * side(body) < 0.0
                    && reach[other].min(reach[body]) > 0.6 * reach[other].max(reach[body])
                    && depth(other).abs_diff(depth(body)) <= 1
            };
            let has_twin = || (0..bodies.len()).any(is_twin);
            low * high > 0.0
                && low.abs().max(high.abs()) > OFF_CENTRE
                && low.abs().min(high.abs()) > 0.3 * OFF_CENTRE
                && has_twin()
        };
        let is_root = |body: usize| {
            bodies[body].parent.is_some_and(|parent| is_aside(body) && anatomy.children(parent).count() > 1)
        };
        let roots =
            anatomy.order.iter().copied().filter(|&body| is_root(body) && !anatomy.ancestry(body).skip(1).any(is_root));
        let roots: Vec<_> = roots.collect();

        let mut roles = vec![if roots.is_empty() { Role::Coil } else { Role::End }; bodies.len()];
        let (floor, height) = (anatomy.bounds.min.y, anatomy.bounds.extent().y);
        let chain_from = |root: usize| std::iter::successors(Some(root), |&body| next[body]);
        let is_leg =
            |root: usize| chain_from(root).any(|body| bodies[body].bounds.min.y < floor + ON_THE_GROUND * height);
        let (legs, mut toes) = (roots.iter().filter(|&&root| is_leg(root)).count(), Vec3::ZERO);
        for &root in &roots {
            let (chain, is_leg): (Vec<_>, _) = (chain_from(root).collect(), is_leg(root));
            let tip = &bodies[chain[chain.len() - 1]];
            if is_leg {
                let sole = chain
                    .iter()
                    .map(|&body| &bodies[body])
                    .find(|body| body.bounds.min.y < floor + 0.02 * height)
                    .unwrap_or(tip);
                toes += sole.bounds.centre().midpoint(tip.bounds.centre()) - sole.pivot;
            }
            (0..bodies.len())
                .filter(|&body| anatomy.ancestry(body).any(|above| above == root))
                .for_each(|body| roles[body] = Role::Feather);
            // What an animal on all fours has besides legs and wings is ears and horns.
            if !is_leg && legs >= 4 && reach[root] < SHORTEST_WING * anatomy.size {
                continue;
            }
            // A head with ears is no part of the spine.
            if is_leg || reach[root] > 0.15 * anatomy.size {
                anatomy.ancestry(root).skip(1).for_each(|above| roles[above] = Role::Spine);
            }
            chain.iter().for_each(|&body| roles[body] = Role::Extremity);
            // A collarbone starts near the middle, and is shorter than the limb's own first bone.
            let offset = |at: usize| (bodies[chain[at]].pivot.dot(across) - middle).abs();
            let is_girdle =
                chain.len() > 2 && offset(0) < 0.45 * offset(1) && lengths[chain[0]] < 0.9 * lengths[chain[1]];
            let is_top = |&body: &usize| {
                anatomy
                    .biped
                    .iter()
                    .flat_map(|biped| biped.limbs())
                    .any(|limb| limb.top == bodies[body].joint && limb.middle.is_some())
            };
            let upper = chain.iter().position(is_top).unwrap_or(usize::from(is_girdle));
            chain[..upper].iter().for_each(|&body| roles[body] = Role::Girdle);
            roles[chain[upper]] = if is_leg { Role::Hip } else { Role::Shoulder };
            if let Some(&body) = chain.get(upper + 1) {
                roles[body] = if is_leg { Role::Knee } else { Role::Elbow };
            }
        }
        // glTF figures face +Z. Feet that point the other way say otherwise.
        let ahead = if across == Vec3::X { Vec3::Z } else { Vec3::X };
        let is_backward = legs == 2 && toes.dot(ahead) < -0.01 * anatomy.size;
        Self { roles, forward: if is_backward { -ahead } else { ahead }, across, middle, is_biped: legs == 2 }
    }
}

/// The upright plane, across X or Z, in which the bodies mirror each other best.
fn middle_plane(anatomy: &Anatomy) -> (Vec3, f32) {
    let centres = || anatomy.bodies.iter().map(|body| body.centre);
    let [x, z] = [Vec3::X, Vec3::Z].map(|across| {
        let middle =
            anatomy.bodies.iter().map(|body| body.centre.dot(across) * body.mass).sum::<f32>() / anatomy.mass();
        let (mut misfit, mut width) = (0.0, 0.0);
        for centre in centres() {
            let mirrored = centre - 2.0 * (centre.dot(across) - middle) * across;
            misfit += centres().map(|other| other.distance(mirrored)).fold(f32::INFINITY, f32::min);
            width += centre.distance(mirrored);
        }
        // A flat figure mirrors itself front to back too, but only because nothing moves.
        (across, middle, misfit / width.max(f32::MIN_POSITIVE))
    });
    if z.2 < 0.5 * x.2 { (z.0, z.1) } else { (x.0, x.1) }
}
