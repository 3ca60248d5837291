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

pub(super) fn fit(volume: &Volume) -> Result<Sketch> {
    let lost = || Error::new("four feet cannot be found: a quadruped must stand upright along Y, on all fours");
    let bounds: Bounds = volume.places().collect();
    let across = if volume.is_symmetric {
        volume.mirror.normal
    } else if bounds.extent().x > bounds.extent().z {
        Vec3::Z
    } else {
        Vec3::X
    };
    let along = Vec3::X + Vec3::Z - across;
    let soles = || volume.places().filter(|place| place.y < bounds.min.y + SOLES * bounds.extent().y + volume.cell);
    let stance = soles().collect::<Bounds>().centre();
    // The head is the end that is higher, for its bulk.
    let lift = |way: Vec3| {
        volume
            .places()
            .filter(|&place| (place - stance).dot(way) > 0.0)
            .map(|place| (place.y - bounds.min.y).powi(2) * (place - stance).dot(way))
            .sum::<f32>()
    };
    // A raised tail is high too, but it ends far thinner than a head does.
    let trunk = best(volume.solid.iter().copied(), |cell| volume.depths[cell]).ok_or_else(lost)?;
    let ways = volume.ways_from(trunk, |_| true);
    let [ahead, behind] = [along, -along].map(|way| {
        let is_aloft =
            |place: Vec3| place.y > bounds.centre().y - 0.2 * bounds.extent().y && (place - stance).dot(way) > 0.0;
        let cells = || {
            volume.solid.iter().copied().filter(|&cell| ways.lengths[cell].is_finite() && is_aloft(volume.place(cell)))
        };
        let furthest = cells().map(|cell| ways.lengths[cell]).fold(0.0, f32::max);
        cells().filter(|&cell| ways.lengths[cell] > 0.7 * furthest).map(|cell| volume.depths[cell]).fold(0.0, f32::max)
    });
    let has_tail = ahead.min(behind) < 0.65 * ahead.max(behind);
    let is_ahead = if has_tail { ahead > behind } else { lift(along) >= lift(-along) };
    let forward = if is_ahead { along } else { -along };
    let left = Vec3::Y.cross(forward);
    let middle = if volume.is_symmetric { Vec3::ZERO } else { stance };
    let aside = |place: Vec3| (place - middle).dot(left);
    let on_plane = |place: Vec3| place - left * aside(place);

    let foot = |end: f32, side: f32| {
        mean(soles().filter(|&place| end * (place - stance).dot(forward) > 0.0 && side * aside(place) > 0.0))
    };
    let [Some(front_left), Some(front_right), Some(hind_left), Some(hind_right)] =
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(end, side)| foot(end, side))
    else {
        return Err(lost());
    };
    let core = |over: Vec3, level: Option<f32>| {
        let section = volume
            .places()
            .filter(|&place| (place - over).dot(forward).abs() <= volume.cell && aside(place).abs() <= volume.cell);
        best(section, |place| volume.depth(place) - level.map_or(0.0, |level| 0.6 * (place.y - level).abs()))
            .map(on_plane)
            .ok_or_else(lost)
    };
    let belly = core(stance, None)?;
    let (chest, hips) = (
        core(front_left.midpoint(front_right), Some(belly.y))?,
        core(hind_left.midpoint(hind_right).lerp(stance, 0.15), Some(belly.y))?,
    );
    let mut sketch = Sketch::default();
    let hips_joint = sketch.add("hips", None, hips);
    let chest_joint =
        sketch.chain(hips_joint, [("spine".into(), belly.lerp(hips, 0.2)), ("chest".into(), chest.lerp(belly, 0.25))]);

    for (girdle, joint, end, feet, name) in [
        (chest, chest_joint, 1.0, [front_left, front_right], "Front"),
        (hips, hips_joint, -1.0, [hind_left, hind_right], "Hind"),
    ] {
        let ways = volume.ways_from(volume.cell_at(girdle), |place| end * (place - belly).dot(forward) > 0.0);
        for (side, foot) in ["left", "right"].into_iter().zip(feet) {
            let sole = best(volume.solid.iter().copied().filter(|&cell| ways.lengths[cell].is_finite()), |cell| {
                -volume.place(cell).distance(foot)
            })
            .ok_or_else(lost)?;
            // The way is followed until it bends in toward the spine, and the leg then goes straight up.
            let top = girdle.y - 0.25 * volume.depth(girdle);
            let mut leg = Path::through(volume, ways.back_from(sole));
            let below = leg.points.iter().take_while(|place| place.y < girdle.y - volume.depth(girdle)).count().max(1);
            leg.points.truncate(below);
            leg.points.push(
                girdle.with_y(top)
                    + left
                        * aside(leg.points[below - 1]).clamp(-0.7 * volume.depth(girdle), 0.7 * volume.depth(girdle)),
            );
            let joints = [("UpperLeg", 1.0), ("LowerLeg", 0.58), ("Foot", 0.2)];
            sketch.chain(
                joint,
                joints.map(|(part, share)| (format!("{side}{name}{part}"), leg.at(share * leg.length()))),
            );
        }
        // The nose or the tail's tip: the furthest that way along the middle, and off the ground.
        let is_central = |place: Vec3| {
            aside(place).abs() <= volume.cell || (!volume.is_symmetric && place.y > girdle.y - volume.depth(girdle))
        };
        let central = volume
            .solid
            .iter()
            .copied()
            .filter(|&cell| ways.lengths[cell].is_finite() && is_central(volume.place(cell)))
            .filter(|&cell| end < 0.0 || volume.place(cell).y > bounds.min.y + 0.2 * bounds.extent().y);
        let Some(tip) = best(central, |cell| end * volume.place(cell).dot(forward) + 0.3 * ways.lengths[cell]) else {
            continue;
        };
        let mut path = Path::through(volume, ways.back_from(tip));
        path.points.reverse();
        let (start, length) = (volume.depth(girdle), path.length());
        let at = |share: f32, start: f32| {
            let place = path.at(start + (length - start) * share);
            if volume.is_symmetric { on_plane(place) } else { place }
        };
        if end > 0.0 {
            sketch.chain(
                joint,
                [("neck", 0.0), ("head", 0.4)].map(|(name, share)| (name.into(), at(share, 0.6 * start))),
            );
        } else if length - start > MIN_TAIL {
            let count = ((length - start) / 0.1).ceil().clamp(1.0, 6.0);
            sketch.chain(
                joint,
                (0..count as usize).map(|bone| (format!("tail{}", bone + 1), at(bone as f32 / count, start))),
            );
        }
    }
    Ok(sketch)
}
