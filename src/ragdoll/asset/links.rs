//! Joining bodies into one tree. Real rigs have several roots and hang feet from the floor as IK
//! targets, so where the skeleton does not join two bodies, the mesh decides.

use std::collections::BTreeMap;

use super::anatomy::Anatomy;
use super::flesh::{self, Flesh, Seam};
use crate::skeleton::Skeleton;

/// A joint further than this share of the figure's size from a body does not turn on it.
const FAR: f32 = 0.08;

pub(super) fn connect(anatomy: &mut Anatomy, skeleton: &Skeleton, flesh: &Flesh) {
    let mut seams = BTreeMap::<[usize; 2], Seam>::new();
    for (joints, seam) in &flesh.seams {
        if let [Some(a), Some(b)] = joints.map(|joint| anatomy.body_of[joint.index()]) {
            for sum in [[a, b], [b, a]] {
                let sum = seams.entry(sum).or_default();
                (sum.length, sum.moment) = (sum.length + seam.length, sum.moment + seam.moment);
            }
        }
    }
    for body in 0..anatomy.bodies.len() {
        if hangs_from_afar(anatomy, &seams, body) {
            anatomy.bodies[body].parent = None;
        }
    }
    grow_tree(anatomy, &seams);
    adopt_strays(anatomy, skeleton, flesh);
}

/// Whether the skeleton's parent is far off, and the body touches another that is not its own child.
fn hangs_from_afar(anatomy: &Anatomy, seams: &BTreeMap<[usize; 2], Seam>, body: usize) -> bool {
    let plan = &anatomy.bodies[body];
    let Some(parent) = plan.parent.filter(|&parent| !seams.contains_key(&[body, parent])) else { return false };
    let gap = anatomy.bodies[parent].gap_to(plan.pivot);
    let is_nearer = |other: usize| {
        anatomy.bodies[other].gap_to(plan.pivot) < 0.25 * gap && anatomy.ancestry(other).all(|above| above != body)
    };
    gap > 1.5 * FAR * anatomy.size && (0..anatomy.bodies.len()).any(is_nearer)
}

/// From the heaviest tree outward, hangs each other tree from the body that it best meets.
fn grow_tree(anatomy: &mut Anatomy, seams: &BTreeMap<[usize; 2], Seam>) {
    let mut masses = vec![0.0; anatomy.bodies.len()];
    for body in 0..anatomy.bodies.len() {
        masses[anatomy.ancestry(body).last().unwrap_or(body)] += anatomy.bodies[body].mass;
    }
    let mut loose: Vec<_> = (0..anatomy.bodies.len()).filter(|&body| anatomy.bodies[body].parent.is_none()).collect();
    let mut next = loose.iter().copied().max_by(|&a, &b| masses[a].total_cmp(&masses[b]));
    let total = anatomy.mass();
    while let Some(top) = next {
        loose.retain(|&body| body != top);
        // Level by level, so that the solver goes from limb to limb, and the processor can overlap them.
        let mut queue = std::collections::VecDeque::from([top]);
        while let Some(body) = queue.pop_front() {
            anatomy.order.push(body);
            queue.extend(anatomy.children(body));
        }
        // In figure lengths. Shared skin beats nearness, and a heavy neighbour beats a light one.
        let cost = |&(body, onto): &(usize, usize)| {
            let (plan, other) = (&anatomy.bodies[body], &anatomy.bodies[onto]);
            let gap = other.gap_to(plan.pivot).min(other.gap_to(plan.centre)) / anatomy.size;
            let shared = seams.get(&[body, onto]).map_or(0.0, |seam| 1.0 + seam.length / anatomy.size);
            gap - shared - 0.05 * other.mass / total
        };
        let pairs = loose.iter().flat_map(|&body| anatomy.order.iter().map(move |&onto| (body, onto)));
        let best = pairs.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        if let Some((body, onto)) = best {
            let (other, plan) = (anatomy.bodies[onto].clone(), &mut anatomy.bodies[body]);
            let meeting = match seams.get(&[body, onto]) {
                Some(seam) if seam.length > 0.0 => seam.moment / seam.length,
                _ if other.gap_to(plan.pivot) < 0.5 * FAR * anatomy.size => plan.pivot,
                _ => plan.centre.clamp(other.bounds.min, other.bounds.max),
            };
            if meeting.distance(plan.pivot) > FAR * anatomy.size {
                plan.pivot = meeting;
            }
            (plan.parent, plan.is_detached) = (Some(onto), true);
        }
        next = best.map(|(body, _)| body);
    }
}

/// A joint that moves some skin but has no body above it rides on the body that it touches.
fn adopt_strays(anatomy: &mut Anatomy, skeleton: &Skeleton, flesh: &Flesh) {
    for joint in skeleton.joints() {
        if anatomy.body_of[joint.index()].is_some() {
            continue;
        }
        let centre = flesh::centre(flesh.samples[joint.index()].iter());
        let across = flesh.seams.iter().filter(|(pair, _)| pair.contains(&joint));
        let touched = across
            .filter_map(|(pair, seam)| Some((pair.iter().find_map(|j| anatomy.body_of[j.index()])?, seam.length)));
        let nearest = || {
            let place = centre.unwrap_or(skeleton.rest_model().position(joint));
            (0..anatomy.bodies.len())
                .min_by(|&a, &b| anatomy.bodies[a].gap_to(place).total_cmp(&anatomy.bodies[b].gap_to(place)))
        };
        // A root that has a little weight everywhere belongs with the trunk.
        let is_above_trunk = || skeleton.ancestry(anatomy.bodies[anatomy.order[0]].joint).any(|above| above == joint);
        anatomy.body_of[joint.index()] = match flesh.moves_something[joint.index()] {
            true if centre.is_none() && is_above_trunk() => Some(anatomy.order[0]),
            true => touched.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(body, _)| body).or_else(nearest),
            false => skeleton.parent(joint).and_then(|parent| anatomy.body_of[parent.index()]),
        };
    }
}
