//! Which joint carries a clip's travel: its way along the floor, its heading, and any climb.

use glam::{Affine3A, Vec3};

use crate::body::BodyPlan;
use crate::clip::{Clip, Interpolation, Property, SAME_TIME, Track};
use crate::math::geometry::{smoothstep, wrapped};
use crate::math::{Frames, Travel, rotation_of, yaw_of};
use crate::skeleton::{JointId, Pose, Skeleton};

/// The path of the hips is averaged over this many seconds on either side, so that the root does not sway with them.
const SWAY_SECONDS: f32 = 0.35;
/// Keys a second on the tracks that change.
const FPS: f32 = 30.0;
/// A root that moves less than this share of the skeleton's size, and turns less than the radians, is still.
const STILL_DISTANCE: f32 = 1e-3;
const STILL_RADIANS: f32 = 5e-3;
/// Hips that end within this many radians of their first heading have only twisted.
const MAX_TWIST_RADIANS: f32 = 0.35;
/// Hips that tilt further than this many radians, as in a fall or a roll, say nothing of the heading.
const MAX_TILT_RADIANS: f32 = 1.0;

/// What carries a clip's travel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum RootMotion {
    /// The root bone, from which engines read root motion.
    Root,
    /// The hips, while the root stays at the origin.
    Hips,
    /// Nothing: the figure stays on the spot, and keeps its heading.
    None,
}

/// The one joint above all the figure, unless that is part of the figure itself.
pub(crate) fn root_bone(skeleton: &Skeleton, plan: &BodyPlan) -> Option<JointId> {
    let is_carried = |root: JointId| {
        let mut figure = plan.order.iter().filter(|&&node| !skeleton[node].is_plain && !plan.followers.contains(&node));
        figure.all(|&node| skeleton.ancestry(node).last() == Some(root))
    };
    skeleton.ancestry(plan.order[0]).last().filter(|&root| !plan.carries(root) && is_carried(root))
}

/// Where a joint is in each pose, and how far it has turned about Y since the first.
#[derive(Debug, Clone)]
pub(crate) struct JointPath {
    pub joint: JointId,
    pub positions: Vec<Vec3>,
    /// In radians, counting whole turns.
    pub turns: Vec<f32>,
    /// The most that it leans from its first pose, in radians.
    tilt: f32,
}

impl JointPath {
    fn of(skeleton: &Skeleton, joint: JointId, poses: &[Pose]) -> Self {
        let models: Vec<_> = poses.iter().map(|pose| skeleton.model_transform(pose, Some(joint))).collect();
        let rotations = || models.iter().map(|model| rotation_of(model) * rotation_of(&models[0]).conjugate());
        let unwound = rotations().scan(0.0, |turn, rotation| {
            *turn += wrapped(yaw_of(rotation) - *turn);
            Some(*turn)
        });
        Self {
            joint,
            positions: models.iter().map(|model| model.translation.into()).collect(),
            turns: unwound.collect(),
            tilt: rotations().map(|rotation| (rotation * Vec3::Y).angle_between(Vec3::Y)).fold(0.0, f32::max),
        }
    }

    /// The most that it moves along some axes.
    fn reach(&self, axes: Vec3) -> f32 {
        self.positions.iter().map(|position| ((position - self.positions[0]) * axes).length()).fold(0.0, f32::max)
    }

    pub fn climbs(&self, skeleton: &Skeleton) -> bool {
        self.reach(Vec3::Y) > STILL_DISTANCE * skeleton.bounds().size()
    }

    /// What has become of the first pose's place and heading by each pose.
    pub fn travels(&self) -> Vec<Travel> {
        self.positions
            .iter()
            .zip(&self.turns)
            .map(|(&to, &turn)| Travel::between(self.positions[0], to, turn))
            .collect()
    }
}

/// The path of the joint above the hips that carries the travel in `poses`, if one does. A joint that rides with the
/// body is no root if it bobs or leans.
pub(crate) fn travelling_root(skeleton: &Skeleton, plan: &BodyPlan, poses: &[Pose]) -> Option<JointPath> {
    let carries_travel = |path: &JointPath| {
        let goes = path.reach(Vec3::ONE) > STILL_DISTANCE * skeleton.bounds().size();
        let turns = path.turns.iter().any(|turn| turn.abs() > STILL_RADIANS);
        let is_root = !plan.carries(path.joint) && path.tilt < STILL_RADIANS;
        if is_root { goes || turns } else { goes && !path.climbs(skeleton) }
    };
    let above = skeleton.ancestry(plan.order[0]).skip(1).map(|joint| JointPath::of(skeleton, joint, poses));
    above.filter(carries_travel).last()
}

/// Moves `joint` by `travel` in model space, with all that hangs from it.
fn move_branch(skeleton: &Skeleton, pose: &mut Pose, joint: JointId, travel: Travel) {
    let above = skeleton.model_transform(pose, skeleton[joint].parent);
    let local: Affine3A = crate::math::safe_inverse(&above) * travel.to_affine() * above;
    pose[joint].translation = local.transform_point3(pose[joint].translation);
    if travel.turn != 0.0 {
        pose[joint].rotation = (rotation_of(&local) * pose[joint].rotation).normalize();
    }
}

/// Moves `joint` by `travel` in model space, while what hangs from it stays where it is.
pub(crate) fn move_joint_alone(skeleton: &Skeleton, pose: &mut Pose, joint: JointId, travel: Travel) {
    move_branch(skeleton, pose, joint, travel);
    skeleton.children(joint).iter().for_each(|&child| move_branch(skeleton, pose, child, travel.inverse()));
}

/// `values` without their sway. They start and end where they did.
fn steadied(values: &[Vec3], times: &[f32]) -> Vec<Vec3> {
    let (last, seconds) = (values.len() - 1, times[times.len() - 1]);
    let line = |frame: usize| values[0].lerp(values[last], times[frame] / seconds);
    let aside: Vec<_> = (0..=last).map(|frame| values[frame] - line(frame)).collect();
    let smooth = Frames { count: last + 1, fps: last as f32 / seconds, is_loop: false }.smoothed(&aside, SWAY_SECONDS);
    let near = |time: f32| 1.0 - smoothstep(time / SWAY_SECONDS.min(seconds));
    let steady = |frame: usize| {
        line(frame) + smooth[frame] - smooth[0] * near(times[frame]) - smooth[last] * near(seconds - times[frame])
    };
    (0..=last).map(steady).collect()
}

/// The travel by each of `times` of a clip whose root is still. `cycle` is that of a loop.
fn travel_of_hips(skeleton: &Skeleton, mut hips: JointPath, times: &[f32], cycle: Option<Travel>) -> Vec<Travel> {
    let (last, seconds) = (times.len() - 1, times[times.len() - 1]);
    if last == 0 {
        return vec![Travel::default()];
    }
    hips.positions.iter_mut().for_each(|position| position.y = 0.0);
    let (goes_far, turn) = (hips.reach(Vec3::ONE) > skeleton.bounds().size(), hips.turns[last]);
    // A spin on the spot that ends as it began is a move, and no change of heading.
    let steers =
        hips.tilt < MAX_TILT_RADIANS && (if goes_far { turn } else { wrapped(turn) }).abs() > MAX_TWIST_RADIANS;
    match cycle.filter(|cycle| !steers || (cycle.turn - turn).abs() < MAX_TWIST_RADIANS) {
        Some(cycle) => {
            let whole = Travel::between(hips.positions[0], hips.positions[last], cycle.turn);
            times.iter().map(|time| whole.partway(time / seconds)).collect()
        }
        None => {
            let turns: Vec<_> = hips.turns.iter().map(|&turn| Vec3::Y * turn * f32::from(steers)).collect();
            let turns = steadied(&turns, times).into_iter().map(|turn| turn.y).collect();
            JointPath { positions: steadied(&hips.positions, times), turns, ..hips }.travels()
        }
    }
}

/// The times of the keys of the joints that `is_top`, and more where those do not say it all.
fn key_times(clip: &Clip, is_top: impl Fn(JointId) -> bool) -> Vec<f32> {
    let is_linear = |track: &Track| track.interpolation == Interpolation::Linear || !is_top(track.joint);
    let times = clip.sample_times(0.0, |track| is_top(track.joint));
    let is_dense = times.windows(2).all(|pair| pair[1] - pair[0] < 2.0 / FPS + SAME_TIME);
    if is_dense && clip.tracks.iter().all(is_linear) {
        times
    } else {
        clip.sample_times(FPS, |track| is_top(track.joint))
    }
}

/// Only the topmost joints change. For [`RootMotion::Root`] the skeleton must have a [`root_bone`].
pub(crate) fn move_travel(skeleton: &Skeleton, plan: &BodyPlan, clip: &mut Clip, wanted: RootMotion) {
    let above: Vec<_> = skeleton.ancestry(plan.order[0]).filter(|&joint| !plan.carries(joint)).collect();
    let is_top = |joint: JointId| skeleton.parent(joint).is_none_or(|parent| above.contains(&parent));
    let times = key_times(clip, is_top);
    let before: Vec<_> = times.iter().map(|&time| clip.pose_at(skeleton, time)).collect();
    let source = travelling_root(skeleton, plan, &before);
    let travels = match &source {
        Some(root) => root.travels(),
        None => travel_of_hips(skeleton, JointPath::of(skeleton, plan.hips(), &before), &times, clip.cycle(skeleton)),
    };
    let carrier = source.map(|root| root.joint).filter(|joint| above.contains(joint));
    let holds_figure =
        |top: JointId| plan.order.iter().any(|&node| skeleton.ancestry(node).any(|higher| higher == top));
    let tops: Vec<_> =
        skeleton.joints().filter(|&joint| is_top(joint) && !above.contains(&joint) && holds_figure(joint)).collect();
    let (root, mut poses) = (root_bone(skeleton, plan), before.clone());
    for (pose, &travel) in poses.iter_mut().zip(&travels) {
        match (wanted, carrier) {
            (RootMotion::None, Some(carrier)) => move_branch(skeleton, pose, carrier, travel.inverse()),
            (RootMotion::None, None) => tops.iter().for_each(|&top| move_branch(skeleton, pose, top, travel.inverse())),
            (RootMotion::Root, _) if carrier == root => {}
            _ => {
                carrier.into_iter().for_each(|carrier| move_joint_alone(skeleton, pose, carrier, travel.inverse()));
                let root = root.filter(|_| wanted == RootMotion::Root);
                root.into_iter().for_each(|root| move_joint_alone(skeleton, pose, root, travel));
            }
        }
    }
    let is_changed = |(joint, property): (JointId, Property)| {
        let read = |pose| property.read(skeleton, pose, joint);
        poses.iter().zip(&before).any(|(now, was)| read(now).iter().zip(read(was)).any(|(a, b)| (a - b).abs() > 1e-6))
    };
    let (seconds, keyed) = (clip.seconds(), Clip::keying_at("", skeleton, &poses, |key| times[key], is_changed));
    for track in keyed.tracks.into_iter().filter(|track| is_changed((track.joint, track.property))) {
        clip.tracks.retain(|old| (old.joint, old.property) != (track.joint, track.property));
        clip.tracks.push(track);
    }
    clip.hold_until(skeleton, seconds);
}
