//! Fitting a human skeleton: the hands, feet, armpits, crotch and neck are measured, and the
//! joints between them placed by human proportion.

use glam::Vec3;

use super::Sketch;
use super::volume::{Path, Volume, best, mean};
use crate::error::{Error, Result};
use crate::math::Bounds;

/// Along the arm from the shoulder to the fingertips.
const ELBOW: f32 = 0.37;
const WRIST: f32 = 0.73;
/// The hip joints' height, as a share of the shoulders', lies in this range from a big-headed
/// cartoon to a long-legged person. A skirt or touching thighs cannot push it outside.
const HIP_HEIGHT: [f32; 2] = [0.42, 0.68];
const ANKLE_HEIGHT: f32 = 0.075;

/// The shoulder, elbow and wrist.
type Arm = [Vec3; 3];

pub(super) fn fit(volume: &Volume) -> Result<Sketch> {
    let lost = |what: &str| {
        Error::new(format!("no {what} can be found: a biped must stand upright along Y, in a T or A pose"))
    };
    let bounds: Bounds = volume.places().collect();
    let (floor, height) = (bounds.min.y, bounds.extent().y);
    // Arms out to the sides make it wider than it is deep.
    let across = if bounds.extent().z > 1.3 * bounds.extent().x { Vec3::Z } else { Vec3::X };
    let level = |y: f32| volume.places().filter(move |place| (place.y - y).abs() <= 0.75 * volume.cell);
    let (sole, shin) = (mean(level(floor + volume.cell)), mean(level(floor + 0.12 * height)));
    let (sole, shin) = sole.zip(shin).ok_or_else(|| lost("legs"))?;
    let ahead = if across == Vec3::X { Vec3::Z } else { Vec3::X };
    let forward = if (sole - shin).dot(ahead) < -0.006 { -ahead } else { ahead };
    let left = Vec3::Y.cross(forward);
    let middle = if volume.is_symmetric && volume.mirror.normal == across { 0.0 } else { shin.dot(across) };
    let aside = |place: Vec3| (place - across * middle).dot(left);
    let on_plane = |place: Vec3| place - left * aside(place);

    let trunk = volume.solid.iter().copied().filter(|&cell| aside(volume.place(cell)).abs() < volume.cell);
    let belly = best(trunk, |cell| volume.depths[cell] - 2.0 * (volume.place(cell).y - floor - 0.5 * height).abs())
        .ok_or_else(|| lost("trunk"))?;
    let ways = volume.ways_from(belly, |_| true);
    let arm = |side: f32| {
        let above_knees = volume.solid.iter().copied().filter(|&cell| volume.place(cell).y > floor + 0.22 * height);
        let widest = above_knees.clone().map(|cell| side * aside(volume.place(cell))).fold(0.0, f32::max);
        let outer = above_knees.filter(|&cell| side * aside(volume.place(cell)) > 0.85 * widest);
        let tip = best(outer, |cell| ways.lengths[cell].min(9.0))?;
        measure_arm(volume, &Path::through(volume, ways.back_from(tip)), left * side)
    };
    let mut arms = [arm(1.0).ok_or_else(|| lost("left arm"))?, arm(-1.0).ok_or_else(|| lost("right arm"))?];
    let shoulder_height = arms[0][0].y.midpoint(arms[1][0].y) - floor;

    let is_joined = |y: f32| {
        level(y)
            .filter(|&place| aside(place).abs() < 0.5 * volume.cell)
            .any(|place| volume.depth(place) > 2.2 * volume.cell)
    };
    let downward = (0..).map(|step| floor + 0.8 * shoulder_height - step as f32 * volume.cell);
    let crotch = downward.take_while(|&y| y > floor && is_joined(y)).last().unwrap_or(floor) - floor;
    let hip_height =
        (crotch + 0.07 * shoulder_height).clamp(HIP_HEIGHT[0] * shoulder_height, HIP_HEIGHT[1] * shoulder_height);
    let hip_height = if crotch < 0.25 * shoulder_height { 0.58 * shoulder_height } else { hip_height };
    let leg = |side: f32| {
        // Each section is looked for near the one below, so that hands and capes are not taken for thigh.
        let section = |y: f32, near: Option<Vec3>| {
            let own = || level(floor + y).filter(|&place| side * aside(place) > 0.0);
            let core = best(own(), |place| {
                volume.depth(place) - near.map_or(0.0, |near| 0.3 * place.with_y(0.0).distance(near.with_y(0.0)))
            })?;
            mean(own().filter(|place| place.distance(core) < 1.6 * volume.depth(core)))
                .map(|place| place.with_y(floor + y))
        };
        let ankle_height = ANKLE_HEIGHT * shoulder_height;
        let ankle = section(1.7 * ankle_height, None)?.with_y(floor + ankle_height);
        let knee = section(hip_height.midpoint(ankle_height), Some(ankle))?;
        let thigh = section(0.82 * hip_height, Some(knee))?;
        let foot = level(floor + volume.cell).filter(|&place| side * aside(place) > 0.0);
        let toe = best(foot, |place| place.dot(forward) - place.distance(ankle) * 0.3)?;
        Some([thigh.with_y(floor + hip_height), knee, ankle, ankle.lerp(toe, 0.65).with_y(floor + 0.35 * ankle_height)])
    };
    let mut legs = [leg(1.0).ok_or_else(|| lost("left leg"))?, leg(-1.0).ok_or_else(|| lost("right leg"))?];
    if volume.is_symmetric {
        let even = |[a, b]: [&mut [Vec3]; 2]| {
            for (a, b) in a.iter_mut().zip(b) {
                *a = a.midpoint(*b - 2.0 * left * aside(*b));
                *b = *a - 2.0 * left * aside(*a);
            }
        };
        even(arms.each_mut().map(|arm| &mut arm[..]));
        even(legs.each_mut().map(|leg| &mut leg[..]));
    }

    let (pelvis, collar) = (on_plane(legs[0][0].midpoint(legs[1][0])), on_plane(arms[0][0].midpoint(arms[1][0])));
    let above = bounds.max.y - collar.y;
    let heights = (2..=10).map(|step| collar.y + above * step as f32 / 20.0);
    let throat = best(heights, |y| -(level(y).filter(|&place| aside(place).abs() < 0.2 * height).count() as f32))
        .unwrap_or(collar.y);
    let throat =
        mean(level(throat).filter(|&place| aside(place).abs() < 0.05 * height)).map_or(collar.with_y(throat), on_plane);
    let mut sketch = Sketch::default();
    let hips = sketch.add("hips", None, pelvis.lerp(collar, 0.08));
    let chest = sketch
        .chain(hips, [("spine", 0.3), ("chest", 0.6)].map(|(name, share)| (name.into(), pelvis.lerp(collar, share))));
    sketch.chain(chest, [("neck".into(), collar.lerp(throat, 0.55)), ("head".into(), throat + Vec3::Y * 0.08 * above)]);
    for ((side, [shoulder, elbow, wrist]), leg) in ["left", "right"].into_iter().zip(arms).zip(legs) {
        let named = |(name, place): (&str, Vec3)| (format!("{side}{name}"), place);
        sketch.chain(
            chest,
            [("Shoulder", collar.lerp(shoulder, 0.25)), ("UpperArm", shoulder), ("LowerArm", elbow), ("Hand", wrist)]
                .map(named),
        );
        sketch.chain(hips, ["UpperLeg", "LowerLeg", "Foot", "Toes"].into_iter().zip(leg).map(named));
    }
    Ok(sketch)
}

/// `path` runs from the fingertips to the belly.
fn measure_arm(volume: &Volume, path: &Path, outward: Vec3) -> Option<Arm> {
    let distances = || (0..).map(|step| step as f32 * volume.cell).take_while(|&distance| distance < path.length());
    let reach = (path.at(0.0) - path.at(path.length())).dot(outward);
    // The arm's line, from the part of the way that is surely arm.
    let sure = distances()
        .take_while(|&distance| (path.at(0.0) - path.at(distance)).dot(outward) < 0.45 * reach)
        .last()?
        .max(0.25 * path.length());
    let inward = (path.at(sure) - path.at(0.3 * sure)).try_normalize()?;
    let radius =
        [0.6, 0.8, 1.0].map(|share| volume.depth(path.at(share * sure))).into_iter().fold(volume.cell, f32::max);
    // The armpit is where there is no more air under the arm.
    let under = (Vec3::NEG_Y - outward)
        .reject_from_normalized(inward)
        .reject_from_normalized(Vec3::Y.cross(outward))
        .try_normalize()?;
    let armpit = distances()
        .find(|&distance| distance > sure && volume.run(path.at(distance), under) > 2.8 * radius)
        .unwrap_or(0.6 * path.length());
    let along = (path.at(armpit - radius) - path.at(armpit - 4.0 * radius)).normalize_or(inward);
    // A hanging arm meets the side well below its joint.
    let shoulder = path.at(armpit - radius) + along * radius * (0.7 + 2.2 * along.y.max(0.0));
    let mut arm = Path {
        points: distances()
            .take_while(|&distance| distance < armpit - radius)
            .map(|distance| path.at(distance))
            .collect(),
    };
    arm.points.push(shoulder);
    Some([shoulder, arm.at((1.0 - ELBOW) * arm.length()), arm.at((1.0 - WRIST) * arm.length())])
}
