//! Finding the lower jaw.

use glam::Vec3;

use super::names::words;
use super::survey::Vertex;
use crate::body::{Jaw, Rig};
use crate::math::Bounds;
use crate::skeleton::JointId;

const JAW_WORDS: [&str; 6] = ["jaw", "chin", "mouth", "beak", "mandible", "lower"];
const OTHER_WORDS: [&str; 12] =
    ["upper", "top", "up", "tongue", "nose", "snout", "trunk", "eye", "eyes", "beard", "lip", "hair"];
// As shares of the head's own size.
/// A jaw is at least this long, and this near to the middle.
const MIN_LENGTH: f32 = 0.25;
const MAX_OFF_CENTRE: f32 = 0.08;
/// Its gape is measured in this share of its length, from the front.
const FRONT: f32 = 0.25;
/// A jaw that seems to be open by less is shut.
const MIN_GAPE_RAD: f32 = 0.1;
/// Fangs and a tongue hide the gap between the lips. The middles of two shut jaws are at most this far apart.
const MAX_SHUT_PARTING_RAD: f32 = 0.42;

/// The branch of the head whose skin lies low and ahead of its own joint. A person's must be named, since a face has many bones.
pub(super) fn jaw(rig: &Rig, vertices: &[Vertex]) -> Option<Jaw> {
    let head = rig.plan.head?;
    let skin = |top: JointId| vertices.iter().filter(move |vertex| !vertex.is_prop && rig.carries(top, vertex.owner));
    let bounds = |top: JointId| skin(top).map(|vertex| vertex.position).collect::<Bounds>();
    let whole = bounds(head);
    let is_named = |joint: JointId, wanted: &[&str]| {
        words(&rig.skeleton[joint].name).iter().any(|word| wanted.contains(&word.as_str()))
    };
    let is_jaw = |&joint: &JointId| {
        let (own, pivot) = (bounds(joint), rig.points[joint.index()]);
        !own.is_empty()
            && own.extent().z > MIN_LENGTH * whole.extent().z
            && (own.centre().x - whole.centre().x).abs() < MAX_OFF_CENTRE * whole.size()
            && own.centre().z > pivot.z
            && own.centre().y < whole.centre().y
            && (is_named(joint, &JAW_WORDS) || (!rig.plan.is_upright && own.extent().z > own.extent().y))
    };
    let below = rig.plan.order.iter().copied().filter(|&joint| joint != head && rig.carries(head, joint));
    let candidates =
        below.filter(|&joint| !rig.skeleton[joint].is_plain && !is_named(joint, &OTHER_WORDS)).filter(is_jaw);
    let lowest = candidates.clone().min_by(|&a, &b| bounds(a).centre().y.total_cmp(&bounds(b).centre().y))?;
    let has_skin = |&joint: &JointId| vertices.iter().any(|vertex| vertex.owner == joint);
    let joint = candidates.filter(has_skin).find(|&joint| rig.carries(joint, lowest)).unwrap_or(lowest);

    let (pivot, own) = (rig.points[joint.index()], bounds(joint));
    let elevation = |position: Vec3| (position.y - pivot.y).atan2(position.z - pivot.z);
    let front = skin(head).filter(|vertex| vertex.position.z > own.max.z - FRONT * own.extent().z);
    let (lower, upper): (Vec<_>, Vec<_>) = front.partition(|vertex| rig.carries(joint, vertex.owner));
    let mean = |vertices: &[&Vertex]| {
        vertices.iter().map(|vertex| elevation(vertex.position)).sum::<f32>() / vertices.len() as f32
    };
    let parting = mean(&upper) - mean(&lower) - MAX_SHUT_PARTING_RAD;
    let lip = |vertices: Vec<&Vertex>, pick: fn(f32, f32) -> f32| {
        vertices.iter().map(|vertex| elevation(vertex.position)).reduce(pick)
    };
    let gape = lip(upper, f32::min).zip(lip(lower, f32::max)).map_or(0.0, |(upper, lower)| upper - lower).max(parting);
    Some(Jaw { joint, gape: if gape > MIN_GAPE_RAD { gape } else { 0.0 } })
}
