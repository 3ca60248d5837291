//! Finding a clip's foot contacts, and pinning each so that the part of the sole that bears weight does not slide.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::pins::pin_in;
use crate::bake::treadmill_velocity;
use crate::body::Rig;
use crate::clip::{Clip, Pin, Pivot};
use crate::error::{Result, ensure};
use crate::keys::ensure_room_for;
use crate::math::safe_inverse;
use crate::skeleton::{JointId, ModelPose};

/// Contacts are looked for so many times a second.
const FPS: f32 = 60.0;
const MIN_CONTACT_S: f32 = 0.05;
/// In leg lengths. A sole is down within the first height of its floor, and bears weight within the second of its lowest point.
const CONTACT_HEIGHT: f32 = 0.015;
const BEARING_HEIGHT: f32 = 0.008;
/// A sole that is down moves slower than this many leg lengths a second, plus this share of the treadmill's speed.
const CONTACT_SPEED: f32 = 0.7;
const TREADMILL_TOLERANCE: f32 = 0.5;
/// A capture may float. A foot's floor is the height that it is below for this share of the clip, if that is within so many
/// leg lengths of the real floor.
const BELOW_FLOOR: f32 = 0.1;
const MAX_HOVER: f32 = 0.05;

/// The clip at each frame. A loop goes on before its start and after its end, so that a contact across its seam is one contact.
struct Samples {
    models: Vec<ModelPose>,
    seconds: f32,
    travel: Option<Vec3>,
    /// Of the ground under a gait that is keyed on the spot, in model units a second.
    treadmill: Vec3,
}

impl Samples {
    fn count(&self) -> isize {
        self.models.len() as isize - 1
    }

    fn frames(&self) -> RangeInclusive<isize> {
        if self.travel.is_some() { -self.count()..=2 * self.count() } else { 0..=self.count() }
    }

    fn time(&self, frame: isize) -> f32 {
        self.seconds * frame as f32 / self.count() as f32
    }

    /// Where a point in the space of `foot` is over the ground.
    fn place(&self, foot: JointId, point: Vec3, frame: isize) -> Vec3 {
        let (round, own) =
            self.travel.map_or((0, frame), |_| (frame.div_euclid(self.count()), frame.rem_euclid(self.count())));
        self.models[own as usize][foot].transform_point3(point) + self.travel.unwrap_or_default() * round as f32
            - self.treadmill * self.time(frame)
    }
}

/// One foot from a frame to the next.
struct Step {
    frame: isize,
    /// Of its lowest point, in the higher of the two frames.
    height: f32,
    /// The stillest of the points that bear weight, and how far that goes along the floor.
    pivot: Vec3,
    slip: Vec3,
}

fn steps(samples: &Samples, foot: JointId, sole: &[Vec3], leg_length: f32) -> Vec<Step> {
    let step = |frame: isize| {
        let places = |point: Vec3| [frame, frame + 1].map(|frame| samples.place(foot, point, frame));
        let top = |point: Vec3| places(point)[0].y.max(places(point)[1].y);
        let slip = |point: Vec3| (places(point)[1] - places(point)[0]).with_y(0.0);
        let height = sole.iter().map(|&point| top(point)).fold(f32::MAX, f32::min);
        let bearing = sole.iter().copied().filter(|&point| top(point) <= height + BEARING_HEIGHT * leg_length);
        let pivot = bearing.min_by(|&a, &b| slip(a).length().total_cmp(&slip(b).length())).unwrap_or_default();
        Step { frame, height, pivot, slip: slip(pivot) }
    };
    (*samples.frames().start()..*samples.frames().end()).map(step).collect()
}

/// A pin that takes the slip out of each step of one contact, and on the mean leaves the foot where it was.
fn pin_for(samples: &Samples, contact: &[Step], template: &Pin) -> Pin {
    let corrections: Vec<_> =
        contact.iter().scan(Vec3::ZERO, |sum, step| Some(std::mem::replace(sum, *sum - step.slip))).collect();
    let mean = corrections.iter().sum::<Vec3>() / contact.len() as f32;
    let held = |at: usize| samples.place(template.joint, contact[at].pivot, contact[at].frame) + corrections[at] - mean;
    let changes = (1..contact.len()).filter(|&at| contact[at].pivot != contact[at - 1].pivot);
    let pivot = |at: usize| Pivot {
        time: samples.time(contact[at].frame),
        point: contact[at].pivot,
        offset: held(at) - held(0),
    };
    let (from, to) = (samples.time(contact[0].frame), samples.time(contact[contact.len() - 1].frame + 1));
    Pin {
        point: contact[0].pivot,
        pivots: changes.map(pivot).collect(),
        position: held(0) + samples.treadmill * from,
        velocity: samples.treadmill,
        rotation: None,
        from,
        to,
        ..template.clone()
    }
}

/// Replaces the pins that an earlier call made with one for each time that a foot is down. Returns how many.
pub(crate) fn lock_feet(clip: &mut Clip, rig: &Rig) -> Result<usize> {
    let (skeleton, plan, seconds) = (&*rig.skeleton, &*rig.plan, clip.seconds());
    ensure!(!plan.legs.is_empty(), "the figure has no feet to lock");
    ensure!(seconds > 0.0, "the clip is one pose, so nothing slides");
    ensure_room_for(skeleton, seconds * FPS)?;
    clip.pins.retain(|pin| pin.rotation.is_some());
    let (count, before) = ((seconds * FPS).round().max(1.0), clip.pins.len());
    let model = |frame: usize| skeleton.model_pose(&clip.pose_at(skeleton, seconds * frame as f32 / count));
    let samples = Samples {
        models: (0..=count as usize).map(model).collect(),
        seconds,
        travel: clip.loop_travel(skeleton),
        treadmill: -treadmill_velocity(rig, clip, seconds / 2.0) * rig.metre,
    };
    for (leg, chain) in plan.legs.iter().zip(&rig.legs) {
        let (foot, length, floor) = (leg.last(), chain.length * rig.metre, rig.home.y * rig.metre);
        let Ok(template) = pin_in(skeleton, plan, foot, skeleton.rest(), [0.0; 2]) else { continue };
        let to_foot = safe_inverse(&plan.reference_model[foot]);
        let mut sole: Vec<_> =
            rig.hull(foot).iter().map(|point| to_foot.transform_point3(rig.model_point(point.position))).collect();
        sole.extend(sole.is_empty().then_some(template.point));
        let steps = steps(&samples, foot, &sole, length);

        let mut heights: Vec<_> = steps.iter().map(|step| step.height).collect();
        heights.sort_by(f32::total_cmp);
        let level = heights[(BELOW_FLOOR * heights.len() as f32) as usize].clamp(floor, floor + MAX_HOVER * length);
        let max_slip = (CONTACT_SPEED * length + TREADMILL_TOLERANCE * samples.treadmill.length()) * samples.time(1);
        let is_down = |step: &Step| step.height < level + CONTACT_HEIGHT * length && step.slip.length() < max_slip;
        let runs = steps.chunk_by(|a, b| is_down(a) == is_down(b));
        let contacts = runs.filter(|run| is_down(&run[0]) && run.len() as f32 >= MIN_CONTACT_S * FPS);
        let mut pins: Vec<_> = contacts.map(|contact| pin_for(&samples, contact, &template)).collect();
        // A pin that is letting go must not pull on the next.
        for at in 1..pins.len() {
            let gap = pins[at].from - pins[at - 1].to;
            pins[at - 1..=at].iter_mut().for_each(|pin| pin.fade = pin.fade.min(gap));
        }
        clip.pins.extend(pins.into_iter().filter(|pin| pin.to > -pin.fade && pin.from < seconds + pin.fade));
    }
    ensure!(clip.pins.len() > before, "no foot rests on the floor in this clip");
    Ok(clip.pins.len() - before)
}
