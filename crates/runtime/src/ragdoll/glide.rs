//! Level of detail: a figure that is far away or at ease is posed for several steps at once, and glides there.
//!
//! Its controller runs ahead of the world, and its bodies arrive on time. They are always where they are shown, so a blow or
//! a fall can take them over at any step with no pop.

use glam::{DVec3, Quat, Vec3};

use super::drive::Drive;
use crate::math::Placement;
use crate::skeleton::Pose;
use crate::verlet::{DT, Group};

/// A glide is one step longer for each time that a figure is so many of its own lengths from the focus.
const LENGTHS_A_STEP: f32 = 4.0;
const MAX_STEPS: u32 = 6;
/// That of a figure at ease is so many times as long, up to so many steps.
const SLOWNESS_AT_EASE: u32 = 4;
const MAX_STEPS_AT_EASE: u32 = 12;
/// A glide is cut short only as far as leaves every body slower than this many figure lengths a second.
const HURRYING_SPEED: f32 = 0.3;

/// Where the viewer is, and how many steps the world has taken.
#[derive(Debug, Clone, Copy)]
pub(super) struct Focus {
    pub position: Vec3,
    pub step: u64,
}

impl Focus {
    /// How many steps apart a figure's poses may be.
    pub fn interval(&self, group: &Group, is_at_ease: bool) -> u32 {
        let lengths = group.bodies[0].position.as_vec3().distance(self.position) / group.size;
        let steps = ((1.0 + lengths / LENGTHS_A_STEP) as u32).min(MAX_STEPS);
        if is_at_ease { (SLOWNESS_AT_EASE * steps).min(MAX_STEPS_AT_EASE) } else { steps }
    }

    /// The steps until the next pose of the figure in `slot`. Figures take turns, so that all steps cost alike.
    pub fn steps_to_turn(&self, interval: u32, slot: usize) -> u32 {
        interval - ((self.step + slot as u64) % u64::from(interval)) as u32
    }
}

/// A wholly kinematic figure's way to its drive's target.
#[derive(Debug, Clone)]
pub(super) struct Glide {
    /// Where it began.
    pose: Pose,
    placement: Placement,
    /// Where each body ends.
    ends: Vec<(DVec3, Quat)>,
    steps_left: u32,
    /// The share of the way that it had gone before the last step, and after it. None if that step was no glide.
    done: Option<[f32; 2]>,
}

impl Glide {
    pub fn new(drive: &Drive, group: &Group) -> Self {
        Self {
            pose: drive.target.clone(),
            placement: drive.placement,
            ends: group.shown().to_vec(),
            steps_left: 0,
            done: None,
        }
    }

    pub fn is_under_way(&self) -> bool {
        self.steps_left > 0
    }

    /// Before the drive gets its next target: remembers the last.
    pub fn leave(&mut self, drive: &Drive) {
        self.pose.clone_from(&drive.target);
        self.placement = drive.placement;
    }

    /// Spreads over `steps` the motion that the bodies have been given for one.
    pub fn start(&mut self, group: &mut Group, steps: u32) {
        if steps <= 1 || !group.is_kinematic() {
            return self.done = None;
        }
        for (end, body) in self.ends.iter_mut().zip(&mut group.bodies) {
            *end = body.destination.unwrap_or(*end);
            (body.velocity, body.spin) = (body.velocity / steps as f32, body.spin / steps as f32);
        }
        (self.steps_left, self.done) = (steps, Some([0.0; 2]));
        self.step(group);
    }

    /// If more of it is left than the figure's `interval` now allows, ends it as much sooner as will not show.
    pub fn hurry(&mut self, group: &Group, interval: u32) {
        if self.steps_left <= interval {
            return;
        }
        let distances = self.ends.iter().zip(&group.bodies).map(|(end, body)| end.0.distance(body.position) as f32);
        let steps = (distances.fold(0.0, f32::max) / (HURRYING_SPEED * group.size * DT)).ceil() as u32;
        self.steps_left = self.steps_left.min(steps.max(interval));
    }

    /// Sets where the bodies go in the next step.
    pub fn step(&mut self, group: &mut Group) {
        let share = (self.steps_left as f32).recip();
        for (end, body) in self.ends.iter().zip(&mut group.bodies) {
            body.destination = Some((body.position.lerp(end.0, f64::from(share)), body.orientation.lerp(end.1, share)));
        }
        self.done = self.done.map(|[_, done]| [done, done + (1.0 - done) * share]);
        self.steps_left -= 1;
    }

    /// If the last step was a glide: the share of the way that it had gone when `share` of that step had passed.
    fn done(&self, share: f32) -> Option<f32> {
        self.done.map(|[before, after]| before + (after - before) * share)
    }

    /// Where its model space was then.
    pub fn placement(&self, drive: &Drive, share: f32) -> Placement {
        self.done(share).map_or(drive.placement, |done| self.placement.blend(&drive.placement, done))
    }

    /// Writes its pose of then, if it was gliding. Returns whether it was.
    pub fn pose_into(&self, drive: &Drive, share: f32, pose: &mut Pose) -> bool {
        let Some(done) = self.done(share) else { return false };
        pose.clone_from(&self.pose);
        pose.blend(&drive.target, done);
        true
    }

    /// Ends it where it is, by bringing the drive back to there. Returns whether that has changed the drive.
    pub fn stop(&mut self, drive: &mut Drive) -> bool {
        let Some([_, done]) = self.done.take().filter(|_| self.is_under_way()) else { return false };
        self.pose.blend(&drive.target, done);
        std::mem::swap(&mut self.pose, &mut drive.target);
        (drive.placement, self.steps_left) = (self.placement.blend(&drive.placement, done), 0);
        true
    }
}
