//! Which template suits a mesh, and how well a skeleton fits it.

use glam::Vec3;

use super::volume::Volume;
use super::{Sketch, Template};
use crate::math::Bounds;
use crate::math::geometry::along_segment;

/// Feet are counted below this share of the height, and reach down to the second.
const FOOT_HEIGHTS: [f32; 2] = [0.12, 0.06];
/// A foot has this share of the bulk of the largest.
const MIN_FOOT: f32 = 0.1;
/// A person is this share of its longest side tall, and at most the second share of that deep.
const PERSON: [f32; 2] = [0.6, 0.75];
/// One on four things is a person if its depth is under this share of its depth and its width together.
const BRUTE: f32 = 0.4;
/// Places along each bone that are looked at, and cells of the whole.
const BONE_SAMPLES: usize = 8;
const CELL_SAMPLES: usize = 3000;
/// A bone accounts for what is within this many of its depths, and the second share of the model's size.
const COVER: [f32; 2] = [2.2, 0.03];

/// How many things stand on the floor apart.
fn feet(volume: &Volume, bounds: Bounds) -> usize {
    let is_below =
        |cell: usize, share: f32| volume.position(cell).y <= bounds.min.y + share * bounds.extent().y + volume.cell;
    let mut left: std::collections::BTreeSet<_> =
        volume.solid.iter().copied().filter(|&cell| is_below(cell, FOOT_HEIGHTS[0])).collect();
    let (mut bulks, steps) = (Vec::new(), volume.steps());
    while let Some(first) = left.pop_first() {
        let (mut cells, mut at) = (vec![first], 0);
        while let Some(&cell) = cells.get(at) {
            cells.extend(steps.iter().map(|step| step.after(cell)).filter(|next| left.remove(next)));
            at += 1;
        }
        bulks.extend(cells.iter().any(|&cell| is_below(cell, FOOT_HEIGHTS[1])).then_some(cells.len() as f32));
    }
    let largest = bulks.iter().copied().fold(0.0, f32::max);
    bulks.into_iter().filter(|&bulk| bulk >= MIN_FOOT * largest).count()
}

/// Those that are worth fitting.
pub(super) fn likely_templates(volume: &Volume) -> &'static [Template] {
    let bounds: Bounds = volume.positions().collect();
    let (extent, feet) = (bounds.extent(), feet(volume, bounds));
    let depth =
        if volume.is_symmetric { extent.dot(Vec3::X + Vec3::Z - volume.mirror.normal) } else { extent.x.min(extent.z) };
    let is_tall = extent.y > PERSON[0] * bounds.size() && depth < PERSON[1] * extent.y;

    match feet {
        // A hand or a tree has neither two legs nor two like sides, though a person's bones fit into it.
        0 | 1 if !volume.is_symmetric => &[],
        0..=3 if is_tall => &[Template::Biped],
        // A brute's knuckles may be on the floor, beside its feet.
        4 if is_tall && volume.is_symmetric && depth < BRUTE * extent.dot(Vec3::X + Vec3::Z) => &[Template::Biped],
        4 | 5 => &[Template::Quadruped],
        _ => &[],
    }
}

/// Each bone's joint and ends. A joint with no child reaches on to the skin.
pub(super) fn bones(volume: &Volume, sketch: &Sketch) -> Vec<(usize, [Vec3; 2])> {
    let mut bones = Vec::new();
    for (joint, &(_, parent, position)) in sketch.0.iter().enumerate() {
        let Some(parent) = parent else { continue };
        bones.push((parent, [sketch.0[parent].2, position]));
        if sketch.0.iter().all(|other| other.1 != Some(joint)) {
            let onward = (position - sketch.0[parent].2).normalize_or(Vec3::Y);
            bones.push((joint, [position, position + onward * volume.run(position, onward)]));
        }
    }
    bones
}

/// How far `position` is outside the flesh round the nearest of `bones`, and that one's joint.
pub(super) fn clearance(volume: &Volume, bones: &[(usize, [Vec3; 2])], position: Vec3, depths: f32) -> (f32, usize) {
    let of_bone = |&(joint, [from, to]): &(usize, [Vec3; 2])| {
        let nearest = from.lerp(to, along_segment(position, from, to));
        (
            position.distance(nearest)
                - depths * volume.depth(nearest).max(volume.depth(nearest.midpoint(from.midpoint(to)))),
            joint,
        )
    };
    bones.iter().map(of_bone).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0))
}

/// From 0 to 1: the shorter of a person's arms over the longer. In any pose they should be alike.
fn likeness(sketch: &Sketch) -> f32 {
    let [left, right] = ["left", "right"].map(|side| {
        let own = sketch.0.iter().filter(|joint| matches!(joint.0.strip_prefix(side), Some("LowerArm" | "Hand")));
        own.filter_map(|joint| Some(joint.2.distance(sketch.0[joint.1?].2))).sum::<f32>()
    });
    if left + right > 0.0 { left.min(right) / left.max(right) } else { 1.0 }
}

/// From 0 to 1: the share of the bones' length that is inside the mesh, times the share of the skin that is near a bone.
/// Unlike arms lower it.
pub(super) fn score(volume: &Volume, sketch: &Sketch) -> f32 {
    let bones = bones(volume, sketch);
    let inside = |&(_, [from, to]): &(usize, [Vec3; 2])| {
        let is_inside = |&at: &usize| {
            volume
                .ball(from.lerp(to, (at as f32 + 0.5) / BONE_SAMPLES as f32), volume.cell)
                .any(|cell| volume.depths[cell] > 0.0)
        };
        from.distance(to) * (0..BONE_SAMPLES).filter(is_inside).count() as f32 / BONE_SAMPLES as f32
    };
    let length: f32 = bones.iter().map(|bone| bone.1[0].distance(bone.1[1])).sum();
    let skin: Vec<_> = volume.positions().filter(|&position| volume.depth(position) <= volume.cell).collect();
    let sampled = skin.iter().step_by(skin.len() / CELL_SAMPLES + 1);
    let covered =
        sampled.clone().filter(|&&position| clearance(volume, &bones, position, COVER[0]).0 < COVER[1]).count();
    bones.iter().map(inside).sum::<f32>() / length * covered as f32 / sampled.count().max(1) as f32
        * likeness(sketch).sqrt()
}
