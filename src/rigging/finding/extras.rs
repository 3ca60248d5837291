//! Chains for what sticks out of a fitted template's trunk and head: a tail, ears, a jaw and wings.

use glam::Vec3;

use super::Sketch;
use super::judging::{bones, clearance};
use super::volume::{Path, Volume, best};

/// The flesh of a bone reaches this many of its depths.
const FLESH: f32 = 1.25;
/// What sticks out of that is a limb if it is this share of the model's size long, and the second multiple of its own depth.
const MIN_LENGTH: [f32; 2] = [0.055, 2.5];
/// An ear thickens by less than this for each unit from its tip. The corner of a square head thickens faster.
const TAPER: f32 = 0.2;
/// A round tip thickens quickly too, so a stubby ear is told by its taper between these shares of the model's size from it.
const STUBBY_EAR: [f32; 2] = [0.045, 0.09];
const STUBBY_TAPER: f32 = 0.4;
/// A tine reaches this share of its antler's length away from that. No ear is longer than the second multiple of its span.
const TINE: f32 = 0.1;
const MAX_CURL: f32 = 1.25;
/// A brim is looked for within this share of its radius, and is less than the second multiple of its depth thick there.
const BRIM: [f32; 2] = [0.3, 5.0];
/// A chain has bones of this share of the model's size, and so many at most.
const BONE: f32 = 0.11;
const MAX_BONES: f32 = 5.0;
const MAX_TRIES: usize = 24;
/// A limb accounts for the cells within this many of its depths, and the second share of its length.
const COVER: [f32; 2] = [2.0, 0.35];

pub(super) fn add(volume: &Volume, sketch: &mut Sketch) {
    let named = |sketch: &Sketch, name: &str| sketch.0.iter().position(|joint| joint.0 == name);
    let thighs = ["left", "right"]
        .map(|side| sketch.0.iter().rfind(|joint| joint.0.starts_with(side) && joint.0.ends_with("UpperLeg")));
    let (Some(head), [Some(left), Some(right)]) = (named(sketch, "head"), thighs) else { return };
    let (left, hips, bones) =
        ((left.2 - right.2).with_y(0.0).normalize_or(Vec3::X), sketch.0[0].2, bones(volume, sketch));
    let (forward, aside) = (left.cross(Vec3::Y), |position: Vec3| (position - hips).dot(left));
    let outside = |cell: usize| clearance(volume, &bones, volume.position(cell), FLESH);
    // A symmetric model is done on its left, and mirrored.
    let allowed = |position: Vec3| !volume.is_symmetric || aside(position) > -volume.cell / 2.0;
    let mut loose: Vec<_> = volume
        .solid
        .iter()
        .copied()
        .filter(|&cell| {
            volume.depths[cell] <= volume.cell
                && allowed(volume.position(cell))
                && outside(cell).0 > MIN_LENGTH[0] / 2.0
        })
        .collect();
    if loose.is_empty() {
        return;
    }
    let paths = volume.paths_from(volume.cell_at(hips), allowed);
    loose.retain(|&cell| paths.lengths[cell].is_finite());
    let (mut chains, mut horns) = (Vec::new(), std::collections::BTreeSet::new());
    for _ in 0..MAX_TRIES {
        let Some(tip) = best(loose.iter().copied(), |cell| outside(cell).0) else { break };
        let from_tip = |cell: usize| volume.position(cell).distance(volume.position(tip));
        let [near, far] = STUBBY_EAR.map(|way| paths.back_from(tip).find(|&cell| from_tip(cell) >= way).unwrap_or(tip));
        let is_stubby = volume.depths[far] - volume.depths[near] < STUBBY_TAPER * (from_tip(far) - from_tip(near));
        let is_slender = |cell: usize| {
            volume.depths[cell] < TAPER * from_tip(cell) + 2.0 * volume.cell
                || (is_stubby && from_tip(cell) < STUBBY_EAR[1])
        };
        // A big head's flesh would swallow most of an ear, so that is followed for as long as it is thin.
        let is_on_head = outside(tip).1 == head;
        let is_limb = |&cell: &usize| if is_on_head { is_slender(cell) } else { outside(cell).0 > 0.0 };
        let cells: Vec<_> = paths.back_from(tip).take_while(is_limb).collect();
        let root = paths.back_from(tip).nth(cells.len()).unwrap_or(tip);
        let mut path = Path::through(volume, cells.iter().copied().chain([root]));
        path.points.reverse();
        let (length, depth) =
            (path.length(), cells.iter().map(|&cell| volume.depths[cell]).sum::<f32>() / cells.len().max(1) as f32);
        let reach = COVER[0] * depth + COVER[1] * length + 2.0 * volume.cell;
        // Antlers have tines, and a horn curls. Neither may flap.
        let is_tine = |&cell: &usize| {
            let (position, way) = (volume.position(cell), paths.back_from(cell));
            let nearest = best(path.points.iter().copied(), |point| -point.distance(position)).unwrap_or(position);
            let higher = best(path.points.iter().copied(), |point| {
                -(point.distance(volume.position(root)) - position.distance(volume.position(root))).abs()
            });
            // An elephant's ear is as wide, but it has no gap.
            nearest.distance(position) > COVER[0] * depth + TINE * length
                && volume
                    .ball(position.midpoint(higher.unwrap_or(nearest)), volume.cell)
                    .all(|own| volume.depths[own] == 0.0)
                && way.take_while(|&own| own != root).any(|own| cells.contains(&own))
        };
        let base = &*sketch.0[outside(root).1].0;
        let base = if base.starts_with("neck") { "neck" } else { base };
        let is_horn = matches!(base, "head" | "neck")
            && aside(volume.position(tip)).abs() > 2.0 * depth
            && (length > MAX_CURL * from_tip(root) || loose.iter().any(is_tine));
        // A hat's brim goes on round the head, as thin before and behind.
        let is_brim = matches!(base, "head" | "neck") && {
            let middle = path.at(length / 2.0);
            let (axis, radius) = (sketch.0[head].2.with_y(middle.y), (middle - sketch.0[head].2).with_y(0.0).length());
            [forward, -forward].into_iter().all(|way| {
                let near = volume.ball(axis + way * radius, BRIM[0] * radius).filter(|&cell| volume.depths[cell] > 0.0);
                best(near, |cell| volume.depths[cell]).map(|cell| volume.position(cell)).is_some_and(|position| {
                    volume.run(position, Vec3::Y) + volume.run(position, Vec3::NEG_Y) < BRIM[1] * depth
                })
            })
        };
        loose.retain(|&cell| {
            path.points.iter().all(|point| point.distance(volume.position(cell)) > reach) && cell != tip
        });

        let (parent, along) = (outside(root).1, volume.position(tip) - volume.position(root));
        let is_central = aside(volume.position(tip)).abs() < (length / 4.0).max(2.0 * depth);
        let is_attached = cells.iter().all(|&cell| volume.depths[cell] > 0.0);

        let (name, parent) = match base {
            _ if length < MIN_LENGTH[0].max(MIN_LENGTH[1] * depth) || !is_attached => continue,
            _ if is_horn || is_brim => {
                horns.extend(cells);
                continue;
            }
            _ if paths.back_from(tip).any(|cell| horns.contains(&cell)) => continue,
            "head" | "neck" if !is_central && along.y > -length / 2.0 => ("Ear", head),
            "head"
                if is_central
                    && along.dot(forward) > length / 2.0
                    && along.y < 0.0
                    && volume.position(root).y < sketch.0[head].2.y =>
            {
                ("jaw", head)
            }
            "hips" if along.dot(forward) < -length / 3.0 => ("tail", parent),
            "chest" | "spine" if !is_central && length > 2.0 * BONE && along.y > -length / 2.0 => ("Wing", parent),
            _ => continue,
        };
        let count = (length / BONE).round().clamp(1.0, if name == "jaw" { 1.0 } else { MAX_BONES });
        let is_paired = name.starts_with(char::is_uppercase);
        let signs = if is_paired && volume.is_symmetric { &[1.0, -1.0][..] } else { &[1.0] };
        for &sign in signs {
            let side = if !is_paired {
                ""
            } else if sign * aside(volume.position(tip)) > 0.0 {
                "left"
            } else {
                "right"
            };
            let place = |position: Vec3| {
                position - left * aside(position) * if is_paired { 1.0 - sign } else { f32::from(volume.is_symmetric) }
            };
            let joint =
                |bone: usize| (format!("{side}{name}{}", bone + 1), place(path.at(length * bone as f32 / count)));
            chains.push((name, side, parent, (0..count as usize).map(joint).collect::<Vec<_>>()));
        }
    }
    for (name, side, parent, joints) in &chains {
        // An ear or a wing with no partner is something else, such as the beak of a turned head.
        let is_whole = side.is_empty() || chains.iter().any(|other| other.0 == *name && other.1 != *side);
        if is_whole && named(sketch, &joints[0].0).is_none() {
            sketch.chain(*parent, joints.iter().cloned());
        }
    }
}
