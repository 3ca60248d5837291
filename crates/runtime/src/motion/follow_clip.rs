//! Playing a clip: exactly, with muscles, or with some limbs limp.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::body::{Clearance, Posture};
use crate::clip::Clip;
use crate::math::geometry::smoothstep;
use crate::ragdoll::{Controller, Drive, FigureState, RagdollAsset, RagdollWorld};
use crate::skeleton::{JointMask, ModelPose, Overlay, Pose, Skeleton};

/// Makes a figure follow a clip. At first it does so exactly, and other figures bounce off it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FollowClip {
    /// Seconds into the clip.
    pub time: f32,
    /// How many of the clip's seconds pass in each of the world's.
    pub rate: f32,
    /// Whether a clip that ends as it starts goes round again, from where it has got to. Any other holds its last pose.
    pub is_looping: bool,
    /// Of each joint's muscle. Weak joints swing and sag, and those at 0 are a partial ragdoll.
    pub strengths: JointMask,
    /// Whether joints with a strength of 1 follow exactly, whatever they meet.
    pub is_kinematic: bool,
    /// Whether a helping force holds the trunk where the clip has it.
    pub stays_up: bool,
    #[doc(hidden)]
    pub overlay: Overlay,
    /// None is the rest pose.
    #[doc(hidden)]
    pub clip: Option<Arc<Clip>>,
    seconds: f32,
    /// In model units: how far one round of a loop goes, and how far the rounds so far have gone.
    travel: Option<Vec3>,
    travelled: Vec3,
    fade: Option<Fade>,
}

/// The way back from where a figure lies.
#[derive(Debug, Clone)]
struct Fade {
    seconds: f32,
    elapsed: f32,
    from: Pose,
    model: ModelPose,
    posture: Option<Posture>,
}

impl FollowClip {
    /// From the start of `clip`, which must be of the asset's skeleton.
    pub fn new(asset: &RagdollAsset, clip: Arc<Clip>) -> Self {
        Self::of(asset.skeleton(), Some(clip))
    }

    #[doc(hidden)]
    pub fn of(skeleton: &Skeleton, clip: Option<Arc<Clip>>) -> Self {
        let clip = clip.filter(|clip| {
            clip.tracks.iter().all(|track| track.fits(skeleton))
                && clip.layered_channels().iter().all(|channel| channel.0.index() < skeleton.len())
        });
        Self {
            time: 0.0,
            rate: 1.0,
            is_looping: true,
            strengths: JointMask::new(skeleton, 1.0),
            is_kinematic: true,
            stays_up: false,
            overlay: Overlay::default(),
            seconds: clip.as_ref().map_or(0.0, |clip| clip.seconds()),
            travel: clip.as_ref().and_then(|clip| clip.loop_travel(skeleton)),
            clip,
            travelled: Vec3::ZERO,
            fade: None,
        }
    }

    /// Goes back to the clip from whatever pose the figure is in, over `seconds`. The figure's placement moves so that
    /// the clip plays where the body lies.
    #[must_use]
    pub fn fading_in(self, seconds: f32) -> Self {
        Self {
            fade: Some(Fade {
                seconds,
                elapsed: 0.0,
                from: Pose::default(),
                model: ModelPose::default(),
                posture: None,
            }),
            ..self
        }
    }

    #[doc(hidden)]
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    #[doc(hidden)]
    pub fn pose_at(&self, skeleton: &Skeleton, time: f32) -> Pose {
        let mut pose = Pose::default();
        self.sample(skeleton, time, &mut pose);
        pose
    }

    fn sample(&self, skeleton: &Skeleton, time: f32, pose: &mut Pose) {
        pose.clone_from(skeleton.rest());
        self.clip.iter().for_each(|clip| clip.sample(skeleton, time, pose));
        skeleton.place(pose, Vec3::ZERO, Quat::IDENTITY, self.travelled);
        self.overlay.apply(skeleton, pose);
    }

    fn advance(&mut self) {
        self.time += self.rate * RagdollWorld::STEP;
        if let Some(travel) = self.travel.filter(|_| self.is_looping && self.seconds > 0.0 && self.rate != 0.0) {
            self.travelled += travel * self.time.div_euclid(self.seconds);
            self.time = self.time.rem_euclid(self.seconds);
        }
        self.time = self.time.max(0.0).min(self.seconds);
    }
}

impl Fade {
    /// Blends the drive's target from where the figure lay. Returns whether it is over.
    fn apply(&mut self, figure: &FigureState, drive: &mut Drive) -> bool {
        let (asset, skeleton) = (figure.asset(), figure.asset().skeleton());
        if self.elapsed == 0.0 {
            let trunk = asset.bodies()[asset.ragdoll.order[0]].joint;
            let wanted =
                Vec3::from(skeleton.model_transform(&drive.target, Some(trunk)).translation) / asset.units_per_metre();
            let (lying, floor) =
                (figure.position(trunk), asset.ragdoll.dimensions.figure.min.y / asset.units_per_metre());
            let shift = (lying - drive.placement.to_world(wanted)).with_y(0.0);
            let ground = figure.surroundings().cast_ray(lying, Vec3::NEG_Y * asset.size());
            drive.placement.position +=
                shift + Vec3::Y * ground.map_or(0.0, |hit| hit.position.y - floor - drive.placement.position.y);
            figure.pose_into(drive.placement, &mut self.from);
        }
        self.elapsed += RagdollWorld::STEP;
        let share = smoothstep(self.elapsed / self.seconds);
        drive.target.blend(&self.from, 1.0 - share);
        skeleton.model_pose_into(&drive.target, &mut self.model);
        // Between lying and standing the feet would swing through the floor.
        let (rig, posture) = (&*asset.rig, self.posture.get_or_insert_with(|| Posture::new(&asset.rig)));
        posture.read(rig, &self.model);
        let depth = Clearance { rig, ground: |_| rig.home.y }.depth(posture) * rig.metre;
        skeleton.place(
            &mut drive.target,
            Vec3::ZERO,
            Quat::IDENTITY,
            Vec3::Y * depth * smoothstep(4.0 * share.min(1.0 - share)),
        );
        share.is_nan() || share >= 1.0
    }
}

impl Controller for FollowClip {
    fn update(&mut self, figure: &FigureState, drive: &mut Drive) {
        self.advance();
        drive.go_limp();
        drive.strengths.clone_from(&self.strengths);
        if self.strengths.0.iter().all(|&strength| strength == 0.0) {
            return;
        }
        drive.is_kinematic = self.is_kinematic;
        self.sample(figure.asset().skeleton(), self.time, &mut drive.target);
        self.fade.take_if(|fade| fade.apply(figure, drive));
        if self.stays_up {
            drive.hold_trunk(figure.asset());
        }
    }

    fn fits(&self, asset: &RagdollAsset) -> bool {
        asset.skeleton().len() == self.strengths.0.len()
    }

    fn is_finished(&self, figure: &FigureState) -> bool {
        figure.is_asleep() || (self.is_kinematic && self.time >= self.seconds)
    }
}
