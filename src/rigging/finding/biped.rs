//! Fitting a human skeleton: the hands, feet, armpits, crotch and neck are measured, and the
//! joints between them placed by human proportion.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::Sketch;
use super::volume::{Path, Paths, Volume, best, mean};
use crate::error::{Error, Result};
use crate::math::Bounds;

/// Along the arm from the shoulder to the fingertips.
const ELBOW: f32 = 0.37;
const WRIST: f32 = 0.73;
/// The hip joints' height, as a share of the shoulders', lies in this range from a big-headed
/// cartoon to a long-legged person. A skirt or touching thighs cannot push it outside.
const HIP_HEIGHT: [f32; 2] = [0.42, 0.68];
/// The arms lie along Z if the mesh is this many times as long that way as along X.
const SIDEWAYS_RATIO: f32 = 1.3;
/// Half the thickness of a horizontal slice, in cells.
const SLICE: f32 = 0.75;
/// The toes point backward if the soles are this share of the model's size behind the shins.
const MIN_TOE_LEAD: f32 = 0.006;

// Shares of the figure's height.
const SHIN_HEIGHT: f32 = 0.12;
/// A hand is above this.
const MIN_HAND_HEIGHT: f32 = 0.22;
/// Nor is it further behind the back.
const MAX_HAND_LAG: f32 = 0.06;
const MIN_NECK_HEIGHT: f32 = 0.4;
/// A hem is judged by the slices this far above and below it.
const HEM_REACH: f32 = 0.03;
/// The neck is the narrowest slice within the first of the middle, and is centred on what is within the second.
const NECK_SEARCH_WIDTH: f32 = 0.2;
const NECK_CORE_WIDTH: f32 = 0.05;

// Shares of the shoulders' height.
/// The crotch is looked for from here down.
const MAX_CROTCH_HEIGHT: f32 = 0.8;
const HIPS_ABOVE_CROTCH: f32 = 0.07;
/// A crotch below the first is the hem of a skirt, and the hips are then put at the second.
const MIN_CROTCH_HEIGHT: f32 = 0.25;
const USUAL_HIP_HEIGHT: f32 = 0.58;
/// So is one that has this many times as much body just above it as just below.
const MIN_HEM_FLARE: f32 = 2.2;
/// Under a skirt the hips' share is this many times the shoulders' own share of the height: a big head goes with short legs.
const DRESSED_HIP_HEIGHT: f32 = 0.8;
/// A neck is thinner than this share of both the head and the trunk.
const MAX_NECK_DEPTH: f32 = 0.75;

/// The legs are one where the middle is this many cells deep.
const JOINED_DEPTH: f32 = 2.2;
/// The depth that a point of a leg or a foot loses for each unit that it strays from the joint before.
const STRAY_PENALTY: f32 = 0.3;
/// A leg's section reaches this many times its depth from its core.
const SECTION_REACH: f32 = 1.6;
/// The ankle is centred on the section at the first multiple of its height, and the toe joint is at the second.
const ANKLE_SECTION: f32 = 1.7;
const TOE_HEIGHT: f32 = 0.35;
/// The thigh is centred on the section at this share of the hips' height.
const THIGH_SECTION: f32 = 0.82;
/// Under a skirt a hip is this share as far from the middle as its knee.
const HIDDEN_THIGH_SPREAD: f32 = 0.8;
/// The toe joint, as a share of the way from the ankle to the tip of the foot.
const TOE_JOINT: f32 = 0.65;

// Shares of the way from the pelvis to the collar.
const HIPS: f32 = 0.08;
const SPINE: f32 = 0.3;
const CHEST: f32 = 0.6;

/// The neck joint, as a share of the way from the collar to the throat.
const NECK: f32 = 0.55;
/// The head joint is above the throat by this share of the height above the collar.
const HEAD: f32 = 0.08;
/// The clavicle starts this share of the way from the collar to the shoulder.
const CLAVICLE: f32 = 0.25;
/// The throat is looked for in the lower half of so many slices above the collar.
const NECK_SLICES: usize = 20;

/// A fingertip is further out than this share of the arm's span.
const MIN_FINGERTIP_SPAN: f32 = 0.85;
/// A cell that no path reaches counts as this many model sizes away.
const MAX_PATH_LENGTH: f32 = 9.0;
/// What is surely arm: the outer share of its span, and at least the second share of the path to the belly.
const SURE_SPAN: f32 = 0.45;
const MIN_SURE_LENGTH: f32 = 0.25;
/// As shares of that part: where the hand ends, and where the arm's radius is sampled.
const HAND_LENGTH: f32 = 0.3;
const RADIUS_SAMPLES: [f32; 3] = [0.6, 0.8, 1.0];
/// At the armpit there are this many arm radii of body below the arm.
const ARMPIT_DEPTH: f32 = 2.8;
/// Where none is found, it is this share of the way to the belly.
const USUAL_ARMPIT: f32 = 0.6;
/// In arm radii: how far before the armpit the upper arm's direction is measured from, how far the shoulder is along
/// that, and how much further for an arm that hangs straight down.
const UPPER_ARM_BASELINE: f32 = 4.0;
const SHOULDER_INSET: f32 = 0.7;
const HANGING_SHOULDER_INSET: f32 = 2.2;
/// As a share of the shoulders' height.
const ANKLE_HEIGHT: f32 = 0.075;

/// The legs are one where the middle is this share as thick, from front to back, as the thickest of that level. Thighs
/// that only touch are not.
const JOINED_THICKNESS: f32 = 0.62;
/// A shoulder is no further from the middle than this share of its arm's length.
const MAX_SHOULDER_SPAN: f32 = 0.4;
/// No shoulder is above this share of the height.
const MAX_SHOULDER_HEIGHT: f32 = 0.82;
/// An arm hangs against the body if the outermost skin is this many times as tall as the arm that was found is long.
const HANGING: f32 = 1.1;
/// Where nothing shows them, the shoulder and the wrist are here: out to the side and up, in heights.
const USUAL_ARM: [[f32; 2]; 2] = [[0.1, 0.8], [0.2, 0.52]];
/// A knee is ahead of the line from hip to ankle, and an elbow behind its own, by this share of that at least.
const HINGE_BEND: f32 = 0.02;
/// A collar bone starts above its shoulder by this share of the way between the two sides.
const COLLAR_SLOPE: f32 = 0.07;
/// The shoulder, elbow and wrist.
type Arm = [Vec3; 3];

pub(super) fn fit(volume: &Volume, given: Option<Vec3>) -> Result<(Sketch, bool)> {
    let lost = |what: &str| {
        Error::new(format!("no {what} can be found: a biped must stand upright along Y, in a T or A pose"))
    };
    let bounds: Bounds = volume.positions().collect();
    let (floor, height) = (bounds.min.y, bounds.extent().y);
    // Arms out to the sides make it wider than it is deep.
    let across = if bounds.extent().z > SIDEWAYS_RATIO * bounds.extent().x { Vec3::Z } else { Vec3::X };
    let across = given.map_or(across, |forward| forward.cross(Vec3::Y).abs());
    let level = |y: f32| volume.positions().filter(move |position| (position.y - y).abs() <= SLICE * volume.cell);
    let (sole, shin) = (mean(level(floor + volume.cell)), mean(level(floor + SHIN_HEIGHT * height)));
    let (sole, shin) = sole.zip(shin).ok_or_else(|| lost("legs"))?;
    let ahead = if across == Vec3::X { Vec3::Z } else { Vec3::X };
    let forward = given.unwrap_or(if (sole - shin).dot(ahead) < -MIN_TOE_LEAD { -ahead } else { ahead });
    let is_facing_sure = ahead == Vec3::Z || (sole - shin).dot(ahead).abs() > MIN_TOE_LEAD;
    let left = Vec3::Y.cross(forward);
    // The thickest flesh is the trunk's and the head's, wherever the limbs are.
    let core: Vec4 = volume.positions().map(|position| position.extend(1.0) * volume.depth(position).powi(3)).sum();
    let middle =
        if volume.is_symmetric && volume.mirror.normal == across { 0.0 } else { core.xyz().dot(across) / core.w };
    let aside = |position: Vec3| (position - across * middle).dot(left);
    let on_plane = |position: Vec3| position - left * aside(position);

    let trunk = volume.solid.iter().copied().filter(|&cell| aside(volume.position(cell)).abs() < volume.cell);
    let belly = best(trunk, |cell| volume.depths[cell] - 2.0 * (volume.position(cell).y - floor - 0.5 * height).abs())
        .ok_or_else(|| lost("trunk"))?;
    let paths = volume.paths_from(belly, |_| true);
    // Pigtails and wings may reach further than the hands, but they grow from the head, or lie behind the back.
    let back =
        volume.position(belly).dot(forward) - volume.run(volume.position(belly), -forward) - MAX_HAND_LAG * height;
    let is_on_head = head_cells(volume, &paths, belly, |position| aside(position).abs() < NECK_CORE_WIDTH * height);
    // If no arm then comes down from a shoulder, what was taken for a neck was a waist.
    let is_high = |cell: usize| volume.position(cell).y > floor + MIN_HAND_HEIGHT * height;
    let outermost = best(volume.solid.iter().copied().filter(|&cell| is_high(cell) && !is_on_head[cell]), |cell| {
        aside(volume.position(cell)).abs()
    });
    let top =
        outermost.map_or(floor, |tip| paths.back_from(tip).map(|cell| volume.position(cell).y).fold(floor, f32::max));
    let has_neck = top > volume.position(belly).y + HEM_REACH * height;
    let may_be_hand = |&cell: &usize| {
        is_high(cell)
            && (volume.position(cell).dot(forward) > back || !volume.is_symmetric)
            && !(has_neck && is_on_head[cell])
    };
    let arm = |side: f32| {
        let above_knees = volume.solid.iter().copied().filter(may_be_hand);
        let widest = above_knees.clone().map(|cell| side * aside(volume.position(cell))).fold(0.0, f32::max);
        let outer = above_knees.filter(|&cell| side * aside(volume.position(cell)) > MIN_FINGERTIP_SPAN * widest);
        let tip = best(outer.clone(), |cell| paths.lengths[cell].min(MAX_PATH_LENGTH))?;
        let found = measure_arm(volume, &Path::through(volume, paths.back_from(tip)), left * side);
        let outermost: Bounds = outer.map(|cell| volume.position(cell)).collect();
        let length = found.map_or(0.0, |[shoulder, _, wrist]| shoulder.distance(wrist) / WRIST);
        found.filter(|_| outermost.extent().y < HANGING * length).or_else(|| {
            let radius = outermost.extent().dot(forward.abs()).min(outermost.extent().y) / 2.0;
            let top = outermost.centre().with_y(outermost.max.y - radius);
            let top = top
                - left
                    * side
                    * (volume.run(top, -left * side).min(2.0 * radius) - volume.run(top, left * side)).max(0.0)
                    / 2.0;
            Some([0.0, ELBOW, WRIST].map(|share| top.lerp(top.with_y(outermost.min.y), share)))
        })
    };
    let mut arms = [1.0, -1.0].map(|side| {
        let [shoulder, wrist] =
            USUAL_ARM.map(|[out, up]| volume.position(belly).with_y(floor + up * height) + left * side * out * height);
        let mut arm = arm(side).unwrap_or([shoulder, shoulder.midpoint(wrist), wrist]);
        let excess = (arm[0].y - floor - MAX_SHOULDER_HEIGHT * height).min(arm[0].y - arm[1].y).max(0.0);
        (arm[0].y, arm[1].y) = (arm[0].y - excess, arm[1].y - excess / 2.0);
        arm
    });
    let shoulder_height = arms[0][0].y.midpoint(arms[1][0].y) - floor;

    let is_joined = |y: f32| {
        let middle = || level(y).filter(|&position| aside(position).abs() < 0.5 * volume.cell);
        let thickness = |position: Vec3| volume.run(position, forward) + volume.run(position, -forward);
        let beside = level(y).filter(|&position| aside(position).abs() < NECK_CORE_WIDTH * 2.0 * height);
        let thickest = best(beside, |position| volume.depth(position)).map_or(0.0, thickness);
        middle().any(|position| {
            volume.depth(position) > JOINED_DEPTH * volume.cell && thickness(position) > JOINED_THICKNESS * thickest
        })
    };
    let downward = (0..).map(|step| floor + MAX_CROTCH_HEIGHT * shoulder_height - step as f32 * volume.cell);
    let crotch = downward.take_while(|&y| y > floor && is_joined(y)).last().unwrap_or(floor) - floor;
    let hip_height = (crotch + HIPS_ABOVE_CROTCH * shoulder_height)
        .clamp(HIP_HEIGHT[0] * shoulder_height, HIP_HEIGHT[1] * shoulder_height);
    let hip_height =
        if crotch < MIN_CROTCH_HEIGHT * shoulder_height { USUAL_HIP_HEIGHT * shoulder_height } else { hip_height };
    let bulk = |y: f32| level(floor + y).count() as f32;
    let lowest_hem = (0..)
        .map(|step| SHIN_HEIGHT * height + step as f32 * volume.cell)
        .take_while(|&y| y < crotch + HEM_REACH * height);
    let dressed_hips = DRESSED_HIP_HEIGHT * shoulder_height * shoulder_height / height;
    let hem = lowest_hem
        .filter(|&y| y < dressed_hips)
        .find(|&y| bulk(y + HEM_REACH * height) > MIN_HEM_FLARE * bulk(y - HEM_REACH * height));
    let hip_height = hem.map_or(hip_height, |_| hip_height.max(dressed_hips));
    let leg = |side: f32| {
        // Each section is looked for near the one below, so that hands and capes are not taken for thigh.
        let section = |y: f32, near: Option<Vec3>| {
            let own = || level(floor + y).filter(|&position| side * aside(position) > 0.0);
            let core = best(own(), |position| {
                volume.depth(position)
                    - near.map_or(0.0, |near| STRAY_PENALTY * position.with_y(0.0).distance(near.with_y(0.0)))
            })?;
            mean(own().filter(|position| position.distance(core) < SECTION_REACH * volume.depth(core)))
                .map(|position| position.with_y(floor + y))
        };
        let ankle_height = ANKLE_HEIGHT * shoulder_height;
        // One foot may be off the floor.
        let lift = volume
            .positions()
            .filter(|&position| side * aside(position) > 0.0)
            .map(|position| position.y - floor)
            .reduce(f32::min)?;
        let ankle = section(lift + ANKLE_SECTION * ankle_height, None)?.with_y(floor + lift + ankle_height);
        let knee_height = hip_height.midpoint(ankle_height);
        let knee =
            section(hem.map_or(knee_height, |hem| hem.min(knee_height)), Some(ankle))?.with_y(floor + knee_height);
        // A hidden thigh rises from the knee, and leans toward the middle.
        let thigh = match hem {
            Some(_) => on_plane(knee) + left * aside(knee) * HIDDEN_THIGH_SPREAD,
            None => section(THIGH_SECTION * hip_height, Some(knee))?,
        };
        let foot = level(floor + lift + volume.cell).filter(|&position| side * aside(position) > 0.0);
        let toe = best(foot, |position| position.dot(forward) - position.distance(ankle) * STRAY_PENALTY)?;
        Some([
            thigh.with_y(floor + hip_height),
            knee,
            ankle,
            ankle.lerp(toe, TOE_JOINT).with_y(floor + lift + TOE_HEIGHT * ankle_height),
        ])
    };
    let mut legs = [1.0, -1.0].map(|side| {
        let below = |share: f32| {
            on_plane(volume.position(belly)).with_y(floor + share * hip_height) + left * side * NECK_CORE_WIDTH * height
        };
        let other = || leg(-side).map(|joints| joints.map(|joint| joint - 2.0 * left * aside(joint)));
        leg(side).or_else(other).unwrap_or([
            below(1.0),
            below(0.55),
            below(ANKLE_HEIGHT),
            below(0.0) + forward * NECK_CORE_WIDTH * height,
        ])
    });
    // The bend tells IK, here and in an engine, which way a joint goes.
    let limbs =
        legs.iter_mut().map(|leg| (&mut leg[..], forward)).chain(arms.iter_mut().map(|arm| (&mut arm[..], -forward)));
    for (limb, outward) in limbs {
        let on_line = limb[0].lerp(limb[2], crate::math::geometry::along_segment(limb[1], limb[0], limb[2]));
        limb[1] += outward * (HINGE_BEND * limb[0].distance(limb[2]) - (limb[1] - on_line).dot(outward)).max(0.0);
    }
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
    let heights = (2..=NECK_SLICES / 2).map(|step| collar.y + above * step as f32 / NECK_SLICES as f32);
    let throat = best(heights, |y| {
        -(level(y).filter(|&position| aside(position).abs() < NECK_SEARCH_WIDTH * height).count() as f32)
    })
    .unwrap_or(collar.y);
    let throat = mean(level(throat).filter(|&position| aside(position).abs() < NECK_CORE_WIDTH * height))
        .map_or(collar.with_y(throat), on_plane);
    let mut sketch = Sketch::default();
    let hips = sketch.add("hips", None, pelvis.lerp(collar, HIPS));
    let chest = sketch.chain(
        hips,
        [("spine", SPINE), ("chest", CHEST)].map(|(name, share)| (name.into(), pelvis.lerp(collar, share))),
    );
    sketch.chain(chest, [("neck".into(), collar.lerp(throat, NECK)), ("head".into(), throat + Vec3::Y * HEAD * above)]);
    for ((side, [shoulder, elbow, wrist]), leg) in ["left", "right"].into_iter().zip(arms).zip(legs) {
        let named = |(name, position): (&str, Vec3)| (format!("{side}{name}"), position);
        sketch.chain(
            chest,
            [
                (
                    "Shoulder",
                    collar.lerp(shoulder, CLAVICLE) + Vec3::Y * COLLAR_SLOPE * 2.0 * collar.distance(shoulder),
                ),
                ("UpperArm", shoulder),
                ("LowerArm", elbow),
                ("Hand", wrist),
            ]
            .map(named),
        );
        sketch.chain(hips, ["UpperLeg", "LowerLeg", "Foot", "Toes"].into_iter().zip(leg).map(named));
    }
    Ok((sketch, is_facing_sure))
}

/// For each cell, whether the way to it from the belly leads through a neck. None does if the figure has no plain neck.
fn head_cells(volume: &Volume, paths: &Paths, belly: usize, is_central: impl Fn(Vec3) -> bool) -> Vec<bool> {
    let (mut is_on_head, bounds) = (vec![false; volume.depths.len()], volume.positions().collect::<Bounds>());
    let mut reached: Vec<_> = volume.solid.iter().copied().filter(|&cell| paths.lengths[cell].is_finite()).collect();
    let central = reached.iter().copied().filter(|&cell| is_central(volume.position(cell)));
    let crown = best(central, |cell| volume.position(cell).y + volume.depths[cell]).unwrap_or(belly);
    let spine: Vec<_> = paths.back_from(crown).collect();
    let deepest = |cells: &[usize]| cells.iter().map(|&cell| volume.depths[cell]).fold(0.0, f32::max);
    let narrowness = |at: usize| volume.depths[spine[at]] / deepest(&spine[..=at]).min(deepest(&spine[at..]));
    let high = (0..spine.len())
        .filter(|&at| volume.position(spine[at]).y > bounds.min.y + MIN_NECK_HEIGHT * bounds.extent().y);
    // The highest narrowing, since a waist may be narrower still.
    let Some(first) = high.clone().find(|&at| narrowness(at) < MAX_NECK_DEPTH) else { return is_on_head };
    let neck = best((first..spine.len()).take_while(|&at| narrowness(at) < MAX_NECK_DEPTH), |at| -narrowness(at))
        .unwrap_or(first);
    let throat = volume.position(spine[neck]).y + volume.depths[spine[neck]];
    reached.sort_by(|&a, &b| paths.lengths[a].total_cmp(&paths.lengths[b]));
    for cell in reached {
        let before = paths.back_from(cell).skip(1).find(|&before| volume.depths[before] > 0.0);
        is_on_head[cell] = before.is_some_and(|before| is_on_head[before])
            || (volume.position(cell).y > throat && is_central(volume.position(cell)));
    }
    is_on_head
}

/// `path` runs from the fingertips to the belly.
fn measure_arm(volume: &Volume, path: &Path, outward: Vec3) -> Option<Arm> {
    let distances = || (0..).map(|step| step as f32 * volume.cell).take_while(|&distance| distance < path.length());
    let reach = (path.at(0.0) - path.at(path.length())).dot(outward);
    // The arm's line, from the part of the way that is surely arm.
    let sure = distances()
        .take_while(|&distance| (path.at(0.0) - path.at(distance)).dot(outward) < SURE_SPAN * reach)
        .last()?
        .max(MIN_SURE_LENGTH * path.length());
    let inward = (path.at(sure) - path.at(HAND_LENGTH * sure)).try_normalize()?;
    let radius =
        RADIUS_SAMPLES.map(|share| volume.depth(path.at(share * sure))).into_iter().fold(volume.cell, f32::max);
    // The armpit is where there is no more air under the arm.
    let under = (Vec3::NEG_Y - outward)
        .reject_from_normalized(inward)
        .reject_from_normalized(Vec3::Y.cross(outward))
        .try_normalize()?;
    let armpit = distances()
        .find(|&distance| distance > sure && volume.run(path.at(distance), under) > ARMPIT_DEPTH * radius)
        .unwrap_or(USUAL_ARMPIT * path.length());
    let along = (path.at(armpit - radius) - path.at(armpit - UPPER_ARM_BASELINE * radius)).normalize_or(inward);
    // A hanging arm meets the side well below its joint.
    let shoulder =
        path.at(armpit - radius) + along * radius * (SHOULDER_INSET + HANGING_SHOULDER_INSET * along.y.max(0.0));
    // A stout figure's arm turns well inside its side.
    let excess = (shoulder - path.at(path.length())).dot(outward) - MAX_SHOULDER_SPAN * shoulder.distance(path.at(0.0));
    let shoulder =
        shoulder + along * excess.max(0.0) / (1.0 + MAX_SHOULDER_SPAN) * along.dot(-outward).max(0.0).powi(2);
    let mut arm = Path {
        points: distances()
            .take_while(|&distance| distance < armpit - radius)
            .map(|distance| path.at(distance))
            .collect(),
    };
    arm.points.push(shoulder);
    Some([shoulder, arm.at((1.0 - ELBOW) * arm.length()), arm.at((1.0 - WRIST) * arm.length())])
}
