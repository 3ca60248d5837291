//! Fitting a four-legged skeleton: the feet are found on the ground, and the legs, neck and tail
//! followed from there to the trunk.

use glam::Vec3;

use super::Sketch;
use super::volume::{Path, Volume, best, mean};
use crate::error::{Error, Result};
use crate::math::Bounds;

/// Feet are within this share of the model's height of its lowest point.
const SOLES: f32 = 0.06;
/// What sticks out behind by less than this share of the model's size is a rump, not a tail.
const MIN_TAIL: f32 = 0.06;
/// A head or a tail is looked for above the model's middle less this share of its height.
const BELOW_MIDDLE: f32 = 0.2;
/// An end is what lies beyond this share of the way to its tip.
const END_START: f32 = 0.7;
/// The thinner end is a tail if it is under this share of the other's depth.
const MAX_TAIL_DEPTH: f32 = 0.65;
/// A thin end is antlers if its end of the animal is this many times as high, for its bulk, as the other.
const MAX_TAIL_LIFT: f32 = 2.0;
/// With no tail to show it, one end is surely the front if it is this many times as high as the other.
const MIN_TELLING_LIFT: f32 = 1.15;
/// The depth that a point of the spine gives up for each unit that it is above or below the belly.
const OFF_LEVEL_PENALTY: f32 = 0.6;
/// The hips are this share of the way from the hind feet to the middle of the stance.
const HIPS_FORWARD: f32 = 0.15;
/// The spine joint is this share of the way from the belly to the hips, and the chest from the forelegs to the belly.
const SPINE: f32 = 0.2;
const CHEST: f32 = 0.25;
/// In the trunk's depths: how far a leg starts below the spine, and how far to the side at most.
const LEG_DROP: f32 = 0.25;
const MAX_LEG_OFFSET: f32 = 0.7;
/// As shares of the way up a leg.
const KNEE: f32 = 0.58;
const ANKLE: f32 = 0.2;
/// The nose is above this share of the model's height.
const MIN_NOSE_HEIGHT: f32 = 0.2;
/// What a unit of path counts for, beside a unit of reach, in choosing the nose and the tail's tip.
const PATH_BONUS: f32 = 0.3;
/// The neck starts this many of the trunk's depths out, and the head this share of the rest of the way.
const NECK: f32 = 0.6;
const HEAD: f32 = 0.4;
/// But a raised head is no longer than this many of its own depths, which are measured at these shares of that way.
const MAX_HEAD: f32 = 3.2;
const SKULL: [f32; 4] = [0.65, 0.75, 0.85, 0.92];
/// As shares of the model's size.
const NECK_BONE: f32 = 0.16;
const TAIL_BONE: f32 = 0.1;
const MAX_TAIL_BONES: f32 = 6.0;

pub(super) fn fit(volume: &Volume, given: Option<Vec3>) -> Result<(Sketch, bool)> {
    let lost = || Error::new("four feet cannot be found: a quadruped must stand upright along Y, on all fours");
    let bounds: Bounds = volume.positions().collect();
    let across = if let Some(forward) = given {
        forward.cross(Vec3::Y).abs()
    } else if volume.is_symmetric {
        volume.mirror.normal
    } else if bounds.extent().x > bounds.extent().z {
        Vec3::Z
    } else {
        Vec3::X
    };
    let along = Vec3::X + Vec3::Z - across;
    let soles =
        || volume.positions().filter(|position| position.y < bounds.min.y + SOLES * bounds.extent().y + volume.cell);
    let stance = soles().collect::<Bounds>().centre();
    // The head is the end that is higher, for its bulk.
    let lift = |direction: Vec3| {
        volume
            .positions()
            .filter(|&position| (position - stance).dot(direction) > 0.0)
            .map(|position| (position.y - bounds.min.y).powi(2) * (position - stance).dot(direction))
            .sum::<f32>()
    };
    // A raised tail is high too, but it ends far thinner than a head does.
    let trunk = best(volume.solid.iter().copied(), |cell| volume.depths[cell]).ok_or_else(lost)?;
    let paths = volume.paths_from(trunk, |_| true);
    let [ahead, behind] = [along, -along].map(|direction| {
        let is_aloft = |position: Vec3| {
            position.y > bounds.centre().y - BELOW_MIDDLE * bounds.extent().y
                && (position - stance).dot(direction) > 0.0
        };
        let cells = || {
            volume
                .solid
                .iter()
                .copied()
                .filter(|&cell| paths.lengths[cell].is_finite() && is_aloft(volume.position(cell)))
        };
        let furthest = cells().map(|cell| paths.lengths[cell]).fold(0.0, f32::max);
        cells()
            .filter(|&cell| paths.lengths[cell] > END_START * furthest)
            .map(|cell| volume.depths[cell])
            .fold(0.0, f32::max)
    });
    let lifts = [along, -along].map(lift);
    let is_level = lifts[0].max(lifts[1]) < MAX_TAIL_LIFT * lifts[0].min(lifts[1]);
    let has_tail = is_level && ahead.min(behind) < MAX_TAIL_DEPTH * ahead.max(behind);
    let is_ahead = if has_tail { ahead > behind } else { lifts[0] >= lifts[1] };
    let is_sure = has_tail || lifts[0].max(lifts[1]) > MIN_TELLING_LIFT * lifts[0].min(lifts[1]);
    let forward = given.unwrap_or(if is_ahead || (!is_sure && along == Vec3::Z) { along } else { -along });
    let left = Vec3::Y.cross(forward);
    let middle = if volume.is_symmetric { Vec3::ZERO } else { stance };
    let aside = |position: Vec3| (position - middle).dot(left);
    let on_plane = |position: Vec3| position - left * aside(position);

    let foot = |end: f32, side: f32| {
        mean(soles().filter(|&position| end * (position - stance).dot(forward) > 0.0 && side * aside(position) > 0.0))
    };
    let [Some(front_left), Some(front_right), Some(hind_left), Some(hind_right)] =
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(end, side)| foot(end, side))
    else {
        return Err(lost());
    };
    let core = |over: Vec3, level: Option<f32>| {
        let section = volume.positions().filter(|&position| {
            (position - over).dot(forward).abs() <= volume.cell && aside(position).abs() <= volume.cell
        });
        best(section, |position| {
            volume.depth(position) - level.map_or(0.0, |level| OFF_LEVEL_PENALTY * (position.y - level).abs())
        })
        .map(on_plane)
        .ok_or_else(lost)
    };
    let belly = core(stance, None)?;
    let (chest, hips) = (
        core(front_left.midpoint(front_right), Some(belly.y))?,
        core(hind_left.midpoint(hind_right).lerp(stance, HIPS_FORWARD), Some(belly.y))?,
    );
    let mut sketch = Sketch::default();
    let hips_joint = sketch.add("hips", None, hips);
    let chest_joint = sketch
        .chain(hips_joint, [("spine".into(), belly.lerp(hips, SPINE)), ("chest".into(), chest.lerp(belly, CHEST))]);

    for (girdle, joint, end, feet, name) in [
        (chest, chest_joint, 1.0, [front_left, front_right], "Front"),
        (hips, hips_joint, -1.0, [hind_left, hind_right], "Hind"),
    ] {
        let paths = volume.paths_from(volume.cell_at(girdle), |position| end * (position - belly).dot(forward) > 0.0);
        for (side, foot) in ["left", "right"].into_iter().zip(feet) {
            let sole = best(volume.solid.iter().copied().filter(|&cell| paths.lengths[cell].is_finite()), |cell| {
                -volume.position(cell).distance(foot)
            })
            .ok_or_else(lost)?;
            // The path is followed until it bends in toward the spine, and the leg then goes straight up.
            let top = girdle.y - LEG_DROP * volume.depth(girdle);
            let mut leg = Path::through(volume, paths.back_from(sole));
            let below =
                leg.points.iter().take_while(|position| position.y < girdle.y - volume.depth(girdle)).count().max(1);
            leg.points.truncate(below);
            leg.points.push(
                girdle.with_y(top)
                    + left
                        * aside(leg.points[below - 1])
                            .clamp(-MAX_LEG_OFFSET * volume.depth(girdle), MAX_LEG_OFFSET * volume.depth(girdle)),
            );
            let joints = [("UpperLeg", 1.0), ("LowerLeg", KNEE), ("Foot", ANKLE)];
            sketch.chain(
                joint,
                joints.map(|(part, share)| (format!("{side}{name}{part}"), leg.at(share * leg.length()))),
            );
        }
        // The nose or the tail's tip: the furthest that way along the middle, and off the ground.
        let is_central = |position: Vec3| {
            aside(position).abs() <= volume.cell
                || (!volume.is_symmetric && position.y > girdle.y - volume.depth(girdle))
        };
        let central = volume
            .solid
            .iter()
            .copied()
            .filter(|&cell| paths.lengths[cell].is_finite() && is_central(volume.position(cell)))
            .filter(|&cell| end < 0.0 || volume.position(cell).y > bounds.min.y + MIN_NOSE_HEIGHT * bounds.extent().y);
        let Some(tip) =
            best(central, |cell| end * volume.position(cell).dot(forward) + PATH_BONUS * paths.lengths[cell])
        else {
            continue;
        };
        let mut path = Path::through(volume, paths.back_from(tip));
        path.points.reverse();
        let (start, length) = (volume.depth(girdle), path.length());
        let at = |share: f32, start: f32| {
            let position = path.at(start + (length - start) * share);
            if volume.is_symmetric { on_plane(position) } else { position }
        };
        if end > 0.0 {
            // An elephant's trunk is no neck.
            let is_raised = volume.position(tip).y > girdle.y + start;
            let start = NECK * start;
            let skull = SKULL.map(|share| volume.depth(at(share, start))).into_iter().fold(0.0, f32::max);
            let longest = MAX_HEAD * skull;
            let head = if is_raised { HEAD.max(1.0 - longest / (length - start)) } else { HEAD };
            let count = (head * (length - start) / NECK_BONE).round().max(1.0);
            let name = |bone: usize| if bone == 0 { "neck".into() } else { format!("neck{}", bone + 1) };
            let neck = (0..count as usize).map(|bone| (name(bone), at(head * bone as f32 / count, start)));
            sketch.chain(joint, neck.chain([("head".into(), at(head, start))]));
        } else if length - start > MIN_TAIL {
            let count = ((length - start) / TAIL_BONE).ceil().clamp(1.0, MAX_TAIL_BONES);
            sketch.chain(
                joint,
                (0..count as usize).map(|bone| (format!("tail{}", bone + 1), at(bone as f32 / count, start))),
            );
        }
    }
    Ok((sketch, is_sure))
}
