//! Putting one skeleton's motion on another.
//!
//! Each joint takes its match's turn from rest, in model space, so neither rig's own axes matter.
//! The bones of arms and legs are then pointed exactly as the source's are, which also takes up
//! the difference between a T pose and an A pose.

mod matching;

use glam::{Quat, Vec3};
pub(crate) use matching::Mapping;

use crate::skeleton::{Biped, JointId, ModelPose, Outline, Pose};

/// A foot is on the ground if it is this low and this slow, in leg lengths and those a second.
const PLANTED: [f32; 2] = [0.08, 0.45];
/// In radians. Some rigs swing a stub of a collarbone with the arm, which would cave in a real shoulder.
const MAX_SHRUG: f32 = 0.35;

/// A skeleton, and what it is known to be.
pub(crate) struct Rig<'a> {
    pub outline: Outline<'a>,
    pub biped: Option<Biped>,
}

impl Rig<'_> {
    /// Between the hips, or else at `root`.
    fn centre(&self, model: &ModelPose, root: JointId) -> Vec3 {
        match &self.biped {
            Some(biped) => model.position(biped.legs[0].top).midpoint(model.position(biped.legs[1].top)),
            None => model.position(root),
        }
    }
}

pub(crate) struct Transfer<'a> {
    source: &'a Rig<'a>,
    target: &'a Rig<'a>,
    mapping: &'a Mapping,
    /// The joint that carries the whole target, and its match.
    roots: [JointId; 2],
    /// Target units in a source unit.
    scale: f32,
    /// For each target joint: what turns it from its own rest into the source's, and the joint that it is pointed at.
    fixes: Vec<(Quat, Option<JointId>)>,
}

impl<'a> Transfer<'a> {
    /// None if no joint is matched.
    pub fn new(source: &'a Rig<'a>, target: &'a Rig<'a>, mapping: &'a Mapping) -> Option<Self> {
        let (theirs, ours) = (source.outline.skeleton, target.outline.skeleton);
        let matched = |joint: JointId| Some([joint, mapping.sources[joint.index()]?]);
        let bipeds = source.biped.as_ref().zip(target.biped.as_ref());
        let roots = bipeds.and_then(|(_, biped)| matched(biped.hips)).or(ours.joints().find_map(matched))?;
        let scale = bipeds.map(|(a, b)| b.leg_length(ours) / a.leg_length(theirs)).filter(|scale| scale.is_normal());
        let mut fixes = vec![(Quat::IDENTITY, None); ours.len()];
        for limb in bipeds.iter().flat_map(|(_, biped)| biped.limbs()) {
            limb.joints().zip(limb.joints().skip(1)).for_each(|(joint, next)| fixes[joint.index()].1 = Some(next));
        }
        for joint in ours.joints() {
            // A foot is flat in both rest poses. A hand lies along its forearm in both.
            let is_foot = bipeds.is_some_and(|(_, biped)| biped.legs.iter().any(|leg| leg.end == Some(joint)));
            let above =
                ours.parent(joint).filter(|_| !is_foot).map_or(Quat::IDENTITY, |parent| fixes[parent.index()].0);
            let ends = matched(joint).zip(fixes[joint.index()].1.and_then(matched));
            fixes[joint.index()].0 = ends.map_or(above, |(from, to)| {
                let wanted = mapping.facing * (source.outline.place(to[1]) - source.outline.place(from[1]));
                pointed(above, target.outline.place(to[0]) - target.outline.place(from[0]), wanted)
            });
        }
        let scale = scale.unwrap_or(ours.bounds().size() / theirs.bounds().size());
        Some(Self { source, target, mapping, roots, scale, fixes })
    }

    /// Where a source place is for the target.
    fn carry(&self, place: Vec3) -> Vec3 {
        let [ours, theirs] = [(self.target, 0), (self.source, 1)]
            .map(|(rig, at)| rig.centre(rig.outline.skeleton.rest_model(), self.roots[at]));
        ours + self.mapping.facing * (place - theirs) * self.scale
    }

    /// The target's pose for one of the source.
    pub fn pose(&self, model: &ModelPose) -> Pose {
        let (theirs, ours, facing) = (self.source.outline.skeleton, self.target.outline.skeleton, self.mapping.facing);
        let turn = |joint: JointId| {
            let (source, (fix, next)) = (self.mapping.sources[joint.index()]?, self.fixes[joint.index()]);
            let mut turn = theirs.turn(model, source);
            if let Some(&[_, trunk]) = self.mapping.girdles.iter().find(|girdle| girdle[0] == joint) {
                turn = theirs.turn(model, trunk).rotate_towards(turn, MAX_SHRUG);
            }
            let turn = facing * turn * facing.inverse() * fix;
            let Some((next, end)) = next.and_then(|next| Some((next, self.mapping.sources[next.index()]?))) else {
                return Some(turn);
            };
            let bone = self.target.outline.place(next) - self.target.outline.place(joint);
            Some(pointed(turn, bone, facing * (model.position(end) - model.position(source))))
        };
        let is_turned = |joint: JointId| !self.mapping.is_held[joint.index()];
        let mut pose = ours.pose_with(ours.rest().clone(), |joint| (turn(joint).filter(|_| is_turned(joint)), None));
        let posed = ours.model_pose(&pose);
        let shift = self.carry(self.source.centre(model, self.roots[1])) - self.target.centre(&posed, self.roots[0]);
        ours.move_to(&mut pose, &posed, self.roots[0], posed.position(self.roots[0]) + shift);
        pose
    }

    /// For each of the source's poses, `fps` to the second: where the target's `ankle` would be if
    /// it were in proportion, and whether it is on the ground.
    pub fn footsteps(&self, models: &[ModelPose], ankle: JointId, fps: f32) -> Option<Vec<(Vec3, bool)>> {
        let source = self.mapping.sources[ankle.index()]?;
        let (rest, leg) =
            (self.source.outline.place(source), self.source.biped.as_ref()?.leg_length(self.source.outline.skeleton));
        let place = |frame: usize| models[frame.min(models.len() - 1)].position(source);
        let step = |frame: usize| {
            let speed = place(frame + 1).distance(place(frame.saturating_sub(1))) * fps / 2.0;
            let height = self.target.outline.place(ankle).y + (place(frame).y - rest.y).max(0.0) * self.scale;
            (
                self.carry(place(frame)).with_y(height),
                place(frame).y - rest.y < PLANTED[0] * leg && speed < PLANTED[1] * leg,
            )
        };
        Some((0..models.len()).map(step).collect())
    }
}

/// `turn`, and then the least that points `bone` along `wanted`.
fn pointed(turn: Quat, bone: Vec3, wanted: Vec3) -> Quat {
    let ways = (turn * bone).try_normalize().zip(wanted.try_normalize());
    ways.map_or(turn, |(now, wanted)| (Quat::from_rotation_arc(now, wanted) * turn).normalize())
}
